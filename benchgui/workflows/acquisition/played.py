"""Saving samples that a source has already delivered, without a take."""

from datetime import timedelta

import numpy as np

from benchgui.domain import Description, InputError, Progress, Segment, Session, no_progress
from benchgui.project import Project
from benchgui.workflows.acquisition.engine import Acquisition
from benchgui.workflows.acquisition.records import refuse_saved_record


def save_played(
    acquisition: Acquisition, project: Project, description: Description, progress: Progress = no_progress
) -> Session:
    """Save what a replay has played, or the record that a recorder holds. Skipped parts become gaps."""
    held = acquisition.source.held()
    if held is None:
        raise InputError("there is nothing to save yet")
    stream, stretches = held.stream, held.stretches
    refuse_saved_record(project, stream, stretches[0][1].shape[1])
    first_s = stretches[0][0]
    return project.add(
        np.concatenate([raw for _, raw in stretches], axis=1) if stretches[1:] else stretches[0][1],
        stream.rate_hz,
        acquisition.profile.calibration(stream),
        acquisition.described(description),
        stream.provenance,
        held.started_at and held.started_at + timedelta(seconds=first_s),
        progress,
        segments=[Segment(at_s - first_s, raw.shape[1]) for at_s, raw in stretches],
    )
