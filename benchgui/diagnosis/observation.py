"""What a detector answers: a level with its bounds, or the obstacle that kept it from measuring one."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from msgspec import Struct

from benchgui.diagnosis.baseline import Baseline, Duty
from benchgui.diagnosis.evidence import MarkedLine
from benchgui.diagnosis.limits import IndicatorLimit
from benchgui.diagnosis.result import Diagnosis, Zone
from benchgui.domain.motor import Limits
from benchgui.signals.estimates import Bounds


class Rival(Enum):
    """What else could have caused a level that a fault would give."""

    LOAD_SWING = auto()
    FLICKER = auto()
    SHAFT = auto()
    BARS = auto()
    ALIAS = auto()
    DRIFT = auto()
    ELSEWHERE = auto()
    """The line is not where the speed puts it."""
    TORQUE_PULSE = auto()
    SUPPLY_UNBALANCE = auto()
    PROBES = auto()
    NAMEPLATE = auto()
    CLIPPING = auto()
    DRIVEN_MACHINE = auto()
    """Impacts that fit no defect of a known bearing."""
    TONES = auto()
    FIELD = auto()
    LOCKED = auto()
    BELT = auto()
    KNOCKING = auto()
    MOUNTING = auto()


class Cause(Enum):
    """Why a zone cannot be cleared. `messages.CAUSES` has the words, with the figures that each needs."""

    UNFIT = auto()
    NO_CURRENT = auto()
    ONE_CURRENT = auto()
    NO_VOLTAGE = auto()
    WIRING = auto()
    MISWIRED = auto()
    CHANNEL_LEFT_OUT = auto()
    NOT_A_MOTOR = auto()
    STALLED = auto()
    ALIASES = auto()
    INTERMITTENT = auto()
    UNSTEADY = auto()
    NO_LOAD = auto()
    SLIP_UNKNOWN = auto()
    FEW_PERIODS = auto()
    TOO_SHORT = auto()
    TOO_NOISY = auto()
    IN_BETWEEN = auto()
    SHORT_START = auto()
    SLOW_SWING = auto()
    UNCLEAR_SWING = auto()
    SHAFT_UNKNOWN = auto()
    UNDER_A_HARMONIC = auto()
    NEEDS_BASELINE = auto()
    HIDDEN_BY_DRIVE = auto()
    NO_GEOMETRY = auto()
    SPEED_UNKNOWN = auto()
    RATE_TOO_LOW = auto()
    NO_BEARING_LINES = auto()
    VIBRATION_UNFIT = auto()
    VIBRATION_UNIT = auto()
    VIBRATION_CLIPPED = auto()
    FEW_TURNS = auto()
    NO_RINGING = auto()
    NO_SHAFT_LINES = auto()
    UNBALANCE_UNEXPLAINED = auto()
    DRIVE_SUPPLY = auto()


class Obstacle(Struct, frozen=True):
    zone: Zone
    cause: Cause
    figures: dict[str, Any] = {}
    suspect: bool = False
    """Whether a fault of this zone would look the same."""


class Observation(Struct, frozen=True, kw_only=True):
    limit: IndicatorLimit
    level: Bounds
    """In the limit's unit. `low` allows for all that may have raised it, `high` for all that may hide it."""
    allowance: float = 0.0
    """How far over the limit a sound motor's value may be, in this record."""
    rival: Rival | None = None
    if_unclear: Obstacle | None = None
    """What to say if it is neither over the limit nor surely under it."""
    size_per_level: float | None = None
    """Turns the level, as an amplitude, into the size of the fault, for the limit of detection."""
    gravity: float | None = None
    """What the severity is read from, if not from the level."""
    frequency_hz: float = 0.0
    level_db: float = 0.0
    """Of the telling line in the current, re its fundamental."""
    lines: tuple[MarkedLine, ...] = ()
    """The decision moves their thresholds, which a detector gives as equal to their levels, to the limit."""
    tolerance_hz: float | None = None
    """If given, only a baseline's line this near in frequency is the same one."""
    details: dict[str, Any] = {}
    """Further fields of the finding, such as `bars` or `phase`."""
    figures: dict[str, Any] = {}
    """For the messages."""


class Comparison(Struct, frozen=True):
    """Figures that give a level only once it is known whether there is a baseline, and what that holds."""

    def answers_given(self, baseline: Baseline) -> Iterator[Observation | Obstacle]:
        raise NotImplementedError


class DetectorRun(Struct, frozen=True):
    """One detector's answers on one stretch."""

    zone: Zone
    duty: Duty | None
    answers: tuple[Observation | Obstacle | Comparison, ...]

    def answers_given(self, baseline: Baseline) -> Iterator[Observation | Obstacle]:
        for answer in self.answers:
            yield from answer.answers_given(baseline) if isinstance(answer, Comparison) else [answer]


class ObservedWindow(Struct, frozen=True, kw_only=True):
    """All that the decision needs of one window of a record."""

    unjudged: Diagnosis
    """Its figures, evidence and remarks, with no zones yet."""
    runs: tuple[DetectorRun, ...]
    duty: Duty | None
    """Of its longest running stretch."""
    user_limits: Limits
    lacks: dict[Zone, Obstacle]
    """What to say of each zone if no detector speaks on it."""
    shortened_by: str
    """The flaw, if any, that left less of the record to measure."""
    has_vibration: bool
