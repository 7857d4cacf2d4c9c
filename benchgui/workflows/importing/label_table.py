"""Labels, loads and groups from a table that has a row for each file, such as `truth.csv`."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from benchgui.domain import Description, InputError
from benchgui.domain.messages import count_of, first_few, listed
from benchgui.formats.catalog import TEXT, WORKBOOK, format_of
from benchgui.formats.decoding import decode
from benchgui.formats.refusal import naming, quoted
from benchgui.formats.text.cells import quantity
from benchgui.formats.text.header import FILE_HEADING
from benchgui.formats.units import bare

MAX_TABLE_BYTES = 20 * 10**6
_USUAL_STEMS = ("truth", "labels", "metadata", "index")
_HEADINGS = {
    "file": FILE_HEADING,
    "label": re.compile(r"label|condition|class|fault"),
    "load_percent": re.compile(r"load(?:percent|pct)?"),
    "group": re.compile(r"group|sitting"),
}
_WORDS = {"label": "labels", "load_percent": "loads", "group": "groups"}
_MENTIONS_FILES = re.compile(rb"file|path|datei", re.IGNORECASE)
_HEADING_ROWS = 10

LabelRow = Sequence[str]


@dataclass(frozen=True)
class Labels:
    """What the tables of one import say about its files."""

    tables: tuple[Path, ...] = ()
    details: Mapping[Path, Mapping[str, Any]] = field(default_factory=dict)
    """Fields of `Description`, under each file that a table lists."""
    notes: tuple[str, ...] = ()
    """What was taken from each table, and what was not."""

    @property
    def has_labels(self) -> bool:
        return any("label" in about for about in self.details.values())


def find_labels(files: Sequence[Path], table: Path | None = None) -> tuple[list[Path], Labels]:
    """Tell the recordings among `files` from tables about them, and read those.

    Without `table`, tables are looked for among the files, and under a usual name such as `truth.csv` or
    `labels.xlsx` in their folders and the ones above. A table that comes alone brings the files it lists.
    """
    given = [path for path in files if path == table or _is_a_table(path)]
    recordings = [path for path in files if path not in given]
    tables = (
        [table]
        if table
        else list({_full(path): path for path in [*_tables_near(recordings), *given]}.values())
    )
    details: dict[Path, Mapping[str, Any]] = {}
    used, notes = [], []
    for path in tables:
        try:
            with naming(path):
                rows, unusable = _rows_by_file(path)
        except InputError as refusal:
            if table or not recordings:
                raise
            notes.append(f"{refusal}; the table is not used")
            continue
        if len(given) == len(files):
            recordings += [path.parent / name for name in rows]
        found = _matched(path.parent, rows, recordings)
        if found or path in given or table:
            details |= found
            used.append(path)
            kinds = [word for key, word in _WORDS.items() if any(key in about for about in found.values())]
            notes.append(f"{path.name} gives {listed(kinds) or 'nothing'} for {count_of(len(found), 'file')}")
            if unusable:
                notes.append(
                    f"{path.name}: loads that are not percentages are left out: {first_few(unusable, 3)}"
                )
    if used and (unlisted := [path.name for path in recordings if path not in details]):
        notes.append(f"Not in the table: {first_few(unlisted, 3)}")
    return recordings, Labels(tuple(used), details, tuple(notes))


def _full(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links keep their names)


def _tables_near(files: Sequence[Path]) -> list[Path]:
    folders = {
        place for folder in {path.parent for path in files} for place in (_full(folder), _full(folder).parent)
    }
    near = (
        folder / f"{stem}{suffix}"
        for folder in sorted(folders)
        for stem in _USUAL_STEMS
        for suffix in (".csv", ".xlsx")
    )
    return list(filter(_is_a_table, near))


def _is_a_table(path: Path) -> bool:
    """Quick for a recording: only the start of a text file is looked at."""
    with suppress(InputError, OSError):
        if path.suffix.lower() in WORKBOOK.suffixes and path.stem.lower() in _USUAL_STEMS:
            return _heading(_cells(path)) is not None
        if path.suffix.lower() in TEXT.suffixes and path.is_file():
            with path.open("rb") as file:
                start = file.read(2048)
            return bool(_MENTIONS_FILES.search(start.replace(b"\0", b"")) and _heading(_text_cells(start)))
    return False


def _cells(path: Path) -> Sequence[LabelRow]:
    format_ = format_of(path)
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"it is larger than {MAX_TABLE_BYTES // 10**6} MB, the limit for a table of labels")
    if format_ is not WORKBOOK:
        return _text_cells(path.read_bytes())
    from benchgui.formats.workbook import sheet_cells

    rows, _ = sheet_cells(path, None)
    return [[f"{cell:.12g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]


def _text_cells(content: bytes) -> list[list[str]]:
    """Split at the separator under which a heading is found."""
    lines = decode(content).splitlines()
    with suppress(csv.Error):
        for separator in ",;\t":
            if _heading(list(csv.reader(lines[:_HEADING_ROWS], delimiter=separator, skipinitialspace=True))):
                return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return []


def _heading(rows: Sequence[LabelRow]) -> tuple[int, dict[str, int]] | None:
    """The index of the row that heads a column of files and one about them, and each known column's place."""
    for index, row in enumerate(rows[:_HEADING_ROWS]):
        cells = list(enumerate(map(bare, row)))[::-1]
        places = {
            key: at for at, cell in cells for key, heading in _HEADINGS.items() if heading.fullmatch(cell)
        }
        if "file" in places and len(places) > 1:
            return index, places
    return None


def _rows_by_file(path: Path) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """What the table says under each file's name, and the loads that cannot be used."""
    rows = _cells(path)
    if (heading := _heading(rows)) is None:
        raise InputError("it needs a column headed file, and one headed label, load or group")
    found: dict[str, dict[str, Any]] = {}
    unusable = set()
    for number, row in enumerate(rows[heading[0] + 1 :], heading[0] + 2):
        about: dict[str, Any] = {
            key: row[at].strip() for key, at in heading[1].items() if row[at:] and row[at].strip()
        }
        if "load_percent" in about:
            text = about.pop("load_percent")
            try:
                about["load_percent"] = _percent(text)
            except InputError:
                unusable.add(quoted(text))
        name = about.pop("file", "").replace("\\", "/")
        if name and found.setdefault(name, about) != about:
            raise InputError(f"row {number} says something else about {quoted(name)} than a row above")
    return found, sorted(unusable)


def _percent(text: str) -> float | None:
    number = quantity(text, ".")
    if number is None or number[1] not in ("", "%"):
        raise InputError("no percentage")
    return Description(load_percent=number[0]).load_percent


def _matched(
    folder: Path, rows: Mapping[str, dict[str, Any]], files: Sequence[Path]
) -> dict[Path, dict[str, Any]]:
    """A row is about the file at its path from `folder`, or else about the only file whose path ends so."""
    by_ending: dict[str, set[Path]] = defaultdict(set)
    for path in files:
        full = _full(path)
        by_ending[full.as_posix().lower()].add(path)
        for depth in range(1, 5):
            ending = PurePosixPath(*full.parts[-depth:]).as_posix().lower()
            for spelling in (ending, ending.removesuffix(full.suffix.lower())):
                by_ending[spelling].add(path)
    found = {}
    for name, about in rows.items():
        exact = _full(folder / name)
        paths = by_ending.get(exact.as_posix().lower()) or (
            not exact.is_file() and by_ending.get(name.lower())
        )
        if paths and len(paths) == 1:
            found[next(iter(paths))] = about
    return found
