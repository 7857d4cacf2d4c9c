"""Defects of a rolling bearing from pairs of lines at f ± BPFO, BPFI, twice BSF or FTF in the current."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from benchgui.diagnosis import limits
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.detectors import causes
from benchgui.diagnosis.evidence import EvidenceView
from benchgui.diagnosis.observation import Cause, Observation, Obstacle
from benchgui.diagnosis.result import Zone
from benchgui.diagnosis.spectra import db, marked
from benchgui.signals.estimates import Bounds
from benchgui.signals.lines import Line
from benchgui.signals.slip import folded_harmonics_hz, is_harmonic

_SKID = 0.01  # Rolling elements slip, so their frequencies are known only this well.
_MAX_SPEED_ERROR = 0.04
_PASSBAND = 0.85  # Of half the sample rate. An anti-alias filter takes what lies higher.
_MAX_TURNS = 8
_USUAL_BARS = 44
_CROWD = 24  # A defect makes a dozen lines at most; a coarse converter scatters many more of one size.


def detect(case: Case) -> Iterator[Observation | Obstacle]:
    measured = case.measured
    if not case.motor.bearings:
        yield Obstacle(Zone.BEARINGS, Cause.NO_GEOMETRY)
        return
    shaft, *other_poles = causes.shaft_bands_hz(measured)
    if other_poles or shaft.low < (1 - _MAX_SPEED_ERROR) * shaft.high:
        yield Obstacle(Zone.BEARINGS, Cause.SPEED_UNKNOWN)
        return
    for bearing in dict.fromkeys(case.motor.bearings.values()):
        for part, order in bearing.defect_orders().items():
            band = shaft.times(Bounds.within_factor(order, 1 + _SKID))
            if measured.supply_hz + band.high < _PASSBAND * measured.spectrum.top_hz:
                yield _observation(case, shaft, part, band)
    yield Obstacle(Zone.BEARINGS, Cause.NO_BEARING_LINES)


def _observation(case: Case, shaft: Bounds, part: str, band: Bounds) -> Observation:
    """Of the strongest pair that nothing else explains, or else of the noise, for a later record to meet."""
    lines, supply_hz = case.measured.spectrum, case.measured.supply_hz
    least = 10 ** (case.lowest_limit(limits.BEARING_LINES) / 20)
    uppers = lines.peaks(
        supply_hz + band.low - lines.bin_hz / 2, supply_hz + band.high + lines.bin_hz / 2, least, 4
    )
    pairs = ((lines.near(abs(2 * supply_hz - upper.hz)), upper) for upper in uppers)
    own = next((pair for pair in pairs if pair[0].clear and not _has_other_cause(case, shaft, *pair)), None)
    pair = own or [lines.at(abs(supply_hz + side * band.value)) for side in (-1, 1)]
    weaker, stronger = sorted(pair, key=lambda line: line.amplitude)
    level_db, name = db(weaker.amplitude if own else weaker.floor), part.replace("_", " ")
    return Observation(
        limit=replace(
            limits.BEARING_LINES, key=f"bearing_{name.replace(' ', '_')}", title=f"Bearing, {name}"
        ),
        level=Bounds(level_db if own else -math.inf, level_db, level_db),
        allowance=0.0 if own else math.inf,
        frequency_hz=stronger.hz,
        level_db=db(stronger.amplitude),
        lines=tuple(
            marked(line, EvidenceView.CURRENT, f"f {sign} {name}", bool(own) and line is weaker)
            for line, sign in zip(pair, "−+", strict=True)
        ),
        details={"part": name.replace(" ", "_")},
    )


def _has_other_cause(case: Case, shaft: Bounds, lower: Line, upper: Line) -> bool:
    measured = case.measured
    lines, supply_hz, offset_hz = measured.spectrum, measured.supply_hz, upper.hz - measured.supply_hz
    amplitude, ripples = min(lower.amplitude, upper.amplitude), case.ripple.both_sides
    if abs(offset_hz - supply_hz * round(offset_hz / supply_hz)) < 2 * lines.bin_hz:
        return True
    folded_hz = folded_harmonics_hz(supply_hz, measured.recording.rate_hz)
    if np.any(np.abs(folded_hz[:, None] - (lower.hz, upper.hz)) < 2 * lines.bin_hz):
        return True
    # The shaft modulates each odd harmonic, and these lie at even multiples of f from the fundamental.
    # An uneven cage or a swinging load puts a comb around each of the shaft's lines.
    turns = np.arange(-_MAX_TURNS, _MAX_TURNS + 1)[:, None]
    slow = ripples.peaks(2 * ripples.bin_hz, shaft.low / 3, 3 * amplitude, most=1)
    places_hz = np.r_[supply_hz * np.arange(0, 9, 2), *(line.hz * np.arange(-6, 7) for line in slow)]
    misses_hz = np.abs(np.abs(turns * shaft.value + places_hz) - offset_hz)
    if np.any(misses_hz < np.abs(turns) * shaft.width / 2 + lines.bin_hz):
        return True
    strays = lines.peaks(1.5 * supply_hz, lines.top_hz, amplitude / 2, most=4 * _CROWD)
    if sum(not is_harmonic(line, lines, supply_hz) for line in strays) >= _CROWD:
        return True
    # The cage turns as slowly as a load swings, as the supply flickers, and as a light rotor rings.
    # Slot harmonics are such a pair too, and fold to anywhere if the rate is too low for them.
    may_fold = 2 * (case.motor.rotor_bars or _USUAL_BARS) * shaft.high > measured.recording.rate_hz
    return (offset_hz < ripples.top_hz or may_fold) and not causes.strikes(measured, offset_hz)
