"""One colour and one marker per label, the same in every plot."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from benchgui.domain import Description, Role, Session

# From the colour-blind safe sets of Okabe and Ito, and of Tol, keeping those that show on light and on dark.
COLOURS = ("#0077BB", "#E69F00", "#009E73", "#CC3311", "#AA4499", "#56B4E9", "#999933", "#EE7799", "#7766DD")
_GREEN = 2
# For sessions that share a label, once the labels' own colours are used up.
_MORE_COLOURS = (
    *("#8C564B", "#17BECF", "#E377C2", "#D95F02", "#FF6F3C", "#4B6CB7", "#B8860B", "#C2185B"),
    *("#A67C52", "#9E7BB5", "#8FA3E8", "#D98880", "#5D8AA8", "#A0522D", "#8A8A8A", "#C9A0DC"),
)
SYMBOLS = ("o", "s", "t1", "d", "t", "p", "star", "+", "h", "x")
UNLABELLED = "unlabelled"


class Style(NamedTuple):
    colour: str
    symbol: str


def _style(number: int) -> Style:
    """The counts of colours and symbols share no factor, so ninety styles pass before one returns."""
    return Style(COLOURS[number % len(COLOURS)], SYMBOLS[number % len(SYMBOLS)])


def _is_green(number: int) -> bool:
    return number % len(COLOURS) == _GREEN


def _numbers_without_green() -> Iterator[int]:
    return itertools.filterfalse(_is_green, itertools.count())


def nth_style(number: int) -> Style:
    """For groups, methods and the like. It is never green, which would say that they are healthy."""
    return _style(next(itertools.islice(_numbers_without_green(), number, None)))


def role_colour(role: Role | None) -> str:
    """By phase, for currents and voltages alike."""
    return "accent" if role is None or role.phase is None else COLOURS[role.phase]


def _says_healthy(label: str) -> bool:
    return Description(label=label).is_reference


class LabelStyles:
    """Styles in the order that labels first appear. Build it from all of a project's sessions.

    Green is for the healthy label alone. Any other label that has a number in `earlier` keeps it, so that
    relabelling one session recolours no others.
    """

    def __init__(self, sessions: Iterable[Session] = (), earlier: Mapping[str, int] | None = None) -> None:
        labels = dict.fromkeys(session.description.label for session in sessions if session.description.label)
        kept = {label: number for label, number in (earlier or {}).items() if label in labels}
        healthy = sorted(filter(_says_healthy, labels), key=lambda label: kept.get(label) != _GREEN)
        kept = {label: number for label, number in kept.items() if not _is_green(number)}
        kept |= dict.fromkeys(healthy[:1], _GREEN)
        self._free = itertools.filterfalse(set(kept.values()).__contains__, _numbers_without_green())
        self.numbers: dict[str, int] = {
            label: kept[label] if label in kept else next(self._free) for label in labels
        }

    def __getitem__(self, label: str) -> Style:
        if label in ("", UNLABELLED):
            return Style("muted", "o")
        if label not in self.numbers:
            gets_green = _says_healthy(label) and _GREEN not in self.numbers.values()
            self.numbers[label] = _GREEN if gets_green else next(self._free)
        return _style(self.numbers[label])

    @property
    def labels(self) -> list[str]:
        return list(self.numbers)


def session_colours(sessions: Sequence[Session], styles: LabelStyles) -> list[str]:
    """A different colour for each session. The first with each label gets that label's colour."""
    own: list[str | None] = []
    for session in sessions:
        colour = styles[session.description.label].colour if session.description.label else None
        own.append(None if colour in own else colour)
    taken = {*own, COLOURS[_GREEN]}
    spare = itertools.cycle([colour for colour in COLOURS + _MORE_COLOURS if colour not in taken])
    return [colour or next(spare) for colour in own]
