"""A motor's losses and equivalent circuit, from its no-load and locked-rotor tests.

Everything is for one phase of the equivalent star, at the temperature of the test.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchgui.domain import InputError

_UNSATURATED_SHARE = 0.65  # Of the rated voltage. IEC 60034-2-1 fits its line from 30 to 60 %.
_MIN_VOLTAGE_SPREAD = 1.25


class Terminals(NamedTuple):
    """What is measured at the terminals in one test."""

    supply_hz: float
    voltage_v: float
    """Line to line."""
    current_a: float
    input_w: float

    def stator_copper_w(self, stator_ohm: float) -> float:
        return 3 * stator_ohm * self.current_a**2

    def impedance_ohm(self, less_w: float = 0.0) -> complex:
        """`less_w` is left out of the active power."""
        apparent_va = math.sqrt(3) * self.voltage_v * self.current_a
        power = complex(self.input_w - less_w, math.sqrt(max(apparent_va**2 - self.input_w**2, 0)))
        return self.voltage_v**2 / power.conjugate()


class ConstantLosses(NamedTuple):
    """Those that the load does not change, at the voltage of `reference`."""

    reference: Terminals
    iron_w: float
    friction_w: float | None
    """With windage. None if the test had one voltage only: it is then part of `iron_w`."""

    @classmethod
    def of(cls, no_load: Sequence[Terminals], stator_ohm: float, rated_v: float) -> "ConstantLosses":
        """Against the voltage squared they make a line, and at zero volts only the friction is left."""
        squared_v = np.array([test.voltage_v**2 for test in no_load])
        losses_w = np.array([test.input_w - test.stator_copper_w(stator_ohm) for test in no_load])
        nearest = int(np.argmin(abs(squared_v - rated_v**2)))
        if losses_w[nearest] <= 0:
            raise InputError(
                f"a stator resistance of {stator_ohm:g} Ω would lose more than the no-load input"
            )
        # The iron saturates at the higher voltages, so they count only if the lower ones make no line.
        for fitted in (squared_v <= (_UNSATURATED_SHARE * rated_v) ** 2, squared_v <= (1.05 * rated_v) ** 2):
            if fitted.any() and squared_v[fitted].max() > _MIN_VOLTAGE_SPREAD**2 * squared_v[fitted].min():
                friction_w = float(np.polyfit(squared_v[fitted], losses_w[fitted], 1)[1])
                if 0 <= friction_w < losses_w[nearest]:
                    return cls(no_load[nearest], float(losses_w[nearest]) - friction_w, friction_w)
        return cls(no_load[nearest], float(losses_w[nearest]), None)


class Losses(NamedTuple):
    stator_copper_w: float
    iron_w: float
    rotor_copper_w: float
    friction_w: float | None
    residual_w: float | None
    """What a measured output leaves unexplained: the additional load losses, and the sensors' errors."""

    @classmethod
    def at(
        cls, load: Terminals, slip: float, output_w: float | None, stator_ohm: float, constant: ConstantLosses
    ) -> "Losses":
        stator_w = load.stator_copper_w(stator_ohm)
        iron_w = constant.iron_w * (load.voltage_v / constant.reference.voltage_v) ** 2
        rotor_w = slip * (load.input_w - stator_w - iron_w)
        friction_w = None if constant.friction_w is None else constant.friction_w * (1 - slip) ** 2.5
        known_w = stator_w + iron_w + rotor_w + (friction_w or 0)
        residual_w = None if output_w is None else load.input_w - output_w - known_w
        return cls(stator_w, iron_w, rotor_w, friction_w, residual_w)


class EquivalentCircuit(NamedTuple):
    """The T circuit at the no-load test's frequency. No test separates the leakages, so they are equal."""

    stator_ohm: float
    leakage_ohm: float
    """The reactance of the stator, and that of the rotor."""
    magnetising_ohm: float
    iron_ohm: float
    locked_rotor_ohm: float
    """Skin effect makes it higher than in running."""

    @classmethod
    def of(cls, constant: ConstantLosses, locked: Terminals, stator_ohm: float) -> "EquivalentCircuit":
        """Iterated until the circuit has both tests' impedances, as in IEEE 112."""
        idle_ohm = constant.reference.impedance_ohm(less_w=constant.friction_w or 0) - stator_ohm
        locked_ohm = locked.impedance_ohm() - stator_ohm
        frequency_ratio = locked.supply_hz / constant.reference.supply_hz
        leakage_ohm = locked_ohm.imag / frequency_ratio / 2
        for _ in range(30):
            shunt = 1 / (idle_ohm - 1j * leakage_ohm)
            shunt_when_locked = complex(shunt.real, shunt.imag / frequency_ratio)
            rotor = 1 / (1 / (locked_ohm - 1j * leakage_ohm * frequency_ratio) - shunt_when_locked)
            leakage_ohm = (leakage_ohm + rotor.imag / frequency_ratio) / 2
        if min(rotor.real, leakage_ohm, shunt.real, -shunt.imag) <= 0:
            raise InputError(
                "the no-load and locked-rotor takes do not fit one motor with this stator resistance"
            )
        return cls(stator_ohm, leakage_ohm, -1 / shunt.imag, 1 / shunt.real, rotor.real)

    def running_rotor_ohm(self, load: Terminals, slip: float) -> float:
        """The rotor's resistance that gives this load's impedance at its slip."""
        behind_stator = load.impedance_ohm() - complex(self.stator_ohm, self.leakage_ohm)
        shunt = complex(1 / self.iron_ohm, -1 / self.magnetising_ohm)
        return slip * (1 / (1 / behind_stator - shunt)).real
