"""The one front end: everything that is measured on a running motor, worked out when first asked for."""

import cmath
import math

import numpy as np

from benchgui.domain import CURRENTS, VOLTAGES, FloatArray, Motor, Recording, Role
from benchgui.signals.cage import Cage
from benchgui.signals.cycles import MIN_STRETCH_CYCLES, Course, Cycles, Span
from benchgui.signals.estimates import Bounds, Estimate
from benchgui.signals.flux import Flux
from benchgui.signals.lazy import lazy
from benchgui.signals.lines import Lines
from benchgui.signals.meters import thd_percent
from benchgui.signals.modulation import ModulationTransform, without_steps
from benchgui.signals.phasors import Phasors
from benchgui.signals.rating import LEAKAGE_PU, Rating
from benchgui.signals.series import ComplexArray, unwrapped_rad
from benchgui.signals.slip import ENTERED_SPEED, MAX_SLIP, LineSearch, Slip, given_speed, slip_at_speed
from benchgui.signals.spectrum import decibels, padded_length, padded_rfft, taper
from benchgui.signals.start import MIN_INRUSH
from benchgui.signals.supply import resample_on_phase
from benchgui.signals.three_phase import mean_power_w, phase_currents, space_vector

AIR_GAP_POWER = "air-gap power"

_ANY_LOAD = Bounds(0.0, 0.7, 1.4)
_LOADS = np.linspace(0, 2.5, 26)
_MAX_INRUSH = 9.0
_STEP_CYCLES = 6
_MIN_THD_CYCLES, _THD_CYCLES = 8, 24
_FRICTION = 0.01  # Of rated torque.


class Measurements:
    """Of one recording with at least one current, in any way of running but a start.

    The nameplate and the entered speed default to those that the recording carries. Raises `InputError`
    if no supply can be followed. A figure is None where the channels or the nameplate do not give it.
    """

    def __init__(
        self,
        recording: Recording,
        motor: Motor | None = None,
        speed_rpm: float | None = None,
        supply_hz: float | None = None,
        is_steady: bool | None = None,
    ) -> None:
        """`supply_hz` and `is_steady` only save work, for a caller that knows them."""
        self._known_steady = is_steady
        self.recording = recording
        self.phasors = Phasors.of(recording, supply_hz)
        self.supply_hz = self.phasors.supply_hz
        self.rating = Rating.of(motor or recording.motor or Motor(), self.phasors)
        self.motor = self.rating.motor
        self.given_speed = given_speed(recording, recording.speed_rpm if speed_rpm is None else speed_rpm)

    # --- Series and spectra ---

    @lazy
    def flux(self) -> Flux | None:
        return Flux.of(self.phasors, self.rating)

    @lazy
    def transform(self) -> ModulationTransform:
        return ModulationTransform(self.phasors.envelope)

    @lazy
    def cage(self) -> Cage | None:
        if self.flux is None:
            return None
        return Cage.of(self.flux, self.flux.rotor_ohm * self._slip_scale, self.transform)

    @lazy
    def spectrum(self) -> Lines:
        """One current re its fundamental, at even steps of the supply's phase, to undo its wander."""
        return self._spectrum_of(self.recording[self.recording.current_roles[0]])

    def _spectrum_of(self, *parts: FloatArray) -> Lines:
        """Of one signal, or the forward-turning lines of a space vector's real and imaginary parts."""
        spectra = []
        for part in parts:
            even, rate_hz = resample_on_phase(part, self.recording.rate_hz, self.phasors.track)
            size = padded_length(len(even))
            spectra.append(padded_rfft((even - even.mean()) * taper("hann", len(even), np.float32), size))
        turn = -1j if self.phasors.backwards else 1j
        amplitudes = np.abs(spectra[0] + turn * spectra[1] if spectra[1:] else spectra[0])
        lines = Lines(amplitudes, rate_hz / size, rate_hz / len(even), floor_bins=91)
        amplitudes /= max(lines.near(self.supply_hz, lines.bin_hz).amplitude, 1e-36)
        return lines

    @lazy
    def _voltage_spectrum(self) -> Lines:
        return self._spectrum_of(next(self.recording[role] for role in VOLTAGES if role in self.recording))

    def held_back(self, low_hz: float, high_hz: float) -> float:
        """The line that a drive's current control keeps out of `spectrum`, as the voltage shows it."""
        if self.flux is None or self.phasors.mains_hz:
            return 0.0
        lines, rating = self._voltage_spectrum, self.rating
        line = lines.highest(low_hz, high_hz)
        amplitude = line.amplitude if self.is_steady else max(line.amplitude, lines.gathered(low_hz, high_hz))
        impedance_pu = abs(complex(1.5 * rating.stator_pu, LEAKAGE_PU * line.hz / rating.rated_hz))
        current_pu = math.sqrt(2) * self.phasors.current_a / self.flux.rated_peak_a
        return amplitude * rating.flux_pu * rating.frequency_pu / impedance_pu / current_pu

    @lazy
    def torque_ripple(self) -> tuple[ComplexArray, ComplexArray]:
        """Spectra of the torque and of the cage's residual, as shares of the current. They need a voltage.

        Steps and ramps of the load are taken out of both, since they would cover a swing.
        """
        assert self.flux and self.cage
        torque_a = self.flux.torque_per_pole_pair_nm / (1.5 * self.flux.size_wb.mean())
        rows: FloatArray = np.stack([torque_a, self.cage.residual_a]) / (
            math.sqrt(2) * self.phasors.current_a
        )
        if not self.is_steady:
            rows = without_steps(rows, _STEP_CYCLES * self.phasors.rate_hz / self.supply_hz)
        torque, residual = self.transform(rows, 1 if self.is_steady else 3)
        return torque, residual

    @lazy
    def modulation(self) -> tuple[ComplexArray, ComplexArray]:
        """Spectra of the current's size, over its mean, and of its angle against any voltage's.

        With the two taken apart, even a wander of many radians stays at its own frequency.
        """
        current, voltage = self.phasors.current, self.phasors.voltage
        size = np.abs(current)
        angle_rad = unwrapped_rad(current if voltage is None else current * voltage.conj())
        return self.transform(size / size.mean()), self.transform(angle_rad, 3 if voltage is None else 1)

    @lazy
    def sidebands(self) -> tuple[Lines, Lines]:
        """The current below and above the supply line, re that line, against the distance from it."""
        size, angle = self.modulation
        return self.transform.lines((size - 1j * angle) / 2), self.transform.lines((size + 1j * angle) / 2)

    @lazy
    def steady_stretches(self) -> list[Span]:
        """Where load and speed stay the same for at least 24 cycles, the longest first."""
        cycles, roles = Cycles.of(self.phasors.envelope), list(self.phasors.channels)
        currents, voltages = (
            [row for row, role in enumerate(roles) if role in kind] for kind in (CURRENTS, VOLTAGES)
        )
        whole_s = (0.0, self.recording.duration_s)
        course = Course.of(cycles.rows(currents), cycles.rows(voltages) if voltages else None, whole_s)
        least_s = min(MIN_STRETCH_CYCLES / self.supply_hz, whole_s[1])
        return [
            (start_s, stop_s) for start_s, stop_s in course.steady_stretches() if stop_s - start_s >= least_s
        ]

    @lazy
    def is_steady(self) -> bool:
        if self._known_steady is not None:
            return self._known_steady
        return self.steady_stretches == [(0.0, self.recording.duration_s)]

    @property
    def torque_series_nm(self) -> FloatArray | None:
        """In the air gap, at the times of the phasors."""
        return self.pole_pairs * self.flux.torque_per_pole_pair_nm if self.flux and self.pole_pairs else None

    @property
    def speed_series_rpm(self) -> FloatArray | None:
        if not (self.flux and self.pole_pairs):
            return None
        return 60 * (self.flux.frequency_hz - self._slip_scale * self.flux.slip_hz) / self.pole_pairs

    # --- Slip and load, with their bounds ---

    @lazy
    def slip_by_load(self) -> Slip:
        """From the torque or the current and the rated slip. That goes with torque over the flux squared."""
        rating, flux = self.rating, self.flux
        per_load = rating.slip_hz.times(1 / rating.flux_pu**2 / self.supply_hz)
        load, source = self.load_by_current
        if flux and flux.quadrature_a.mean() > 0:
            exact_per_load = flux.slip_hz.mean() / self.supply_hz / max(load.value, 1e-9)
            per_load = per_load.times(exact_per_load / per_load.value)
        if source and not self.motor.rated_slip:
            source += " and a typical motor"
        return Slip(load.times(per_load).clipped(0, 1.5 * MAX_SLIP), source)

    @lazy
    def slip_by_lines(self) -> Slip | None:
        if not self.is_steady:
            return None
        known = self.supply_hz, self.recording.rate_hz, self.motor, self.slip_by_load.bounds
        slip = LineSearch(self.spectrum, *known).slip()
        if slip is None and self.flux is None and (currents := phase_currents(self.recording)) is not None:
            # Much hangs on the slip here, and all the currents together show f ± fr above less noise.
            vector = space_vector(currents)
            slip = LineSearch(self._spectrum_of(vector.real, vector.imag), *known).slip()
        if slip is None or self.flux is None:
            return slip
        # A load that drifts smears the lines, and their peak need not be at the mean.
        thirds = [part.mean() for part in np.array_split(self.flux.quadrature_a, 3)]
        drift = min(float(np.ptp(thirds) / max(abs(np.mean(thirds)), 1e-30)), 0.5)
        return slip._replace(bounds=slip.bounds.times(Bounds.within_factor(1, 1 + drift)))

    @lazy
    def slip_by_given_speed(self) -> Slip | None:
        """None if no speed is given, or if it is impossible on this supply."""
        return self.given_speed and slip_at_speed(*self.given_speed, self.supply_hz, self.motor)

    @lazy
    def slip_by_speed(self) -> Slip | None:
        """From a source that owes nothing to the nameplate's slip or to the rotor's sidebands.

        An entered speed is often the nameplate's, for a motor at part load, so it has to fit the signals.
        """
        given = self.slip_by_given_speed
        if given is None or given.source != ENTERED_SPEED:
            return given or self.slip_by_lines
        by_lines, by_load = self.slip_by_lines, self.slip_by_load
        expected = by_load.bounds.times(Bounds.within_factor(1, 1.3))
        if by_lines is None:
            return given if given.bounds.overlaps(expected) or not self.flux else None
        if given.bounds.overlaps(by_lines.bounds.times(Bounds.within_factor(1, 1.05))):
            return given
        return (
            given if given.bounds.overlaps(expected) and not by_lines.bounds.overlaps(expected) else by_lines
        )

    @lazy
    def best_slip(self) -> Slip:
        """The sharper of the slips by speed and by load. A clear line of the cage refines the latter."""
        by_speed, (bounds, source, *_) = self.slip_by_speed, self.slip_by_load
        # In a short record, a line tells the slip less well than the air-gap power does.
        is_vague = by_speed and by_speed.bounds.overlaps(bounds) and by_speed.bounds.width > bounds.width
        if not self.cage or (by_speed and not (is_vague and by_speed is self.slip_by_lines)):
            return by_speed or self.slip_by_load
        lines, per_slip = self.cage.lines, 2 * self.supply_hz
        below_shaft_hz = 0.9 * self.supply_hz * (1 - bounds.high) / (self.pole_pairs or 4)
        band_hz = max(per_slip * bounds.low, 3 * lines.bin_hz), min(per_slip * bounds.high, below_shaft_hz)
        for line in lines.peaks(*band_hz, least=0.007, most=1):
            if line.stands_out and line.amplitude > 5 * self.cage.leakage[line.at]:
                refined = Bounds.around(line.hz, lines.bin_hz / 4 + 0.02 * line.hz).times(1 / per_slip)
                return Slip(refined, f"{source}, refined by the sidebands")
        return self.slip_by_load

    @lazy
    def load(self) -> tuple[Bounds, str]:
        """Air-gap torque as a share of the rated one, and its source, which is empty if nothing tells it."""
        by_current, source = self.load_by_current
        if self.flux or self.slip_by_speed is None:
            return by_current, source
        slip_hz = self.slip_by_speed.bounds.times(self.supply_hz * self.rating.flux_pu**2)
        by_slip = slip_hz.over(self.rating.slip_hz).clipped(0, _LOADS[-1])
        if not source or by_slip.overlaps(by_current):
            low, high = max(by_slip.low, by_current.low), min(by_slip.high, by_current.high)
            known = self.motor.rated_slip or source
            return (by_slip.clipped(low, high) if source else by_slip), "slip" if known else ""
        return by_slip.covering(by_current), "slip"

    @lazy
    def load_by_current(self) -> tuple[Bounds, str]:
        rating, flux = self.rating, self.flux
        if flux:
            per_nm = 1 / flux.rated_torque_per_pole_pair_nm
            load = Bounds.around(*(per_nm * each for each in self._torque_per_pole_pair_nm)).clipped(0)
            factor = 1.03 if rating.is_stated else 1.6
            return load.times(
                Bounds.within_factor(1, factor)
            ), AIR_GAP_POWER if rating.is_stated else "power factor"
        if not rating.current_a:
            return _ANY_LOAD, ""
        # Near no load the current is nearly all magnetising, and that is only a guess.
        current_pu = self.phasors.current_a / rating.current_a
        idling = min(rating.magnetising_pu * rating.flux_pu / current_pu, 1.0)
        error = (0.08 if self.motor.rated_current_a else 0.18) + 0.4 * idling**2
        error += (
            0.1 * idling * (self.phasors.negative_current is None)
        )  # One phase may carry more than its share.
        currents_pu = [abs(rating.current_at(load)) for load in _LOADS]
        low, value, high = np.interp(
            Bounds.within_factor(current_pu, 1 + error), currents_pu, _LOADS
        ).tolist()
        return Bounds(low, value, max(high, 0.3)), "current"

    @lazy
    def _torque_per_pole_pair_nm(self) -> tuple[float, float]:
        """The mean, and its uncertainty."""
        assert self.flux
        torque_nm = float(self.flux.torque_per_pole_pair_nm.mean())
        return torque_nm, 1.5 * float(self.flux.size_wb.mean()) * self.flux.quadrature_error_a + 0.01 * abs(
            torque_nm
        )

    @lazy
    def _slip_scale(self) -> float:
        """The true slip over the one that the nameplate gives, where the load is high enough to tell."""
        by_speed, by_load = self.slip_by_speed, self.slip_by_load.bounds
        if by_speed is None or by_load.low <= 0 or by_speed.bounds.high > 1.5 * by_speed.bounds.low:
            return 1.0
        return min(max(by_speed.bounds.value / by_load.value, 0.2), 5)

    @lazy
    def torque_share(self) -> Bounds:
        """The part of the current that makes torque."""
        if self.flux:
            mean_a = float(np.abs(self.flux.quadrature_a).mean())
            share = Bounds.around(mean_a, self.flux.quadrature_error_a)
            return share.times(1 / math.sqrt(2) / self.phasors.current_a).clipped(0.01, 1)
        rating = self.rating
        per_load = rating.air_gap_pu / rating.flux_pu
        shares = Bounds(
            *(load * per_load / abs(rating.current_at(load)) for load in self.load[0].clipped(0, 1.2))
        )
        return shares.clipped(0.01, 0.95)

    @lazy
    def lag_rad(self) -> Bounds:
        """How far the current lags the voltage: measured, or else typical of this load."""
        if self.phasors.lag_rad is not None:
            return Bounds.around(self.phasors.lag_rad, 0.0)
        high, value, low = (cmath.phase(self.rating.current_at(load)) for load in self.load[0].clipped(0, 1))
        return Bounds(low - 0.12, value, high + 0.12).clipped(0, math.pi / 2)

    @property
    def may_be_mains(self) -> bool:
        """Whether the supply may flicker and wander: it is the mains, perhaps read at a wrong rate."""
        return bool(self.phasors.mains_hz) or any(
            conflict.kind == "rate" for conflict in self.rating.conflicts
        )

    @lazy
    def may_be_stalled(self) -> bool:
        """Whether the current is that of a start at this voltage, and nothing shows that the rotor turns."""
        phasors, rated_v = self.phasors, self.motor.rated_voltage_v
        if not (self.rating.stated_a and phasors.mains_hz):
            return False
        voltage_pu = phasors.voltage_v / rated_v if phasors.voltage_v and rated_v else 1.0
        inrush = phasors.current_a / self.rating.stated_a / voltage_pu
        return MIN_INRUSH < inrush < _MAX_INRUSH and self.slip_by_speed is None

    # --- The standard figures ---

    @property
    def pole_pairs(self) -> int | None:
        given = self.slip_by_given_speed
        return self.motor.pole_pairs or (given.pole_pairs if given else None)

    @property
    def slip(self) -> Estimate | None:
        """A fraction."""
        bounds, source, *_ = self.best_slip
        unscaled = any(conflict.kind == "voltage" for conflict in self.rating.conflicts)
        if self.may_be_stalled or (unscaled and not self.slip_by_speed):
            return None
        # A current near the no-load one says only that the slip is small.
        return (
            bounds.estimate(source)
            if source and (self.flux or self.slip_by_speed or bounds.low > 0)
            else None
        )

    @property
    def speed_rpm(self) -> Estimate | None:
        if not (self.pole_pairs and (slip := self.slip)):
            return None
        synchronous_rpm = 60 * self.supply_hz / self.pole_pairs
        return Estimate(synchronous_rpm * (1 - slip.value), synchronous_rpm * slip.uncertainty, slip.source)

    @property
    def load_percent(self) -> Estimate | None:
        load, source = self.load
        return load.times(100).estimate(source) if source and (self.flux or self.slip) else None

    @property
    def torque_nm(self) -> Estimate | None:
        """In the air gap."""
        unscaled = any(conflict.kind in ("voltage", "current") for conflict in self.rating.conflicts)
        if self.flux and self.pole_pairs and not unscaled:
            torque_nm, uncertainty_nm = (self.pole_pairs * each for each in self._torque_per_pole_pair_nm)
            return Estimate(torque_nm, uncertainty_nm, "input power less typical stator losses")
        if self.motor.rated_torque_nm and not self.rating.conflicts and (load := self.load_percent):
            per_percent = self.motor.rated_torque_nm / 100
            return Estimate(per_percent * load.value, per_percent * load.uncertainty, load.source)
        return None

    @property
    def shaft_torque_nm(self) -> Estimate | None:
        torque = self.torque_nm
        if not (torque and self.flux and self.pole_pairs):
            return torque
        friction_nm = _FRICTION * self.pole_pairs * self.flux.rated_torque_per_pole_pair_nm
        return Estimate(
            torque.value - friction_nm, torque.uncertainty + friction_nm, f"{torque.source} and friction"
        )

    @lazy
    def input_power_w(self) -> float | None:
        """With what unbalance and harmonics add, if all three phases are known."""
        if (total_w := mean_power_w(self.recording)) is not None or self.phasors.power is None:
            return total_w
        return float(self.phasors.power.real.mean())

    @lazy
    def _thd_percent(self) -> dict[Role, float]:
        """From a piece so short that the frequency hardly moves in it."""
        piece, roles = self.recording.span(0, _THD_CYCLES / self.supply_hz), list(self.phasors.channels)
        first_rad, last_rad = self.phasors.track.phase_at([0, piece.duration_s]).tolist()
        cycles = (last_rad - first_rad) / math.tau
        if self.phasors.envelope.ramp or cycles < _MIN_THD_CYCLES:
            return {}
        rows = np.array([piece[role] for role in roles])
        return dict(
            zip(roles, thd_percent(rows, piece.rate_hz, cycles / piece.duration_s).tolist(), strict=True)
        )

    def thd_percent(self, roles: tuple[Role, ...]) -> list[float]:
        """Of each of these channels that is there. Empty on a speed ramp, or with under eight cycles."""
        return [percent for role, percent in self._thd_percent.items() if role in roles]

    @property
    def sidebands_db(self) -> tuple[float, float] | None:
        """At f(1 − 2s) and f(1 + 2s), re the fundamental. None if the record cannot tell them from it."""
        lower, upper = self.sidebands
        low_hz, hz, high_hz = self.best_slip.bounds.times(2 * self.supply_hz)
        if self.slip is None or not 2.5 * lower.bin_hz < hz < lower.top_hz:
            return None
        both = self.transform.lines(lower.amplitudes + upper.amplitudes)
        at = both.highest(max(low_hz, 2.5 * both.bin_hz), high_hz).at
        return float(decibels(lower.amplitudes[at])), float(decibels(upper.amplitudes[at]))
