"""Looking at a saved session, however long, and correcting its channels."""

from functools import cache, partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from benchgui.domain import Calibration, Session
from benchgui.domain.wording import count_of
from benchgui.plots.session import end_s, signal_plots
from benchgui.plots.spec import Plot, Range
from benchgui.ui.sessions.table import summary
from benchgui.ui.widgets.fields import button
from benchgui.ui.widgets.plot_view import PlotView
from benchgui.ui.widgets.probe_table import ProbeTable
from benchgui.ui.widgets.text import label
from benchgui.ui.workspace import Workspace


class SessionViewer(QDialog):
    """It follows the selection, and reads only the span in view."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1040, 600)
        self._workspace = workspace
        self._session: Session | None = None
        self._span_s: Range | None = None
        self._showing = False
        self.views: list[PlotView] = []
        self.about, self.corrections = label(), label()
        self.probes = ProbeTable()
        self.probes.edited.connect(self._save_probes)
        self.undo_corrections = button("Remove the corrections", self._remove_corrections)
        self.apply_to_all = button(
            "", self._apply_to_all, "For selected sessions with the same channel names."
        )
        side = QWidget()
        column = QVBoxLayout(side)
        column.setSpacing(10)
        for widget in (self.about, self.probes, self.corrections, self.undo_corrections, self.apply_to_all):
            column.addWidget(widget)
        column.addWidget(label("The samples stay as recorded, whatever you change here.", "muted"))
        column.addStretch()
        scroller = QScrollArea()
        scroller.setWidgetResizable(True)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setFixedWidth(290)
        scroller.setWidget(side)
        self._plots = QVBoxLayout()
        self._plots.setSpacing(0)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(scroller)
        layout.addLayout(self._plots, 1)
        workspace.sessions_changed.connect(self._follow)
        workspace.selection_changed.connect(self._follow)
        workspace.closing.connect(self.close)
        self._follow()

    def _follow(self) -> None:
        selected = self._workspace.selected
        self.probes.setEnabled(bool(selected) and self._workspace.writable)
        alike = len(self._alike())
        self.apply_to_all.setText(f"Use these channels for {count_of(alike)}")
        self.apply_to_all.setVisible(alike > 1)
        if not selected or selected[0] == self._session:
            return
        session = selected[0]
        if self._session is None or session.id != self._session.id:
            self._span_s = None
        self._session = session
        self.setWindowTitle(session.title)
        self.about.setText(summary(session))
        self.probes.set_probes(session.calibration.probes)
        corrections = session.calibration.corrections
        self.corrections.setText(f"Wiring corrections: {'; '.join(map(str, corrections))}.")
        for widget in (self.corrections, self.undo_corrections):
            widget.setVisible(bool(corrections))
        self._load()

    def _load(self) -> None:
        session, project, bins = self._session, self._workspace.project, self.width()
        if session is None or project is None:
            return
        start_s, stop_s = self._span_s or (0, end_s(session))
        # A margin either side, so that a drag has something to show before the next read.
        margin_s = 0.0 if self._span_s is None else (stop_s - start_s) / 2
        self._workspace.jobs.start(
            "",
            lambda _: signal_plots(
                session, project.envelope(session.id, start_s - margin_s, stop_s + margin_s, 2 * bins)
            ),
            self._show,
            owner=self,
            key=self,
        )

    def _show(self, plots: list[Plot]) -> None:
        self._showing = True
        while len(self.views) < len(plots):
            view = PlotView(self._workspace)
            view.view_box.sigXRangeChanged.connect(partial(self._zoom_with, view))
            self.views.append(view)
            self._plots.addWidget(view)
        for number, view in enumerate(self.views):
            view.setVisible(number < len(plots))
            view.show_plot(
                plots[number] if number < len(plots) else Plot(), keep_zoom=self._span_s is not None
            )
        self._showing = False

    def _zoom_with(self, leader: PlotView, *_: object) -> None:
        if self._showing:
            return
        self._showing = True
        self._span_s = leader.view_ranges[0] if leader.zoomed else None
        for view in self.views:
            if view is not leader:
                view.zoom_to(self._span_s) if self._span_s else view.reset_zoom()
        self._showing = False
        self._load()

    def _alike(self) -> list[Session]:
        selected = self._workspace.selected
        names = cache(lambda calibration: [probe.name for probe in calibration.probes])
        wanted = names(selected[0].calibration) if selected else None
        return [each for each in selected if names(each.calibration) == wanted]

    def _save_probes(self) -> None:
        self._recalibrate(self._workspace.selected[:1])

    def _apply_to_all(self) -> None:
        self._recalibrate(self._alike())

    def _recalibrate(self, sessions: list[Session]) -> None:
        @cache
        def with_shown_probes(calibration: Calibration) -> Calibration:
            pairs = zip(calibration.probes, self.probes.probes, strict=True)
            probes = tuple(
                replace(own, role=shown.role, unit=shown.unit, factor=shown.factor) for own, shown in pairs
            )
            return replace(calibration, probes=probes)

        self._workspace.recalibrate(
            {session.id: with_shown_probes(session.calibration) for session in sessions}
        )

    def _remove_corrections(self) -> None:
        self._workspace.recalibrate(
            {
                session.id: replace(session.calibration, corrections=())
                for session in self._workspace.selected[:1]
            },
            "Remove wiring corrections",
        )
