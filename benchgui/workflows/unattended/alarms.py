"""Raising and acknowledging alarms. An alarm stays latched in the event log until it is acknowledged."""

import math
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from benchgui.domain import BenchError, Description, InputError
from benchgui.project import Event, Project
from benchgui.workflows.acquisition import Acquisition, Take, TakePlan
from benchgui.workflows.unattended.limits import Limit

ALARM_KEY = "alarm"
"""The provenance setting that holds the alarm's text, in a session saved for an alarm."""
_QUIET_BEFORE_AGAIN_S = 300.0
_MAX_BEFORE_S = 60.0
_MAX_AFTER_S = 3600.0


class AlarmSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    limits: tuple[Limit, ...] = ()
    before_s: float = 10.0
    after_s: float = 5.0
    """How much is saved before and after an alarm."""
    zero_torque: bool = False
    """Whether an alarm sets the torque output to 0 V."""

    def __post_init__(self) -> None:
        if not (0 <= self.before_s <= _MAX_BEFORE_S and 0 < self.after_s <= _MAX_AFTER_S):
            raise InputError(
                f"an alarm can save 0 to {_MAX_BEFORE_S:g} s before it, and more than 0 and up to "
                f"{_MAX_AFTER_S:g} s after it, not {self.before_s:g} and {self.after_s:g} s"
            )


class Alarms:
    """A cause raises one alarm, and another only after it has been quiet for five minutes."""

    def __init__(self, acquisition: Acquisition, project: Project, settings: AlarmSettings) -> None:
        self.raised: list[Event] = []
        self.capture: Take | None = None
        """The take that records the samples around the latest alarm."""
        self._acquisition, self._project, self._settings = acquisition, project, settings
        self._last_seen_s: dict[str, float] = {}

    def report(
        self, cause: str, text: str, common: Description, before_s: float = 0.0, checked_every_s: float = 0.0
    ) -> None:
        """Call it repeatedly while the cause lasts. `before_s` asks for more earlier samples than usual."""
        acquisition, now_s = self._acquisition, self._acquisition.clock()
        if self._settings.zero_torque:
            acquisition.torque.zero_now("of an alarm")
        quiet_s, self._last_seen_s[cause] = now_s - self._last_seen_s.get(cause, -math.inf), now_s
        if quiet_s < _QUIET_BEFORE_AGAIN_S + 3 * checked_every_s:
            return
        if not acquisition.stream.continuous:
            self.capture = acquisition.take
        elif self.capture is None or self.capture.ended:
            self.capture = None
            with suppress(BenchError):  # Raise the alarm even if the capture fails: the device may be gone.
                self.capture = self._start_capture(text, common, max(before_s, self._settings.before_s))
        self.raised.append(acquisition.log.note("alarm", text, self.capture, details={"cause": cause}))

    def note(self, cause: str, text: str) -> None:
        """Raise an alarm without saving samples."""
        self.raised.append(self._acquisition.log.note("alarm", text, details={"cause": cause}))

    def _start_capture(self, text: str, common: Description, before_s: float) -> Take:
        """The capture gets no label, because the motor's condition may have changed."""
        before_s = min(before_s, self._acquisition.held_s)
        name = f"Alarm {self._acquisition.now().astimezone():%Y-%m-%d %H:%M:%S}"
        return self._acquisition.capture(
            self._project,
            TakePlan(seconds=before_s + self._settings.after_s, before_s=before_s),
            replace(common, name=name, label="", reference=None),
            {ALARM_KEY: text},
        )


def latched_alarms(project: Project) -> list[Event]:
    """Return the alarms that nobody has acknowledged, oldest first."""
    return [event for event in project.events.all(kind="alarm") if event.acknowledged_at is None]


def acknowledge_alarms(project: Project, up_to: datetime | None = None) -> None:
    """Acknowledge the alarms up to `up_to`, so that later ones, not yet seen, stay latched."""
    for event in latched_alarms(project):
        if up_to is None or event.time <= up_to:
            project.events.put(replace(event, acknowledged_at=datetime.now(UTC)))
