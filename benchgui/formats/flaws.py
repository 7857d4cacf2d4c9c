"""Missing and over-range values: marked as NaN, cut from the ends, and reported with their place."""

from dataclasses import replace

import numpy as np

from benchgui.domain import FloatArray, InputError
from benchgui.domain.messages import count_of, first_few
from benchgui.formats.table import FileTable

# SCPI instruments write 9.9E37 for an overload and 9.91E37 for no reading.
_OVER_RANGE = 9e37
_RAGGED_ROWS = 10


def without_empty_columns(table: FileTable) -> FileTable:
    enough = min(2, table.values.shape[1])
    empty = [
        row
        for row, values in enumerate(table.values)
        if np.isnan(values[:enough]).any() and np.count_nonzero(values == values) < enough
    ]
    if len(empty) == len(table.columns) or not enough:
        raise InputError("it holds no samples")
    return table.without(dict.fromkeys(empty, "empty"))


def without_ragged_ends(table: FileTable, signal_rows: list[int]) -> FileTable:
    """Drop the rows at either end that have no values, and the few next to them that lack some."""
    if not np.isnan(table.values[:, [0, -1]]).any():
        return table
    missing = np.isnan(table.values)
    some, whole = ~np.logical_and.reduce(missing[signal_rows]), ~np.logical_or.reduce(missing)
    count = len(some)
    start, stop = _ragged(some, whole), count - _ragged(some[::-1], whole[::-1])
    if stop - start < 2:
        raise InputError("it holds only one row of numbers")
    remarks = [
        f"{count_of(last - first, 'row')} with missing values left out at the {end} "
        f"({_span(table, first, last - 1)})"
        for end, first, last in (("start", 0, start), ("end", stop, count))
        if last > first
    ]
    return replace(
        table,
        values=table.values[:, start:stop],
        remarks=table.remarks + remarks,
        place=lambda index: table.place(index + start),
    )


def _ragged(some: np.ndarray, whole: np.ndarray) -> int:
    empty = int(some.argmax())
    return empty + int(whole[empty : empty + _RAGGED_ROWS + 1].argmax())


def mark_flaws(table: FileTable, rows: list[int]) -> list[str]:
    """Turn over-range marks into NaN, and say where they and missing values are."""
    remarks = []
    for row in rows:
        title, values = table.title(row), table.values[row]
        # One quick pass: a NaN or a huge value spoils the sum of squares. With `@`, the threads of BLAS
        # would go on spinning, and slow the parsing of the next file by a third.
        if np.einsum("i,i", values, values) < _OVER_RANGE:
            continue
        over = (values >= _OVER_RANGE) | (values <= -_OVER_RANGE)
        for kind, flawed in (("missing", np.isnan(values)), ("over-range", over)):
            if count := int(np.count_nonzero(flawed)):
                span = _span(table, int(flawed.argmax()), len(flawed) - 1 - int(flawed[::-1].argmax()))
                remarks.append(f"{count_of(count, f'{kind} value')} in {title} ({span})")
        values[over] = np.nan
    return remarks


def remarks_on_values(signals: FileTable) -> list[str]:
    """Say if the values look like a display's peaks or a converter's counts."""
    head, remarks = signals.values[:, :2000], []
    if _are_peak_pairs(head):
        remarks.append(
            "the rows are pairs of a minimum and a maximum, as saved from a display, and not true samples; "
            "a spectrum of them misleads"
        )
    counts = [
        signals.title(row)
        for row, values in enumerate(head)
        if not signals.columns[row].unit
        and not (values[:50] % 1).any()
        and not (values % 1).any()
        and np.ptp(values) > 16
    ]
    if counts:
        remarks.append(
            f"whole numbers without a unit may be counts, which need a factor: {first_few(counts)}"
        )
    return remarks


def _are_peak_pairs(values: FloatArray) -> bool:
    """Whether values go only one way within each pair of rows, and both ways between pairs."""
    steps = np.diff(values[:, : values.shape[1] // 2 * 2])
    within, between = steps[:, ::2], steps[:, 1::2]
    return any(
        within.shape[1] >= 50
        and not (sign * within < 0).any()
        and ((np.mean(sign * within > 0, axis=1) > 0.5) & (np.mean(sign * between < 0, axis=1) > 0.1)).any()
        and len(np.unique(values)) > 4
        for sign in (1, -1)
    )


def _span(table: FileTable, first: int, last: int) -> str:
    return table.place(first) if first == last else f"from {table.place(first)} to {table.place(last)}"
