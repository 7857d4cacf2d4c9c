"""Lines that the supply or the instrument put in the current, and no fault of the motor."""

from benchgui.diagnosis import thresholds
from benchgui.diagnosis.electrical import Electrical
from benchgui.diagnosis.lines import Line, Lines

_CROWD = 24  # A bearing's defect makes a dozen lines at most.


def is_harmonic(line: Line, lines: Lines, supply_hz: float) -> bool:
    """A harmonic of the supply, or the skirt of one."""
    harmonic_hz = supply_hz * round(line.hz / supply_hz)
    bins = abs(line.hz - harmonic_hz) / lines.bin_hz
    return bins < 1.5 or line.amplitude < lines.near(harmonic_hz).amplitude / bins**3


def alias_level(electrical: Electrical) -> float:
    """The strongest of many lines between the low harmonics, where a motor puts few; else zero."""
    count, least = thresholds.ALIASES
    strays = _strays(electrical, 8 * electrical.supply_hz, least, most=12)
    return strays[0].amplitude if len(strays) >= count else 0.0


def is_one_of_a_crowd(electrical: Electrical, amplitude: float) -> bool:
    """A coarse converter scatters lines of one size all over the spectrum."""
    return len(_strays(electrical, electrical.current_lines.top_hz, amplitude / 2, most=4 * _CROWD)) >= _CROWD


def _strays(electrical: Electrical, high_hz: float, least: float, most: int) -> list[Line]:
    lines, supply_hz = electrical.current_lines, electrical.supply_hz
    found = lines.peaks(1.5 * supply_hz, high_hz, least, most)
    return [line for line in found if not is_harmonic(line, lines, supply_hz)]
