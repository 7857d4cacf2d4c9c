"""The Acquisition tab: settings on one side, the live views beside them, and the record bar below."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDockWidget, QFormLayout, QMainWindow, QTabBar, QVBoxLayout, QWidget

from benchgui.domain import BenchError
from benchgui.ui.acquisition.alarm_bar import ACKNOWLEDGE_KEY, RUN_KEY, AlarmBar, RequestBar
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.campaign import CampaignPanel
from benchgui.ui.acquisition.dock_hider import DockHider
from benchgui.ui.acquisition.idle_page import IdlePage
from benchgui.ui.acquisition.notes import NoteEdit
from benchgui.ui.acquisition.record_bar import DISARM_KEY, RECORD_KEY, STOP_KEY, RecordBar
from benchgui.ui.acquisition.rig_view import RIG_KEY, RigView
from benchgui.ui.acquisition.source_panel import SET_UP_KEY, START_KEY, SourcePanel
from benchgui.ui.acquisition.take_form import SittingForm, TakeForm
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.acquisition.torque_alert import TorqueAlert
from benchgui.ui.acquisition.torque_panel import TorquePanel
from benchgui.ui.acquisition.views import Display
from benchgui.ui.acquisition.views.display import FREEZE_KEY, VIEW_TITLES
from benchgui.ui.acquisition.watch import WatchForm, WatchPage
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Form, button
from benchgui.ui.widgets.tab_page import TabPage
from benchgui.ui.workspace import Workspace
from benchgui.workflows.unattended import Watch
from benchgui.workflows.unattended.watch import keep_watch_plan

_SIDE_PX = 280
MARKER_KEY = "F4"
_MODES = {"Take": "F3", "Campaign": "F7", "Torque": "F8", "Watch": "Shift+F7"}


class AcquisitionTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.bench = Bench(workspace, self)
        self.takes = Takes(self.bench)
        self.source = SourcePanel(self.bench, self.takes)
        self.modes = QTabBar()
        self.take_form, self.sitting = TakeForm(self.bench), SittingForm(NoteEdit(workspace, self.takes))
        self.campaign = CampaignPanel(self.bench, self.takes, self.sitting.description)
        self.torque = TorquePanel(self.bench)
        self.torque_alert = TorqueAlert(self.bench)
        self.idle = IdlePage(self.bench, self.source)
        self.watch = WatchForm(self.takes)
        self.alarm_bar, self.request_bar = AlarmBar(self.bench), RequestBar(self.takes)
        self.record_bar = RecordBar(self.bench, self.takes, self.alarm_bar.lamp, _SIDE_PX - 16)
        self.marker = button(
            "Mark", self._mark, f"Drop a marker into the take and the event log ({MARKER_KEY})"
        )
        self.rig = button(
            "At the rig",
            self._toggle_rig_view,
            f"Fill the screen with large meters that you can read from the rig ({RIG_KEY}). Esc leaves.",
        )
        self.display: Display | None = None
        self.watch_page: WatchPage | None = None
        self.rig_view: RigView | None = None
        self._panels = (self.take_form, self.campaign, self.torque, self.watch)
        self._record_mode: QWidget = self.take_form
        self._pending_action: Callable[[], object] | None = None
        self._list_hider: DockHider | None = None
        self._marker_count = 0
        self._added_to_window = False
        self._page = TabPage(workspace, _SIDE_PX)
        self._lay_out()
        self._add_keys()
        self.modes.currentChanged.connect(self._show_mode)
        self.record_bar.record_wanted.connect(self.record)
        self.campaign.record_wanted.connect(self.record)
        self.campaign.run_wanted.connect(self._run_or_proceed)
        self.source.save_wanted.connect(self._save_played)
        self.bench.changed.connect(self._show_page)
        self.bench.connected.connect(self._run_pending_action)
        self.bench.store.loaded.connect(self._resume_campaign)
        workspace.close_guards.append(self._may_close)
        workspace.closing.connect(self._close)
        self._show_mode()

    def _lay_out(self) -> None:
        for title, key in _MODES.items():
            self.modes.setTabToolTip(self.modes.addTab(title), key)
        self.modes.setUsesScrollButtons(False)
        self._page.side.setSpacing(6)
        for widget in (self.source, self.modes, *self._panels, self.sitting):
            self._page.side.addWidget(widget)
        self._page.side.insertSpacing(1, 8)
        self._page.side.addStretch()
        _align_captions([self.source.virtual, self.take_form, self.watch, self.sitting])
        self._page.side_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self.record_bar.add_buttons(self.marker, self.rig)
        layout.addWidget(self.alarm_bar)
        layout.addWidget(self.request_bar)
        layout.addWidget(self._page, 1)
        layout.addWidget(self.record_bar)

    def _add_keys(self) -> None:
        keys: dict[str, Callable[[], object]] = {
            START_KEY: self.source.start.click,
            SET_UP_KEY: self.source.open_set_up,
            FREEZE_KEY: self._toggle_freeze,
        }
        keys |= {key: partial(self._go_to_mode, number) for number, key in enumerate(_MODES.values())}
        keys |= {
            f"Alt+{number}": partial(self._show_view, title) for number, title in enumerate(VIEW_TITLES, 1)
        }
        _bind_keys(keys | self._rig_keys(), self)

    def _rig_keys(self) -> dict[str, Callable[[], object]]:
        return {
            RECORD_KEY: self.record_bar.record.click,
            RUN_KEY: self._run_or_proceed,
            ACKNOWLEDGE_KEY: self.alarm_bar.acknowledge,
            RIG_KEY: self._toggle_rig_view,
        }

    def showEvent(self, event: QShowEvent) -> None:
        """Add keys and a status lamp to the window, so that a take or the torque can be stopped anywhere."""
        if not self._added_to_window:
            self._added_to_window, window = True, self.window()
            stop = window.addAction(STOP_KEY, QKeySequence(STOP_KEY), self.takes.stop)
            disarm = window.addAction(DISARM_KEY, QKeySequence(DISARM_KEY), self.bench.disarm_torque)
            mark = window.addAction(MARKER_KEY, QKeySequence(MARKER_KEY), self._mark)
            mark.setAutoRepeat(False)
            for action in (stop, disarm, mark):
                action.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
            self.takes.changed.connect(lambda: stop.setData(self.takes.busy and dialogs.URGENT))
            self.bench.torque_changed.connect(
                lambda: disarm.setData(self.bench.torque.armed and dialogs.URGENT)
            )
            if isinstance(window, QMainWindow):
                window.statusBar().insertPermanentWidget(0, self.record_bar.elsewhere)
                self.record_bar.elsewhere.hide()
            if dock := window.findChild(QDockWidget, "sessions"):
                self._list_hider = DockHider(dock)
        self._show_page()

    def hideEvent(self, event: QHideEvent) -> None:
        self._show_page()

    def _show_page(self) -> None:
        connected = self.bench.acquisition is not None
        watching = self._panels[self.modes.currentIndex()] is self.watch
        if self.bench.on and self.display is None:
            self.display = Display(self.bench)
        if watching and self.watch_page is None:
            self.watch_page = WatchPage(self.takes)
        if not self.bench.on:
            self._pending_action = None
        page = self.watch_page if watching else self.display if connected else None
        self._page.show_content(page or self.idle)
        self.marker.setEnabled(connected and self.workspace.writable)
        if self._list_hider and self.workspace.project:
            self._list_hider.set_hidden(page is not None and self.isVisible())

    def _mark(self) -> None:
        if self.bench.acquisition and self.workspace.writable:
            self._marker_count += 1
            self.bench.acquisition.mark(f"Marker {self._marker_count}")
            self.workspace.message.emit(
                f"Marker {self._marker_count} is set. Name it in the Watch page's log."
            )

    def _toggle_rig_view(self) -> None:
        if self.rig_view and self.rig_view.isVisible():
            self.rig_view.close()
        else:
            self._once_connected(self._open_rig_view)

    def _open_rig_view(self) -> None:
        if self.rig_view is None and self.display:
            self.rig_view = RigView(self.takes, self.record_bar, self.alarm_bar, self.display.verdict, self)
            _bind_keys(self._rig_keys(), self.rig_view)
        if self.rig_view:
            self.rig_view.showFullScreen()
            self.rig_view.activateWindow()

    def _toggle_freeze(self) -> None:
        if self.display:
            self.display.freeze.toggle()

    def _show_view(self, title: str) -> None:
        if self.watch.isVisible():
            self.modes.setCurrentIndex(0)
        if self.display:
            self.display.show_view(title)

    def _go_to_mode(self, number: int) -> None:
        self.modes.setCurrentIndex(number)
        first_fields = (
            self.take_form.label,
            self.campaign.grid,
            self.torque.figures["offset_v"],
            self.watch.label,
        )
        first_fields[number].setFocus()

    def _show_mode(self) -> None:
        """Show the chosen mode's panel. Choosing Torque does not change what Record does."""
        shown = self._panels[self.modes.currentIndex()]
        for panel in sorted(self._panels, key=lambda panel: panel is shown):
            panel.setVisible(panel is shown)
        self.sitting.setVisible(shown is not self.torque)
        if shown is not self.torque:
            self._record_mode = shown
            actions = {self.campaign: "Record next", self.watch: "Start the watch"}
            self.record_bar.set_action(actions.get(shown, "Record"))
            self.campaign.set_active(shown is self.campaign)
        self._show_page()

    def _resume_campaign(self) -> None:
        """Open in Campaign mode if the project has an unfinished campaign, and otherwise in Take mode."""
        board = self.campaign.board
        unfinished = bool(self.bench.store.sitting.campaign) and board is not None and board.next is not None
        self.modes.setCurrentIndex(int(unfinished))

    def record(self) -> None:
        actions = {self.campaign: self.campaign.record, self.watch: self._start_watch}
        if not self.takes.busy:
            self._once_connected(actions.get(self._record_mode, self._record_single))

    def _run_or_proceed(self) -> None:
        """Answer a waiting request, or run the campaign. In another mode, only switch to Campaign."""
        if self.takes.busy:
            self.request_bar.proceed()
        elif self._record_mode is not self.campaign:
            self._go_to_mode(self._panels.index(self.campaign))
        else:
            self._once_connected(lambda: self.campaign.run_all(self.watch.alarms()))

    def _start_watch(self) -> None:
        plan, common = self.watch.plan(), self.watch.described(self.sitting.description())
        self.takes.start_sequence(partial(Watch, plan=plan, common=common))
        if self.takes.sequencer:
            self.workspace.save(lambda project: keep_watch_plan(project, plan))

    def _once_connected(self, action: Callable[[], None]) -> None:
        """Run `action` now, or start the source and run it when the source is open."""
        if self.bench.acquisition is not None:
            self._run_or_report(action)
        else:
            self.source.start_source()
            self._pending_action = partial(self._run_or_report, action) if self.bench.on else None

    def _run_pending_action(self) -> None:
        action, self._pending_action = self._pending_action, None
        if action:
            action()

    def _record_single(self) -> None:
        plan, description = self.take_form.plan(), self.take_form.described(self.sitting.description())
        self.takes.start(
            lambda acquisition, project: acquisition.start_take(project, plan, description), description.label
        )

    def _save_played(self) -> None:
        def save() -> None:
            notes = self.sitting.notes
            self.takes.save_played(
                replace(self.take_form.described(self.sitting.description()), notes=notes.text().strip())
            )
            notes.clear()

        self._run_or_report(save)

    def _run_or_report(self, action: Callable[[], None]) -> None:
        try:
            action()
        except BenchError as error:
            self.workspace.failed.emit(error)

    def _may_close(self) -> bool:
        running = {
            "A take is being recorded. What it has so far will be saved.": self.takes.take is not None,
            "A campaign or a watch is running. It will be stopped.": self.takes.sequencer is not None,
            "The torque output is on. It will be ramped down to 0 V.": self.bench.torque.armed,
        }
        question = "\n".join(text for text, applies in running.items() if applies)
        return not question or dialogs.confirm(self, question, "&Stop and close")

    def _close(self) -> None:
        acquisition = self.bench.acquisition
        if self.rig_view:
            self.rig_view.close()
        self.bench.disarm_torque()
        self.takes.finish_now()
        self.sitting.notes.finish()
        self.bench.stop()
        self.bench.wait_for_torque()
        if self.torque_alert.isVisible() and not self.window().isVisible():
            # The program must not exit while the output is still trying to write 0 V.
            self.torque_alert.exec()
        if acquisition:
            acquisition.log.save()


def _bind_keys(keys: dict[str, Callable[[], object]], widget: QWidget) -> None:
    for key, action in keys.items():
        QShortcut(QKeySequence(key), widget, action).setAutoRepeat(False)


def _align_captions(forms: list[Form]) -> None:
    items = (
        form.rows.itemAt(row, QFormLayout.ItemRole.LabelRole)
        for form in forms
        for row in range(form.rows.rowCount())
    )
    captions = [caption for item in items if item and (caption := item.widget())]
    width_px = max(caption.sizeHint().width() for caption in captions)
    for caption in captions:
        caption.setMinimumWidth(width_px)
