"""The verdict on one session, with all that it rests on."""

import re
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QVBoxLayout, QWidget

from benchgui.diagnosis import Status, Verdict, Zone
from benchgui.diagnosis.observing import can_diagnose
from benchgui.domain import BenchError, Progress, Session
from benchgui.domain.messages import session_tags
from benchgui.plots.diagnosis import current_plots
from benchgui.plots.diagnosis.messages import operating_figures, start_texts, supply_texts
from benchgui.plots.spec import Plot
from benchgui.project import Project
from benchgui.ui.diagnosis.evidence_panel import EvidencePanel
from benchgui.ui.diagnosis.facts import FigureList, Sentences
from benchgui.ui.diagnosis.limits_dialog import LimitsDialog
from benchgui.ui.diagnosis.pages import SessionPage
from benchgui.ui.diagnosis.verdict_banner import VerdictBanner, ZoneStrip
from benchgui.ui.diagnosis.wiring_offer import WiringOffer
from benchgui.ui.model import ModelAnswer
from benchgui.ui.sessions.channels import edit_channels
from benchgui.ui.widgets.fields import button, row_of
from benchgui.ui.widgets.text import label
from benchgui.ui.workspace import Workspace
from benchgui.workflows.diagnosing import SessionDiagnosis, diagnose_session

# Advice names the keys of a motor's file, for the command line. The window has fields instead.
_FILE_KEYS = re.compile(r" \((?:bearing|\w+_\w+(?:, \w+)*)\)")
_LOOKED_AT_S = 16.0
_MAX_LOOKED_AT_SAMPLES = 2**20


class _Found(NamedTuple):
    result: SessionDiagnosis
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
        self.start = FigureList("Start")
        self.remarks, self.would_add = Sentences("About this record"), Sentences("How to learn more")
        heading = QVBoxLayout()
        heading.setSpacing(1)
        heading.addWidget(self.title)
        heading.addWidget(self.about)
        self.side.addLayout(heading)
        for widget in (
            self.model,
            self.operating_point,
            self.start,
            self.supply,
            self.remarks,
            self.would_add,
        ):
            self.side.addWidget(widget)
        self.side.addStretch()
        self.set_limits = button("Limits…", self._set_limits, "Set this motor's own limits.")
        self.side.addWidget(row_of(self.set_limits, button("Make a report…", self._make_report)))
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
        if result.diagnosis.spectra or result.diagnosis.start_up:
            return _Found(result, [])
        try:
            recording = project.read(session, 0, min(_LOOKED_AT_S, _MAX_LOOKED_AT_SAMPLES / session.rate_hz))
        except BenchError:  # The verdict gives the cause.
            return _Found(result, [])
        return _Found(result, current_plots(recording))

    def show_result(self, session: Session, found: _Found) -> None:
        self.result, self._signals = found
        diagnosis, wiring = self.result.diagnosis, self.result.diagnosis.wiring
        self.title.setText(session.title)
        self.about.setText(" · ".join((*session_tags(session), *session.marks)))
        self.operating_point.show_figures(operating_figures(diagnosis))
        self.start.show_figures(start_texts(diagnosis))
        self.supply.show_figures(supply_texts(diagnosis))
        offered = wiring.mistakes if wiring.readings else ()
        self.remarks.show_sentences([remark for remark in diagnosis.remarks if remark not in offered])
        self.would_add.show_sentences([_FILE_KEYS.sub("", text) for text in diagnosis.would_add])
        self.banner.show_diagnosis(diagnosis)
        roles = tuple(probe.role for probe in session.calibration.corrected_probes if probe.role)
        self.set_channels.setVisible(not can_diagnose(roles))
        self.wiring.offer(session, wiring)
        self.zones.show_diagnosis(diagnosis)
        faulty, suspect = (diagnosis.zones_that_are(status) for status in (Status.FAULTY, Status.SUSPECT))
        unjudged = [Zone.ROTOR] if diagnosis.verdict is Verdict.INCONCLUSIVE else []
        by_vibration = (
            [Zone.BEARINGS, Zone.VIBRATION] if diagnosis.vibration and not diagnosis.spectra else []
        )
        telling = faulty or suspect or by_vibration or unjudged or [self.zones.zone]
        self.zones.choose(self.zones.zone if self.zones.zone in telling else telling[0])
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
        edit_channels(self.workspace, self)

    def _set_limits(self) -> None:
        if self.result is not None:
            LimitsDialog(self.workspace, self.result.session, self).open()

    def _make_report(self) -> None:
        from benchgui.ui.diagnosis.report_dialog import make_report

        make_report(self.workspace, self, of_selection=True)
