"""The steps of a recipe, and running them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchgui.domain import FloatArray, StudyError
from benchgui.signals.derived import OPERATIONS
from benchgui.signals.filters import filtered
from benchgui.signals.preprocessing.curves import Curves, Frame, Stage
from benchgui.signals.preprocessing.recipe import Cycle, Recipe, Signature
from benchgui.signals.preprocessing.registration import registered
from benchgui.signals.preprocessing.sampling import even_grid, mean_power_spectrum, sample_at
from benchgui.signals.preprocessing.source import PreparedRecording
from benchgui.signals.preprocessing.wave import Wave
from benchgui.signals.spectrum import decibels, fast_length, taper
from benchgui.signals.supply import SupplyTrack, fundamental_hz

# On an axis scaled by the supply frequency, there is a point for each bin of a record at this frequency.
_FINEST_SUPPLY_HZ = 60.0
_MIN_POINTS = 4
_RIPPLE_RATE_HZ = 100.0


def preprocess(source: PreparedRecording, recipe: Recipe, frame: Frame) -> Curves:
    """The recording's curve. Those of one frame share their grid as far as the shortest of them reaches."""
    *_, (_, _, result) = _run(source, recipe, frame)
    return _as_curve(result)


def trace(source: PreparedRecording, recipe: Recipe, frame: Frame) -> tuple[Stage, ...]:
    """Each step that the recipe takes, with what went in and what came out."""
    before = source.wave(recipe).as_curve()
    stages = []
    for step, title, result in _run(source, recipe, frame):
        stages.append(Stage(step, title, before, _as_curve(result)))
        before = stages[-1].after
    return tuple(stages)


def _run(clean: PreparedRecording, recipe: Recipe, frame: Frame) -> Iterator[tuple[str, str, Wave | Curves]]:
    source = clean.with_noise(recipe.noise)
    wave = clean.wave(recipe)
    yield "signal", wave.name, wave
    if recipe.noise:
        wave = source.wave(recipe)
        yield "noise", f"Noise at {recipe.noise.snr_db:g} dB SNR", wave
    if recipe.filter:
        wave = _mapped(wave, partial(filtered, rate_hz=wave.rate_hz, settings=recipe.filter))
        yield "filter", str(recipe.filter).capitalize().replace("hz", "Hz"), wave
    if operation := OPERATIONS.get(recipe.operation):
        name, unit = f"{wave.name}, {recipe.operation}", operation.unit_of(wave.unit)
        wave = Wave(operation.compute(wave.samples, wave.rate_hz), wave.rate_hz, name, unit)
        yield "operation", operation.title, wave
    if recipe.align:
        start_s = _own_rising_crossing_s(wave) if wave.is_ripple else _first_rising_crossing_s(source)
        wave = replace(wave, start_s=start_s)
        yield "align", "Alignment", wave
    if recipe.scale != "none":
        wave = _SCALINGS[recipe.scale](wave)
        yield "scale", "Scaling", wave
    if recipe.length_s:
        wave = _shortened(wave, recipe.length_s)
    stays_in_time = not (recipe.cycle or recipe.signature or recipe.registration)
    if stays_in_time:
        wave = _resampled(wave, _RIPPLE_RATE_HZ if wave.is_ripple else frame.rate_hz)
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
    if settings := recipe.registration:
        wave, carrier_hz = source.without_harmonics(wave)
        yield (
            "registration",
            "Registration",
            registered(wave, settings, source.reference(recipe, settings.by), carrier_hz),
        )


def _as_curve(result: Wave | Curves) -> Curves:
    curve = result.as_curve() if isinstance(result, Wave) else result
    if len(curve.grid) < _MIN_POINTS:
        raise StudyError(f"the recipe leaves under {_MIN_POINTS} points; lengthen it or widen its band")
    return curve


def _mapped(wave: Wave, linear: Callable[[FloatArray], FloatArray]) -> Wave:
    across = None if wave.quadrature is None else linear(wave.quadrature)
    return replace(wave, samples=linear(wave.samples), quadrature=across)


def _own_rising_crossing_s(wave: Wave) -> float:
    """Where a ripple's strongest line first rises through zero."""
    hz = fundamental_hz(wave.samples, wave.rate_hz)
    if math.isnan(hz):
        return 0.0
    first_periods = wave.samples[: round(4 * wave.rate_hz / hz)]
    turns = np.exp(-1j * math.tau * hz / wave.rate_hz * np.arange(len(first_periods)))
    phase = np.angle((first_periods - first_periods.mean()) * taper("hann", len(turns)) @ turns)
    return float((-phase / math.tau - 0.25) % 1 / hz)


def _cycle_starts(track: SupplyTrack, start_s: float, stop_s: float) -> range:
    """The numbers k of the rising zero crossings of the fundamental, at phase (k - 1/4) turns."""
    first, last = track.phase_at([start_s, stop_s]) / math.tau + 0.25
    return range(math.ceil(first - 1e-6), math.floor(last) + 1)


def _first_rising_crossing_s(source: PreparedRecording) -> float:
    """Noise and ripple cross zero many times, so the crossing nearest to the fundamental's is taken."""
    current = source.channel(source.current_role)
    turns = _cycle_starts(source.supply, 0, len(current) / source.rate_hz)[0] - 0.25
    expected, next_cycle = source.supply.time_at(math.tau * (turns + np.arange(2))) * source.rate_hz
    period = next_cycle - expected
    whole_cycles = round(len(current) // period * period)
    start = current[: math.ceil(next_cycle + period / 2)] - current[:whole_cycles].mean()
    before = np.flatnonzero((start[:-1] <= 0) & (start[1:] > 0))
    if not len(before):
        raise StudyError("its current does not cross zero at the start; the motor must be running steadily")
    crossings = before + start[before] / (start[before] - start[before + 1])
    return float(crossings[np.argmin(np.abs(crossings - expected))] / source.rate_hz)


def _onto_unit_range(wave: Wave) -> Wave:
    low, high = float(wave.kept.min()), float(wave.kept.max())
    return _scaled(wave, (high + low) / 2, (high - low) / 2)


def _by_rms(wave: Wave) -> Wave:
    return _scaled(wave, 0.0, math.sqrt(wave.kept @ wave.kept / len(wave.kept)))


def _scaled(wave: Wave, centre: float, size: float) -> Wave:
    if size == 0:
        raise StudyError(f"its {wave.name.lower()} is constant; a signal from a running motor is needed")
    scaled = _mapped(replace(wave, samples=wave.samples - centre), lambda samples: samples / size)
    explained = tuple((hz, amplitude / size) for hz, amplitude in wave.explained_lines)
    return replace(scaled, unit="p.u.", tolerance=wave.tolerance / size, explained_lines=explained)


_SCALINGS: dict[str, Callable[[Wave], Wave]] = {"range": _onto_unit_range, "rms": _by_rms}


def _shortened(wave: Wave, length_s: float) -> Wave:
    if len(wave.kept) < round(length_s * wave.rate_hz):
        has_s = len(wave.kept) / wave.rate_hz
        raise StudyError(f"the recipe keeps {length_s:g} s, and it has only {has_s:.4g} s to keep")
    if round(length_s * wave.rate_hz) < _MIN_POINTS:
        raise StudyError(f"{length_s:g} s is fewer than {_MIN_POINTS} samples; lengthen the recipe")
    return replace(wave, length_s=length_s)


def _resampled(wave: Wave, rate_hz: float) -> Wave:
    if wave.start_s == 0 and rate_hz == wave.rate_hz:
        return replace(wave, samples=wave.kept)
    available = math.floor(((len(wave.samples) - 1) / wave.rate_hz - wave.start_s) * rate_hz) + 1
    count = available if math.isinf(wave.length_s) else max(2, round(wave.length_s * rate_hz))
    samples = sample_at(wave.samples, (wave.start_s + np.arange(count) / rate_hz) * wave.rate_hz)
    return Wave(samples, rate_hz, wave.name, wave.unit)


def _differentiated(wave: Wave) -> Wave:
    if len(wave.samples) < _MIN_POINTS:
        raise StudyError(f"a derivative needs at least {_MIN_POINTS} points; lengthen the recipe")
    slopes = _mapped(wave, lambda samples: np.gradient(samples, 1 / wave.rate_hz, edge_order=2))
    explained = tuple((hz, amplitude * math.tau * hz) for hz, amplitude in wave.explained_lines)
    name, unit = f"{wave.name}, derivative", f"{wave.unit or 1}/s"
    return replace(slopes, name=name, unit=unit, tolerance=0.0, explained_lines=explained)


def _synchronised(wave: Wave, source: PreparedRecording, cycle: Cycle) -> Curves:
    track = wave.track or source.supply
    starts = _cycle_starts(track, wave.start_s, (wave.span.stop - 1) / wave.rate_hz)
    count = len(starts) - 1 if cycle.average else min(1, len(starts) - 1)
    if count < 1:
        raise StudyError("the length kept holds no whole supply cycle; lengthen the recipe")
    turns = starts[0] - 0.25 + np.arange(count * cycle.points) / cycle.points
    samples = sample_at(wave.samples, track.time_at(math.tau * turns) * wave.rate_hz)
    angles = even_grid(360 / cycle.points, 0, cycle.points)
    mean = samples.reshape(count, -1).mean(axis=0)
    return Curves(angles, mean, "Supply angle (°)", wave.label, tolerance=wave.tolerance / math.sqrt(2))


def _signature(wave: Wave, source: PreparedRecording, signature: Signature, duration_s: float) -> Curves:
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
    unit, reference = wave.unit, f"1 {wave.unit}".strip()
    if signature.relative:
        amplitudes /= math.sqrt(powers.max()) or 1
        unit, reference = "p.u.", "fundamental" if wave.has_carrier else "strongest line"
    if signature.decibels:
        levels_db = np.maximum(decibels(amplitudes), signature.floor_db)
        return Curves(grid, levels_db, x_label, f"{wave.name} (dB re {reference})")
    return Curves(grid, amplitudes, x_label, f"{wave.name}, amplitude ({unit})")
