"""The torque reference on a DAQ's analog output."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit

from benchgui.domain import BenchError, InputError
from benchgui.instruments import TorqueSettings, TorqueState
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.record_bar import DISARM_KEY
from benchgui.ui.widgets import dialogs
from benchgui.ui.widgets.fields import Form, NumberEdit, button, row_of
from benchgui.ui.widgets.notice import Notice
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.live.messages import arming_question

_REQUIRED_FIGURES = ("offset_v", "amplitude_v", "frequency_hz", "ramp_s", "low_limit_v", "high_limit_v")


class TorquePanel(Form):
    """Typing does not change the output. Values are sent only by Arm or Apply."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._shown: TorqueSettings | None = None
        self.output = QLineEdit(placeholderText="Dev1/ao0")
        self.figures = {key: NumberEdit() for key in _REQUIRED_FIGURES} | {
            "rated_torque_v": NumberEdit("optional")
        }
        figures = self.figures
        super().__init__(
            rows={
                "Output": self.output,
                "Limits (V)": row_of(
                    figures["low_limit_v"], label("to", wrap=False), figures["high_limit_v"]
                ),
                "Level (V)": row_of(figures["offset_v"], label("±", wrap=False), figures["amplitude_v"]),
                "Frequency (Hz)": figures["frequency_hz"],
                "Ramp (s)": figures["ramp_s"],
                "Rated torque (V)": figures["rated_torque_v"],
            }
        )
        figures["offset_v"].setToolTip(tip("The offset: the steady part of the load."))
        figures["amplitude_v"].setToolTip(tip("The oscillation's peak."))
        figures["rated_torque_v"].setToolTip(
            tip("The voltage that asks for rated torque. With it, a campaign sets each load itself.")
        )
        self.arm = button("Arm…", self._arm_or_disarm)
        self.apply = button("Apply", self._apply, "Keep these figures, and ramp to them if armed.")
        self.zero = button("0 V now", self._zero, "Without a ramp. Use it after a crash too.")
        self.problem, self.advice = Notice("bad"), label(tone="muted")
        for widget in (self.arm, self.apply, self.zero):
            widget.setMinimumWidth(40)
        for row in (row_of(self.arm, self.apply, self.zero), self.problem, self.advice):
            self.rows.addRow(row)
        bench.changed.connect(self._show)
        bench.torque_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        bench = self._bench
        settings, status = bench.profile.torque, bench.torque
        if settings != self._shown:
            self._shown = settings
            self.output.setText(settings.output)
            for key, field in self.figures.items():
                field.set_value(getattr(settings, key))
        has_instrument = bench.acquisition is not None and bench.profile.source.is_instrument
        self.arm.setText("Disarm" if status.armed else "Arm…")
        self.arm.setToolTip(f"Ramp down to 0 V ({DISARM_KEY})" if status.armed else "")
        self.arm.setEnabled(status.armed or (has_instrument and status.state is not TorqueState.STOPPING))
        for widget in (self.output, self.figures["low_limit_v"], self.figures["high_limit_v"]):
            widget.setEnabled(not status.armed)
        self.advice.setText(
            "The bench needs a hardware stop." if has_instrument else "Connect a DAQ or a recorder to arm it."
        )

    def _apply(self) -> bool:
        figures: dict[str, Any] = {key: field.value() for key, field in self.figures.items()}
        try:
            if any(figures[key] is None for key in _REQUIRED_FIGURES):
                raise InputError("every figure but the rated torque needs a number")
            settings = TorqueSettings(output=self.output.text().strip(), **figures)
            self._bench.use(replace(self._bench.profile, torque=settings))
        except BenchError as error:
            self.problem.say(error)
            return False
        self.problem.say()
        return True

    def _zero(self) -> None:
        if self._bench.torque.state is not TorqueState.OFF or self._apply():
            self._bench.zero_torque()

    def _arm_or_disarm(self) -> None:
        bench = self._bench
        if bench.torque.armed:
            bench.disarm_torque()
        elif not self.output.text().strip():
            self.problem.say("name the analog output that carries the reference")
        elif self._apply() and dialogs.confirm(self, arming_question(bench.profile.torque), "&Arm"):
            bench.arm_torque()
