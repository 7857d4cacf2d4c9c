"""Which columns of a table tell time, and the rate and the gaps that follow from them."""

import math
import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from benchgui.domain import FloatArray, InputError
from benchgui.domain.wording import figure, first_few
from benchgui.formats.refusal import quoted
from benchgui.formats.stated_rate import rate_of_step
from benchgui.formats.table import Column, Table
from benchgui.formats.timing import Timing, measure, significant_digits
from benchgui.formats.units import bare, parse_unit

_TIME = re.compile(
    r"(?:elapsed|relative|rel|absolute|sample|date)?(?:time|zeit|temps|tiempo|tempo|時間|时间|время)(?:stamp|s)?\d*"
    r"|xaxis|xvalue|tout|elapsed"
)
_PERHAPS_TIME = re.compile(r"t\d*|secs?|seconds?|ms|us")
_COUNTER = re.compile(
    r"index|idx|samples?(?:no|number|index)?|sequence|no|nr|number|points?|row|scan|count(?:er)?"
)
_NOT_TIME = re.compile(r"angle|theta|phi|pos|encoder|speed|rpm|temp|dist|energy|volt|curr|torque|load")
_FREQUENCY = re.compile(r"f|freq|frequency|frequenz")
_NO_TIME = 1e30
_DAY_S = 86_400
_SLOWEST_LIKELY_HZ = 100
_FIRST_DAY_NUMBER = 25_569  # 1970, as spreadsheets count.


@dataclass
class TimeAxis:
    rows: list[int] = field(default_factory=list)
    """The table's time columns and counters."""
    rate_hz: float | None = None
    rate_is_assumed: bool = False
    """Whether the rate rests on taking a column without a unit for seconds, and looks too low."""
    doubt: str = ""
    """Why a time column gives no rate."""
    stretches: list[tuple[int, float]] = field(default_factory=lambda: [(0, 0.0)])
    """Each unbroken stretch's first index, and its start in steps since the first sample."""
    remarks: list[str] = field(default_factory=list)


def named_axes(table: Table) -> list[int]:
    """The columns whose heading says that they are time."""
    rows: list[int] = []
    capitals: list[int] = []
    for row, column in enumerate(table.columns):
        word, unit = _word(column), parse_unit(column.unit)
        in_seconds = unit is not None and unit.base == "s"
        hinted = (in_seconds and row == 0) or (
            _PERHAPS_TIME.fullmatch(word) and (in_seconds or not column.unit)
        )
        if column.is_clock or _TIME.fullmatch(word):
            rows.append(row)
        elif hinted and _rises(table.values[row]):
            (capitals if re.fullmatch(r"T\d*", column.name) and not in_seconds else rows).append(row)
    # A capital T that rises may be a temperature, so it is time only in first place and with no other.
    return rows or [row for row in capitals if row == 0]


def find_time_axis(table: Table) -> TimeAxis:
    _refuse_sweep(table)
    axis = TimeAxis(named_axes(table), table.rate_hz)
    named = list(axis.rows)
    first = 0
    counts = 0 not in named and len(table.columns) > 1 and _is_counter(table)
    if counts:
        axis.rows.append(0)
        first = 1
    if named:
        _follow_named(axis, table, named)
    elif len(table.columns) > first + 1 and _follow_unnamed(axis, table, first):
        axis.rows.append(first)
    elif counts:
        counter = _filled(table.values[0])
        _note_breaks(axis, table, counter, measure(counter), "the sample counter")
    return axis


def _word(column: Column) -> str:
    return bare(re.split(r"[.](?=\w)", column.name)[-1])


def _rises(values: FloatArray) -> bool:
    steps = np.diff(values[:20_000])
    return bool(np.sum(steps < 0) <= 0.02 * len(steps) and np.sum(steps > 0) >= min(5, len(steps) / 2))


def _refuse_sweep(table: Table) -> None:
    column, values = table.columns[0], table.values[0]
    unit = parse_unit(column.unit)
    in_hertz = unit.base == "Hz" if unit else _FREQUENCY.fullmatch(_word(column))
    if in_hertz and not named_axes(table) and (_rises(values) or _rises(-values)):
        raise InputError("it is not a time record: its first column is frequency, as in a sweep or spectrum")


def _is_counter(table: Table) -> bool:
    """Whole numbers in equal steps. Unnamed, they may be time too, but in no known unit."""
    column, values = table.columns[0], table.values[0, :20_000]
    word = _word(column)
    named = bool(_COUNTER.fullmatch(word) or _COUNTER.fullmatch(column.unit.lower()))
    if len(values) < 3 or not (named or word in ("", "x", "n", "unnamed0")):
        return False
    steps = np.diff(values)
    step = np.median(steps)
    return bool(step >= 1 and step % 1 == 0 and np.mean(steps == step) > (0.9 if named else 0.99))


def _filled(times: FloatArray) -> FloatArray:
    """With each missing time put between its neighbours."""
    if times.min() > -_NO_TIME and times.max() < _NO_TIME:
        return times.astype(np.float64, copy=False)
    known = np.flatnonzero(np.abs(times) < _NO_TIME)
    return np.interp(np.arange(len(times)), known, times[known]) if len(known) else np.zeros(len(times))


def _follow_named(axis: TimeAxis, table: Table, rows: list[int]) -> None:
    clocks = [row for row in rows if table.columns[row].is_clock]
    # Some loggers give the clock in whole seconds, and the rest in a column "ms" after it.
    fractions = {
        row: unit.factor
        for row, column in enumerate(table.columns)
        if row - 1 in clocks and (unit := parse_unit(column.name)) and unit.base == "s" and unit.factor < 1
    }
    axis.rows += fractions
    elapsed = [row for row in rows if row not in clocks and row not in fractions]
    row = (elapsed or rows)[0]
    times = _filled(table.values[row])
    if not elapsed:
        times = np.unwrap(times, period=_DAY_S)
        if row + 1 in fractions:
            times += _filled(table.values[row + 1]) * fractions[row + 1]
    for other in elapsed[1:]:
        if table.columns[other].unit == table.columns[row].unit:
            ratio = np.ptp(_filled(table.values[other])) / (np.ptp(times) or math.nan)
            if abs(ratio - 1) > 0.01:
                raise InputError("its channels have time columns of different rates; save them apart")
    spelling = table.columns[row].unit
    unit = parse_unit(spelling or _word(table.columns[row]))
    if spelling and not table.rate_hz and not (unit and unit.base == "s"):
        axis.doubt = f"its time column is in {quoted(spelling)}, which is no known unit of time"
        axis.remarks.append(axis.doubt)
        return
    _follow(axis, table, times, measure(times), unit.factor if unit and unit.base == "s" else None)


def _follow_unnamed(axis: TimeAxis, table: Table, row: int) -> bool:
    """Take a column for time if it rises as evenly, and by as round a step, as only a clock does."""
    column = table.columns[row]
    if (
        column.unit
        or _NOT_TIME.search(column.name.lower())
        or table.values.shape[1] < 3
        or not _rises(table.values[row])
    ):
        return False
    times = _filled(table.values[row])
    timing = measure(times)
    if not timing.even or timing.wander or timing.precision > 0.02:
        return False
    as_stated = table.rate_hz is not None and _thousands(1 / timing.step, table.rate_hz) is not None
    is_round = significant_digits(timing.step) <= 3 and timing.step < 1
    # An angle that wraps falls back again and again; time restarts a few times at most.
    restarts = sum(times[index] < times[index - 1] for index in timing.breaks)
    if not as_stated and (restarts > 3 or not (is_round or timing.step < 1e-3)):
        return False
    _follow(axis, table, times, timing, None)
    return True


def _thousands(rate_hz: float, stated_hz: float) -> int | None:
    """The power of a thousand between two rates, if they agree but for that."""
    power = round(math.log(stated_hz / rate_hz, 1000))
    return power if abs(rate_hz * 1000.0**power / stated_hz - 1) < 0.01 else None


def _follow(axis: TimeAxis, table: Table, times: FloatArray, timing: Timing, unit_s: float | None) -> None:
    stated = table.rate_hz
    if not timing.even or timing.precision > 0.02:
        if math.isnan(timing.step):
            axis.doubt = "its time column does not rise"
        elif timing.even:
            axis.doubt = "its time column is too coarse to give the rate"
        else:
            axis.doubt = f"its time steps are uneven, as at {table.place(timing.worst)}"
        axis.remarks.append(axis.doubt + (f"; the stated {stated:g} Hz is used" if stated else ""))
        return
    # Dates as numbers count days. Read as seconds, they would be hours of sampling at many megahertz.
    if unit_s is None and times[0] >= _FIRST_DAY_NUMBER and timing.step * _DAY_S * _SLOWEST_LIKELY_HZ < 1.01:
        unit_s = _DAY_S
    rate_hz = rate_of_step(timing.step * (unit_s or 1))
    if stated and unit_s is None:
        rate_hz *= 1000.0 ** (_thousands(rate_hz, stated) or 0)
    if stated and abs(stated / rate_hz - 1) <= 2 * timing.precision:
        rate_hz = stated
    elif stated and abs(stated / rate_hz - 1) > 0.01:
        axis.remarks.append(f"the header states {stated:g} Hz, but the time column's {rate_hz:g} Hz is used")
    axis.rate_hz = rate_hz
    axis.rate_is_assumed = unit_s is None and not stated and rate_hz < _SLOWEST_LIKELY_HZ
    if timing.wander:
        axis.remarks.append(
            f"time is uneven, by up to {figure(1000 * timing.wander / rate_hz, 2)} ms at "
            f"{table.place(timing.worst)}; the mean rate is used"
        )
    _note_breaks(axis, table, times, timing, "time")


def _note_breaks(axis: TimeAxis, table: Table, times: FloatArray, timing: Timing, what: str) -> None:
    places: dict[str, list[str]] = {}
    for before, index in pairwise([0, *timing.breaks]):
        jump = float(times[index] - times[index - 1]) / timing.step
        axis.stretches.append((index, axis.stretches[-1][1] + index - before - 1 + max(jump, 1)))
        event = "jumps ahead" if jump > 1 else "restarts or runs back" if jump < 0 else "steps short"
        places.setdefault(event, []).append(table.place(index))
    axis.remarks += [f"{what} {event} at {first_few(found, 5)}" for event, found in places.items()]
