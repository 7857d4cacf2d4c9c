"""The nameplate, completed with what is typical of a general-purpose cage motor of that size."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from benchgui.diagnosis.electrical import Electrical
from benchgui.domain import InputError, Motor
from benchgui.domain.wording import figure

LEAKAGE_PU = 0.19
"""Of the Γ circuit: a starting current near six times the rated one."""

_MIDDLING_KW = 5.5
_LEAST_MAINS_V = 60.0
_CREDIBLE_CURRENT_PU = (0.12, 2.0)
_CREDIBLE_FLUX_PU = (0.4, 1.35)


@dataclass(frozen=True)
class Rating:
    """Figures ending in `_pu` are shares of the rated current, voltage or their ratio."""

    motor: Motor
    """As given, with the supply frequency if that was missing."""
    power_kw: float | None
    """From the nameplate, or else guessed from the measured current and voltage."""
    slip_hz: float
    """Rated slip times rated frequency."""
    power_factor: float
    efficiency: float
    current_pu: float | None
    """The measured current; None without a credible rating to compare it with."""
    flux_pu: float
    frequency_pu: float
    stator_ohm_pu: float
    doubt: str = ""
    """Why the nameplate's voltage and current were set aside, if they were."""

    @classmethod
    def of(cls, motor: Motor, electrical: Electrical) -> "Rating":
        motor = _with_supply_hz(motor, electrical.supply_hz)
        rated_hz = motor.supply_hz or electrical.supply_hz
        frequency_pu = electrical.supply_hz / rated_hz
        plate = _completed(motor, electrical, frequency_pu)
        current_pu = electrical.current_a / plate.current_a if plate.current_a else None
        # Above the rated frequency an inverter holds the rated voltage, and the field weakens.
        flux_pu = usual_flux_pu = min(1, 1 / frequency_pu)
        doubt = ""
        if electrical.voltage_v and motor.rated_voltage_v:
            flux_pu = electrical.voltage_v / motor.rated_voltage_v / frequency_pu
            if not _CREDIBLE_FLUX_PU[0] * usual_flux_pu < flux_pu < _CREDIBLE_FLUX_PU[1]:
                rated = f"{figure(motor.rated_voltage_v)} V is rated"
                doubt = f"The voltage reads {figure(electrical.voltage_v)} V where {rated}"
        least_pu, most_pu = _CREDIBLE_CURRENT_PU
        if current_pu and plate.current_a and not (doubt or least_pu * usual_flux_pu < current_pu < most_pu):
            rated = f"about {figure(plate.current_a)} A is rated"
            doubt = f"The current reads {figure(electrical.current_a)} A where {rated}"
        return cls(
            motor=motor,
            power_kw=plate.power_kw,
            slip_hz=plate.slip * rated_hz,
            power_factor=plate.power_factor,
            efficiency=plate.efficiency,
            current_pu=None if doubt else current_pu,
            flux_pu=usual_flux_pu if doubt else flux_pu,
            frequency_pu=frequency_pu,
            stator_ohm_pu=plate.stator_ohm_pu,
            doubt=doubt,
        )

    @property
    def magnetising_pu(self) -> float:
        reactive = math.sqrt(1 - min(self.power_factor, 0.95) ** 2)
        return max(reactive - LEAKAGE_PU * self.power_factor**2, 0.2)

    @property
    def air_gap_pu(self) -> float:
        """The active current that crosses the air gap at rated load."""
        slip = min(self.slip_hz / (self.motor.supply_hz or 50), 0.35)
        return self.power_factor * min(1.01 * self.efficiency / (1 - slip), 0.99)

    def lost_pu(self, current_pu: float) -> float:
        """The active current that the stator's copper and iron take."""
        iron = max(self.power_factor - self.air_gap_pu - self.stator_ohm_pu, 0.0)
        copper = self.stator_ohm_pu * current_pu**2 / (self.flux_pu * self.frequency_pu)
        return copper + iron * self.flux_pu

    def current_at(self, load: float) -> complex:
        """Active and reactive parts, per unit, at a share of rated torque."""
        torque_pu = load * self.air_gap_pu / self.flux_pu
        reactive = self.magnetising_pu * self.flux_pu + LEAKAGE_PU * torque_pu**2 / self.flux_pu
        return complex(torque_pu + self.lost_pu(math.hypot(torque_pu, reactive)), reactive)


class _Plate(NamedTuple):
    power_kw: float | None
    current_a: float | None
    slip: float
    power_factor: float
    efficiency: float
    stator_ohm_pu: float


def _completed(motor: Motor, electrical: Electrical, frequency_pu: float) -> _Plate:
    """A size that is guessed from the signals gives typical figures, but never a rated current."""
    measured_v = electrical.voltage_v if (electrical.voltage_v or 0) > _LEAST_MAINS_V * frequency_pu else None
    rated_v = motor.rated_voltage_v or (measured_v and measured_v / min(frequency_pu, 1))
    stated_kw, rated_a = motor.rated_power_kw, motor.rated_current_a
    if stated_kw is None and rated_a:
        stated_kw = 0.75 * math.sqrt(3) * (rated_v or 400) * rated_a / 1000
    power_kw = stated_kw or (measured_v and math.sqrt(3) * measured_v * electrical.current_a / 1000)
    size_kw = min(max(power_kw or _MIDDLING_KW, 0.2), 500)
    slip = motor.rated_slip or 0.05 * size_kw**-0.32
    efficiency = 0.975 - 0.19 * size_kw**-0.35
    power_factor = motor.power_factor or 0.92 - (0.05 + 0.045 * (motor.pole_pairs or 2)) * size_kw**-0.22
    if stated_kw and rated_v:
        output_a = 1000 * stated_kw / (math.sqrt(3) * rated_v)
        if rated_a and motor.rated_power_kw and motor.power_factor:
            efficiency = min(max(output_a / rated_a / power_factor, 0.4), 0.98)
        elif rated_a and motor.rated_power_kw:
            power_factor = min(max(output_a / rated_a / efficiency, 0.45), 0.9)
        rated_a = rated_a or output_a / efficiency / power_factor
    stator_ohm_pu = 0.55 * power_factor * max(1 - efficiency / (1 - slip), 0.02)
    if motor.stator_resistance_ohm and rated_a and rated_v:
        stator_ohm_pu = min(motor.stator_resistance_ohm * math.sqrt(3) * rated_a / rated_v, 0.3)
    return _Plate(power_kw, rated_a, slip, power_factor, efficiency, stator_ohm_pu)


def _with_supply_hz(motor: Motor, measured_hz: float) -> Motor:
    """A motor that runs at 50 or 60 Hz is taken to be rated for it."""
    mains_hz = 10 * round(measured_hz / 10)
    if motor.supply_hz or mains_hz not in (50, 60) or abs(measured_hz - mains_hz) > 1:
        return motor
    try:
        return replace(motor, supply_hz=mains_hz)
    except InputError:
        return motor
