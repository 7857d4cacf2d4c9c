"""The verdict on the last seconds, while the bench runs."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from benchgui.diagnosis import Diagnosis
from benchgui.domain.messages import sentence
from benchgui.plots.diagnosis.messages import VERDICT_COLOURS
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.diagnosis.verdict_banner import VerdictBanner, ZoneStrip
from benchgui.workflows.live import AnalysisOutcome
from benchgui.workflows.live.judging import rolling_verdict

_TASK = "verdict"
_EVERY_S = 2.0
_MAX_AGE_S = 10.0


class VerdictRow(QWidget):
    diagnosed = Signal(object)
    """Carries the new diagnosis, or None when the verdict is cleared."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self._bench_state: object = None
        self._outcome = AnalysisOutcome()
        self.diagnosis: Diagnosis | None = None
        self.banner, self.zones = VerdictBanner(rows=1), ZoneStrip(compact=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 8, 0)
        layout.setSpacing(1)
        layout.addWidget(self.banner)
        layout.addWidget(self.zones)
        bench.changed.connect(self._watch)
        # The rig view shows this verdict too, so keep it up to date while this row is hidden.
        bench.polled.connect(self.draw)

    def _watch(self) -> None:
        """When the bench changes or stops, clear the old verdict at once and restart the diagnosis."""
        bench = self._bench
        stop_reason = ""
        if acquisition := bench.acquisition:
            stop_reason = acquisition.status().error or "The motor has stopped" * acquisition.motor_stopped
        before, self._bench_state = self._bench_state, (bench.monitor, bench.profile, stop_reason)
        if bench.monitor is None or self._bench_state == before:
            return
        if stop_reason:
            bench.monitor.forget(_TASK)
        else:
            bench.monitor.watch(_TASK, partial(rolling_verdict, motor=bench.motor), _EVERY_S, slow=True)
        self._show(None, stop_reason or "Listening")

    def draw(self) -> None:
        """Show the newest verdict. Clear it if it is too old, as can happen on a busy computer."""
        self._watch()
        monitor, outcome = self._bench.monitor, self._bench.new_outcome(_TASK)
        self._outcome = outcome or self._outcome
        if monitor and monitor.age_s(self._outcome) > _MAX_AGE_S:
            if self.diagnosis is not None:
                self._show(None, "The computer is too busy to keep the verdict up to date")
        elif outcome is not None:
            self._show(outcome.value, outcome.error)

    def _show(self, diagnosis: Diagnosis | None, reason: object) -> None:
        self.diagnosis = diagnosis
        if diagnosis is None:
            self.banner.show_text(sentence(reason))
        else:
            text = (
                f"Last {diagnosis.duration_s:.0f} s{', simulated' * diagnosis.simulated}. {diagnosis.summary}"
            )
            self.banner.show_text(text, VERDICT_COLOURS[diagnosis.verdict])
        self.zones.show_diagnosis(diagnosis)
        self.diagnosed.emit(diagnosis)
