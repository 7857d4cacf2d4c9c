"""Parses blocks of lines with Polars or NumPy, and cell by cell where those refuse a block."""

import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import IO, Any, AnyStr, NamedTuple

import numpy as np

from benchgui.domain import FloatArray, InputError
from benchgui.formats.text.cells import DECIMAL_POINT, CellKind, parse
from benchgui.formats.text.dialect import SPACES, TextDialect
from benchgui.formats.text.layout import Layout
from benchgui.formats.text.rows import RowReader

_PIECE_BYTES = 2**16
_MAX_LINE_BYTES = 2**20
_BLOCKS_AHEAD = 4
_POINT = re.compile(DECIMAL_POINT.encode())


class _Parsed(NamedTuple):
    columns: FloatArray | list[FloatArray]
    kept: np.ndarray | None = None
    """The lines that are not blank, if any is."""


def whole_lines(source: IO[Any], size: int) -> Iterator[bytes]:
    """About `size` bytes at a time. A block's end is found first, so that it is not copied to add that."""
    while True:
        start = source.tell()
        source.seek(start + size)
        length = size + len(_rest_of_line(source))
        source.seek(start)
        if not (block := source.read(length)):
            return
        yield block


def recoded_lines(source: IO[Any], size: int) -> Iterator[bytes]:
    """Yield blocks of whole lines from a text stream, as UTF-8."""
    while block := source.read(size):
        yield (block + _rest_of_line(source)).encode()


def _rest_of_line(source: IO[AnyStr]) -> AnyStr:
    rest = source.readline(_MAX_LINE_BYTES)
    if len(rest) == _MAX_LINE_BYTES:
        raise InputError("one of its lines is over 1 MB long, the limit; transpose a table of long rows")
    return rest


class BlockParser:
    def __init__(
        self, rows: RowReader, layout: Layout, dialect: TextDialect, encoding: str, use_polars: bool
    ) -> None:
        self._rows, self._layout, self._dialect, self._encoding = rows, layout, dialect, encoding
        self._clocks = [place for place in rows.places if layout.kinds[place] is CellKind.CLOCK]
        self._polars = use_polars and (dialect.separator != SPACES or layout.width == 1) and not self._clocks

    def add_all(self, blocks: Iterator[bytes], is_large: bool) -> Iterator[int]:
        """Add blocks to the rows, and yield the size of each. Polars parses the next ones meanwhile."""
        if not (self._polars and is_large):
            yield from (self._add(*self._parsed_or_kept(block)) for block in blocks)
            return
        with ThreadPoolExecutor(_BLOCKS_AHEAD) as pool:
            futures = (pool.submit(self._parsed_or_kept, block) for block in blocks)
            ahead = deque(islice(futures, _BLOCKS_AHEAD))
            while ahead:
                outcome = ahead.popleft().result()
                ahead.extend(islice(futures, 1))
                yield self._add(*outcome)

    def _parsed_or_kept(self, block: bytes) -> tuple[int, _Parsed | bytes]:
        """A block that is parsed is let go at once, since fresh memory costs as much as filling it."""
        return len(block), self._with_a_library(block) or block

    def _add(self, size: int, block: _Parsed | bytes) -> int:
        if isinstance(block, _Parsed):
            self._rows.add_numbers(*block)
            return size
        pieces = list(whole_lines(io.BytesIO(block), _PIECE_BYTES))
        for piece in pieces:
            if len(pieces) > 1 and (parsed := self._with_a_library(piece)) is not None:
                self._rows.add_numbers(*parsed)
            else:
                text = piece.decode(self._encoding, "replace").replace("\r", "").replace("\x1a", "")
                self._rows.add_cells(map(self._dialect.split, text.removesuffix("\n").split("\n")))
        return size

    def _with_a_library(self, block: bytes) -> _Parsed | None:
        if self._dialect.template:
            return None
        if self._dialect.decimal == ",":
            if self._dialect.separator == "," or (b"." in block and _POINT.search(block)):
                return None
            block = block.replace(b",", b".")
        return (self._with_polars(block) if self._polars else None) or self._with_numpy(block)

    def _with_polars(self, block: bytes) -> _Parsed | None:
        import polars as pl

        places = self._rows.places
        schema = {str(at): pl.Float64 if at in places else pl.String for at in range(self._layout.width)}
        separator = self._dialect.separator.replace(SPACES, ",")
        # Polars is faster without quotes. Among numbers alone, one that comes later makes it give up.
        quote = None if len(places) == len(schema) and b'"' not in block[:_PIECE_BYTES] else '"'
        try:
            frame = pl.read_csv(block, has_header=False, separator=separator, schema=schema, quote_char=quote)
        except pl.exceptions.PolarsError:
            return None
        if self._layout.has_key_column and frame["0"].null_count() < frame.height:
            return None
        columns = [frame[str(place)] for place in places]
        kept = None
        if all(column.null_count() for column in columns):
            kept = np.logical_or.reduce([column.is_not_null().to_numpy() for column in columns])
        return _Parsed([column.to_numpy() for column in columns], kept)

    def _with_numpy(self, block: bytes) -> _Parsed | None:
        separator, width, places = self._dialect.separator, self._layout.width, self._rows.places
        lines = block.decode("latin_1").removesuffix("\n").split("\n")
        every_column = len(places) == width
        # Asked for some of the columns, NumPy does not mind a line with too many.
        if (
            not every_column
            and separator != SPACES
            and block.count(separator.encode()) != len(lines) * (width - 1)
        ):
            return None
        if block.isspace() or (self._layout.has_key_column and any(line[:1] != separator for line in lines)):
            return None
        try:
            values = np.loadtxt(
                lines,
                delimiter=None if separator == SPACES else separator,
                usecols=None if every_column else places,
                converters=dict.fromkeys(self._clocks, _clock_s) or None,
                comments=None,
                quotechar='"',
                ndmin=2,
            )
        except ValueError:
            return None
        return _Parsed(values.T) if values.shape == (len(lines), len(places)) else None


def _clock_s(cell: str) -> float:
    kind, seconds = parse(cell, ".")
    if kind is not CellKind.CLOCK:
        raise ValueError(cell)
    return seconds
