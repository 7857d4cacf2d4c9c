"""What a study works out from the samples of each session."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np

from benchgui.domain import Progress, StudyError
from benchgui.signals.preprocessing import Curves, Frame, Noise, Recipe
from benchgui.signals.preprocessing.landmarks import Landmarks, landmarks
from benchgui.workflows.cache import digest
from benchgui.workflows.session_tasks import SessionSamples, SessionTask
from benchgui.workflows.study.coverage import supply_and_current
from benchgui.workflows.study.framing import FAR_LESS
from benchgui.workflows.study.preparing import checked_part, studied
from benchgui.workflows.study.views import StudyView, view_of

_SINGLE_PRECISION_FROM = 10_000


class SampleFacts(NamedTuple):
    """What every study needs to know of a session's samples, whatever its views."""

    landmarks: Landmarks | None = None
    supply_and_current: tuple[float, float] | None = None
    note: str = ""
    """What the quality check set aside."""


def view_tasks(views: Sequence[StudyView], frame: Frame, noise: Noise | None = None) -> list[SessionTask]:
    """The first gives a session's `SampleFacts`. The others give each view's curve, or why there is none."""
    return [
        SessionTask(_facts, b"facts"),
        *(SessionTask(partial(_curve, view, frame, noise), _key(view, frame, noise)) for view in views),
    ]


def _key(view: StudyView, frame: Frame, noise: Noise | None) -> bytes:
    if not isinstance(view, Recipe):
        return digest((view, frame, noise))
    unnamed = msgspec.structs.replace(view, name="", optional=False)
    return digest((unnamed, None if view.registration else frame, noise))


def _facts(samples: SessionSamples, progress: Progress) -> SampleFacts:
    clean, recording = studied(samples), samples.shared(checked_part).recording
    first = recording[recording.current_roles[0]] if recording.current_roles else recording.samples[0]
    marks = landmarks(first) if np.isfinite(first).all() and np.ptp(first) else None
    return SampleFacts(marks, supply_and_current(clean.recording, clean.supply_hz), clean.note)


def _curve(
    view: StudyView, frame: Frame, noise: Noise | None, samples: SessionSamples, progress: Progress
) -> Curves | str:
    source = studied(samples, noise)
    if source.note and source.recording.duration_s < FAR_LESS * frame.duration_s:
        # Raised, and so not kept, since it depends on the other sessions.
        raise StudyError(f"{source.note}, which is too little beside the other sessions")
    try:
        curve = view_of(source, view, frame)
    except StudyError as error:
        return str(error)
    # A copy, or a short curve would keep the whole recording alive.
    kind = np.float32 if len(curve.grid) >= _SINGLE_PRECISION_FROM else float
    return replace(curve, values=curve.values.astype(kind))
