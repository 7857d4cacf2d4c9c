"""Noticing that a motor which was running has stopped."""

import math

import numpy as np

from benchgui.domain import CURRENTS, FloatArray
from benchgui.instruments import Block
from benchgui.workflows.profiles import Profile

_WINDOW_S = 0.2
_WINDOWS_STOPPED = 2
_MAX_RATE_HZ = 20_000
# Fractions of the highest current seen. No-load current is over 2 % even of the starting current.
_STOPPED_SHARE = 0.015
_STOPPED_SHARE_IF_NOISE = 0.25
_MIN_SINE_SHARE = 0.5
_LOBE_BINS = 2


class TripDetector:
    """Compares the current with its earlier level, so it needs no nameplate and no probe factor."""

    def __init__(self) -> None:
        self.stopped = False
        """Whether the current has collapsed and not come back. False for a motor that never ran."""
        self._rows: list[int] = []
        self._rest = np.empty((0, 0), np.float32)
        self._running_level = 0.0
        self._windows_stopped = 0

    def feed(self, block: Block, profile: Profile) -> None:
        rows = [row for row, probe in enumerate(profile.probes_for(block.stream)) if probe.role in CURRENTS]
        if rows != self._rows:
            self._rows, self._running_level, self.stopped = rows, 0.0, False
            self._rest = np.empty((len(rows), 0), np.float32)
        if not rows:
            return
        stride = math.ceil(block.stream.rate_hz / _MAX_RATE_HZ)
        length = round(_WINDOW_S * block.stream.rate_hz / stride) or 1
        samples = np.concatenate([self._rest, block.raw[rows, ::stride]], axis=1)
        whole = samples.shape[1] // length * length
        for start in range(0, whole, length):
            self._judge(np.nan_to_num(samples[:, start : start + length]))
        self._rest = samples[:, whole:]

    def _judge(self, window: FloatArray) -> None:
        """Use the strongest phase, so that one probe falling off does not count as a trip."""
        levels = window.std(axis=1)
        level, strongest = float(levels.max()), window[levels.argmax()]
        if level > self._running_level and _is_sine(strongest):
            self._running_level = level
        collapsed = level < _STOPPED_SHARE * self._running_level or (
            level < _STOPPED_SHARE_IF_NOISE * self._running_level and not _is_sine(strongest)
        )
        self._windows_stopped = self._windows_stopped + 1 if collapsed else 0
        self.stopped = self._windows_stopped >= _WINDOWS_STOPPED


def _is_sine(signal: FloatArray) -> bool:
    power = np.abs(np.fft.rfft((signal - signal.mean()) * np.hanning(len(signal)))) ** 2
    peak = int(power.argmax())
    return bool(
        power[max(0, peak - _LOBE_BINS) : peak + _LOBE_BINS + 1].sum() > _MIN_SINE_SHARE * power.sum()
    )
