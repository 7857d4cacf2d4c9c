"""What the quality check answers."""

from dataclasses import dataclass
from typing import Literal

from benchgui.domain import Recording, Role
from benchgui.signals.cycles import Cycles, Span
from benchgui.signals.start import Start

ProblemKind = Literal[
    "no_supply",
    "dead",
    "open_phase",
    "too_short",
    "missing",
    "clipped",
    "gaps",
    "repeated",
    "spikes",
    "start_up",
    "unsteady",
]


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    cause: str
    remedy: str
    roles: tuple[Role, ...] = ()
    """The channels affected; empty when it is the record as a whole."""
    place_s: tuple[float, float] | None = None
    """Where it first shows; None when it is all through the record."""

    @property
    def shortens(self) -> bool:
        """Whether it leaves less of the record to measure."""
        return self.kind in ("gaps", "repeated", "missing", "start_up", "unsteady")

    def __str__(self) -> str:
        return f"{self.cause}. {self.remedy}."


@dataclass(frozen=True, eq=False)
class Quality:
    problems: tuple[Problem, ...]
    usable: Recording | None = None
    """Repaired, without the unfit channels, and cut to the longest steady, unbroken stretch."""
    span_s: tuple[float, float] = (0.0, 0.0)
    """Where `usable` lies in the recording that was checked."""
    supply_hz: float | None = None
    mended: Recording | None = None
    """Repaired and without the unfit channels, but not cut."""
    dropped: tuple[Role, ...] = ()
    running_s: tuple[Span, ...] = ()
    """The unbroken stretches in which the motor runs, after any start, the longest first."""
    steady_s: tuple[Span, ...] = ()
    """The parts of those with one load and speed, the longest first."""
    start: Start | None = None
    cycles: Cycles | None = None
    """Within `span_s`, a row for each current and voltage of `mended`, in the order of `Role`."""


class Unfit(Exception):
    """Ends the check: nothing of the record can be used."""

    def __init__(self, problem: Problem | None = None) -> None:
        self.problem = problem
