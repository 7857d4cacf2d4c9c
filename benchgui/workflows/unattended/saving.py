"""Saving continuous measurements, and the disk space that an unattended run needs."""

import shutil
import threading
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from benchgui.domain import BenchError
from benchgui.domain.messages import with_prefix
from benchgui.instruments import Stream
from benchgui.project import Project
from benchgui.workflows.unattended.readings import READING_S

MEASUREMENT_BYTES_A_SECOND = 130 / READING_S
_SAVE_EVERY_S = 2.0
_MAX_UNSAVED = 20_000
_BYTES_A_SAMPLE = 4.2
"""Includes each sample's share of the overview and of the file's page overhead."""
_RESERVE_BYTES = 200e6
_RESERVED_ALARMS_S = 300.0


class MeasurementWriter:
    """Saves on its own thread, so a slow disk delays no alarm. If the disk is full, it holds two hours."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._unsaved: deque[tuple[datetime, Mapping[str, float]]] = deque()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="benchgui measurements", daemon=True)

    def add(self, time: datetime, figures: Mapping[str, float]) -> None:
        if figures and len(self._unsaved) < _MAX_UNSAVED:
            self._unsaved.append((time, figures))
        if self._thread.ident is None:
            self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread.ident is not None:
            self._thread.join()

    def _run(self) -> None:
        closing = False
        while not closing:
            closing = self._closing.wait(_SAVE_EVERY_S)
            rows = [self._unsaved.popleft() for _ in range(len(self._unsaved))]
            with suppress(BenchError):
                self._project.measurements.append(rows)
                rows = []
            self._unsaved.extendleft(reversed(rows))


def take_bytes(stream: Stream, seconds: float) -> float:
    return _BYTES_A_SAMPLE * len(stream.inputs) * stream.rate_hz * seconds


def spare_bytes(project: Project, stream: Stream) -> float:
    """What planned takes may use. The rest of the free space is kept for measurements and alarms."""
    reserve = _RESERVE_BYTES + take_bytes(stream, _RESERVED_ALARMS_S)
    try:
        return max(0.0, shutil.disk_usage(project.path.parent).free - reserve)
    except OSError:  # The folder is gone. The next write notices that, and rescues the project.
        return float("inf")


def has_room(project: Project, stream: Stream, seconds: float) -> bool:
    return take_bytes(stream, seconds) <= spare_bytes(project, stream)


def size_text(count: float) -> str:
    return "{:.3g} {}B".format(*with_prefix(count))
