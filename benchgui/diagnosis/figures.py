"""The figures that are shown beside a verdict: the operating point, the supply's, and a start's."""

import math

import numpy as np

from benchgui.diagnosis.evidence import StartUp
from benchgui.diagnosis.result import OperatingPoint, StartFigures, SupplyFigures
from benchgui.domain import VOLTAGES, Motor
from benchgui.signals.estimates import Estimate
from benchgui.signals.measurements import Measurements
from benchgui.signals.series import smooth, variance
from benchgui.signals.start import Start
from benchgui.signals.unbalance import Unbalance

_WANDER_SMOOTHING_S = 1.0
_FLICKER_SMOOTHING_S = 4.0


def operating_point(
    measured: Measurements, unbalance: Unbalance | None, lines_are_blurred: bool
) -> OperatingPoint:
    """Without what follows from the slip, if that was read from a blurred spectrum."""
    phasors = measured.phasors
    slips = not (lines_are_blurred and measured.slip_by_speed is measured.slip_by_lines is not None)
    loads = slips or measured.flux is not None
    return OperatingPoint(
        slip=measured.slip if slips else None,
        speed_rpm=measured.speed_rpm if slips else None,
        load_percent=measured.load_percent if loads else None,
        torque_nm=measured.torque_nm if loads else None,
        torque_ripple_percent=_torque_ripple(measured, unbalance),
        current_a=phasors.current_a,
        input_power_w=measured.input_power_w,
        power_factor=phasors.power_factor,
    )


def _torque_ripple(measured: Measurements, unbalance: Unbalance | None) -> Estimate | None:
    """RMS over the mean: the slow ripple, and that at 2f which any unbalance makes."""
    share = measured.torque_share
    if not measured.flux or share.value < 0.1:
        return None
    slow = measured.transform.lines(measured.torque_ripple[0])
    amplitude, source = slow.gathered(0, slow.top_hz), "slow swings of the air-gap torque"
    if unbalance is not None and unbalance.voltage is not None:
        amplitude, source = math.hypot(amplitude, abs(unbalance.current.mean())), f"{source}, and unbalance"
    percent = 100 * amplitude / math.sqrt(2) / share.value
    return Estimate(percent, percent * (share.high / share.value - 0.9), source)


def supply_figures(measured: Measurements) -> SupplyFigures:
    phasors, voltage = measured.phasors, measured.phasors.voltage
    step = max(1, round(_WANDER_SMOOTHING_S * phasors.rate_hz))
    speeds = np.diff(phasors.track.phase_rad[::step]) * phasors.rate_hz / step
    wander_hz = float(np.ptp(speeds)) / 2 / math.tau if len(speeds) > 1 else None
    if voltage is None:
        return SupplyFigures(frequency_hz=measured.supply_hz, wander_hz=wander_hz)
    size = np.abs(voltage)
    slow = smooth(size[::8], _FLICKER_SMOOTHING_S * phasors.rate_hz / 8)
    swing = size - np.interp(np.arange(len(size)), 8 * np.arange(len(slow)), slow)
    return SupplyFigures(
        frequency_hz=measured.supply_hz,
        wander_hz=wander_hz,
        voltage_v=phasors.voltage_v,
        unbalance_percent=phasors.voltage_unbalance_percent,
        thd_percent=max(measured.thd_percent(VOLTAGES), default=None),
        flicker_percent=100 * math.sqrt(2 * variance(swing)) / float(size.mean())
        if phasors.mains_hz
        else None,
    )


def start_figures(start: Start, evidence: StartUp | None, motor: Motor) -> StartFigures:
    torques_nm = evidence.torques_nm if evidence else None
    return StartFigures(
        on_s=start.on_s if start.from_rest else None,
        run_up_s=start.run_up_s if start.from_rest and start.finished else None,
        inrush_a=start.inrush_a,
        inrush_ratio=start.inrush_a / motor.rated_current_a if motor.rated_current_a else None,
        starting_torque_nm=None
        if torques_nm is None
        else float(np.median(torques_nm[: len(torques_nm) // 4 + 1])),
        peak_torque_nm=None if torques_nm is None else float(torques_nm[len(torques_nm) // 4 :].max()),
    )
