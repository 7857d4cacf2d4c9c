"""The state of a take, of the torque output and of the meters, in words."""

import math

from benchgui.domain.messages import duration_text, with_prefix
from benchgui.instruments import TorqueSettings, TorqueState, TorqueStatus
from benchgui.signals.meters import Meters
from benchgui.workflows.acquisition import TakePlan, TakeState, TakeStatus

_UNKNOWN = "–"


def take_text(status: TakeStatus, plan: TakePlan, title: str) -> str:
    """The figures come before the title, which may be long."""
    name = f" · {title}" if title else ""
    if status.state is TakeState.SETTLING:
        return f"Letting the motor settle{name}"
    if status.state is TakeState.WAITING:
        trigger = plan.trigger
        return f"Waiting for {f'{trigger.channel} to pass {trigger.level:g}' if trigger else 'samples'}{name}"
    planned = "" if status.planned_s is None else f" of {duration_text(status.planned_s)}"
    doing = "RECORDING" if status.state is TakeState.RECORDING else "SAVING"
    return f"● {doing} {_clock(status.recorded_s)}{planned} · {_clock(status.saved_s)} safe on disk{name}"


def outcome_text(status: TakeStatus) -> str:
    session = status.session
    if session is None:
        return f"Nothing was recorded: {status.interruption}."
    saved = f"Saved {session.title}, {duration_text(session.duration_s)}"
    return f"{saved}, incomplete: {status.interruption}." if status.interruption else f"{saved}."


def _clock(seconds: float) -> str:
    tenths = math.floor(10 * seconds + 1e-6) / 10
    return f"{tenths:.1f} s" if seconds < 99.5 else duration_text(math.floor(seconds + 0.5))


def torque_text(status: TorqueStatus, settings: TorqueSettings) -> str:
    return {
        TorqueState.OFF: "Torque output off",
        TorqueState.RAMPING: "TORQUE ON, ramping",
        TorqueState.STEADY: f"TORQUE ON, {settings.offset_v:.3g} V ± {settings.amplitude_v:.3g}",
        TorqueState.STOPPING: "TORQUE going to 0 V",
        TorqueState.UNKNOWN: "TORQUE UNKNOWN: use the hardware stop",
    }[status.state]


def arming_question(settings: TorqueSettings) -> str:
    return f"Drive the load with {settings}?\n\nKeep the hardware stop within reach."


def meter_texts(meters: Meters) -> dict[str, tuple[str, str]]:
    """Return the figure to show and its detail, by heading."""
    texts = {}
    for quantity, unit in (("Current", "A"), ("Voltage", "V")):
        rms = {role: value for role, value in meters.rms.items() if role.unit == unit}
        # Line and phase voltages differ by √3, so only those of the first one's kind are averaged.
        alike = [value for role, value in rms.items() if len(role) == len(next(iter(rms)))]
        each = "\n".join(f"{role}: {_figure(value, unit)}" for role, value in rms.items())
        mean = sum(alike) / len(alike) if alike else None
        texts[quantity] = _figure(mean, unit), f"RMS, as the mean of the channels.\n{each}".strip()
    thd = meters.thd_percent
    worst = [max((value for role, value in thd.items() if role.unit == unit), default=None) for unit in "AV"]
    unbalance = [meters.current_unbalance_percent, meters.voltage_unbalance_percent]
    each = "\n".join(f"{role}: {value:.2f} %" for role, value in thd.items())
    needs = "It needs two currents and two voltages."
    return texts | {
        "Frequency": (_fixed(meters.frequency_hz, 2, " Hz"), "Of the supply's fundamental."),
        "P": (_figure(meters.active_w, "W"), f"Active power. {needs}"),
        "Q": (_figure(meters.reactive_var, "var"), f"Reactive power of the fundamental. {needs}"),
        "Power factor": (_fixed(meters.power_factor, 3), f"Active over apparent power. {needs}"),
        "THD I / V": (
            _pair(worst),
            f"Harmonics 2 to 40 over the fundamental, in the worst channel.\n{each}".strip(),
        ),
        "Unbalance I / V": (_pair(unbalance), "Negative sequence over positive."),
    }


def meter_figure(value: float | None) -> str:
    """Format with three digits, or more if the integer part needs them: 8.92, 75.2, 1478."""
    return _fixed(value, max(0, 3 - len(f"{abs(value or 0):.0f}")))


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return _UNKNOWN
    scaled, prefix = with_prefix(value)
    return _fixed(scaled, max(0, 4 - len(f"{abs(scaled):.0f}")), f" {prefix}{unit}")


def _fixed(value: float | None, decimals: int, suffix: str = "") -> str:
    return _UNKNOWN if value is None else f"{value:.{decimals}f}{suffix}".replace("-", "−")


def _pair(percents: list[float | None]) -> str:
    if all(percent is None for percent in percents):
        return _UNKNOWN
    return " / ".join(_fixed(percent, 1) for percent in percents) + " %"
