"""The rotor flux and the currents along and across it, from the stator's voltage and current.

ψ = ∫(v − Rs·i)dt − Lσ·i, in the inverse-Γ circuit. It holds in any way of running, away from standstill.
"""

import math
from dataclasses import dataclass

import numpy as np

from benchgui.domain import FloatArray
from benchgui.signals.lazy import lazy
from benchgui.signals.phasors import Phasors
from benchgui.signals.rating import LEAKAGE_PU, Rating
from benchgui.signals.series import ComplexArray, slopes, unwrapped_rad

_SERIES_TERMS = 4


@dataclass(frozen=True, eq=False)
class Flux:
    """Series are peak values, at the times of the phasors."""

    phasors: Phasors
    rating: Rating
    base_ohm: float
    """Rated voltage over rated current."""
    current: ComplexArray
    """Without the iron's."""
    current_integral: ComplexArray
    rotor_wb: ComplexArray

    @classmethod
    def of(cls, phasors: Phasors, rating: Rating) -> "Flux | None":
        """None without a voltage."""
        if phasors.voltage is None or not phasors.voltage_v or not rating.current_a:
            return None
        rated_v = phasors.voltage_v / (rating.flux_pu * rating.frequency_pu)
        base_ohm = rated_v / math.sqrt(3) / rating.current_a
        current = phasors.current - rating.iron_pu / base_ohm * phasors.voltage
        of_voltage, of_current = _integrals(np.stack([phasors.voltage, current]), phasors)
        leakage_h = LEAKAGE_PU * base_ohm / (math.tau * rating.rated_hz)
        rotor_wb = of_voltage - rating.stator_pu * base_ohm * of_current - leakage_h * current
        return cls(phasors, rating, base_ohm, current, of_current, rotor_wb)

    @lazy
    def size_wb(self) -> FloatArray:
        return np.maximum(np.abs(self.rotor_wb), 1e-12)

    @lazy
    def axis(self) -> ComplexArray:
        """Multiply a phasor by this for its parts along and across the flux."""
        return self.rotor_wb.conj() / self.size_wb

    @lazy
    def direct_a(self) -> FloatArray:
        """i_d, which magnetises."""
        return (self.current * self.axis).real

    @lazy
    def quadrature_a(self) -> FloatArray:
        """i_q, which makes the torque."""
        return (self.current * self.axis).imag

    @lazy
    def torque_per_pole_pair_nm(self) -> FloatArray:
        return 1.5 * self.size_wb * self.quadrature_a

    @property
    def rated_peak_a(self) -> float:
        return math.sqrt(2) * (self.rating.current_a or 0.0)

    @property
    def rated_torque_per_pole_pair_nm(self) -> float:
        power_w = 1.5 * self.base_ohm * self.rated_peak_a**2 * self.rating.air_gap_pu
        return power_w / (math.tau * self.rating.rated_hz)

    @lazy
    def quadrature_error_a(self) -> float:
        """How far off the mean i_q may be: the losses are only typical, and the probes have phase errors."""
        rating, current_a = self.rating, math.sqrt(2) * self.phasors.current_a
        copper_a = (
            rating.stator_pu * current_a**2 / self.rated_peak_a / (rating.flux_pu * rating.frequency_pu)
        )
        iron_a = rating.iron_pu * self.rated_peak_a * rating.flux_pu * rating.frequency_pu
        # One current carries the supply's unbalance with it.
        angle_rad = 0.01 if self.phasors.negative_current is not None else 0.08
        return 0.6 * (copper_a + iron_a) + angle_rad * current_a

    @lazy
    def rotor_ohm(self) -> float:
        """R_R, such that rated torque takes the rated slip."""
        rating = self.rating
        current_pu = complex(rating.power_factor, -math.sqrt(1 - rating.power_factor**2))
        rotor_flux_pu = abs(1 - complex(rating.stator_pu, LEAKAGE_PU) * current_pu)
        return self.base_ohm * rating.slip_hz.value / rating.rated_hz * rotor_flux_pu**2 / rating.air_gap_pu

    @lazy
    def slip_hz(self) -> FloatArray:
        """R_R·i_q/ψ, by the nameplate's slip."""
        return self.rotor_ohm * self.quadrature_a / self.size_wb / math.tau

    @lazy
    def frequency_hz(self) -> FloatArray:
        """How fast the flux turns."""
        angle_rad = self.phasors.envelope.carrier_rad + unwrapped_rad(self.rotor_wb)
        return slopes(angle_rad) * self.phasors.rate_hz / math.tau


def _integrals(rows: ComplexArray, phasors: Phasors) -> ComplexArray:
    """Solve dx/dt + jω·x = row on the carrier as a series, which has no offset to drift."""
    per_omega: ComplexArray = -1j / np.maximum(math.tau / phasors.rate_hz * phasors.envelope.carriers_hz, 0.5)
    integrals: ComplexArray = rows * per_omega
    for _ in range(_SERIES_TERMS - 1):
        integrals = (rows - slopes(integrals)) * per_omega
    return integrals / phasors.rate_hz
