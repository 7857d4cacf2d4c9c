"""Slow signals that each show one kind of fault, at about the same size whatever the load."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchgui.domain import FloatArray, StudyError
from benchgui.signals.cage import Cage
from benchgui.signals.lazy import lazy
from benchgui.signals.measurements import Measurements
from benchgui.signals.preprocessing.recipe import RIPPLES
from benchgui.signals.preprocessing.registration import (
    MIN_REGISTERED_PERIODS,
    MIN_UNEXPECTED_PERIODS,
    find_lines,
)
from benchgui.signals.preprocessing.wave import Wave
from benchgui.signals.rating import LEAKAGE_PU
from benchgui.signals.series import unwrapped_rad
from benchgui.signals.slip import Slip
from benchgui.signals.spectrum import fast_length, taper
from benchgui.signals.supply import SupplyTrack

# Shares of the current that a sound motor changes by, from one load or day to another.
_RIPPLE_TOLERANCE = 0.005
_UNBALANCE_TOLERANCE = 0.06
_ASYMMETRY_TOLERANCE = 0.005
# Of the rated slip. A sound rotor has a small ripple that does not vanish with the slip.
_IDLE_SLIP_SHARE = 0.05
_MAX_ROTOR_GAIN = 1.5  # The most ripple in the torque that one of this size in the rotor explains.
_MAX_KNOWN_SLIP_SPREAD = 1.5
_MAX_NAMEPLATE_ERROR = 4.0  # As a factor on the slip.
_STRONGEST_SHARE = 0.15
_POINTS_A_CYCLE = 16


class PolePass(NamedTuple):
    """The line at twice the slip frequency, 2sf."""

    hz: float
    """Zero if the record is too short for so small a slip."""
    amplitude_a: float = 0.0
    note: str = ""
    """What was done instead, if the slip does not tell where the line is."""


class Ripples:
    """Each method named in `RIPPLES` gives that signal."""

    def __init__(self, measurements: Measurements, currents_only: bool = False) -> None:
        self._measured = measurements
        self._phasors = measurements.phasors
        self._peak_a = math.sqrt(2) * self._phasors.current_a
        # Voltages that are wired to the wrong phases would give a flux that means nothing.
        self._flux = measurements.flux if self._phasors.is_motoring and not currents_only else None

    @lazy
    def slip(self) -> Slip:
        by_load = self._is_idle or self._confirming_ripple
        return self._measured.slip_by_load if by_load else self._measured.best_slip

    @lazy
    def _is_idle(self) -> bool:
        """Whether the air-gap power is too small for 2sf to show, even with a nameplate that is far off."""
        measured = self._measured
        if self._flux is None or measured.given_speed or not measured.motor.pole_pairs:
            return False
        _, hz, high_hz = measured.slip_by_load.bounds.times(2 * measured.supply_hz)
        return (
            max(_MAX_NAMEPLATE_ERROR * hz, high_hz) * measured.recording.duration_s < MIN_REGISTERED_PERIODS
        )

    @lazy
    def _confirming_ripple(self) -> Wave | None:
        """The rotor's ripple, if its strongest line is where the air-gap power puts 2sf.

        The search of the whole spectrum for the slip, a third of a session's time, is then not needed.
        """
        measured, flux = self._measured, self._flux
        if flux is None or measured.given_speed or not measured.motor.pole_pairs:
            return None
        ripple = self._wave("rotor_ripple", Cage.of(flux, flux.rotor_ohm, measured.transform).residual_a)
        low_hz, _, high_hz = measured.slip_by_load.bounds.times(2 * measured.supply_hz)
        _, line_hz = _strongest_line(ripple, low_hz / _MAX_NAMEPLATE_ERROR, high_hz * _MAX_NAMEPLATE_ERROR)
        return ripple if line_hz and low_hz <= line_hz <= high_hz else None

    @lazy
    def pole_pass(self) -> PolePass:
        """The strongest line of the rotor's ripple within the slip's uncertainty."""
        measured, ripple = self._measured, self._rotor_current
        low_hz, hz, high_hz = self.slip.bounds.times(2 * measured.supply_hz)
        is_known = self._flux is not None or (measured.slip and high_hz <= _MAX_KNOWN_SLIP_SPREAD * low_hz)
        bin_hz = ripple.rate_hz / len(ripple.samples)
        if (hz if is_known else high_hz) < MIN_REGISTERED_PERIODS * bin_hz:
            return PolePass(
                0.0, note="its load is too light for the rotor to show, so its rotor curve is flat"
            )
        # Only the rotor shows in the flux's residual, so a wrong nameplate need not hide its line.
        reach = 2.0 if self._flux and not (self._confirming_ripple or measured.slip_by_speed) else 1.03
        amplitude_a, line_hz = _strongest_line(
            ripple, low_hz / reach - bin_hz / 2, high_hz * reach + bin_hz / 2
        )
        if is_known:
            return PolePass(line_hz or hz, amplitude_a)
        if line_hz < MIN_UNEXPECTED_PERIODS * bin_hz:
            return PolePass(
                0.0, note="its slip is unknown and it has no sidebands, so its rotor curve is flat"
            )
        return PolePass(
            line_hz, amplitude_a, "its slip is unknown, so its strongest sidebands stand for the rotor's"
        )

    @lazy
    def _current(self) -> Wave:
        size_a = np.abs(self._phasors.current)
        angle_rad = unwrapped_rad(self._phasors.current)
        # The trend is the mains' own wander.
        places = np.linspace(-1, 1, len(angle_rad))
        angle_rad -= np.polynomial.polynomial.polyval(
            places, np.polynomial.polynomial.polyfit(places, angle_rad, 3)
        )
        ripple = size_a - size_a.mean() + 1j * self._peak_a * angle_rad
        # A pair of sidebands swings the phasor to and fro, at half the sum of their angles.
        spectrum = np.fft.fft(ripple * taper("hann", len(ripple)), fast_length(len(ripple)))
        pairs = (spectrum[1:] * spectrum[:0:-1])[min(len(ripple) // 4, math.ceil(MIN_UNEXPECTED_PERIODS)) :]
        ripple *= np.exp(-0.5j * np.angle(pairs[np.abs(pairs[: len(pairs) // 2]).argmax()]))
        return replace(self._wave("current_ripple", ripple.real), quadrature=ripple.imag)

    @lazy
    def _rotor_current(self) -> Wave:
        if self._is_idle:
            return self._current
        if self._confirming_ripple:
            return self._confirming_ripple
        cage = self._flux and self._measured.cage
        return self._wave("rotor_ripple", cage.residual_a) if cage else self._current

    def current_ripple(self) -> Wave:
        """The fundamental's ripple in amplitude and phase, along the direction of its strongest line."""
        return self._current

    def power_ripple(self) -> Wave:
        """The fundamental's active power, with the rotor's line marked as explained."""
        if self._phasors.power is None or not self._phasors.voltage_v:
            raise StudyError("power needs a voltage")
        watts_an_ampere = math.sqrt(1.5) * self._phasors.voltage_v
        return replace(
            self._wave("power_ripple", self._phasors.power.real),
            unit="W",
            tolerance=watts_an_ampere * _RIPPLE_TOLERANCE * self._peak_a,
            explained_lines=tuple((hz, watts_an_ampere * size) for hz, size in self._rotor_lines()),
        )

    def rotor_ripple(self) -> Wave:
        """The ripple that an uneven cage gives, over 2sf: both grow in step with the torque.

        With a voltage it is the residual of the rotor's equation, in which neither load nor flicker shows.
        """
        ripple, rated_hz = self._rotor_current, 2 * self._measured.rating.slip_hz.value
        per_hz = 1 / (self.pole_pass.hz + _IDLE_SLIP_SHARE * rated_hz)
        return replace(
            ripple,
            name=RIPPLES["rotor_ripple"],
            unit="A/Hz",
            samples=per_hz * ripple.samples,
            quadrature=None if ripple.quadrature is None else per_hz * ripple.quadrature,
            tolerance=_ASYMMETRY_TOLERANCE * self._peak_a / rated_hz,
        )

    def load_ripple(self) -> Wave:
        """The current that makes the torque or, without a voltage, all of it; less the rotor's lines."""
        if self._flux:
            torque = self._flux.torque_per_pole_pair_nm
            ripple = self._wave("load_ripple", torque / (1.5 * self._flux.size_wb.mean()))
        else:
            ripple = self._current
        return replace(ripple, name=RIPPLES["load_ripple"], explained_lines=self._rotor_lines())

    def winding_unbalance(self) -> Wave:
        """The negative-sequence current while it is strongest, since shorts come and go.

        With voltages, it is net of what the supply's unbalance drives through a typical motor.
        """
        phasors, rating = self._phasors, self._measured.rating
        if (negative := phasors.negative_current) is None:
            raise StudyError("the winding's unbalance needs two currents")
        clock = phasors.current
        if self._flux and phasors.voltage is not None and phasors.negative_voltage is not None:
            impedance_pu = complex(rating.stator_pu, LEAKAGE_PU * rating.frequency_pu)
            impedance_ohm = self._flux.base_ohm * impedance_pu + self._flux.rotor_ohm / 2
            negative, clock = negative - phasors.negative_voltage / impedance_ohm, phasors.voltage
        negative = negative * np.exp(-1j * np.angle(clock))
        width = max(math.ceil(_STRONGEST_SHARE * len(negative)), min(len(negative) - 1, _POINTS_A_CYCLE))
        sums = np.cumsum(negative)
        first = int(np.abs(sums[width:] - sums[:-width]).argmax())
        # Back on a carrier, which is steady.
        supply_hz = self._measured.supply_hz
        times_s = np.arange(0, width / phasors.rate_hz, 1 / (_POINTS_A_CYCLE * supply_hz))
        phase_rad = math.tau * supply_hz * times_s
        phasor = np.interp(first + times_s * phasors.rate_hz, np.arange(len(negative)), negative)
        return Wave(
            (phasor * np.exp(1j * phase_rad)).real,
            _POINTS_A_CYCLE * supply_hz,
            RIPPLES["winding_unbalance"],
            "A",
            track=SupplyTrack(times_s, phase_rad),
            tolerance=_UNBALANCE_TOLERANCE * self._peak_a,
        )

    def _rotor_lines(self) -> tuple[tuple[float, float], ...]:
        """Without a voltage, a line where the rotor's would be cannot be told from it."""
        hz, amplitude_a, note = self.pole_pass
        if note:
            return ()
        return tuple((order * hz, _MAX_ROTOR_GAIN * amplitude_a / order) for order in (1, 2))

    def _wave(self, signal: str, series: FloatArray) -> Wave:
        tolerance = _RIPPLE_TOLERANCE * self._peak_a
        ripple = series - series.mean()
        return Wave(ripple, self._phasors.rate_hz, RIPPLES[signal], "A", is_ripple=True, tolerance=tolerance)


def _strongest_line(ripple: Wave, low_hz: float, high_hz: float) -> tuple[float, float]:
    """Return the strongest line's amplitude and frequency, or zeros if none is above the noise."""
    lines = find_lines(ripple, low_hz, high_hz, math.inf)
    return max(zip(lines.amplitudes.tolist(), lines.frequencies_hz.tolist(), strict=True), default=(0.0, 0.0))
