"""A recording made ready for preprocessing: its signals checked, its supply followed, noise added."""

import math
import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchgui.domain import CURRENTS, VOLTAGES, FloatArray, InputError, Motor, Recording, Role, StudyError
from benchgui.signals.derived import DERIVED
from benchgui.signals.lazy import lazy
from benchgui.signals.measurements import Measurements
from benchgui.signals.preprocessing.recipe import RIPPLES, SIGNALS, Noise, Recipe
from benchgui.signals.preprocessing.registration import AxisUnit
from benchgui.signals.preprocessing.ripples import Ripples
from benchgui.signals.preprocessing.wave import Wave
from benchgui.signals.series import variance
from benchgui.signals.slip import given_speed
from benchgui.signals.supply import Envelope, SupplyTrack, complex_envelope, fundamental_hz, track_phasor

_ELECTRICAL = CURRENTS + VOLTAGES
_NOISELESS = (Role.SPEED, Role.TACHO, Role.TEMPERATURE)
_MAX_MISSING_SHARE = 0.001
_MIN_FUNDAMENTAL_SHARE = 0.3
_USUAL_RPM = 1500.0
_MASKED_HARMONICS = 25


class PreparedRecording:
    """Each signal is worked out when first asked for, and shared by every view of the recording.

    `note` says what the quality check found. With `is_unfit`, that voids the currents and voltages.
    `supply_hz` and `measure` only save work, for a caller that knows the one and has the other.
    """

    def __init__(
        self,
        recording: Recording,
        motor: Motor | None = None,
        speed_rpm: float | None = None,
        note: str = "",
        is_unfit: bool = False,
        supply_hz: float | None = None,
        measure: Callable[[], Measurements] | None = None,
    ) -> None:
        self.recording, self.rate_hz, self.note = recording, recording.rate_hz, note
        self._motor, self._speed_rpm, self._is_unfit = motor or Motor(), speed_rpm, is_unfit
        self.supply_hz, self._measure = supply_hz, measure
        self._noise: Noise | None = None
        self._clean: PreparedRecording | None = None
        self._ripples_by_kind: dict[bool, Ripples] = {}
        self._rows: dict[str, FloatArray] = {}

    def with_noise(self, noise: Noise | None) -> "PreparedRecording":
        if noise is None:
            return self
        noisy = PreparedRecording(self.recording, self._motor, self._speed_rpm, self.note)
        noisy._noise, noisy._clean = noise, self
        return noisy

    def channel(self, key: str) -> FloatArray:
        """Return a channel's samples, by its role or its name."""
        if key not in self._rows:
            self._rows[key] = self._checked(key) if self._clean is None else self._noisy(self._clean, key)
        return self._rows[key]

    def channels(self, roles: tuple[Role, ...]) -> dict[Role, FloatArray]:
        """Those of `roles` that were recorded and carry a signal."""
        return {role: self.channel(role) for role in roles if role in self._live_roles}

    def wave(self, recipe: Recipe) -> Wave:
        """The signal that a recipe starts from."""
        name = recipe.channel or recipe.signal
        if not recipe.channel and name in RIPPLES:
            return getattr(self._ripples(recipe.currents_only), name)()
        if not recipe.channel and (derived := DERIVED.get(name)):
            self.require(derived.title.lower(), derived.currents, derived.voltages)
            return Wave(derived.of(self._electrical, self._motor), self.rate_hz, derived.title, derived.unit)
        key = self.current_role if name == "current" else name
        samples, channel = self.channel(key), self.recording.channels[self._row_of(key)]
        wave = Wave(samples, self.rate_hz, recipe.channel or SIGNALS[name], channel.unit)
        if channel.role not in _ELECTRICAL:
            return wave
        return replace(wave, unit=channel.role.unit if channel.role else wave.unit, has_carrier=True)

    def without_harmonics(self, wave: Wave) -> tuple[Wave, float]:
        """The wave with the supply's odd harmonics marked as explained, and its carrier's frequency."""
        if not wave.has_carrier:
            return wave, 0.0
        supply_hz = self.measurements.supply_hz
        harmonics = tuple((order * supply_hz, math.inf) for order in range(0, _MASKED_HARMONICS, 2))
        return replace(wave, explained_lines=harmonics), supply_hz

    def reference(self, recipe: Recipe, by: str) -> AxisUnit:
        """The unit of a registration's axis."""
        if by == "slip":
            hz, _, note = self._ripples(recipe.currents_only).pole_pass
            return AxisUnit(hz, note)
        return self._shaft if by == "shaft" else AxisUnit(1.0)

    def require(self, what: str, currents: int, voltages: int = 0) -> None:
        """Raise StudyError unless so many currents and voltages carry a signal."""
        self.channel(self.current_role)
        if len(self.channels(CURRENTS)) < currents or len(self.channels(VOLTAGES)) < voltages:
            need = f"{'two' if currents == 2 else 'three'} currents{' and two voltages' if voltages else ''}"
            live = ", ".join(role for role in _ELECTRICAL if role in self._live_roles)
            raise StudyError(
                f"{what} needs {need}; {self.note and f'{self.note}, so '}it has a signal on {live}"
            )

    @lazy
    def current_role(self) -> Role:
        recorded = self.recording.current_roles
        if not recorded:
            raise StudyError("it has no current; give one of its channels the role ia, ib or ic")
        return recorded[0]

    @lazy
    def measurements(self) -> Measurements:
        self.channel(self.current_role)
        supply_hz = self._clean.measurements.supply_hz if self._clean else self.supply_hz
        try:
            if self._measure:
                return self._measure()
            return Measurements(self._electrical, self._motor, self._speed_rpm, supply_hz)
        except InputError as error:
            raise StudyError(str(error)) from None

    @lazy
    def supply(self) -> SupplyTrack:
        """The phase of the first current's own fundamental, on which the papers align their curves."""
        current = self.channel(self.current_role)
        known_hz = self._clean.supply.mean_hz if self._clean else self.supply_hz
        nominal_hz = known_hz or fundamental_hz(current, self.rate_hz)
        try:
            envelope = complex_envelope(current, self.rate_hz, nominal_hz)
        except InputError:
            raise StudyError(
                "it is too short, or not of a running motor: six supply cycles are needed"
            ) from None
        share = np.mean(np.abs(envelope.values) ** 2) / 2 / variance(current)
        if self._clean is None and share < _MIN_FUNDAMENTAL_SHARE:
            raise StudyError(f"{self.current_role} shows no supply frequency; the motor must be running")
        return track_phasor(envelope, envelope.values, smoothing_s=0.25)

    @lazy
    def current_envelope(self) -> Envelope:
        """The first current's fundamental over time, against its mean frequency."""
        return complex_envelope(self.channel(self.current_role), self.rate_hz, self.supply.mean_hz)

    def _ripples(self, currents_only: bool) -> Ripples:
        if currents_only not in self._ripples_by_kind:
            self._ripples_by_kind[currents_only] = Ripples(self.measurements, currents_only)
        return self._ripples_by_kind[currents_only]

    @lazy
    def _shaft(self) -> AxisUnit:
        if self.recording.current_roles and not self._is_unfit:
            measured = self.measurements
            slip = self._ripples(False).slip
            pole_pairs = measured.pole_pairs or slip.pole_pairs or 2
            return AxisUnit(measured.supply_hz * (1 - slip.bounds.value) / pole_pairs)
        if (given := given_speed(self.recording, self._speed_rpm)) and given[0] > 0:
            return AxisUnit(given[0] / 60)
        speed_rpm = self._motor.rated_speed_rpm or _USUAL_RPM
        return AxisUnit(speed_rpm / 60, f"its speed is unknown, so {speed_rpm:g} rpm is assumed")

    @lazy
    def _electrical(self) -> Recording:
        """The recording with currents and voltages as `channel` gives them, less any constant ones."""
        recording, rows = self.recording, self.channels(_ELECTRICAL)
        dead = set(recording.roles).intersection(_ELECTRICAL) - set(rows)
        if not dead and all(np.may_share_memory(row, recording.samples) for row in rows.values()):
            return recording
        kept = [
            pair
            for pair in zip(recording.channels, recording.samples, strict=True)
            if pair[0].role not in dead
        ]
        samples = [rows.get(channel.role or Role.AUX, row) for channel, row in kept]
        return replace(recording, channels=tuple(channel for channel, _ in kept), samples=np.stack(samples))

    @lazy
    def _live_roles(self) -> set[Role]:
        if self._clean:
            return self._clean._live_roles
        return {role for role in _ELECTRICAL if role in self.recording and _varies(self.recording[role])}

    def _row_of(self, key: str) -> int:
        for field in ("role", "name"):
            for row, channel in enumerate(self.recording.channels):
                if getattr(channel, field) == key:
                    return row
        wanted = f"with the role {key}; assign one, or" if key in SIGNALS else f"named {key};"
        raise StudyError(f"it has no channel {wanted} choose another signal")

    def _checked(self, key: str) -> FloatArray:
        index = self._row_of(key)
        row = np.asarray(self.recording.samples[index], dtype=np.float64)
        if self._is_unfit and self.recording.channels[index].role in _ELECTRICAL:
            raise StudyError(self.note)
        if not math.isfinite(row.sum()):
            known = np.isfinite(row)
            if (missing := len(row) - np.count_nonzero(known)) > _MAX_MISSING_SHARE * len(row):
                raise StudyError(f"{key} has {missing} missing values; an unbroken signal is needed")
            row = np.interp(np.arange(len(row)), np.flatnonzero(known), row[known])
        if not _varies(row):
            raise StudyError(f"{key} is constant; a signal from a running motor is needed")
        return row

    def _noisy(self, clean: "PreparedRecording", key: str) -> FloatArray:
        row = clean.channel(key)
        if self._noise is None or self.recording.channels[self._row_of(key)].role in _NOISELESS:
            return row
        # Seeded by the samples too: recordings get different noise, and a run can be repeated in any project.
        generator = np.random.default_rng([self._noise.seed, zlib.crc32(row[:4096].tobytes())])
        return row + generator.standard_normal(len(row)) * (row.std() * 10 ** (-self._noise.snr_db / 20))


def _varies(row: FloatArray) -> bool:
    return len(row) > 1 and any(np.fmax.reduce(part) > np.fmin.reduce(part) for part in (row[:256], row))
