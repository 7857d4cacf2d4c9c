"""The detectors: a module a method, with what each needs and what voids it. None reads another's answer."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from benchgui.diagnosis.case import Case
from benchgui.diagnosis.detectors import (
    air_gap,
    bearing_currents,
    load_currents,
    load_torque,
    overload,
    rotor_currents,
    rotor_flux,
    rotor_start,
    stator,
    supply,
)
from benchgui.diagnosis.observation import Cause, Comparison, Observation, Obstacle
from benchgui.diagnosis.result import Zone
from benchgui.diagnosis.vibration import bearings, levels
from benchgui.domain import CURRENTS, VOLTAGES, Role


class Scope(Enum):
    """The stretches that a detector is run on."""

    RECORD = auto()
    """The whole record, once, with all its channels as they were recorded."""
    RUNNING = auto()
    """Each unbroken stretch in which the motor runs, at any load and speed, after any start."""
    STEADY = auto()
    """Each stretch at one load and speed."""


class Detector(NamedTuple):
    detect: Callable[[Case], Iterable[Observation | Obstacle | Comparison]]
    zone: Zone
    scope: Scope
    needs: tuple[tuple[tuple[Role, ...], int], ...] = ((CURRENTS, 1),)
    """Kinds of channel, each with the least number. A number of zero means that there must be none."""
    voided_by: tuple[Cause, ...] = (Cause.NOT_A_MOTOR, Cause.STALLED)

    def suits(self, roles: tuple[Role, ...]) -> bool:
        counts = ((sum(role in kind for role in roles), least) for kind, least in self.needs)
        return all(count >= least if least else count == 0 for count, least in counts)


_VOLTAGE = ((CURRENTS, 1), (VOLTAGES, 1))
_NO_VOLTAGE = ((CURRENTS, 1), (VOLTAGES, 0))
_TWO_CURRENTS = ((CURRENTS, 2),)
_VIBRATION = (((Role.VIBRATION,), 1),)
_BLURRED = (Cause.NOT_A_MOTOR, Cause.STALLED, Cause.INTERMITTENT, Cause.ALIASES)

DETECTORS = (
    Detector(rotor_flux.detect, Zone.ROTOR, Scope.RUNNING, _VOLTAGE, _BLURRED),
    Detector(rotor_currents.detect, Zone.ROTOR, Scope.STEADY, _NO_VOLTAGE, _BLURRED),
    Detector(rotor_start.detect, Zone.ROTOR, Scope.RECORD, voided_by=()),
    Detector(load_torque.detect, Zone.LOAD, Scope.RUNNING, _VOLTAGE, _BLURRED),
    Detector(load_currents.detect, Zone.LOAD, Scope.STEADY, _NO_VOLTAGE, (*_BLURRED, Cause.MISWIRED)),
    Detector(overload.detect, Zone.LOAD, Scope.RUNNING),
    Detector(air_gap.shaft_lines, Zone.AIR_GAP, Scope.RUNNING, voided_by=_BLURRED),
    Detector(air_gap.slot_harmonics, Zone.AIR_GAP, Scope.STEADY, voided_by=_BLURRED),
    Detector(bearings.detect, Zone.BEARINGS, Scope.RECORD, _VIBRATION, ()),
    Detector(bearing_currents.detect, Zone.BEARINGS, Scope.STEADY, voided_by=_BLURRED),
    Detector(stator.miswiring, Zone.STATOR, Scope.RECORD, voided_by=()),
    Detector(stator.step, Zone.STATOR, Scope.RUNNING, _TWO_CURRENTS),
    Detector(stator.level, Zone.STATOR, Scope.RUNNING, _TWO_CURRENTS),
    Detector(supply.detect, Zone.SUPPLY, Scope.RUNNING, _VOLTAGE, (Cause.STALLED,)),
    Detector(levels.detect, Zone.VIBRATION, Scope.RECORD, _VIBRATION, ()),
)
