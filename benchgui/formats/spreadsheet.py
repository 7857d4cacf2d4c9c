"""Tables of results as CSV that a spreadsheet opens safely."""

import csv
import math
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from benchgui.domain.atomic import whole_file

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_spreadsheet_text(text: str) -> str:
    """`text`, behind the apostrophe that marks text if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def write_table(path: str | Path, columns: Mapping[str, Iterable[Any]], overwrite: bool = False) -> None:
    """Write UTF-8 CSV. None, NaN and the end of a column shorter than the others become empty cells."""
    cells = [map(_cell, c.tolist() if isinstance(c, np.ndarray) else c) for c in columns.values()]
    # Excel takes a file without the byte order mark for the PC's own code page.
    with (
        whole_file(path, overwrite) as temporary,
        temporary.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(as_spreadsheet_text, columns))
        writer.writerows(zip_longest(*cells))


def _cell(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int | np.integer):
        return value
    return as_spreadsheet_text(str(value))
