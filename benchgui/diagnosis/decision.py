"""One rule for every detector: a level and its bounds, against the limit, give a status."""

import math
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from msgspec.structs import replace

from benchgui.diagnosis import limits
from benchgui.diagnosis.baseline import HealthyReference, limit_from
from benchgui.diagnosis.observation import Observation, Obstacle, Rival
from benchgui.diagnosis.result import Fault, Status
from benchgui.domain.motor import Limits


class Basis(Enum):
    """Where a limit came from."""

    USUAL = auto()
    BASELINE = auto()
    USER = auto()


class Judgement(NamedTuple):
    observed: Observation
    status: Status | None
    """None if the level is under its limit, but cannot clear a zone."""
    limit: float | None
    basis: Basis
    seen_from: float | None = None
    """For a fine one, the least level at which it would not have been."""

    @property
    def excess(self) -> float:
        """Of the level over the limit, in decibels, to rank judgements in any unit."""
        value, limit = self.observed.level.value, self.limit
        if limit is None:
            return -math.inf
        return (
            value - limit if self.observed.limit.unit == "dB" else 20 * math.log10(max(value, 1e-9) / limit)
        )


DetectorAnswer = Judgement | Obstacle


def judge(observed: Observation, references: list[HealthyReference], user_limits: Limits) -> Judgement:
    """Faulty if surely over the limit, with no other cause. Suspect if over it. Fine if surely low enough."""
    limit, fine_below, basis = _limits(observed, references, user_limits)
    low, value, high = observed.level
    if limit is None:
        return Judgement(observed, None, None, basis)
    if low > limit and observed.rival is None:
        return Judgement(observed, Status.FAULTY, limit, basis)
    if value > limit + observed.allowance:
        return Judgement(observed, Status.SUSPECT, limit, basis)
    if fine_below is None:
        return Judgement(observed, None, limit, basis)
    if high > fine_below:
        return Judgement(observed, Status.NOT_JUDGED, limit, basis)
    return Judgement(
        observed, Status.FINE, limit, basis, min(fine_below, limit + observed.allowance + high - value)
    )


def _limits(
    observed: Observation, references: list[HealthyReference], user_limits: Limits
) -> tuple[float | None, float | None, Basis]:
    """The levels above which it is faulty and below which it is fine."""
    usual = observed.limit
    limit, basis = limits.set_by_user(usual, user_limits), Basis.USER
    if limit is None:
        limit, basis = (
            limit_from(references, usual, observed.frequency_hz, observed.tolerance_hz),
            Basis.BASELINE,
        )
    if limit is None:
        return usual.faulty_above, usual.fine_below, Basis.USUAL
    if usual.fine_below is None or usual.faulty_above is None:
        return limit, usual.fine_below, basis
    # A limit made for this motor leaves no range of levels that some sound motors have.
    return limit, limit + max(usual.fine_below - usual.faulty_above, 0), basis


def status_of(answer: DetectorAnswer) -> Status | None:
    if isinstance(answer, Obstacle):
        return Status.SUSPECT if answer.suspect else Status.NOT_JUDGED
    return answer.status


def _reconciled(runs: Iterable[list[DetectorAnswer]]) -> Iterator[list[DetectorAnswer]]:
    """Bars do not come and go, so a line that a longer stretch lacks is likelier the load's."""
    cleared: set[str] = set()

    def reconciled(answer: DetectorAnswer) -> DetectorAnswer:
        if (
            isinstance(answer, Judgement)
            and answer.status is Status.FAULTY
            and answer.observed.limit.key in cleared
        ):
            return answer._replace(
                status=Status.SUSPECT, observed=replace(answer.observed, rival=Rival.LOAD_SWING)
            )
        return answer

    for run in runs:
        yield list(map(reconciled, run))
        if all(status_of(answer) is Status.FINE for answer in run):
            observed = (answer.observed for answer in run if isinstance(answer, Judgement))
            cleared |= {each.limit.key for each in observed if each.limit.fault is Fault.BROKEN_BARS}


def telling(runs: Iterable[list[DetectorAnswer]]) -> list[DetectorAnswer]:
    """The answers that decide a zone, the most telling first. A run is one detector on one stretch.

    A run clears the zone only if all its answers do. Of several runs, one that clears it is enough, unless
    another finds or suspects a fault. The runs are in the order of their stretches, the longest first.
    """
    within = [None, Status.FINE, Status.NOT_JUDGED, Status.SUSPECT, Status.FAULTY]
    between = [None, Status.NOT_JUDGED, Status.FINE, Status.SUSPECT, Status.FAULTY]

    def weight(answer: DetectorAnswer) -> tuple[int, float]:
        return within.index(status_of(answer)), math.inf if isinstance(answer, Obstacle) else answer.excess

    ranked = [sorted(run, key=weight, reverse=True) for run in _reconciled(runs) if run]
    # Of runs that agree, one that can say more of the fault comes first.
    ranked.sort(key=lambda run: isinstance(run[0], Judgement) and bool(run[0].observed.details), reverse=True)
    ranked.sort(key=lambda run: between.index(status_of(run[0])), reverse=True)
    return [answer for run in ranked for answer in run]
