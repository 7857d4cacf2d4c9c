"""Preparing samples for a study: at a rate that fits in memory, and through the quality check."""

from functools import partial

from benchgui.diagnosis.checked import CheckedRecording
from benchgui.domain import Recording, Session
from benchgui.project import Project
from benchgui.signals.decimation import decimated, decimation_factor
from benchgui.signals.preprocessing import Noise
from benchgui.signals.preprocessing.source import PreparedRecording
from benchgui.workflows.session_tasks import SessionSamples
from benchgui.workflows.study.framing import studied_rate_hz, usable_s


def read_session(project: Project, session: Session, min_rate_hz: float = 0.0) -> Recording:
    """The part of a session that is studied."""
    factor = decimation_factor(session.rate_hz, min_rate_hz)
    return decimated(partial(project.read, session), usable_s(session), session.rate_hz, factor)


def studied(samples: SessionSamples, noise: Noise | None = None) -> PreparedRecording:
    """The part of a session that is studied. All its views share it."""
    return samples.shared(_with_noise, noise)


def _with_noise(samples: SessionSamples, noise: Noise | None) -> PreparedRecording:
    return studied(samples).with_noise(noise) if noise else prepared(samples.shared(checked_part))


def checked_part(samples: SessionSamples) -> CheckedRecording:
    """The diagnosis's own window, with its checks, if that is the part that is studied."""
    session, windows = samples.session, samples.windows
    part = usable_s(session), studied_rate_hz(session)
    if len(windows.all) == 1 and (windows.all[0].duration_s, windows.all[0].analysed_rate_hz) == part:
        return windows.checked(windows.all[0])
    return CheckedRecording(read_session(samples.project, session), windows.motor, windows.speed_rpm)


def prepared(checked: CheckedRecording) -> PreparedRecording:
    """Keep only the channels and the stretch that pass the quality check, and note what was left out."""
    recording, quality = checked.recording, checked.quality
    source = partial(PreparedRecording, motor=checked.motor, speed_rpm=checked.speed_rpm)
    if quality is None:
        return source(recording)
    # Each step says for itself how long a signal it needs.
    cause = next((problem.cause for problem in quality.problems if problem.kind != "too_short"), "")
    note = cause[:1].lower() + cause[1:]
    if quality.usable is None:
        return source(recording, note=note, is_unfit=bool(note))
    if note and quality.usable.sample_count < recording.sample_count:
        note += "; only {:.3g} to {:.3g} s is used".format(*quality.span_s)
    measure = partial(checked.measured, quality.span_s)
    return source(quality.usable, note=note, supply_hz=quality.supply_hz, measure=measure)
