"""Reading lines, and the noise around them, off a spectrum that was taken with a Hann window."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchgui.domain import FloatArray
from benchgui.signals.spectrum import peak_offset

CLEAR_SNR = 4.0
"""12 dB above the median noise, which Gaussian noise passes in one bin of 65,000."""
SEARCH_SNR = 5.6
"""15 dB, for the best of hundreds of bins, where the noise is itself only estimated."""

_HANN_BANDWIDTH_BINS = 1.5
# The lower tercile ignores the lines among the noise; the factor makes it the median of Rayleigh noise.
_TERCILE_TO_MEDIAN = 1.28


class Line(NamedTuple):
    hz: float
    amplitude: float
    floor: float
    at: int
    """Its index in the spectrum."""

    @property
    def clear(self) -> bool:
        return self.amplitude > CLEAR_SNR * self.floor

    @property
    def stands_out(self) -> bool:
        """Even as the best of a search through many bins."""
        return self.amplitude > SEARCH_SNR * self.floor


@dataclass(frozen=True, eq=False)
class Lines:
    """An amplitude spectrum from 0 Hz in even steps."""

    amplitudes: FloatArray
    step_hz: float
    bin_hz: float
    """One over the record's length; more than `step_hz` if the spectrum was padded."""
    floor_bins: int = 31
    """The noise is taken over this many: few where it slopes, more where it is flat."""

    @property
    def frequencies_hz(self) -> FloatArray:
        return np.arange(len(self.amplitudes)) * self.step_hz

    @property
    def top_hz(self) -> float:
        return (len(self.amplitudes) - 2) * self.step_hz

    def index(self, hz: float) -> int:
        return min(max(round(hz / self.step_hz), 1), len(self.amplitudes) - 2)

    def floor(self, hz: float) -> float:
        """The median noise near this frequency."""
        stride = round(self.bin_hz / self.step_hz)
        first = max(stride, self.index(hz) - self.floor_bins // 2 * stride)
        first = max(0, min(first, len(self.amplitudes) - self.floor_bins * stride))
        around = self.amplitudes[first : first + self.floor_bins * stride : stride].copy()
        around.sort()
        return float(around[len(around) // 3]) * _TERCILE_TO_MEDIAN

    def at(self, hz: float) -> Line:
        return self._line(self.index(hz))

    def highest(self, low_hz: float, high_hz: float) -> Line:
        """The highest point of a band, be it a line or noise."""
        first = self.index(low_hz)
        return self._line(first + int(self.amplitudes[first : max(first, self.index(high_hz)) + 1].argmax()))

    def near(self, hz: float, tolerance_hz: float = 0.0) -> Line:
        reach_hz = tolerance_hz + self.bin_hz / 2
        return self.highest(hz - reach_hz, hz + reach_hz)

    def gathered(self, low_hz: float, high_hz: float) -> float:
        """The amplitude of one line with all the power that a band has above the noise."""
        band = self.amplitudes[self.index(low_hz) : self.index(high_hz) + 1]
        power = float(band @ band) - 1.44 * len(band) * self.floor((low_hz + high_hz) / 2) ** 2
        return (max(power, 0.0) * self.step_hz / self.bin_hz / _HANN_BANDWIDTH_BINS) ** 0.5

    def peaks(self, low_hz: float, high_hz: float, least: float = 0.0, most: int = 12) -> list[Line]:
        """The strongest local maxima of a band that stand clear of the noise, strongest first."""
        if low_hz > min(high_hz, self.top_hz):
            return []
        first, last = self.index(low_hz), self.index(high_hz)
        band = self.amplitudes[first - 1 : last + 2]
        middle = band[1:-1]
        tops = first + ((middle > band[:-2]) & (middle >= np.maximum(band[2:], least))).nonzero()[0]
        strongest = tops[(-self.amplitudes[tops]).argsort()[:most]]
        # The noise is nowhere far below that at the band's quieter end, which spares most of the work.
        quietest = min(self.floor(hz) for hz in (low_hz, high_hz)) if len(strongest) > 2 else 0.0
        lines: list[Line] = []
        for at in strongest[self.amplitudes[strongest] > 0.75 * CLEAR_SNR * quietest].tolist():
            if (line := self._line(at)).clear and not any(self.is_skirt(line, other) for other in lines):
                lines.append(line)
        return lines

    def is_skirt(self, line: Line, of: Line) -> bool:
        """Whether it is no more than the window's leakage from a stronger line."""
        bins = abs(line.hz - of.hz) / self.bin_hz
        return line.amplitude * max(bins, 1.0) ** 3 < 0.6 * of.amplitude

    def _line(self, at: int) -> Line:
        before, top, after = self.amplitudes[at - 1 : at + 2].tolist()
        offset = peak_offset(before, top, after) if top >= max(before, after) else 0.0
        # Hann reads a line low by this much when it falls between two points.
        away = offset * self.step_hz / self.bin_hz
        hz = (at + offset) * self.step_hz
        return Line(hz, top * (1 + 0.7 * away**2), self.floor(hz), at)
