"""The steps of a recipe, and running them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchgui.domain import FloatArray, StudyError
from benchgui.signals.preprocessing.curves import Curves, Frame, Stage
from benchgui.signals.preprocessing.recipe import Cycle, Recipe, Signature
from benchgui.signals.preprocessing.sampling import even_grid, mean_power_spectrum, sample_at
from benchgui.signals.preprocessing.source import Source
from benchgui.signals.spectrum import decibels, fast_length

# On an axis scaled by the supply frequency, there is a point for each bin of a record at this frequency.
_FINEST_SUPPLY_HZ = 60.0
_FEWEST_POINTS = 4


@dataclass(frozen=True, eq=False)
class _Wave:
    """A signal in time. Steps narrow the part `kept`; the samples around it serve interpolation."""

    samples: FloatArray
    rate_hz: float
    name: str
    unit: str
    start_s: float = 0.0
    """The instant of `samples` that is the curve's time zero."""
    length_s: float = math.inf

    @property
    def span(self) -> slice:
        first = math.ceil(self.start_s * self.rate_hz - 1e-9)
        return slice(first, round(min(first + self.length_s * self.rate_hz, len(self.samples))))

    @property
    def kept(self) -> FloatArray:
        return self.samples[self.span]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})"

    def as_curve(self) -> Curves:
        times_s = even_grid(1 / self.rate_hz, self.span.start, self.span.stop)
        return Curves(times_s - self.start_s if self.start_s else times_s, self.kept, "Time (s)", self.label)


def preprocess(source: Source, recipe: Recipe, frame: Frame) -> Curves:
    """The recording's curve. Those of one frame share their grid as far as the shortest of them reaches."""
    *_, (_, _, result) = _run(source, recipe, frame)
    curve = _as_curve(result)
    if len(curve.grid) < _FEWEST_POINTS:
        raise StudyError(f"the recipe leaves under {_FEWEST_POINTS} points; lengthen it or widen its band")
    return curve


def trace(source: Source, recipe: Recipe, frame: Frame) -> tuple[Stage, ...]:
    """Each step that the recipe takes, with what went in and what came out."""
    first = source.current_role if recipe.signal.endswith("power") else recipe.signal
    before = _chosen(source, first).as_curve()
    stages = []
    for step, title, result in _run(source, recipe, frame):
        stages.append(Stage(step, title, before, _as_curve(result)))
        before = stages[-1].after
    return tuple(stages)


def _run(clean: Source, recipe: Recipe, frame: Frame) -> Iterator[tuple[str, str, _Wave | Curves]]:
    source = clean.with_noise(recipe.noise)
    wave = _chosen(clean, recipe.signal)
    yield "signal", wave.name, wave
    if recipe.noise:
        wave = _chosen(source, recipe.signal)
        yield "noise", f"Noise at {recipe.noise.snr_db:g} dB SNR", wave
    if recipe.align:
        wave = replace(wave, start_s=_first_rising_crossing_s(source))
        yield "align", "Alignment", wave
    if recipe.scale != "none":
        wave = _SCALINGS[recipe.scale](wave)
        yield "scale", "Scaling", wave
    if recipe.length_s:
        wave = _shortened(wave, recipe.length_s)
    stays_in_time = not (recipe.cycle or recipe.signature)
    if stays_in_time:
        wave = _resampled(wave, frame.rate_hz)
    if recipe.length_s:
        yield "length_s", "Length", wave
    elif stays_in_time and (recipe.align or source.rate_hz != frame.rate_hz):
        yield "length_s", "Common grid", wave
    if recipe.derivative:
        wave = _differentiated(wave)
        yield "derivative", "Derivative", wave
    if recipe.cycle:
        title = "Mean synchronised cycle" if recipe.cycle.average else "Synchronised cycle"
        yield "cycle", title, _synchronised(wave, source, recipe.cycle)
    if recipe.signature:
        duration_s = recipe.length_s or frame.duration_s
        yield "signature", "Signature", _signature(wave, source, recipe.signature, duration_s)


def _as_curve(result: _Wave | Curves) -> Curves:
    return result.as_curve() if isinstance(result, _Wave) else result


def _chosen(source: Source, signal: str) -> _Wave:
    samples, name, unit = source.signal(signal)
    return _Wave(samples, source.rate_hz, name, unit)


def _cycle_starts(source: Source, start_s: float, stop_s: float) -> range:
    """The numbers k of the rising zero crossings of the fundamental, at phase (k - 1/4) turns."""
    first, last = source.supply.phase_at([start_s, stop_s]) / math.tau + 0.25
    return range(math.ceil(first - 1e-6), math.floor(last) + 1)


def _first_rising_crossing_s(source: Source) -> float:
    """Noise and ripple cross zero many times, so the crossing nearest to the fundamental's is taken."""
    current = source.channel(source.current_role)
    turns = _cycle_starts(source, 0, len(current) / source.rate_hz)[0] - 0.25
    expected, next_cycle = source.supply.time_at(math.tau * (turns + np.arange(2))) * source.rate_hz
    period = next_cycle - expected
    whole_cycles = round(len(current) // period * period)
    start = current[: math.ceil(next_cycle + period / 2)] - current[:whole_cycles].mean()
    before = np.flatnonzero((start[:-1] <= 0) & (start[1:] > 0))
    if not len(before):
        raise StudyError("its current does not cross zero at the start; the motor must be running steadily")
    crossings = before + start[before] / (start[before] - start[before + 1])
    return float(crossings[np.argmin(np.abs(crossings - expected))] / source.rate_hz)


def _onto_unit_range(wave: _Wave) -> _Wave:
    low, high = float(wave.kept.min()), float(wave.kept.max())
    return _scaled(wave, (high + low) / 2, (high - low) / 2)


def _by_rms(wave: _Wave) -> _Wave:
    return _scaled(wave, 0.0, math.sqrt(wave.kept @ wave.kept / len(wave.kept)))


def _scaled(wave: _Wave, centre: float, size: float) -> _Wave:
    if size == 0:
        raise StudyError(f"its {wave.name.lower()} is constant; a signal from a running motor is needed")
    return replace(wave, samples=(wave.samples - centre) / size, unit="p.u.")


_SCALINGS: dict[str, Callable[[_Wave], _Wave]] = {"range": _onto_unit_range, "rms": _by_rms}


def _shortened(wave: _Wave, length_s: float) -> _Wave:
    if len(wave.kept) < round(length_s * wave.rate_hz):
        has_s = len(wave.kept) / wave.rate_hz
        raise StudyError(f"the recipe keeps {length_s:g} s, and it has only {has_s:.4g} s to keep")
    if round(length_s * wave.rate_hz) < _FEWEST_POINTS:
        raise StudyError(f"{length_s:g} s is fewer than {_FEWEST_POINTS} samples; lengthen the recipe")
    return replace(wave, length_s=length_s)


def _resampled(wave: _Wave, rate_hz: float) -> _Wave:
    if wave.start_s == 0 and rate_hz == wave.rate_hz:
        return replace(wave, samples=wave.kept)
    available = math.floor(((len(wave.samples) - 1) / wave.rate_hz - wave.start_s) * rate_hz) + 1
    count = available if math.isinf(wave.length_s) else max(2, round(wave.length_s * rate_hz))
    samples = sample_at(wave.samples, (wave.start_s + np.arange(count) / rate_hz) * wave.rate_hz)
    return _Wave(samples, rate_hz, wave.name, wave.unit)


def _differentiated(wave: _Wave) -> _Wave:
    if len(wave.samples) < _FEWEST_POINTS:
        raise StudyError(f"a derivative needs at least {_FEWEST_POINTS} points; lengthen the recipe")
    slopes = np.gradient(wave.samples, 1 / wave.rate_hz, edge_order=2)
    return replace(wave, samples=slopes, name=f"{wave.name}, derivative", unit=f"{wave.unit}/s")


def _synchronised(wave: _Wave, source: Source, cycle: Cycle) -> Curves:
    starts = _cycle_starts(source, wave.start_s, (wave.span.stop - 1) / wave.rate_hz)
    count = len(starts) - 1 if cycle.average else min(1, len(starts) - 1)
    if count < 1:
        raise StudyError("the length kept holds no whole supply cycle; lengthen the recipe")
    turns = starts[0] - 0.25 + np.arange(count * cycle.points) / cycle.points
    samples = sample_at(wave.samples, source.supply.time_at(math.tau * turns) * wave.rate_hz)
    angles = even_grid(360 / cycle.points, 0, cycle.points)
    return Curves(angles, samples.reshape(count, -1).mean(axis=0), "Supply angle (°)", wave.label)


def _signature(wave: _Wave, source: Source, signature: Signature, duration_s: float) -> Curves:
    length = round(duration_s * wave.rate_hz)
    on_own_bins = not signature.per_supply and fast_length(min(length, len(wave.kept))) == length
    axis, powers = mean_power_spectrum(
        wave.kept,
        wave.rate_hz,
        duration_s,
        "hann" if signature.window == "hann" else "rectangular",
        padding=1 if on_own_bins else 3,
    )
    if not signature.remove_mean:
        powers[0] = wave.kept.mean() ** 2
    step, x_label = 1 / duration_s, "Frequency (Hz)"
    if signature.per_supply:
        axis = axis / source.supply.mean_hz
        step, x_label = step / _FINEST_SUPPLY_HZ, "Frequency / supply frequency"
    reach = min(axis[-1], signature.high or math.inf)
    grid = even_grid(step, math.ceil(signature.low / step - 1e-6), math.floor(reach / step + 1e-6) + 1)
    amplitudes = np.sqrt(np.interp(grid, axis, powers))
    if signature.decibels:
        levels_db = np.maximum(decibels(amplitudes), signature.floor_db)
        return Curves(grid, levels_db, x_label, f"{wave.name} (dB re 1 {wave.unit})")
    return Curves(grid, amplitudes, x_label, f"{wave.name}, amplitude ({wave.unit})")
