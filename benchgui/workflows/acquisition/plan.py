"""When a take starts and how long it lasts."""

import math
from typing import Literal

import numpy as np
from msgspec import Struct

from benchgui.domain import Calibration, InputError, Role
from benchgui.instruments import RawArray

LONGEST_TAKE_S = 30 * 24 * 3600.0


class Trigger(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    level: float
    """In the channel's physical unit."""
    channel: str = Role.IA.value
    """A role, or an input's name."""
    slope: Literal["either", "rising", "falling"] = "either"
    """`either` fires when the magnitude passes the level: a motor's first peak may have either sign."""
    pre_s: float = 0.5
    """How much from before the trigger is kept. It counts towards the take's length."""

    def __post_init__(self) -> None:
        if not math.isfinite(self.level) or (self.slope == "either" and self.level <= 0):
            raise InputError(
                f"the trigger level must be a number, above zero for either slope: {self.level:g}"
            )
        if not 0 <= self.pre_s < math.inf:
            raise InputError(f"the pre-trigger time must be zero or more seconds, not {self.pre_s:g}")


class TakePlan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    seconds: float | None = None
    """None records until stopped, or until the file or the recorder's memory ends."""
    trigger: Trigger | None = None
    settle_s: float = 0.0
    """How long to wait first, after a change of load."""
    before_s: float = 0.0
    """How much from before the start is kept, if it is still in memory. It counts towards `seconds`."""

    def __post_init__(self) -> None:
        if not 0 <= self.settle_s < math.inf:
            raise InputError(f"the settling time must be zero or more seconds, not {self.settle_s:g}")
        if not 0 <= self.before_s < math.inf:
            raise InputError(f"the time before the start must be zero or more seconds, not {self.before_s:g}")
        if self.seconds is None:
            return
        if not 0 < self.seconds <= LONGEST_TAKE_S:
            raise InputError(f"a take must last more than 0 s and at most 30 days, not {self.seconds:g} s")
        if self.trigger and self.trigger.pre_s >= self.seconds:
            raise InputError(
                f"the pre-trigger time, {self.trigger.pre_s:g} s, must be shorter than the take, "
                f"{self.seconds:g} s"
            )


class TriggerWatch:
    """Looks for a trigger's crossing in block after block."""

    def __init__(self, trigger: Trigger, calibration: Calibration) -> None:
        self.trigger = trigger
        self._was_short_of_level = False
        probes = calibration.corrected_probes
        wanted = trigger.channel.strip().lower()
        rows = [row for row, probe in enumerate(probes) if probe.role == wanted]
        rows += [row for row, probe in enumerate(probes) if probe.name.lower() == wanted]
        if not rows:
            names = ", ".join(probe.role or probe.name for probe in probes)
            raise InputError(f"there is no channel {trigger.channel} to trigger on; choose one of {names}")
        self._row = rows[0]

    def crossing(self, raw: RawArray, calibration: Calibration, follows_gap: bool) -> int | None:
        """Return the index of the first sample that crosses the level, or None."""
        values = calibration.corrected_probes[self._row].physical(raw[self._row])
        level = self.trigger.level
        if self.trigger.slope == "either":
            values = np.abs(values)
        elif self.trigger.slope == "falling":
            values, level = -values, -level
        short = np.concatenate(([self._was_short_of_level and not follows_gap], values < level))
        self._was_short_of_level = bool(short[-1])
        crossings = np.flatnonzero(short[:-1] & (values >= level))
        return int(crossings[0]) if len(crossings) else None
