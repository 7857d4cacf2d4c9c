"""The verdict on one session, with all that it rests on."""

from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QVBoxLayout, QWidget

from benchgui.diagnosis import Status, Zone
from benchgui.diagnosis.wiring import Wiring, check_wiring
from benchgui.domain import BenchError, Progress, Session
from benchgui.domain.wording import session_tags
from benchgui.plots.diagnosis import current_plots
from benchgui.plots.diagnosis.words import operating_figures, supply_figures
from benchgui.plots.spec import Plot
from benchgui.project import Project
from benchgui.ui.diagnosis.evidence_panel import EvidencePanel
from benchgui.ui.diagnosis.facts import FigureList, Sentences
from benchgui.ui.diagnosis.glance import VerdictBanner, ZoneStrip
from benchgui.ui.diagnosis.pages import SessionPage
from benchgui.ui.diagnosis.wiring_offer import WiringOffer
from benchgui.ui.model import ModelAnswer
from benchgui.ui.sessions.viewer import SessionViewer
from benchgui.ui.widgets.fields import button
from benchgui.ui.widgets.text import label
from benchgui.ui.workspace import Workspace
from benchgui.workflows.diagnosing import SessionDiagnosis, diagnose_session

_LOOKED_AT_S = 16.0
_MOST_LOOKED_AT_SAMPLES = 2**20


class _Found(NamedTuple):
    result: SessionDiagnosis
    wiring: Wiring
    signals: list[Plot]


class VerdictPage(SessionPage[_Found]):
    activity = "Diagnosing"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.result: SessionDiagnosis | None = None
        self._signals: list[Plot] = []
        self.title, self.about = label(tone="heading"), label(tone="muted")
        self.model = ModelAnswer(workspace)
        self.operating_point, self.supply = FigureList("Operating point"), FigureList("Supply")
        self.remarks, self.would_add = Sentences("About this record"), Sentences("What more would add")
        heading = QVBoxLayout()
        heading.setSpacing(1)
        heading.addWidget(self.title)
        heading.addWidget(self.about)
        self.side.addLayout(heading)
        for widget in (self.model, self.operating_point, self.supply, self.remarks, self.would_add):
            self.side.addWidget(widget)
        self.side.addStretch()
        self.side.addWidget(button("Make a report…", self._make_report))
        self.banner, self.zones = VerdictBanner(), ZoneStrip()
        self.wiring, self.evidence = WiringOffer(workspace), EvidencePanel(workspace)
        self._content = QWidget()
        layout = QVBoxLayout(self._content)
        layout.setContentsMargins(2, 6, 6, 4)
        layout.setSpacing(5)
        self.set_channels = button("Say which channels are currents…", self._set_channels)
        for part in (self.banner, self.set_channels, self.wiring, self.zones):
            layout.addWidget(part)
        layout.addWidget(self.evidence, 1)
        self.zones.chosen.connect(self._show_zone)
        # Filling the page and painting it for the first time take too long for one turn.
        self._reveal_soon = QTimer(self, singleShot=True, interval=2)
        self._reveal_soon.timeout.connect(self._reveal)

    def work(self, project: Project, session: Session, progress: Progress) -> _Found:
        result = diagnose_session(project, session, progress)
        try:
            recording = project.read(
                session.id, 0, min(_LOOKED_AT_S, _MOST_LOOKED_AT_SAMPLES / session.rate_hz)
            )
            signals = [] if result.diagnosis.spectra else current_plots(recording)
            return _Found(result, check_wiring(recording, session.description.motor), signals)
        except BenchError:  # The verdict gives the cause.
            return _Found(result, Wiring(), [])

    def show_result(self, session: Session, found: _Found) -> None:
        self.result, wiring, self._signals = found
        diagnosis = self.result.diagnosis
        self.title.setText(session.title)
        self.about.setText(" · ".join((*session_tags(session), *session.marks)))
        self.operating_point.show_figures(operating_figures(diagnosis))
        self.supply.show_figures(supply_figures(diagnosis))
        offered = wiring.mistakes if wiring.readings else ()
        self.remarks.show_sentences([remark for remark in diagnosis.remarks if remark not in offered])
        self.would_add.show_sentences(diagnosis.would_add)
        self.banner.show_diagnosis(diagnosis)
        self.set_channels.setVisible(not session.calibration.has_current)
        self.wiring.offer(session, wiring)
        self.zones.show_diagnosis(diagnosis)
        faulty = [zone for zone, each in diagnosis.zones.items() if each.status is Status.FAULTY]
        if faulty and self.zones.zone not in faulty:
            self.zones.choose(faulty[0])
        elif not faulty and diagnosis.zones[Zone.ROTOR].status is Status.NOT_JUDGED:
            self.zones.choose(Zone.ROTOR)
        else:
            self.zones.choose(self.zones.zone)
        self._show_zone()
        self._stale.stop()
        if self.shows(self._content):
            self._reveal()
        else:
            self._reveal_soon.start()

    @property
    def settled(self) -> bool:
        return super().settled and not self._reveal_soon.isActive()

    def _reveal(self) -> None:
        self.side_area.show()
        self.show_content(self._content)

    def show_hint(self, text: str) -> None:
        self.result = None
        self._reveal_soon.stop()
        self.side_area.hide()
        super().show_hint(text)

    def _show_zone(self) -> None:
        if self.result is not None:
            self.evidence.show_zone(self.result, self.zones.zone, self._signals)

    def _set_channels(self) -> None:
        SessionViewer(self.workspace, self).show()

    def _make_report(self) -> None:
        from benchgui.ui.diagnosis.report_dialog import make_report

        make_report(self.workspace, self, of_selection=True)
