"""The figures that a test sheet gives for one way of running, from sensors where there are any."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from benchgui.domain import CURRENTS, VOLTAGES, InputError, Motor, Recording, Role
from benchgui.signals.estimates import Estimate
from benchgui.signals.measurements import Measurements
from benchgui.signals.slip import given_speed

TORQUE_TRANSDUCER = "torque transducer"
_LOSS_UNCERTAINTY = 0.5  # How far a motor's stator and friction losses may be from those of a typical one.


class Quantity(NamedTuple):
    """How a figure is shown: `factor` times its value, in `unit`."""

    title: str
    unit: str = ""
    factor: float = 1.0

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


QUANTITIES = {
    "supply_hz": Quantity("Supply", "Hz"),
    "voltage_v": Quantity("Voltage", "V"),
    "current_a": Quantity("Current", "A"),
    "input_power_w": Quantity("Input", "W"),
    "reactive_power_var": Quantity("Reactive power", "var"),
    "power_factor": Quantity("Power factor"),
    "speed_rpm": Quantity("Speed", "rpm"),
    "slip": Quantity("Slip", "%", 100),
    "torque_nm": Quantity("Torque", "N·m"),
    "output_power_w": Quantity("Output", "W"),
    "efficiency": Quantity("Efficiency", "%", 100),
    "measured_load_percent": Quantity("Measured load", "%"),
    "current_thd_percent": Quantity("Current THD", "%"),
    "voltage_thd_percent": Quantity("Voltage THD", "%"),
    "current_unbalance_percent": Quantity("Current unbalance", "%"),
    "voltage_unbalance_percent": Quantity("Voltage unbalance", "%"),
    "lower_sideband_db": Quantity("Lower sideband", "dB"),
    "upper_sideband_db": Quantity("Upper sideband", "dB"),
    "speed_uncertainty_rpm": Quantity("Speed ±", "rpm"),
    "torque_uncertainty_nm": Quantity("Torque ±", "N·m"),
    "efficiency_uncertainty": Quantity("Efficiency ±", "%", 100),
}
"""Each number of `StandardFigures`, in the order of a table."""


class StandardFigures(Struct, frozen=True, kw_only=True):
    """Means over a recording. A figure is None where the channels and the nameplate do not give it."""

    supply_hz: float | None = None
    voltage_v: float | None = None
    """Line to line. Like the current, it is the RMS of the fundamental's positive sequence."""
    current_a: float | None = None
    input_power_w: float | None = None
    reactive_power_var: float | None = None
    power_factor: float | None = None
    speed_rpm: float | None = None
    slip: float | None = None
    torque_nm: float | None = None
    """At the shaft."""
    output_power_w: float | None = None
    efficiency: float | None = None
    measured_load_percent: float | None = None
    current_thd_percent: float | None = None
    """Of the worst phase, as is the voltage's."""
    voltage_thd_percent: float | None = None
    current_unbalance_percent: float | None = None
    voltage_unbalance_percent: float | None = None
    lower_sideband_db: float | None = None
    upper_sideband_db: float | None = None
    speed_uncertainty_rpm: float | None = None
    torque_uncertainty_nm: float | None = None
    """None for a transducer, whose accuracy only its maker knows. The efficiency then has none either."""
    efficiency_uncertainty: float | None = None
    speed_source: str = ""
    torque_source: str = ""


def standard_figures(
    recording: Recording, motor: Motor | None = None, speed_rpm: float | None = None
) -> StandardFigures:
    """Without a supply to follow, such as from a vibration channel alone, only the shaft's sensors speak."""
    motor, running = motor or recording.motor or Motor(), None
    with suppress(InputError):
        running = Measurements(recording, motor, speed_rpm)
    return figures_from(running, recording, motor, speed_rpm)


def figures_from(
    running: Measurements | None, recording: Recording, motor: Motor, speed_rpm: float | None
) -> StandardFigures:
    """From what is measured on the currents and voltages, if anything, and from the shaft's sensors."""
    figures = _electrical(running) if running else {}
    speed, torque = (running.speed_rpm, running.shaft_torque_nm) if running else (None, None)
    if speed is None and (given := given_speed(recording, speed_rpm or recording.speed_rpm)):
        speed = Estimate(given[0], 0.0, given[1])
    if Role.TORQUE in recording and math.isfinite(mean_nm := float(np.mean(recording[Role.TORQUE]))):
        torque = Estimate(mean_nm, 0.0, TORQUE_TRANSDUCER)
        if motor.rated_torque_nm:
            figures["measured_load_percent"] = 100 * mean_nm / motor.rated_torque_nm
    return StandardFigures(
        **figures, **_mechanical(speed, torque, figures.get("input_power_w"), figures.get("slip"))
    )


def _electrical(running: Measurements) -> dict[str, Any]:
    phasors, slip, load = running.phasors, running.slip, running.load_percent
    lower_db, upper_db = running.sidebands_db or (None, None)
    return {
        "supply_hz": running.supply_hz,
        "voltage_v": phasors.voltage_v,
        "current_a": phasors.current_a,
        "input_power_w": running.input_power_w,
        "reactive_power_var": None if phasors.power is None else float(phasors.power.imag.mean()),
        "power_factor": phasors.power_factor,
        "slip": slip and slip.value,
        "measured_load_percent": load and load.value,
        "current_thd_percent": max(running.thd_percent(CURRENTS), default=None),
        "voltage_thd_percent": max(running.thd_percent(VOLTAGES), default=None),
        "current_unbalance_percent": phasors.current_unbalance_percent,
        "voltage_unbalance_percent": phasors.voltage_unbalance_percent,
        "lower_sideband_db": lower_db,
        "upper_sideband_db": upper_db,
    }


def _mechanical(
    speed: Estimate | None, torque: Estimate | None, input_w: float | None, slip: float | None
) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    if speed:
        figures |= {"speed_rpm": speed.value, "speed_source": speed.source}
        figures["speed_uncertainty_rpm"] = speed.uncertainty or None
    if torque:
        figures |= {"torque_nm": torque.value, "torque_source": torque.source}
        figures["torque_uncertainty_nm"] = torque.uncertainty or None
    if not (speed and torque):
        return figures
    figures["output_power_w"] = output_w = torque.value * speed.value * math.tau / 60
    if input_w and output_w < input_w and torque.value > torque.uncertainty and speed.value:
        figures["efficiency"] = efficiency = output_w / input_w
        if torque.uncertainty:
            # The probes' errors, which widen the torque's uncertainty, cancel in this ratio.
            assumed_losses = 1 - efficiency / (1 - (slip or 0))
            speed_share = speed.uncertainty / speed.value
            figures["efficiency_uncertainty"] = _LOSS_UNCERTAINTY * assumed_losses + efficiency * speed_share
    return figures


def mean_figures(parts: Sequence[StandardFigures], weights: Sequence[float] | None = None) -> StandardFigures:
    """Each number is averaged over the parts that have it. The sources are the first part's."""
    means = weighted_means([{key: getattr(part, key) for key in QUANTITIES} for part in parts], weights)
    if "efficiency" in means:
        means["efficiency"] = means["output_power_w"] / means["input_power_w"]
    return replace(parts[0], **means)


def weighted_means(
    rows: Sequence[Mapping[str, float | None]], weights: Sequence[float] | None = None
) -> dict[str, float]:
    columns = defaultdict(list)
    for row, weight in zip(rows, weights or [1.0] * len(rows), strict=True):
        for key, value in row.items():
            if value is not None and math.isfinite(value):
                columns[key].append((value, weight))
    return {key: fmean(*zip(*pairs, strict=True)) for key, pairs in columns.items()}
