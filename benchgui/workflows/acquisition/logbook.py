"""Saving the bench's events in a project's event log."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from benchgui.domain import BenchError
from benchgui.project import Event, Project
from benchgui.workflows.acquisition.take import Take

_MAX_UNSAVED = 10_000


class Logbook:
    """Adding an event never waits for the disk. A failed save is tried again with the next event."""

    def __init__(self, now: Callable[[], datetime]) -> None:
        self.listeners: list[Callable[[Event], object]] = []
        """Each is called with every new event, on the thread that notes it, and must not wait."""
        self.saved_count = 0
        self._now = now
        self._project: Project | None = None
        self._unsaved: deque[tuple[Event, Take | None]] = deque(maxlen=_MAX_UNSAVED)
        self._saving = threading.Lock()

    def keep_in(self, project: Project) -> None:
        """Save events in this project from now on, including those not yet saved."""
        self._project = project
        self._save_soon()

    def note(self, kind: str, text: str, take: Take | None = None, **fields: Any) -> Event:
        """Add an event. `take` is the take in which it happens; `fields` are other fields of `Event`."""
        event = Event(kind=kind, text=text, time=self._now(), **fields)
        self._unsaved.append((event, take))
        self._save_soon()
        for listener in list(self.listeners):
            listener(event)
        return event

    def save(self) -> None:
        """Wait until every event is saved, or its save has failed."""
        with self._saving, suppress(BenchError):
            while self._unsaved and self._project is not None:
                self._project.events.put(_placed(*self._unsaved[0]))
                self._unsaved.popleft()
                self.saved_count += 1

    def _save_soon(self) -> None:
        if self._unsaved and self._project is not None:
            threading.Thread(target=self.save, name="benchgui logbook", daemon=True).start()


def _placed(event: Event, take: Take | None) -> Event:
    """A take has no session until its first samples are saved, so this may wait for them."""
    session_id = take.wait_for_session_id() if take else None
    if not (take and session_id and take.started_at):
        return event
    since_start_s = (event.time - take.started_at).total_seconds()
    return replace(
        event, session_id=session_id, offset_s=since_start_s if event.offset_s is None else event.offset_s
    )
