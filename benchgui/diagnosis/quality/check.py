"""The quality check: each step names what it finds, and narrows the record to what is still fit."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from benchgui.diagnosis.quality import messages
from benchgui.diagnosis.quality.jumps import gain_steps, phase_jumps, turns_alike
from benchgui.diagnosis.quality.problem import Problem, Quality, Unfit
from benchgui.diagnosis.quality.samples import (
    SamplePlaces,
    bridge,
    find_clipping,
    find_jolts,
    frozen_runs,
    held_samples,
)
from benchgui.domain import CURRENTS, VOLTAGES, FloatArray, InputError, Motor, Recording, Role
from benchgui.signals.cycles import MIN_STRETCH_CYCLES, Course, Cycles, Span, guess_supply_hz
from benchgui.signals.series import runs, variance
from benchgui.signals.start import Start
from benchgui.signals.supply import follow_supply

_MIN_SAMPLES = 32
_MIN_CYCLES = 10
_LONGEST_PADDING_CYCLES = 16  # At the end. So brief a rest would escape the check for steadiness.
_OVER_RANGE = 1e18  # Instruments mark an overload with a huge number.
_LONGEST_BRIDGE_S = 0.001
_MAX_REPAIRED = 0.02  # Of a channel's samples.
_MAX_HELD = 0.002
_MIN_CYCLES_A_BLOCK = 15  # Joins any closer than this hide each other in the phase.
_MIN_LINE_SHARE = {"current": 0.15, "voltage": 0.02}  # Switching takes most of an inverter's voltage.
_CLEAN_LINE_SHARE = 0.9
_HEAVY_CLIPPING = 0.4  # Of the record. Less may be an inrush, which is cut off anyway.
_PICK_UP_BELOW = 0.05  # Of the other phases, or of the rated current.


def check_quality(recording: Recording, motor: Motor | None = None) -> Quality:
    """Raises `InputError` if no channel is a current."""
    if not recording.current_roles:
        raise InputError("no channel is a current; give one the role ia, ib or ic")
    survey = _Survey(recording)
    try:
        survey.mend_missing_values()
        survey.refuse_held_samples()
        survey.find_supply()
        survey.mend_spikes_and_refuse_blocks()
        survey.follow_cycles()
        survey.drop_dead_channels(motor or Motor())
        survey.drop_clipped_channels(_HEAVY_CLIPPING)
        survey.find_start(motor or Motor())
        survey.find_breaks()
        survey.find_stretches()
        survey.drop_clipped_channels(0)
    except Unfit as unfit:
        return Quality((*filter(None, [unfit.problem]), *survey.problems), start=survey.start)
    return survey.result()


class _Survey:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.rate_hz = recording.rate_hz
        self.samples = recording.samples
        self.problems: list[Problem] = []
        self.row_of = {
            channel.role: row
            for row, channel in enumerate(recording.channels)
            if channel.role is not None and channel.role in CURRENTS + VOLTAGES
        }
        self.dropped: list[Role] = []
        self.unclipped: set[Role] = set()
        self.spikes: dict[Role, SamplePlaces] = {}
        self.breaks_s: list[tuple[float, float]] = []
        self.probe_changed = False
        self.start: Start | None = None
        self.running_s = [(0.0, recording.duration_s)]
        self.steady_s: list[Span] = []

    def mend_missing_values(self) -> None:
        if self.recording.sample_count < _MIN_SAMPLES:
            raise Unfit(messages.too_short(self.recording.duration_s))
        for role, row in list(self.row_of.items()):
            if -_OVER_RANGE < self.samples[row].min() <= self.samples[row].max() < _OVER_RANGE:
                continue
            missing = ~(np.abs(self.samples[row]) < _OVER_RANGE)
            holes = runs(missing)
            short = holes[:, 1] - holes[:, 0] <= max(1, _LONGEST_BRIDGE_S * self.rate_hz)
            to_repair = np.sum(holes[short, 1] - holes[short, 0])
            lost = bool(to_repair > _MAX_REPAIRED * len(missing) or missing.mean() > 0.5)
            self.problems.append(messages.missing(role, holes, self.rate_hz, bridged=not lost and all(short)))
            if lost:
                self._drop(role)
            else:
                bridge(self._writable(row), missing)
                at_an_end = (holes[:, 0] == 0) | (holes[:, 1] == len(missing))
                self.breaks_s += map(tuple, holes[~short | at_an_end] / self.rate_hz)

    def refuse_held_samples(self) -> None:
        for role, row in self._rows(CURRENTS).items():
            held = held_samples(self.samples[row])
            if held is not None and len(runs(held)) > max(4, _MAX_HELD * len(held)):
                raise Unfit(messages.held(role, held, self.rate_hz))

    def find_supply(self) -> None:
        guesses = (guess_supply_hz(self.samples[row], self.rate_hz) for row in self._rows(CURRENTS).values())
        self.supply_hz = next(filter(math.isfinite, guesses), math.nan)
        if self.recording.duration_s * (50 if math.isnan(self.supply_hz) else self.supply_hz) < _MIN_CYCLES:
            raise Unfit(messages.too_short(self.recording.duration_s))

    def mend_spikes_and_refuse_blocks(self) -> None:
        period = self.rate_hz / self.supply_hz if math.isfinite(self.supply_hz) else math.inf
        count = self.recording.sample_count
        for role, row in self.row_of.items():
            spikes, steps = find_jolts(self.samples[row], period)
            # The current in a winding cannot jump; an inverter's voltage does.
            many = len(steps) > max(3, count / period / _MIN_CYCLES_A_BLOCK, len(spikes))
            if (
                many
                and role in CURRENTS
                and not find_clipping(self.samples[row], None, period, is_current=True)
            ):
                raise Unfit(messages.joined_blocks(steps, self.rate_hz))
            if len(spikes) > len(steps) and np.diff(spikes).sum() < _MAX_REPAIRED * count:
                bad = np.zeros(count, dtype=bool)
                for start, stop in spikes:
                    bad[start:stop] = True
                bridge(self._writable(row), bad)
                self.spikes[role] = spikes

    def follow_cycles(self) -> None:
        if math.isnan(self.supply_hz):
            raise Unfit(messages.no_supply(tuple(self._rows(CURRENTS)), self.rate_hz))
        # The supply is followed on the strongest current, and the other rows keep their order after it.
        lead = max(self._rows(CURRENTS).values(), key=lambda row: variance(self.samples[row, ::16]))
        order = [lead, *(row for row in self.row_of.values() if row != lead)]
        envelope = follow_supply([self.samples[row] for row in order], self.rate_hz, self.supply_hz, cycles=1)
        values = np.zeros((len(self.samples), len(envelope.times_s)), dtype=complex)
        values[order] = envelope.values
        self.is_ramp = envelope.ramp is not None
        self.cycles = Cycles.of(replace(envelope, values=values))
        with np.errstate(all="ignore"):  # Rows that are not analysed may hold anything.
            self.line_shares = self.cycles.line_shares(self.samples)
        self.amplitudes = self.cycles.amplitudes

    def drop_dead_channels(self, motor: Motor) -> None:
        amplitudes, shares = self.amplitudes, self.line_shares
        currents = self._rows(CURRENTS)
        dead = []
        for kind, rows in (("current", currents), ("voltage", self._rows(VOLTAGES))):
            expected = max((amplitudes[row] for row in rows.values()), default=0.0)
            if kind == "current":
                expected = max(expected, motor.rated_current_a or 0.0)
            for role, row in rows.items():
                faint = amplitudes[row] < _PICK_UP_BELOW * expected
                if shares[row] < (_CLEAN_LINE_SHARE if faint else _MIN_LINE_SHARE[kind]):
                    dead.append(role)
        live = [row for role, row in currents.items() if role not in dead]
        if not live:
            raise Unfit(messages.no_supply(tuple(currents), self.rate_hz))
        if len(currents) == 3 and len(live) == 2:
            first, second = self.cycles.phasors[live]
            if np.abs(first + second).mean() < 0.1 * amplitudes[live[0]]:
                raise Unfit(messages.open_phase(next(role for role in dead if role in CURRENTS)))
        for role in dead:
            self.problems.append(messages.dead(role))
            self._drop(role)

    def find_start(self, motor: Motor) -> None:
        sizes = np.abs(self.cycles.phasors[next(iter(self._rows(CURRENTS).values()))])
        if not self.is_ramp and sizes.max() > 1.05 * min(sizes[0], sizes[-1]):
            self.start = Start.find(self._mended(), self.supply_hz, motor)
        if self.start:
            self.problems.insert(0, messages.start_up(self.start))
            self.breaks_s.append((0.0, self.start.settled_s))

    def find_breaks(self) -> None:
        cycle_s, duration_s = 1 / self.supply_hz, self.recording.duration_s
        for role, row in self.row_of.items():
            frozen = frozen_runs(self.samples[row], round(0.6 * cycle_s * self.rate_hz)) / self.rate_hz
            # A constant value at either end is a motor at rest, which is told as such later.
            padding = frozen[:, 0] > duration_s - _LONGEST_PADDING_CYCLES * cycle_s
            inside = (frozen[:, 0] > cycle_s) & ((frozen[:, 1] < duration_s - cycle_s) | padding)
            frozen = frozen[inside | np.array([self._runs_during(*span_s) for span_s in frozen], dtype=bool)]
            if new := [(start_s, stop_s) for start_s, stop_s in frozen if not self._near_a_break(start_s)]:
                self.problems.append(messages.frozen(role, new))
                self.breaks_s += new
        voltages = self._rows(VOLTAGES)
        clock = self.cycles.rows(list((voltages or self._rows(CURRENTS)).values()))
        jumps = [] if self.is_ramp else phase_jumps(clock, bool(voltages))
        currents = self.cycles.rows(list(self._rows(CURRENTS).values()))
        if jumps := [
            jump for jump in jumps if not self._near_a_break(jump.time_s) and turns_alike(currents, jump)
        ]:
            self.problems.append(messages.gaps(jumps))
            self.breaks_s += [(jump.time_s - 1.5 * cycle_s, jump.time_s + 1.5 * cycle_s) for jump in jumps]
        self._break_at_gain_steps()

    def _break_at_gain_steps(self) -> None:
        roles, reach_s = list(self.row_of), 2 / self.supply_hz
        for row, time_s, factor in gain_steps(self.cycles.rows(list(self.row_of.values()))):
            # A lone current may step with the load, and a lone voltage has no other to answer for it.
            like = self._rows(CURRENTS if roles[row] in CURRENTS else VOLTAGES)
            if len(like) > 1 and not self._near_a_break(time_s):
                self.probe_changed = True
                self.problems.append(messages.gain_step(roles[row], time_s, factor))
                self.breaks_s.append((time_s - reach_s, time_s + reach_s))

    def find_stretches(self) -> None:
        whole_s = self.running_s[0]
        starts_s, stops_s = np.array(sorted(self.breaks_s)).reshape(-1, 2).T
        clear = zip(
            [0.0, *np.maximum.accumulate(stops_s).tolist()], [*starts_s.tolist(), whole_s[1]], strict=True
        )
        voltages, currents = list(self._rows(VOLTAGES).values()), list(self._rows(CURRENTS).values())
        self.running_s = []
        # A probe that changed is wrong on one side of the change, and the wiring is checked only on the
        # longest.
        for place, span_s in enumerate(self._long_enough(clear)[: 1 if self.probe_changed else None]):
            cycles = self.cycles.between(*span_s)
            course = Course.of(cycles.rows(currents), cycles.rows(voltages) if voltages else None, span_s)
            steady_s = self._long_enough(course.steady_stretches())
            self.steady_s += steady_s
            self.running_s += [course.span_s(start, stop) for start, stop in runs(course.running)]
            if place == 0 and steady_s != [span_s]:
                self.problems.insert(
                    bool(self.start), messages.not_steady(course, next(iter(steady_s), None))
                )
        self.running_s, self.steady_s = self._long_enough(self.running_s), self._long_enough(self.steady_s)
        if not self.running_s:
            raise Unfit

    def drop_clipped_channels(self, least_share: float) -> None:
        start_s, stop_s = self.running_s[0]
        first, last = round(start_s * self.rate_hz), round(stop_s * self.rate_hz)
        period = self.rate_hz / self.supply_hz
        for role, row in list(self.row_of.items()):
            if role in self.unclipped:
                continue
            channel = self.recording.channels[row]
            clipping = find_clipping(
                self.samples[row, first:last], channel.clip_level, period, role in CURRENTS
            )
            if clipping is None:
                self.unclipped.add(role)
            elif clipping.share > least_share:
                time_s = (first + clipping.first) / self.rate_hz
                self.problems.insert(0, messages.clipped(role, channel.unit, clipping, time_s, stop_s))
                self._drop(role)

    def result(self) -> Quality:
        span_s = (self.steady_s or self.running_s)[0]
        for role, spikes in self.spikes.items():
            times_s = spikes[:, 0] / self.rate_hz
            inside = spikes[(times_s >= self.running_s[0][0]) & (times_s < self.running_s[0][1])]
            if len(inside) and role in self.row_of:
                self.problems.append(messages.spikes(role, inside, self.rate_hz))
        mended, clock = self._mended(), list((self._rows(VOLTAGES) or self._rows(CURRENTS)).values())
        cycles = self.cycles.between(*span_s)
        return Quality(
            tuple(self.problems),
            usable=mended.span(*span_s) if self.steady_s else None,
            span_s=span_s,
            supply_hz=cycles.rows(clock).mean_hz,
            mended=mended,
            dropped=tuple(self.dropped),
            running_s=tuple(self.running_s),
            steady_s=tuple(self.steady_s),
            start=self.start,
            cycles=cycles.rows(list(self._rows(CURRENTS + VOLTAGES).values())),
        )

    def _mended(self) -> Recording:
        return without(replace(self.recording, samples=self.samples), self.dropped)

    def _rows(self, roles: tuple[Role, ...]) -> dict[Role, int]:
        return {role: self.row_of[role] for role in roles if role in self.row_of}

    def _drop(self, role: Role) -> None:
        self.dropped.append(role)
        del self.row_of[role]
        if not self._rows(CURRENTS):
            raise Unfit

    def _writable(self, row: int) -> FloatArray:
        if self.samples is self.recording.samples:
            self.samples = self.samples.copy()
        return self.samples[row]

    def _runs_during(self, start_s: float, stop_s: float) -> bool:
        rows = list(self._rows(CURRENTS).values())
        sizes = np.abs(self.cycles.between(start_s, stop_s).phasors[rows])
        return bool(np.any(sizes > 0.5 * self.amplitudes[rows, None]))

    def _near_a_break(self, time_s: float) -> bool:
        margin_s = 4 / self.supply_hz
        return any(start_s - margin_s < time_s < stop_s + margin_s for start_s, stop_s in self.breaks_s)

    def _long_enough(self, spans_s: Iterable[Span]) -> list[Span]:
        """The longest first. A record that is whole may be shorter than a part has to be."""
        least_s = min(MIN_STRETCH_CYCLES / self.supply_hz, self.recording.duration_s)
        kept = (span_s for span_s in spans_s if span_s[1] - span_s[0] >= least_s)
        return sorted(kept, key=lambda span_s: span_s[0] - span_s[1])


def without(recording: Recording, roles: Collection[Role]) -> Recording:
    """The recording without the channels that have these roles."""
    if not roles:
        return recording
    kept = [row for row, channel in enumerate(recording.channels) if channel.role not in roles]
    return replace(
        recording, channels=tuple(recording.channels[row] for row in kept), samples=recording.samples[kept]
    )
