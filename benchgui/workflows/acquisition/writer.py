"""The thread between a take and the project, so that the disk never holds up the device."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import msgspec
import numpy as np

from benchgui.domain import BenchError, Calibration, Description, Session
from benchgui.instruments import Block, Stream
from benchgui.project import Project, SessionWriter
from benchgui.workflows.acquisition.failures import reason_of
from benchgui.workflows.acquisition.records import refuse_saved_record
from benchgui.workflows.profiles import Profile

BACKLOG_LIMIT_BYTES = 2**28
_SAVE_EVERY_S = 0.4
_BYTES_A_SAVE = 2**24
_MAX_REMARKS = 20


class TakeWriter:
    """Creates the session with the first samples, so a take that never starts leaves no session."""

    def __init__(
        self,
        project: Project,
        description: Description,
        profile: Profile,
        settings: dict[str, str],
        on_failure: Callable[[str], None],
    ) -> None:
        self.profile = profile
        """May be replaced during the take. The session then gets the new probes and corrections."""
        self.started_at: datetime | None = None
        self.session_id: int | None = None
        self.begun = threading.Event()
        """Set when `session_id` is known, or when the take has ended without a session."""
        self.saved_count = 0
        self.backlog_bytes = 0
        self.session: Session | None = None
        self.failure: str | None = None
        self.finished = threading.Event()
        self._project = project
        self._description = description
        self._settings = settings
        self._on_failure = on_failure
        self._changed = threading.Condition()
        self._queue: list[Block] = []
        self._ended = False
        self._interruption: str | None = None
        self._remarks: list[str] = []
        self._elapsed_s = 0.0
        self._open: tuple[SessionWriter, Stream, Calibration] | None = None

    def start(self) -> None:
        threading.Thread(target=self._run, name="benchgui writer", daemon=True).start()

    def offer(self, block: Block) -> bool:
        """Queue a block without waiting. False when the disk is too far behind to accept it."""
        with self._changed:
            if self.backlog_bytes >= BACKLOG_LIMIT_BYTES:
                return False
            self._queue.append(block)
            self.backlog_bytes += block.raw.nbytes
        self.remark(*block.remarks)
        return True

    def remark(self, *remarks: str) -> None:
        with self._changed:
            self._remarks = list(dict.fromkeys([*self._remarks, *remarks]))[:_MAX_REMARKS]

    def end(self, interruption: str | None) -> None:
        """Save what is queued, then close the session."""
        with self._changed:
            self._ended, self._interruption = True, interruption
            self._changed.notify()

    def _run(self) -> None:
        try:
            self._save_until_ended()
            self._close(self._interruption)
        except Exception as error:
            self.failure = reason_of(error)
            self._on_failure(self.failure)
            # If this fails too, the session keeps the "incomplete" mark that it got at the start.
            with suppress(BenchError):
                self._close(self.failure)
            with suppress(BenchError):
                if self.session_id and not self.session:
                    self.session = self._project.session(self.session_id)
        finally:
            self._queue, self.backlog_bytes = [], 0
            self.begun.set()
            self.finished.set()

    def _save_until_ended(self) -> None:
        ended = False
        while not ended:
            with self._changed:
                ended = self._changed.wait_for(lambda: self._ended, _SAVE_EVERY_S)
                blocks, self._queue = self._queue, []
            for block in _joined(blocks):
                self._save(block)
                with self._changed:
                    self.backlog_bytes -= block.raw.nbytes
            self._follow_profile()

    def _save(self, block: Block) -> None:
        stream = block.stream
        if self._open is None:
            refuse_saved_record(self._project, stream, block.raw.shape[1])
            calibration = self.profile.calibration(stream)
            settings = stream.provenance.settings | self._settings
            provenance = msgspec.structs.replace(stream.provenance, settings=settings)
            writer = self._project.record(
                stream.rate_hz, calibration, self._description, provenance, self.started_at
            )
            self._open = writer, stream, calibration
        elif block.gap_s is not None:
            self._elapsed_s += max(block.gap_s, 1 / stream.rate_hz)
            self._open[0].start_segment(self._elapsed_s)
        step = _BYTES_A_SAVE // (block.raw.itemsize * len(block.raw))
        for start in range(0, block.raw.shape[1], step):
            self._open[0].append(block.raw[:, start : start + step])
            self.session_id, self.saved_count = self._open[0].session_id, self._open[0].sample_count
            self.begun.set()
        self._elapsed_s += block.raw.shape[1] / stream.rate_hz

    def _follow_profile(self) -> None:
        if self._open is None:
            return
        writer, stream, stored = self._open
        wanted = self.profile.calibration(stream)
        if wanted != stored and writer.session_id:
            self._project.recalibrate({writer.session_id: wanted})
            self._open = writer, stream, wanted

    def _close(self, interruption: str | None) -> None:
        if self._open:
            self.session = self._open[0].finish(interruption, self._remarks)


def _joined(blocks: list[Block]) -> Iterator[Block]:
    """Join contiguous blocks, up to the size of one save. Empties `blocks` to free memory early."""
    blocks.reverse()
    while blocks:
        first = blocks.pop()
        parts, size = [first.raw], first.raw.nbytes
        while blocks and blocks[-1].gap_s is None and size + blocks[-1].raw.nbytes <= _BYTES_A_SAVE:
            parts.append(blocks.pop().raw)
            size += parts[-1].nbytes
        yield replace(first, raw=np.concatenate(parts, axis=1)) if parts[1:] else first
