"""Three-phase quantities from whichever channels there are, for a motor without a neutral wire.

The functions that complete a set are linear, so they take samples and phasors alike.
"""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import CURRENTS, LINE_VOLTAGES, PHASE_VOLTAGES, VOLTAGES, FloatArray, Recording, Role
from benchgui.signals.series import ComplexArray

Signals = Recording | Mapping[Role, Any]

THIRD_TURN = complex(-0.5, math.sqrt(3) / 2)

_FORTESCUE = THIRD_TURN ** np.outer((1, 2, 0), range(3)) / 3

# Each voltage channel in terms of the voltages of phases a, b and c.
VOLTAGE_TERMS = dict(
    zip(PHASE_VOLTAGES + LINE_VOLTAGES, np.r_[np.eye(3), np.eye(3) - np.roll(np.eye(3), 1, 1)], strict=True)
)


class Sequences(NamedTuple):
    positive: Any
    negative: Any
    zero: Any


def phase_currents(signals: Signals) -> NDArray | None:
    """Rows ia, ib, ic; a missing one is minus the sum of the others. None with fewer than two."""
    return _summing_to_zero(signals, CURRENTS)


def phase_voltages(signals: Signals) -> NDArray | None:
    """Rows va, vb, vc, to the star point where they have to be worked out. None with fewer than two."""
    if all(role in signals for role in PHASE_VOLTAGES):
        return np.stack([signals[role] for role in PHASE_VOLTAGES])
    roles = [role for role in LINE_VOLTAGES if role in signals]
    if len(roles) < 2:
        roles += [role for role in PHASE_VOLTAGES if role in signals]
    if len(roles) < 2:
        return None
    return _to_star_point(tuple(roles)) @ np.array([signals[role] for role in roles])


@cache
def _to_star_point(roles: tuple[Role, ...]) -> FloatArray:
    terms = np.array([VOLTAGE_TERMS[role] for role in roles])
    return np.linalg.pinv(terms - terms.mean(axis=1, keepdims=True))


def space_vector(phases: FloatArray) -> ComplexArray:
    """Of rows a, b, c. A balanced set gives a vector as long as its peak value."""
    a, b, c = phases
    return (2 * a - b - c) / 3 + 1j * ((b - c) / math.sqrt(3))


def instantaneous_power(signals: Signals) -> tuple[FloatArray, FloatArray] | None:
    """p in W and q in var, positive for a motor. None without two currents and two voltages."""
    currents, voltages = phase_currents(signals), phase_voltages(signals)
    if currents is None or voltages is None:
        return None
    power = 1.5 * space_vector(voltages) * space_vector(currents).conj()
    return power.real, power.imag


def mean_power_w(recording: Recording) -> float | None:
    """The mean of p, from the products of the channels. None without two currents and two voltages."""
    currents, voltages = ([role for role in kind if role in recording] for kind in (CURRENTS, VOLTAGES))
    # Given unit vectors for signals, the two functions tell each channel's share in each phase.
    by_current = phase_currents(dict(zip(currents, np.eye(len(currents)), strict=True)))
    by_voltage = phase_voltages(dict(zip(voltages, np.eye(len(voltages)), strict=True)))
    if by_current is None or by_voltage is None:
        return None
    products = [[recording[current] @ recording[voltage] for voltage in voltages] for current in currents]
    return float(np.vdot(by_current.T @ by_voltage, products)) / recording.sample_count


def sequence_components(phases: NDArray) -> Sequences:
    """Of phasors in rows a, b, c, referred to phase a."""
    return Sequences(*_FORTESCUE @ phases)


def _summing_to_zero(signals: Signals, roles: tuple[Role, ...]) -> NDArray | None:
    known = {role: signals[role] for role in roles if role in signals}
    if len(known) < 2:
        return None
    return np.stack([known[role] if role in known else -sum(known.values()) for role in roles])
