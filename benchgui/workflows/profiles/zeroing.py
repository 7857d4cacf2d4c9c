"""Setting a channel's offset so that what it measures now reads as zero."""

import time
from collections.abc import Iterable
from contextlib import closing

import numpy as np
from msgspec.structs import replace

from benchgui.domain import DeviceError, InputError, Progress, no_progress
from benchgui.instruments import Block, RawArray, Stream, open_source
from benchgui.workflows.profiles.profile import Profile

ZERO_OVER_S = 1.0
_WAIT_S = 15.0


def sample_inputs(profile: Profile, progress: Progress = no_progress) -> Block:
    """Open the source briefly and return samples for zeroing. A recorder gives its stored record."""
    with closing(open_source(profile.source, profile.rate_hz, profile.motor)) as source:
        blocks: list[Block] = []
        deadline, done = time.monotonic() + _WAIT_S, 0.0
        while done < 1 and time.monotonic() < deadline:
            progress(done, "Taking a zero")
            if block := source.read():
                blocks.append(block)
                seconds = sum(one.raw.shape[1] for one in blocks) / block.stream.rate_hz
                done = seconds / ZERO_OVER_S if block.stream.continuous and not block.last else 1.0
    if not blocks:
        raise DeviceError(f"{source.stream.provenance.source} gave no samples to take a zero from")
    return Block(blocks[-1].stream, np.concatenate([one.raw for one in blocks], axis=1))


def zeroed(profile: Profile, stream: Stream, samples: RawArray, rows: Iterable[int]) -> Profile:
    """Return the profile with offsets that make the mean of these samples zero on the given inputs."""
    probes = list(profile.probes_for(stream))
    for row in rows:
        raw = samples[row]
        if len(raw) < 3 or not np.isfinite(raw).all():
            raise InputError(f"{stream.inputs[row].name} has no samples to take a zero from")
        # Taper, so that a partial cycle of hum or of motor current does not bias the mean.
        mean = np.average(raw, weights=np.hanning(len(raw)))
        unshifted = replace(probes[row], offset=0.0).in_own_unit(profile.input_of(probes[row], stream, row))
        probes[row] = replace(probes[row], offset=float(f"{-unshifted.physical(mean):.6g}"))
    return replace(profile, probes=tuple(probes))


def rows_named(profile: Profile, stream: Stream, names: Iterable[str]) -> list[int]:
    """Return the row numbers of the channels with these roles or names."""
    probes = replace(profile, corrections=()).calibration(stream).probes
    rows = []
    for name in names:
        found = [row for row, one in enumerate(probes) if name.lower() in (one.role, one.name.lower())]
        if not found:
            known = ", ".join(one.role or one.name for one in probes)
            raise InputError(f"there is no channel {name} to zero; choose among {known}")
        rows += found
    return rows
