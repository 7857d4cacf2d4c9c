"""One measurement in a project: what is said about it, where it came from and how long it is."""

import math
from datetime import datetime
from itertools import compress
from typing import Literal

from msgspec import Struct

from benchgui.domain.calibration import Calibration
from benchgui.domain.errors import InputError
from benchgui.domain.motor import Motor
from benchgui.domain.version import __version__

_HEALTHY_LABELS = {"hm", "healthy"}
MARKS = ("simulated", "incomplete", "with gaps", "excluded")
LOAD_RANGE_PERCENT = (-200.0, 300.0)


class Description(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the user says about a session. All of it can be changed later."""

    name: str = ""
    label: str = ""
    load_percent: float | None = None
    speed_rpm: float | None = None
    """As read from a tachometer."""
    motor: Motor = Motor()
    group: str = ""
    """The sitting. Validation holds groups out whole."""
    operator: str = ""
    notes: str = ""
    reference: bool | None = None
    """Whether it is a healthy reference; None leaves that to the label."""
    excluded: bool = False
    """Kept, but left out of studies."""

    def __post_init__(self) -> None:
        low, high = LOAD_RANGE_PERCENT
        if self.load_percent is not None and not low <= self.load_percent <= high:
            raise InputError(f"the load must be from {low:g} to {high:g} %, not {self.load_percent:g}")
        if self.speed_rpm is not None and not 0 <= self.speed_rpm < math.inf:
            raise InputError(f"the speed must be zero or more rpm, not {self.speed_rpm:g}")

    @property
    def is_reference(self) -> bool:
        return self.label.strip().lower() in _HEALTHY_LABELS if self.reference is None else self.reference


class Provenance(Struct, frozen=True, kw_only=True):
    kind: Literal["file", "replay", "daq", "recorder", "virtual"]
    source: str
    """The file's name or the instrument's identity."""
    simulated: bool = False
    fingerprint: str = ""
    """A hash of an imported file's content, to notice a second import."""
    remarks: tuple[str, ...] = ()
    """What was noticed while reading or recording."""
    settings: dict[str, str] = {}
    """The set-up that it was taken with."""
    program_version: str = __version__


class Segment(Struct, frozen=True, array_like=True):
    """A contiguous run of samples. Time is lost between one segment and the next."""

    start_s: float
    """Since the session's start."""
    sample_count: int


class Session(Struct, frozen=True, kw_only=True):
    id: int
    uid: str
    """The same in every project that the session is copied to."""
    description: Description
    provenance: Provenance
    calibration: Calibration
    started_at: datetime
    """In UTC."""
    rate_hz: float
    segments: tuple[Segment, ...]
    interruption: str | None = None
    """Why the recording ended early, if it did."""

    @property
    def complete(self) -> bool:
        return self.interruption is None

    @property
    def sample_count(self) -> int:
        return sum(segment.sample_count for segment in self.segments)

    @property
    def duration_s(self) -> float:
        """The time recorded, without the gaps."""
        return self.sample_count / self.rate_hz

    @property
    def title(self) -> str:
        return self.description.name or f"Session {self.id}"

    @property
    def marks(self) -> tuple[str, ...]:
        """What any list of sessions must say about this one."""
        applies = (
            self.provenance.simulated,
            not self.complete,
            len(self.segments) > 1,
            self.description.excluded,
        )
        return tuple(compress(MARKS, applies))
