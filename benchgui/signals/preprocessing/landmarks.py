"""Noticing that two sessions share samples: a copy, or overlapping pieces of one recording."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import FloatArray

_RUN_DOUBLINGS = 6
_ONE_IN = 256
_MIN_SHARED = 0.1
_MIXER = np.uint32(0x9E3779B1)
_OUTLINE_POINTS = 64
# Above the rounding of four digits or of 16 bits, and below what probes and mains let two takes agree to.
_ROUNDING_SHARE = 4e-4


class Landmarks(NamedTuple):
    hashes: NDArray[np.uint64]
    """Of some runs of 64 samples, picked by their content so that a shifted copy picks the same."""
    outline: FloatArray
    """Sizes of some samples, as a unit vector. A whole copy keeps it, whatever its format or factor."""


def landmarks(signal: FloatArray) -> Landmarks:
    singles = signal.astype(np.float32)
    hashes = halves = singles.view(np.uint32)
    for doubling in range(_RUN_DOUBLINGS):
        mixed = hashes[: -(1 << doubling)] * _MIXER
        mixed ^= mixed >> 15
        hashes, halves = np.add(mixed, hashes[1 << doubling :], out=mixed), hashes
    places = np.flatnonzero(hashes * _MIXER < 2**32 // _ONE_IN)
    places = places[hashes[places] > 0]
    # With the hash of its first half, a run is told among millions.
    picked = np.column_stack([hashes[places], halves[places]]).view(np.uint64)
    # One more for the whole signal, which may be too short or too regular to have any other.
    picked = np.unique(np.append(picked, np.uint64(zlib.crc32(singles.data))))
    # At random, since even steps could all fall on one phase of the supply.
    sizes = np.abs(signal[np.random.default_rng(len(signal)).integers(len(signal), size=_OUTLINE_POINTS)])
    return Landmarks(picked, sizes / (np.linalg.norm(sizes) or 1))


def overlapping(all_landmarks: Sequence[Landmarks | None]) -> set[tuple[int, int]]:
    """The pairs of signals, by index, that are the same but for rounding, or that share samples."""
    from scipy.spatial import KDTree

    rows = [row for row, marks in enumerate(all_landmarks) if marks]
    if not rows:
        return set()
    hashes, outlines = zip(*filter(None, all_landmarks), strict=True)
    pairs = [*KDTree(outlines).query_pairs(_ROUNDING_SHARE), *_sharing(hashes)]
    return {(rows[first], rows[second]) for first, second in pairs}


def _sharing(hashes: Sequence[NDArray[np.uint64]]) -> Iterator[tuple[int, int]]:
    """The pairs of which the shorter has a tenth or more in common with the other."""
    owners = np.repeat(np.arange(len(hashes)), [len(marks) for marks in hashes])
    _, marks, counts = np.unique(np.concatenate(hashes), return_inverse=True, return_counts=True)
    repeated = counts[marks] > 1
    sharers = defaultdict(list)
    for mark, owner in zip(marks[repeated].tolist(), owners[repeated].tolist(), strict=True):
        sharers[mark].append(owner)
    shared: Counter[tuple[int, int]] = Counter()
    for members, count in Counter(map(tuple, sharers.values())).items():
        shared.update(dict.fromkeys(combinations(members, 2), count))
    for (first, second), count in shared.items():
        if count >= _MIN_SHARED * min(len(hashes[first]), len(hashes[second])):
            yield first, second
