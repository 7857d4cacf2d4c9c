"""Meters and a steady time base from the newest samples."""

import math

import numpy as np

from benchgui.domain import Calibration, Role
from benchgui.signals.meters import Meters, read_meters
from benchgui.workflows.live.history import History

_METER_S = 0.5


def live_meters(history: History, calibration: Calibration) -> Meters:
    return read_meters(history.latest(_METER_S, calibration))


def triggered_lag_s(history: History, calibration: Calibration, meters: Meters, min_lag_s: float) -> float:
    """Lengthen a view's lag so that it ends on a rising zero crossing of the supply, if there is one."""
    if not (supply_hz := meters.frequency_hz):
        return min_lag_s
    whole_cycles_s = math.ceil(min_lag_s * supply_hz) / supply_hz
    return whole_cycles_s + since_zero_crossing_s(history, calibration, supply_hz, next(iter(meters.phasors)))


def since_zero_crossing_s(history: History, calibration: Calibration, supply_hz: float, role: Role) -> float:
    """How long ago the fundamental of `role` last rose through zero. A view that ends there stands still."""
    traces = history.traces((-1 / supply_hz, 0), 64, calibration)
    roles = [channel.role for channel in traces.channels]
    if role not in roles:
        return 0.0
    phasor = np.nansum(traces.values[roles.index(role)] * np.exp(-1j * math.tau * supply_hz * traces.time_s))
    return float((np.angle(phasor) + math.pi / 2) % math.tau / (math.tau * supply_hz))
