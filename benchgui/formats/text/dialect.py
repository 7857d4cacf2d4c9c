"""The separator and the decimal mark, as the rows of numbers themselves show them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise, starmap, zip_longest

from benchgui.domain import InputError
from benchgui.formats.refusal import quoted
from benchgui.formats.text.cells import DATE, DECIMAL_POINT, CellKind, decimal_mark, kinds_of, parse
from benchgui.formats.text.labelled import Template

SPACES = " "
_SEPARATORS = "\t;,|"
_SPACED_CELL = re.compile(r'"[^"]*"|\S+(?: [(\[][^)\]]{0,40}[)\]](?!\S))?')
_LIKE_A_DECIMAL = re.compile(r"\s*[-+]?\d+(,\d+(?:[eE][-+]?\d+)?)?\s*")
_ONLY_A_FRACTION = re.compile(r"0\d+|\d+[eE][-+]?\d+")
_DATE = re.compile(DATE, re.IGNORECASE)
_HOLDS_A_VALUE = re.compile(r"(?<![\w.])\d|[:=]$")
_ROWS_TO_TELL_COMMAS = 500
_POINT_OR_QUOTE = re.compile(f'{DECIMAL_POINT}|"')

MoreLines = Callable[[], Iterable[str]]
"""Gives lines of numbers from all over the file, for when the first few do not settle a question."""


@dataclass(frozen=True)
class TextDialect:
    separator: str
    """`SPACES` stands for any run of blanks, and so serves a single column too."""
    decimal: str = "."
    template: Template | None = None

    def split(self, line: str) -> list[str]:
        if self.template and (values := self.template.values(line)):
            return values
        if self.separator == SPACES:
            return [cell.strip('"') for cell in _SPACED_CELL.findall(line.lstrip("#% "))]
        if '"' not in line:
            return line.split(self.separator)
        try:
            return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            return [line]


def find_dialect(body: list[str], headings: Iterable[str], more: MoreLines) -> TextDialect:
    """`body` are some lines of numbers, and `headings` the lines of words above them, the nearest first."""
    separators = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in body) > len(body)]
    fits = []
    for separator in (*separators, SPACES):
        fits.append((_text_cells(separator, body), separator))
        if not fits[-1][0]:
            break
    # Words fall apart at blanks into pieces that may pass for values, so blanks win only with no words left.
    texts, separator = min(fits, key=lambda fit: (bool(fit[0]) and fit[1] == SPACES, sum(map(len, fit[0]))))
    if separator == "," and _commas_are_decimal_marks(body, headings, more):
        separator = SPACES
    elif _are_labelled_values(texts, len(body)) and (template := Template.of(body)):
        return TextDialect(separator, template.decimal, template)
    split = TextDialect(separator).split
    has_a_mark = re.compile('[."]' if separator == "," else "[.,]").search
    from_first_mark = dropwhile(lambda line: not has_a_mark(line), more())
    return TextDialect(separator, decimal_mark(list(map(split, body)), map(split, from_first_mark)))


def _text_cells(separator: str, body: list[str]) -> list[str]:
    rows = (row for row in map(TextDialect(separator).split, body) if CellKind.TEXT in kinds_of(row, "."))
    cells = (cell.strip() for row in rows for cell in row)
    return [
        cell
        for cell in cells
        if parse(cell, ".")[0] is CellKind.TEXT and parse(cell, ",")[0] is CellKind.TEXT
    ]


def _are_labelled_values(texts: list[str], line_count: int) -> bool:
    """Whether most lines have a label, or text with a number in it that changes."""
    found = [text for text in texts if _HOLDS_A_VALUE.search(text) and not _DATE.fullmatch(text)]
    return 2 * len(found) > line_count and (len(set(found)) > 2 or found[0][-1] in ":=")


def _commas_are_decimal_marks(body: list[str], headings: Iterable[str], more: MoreLines) -> bool:
    """Whether `12,5` is one number or two."""
    if any(map(_POINT_OR_QUOTE.search, body)):
        return False
    heading = next(iter(headings), "")
    if not all(map(_LIKE_A_DECIMAL.fullmatch, body)):
        if _are_split_decimals(body, heading, more):
            raise InputError(
                f"commas seem to be both its separator and its decimal mark, as in {quoted(body[-1])}; "
                "save it with semicolons or with decimal points, or give each column a name"
            )
        return False
    if "," in heading:
        return False
    lines = body + list(filter(_LIKE_A_DECIMAL.fullmatch, islice(more(), _ROWS_TO_TELL_COMMAS)))
    wholes, commas, fractions = zip(*(line.strip().partition(",") for line in lines), strict=True)
    if _shows_decimals(wholes, fractions) or commas.count("") > 1:
        return True
    # The decimals of a value that moves would sometimes begin with a zero, unless there is only one.
    if len(lines) >= 60 and len(set(wholes)) > 3 and len(set(fractions)) > 10:
        return False
    if not heading:
        raise InputError(
            f"{quoted(body[-1])} may be one number with a decimal comma or two columns; "
            "add a line of column names at the top"
        )
    return True


def _shows_decimals(wholes: Sequence[str], fractions: Sequence[str]) -> bool:
    """Whether two columns hold what only the halves of decimal numbers do, such as -0 or 05."""
    is_padded = any(re.fullmatch(r"-?0\d+", cell) for cell in wholes)
    return "-0" in wholes or (not is_padded and any(map(_ONLY_A_FRACTION.fullmatch, fractions)))


def _are_split_decimals(body: list[str], heading: str, more: MoreLines) -> bool:
    """Whether rows of whole numbers that no heading fits are really decimals, cut at their commas."""
    counts, names = {line.rstrip(", ").count(",") for line in body}, heading.rstrip(", ").count(",")
    if counts == {names}:
        return False
    lines = [*body, *islice(more(), _ROWS_TO_TELL_COMMAS)]
    rows = [[cell.strip() for cell in line.rstrip(", ").split(",")] for line in lines]
    usual_count = Counter(map(len, rows)).most_common(1)[0][1]
    columns = list(zip_longest(*rows, fillvalue=""))
    # A single decimal never shows a leading zero, so there a heading that is too short must decide.
    if 0 < names <= min(counts) and any(len(set(column)) <= 10 for column in columns[1:]):
        return True
    return len(rows) - usual_count > max(2, 0.02 * len(rows)) or any(
        starmap(_shows_decimals, pairwise(columns))
    )
