"""Delimited text, LabVIEW's LVM included. The head gives the layout; the rest is parsed a block at a time."""

import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from benchgui.domain import Progress
from benchgui.formats.decoding import encoding_of
from benchgui.formats.limits import MAX_CELLS
from benchgui.formats.table import Column, FileTable
from benchgui.formats.text.blocks import BlockParser, recoded_lines, whole_lines
from benchgui.formats.text.dialect import SPACES, MoreLines, TextDialect, find_dialect
from benchgui.formats.text.header import ROWS_BESIDE_SETTINGS, Header, read_header
from benchgui.formats.text.layout import STARTS_WITH_A_NUMBER, Layout, body_sample, find_layout
from benchgui.formats.text.rows import RowReader
from benchgui.formats.text.session_csv import stored_columns, stored_session
from benchgui.formats.text.sheet import lies_in_rows, table_of_cells

_HEAD_BYTES = 2**19
_SHORT_HEAD_BYTES, _SHORT_HEAD_LINES = 2**14, 150
_BLOCK_BYTES = 3 * 2**20
_TAIL_BYTES = 2**17
_PIECES, _PIECE_BYTES = 16, 2**13
_CELLS_OF_A_ROW = 200
_MIN_ROWS_TO_COMPARE = 300
_POLARS_FROM_BYTES = 6 * 2**20
_bytes_read = 0

_USUAL_PREAMBLE_LINES = 300
_LINE_OF_NUMBERS = re.compile(rb"\n *-?\d")
_EMPTY_CELL = re.compile(rb"[,;\t][,;\t\r\n]")
_SETTING_SEPARATOR = re.compile(r"[\t;]|(?<!\d),|,(?!\d{1,3}\b)")
_WORD = re.compile(r"(?<!\d)[^\W\d]")
_NUMBER = re.compile(r"(?<![\w.])\d[\d.]*")


def read_table(path: Path, part: str | None, progress: Progress) -> FileTable:
    size = path.stat().st_size
    head = _head(path)
    encoding = encoding_of(head).replace("ascii", "utf-8")  # Other characters may follow the head.
    text = head.decode(encoding, "replace")
    ends_with_cr = "\r" in text and "\n" not in text
    lines = text.split("\r") if ends_with_cr else text.replace("\r", "").split("\n")
    widest = max(lines[-2:], key=len)
    if lies_in_rows(len(lines), len(_NUMBER.findall(widest))) and size < 8 * MAX_CELLS:
        return _read_by_rows(path, encoding, progress)
    if len(lines) > 1 and (len(head) < size or not lines[-1]):
        lines.pop()
    dialect, layout = _dialect_and_layout(lines, partial(_lines_throughout, lines, path, size))
    above = [dialect.split(line) for line in lines[: layout.start]]
    stored = stored_session(lines[: layout.start], dialect)
    if stored:
        header = Header(dict.fromkeys(stored_columns(stored, above, layout.filled), Column()))
    else:
        header = _header(lines, above, dialect, layout)
    data_characters = len(text) - sum(map(len, lines[: layout.start]))
    rows = RowReader(layout, header, above, int(1.25 * len(lines) * size / data_characters), "line")

    recode = ends_with_cr or encoding.lower().startswith(("utf-16", "utf-32"))
    parser = BlockParser(rows, layout, dialect, "utf-8" if recode else encoding, _is_worth_polars(size))
    with path.open(encoding=encoding, errors="replace") if recode else path.open("rb") as source:
        if not recode and head.startswith(BOM_UTF8):
            source.read(len(BOM_UTF8))
        for _ in range(layout.start):
            source.readline()
        done = 0
        cut_lines: list[str] = []
        blocks = _without_cut_line(
            (recoded_lines if recode else whole_lines)(source, min(size, _BLOCK_BYTES)),
            dialect,
            layout,
            cut_lines,
        )
        for count in parser.add_all(filter(None, blocks), size > _BLOCK_BYTES):
            done += count
            progress(min(done / size, 1), f"Reading {path.name}")
    table = rows.table(stored)
    if cut_lines:
        table.remarks.append(f"it seems cut short within line {rows.last_line + 1}, which is left out")
    return table


def _head(path: Path) -> bytes:
    """The start of the file. It is longer after a long preamble, or where a column may fill later."""
    with path.open("rb") as file:
        head = file.read(_SHORT_HEAD_BYTES)
        body = head[len(head) // 4 :]
        if len(_LINE_OF_NUMBERS.findall(body)) < _SHORT_HEAD_LINES or _EMPTY_CELL.search(body):
            head += file.read(_HEAD_BYTES - len(head))
    return head


def _is_worth_polars(size: int) -> bool:
    """Importing Polars takes as long as NumPy needs for some megabytes, in one file or in many."""
    global _bytes_read
    _bytes_read += size
    return _bytes_read >= _POLARS_FROM_BYTES or "polars" in sys.modules


def _read_by_rows(path: Path, encoding: str, progress: Progress) -> FileTable:
    lines = path.read_text(encoding, "replace").strip("\n").split("\n")
    starts = [",".join(line[:_PIECE_BYTES].split(",")[:_CELLS_OF_A_ROW]) for line in lines]
    dialect = find_dialect(
        [start for start in starts if len(start) > len(max(starts, key=len)) / 8], (), tuple
    )
    return table_of_cells([dialect.split(line) for line in lines], progress, path.name)


def _lines_throughout(head: list[str], path: Path, size: int) -> Iterator[str]:
    """Lines of numbers from the head, and then from pieces all through the file."""

    def pieces() -> Iterator[str]:
        with path.open("rb") as file:
            for start in range(size - _PIECE_BYTES, _SHORT_HEAD_BYTES, -size // _PIECES):
                file.seek(start)
                yield from file.read(_PIECE_BYTES).replace(b"\0", b"").decode("latin_1").splitlines()[1:-1]

    stride = 1 + len(head) // 2000 | 1
    return filter(STARTS_WITH_A_NUMBER.match, chain(head[::stride], pieces()))


def _dialect_and_layout(lines: list[str], more: MoreLines) -> tuple[TextDialect, Layout]:
    sample = body_sample(lines)
    words = filter(_WORD.search, reversed(lines[: min(sample[0], _USUAL_PREAMBLE_LINES)]))
    dialect = find_dialect([lines[index] for index in sample], words, more)
    layout = find_layout(lambda index: dialect.split(lines[index]), len(lines), sample, dialect.decimal)
    if dialect.template and not dialect.template.values(lines[layout.start]):
        layout = replace(layout, start=layout.start + 1)  # The log began in the middle of a line.
    return dialect, layout


def _header(lines: list[str], above: list[list[str]], dialect: TextDialect, layout: Layout) -> Header:
    if dialect.separator == SPACES:  # "Sample rate: 8 kHz" is still one setting.
        above = [
            _SETTING_SEPARATOR.split(line) if re.search(r"[:=;\t]|,(?![^(]*\))", line) else row
            for line, row in zip(lines, above, strict=False)
        ]
    if dialect.template:  # A heading does not name a stamp that another program has put before each line.
        above = [[""] * (layout.width - len(row)) + row if len(row) > 1 else row for row in above]
    first_rows = [dialect.split(line) for line in lines[layout.start :][:ROWS_BESIDE_SETTINGS]]
    return read_header(above, first_rows, layout, dialect.template.headings if dialect.template else ())


def _without_cut_line(
    blocks: Iterator[bytes], dialect: TextDialect, layout: Layout, cut_lines: list[str]
) -> Iterator[bytes]:
    """Move a last line that has no line break to `cut_lines`, if it is plainly shorter than those above."""
    tail = b""
    for block in blocks:
        tail = (tail + block[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        if not block.endswith(b"\n"):
            *before, last = tail.decode("latin_1").split("\n")
            if _is_cut(last, before[-4 * _MIN_ROWS_TO_COMPARE :], dialect, layout):
                cut_lines.append(last)
                block = block[: -len(last)]
        yield block


def _is_cut(line: str, before: list[str], dialect: TextDialect, layout: Layout) -> bool:
    if dialect.template and not dialect.template.values(line):
        return bool(line.strip())
    cells, column = dialect.split(line), layout.filled[-1]
    if not (dialect.template or re.match(r"[\s,;|\"]*[-+.\d]", line)) or len(cells) > column + 1:
        return False
    above = [row[column].strip() for row in map(dialect.split, before) if len(row) == layout.width]
    return len(cells) <= column or _looks_cut(cells[column].strip(), above)


def _looks_cut(number: str, above: list[str]) -> bool:
    """Ending in a mark where no number above does, or shorter than every one of many."""
    if number and number[-1] in "+-.,eE" and all(other[-1:].isdigit() for other in above):
        return True
    return len(above) >= _MIN_ROWS_TO_COMPARE and len(number) < min(map(len, above))
