"""The sequence components of current and voltage over time, from whichever channels there are."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from benchgui.domain import CURRENTS, VOLTAGES, FloatArray, InputError, Recording, Role
from benchgui.signals.cycles import guess_supply_hz
from benchgui.signals.lazy import lazy
from benchgui.signals.series import ComplexArray
from benchgui.signals.supply import Envelope, SupplyTrack, follow_supply, track_phasor
from benchgui.signals.three_phase import (
    THIRD_TURN,
    VOLTAGE_TERMS,
    phase_currents,
    phase_voltages,
    sequence_components,
)

MOTORING_LAG_RAD = (math.radians(5), math.radians(95))

# The current's phase also swings with the faults, which the track must not follow.
_SMOOTHING_S = {"voltage": 0.4, "current": 1.5}
_MAINS_HZ = (50, 60)
_MAINS_WITHIN_HZ = 0.5


@dataclass(frozen=True, eq=False)
class Phasors:
    """Peak phasors of the equivalent star's phase a, about four times a cycle, on the envelope's carrier.

    The positive sequence is the current's space vector, turned back by the carrier and low-passed.
    """

    envelope: Envelope
    channels: dict[Role, ComplexArray]
    current: ComplexArray
    """Positive sequence, as is `voltage`. A lone channel is taken as part of a balanced set."""
    voltage: ComplexArray | None
    negative_current: ComplexArray | None
    negative_voltage: ComplexArray | None
    backwards: bool
    """The phases follow in the order a, c, b."""

    @classmethod
    def of(cls, recording: Recording, supply_hz: float | None = None) -> "Phasors":
        """Raises `InputError` if there is no current, no supply in it, or under six cycles."""
        if not recording.current_roles:
            raise InputError("no channel is a current; give one the role ia, ib or ic")
        roles = [role for role in CURRENTS + VOLTAGES if role in recording]
        supply_hz = supply_hz or guess_supply_hz(recording[roles[0]], recording.rate_hz)
        if math.isnan(supply_hz):
            raise InputError(f"{roles[0]} shows no supply frequency; the motor must be running")
        envelope = follow_supply([recording[role] for role in roles], recording.rate_hz, supply_hz)
        if not np.isfinite(envelope.values).all():
            raise InputError("a current or voltage has missing values")
        return cls.from_envelope(envelope, roles)

    @classmethod
    def from_envelope(cls, envelope: Envelope, roles: Sequence[Role]) -> "Phasors":
        channels = dict(zip(roles, envelope.values, strict=True))
        currents = {role: channels[role] for role in CURRENTS if role in channels}
        voltages = {role: channels[role] for role in VOLTAGES if role in channels}
        whole_current, whole_voltage = phase_currents(currents), phase_voltages(voltages)
        whole = whole_voltage if whole_voltage is not None else whole_current

        def in_order(backwards: bool) -> "Phasors":
            current, negative_current = _sequences(currents, whole_current, backwards)
            voltage, negative_voltage = _sequences(voltages, whole_voltage, backwards)
            assert current is not None
            return cls(envelope, channels, current, voltage, negative_current, negative_voltage, backwards)

        if whole is not None:
            positive, negative, _ = sequence_components(whole[:, ::8])
            return in_order(bool(np.abs(negative).sum() > np.abs(positive).sum()))
        # One current and one voltage show no order, so take the one in which they are a motor's.
        forward = in_order(False)
        return forward if forward.is_motoring or not (other := in_order(True)).is_motoring else other

    @property
    def times_s(self) -> FloatArray:
        return self.envelope.times_s

    @property
    def rate_hz(self) -> float:
        return self.envelope.rate_hz

    def gain(self, offset_hz: ArrayLike) -> FloatArray:
        """What is left of a line at this distance from the supply line."""
        return self.envelope.gain(offset_hz)

    @lazy
    def track(self) -> SupplyTrack:
        if self.voltage is None:
            return track_phasor(self.envelope, self.current, _SMOOTHING_S["current"])
        return track_phasor(self.envelope, self.voltage, _SMOOTHING_S["voltage"])

    @lazy
    def supply_hz(self) -> float:
        return self.track.mean_hz

    @lazy
    def mains_hz(self) -> int | None:
        """50 or 60 if the frequency stays there. None means a drive."""
        inner = self.track.frequencies_hz[len(self.times_s) // 20 : -1 - len(self.times_s) // 20]
        strays = self.envelope.ramp or (self.voltage is not None and np.ptp(inner) > _MAINS_WITHIN_HZ)
        return next(
            (hz for hz in _MAINS_HZ if abs(self.supply_hz - hz) < _MAINS_WITHIN_HZ and not strays), None
        )

    @lazy
    def current_a(self) -> float:
        """RMS, as is `voltage_v`."""
        return float(np.abs(self.current).mean()) / math.sqrt(2)

    @lazy
    def voltage_v(self) -> float | None:
        """Line to line."""
        return None if self.voltage is None else float(np.abs(self.voltage).mean()) * math.sqrt(1.5)

    @lazy
    def power(self) -> ComplexArray | None:
        """p + jq over time, in W and var."""
        return None if self.voltage is None else 1.5 * self.voltage * self.current.conj()

    @lazy
    def lag_rad(self) -> float | None:
        return None if self.power is None else cmath.phase(self.power.mean())

    @property
    def power_factor(self) -> float | None:
        """Of the fundamentals, as on a nameplate, so that an inverter's switching does not lower it."""
        return None if self.lag_rad is None else math.cos(self.lag_rad)

    @property
    def current_unbalance_percent(self) -> float | None:
        """The negative sequence over the positive, as is the voltage's."""
        return _unbalance_percent(self.current, self.negative_current)

    @property
    def voltage_unbalance_percent(self) -> float | None:
        return _unbalance_percent(self.voltage, self.negative_voltage)

    @property
    def is_motoring(self) -> bool:
        """Whether the current lags as a motor's does. Without a voltage, it is taken to."""
        return self.lag_rad is None or MOTORING_LAG_RAD[0] < self.lag_rad < MOTORING_LAG_RAD[1]


def _unbalance_percent(positive: ComplexArray | None, negative: ComplexArray | None) -> float | None:
    if positive is None or negative is None:
        return None
    return 100 * float(abs(np.vdot(positive, negative)) / np.vdot(positive, positive).real)


def _sequences(
    channels: dict[Role, ComplexArray], whole: ComplexArray | None, backwards: bool
) -> tuple[ComplexArray | None, ComplexArray | None]:
    """Positive and negative."""
    order = [0, 2, 1] if backwards else [0, 1, 2]
    if whole is not None:
        return sequence_components(whole[order])[:2]
    for role, values in channels.items():
        terms = np.eye(3)[CURRENTS.index(role)] if role in CURRENTS else VOLTAGE_TERMS[role]
        return values / (terms[order] @ THIRD_TURN ** -np.arange(3)), None
    return None, None
