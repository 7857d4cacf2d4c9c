"""Three-phase quantities from whichever channels there are, for a motor without a neutral wire.

The functions that complete a set are linear, so they take samples and phasors alike.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import CURRENTS, LINE_VOLTAGES, PHASE_VOLTAGES, FloatArray, Recording, Role
from benchgui.signals.supply import ComplexArray

Signals = Recording | Mapping[Role, Any]

THIRD_TURN = complex(-0.5, math.sqrt(3) / 2)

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
    terms = np.array([VOLTAGE_TERMS[role] for role in roles])
    mixing = np.linalg.pinv(terms - terms.mean(axis=1, keepdims=True))
    return np.tensordot(mixing, np.stack([signals[role] for role in roles]), axes=1)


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


def sequence_components(phases: NDArray) -> Sequences:
    """Of phasors in rows a, b, c, referred to phase a."""
    a, b, c = phases
    return Sequences(
        (a + THIRD_TURN * b + THIRD_TURN**2 * c) / 3,
        (a + THIRD_TURN**2 * b + THIRD_TURN * c) / 3,
        (a + b + c) / 3,
    )


def _summing_to_zero(signals: Signals, roles: tuple[Role, ...]) -> NDArray | None:
    known = {role: signals[role] for role in roles if role in signals}
    if len(known) < 2:
        return None
    return np.stack([known[role] if role in known else -sum(known.values()) for role in roles])
