"""The table of measurements: a row for each recording, file or session."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict

from benchgui.diagnosis import Baseline, Diagnosis
from benchgui.diagnosis.checked import CheckedRecording
from benchgui.diagnosis.windows import Windows
from benchgui.domain import (
    BenchError,
    InputError,
    Motor,
    Progress,
    Recording,
    Role,
    Session,
    no_progress,
    part_of,
)
from benchgui.domain.messages import sentence
from benchgui.formats import ReadChoices, read_capture
from benchgui.project import Project
from benchgui.signals.standard_figures import (
    QUANTITIES,
    Quantity,
    StandardFigures,
    figures_from,
    mean_figures,
    weighted_means,
)
from benchgui.workflows.batches import in_order
from benchgui.workflows.diagnosing.sessions import OBSERVING, each_diagnosis
from benchgui.workflows.diagnosing.stretches import diagnose_windows
from benchgui.workflows.session_tasks import SessionSamples, SessionTask, do_in_advance, task_results

_GIVEN_AS_MEAN = (Role.SPEED, Role.TORQUE, Role.TEMPERATURE)


class Measurement(NamedTuple):
    source: str
    figures: StandardFigures
    others: dict[str, tuple[Quantity, float]]
    """The level of each channel, and each indicator of the diagnosis."""
    remarks: tuple[str, ...]
    """Why figures are missing."""
    simulated: bool = False
    session: Session | None = None

    @property
    def numbers(self) -> dict[str, tuple[Quantity, float]]:
        """Every figure that is known, by its key."""
        standard = {key: (quantity, getattr(self.figures, key)) for key, quantity in QUANTITIES.items()}
        return {key: pair for key, pair in standard.items() if pair[1] is not None} | self.others

    def to_dict(self) -> dict[str, Any]:
        """The keys of `benchgui measure --json`."""
        row: dict[str, Any] = {"source": self.source}
        if self.session:
            about = self.session.description
            row |= {"id": self.session.id, "label": about.label, "load_percent": about.load_percent}
        row |= asdict(self.figures) | {key: value for key, (_, value) in self.others.items()}
        return row | {"remarks": " ".join(self.remarks), "simulated": self.simulated}


def measure_recording(
    recording: Recording, motor: Motor | None = None, speed_rpm: float | None = None
) -> Measurement:
    windows = Windows.of(recording, motor, speed_rpm)
    row = _mean_of(windows, no_progress)._replace(source=recording.source, simulated=recording.simulated)
    try:
        return _with_indicators(row, diagnose_windows(windows, Baseline(), no_progress))
    except BenchError:  # Channels that cannot be diagnosed can still be measured.
        return row


def measure_files(
    paths: Sequence[Path],
    choices: ReadChoices,
    motor: Motor | None = None,
    speed_rpm: float | None = None,
    progress: Progress = no_progress,
) -> Iterator[Measurement | BenchError]:
    """In order. A file that is refused gives its error, and the others go on."""

    def attempt(path: Path, progress: Progress) -> Measurement | BenchError:
        try:
            return measure_recording(read_capture(path, choices, progress).recording(), motor, speed_rpm)
        except BenchError as error:
            return error

    return in_order(attempt, paths, progress, "Measuring", portable=True)


def measure_sessions(
    project: Project, sessions: Sequence[Session], progress: Progress = no_progress
) -> list[Measurement]:
    """With the indicators of each session's diagnosis."""
    do_in_advance(project, sessions, [OBSERVING, MEASURING], part_of(progress, 0, 0.8))
    verdicts = list(each_diagnosis(project, sessions, part_of(progress, 0.8, 0.9)))
    rows = session_figures(project, sessions, part_of(progress, 0.9, 1))
    return [_with_indicators(row, result.diagnosis) for row, result in zip(rows, verdicts, strict=True)]


def session_figures(
    project: Project, sessions: Sequence[Session], progress: Progress = no_progress
) -> list[Measurement]:
    """Without indicators. A session that cannot be read has no figures, and the cause as its remark."""
    rows = (
        Measurement("", StandardFigures(), {}, (sentence(row),)) if isinstance(row, BenchError) else row
        for row in task_results(project, sessions, [MEASURING], progress, "Measuring")
    )
    return [
        row._replace(source=session.title, simulated=session.provenance.simulated, session=session)
        for row, session in zip(rows, sessions, strict=True)
    ]


def _measured(samples: SessionSamples, progress: Progress) -> Measurement:
    return _mean_of(samples.windows, progress)


MEASURING = SessionTask(_measured, b"measurements")


def _mean_of(windows: Windows, progress: Progress) -> Measurement:
    figures, levels, remarks = [], [], []
    quantities: dict[str, Quantity] = {}
    for done, window in enumerate(windows.all):
        progress(done / len(windows.all), "Measuring")
        checked = windows.checked(window)
        figures.append(_trusted_figures(checked))
        own = dict(_channel_levels(checked.recording))
        quantities |= {key: quantity for key, (quantity, _) in own.items()}
        levels.append({key: value for key, (_, value) in own.items()})
        remarks += [*map(str, checked.quality.problems), *checked.wiring.mistakes] if checked.quality else []
        remarks += (
            [] if checked.recording.roles else ["No channel has a role, so only their levels are known."]
        )
    durations_s = [window.duration_s for window in windows.all]
    others = {key: (quantities[key], value) for key, value in weighted_means(levels, durations_s).items()}
    means = mean_figures(figures, durations_s) if figures else StandardFigures()
    return Measurement("", means, others, tuple(dict.fromkeys(remarks)))


def _trusted_figures(checked: CheckedRecording) -> StandardFigures:
    """Of the channels and the stretch that pass the diagnosis's checks."""
    recording, running = checked.recording, None
    if checked.quality and checked.quality.running_s:
        recording = recording.span(*checked.quality.running_s[0])
        with suppress(InputError):
            running = checked.measured(checked.quality.running_s[0], checked.wiring.suspects)
    return figures_from(running, recording, checked.motor, checked.speed_rpm)


def _channel_levels(recording: Recording) -> Iterator[tuple[str, tuple[Quantity, float]]]:
    for channel, signal in zip(recording.channels, recording.samples, strict=True):
        known = signal if np.isfinite(signal.sum()) else signal[np.isfinite(signal)]
        if channel.role is Role.TACHO or not len(known):
            continue
        if channel.role in _GIVEN_AS_MEAN:
            kind, level = "mean", float(known.mean())
        elif channel.role is Role.VIBRATION:  # An accelerometer's offset is no vibration.
            kind, level = "RMS", float(known.std())
        else:
            kind, level = "RMS", math.sqrt(known @ known / len(known))
        yield f"{channel.title}_{kind.lower()}", (Quantity(f"{channel.title} {kind}", channel.unit), level)


def _with_indicators(row: Measurement, diagnosis: Diagnosis) -> Measurement:
    indicators = {
        f"indicator_{key}": (Quantity(each.title, each.unit), each.value)
        for key, each in diagnosis.indicators.items()
    }
    return row._replace(others=row.others | indicators)
