"""A recording made ready for preprocessing: its signals checked, its supply followed, noise added."""

import zlib
from functools import cached_property

import numpy as np

from benchgui.domain import CURRENTS, VOLTAGES, FloatArray, InputError, Recording, Role, StudyError
from benchgui.signals.preprocessing.recipe import POWERS, Noise
from benchgui.signals.supply import (
    ComplexArray,
    Envelope,
    SupplyTrack,
    complex_envelope,
    fundamental_hz,
    track_phasor,
)
from benchgui.signals.three_phase import (
    instantaneous_power,
    phase_currents,
    phase_voltages,
    sequence_components,
)

_MOST_MISSING_SHARE = 0.001
_LEAST_FUNDAMENTAL_SHARE = 0.3


class Source:
    """Each signal is worked out when first asked for, and shared by every view of the recording."""

    def __init__(self, recording: Recording, noise: Noise | None = None, clean: "Source | None" = None):
        self.recording = recording
        self.rate_hz = recording.rate_hz
        self._noise = noise
        self._clean = clean
        self._rows: dict[Role, FloatArray] = {}

    def with_noise(self, noise: Noise | None) -> "Source":
        return self if noise is None else Source(self.recording, noise, self)

    def channel(self, role: Role) -> FloatArray:
        if role not in self._rows:
            self._rows[role] = self._checked(role) if self._clean is None else self._noisy(self._clean, role)
        return self._rows[role]

    def channels(self, roles: tuple[Role, ...]) -> dict[Role, FloatArray]:
        """Those of `roles` that were recorded and carry a signal."""
        return {role: self.channel(role) for role in roles if role in self._live_roles}

    def signal(self, name: str) -> tuple[FloatArray, str, str]:
        """The samples of one of `SIGNALS`, what to call it, and its unit."""
        if name in POWERS:
            index = POWERS.index(name)
            return self._powers[index], *(("Active power", "W"), ("Reactive power", "var"))[index]
        role = self.current_role if name == "current" else Role(name)
        return self.channel(role), "Current" if name == "current" else name, role.unit

    @cached_property
    def current_role(self) -> Role:
        recorded = self.recording.current_roles
        if not recorded:
            raise StudyError("it has no current; give one of its channels the role ia, ib or ic")
        return recorded[0]

    @cached_property
    def supply(self) -> SupplyTrack:
        """The phase of the current's fundamental."""
        current = self.channel(self.current_role)
        nominal_hz = self._clean.supply.mean_hz if self._clean else fundamental_hz(current, self.rate_hz)
        try:
            envelope = complex_envelope(current, self.rate_hz, nominal_hz)
        except InputError:
            raise StudyError(
                "it is too short, or not of a running motor: six supply cycles are needed"
            ) from None
        share = np.mean(np.abs(envelope.values) ** 2) / 2 / current.var()
        if self._clean is None and share < _LEAST_FUNDAMENTAL_SHARE:
            raise StudyError(f"{self.current_role} shows no supply frequency; the motor must be running")
        return track_phasor(envelope, envelope.values, smoothing_s=0.25)

    @cached_property
    def current_phasor(self) -> ComplexArray:
        """The current's fundamental over time, against the mean supply frequency."""
        return self._current_envelope.values

    @property
    def phasor_rate_hz(self) -> float:
        return self._current_envelope.rate_hz

    @cached_property
    def current_sequences(self) -> tuple[ComplexArray, ComplexArray]:
        """The fundamental's positive and negative sequence over time, whichever way the motor turns."""
        return self._sequences(phase_currents(self._phasors(CURRENTS)), "two currents")

    @cached_property
    def voltage_sequences(self) -> tuple[ComplexArray, ComplexArray]:
        return self._sequences(phase_voltages(self._phasors(VOLTAGES)), "two voltages")

    @cached_property
    def complex_power(self) -> ComplexArray:
        """p + jq of the fundamental's positive sequence, over time."""
        return 1.5 * self.voltage_sequences[0] * self.current_sequences[0].conj()

    @cached_property
    def _current_envelope(self) -> Envelope:
        return complex_envelope(self.channel(self.current_role), self.rate_hz, self.supply.mean_hz)

    def _phasors(self, roles: tuple[Role, ...]) -> dict[Role, ComplexArray]:
        return {
            role: self.current_phasor
            if role is self.current_role
            else complex_envelope(row, self.rate_hz, self.supply.mean_hz).values
            for role, row in self.channels(roles).items()
        }

    def _sequences(self, phases: ComplexArray | None, needed: str) -> tuple[ComplexArray, ComplexArray]:
        if phases is None:
            raise self._lacking(f"three-phase features need {needed}")
        one, other, _ = sequence_components(phases)
        return (one, other) if np.abs(one).sum() >= np.abs(other).sum() else (other, one)

    def _lacking(self, need: str) -> StudyError:
        live = [role for role in CURRENTS + VOLTAGES if role in self._live_roles]
        return StudyError(f"{need}; it has a signal on {', '.join(live) or 'none of them'}")

    @cached_property
    def _live_roles(self) -> set[Role]:
        if self._clean:
            return self._clean._live_roles
        rows = {role: self.recording[role] for role in CURRENTS + VOLTAGES if role in self.recording}
        return {role for role, row in rows.items() if _varies(row)}

    @cached_property
    def _powers(self) -> tuple[FloatArray, FloatArray]:
        powers = instantaneous_power(self.channels(CURRENTS + VOLTAGES))
        if powers is None:
            raise self._lacking("power needs two currents and two voltages")
        return powers

    def _checked(self, role: Role) -> FloatArray:
        if role not in self.recording:
            raise StudyError(f"it has no channel with the role {role}; assign one, or choose another signal")
        row = np.asarray(self.recording[role], dtype=np.float64)
        known = np.isfinite(row)
        if not known.all():
            missing = np.flatnonzero(~known)
            if len(missing) > _MOST_MISSING_SHARE * len(row):
                raise StudyError(f"{role} has {len(missing)} missing values; an unbroken signal is needed")
            row = np.interp(np.arange(len(row)), np.flatnonzero(known), row[known])
        if not _varies(row):
            raise StudyError(f"{role} is constant; a signal from a running motor is needed")
        return row

    def _noisy(self, clean: "Source", role: Role) -> FloatArray:
        row = clean.channel(role)
        if self._noise is None or role is Role.SPEED:
            return row
        # Seeded by the samples too: recordings get different noise, and a run can be repeated in any project.
        generator = np.random.default_rng([self._noise.seed, zlib.crc32(row[:4096].tobytes())])
        return row + generator.standard_normal(len(row)) * (row.std() * 10 ** (-self._noise.snr_db / 20))


def _varies(row: FloatArray) -> bool:
    return len(row) > 1 and bool(np.fmax.reduce(row) > np.fmin.reduce(row))
