"""One colour and one marker a label, the same in every plot."""

import itertools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from benchgui.domain import Role, Session
from benchgui.project import Project

# From the colour-blind safe sets of Okabe and Ito, and of Tol, keeping those that show on light and on dark.
COLOURS = ("#0077BB", "#E69F00", "#009E73", "#CC3311", "#AA4499", "#56B4E9", "#999933", "#EE7799", "#7766DD")
SYMBOLS = ("o", "s", "t1", "d", "t", "p", "star", "+", "h", "x")
UNLABELLED = "unlabelled"
_DOCUMENT = ("label styles", "numbers")


class Style(NamedTuple):
    colour: str
    symbol: str


def nth_style(number: int) -> Style:
    """The counts of colours and symbols share no factor, so ninety styles pass before one returns."""
    return Style(COLOURS[number % len(COLOURS)], SYMBOLS[number % len(SYMBOLS)])


def role_colour(role: Role | None) -> str:
    """By phase, for currents and voltages alike."""
    return "muted" if role in (None, Role.SPEED, Role.AUX) else COLOURS["abc".index(str(role)[1])]


class LabelStyles:
    """Styles in the order that labels first appear. Build it from all of a project's sessions.

    A label that has a number in `earlier` keeps it, so that relabelling one session recolours no others.
    """

    def __init__(self, sessions: Iterable[Session] = (), earlier: Mapping[str, int] | None = None) -> None:
        labels = dict.fromkeys(session.description.label for session in sessions if session.description.label)
        kept = earlier or {}
        taken = {kept[label] for label in labels if label in kept}
        self._free = itertools.filterfalse(taken.__contains__, itertools.count())
        self.numbers: dict[str, int] = {
            label: kept[label] if label in kept else next(self._free) for label in labels
        }

    def __getitem__(self, label: str) -> Style:
        if label in ("", UNLABELLED):
            return Style("muted", "o")
        if label not in self.numbers:
            self.numbers[label] = next(self._free)
        return nth_style(self.numbers[label])

    @property
    def labels(self) -> list[str]:
        return list(self.numbers)


def kept_numbers(project: Project) -> dict[str, int]:
    return project.documents.get(*_DOCUMENT, dict[str, int]) or {}


def keep_numbers(project: Project, numbers: dict[str, int]) -> None:
    """So that a report, or the window on another day, draws each label as the window did."""
    project.documents.put(*_DOCUMENT, numbers)
