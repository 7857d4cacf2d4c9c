"""Diagnosing files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchgui.diagnosis import Baseline, Diagnosis
from benchgui.diagnosis.engine import attributed
from benchgui.diagnosis.observing import can_diagnose
from benchgui.diagnosis.quality import check_quality
from benchgui.diagnosis.windows import Windows
from benchgui.domain import (
    BenchError,
    FloatArray,
    InputError,
    Motor,
    Progress,
    Recording,
    no_progress,
    part_of,
)
from benchgui.formats import Capture, ReadChoices, examine
from benchgui.workflows.batches import in_order
from benchgui.workflows.diagnosing.stretches import diagnose_windows

_ANY_RATE_HZ = 5000.0
_GLANCE_SAMPLES = 50_000


def diagnose_file(
    path: Path,
    choices: ReadChoices,
    motor: Motor | None = None,
    speed_rpm: float | None = None,
    baseline: Baseline | None = None,
    progress: Progress = no_progress,
) -> Diagnosis:
    """A file that this program exported brings its own nameplate and speed, unless others are given."""
    contents = examine(path, choices.part, part_of(progress, 0, 0.5))
    try:
        recording = Capture.of(contents, choices).recording()
        if not can_diagnose(recording.roles):
            raise InputError("no channel is known to be a current; give their roles (--channels ia,ib,...)")
    except InputError as error:
        raise InputError(f"{path}: {_beyond_help(contents.samples) or error}") from None
    windows = Windows.of(recording, motor, speed_rpm)
    diagnosis = diagnose_windows(windows, baseline or Baseline(), part_of(progress, 0.5, 1))
    return attributed(diagnosis, recording.source, recording.simulated, recording.remarks)


def _beyond_help(samples: FloatArray) -> str:
    """The cause, if every channel is so broken up that no rate or roles would make the file usable."""
    cause = ""
    for row in samples:
        quality = check_quality(Recording.from_arrays(_ANY_RATE_HZ, ia=row[:_GLANCE_SAMPLES]))
        if quality.mended is not None or quality.problems[0].kind != "gaps":
            return ""
        cause = cause or str(quality.problems[0])
    return cause


def diagnose_files(
    paths: Sequence[Path],
    choices: ReadChoices,
    motor: Motor | None = None,
    speed_rpm: float | None = None,
    baseline: Baseline | None = None,
    progress: Progress = no_progress,
) -> Iterator[Diagnosis | BenchError]:
    """In order, without evidence. A file that is refused gives its error, and the others go on."""

    def attempt(path: Path, progress: Progress) -> Diagnosis | BenchError:
        try:
            return diagnose_file(path, choices, motor, speed_rpm, baseline, progress).without_evidence()
        except BenchError as error:
            return error

    return in_order(attempt, paths, progress, "Diagnosing", portable=True)
