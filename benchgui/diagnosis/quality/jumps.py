"""Sudden changes of the fundamental that only lost samples or a probe can cause."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchgui.signals.cycles import Cycles
from benchgui.signals.series import middle, runs

_JUMP_CYCLES = 3  # A join spoils two points, so this is the shortest look across one.
_TREND_CYCLES = 15
_MIN_JUMP_RAD = {"voltage": math.radians(1.5), "current": math.radians(2)}
_MIN_GAIN_STEP = 0.04
_ALONE = 0.05  # Of a step: what the other channels and the angles may move meanwhile.


class Jump(NamedTuple):
    time_s: float
    angle_rad: float


def phase_jumps(cycles: Cycles, are_voltages: bool) -> list[Jump]:
    """Where every channel turns at once by one angle and keeps its size, as only lost time makes them."""
    if len(cycles.times_s) < _JUMP_CYCLES + _TREND_CYCLES:
        return []
    units = cycles.phasors / cycles.amplitudes[:, None]
    before, after = units[:, :-_JUMP_CYCLES], units[:, _JUMP_CYCLES:]
    turns = np.angle(np.sum(after * before.conj(), axis=0))
    least = _MIN_JUMP_RAD["voltage" if are_voltages else "current"]
    if np.ptp(turns) < least:
        return []
    windows = sliding_window_view(np.pad(turns, _TREND_CYCLES // 2, mode="reflect"), _TREND_CYCLES)
    angles = np.angle(np.exp(1j * (turns - np.sort(windows)[:, _TREND_CYCLES // 2])))
    sizes = np.abs(angles)
    # Not the median: a slow swing of the load equals its running median more often than not.
    scatter = np.sort(sizes)[len(sizes) * 2 // 3]
    swing = np.sort(np.abs(turns - np.median(turns)))[len(turns) // 2] if not are_voltages else 0.0
    jumps = []
    for start, stop in runs(sizes > max(least, 8 * scatter, 2 * swing)):
        top = start + int(sizes[start:stop].argmax())
        first, last = max(0, start - 1), min(len(turns), stop + 1) - 1
        if np.abs(before[:, first]).min() < 0.2 or stop - start > 2 * _JUMP_CYCLES:
            continue
        around = np.abs(units[0, [max(0, top - _TREND_CYCLES // 2), min(top + _TREND_CYCLES, len(turns))]])
        if around.max() > 1.5 * around.min():
            continue  # The last swing of a start-up or of a load step.
        ratios = after[:, last] / before[:, first]
        misfit = np.abs(ratios - np.exp(1j * np.angle(ratios.sum()))).max()
        if misfit < 0.15 * sizes[top] + 3 * max(scatter, swing) + are_voltages * 0.01:
            middle = np.average(cycles.times_s[start:stop], weights=sizes[start:stop])
            jumps.append(Jump(float(middle) + _JUMP_CYCLES / 2 * cycles.step_s, float(angles[top])))
    return jumps


def turns_alike(currents: Cycles, jump: Jump) -> bool:
    """Lost time turns the currents by the voltages' angle and keeps their size. A drive's answer does not."""
    at = int(np.searchsorted(currents.times_s, jump.time_s))
    before, after = (
        currents.phasors[:, max(at - _JUMP_CYCLES, 0)],
        currents.phasors[:, at : at + _JUMP_CYCLES][:, -1],
    )
    ratio = np.vdot(before, after) / (float(np.vdot(before, before).real) + 1e-300)
    return bool(abs(ratio - np.exp(1j * jump.angle_rad)) < 0.06 + 0.3 * abs(jump.angle_rad))


class GainStep(NamedTuple):
    row: int
    time_s: float
    factor: float


def gain_steps(cycles: Cycles) -> list[GainStep]:
    """Where one channel changes in size but not in angle, and no other changes, as only its probe can."""
    if len(cycles.phasors) < 2 or len(cycles.times_s) < _JUMP_CYCLES + _TREND_CYCLES:
        return []
    logs = np.log(np.maximum(np.abs(cycles.phasors), 1e-300))
    changes = logs[:, _JUMP_CYCLES:] - logs[:, :-_JUMP_CYCLES]
    second, largest = np.sort(np.abs(changes), axis=0)[-2:]
    steps = []
    for start, stop in runs(largest > max(_MIN_GAIN_STEP, 8 * middle(largest))):
        top = start + int(largest[start:stop].argmax())
        row = int(np.abs(changes[:, top]).argmax())
        turns = cycles.phasors[:, top + _JUMP_CYCLES] * cycles.phasors[:, top].conj()
        turned_rad = np.abs(np.angle(turns * turns[row].conj())).max()
        if max(second[top], turned_rad) < _ALONE * min(largest[top], 0.7):
            time_s = float(cycles.times_s[start:stop].mean()) + _JUMP_CYCLES / 2 * cycles.step_s
            steps.append(GainStep(row, time_s, math.exp(changes[row, top])))
    return steps
