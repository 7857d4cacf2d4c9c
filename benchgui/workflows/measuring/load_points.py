"""A motor's load test, put together from whichever of its sessions make one."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict

from benchgui.domain import InputError, Motor, Session
from benchgui.domain.messages import sentence
from benchgui.domain.table import Table
from benchgui.signals.losses import ConstantLosses, EquivalentCircuit, Losses, Terminals
from benchgui.signals.standard_figures import TORQUE_TRANSDUCER, StandardFigures, mean_figures
from benchgui.workflows.measuring.nameplate import NameplateCheck, compare_with_nameplate
from benchgui.workflows.measuring.rows import Measurement

MIN_LOADS = 3
NO_LOAD_TEST = "a load test needs sessions of one motor and label at three loads or more, with a voltage"
_LOAD_STEP_PERCENT = 5  # Measured loads closer than this are one load, taken twice.
_SAME_FREQUENCY = 0.08  # Under vector control the frequency rises with the load, by the slip.
_SAME_VOLTAGE = 0.08
_MAX_LOCKED_IMPEDANCE = 0.35  # Of the rated one. A locked rotor has about a sixth.


class LoadPoint(NamedTuple):
    """The mean of the takes at one load."""

    sessions: tuple[Session, ...]
    figures: StandardFigures
    losses: Losses | None = None

    def to_dict(self) -> dict[str, Any]:
        taken: dict[str, Any] = {
            "sessions": [each.id for each in self.sessions],
            "load_percent": self.sessions[0].description.load_percent,
        }
        taken["simulated"] = any(each.provenance.simulated for each in self.sessions)
        return taken | asdict(self.figures) | (self.losses._asdict() if self.losses else {})


@dataclass(frozen=True)
class LoadTest:
    """Of one motor with one label at one speed. What the sessions do not allow is None, with a remark."""

    motor: Motor
    label: str
    points: Table[LoadPoint]
    """By rising load."""
    nameplate: tuple[NameplateCheck, ...]
    constant_losses: ConstantLosses | None
    circuit: EquivalentCircuit | None
    running_rotor_ohm: float | None
    remarks: tuple[str, ...]

    @property
    def sessions(self) -> list[Session]:
        return [session for point in self.points for session in point.sessions]

    @property
    def title(self) -> str:
        supply_hz = self.points[0].figures.supply_hz
        return ", ".join(
            filter(None, (self.motor.name or "Unnamed motor", self.label, f"{supply_hz:.0f} Hz"))
        )

    @property
    def has_transducer(self) -> bool:
        return all(point.figures.torque_source == TORQUE_TRANSDUCER for point in self.points)

    @property
    def simulated(self) -> bool:
        return any(session.provenance.simulated for session in self.sessions)

    def to_dict(self) -> dict[str, Any]:
        """The keys of `benchgui load-test --json`."""
        return {
            "motor": self.motor.name,
            "label": self.label,
            "points": [point.to_dict() for point in self.points],
            "nameplate": [
                each._asdict() | {"within_tolerance": each.within_tolerance} for each in self.nameplate
            ],
            "circuit": self.circuit
            and self.circuit._asdict() | {"running_rotor_ohm": self.running_rotor_ohm},
            "remarks": self.remarks,
            "simulated": self.simulated,
        }


class _Take(NamedTuple):
    session: Session
    figures: StandardFigures
    terminals: Terminals

    @property
    def load_percent(self) -> float:
        """As the user gave it, or else as measured."""
        if (stated := self.session.description.load_percent) is not None:
            return stated
        return _LOAD_STEP_PERCENT * round((self.figures.measured_load_percent or 0) / _LOAD_STEP_PERCENT)

    @property
    def is_locked(self) -> bool:
        about, motor = self.session.description, self.session.description.motor
        if about.speed_rpm == 0 or "locked" in f"{about.label} {about.name}".lower():
            return True
        if not (motor.rated_voltage_v and motor.rated_current_a and motor.supply_hz):
            return False
        rated_ohm = motor.rated_voltage_v / motor.rated_current_a * self.terminals.supply_hz / motor.supply_hz
        return self.terminals.voltage_v / self.terminals.current_a < _MAX_LOCKED_IMPEDANCE * rated_ohm


def load_tests(measurements: Sequence[Measurement]) -> list[LoadTest]:
    """One for each motor, label and speed that has three loads or more. Healthy references come first."""
    by_motor = defaultdict(list)
    for take in _takes(measurements):
        by_motor[take.session.description.motor].append(take)
    tests = [test for motor, takes in by_motor.items() for test in _of_motor(motor, takes)]
    return sorted(tests, key=lambda test: not test.sessions[0].description.is_reference)


def _takes(measurements: Sequence[Measurement]) -> Iterator[_Take]:
    for measurement in measurements:
        session, figures = measurement.session, measurement.figures
        if session and not session.description.excluded and (terminals := _terminals(figures)):
            yield _Take(session, figures, terminals)


def _terminals(figures: StandardFigures) -> Terminals | None:
    if figures.supply_hz and figures.voltage_v and figures.current_a and figures.input_power_w:
        return Terminals(figures.supply_hz, figures.voltage_v, figures.current_a, figures.input_power_w)
    return None


def _of_motor(motor: Motor, takes: list[_Take]) -> Iterator[LoadTest]:
    locked = [take for take in takes if take.is_locked]
    for at_speed in _by_frequency([take for take in takes if not take.is_locked]):
        # Whatever their label: users call these takes "no load" as often as "healthy".
        idle = [take for take in at_speed if take.load_percent == 0]
        by_label = defaultdict(list)
        for take in at_speed:
            by_label[take.session.description.label].append(take)
        for label, alike in by_label.items():
            points = _points(alike)
            if len(points) >= MIN_LOADS:
                apart = [
                    take for take in idle if all(each.load_percent == 0 for each in by_label[_label(take)])
                ]
                no_load = [take for take in alike if take.load_percent == 0] + apart
                yield _load_test(motor, label, points, no_load, locked)


def _label(take: _Take) -> str:
    return take.session.description.label


def _by_frequency(takes: list[_Take]) -> list[list[_Take]]:
    groups: list[list[_Take]] = []
    for take in sorted(takes, key=lambda take: -take.terminals.supply_hz):
        if not groups or take.terminals.supply_hz < (1 - _SAME_FREQUENCY) * groups[-1][0].terminals.supply_hz:
            groups.append([])
        groups[-1].append(take)
    return groups


def _points(takes: list[_Take]) -> list[LoadPoint]:
    """No-load takes at other voltages than the sweep's are no part of it."""
    loaded_v = [take.terminals.voltage_v for take in takes if take.load_percent]
    by_load = defaultdict(list)
    for take in sorted(takes, key=lambda take: (take.load_percent, take.session.id)):
        if take.load_percent or (loaded_v and _is_near(take.terminals.voltage_v, loaded_v)):
            by_load[take.load_percent].append(take)
    return [
        LoadPoint(tuple(take.session for take in alike), mean_figures([take.figures for take in alike]))
        for alike in by_load.values()
    ]


def _is_near(voltage_v: float, others_v: list[float]) -> bool:
    return (1 - _SAME_VOLTAGE) * min(others_v) < voltage_v < (1 + _SAME_VOLTAGE) * max(others_v)


def _load_test(
    motor: Motor, label: str, points: list[LoadPoint], no_load: list[_Take], locked: list[_Take]
) -> LoadTest:
    nameplate: tuple[NameplateCheck, ...] = ()
    remarks, constant, circuit, rotor_ohm = [], None, None, None
    try:
        nameplate = compare_with_nameplate(motor, [point.figures for point in points])
    except InputError as error:
        remarks.append(sentence(error))
    try:
        stator_ohm, constant = _constant_losses(motor, points, no_load)
        points = [point._replace(losses=_losses(point.figures, stator_ohm, constant)) for point in points]
        if constant.friction_w is None:
            remarks.append(
                "To separate the friction from the iron loss, add no-load takes at 30 to 60 % voltage."
            )
        circuit = EquivalentCircuit.of(constant, _locked_rotor(motor, locked), stator_ohm)
        top = points[-1].figures
        if top.slip and (terminals := _terminals(top)):
            rotor_ohm = circuit.running_rotor_ohm(terminals, top.slip)
    except InputError as error:
        remarks.append(sentence(error))
    return LoadTest(motor, label, Table(points), nameplate, constant, circuit, rotor_ohm, tuple(remarks))


def _constant_losses(
    motor: Motor, points: list[LoadPoint], no_load: list[_Take]
) -> tuple[float, ConstantLosses]:
    if not (motor.stator_resistance_ohm and no_load):
        needs = {
            "the stator's resistance on the nameplate": motor.stator_resistance_ohm,
            "a take at 0 % load": no_load,
        }
        lacking = " and ".join(need for need, given in needs.items() if not given)
        raise InputError(f"the separation of losses needs {lacking}")
    sweep_v = points[-1].figures.voltage_v or math.nan
    tests = [take.terminals for take in no_load]
    return motor.stator_resistance_ohm, ConstantLosses.of(tests, motor.stator_resistance_ohm, sweep_v)


def _losses(figures: StandardFigures, stator_ohm: float, constant: ConstantLosses) -> Losses | None:
    if figures.slip is None or (terminals := _terminals(figures)) is None:
        return None
    output_w = figures.output_power_w if figures.torque_source == TORQUE_TRANSDUCER else None
    return Losses.at(terminals, figures.slip, output_w, stator_ohm, constant)


def _locked_rotor(motor: Motor, locked: list[_Take]) -> Terminals:
    """The take nearest the rated current, since the leakage saturates."""
    if not locked:
        raise InputError("the equivalent circuit needs a locked-rotor take, at about the rated current")
    currents_a = np.array([take.terminals.current_a for take in locked])
    return locked[int(np.argmin(abs(currents_a - (motor.rated_current_a or currents_a.max()))))].terminals
