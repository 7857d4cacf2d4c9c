"""Drawing a report in a process of its own, since plots can be drawn only on a program's GUI thread.

The child reads a job from its standard input and answers in lines of JSON, the last of which holds the
document. Only the parent touches the file, so stopping the child at any moment leaves nothing behind.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from benchgui.domain import BenchError, InputError, Progress, no_progress
from benchgui.domain.atomic import whole_file
from benchgui.domain.processes import WORKER_ENVIRONMENT, exit_with_parent
from benchgui.reports.request import REPORT_FORMATS, ReportRequest

_POLL_S = 0.05


class _Job(Struct):
    project: str
    file_format: str
    request: ReportRequest


class _News(Struct, omit_defaults=True):
    fraction: float = 0.0
    activity: str = "Starting"
    refusal: str | None = None
    document: bytes | None = None


def write_report(
    project_path: str | Path,
    path: str | Path,
    request: ReportRequest | None = None,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> None:
    """The suffix of `path` chooses the format. The project may be open, and recording, elsewhere."""
    path = Path(path)
    file_format = path.suffix.lower()[1:]
    if file_format not in REPORT_FORMATS:
        raise InputError(
            f"{path}: a report's name must end in {' or '.join(f'.{each}' for each in REPORT_FORMATS)}"
        )
    with whole_file(path, overwrite) as temporary:
        job = _Job(str(project_path), file_format, request or ReportRequest())
        temporary.write_bytes(_drawn_by_child(job, progress))


def _drawn_by_child(job: _Job, progress: Progress) -> bytes:
    latest = _News()

    def talk(child: "subprocess.Popen[bytes]") -> None:
        nonlocal latest
        assert child.stdin is not None and child.stdout is not None
        with child.stdin:
            child.stdin.write(msgspec.json.encode(job))
        for line in child.stdout:
            latest = msgspec.json.decode(line, type=_News)
            if latest.document is not None or latest.refusal is not None:
                return

    with tempfile.TemporaryFile() as complaints:
        with _start_child(complaints) as child, ThreadPoolExecutor(1) as listener:
            talking = listener.submit(talk, child)
            try:
                while not talking.done():
                    progress(latest.fraction, latest.activity)
                    wait([talking], _POLL_S)
            finally:
                child.kill()
        if latest.document is not None:
            return latest.document
        complaints.seek(0)
        last_words = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise BenchError(
        latest.refusal or f"the report could not be drawn: {last_words or 'its process was stopped'}"
    )


def _start_child(complaints: IO[bytes]) -> "subprocess.Popen[bytes]":
    environment = os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    if sys.platform == "win32":
        # Its own platform needs no screen. The offscreen one, if chosen, must be told where the fonts are.
        environment.setdefault("QT_QPA_FONTDIR", str(Path(environment.get("WINDIR", "C:/Windows"), "Fonts")))
    else:
        environment["QT_QPA_PLATFORM"] = "offscreen"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({os.getpid()})"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=complaints,
        env=environment,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def serve(parent_pid: int) -> None:
    """The child's side."""
    exit_with_parent(parent_pid)
    from benchgui.reports.drawing import draw_report

    def tell(news: _News) -> None:
        sys.stdout.buffer.write(msgspec.json.encode(news) + b"\n")
        sys.stdout.buffer.flush()

    def progress(fraction: float, activity: str) -> None:
        tell(_News(float(fraction), activity))

    job = msgspec.json.decode(sys.stdin.buffer.read(), type=_Job)
    try:
        document = draw_report(Path(job.project), job.request, job.file_format, progress)
        tell(_News(1, "Saving", document=document))
    except BenchError as error:
        tell(_News(refusal=str(error)))
