"""The last minute of samples without a gap, stored so that drawing and analysis cost the same at any rate."""

import copy
import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchgui.domain import Calibration, Channel, FloatArray, Recording
from benchgui.instruments import RawArray, Stream
from benchgui.signals.calibration import calibrate
from benchgui.signals.decimation import USABLE_BAND, Decimator, Groups
from benchgui.signals.thinning import bin_extremes, interleaved
from benchgui.workflows.live.series import Tail

HISTORY_S = 64.0
_READING_S = 4.0
_MIN_ANALYSIS_RATE_HZ = 12_500
_FAN = 8
_MAX_BINS_A_LEVEL = 2**18
_COARSEST_BINS = 2**14
_MIN_BINS_A_COLUMN = 2
_MAX_SAMPLES_A_COLUMN = 4
"""Up to this density, draw the samples themselves: a min/max envelope would show steps."""
_SAMPLES_AT_A_TIME = 2**16


@dataclass(frozen=True, eq=False)
class Traces:
    """Lines to draw, in physical units, against the time before the newest sample."""

    channels: tuple[Channel, ...]
    time_s: FloatArray
    values: FloatArray
    """Shape (channels, points): the samples, or each column's lowest and highest."""
    simulated: bool


class History:
    """Holds a decimated copy for analysis, and a pyramid of extremes for drawing. Safe from any thread.

    Level 0 is the samples. Each level above holds the lowest and highest of eight bins of the one below.
    """

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        inputs, rate_hz = len(stream.inputs), stream.rate_hz
        self._decimator = Decimator(inputs, max(1, int(rate_hz / _MIN_ANALYSIS_RATE_HZ)))
        self._decimated = Tail(inputs, math.ceil(HISTORY_S * self.analysis_rate_hz))
        self._steady_from = 0
        samples = math.ceil(HISTORY_S * rate_hz)
        depth = max(1, math.ceil(math.log(samples / _COARSEST_BINS, _FAN)))
        # Above level 0, the rows are the highest values and then the lowest.
        self._levels = [
            Tail(2 * inputs if level else inputs, min(samples // _FAN**level + 1, _MAX_BINS_A_LEVEL))
            for level in range(depth + 1)
        ]
        self._groups = [Groups(2 * inputs if level else inputs, _FAN) for level in range(depth)]
        self._lock = threading.Lock()

    @property
    def count(self) -> int:
        return self._levels[0].count

    @property
    def analysis_rate_hz(self) -> float:
        return self.stream.rate_hz / self._decimator.step

    @property
    def highest_hz(self) -> float:
        """The highest frequency at which a spectrum of `latest` is valid."""
        return self.analysis_rate_hz * (0.5 if self._decimator.step == 1 else USABLE_BAND)

    def extend(self, raw: RawArray) -> None:
        """Call it from one thread only. A long block is added in pieces, so that readers wait less."""
        inputs = len(raw)
        for start in range(0, raw.shape[1], _SAMPLES_AT_A_TIME):
            added = [raw[:, start : start + _SAMPLES_AT_A_TIME]]
            decimated = self._decimator.of(added[0])
            for groups in self._groups:
                # With each group's members in rows, NumPy compares long runs rather than runs of eight.
                members = np.ascontiguousarray(groups.of(added[-1]).transpose(2, 0, 1))
                highest, lowest = np.fmax.reduce(members[:, :inputs]), np.fmin.reduce(members[:, -inputs:])
                added.append(np.concatenate([highest, lowest]))
            with self._lock:
                self._decimated.extend(decimated)
                for level, columns in zip(self._levels, added, strict=True):
                    level.extend(columns)

    def mark_change(self, settle_s: float) -> None:
        """Note that the bench has changed, so that analyses can leave out the earlier samples."""
        self._steady_from = self._decimated.count + round(settle_s * self.analysis_rate_hz)

    def frozen(self) -> "History":
        """Return a copy that no longer changes. Call it from the thread that calls `extend`."""
        still = copy.copy(self)
        still._decimated, still._levels = copy.deepcopy((self._decimated, self._levels))
        still._lock = threading.Lock()
        return still

    def held(self) -> tuple[int, int]:
        """Return the range (first, stop) of analysis samples that stay readable for a few more seconds."""
        stop = self._decimated.count
        return max(0, stop - round((HISTORY_S - _READING_S) * self.analysis_rate_hz)), stop

    def latest(self, seconds: float, calibration: Calibration, *, since_change: bool = False) -> Recording:
        """Up to `seconds` of the newest samples at the analysis rate."""
        stop = self._decimated.count
        first = max(stop - round(seconds * self.analysis_rate_hz), self._steady_from * since_change)
        return self.between(first, stop, range(len(calibration.probes)), calibration)

    def between(self, first: int, stop: int, rows: Sequence[int], calibration: Calibration) -> Recording:
        """Samples at the analysis rate, of some channels. `calibration` is of those channels alone."""
        with self._lock:
            raw = self._decimated.between(first, stop)[list(rows)]
        origin = self.stream.provenance
        return calibrate(
            raw, self.analysis_rate_hz, calibration, source=origin.source, simulated=origin.simulated
        )

    def traces(
        self, range_s: tuple[float, float], columns: int, calibration: Calibration, lag_s: float = 0.0
    ) -> Traces:
        """Return the lines between two times, in about `columns` columns.

        Time 0 is `lag_s` before the newest sample.
        """
        rate_hz = self.stream.rate_hz
        with self._lock:
            now = self.count - 1 - lag_s * rate_hz
            first, stop = (now + time_s * rate_hz for time_s in range_s)
            positions, values = self._between(first, stop, max(stop - first, 1) / max(columns, 1))
        probes = calibration.corrected_probes
        return Traces(
            tuple(probe.channel for probe in probes),
            (positions - now) / rate_hz,
            np.array([probe.physical(row) for probe, row in zip(probes, values, strict=True)]),
            self.stream.provenance.simulated,
        )

    def _between(self, first: float, stop: float, column: float) -> tuple[FloatArray, FloatArray]:
        depth = int(math.log(max(1, column / _MIN_BINS_A_COLUMN), _FAN))
        while depth < len(self._levels) and self._levels[depth].first * _FAN**depth > max(first, 0):
            depth += 1
        depth = min(depth, len(self._levels) - 1)
        level, step, inputs = self._levels[depth], _FAN**depth, len(self.stream.inputs)
        if depth == 0 and column < _MAX_SAMPLES_A_COLUMN:
            start = max(level.first, math.floor(first))
            samples = level.between(start, math.ceil(stop) + 1).copy()
            return np.arange(samples.shape[1], dtype=float) + start, samples
        # Columns are fixed to the samples, not to the screen, so they keep their shape as they scroll.
        bins = max(1.0, column / step)
        numbers = np.arange(max(first / step, level.first) // bins, min(stop / step, level.count) // bins + 2)
        edges = (numbers * bins).astype(np.intp).clip(level.first, level.count)
        filled = edges[1:] > edges[:-1]
        if not filled.any():
            return np.empty(0), np.empty((inputs, 0))
        lowest, highest = bin_extremes(level.between(edges[0], edges[-1]), edges[:-1][filled] - edges[0])
        # Evenly spaced, though the edges fall on whole bins: unevenness would show as empty stripes.
        centres = (numbers[:-1][filled] + 0.5) * (bins * step) - step / 2
        return np.repeat(centres, 2), interleaved(lowest[-inputs:], highest[:inputs])
