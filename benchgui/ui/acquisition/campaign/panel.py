"""The current campaign: its grid, what is next, and what was wrong with a flagged take."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolButton, QVBoxLayout, QWidget

from benchgui.domain import Description, Session
from benchgui.ui.acquisition.alarm_bar import RUN_KEY
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.campaign.dialog import CampaignDialog
from benchgui.ui.acquisition.campaign.grid import CampaignGrid
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Choice, button, row_of
from benchgui.ui.widgets.notice import Notice
from benchgui.ui.widgets.text import label
from benchgui.workflows.campaign import (
    Board,
    Cell,
    CellState,
    accept,
    board_of,
    instruction,
    record_cell,
    rotor_to_mount,
    torque_or_zero,
    why_flagged,
)
from benchgui.workflows.unattended import AlarmSettings, CampaignRun


class CampaignPanel(QWidget):
    """The selected cell is recorded next. After each take, the selection moves to an unfinished cell."""

    record_wanted = Signal()
    run_wanted = Signal()

    def __init__(self, bench: Bench, takes: Takes, common: Callable[[], Description]) -> None:
        super().__init__()
        self._bench, self._takes, self._common = bench, takes, common
        self.board: Board | None = None
        self._active = False
        self._torque_state: object = None
        self.choice, self.edit = Choice(), QToolButton()
        self.edit.setText("Edit…")
        self.edit.setToolTip("Change this campaign, or make a new one from it")
        self.grid = CampaignGrid()
        self.next, self.advice, self.flag = label(tone="heading"), label(), Notice()
        self.keep = button(
            "&Keep it anyway", self._accept_flagged, "Let the flagged take count for its place."
        )
        self.run = button(
            f"Run all ({RUN_KEY})", self.run_wanted.emit, "Take every cell that needs no hands."
        )
        self.pause = button("Pause", self._pause, "Wait after this take. The load stays on.")
        self.pause.setCheckable(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for widget in (
            row_of(self.choice, self.edit),
            self.grid,
            row_of(self.run, self.pause),
            self.next,
            self.advice,
            self.flag,
            self.keep,
        ):
            layout.addWidget(widget)
        self.choice.chosen.connect(self._choose)
        self.edit.clicked.connect(self._edit)
        self.grid.record_wanted.connect(self.record_wanted)
        self.grid.currentCellChanged.connect(self._show_next)
        bench.store.loaded.connect(self._list_campaigns)
        bench.changed.connect(self._show_next)
        bench.workspace.sessions_changed.connect(self._show_board)
        bench.torque_changed.connect(self._show_next)
        takes.changed.connect(self._show_next)
        self._list_campaigns()

    def set_active(self, active: bool) -> None:
        """Tell the panel whether the Record key now records the campaign's cells."""
        self._active = active
        self._show_next()

    def record(self) -> None:
        board, cell, common = self.board, self.grid.cell, self._common()
        if board is None or cell is None:
            self._bench.workspace.message.emit("The campaign is complete. Choose a place to take it again.")
            return
        question = f"{cell.name} is done. If a new take is good, the old one is kept but excluded."
        if board.state(cell) is CellState.DONE and not dialogs.confirm(self, question, "&Take it again"):
            return
        rotor = rotor_to_mount(board, cell, self._bench.profile)
        if rotor and not dialogs.confirm(
            self, f"{cell.name} needs this rotor: {rotor}. Is it mounted?", "&It is mounted"
        ):
            return
        if self._bench.workspace.writable:
            self._bench.store.keep_campaign(board.campaign)
        self._takes.start(
            partial(record_cell, board=board, cell=cell, common=common), cell.name, in_campaign=True
        )

    def run_all(self, alarms: AlarmSettings) -> None:
        if (board := self.board) is None or board.next is None:
            self._bench.workspace.message.emit("The campaign is complete.")
            return
        self._takes.start_sequence(
            partial(CampaignRun, campaign=board.campaign, common=self._common(), alarms=alarms)
        )
        if run := self._campaign_run:
            self._bench.store.keep_campaign(board.campaign)
            self._bench.workspace.jobs.start(
                "", lambda _: run.space_forecast, self._bench.workspace.message.emit
            )

    @property
    def _campaign_run(self) -> CampaignRun | None:
        return self._takes.sequencer if isinstance(self._takes.sequencer, CampaignRun) else None

    def _pause(self) -> None:
        if run := self._campaign_run:
            run.paused = self.pause.isChecked()

    def _list_campaigns(self) -> None:
        store = self._bench.store
        self.choice.set_options({name: name for name in store.campaigns})
        if store.sitting.campaign in store.campaigns:
            self.choice.set_value(store.sitting.campaign)
        self.board = None
        self._show_board()

    def _choose(self) -> None:
        self._bench.store.remember(campaign=self.choice.value())
        self._show_board()

    def _edit(self) -> None:
        if self.board is not None:
            dialog = CampaignDialog(self._bench, self.board.campaign, self)
            dialog.accepted.connect(self._list_campaigns)
            dialog.open()

    def _show_board(self) -> None:
        campaign = self._bench.store.campaigns.get(self.choice.value())
        board = None if campaign is None else board_of(campaign, self._bench.workspace.sessions)
        if board is not None and board != self.board:
            self.board = board
            self.grid.show_board(board)
            coming = self._campaign_run and next(
                (cell for cell in board.left if cell not in self._campaign_run.failed), None
            )
            self.grid.go_to(coming or self._flagged_just_now() or board.next)
        self._show_next()

    def _flagged_just_now(self) -> Cell | None:
        """Return the last take's cell if it was flagged, to repeat it while the bench is still set for it."""
        session = self._takes.last and self._takes.last.session
        return self.board.flagged_cell_of(session) if self.board and session else None

    def _flagged_session(self) -> Session | None:
        board, cell = self.board, self.grid.cell
        return board.takes[cell] if board and cell and board.state(cell) is CellState.FLAGGED else None

    def _show_next(self) -> None:
        board, cell, acquisition = self.board, self.grid.cell, self._bench.acquisition
        busy = self._takes.busy
        self.choice.setEnabled(not busy)
        self.run.setEnabled(not busy and self._bench.workspace.writable)
        self.pause.setEnabled(self._campaign_run is not None)
        self.pause.setChecked(self._campaign_run is not None and self._campaign_run.paused)
        self.edit.setEnabled(not busy and self._bench.workspace.writable)
        if board is not None:
            count = f"{board.done_count} of {len(board.takes)} done"
            again = cell is not None and board.state(cell) is not CellState.OPEN
            coming = f"{'Again' if again else 'Next'}: {cell.name}" if cell and not busy else ""
            self.next.setText(" · ".join(filter(None, (coming, count))))
        by_hand = instruction(board, cell, acquisition) if board and cell and acquisition and not busy else ""
        self.advice.setText(by_hand)
        self.advice.setVisible(bool(by_hand))
        session = None if busy else self._flagged_session()
        self.flag.say(session and why_flagged(session))
        self.keep.setVisible(session is not None and session.complete)
        self._preset_torque(cell if self._active and not busy else None)

    def _preset_torque(self, cell: Cell | None) -> None:
        """While the output is off, set it to the next cell's load, so that Arm applies the right load."""
        bench, torque = self._bench, self._bench.profile.torque
        off = bench.acquisition is not None and not bench.output.status.armed
        before, self._torque_state = self._torque_state, (cell, off, torque.rated_torque_v)
        if cell and off and torque.rated_torque_v is not None and self._torque_state != before:
            # A load beyond the limits is reported when the cell is recorded.
            bench.use(replace(bench.profile, torque=torque_or_zero(torque, cell)))

    def _accept_flagged(self) -> None:
        if (session := self._flagged_session()) is not None:
            self._bench.workspace.save(lambda project: accept(project, session))
            self._bench.workspace.refresh()
            self.grid.setFocus()
