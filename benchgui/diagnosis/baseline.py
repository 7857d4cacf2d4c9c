"""What a motor's own records show when it is sound, and the limits that follow from their scatter."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from benchgui.diagnosis import limits
from benchgui.diagnosis.result import Balance, Diagnosis, Fault, Finding, Level
from benchgui.signals.measurements import Measurements
from benchgui.signals.spectrum import decibels

_OF_THE_RIG = (Fault.LOAD_OSCILLATION, Fault.OVERLOAD)
_LIKE_FREQUENCY = 0.03
_LIKE_POWER_FACTOR = 0.15
# How far a motor's negative-sequence admittance, and its probes' mismatch, may be from the typical ones.
_ADMITTANCE_SHARE = 0.3
_MISMATCH = 0.01
_REPEATABILITY = 0.002  # Of the current.


class Duty(NamedTuple):
    """How a motor ran in one stretch. It decides which references are like it."""

    supply_hz: float
    current_a: float
    negative_a: float
    """RMS of the negative sequence. Zero with one current."""
    power_factor: float | None

    @classmethod
    def of(cls, measured: Measurements) -> "Duty":
        phasors = measured.phasors
        negative_a = 0 if phasors.negative_current is None else np.abs(phasors.negative_current).mean()
        return cls(measured.supply_hz, phasors.current_a, float(negative_a) / 2**0.5, phasors.power_factor)


class HealthyReference(Struct, frozen=True):
    """What is kept of one record of the sound motor."""

    source: str
    supply_hz: float
    current_a: float
    power_factor: float | None
    levels: dict[str, list[Level]]
    """By their keys."""
    balance: Balance | None


class Expected(NamedTuple):
    """The negative-sequence current that the baseline predicts, in amperes."""

    negative_a: complex
    uncertainty_a: float
    scatter_a: float | None
    """None with too few references to tell."""


class Baseline(Struct, frozen=True):
    references: tuple[HealthyReference, ...] = ()
    questioned: tuple[tuple[str, str], ...] = ()
    """The source and the finding of each record that was left out, since it shows a fault of the motor."""
    unreadable: tuple[str, ...] = ()

    @classmethod
    def of(cls, diagnoses: Iterable[Diagnosis]) -> "Baseline":
        references, questioned, unreadable = [], [], []
        for each in diagnoses:
            point, supply_hz = each.operating_point, each.supply.frequency_hz
            if faults := motor_faults(each):
                questioned.append((each.source, faults[0].description))
            elif each.levels:
                figures = (supply_hz or 0.0, point.current_a or 0.0, point.power_factor)
                levels: dict[str, list[Level]] = {}
                for level in each.levels:
                    levels.setdefault(level.key, []).append(level)
                references.append(HealthyReference(each.source, *figures, levels, each.balance))
            else:
                unreadable.append(each.source)
        return cls(tuple(references), tuple(questioned), tuple(unreadable))

    @classmethod
    def joined(cls, baselines: Iterable["Baseline"]) -> "Baseline":
        fields = zip(*map(astuple, baselines), strict=True)
        return cls(*(tuple(itertools.chain(*field)) for field in fields))

    def alike(self, duty: Duty | None) -> list[HealthyReference]:
        """Those at a like speed and load. All of them, for what was measured without a running current."""
        if duty is None:
            return list(self.references)
        # Shorted turns add as much to the positive sequence as to the negative, at the same load.
        return [
            each
            for each in self.references
            if abs(each.supply_hz / duty.supply_hz - 1) < _LIKE_FREQUENCY
            and duty.current_a / each.current_a - 1 > -limits.LIKE_CURRENT
            and (duty.current_a - duty.negative_a) / each.current_a - 1 < limits.LIKE_CURRENT
            and abs((duty.power_factor or 0) - (each.power_factor or duty.power_factor or 0))
            < (_LIKE_POWER_FACTOR if duty.power_factor else 1)
        ]

    def balances(self, now: Balance, supply_hz: float) -> list[Balance]:
        """Those that were taken with the same channels and on a like supply, at any load."""
        return [
            each.balance
            for each in self.references
            if each.balance
            and (each.balance.roles, each.balance.backwards) == (now.roles, now.backwards)
            and abs(each.supply_hz / supply_hz - 1) < _LIKE_FREQUENCY
        ]


def motor_faults(diagnosis: Diagnosis) -> list[Finding]:
    """The findings that are not the rig's, and that a record of a sound motor therefore cannot have."""
    return [finding for finding in diagnosis.findings if finding.fault not in _OF_THE_RIG]


def limit_from(
    references: list[HealthyReference],
    limit: limits.IndicatorLimit,
    frequency_hz: float,
    tolerance_hz: float | None,
) -> float | None:
    """The level above which an indicator differs from the references. None if most of them do not have it."""
    if limit.rise_db is None:
        return None
    measured = [each.levels[limit.key] for each in references if limit.key in each.levels]
    if tolerance_hz is not None:
        near = (
            [each for each in found if abs(each.frequency_hz - frequency_hz) <= tolerance_hz]
            for found in measured
        )
        matching = list(filter(None, near))
    else:
        matching = measured
    if not matching or 2 * len(matching) < len(measured):
        return None
    values = np.array([max(level.value for level in found) for found in matching])
    levels_db = values if limit.unit == "dB" else decibels(values)
    rise_db = 1.5 * limit.rise_db
    if len(values) >= limits.FEW_REFERENCES:
        rise_db = max(limit.rise_db, limits.SCATTER_FACTOR * float(levels_db.std(ddof=1)))
    # One odd reference must not open the limit wide.
    top_db = min(float(levels_db.mean()) + rise_db, float(levels_db.max()) + 1.5 * limit.rise_db)
    floor = limit.faulty_above if limit.floor is None else limit.floor
    return max(top_db if limit.unit == "dB" else 10 ** (top_db / 20), -np.inf if floor is None else floor)


def expected_unbalance(balances: list[Balance], now: Balance) -> Expected:
    """Fit I2 = I0 + Y2·V2 + m·I1 to the references. Y2 and m stay near typical unless they show otherwise.

    I0 is the winding's own asymmetry, Y2·V2 the supply's share, and m the mismatch of the current probes.
    """
    scale_a = abs(now.positive_a)

    def terms(each: Balance) -> list[complex]:
        return [scale_a, _ADMITTANCE_SHARE * each.by_supply_a, _MISMATCH * each.positive_a]

    design, wanted = np.array([terms(each) for each in balances]), np.array(terms(now))
    net_a = np.array([each.negative_a - each.by_supply_a for each in balances])
    noise_a, scatter_a = _REPEATABILITY * scale_a, None
    for _ in range(3):
        covariance = np.linalg.inv(np.eye(3) + design.conj().T @ design / noise_a**2)
        weights = covariance @ design.conj().T / noise_a**2
        if len(balances) >= limits.FEW_REFERENCES:
            freedom = max(len(balances) - np.trace(weights @ design).real, 1)
            scatter_a = float(np.linalg.norm(net_a - design @ (weights @ net_a)) / freedom**0.5)
            noise_a = max(noise_a, scatter_a)
    uncertainty_a = float(abs(wanted @ covariance @ wanted.conj()) ** 0.5)
    return Expected(complex(now.by_supply_a + wanted @ weights @ net_a), uncertainty_a, scatter_a)
