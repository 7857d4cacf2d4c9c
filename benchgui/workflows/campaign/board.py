"""What is done and what is next. It is computed from the sessions, so it always agrees with them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from benchgui.domain import Session
from benchgui.workflows.campaign.grid import Campaign, Cell

CAMPAIGN_KEY = "campaign"
REPEAT_KEY = "repeat"
SPEED_KEY = "drive frequency"
FAULTS_KEY = "faults expected"


class CellState(StrEnum):
    OPEN = "open"
    FLAGGED = "flagged"
    """Its only takes are incomplete or excluded."""
    DONE = "done"


@dataclass(frozen=True)
class Board:
    campaign: Campaign
    takes: dict[Cell, Session | None]
    """Every cell in the order of work, with its good take, or else its last bad one."""
    latest: Cell | None
    """The cell of the latest take, which shows the rotor and speed that the bench was left with."""

    @property
    def mounted(self) -> str | None:
        return self.latest.condition.mounted if self.latest else None

    def state(self, cell: Cell) -> CellState:
        session = self.takes[cell]
        if session is None:
            return CellState.OPEN
        return CellState.DONE if _counts(session) else CellState.FLAGGED

    def flagged_cell_of(self, session: Session) -> Cell | None:
        cells = (cell for cell, take in self.takes.items() if take and take.id == session.id)
        return next((cell for cell in cells if self.state(cell) is CellState.FLAGGED), None)

    @property
    def done_count(self) -> int:
        return sum(self.state(cell) is CellState.DONE for cell in self.takes)

    @property
    def left(self) -> list[Cell]:
        """The cells still to do: first those for the mounted rotor, and among them the present speed."""
        mounted, speed_hz = self.mounted, self.latest and self.latest.speed_hz

        def effort(cell: Cell) -> int:
            return 2 if cell.condition.mounted != mounted else int(cell.speed_hz != speed_hz)

        return sorted((cell for cell in self.takes if self.state(cell) is not CellState.DONE), key=effort)

    @property
    def next(self) -> Cell | None:
        return next(iter(self.left), None)


def board_of(campaign: Campaign, sessions: Iterable[Session]) -> Board:
    """Place each take by its current label and load. It keeps its repeat number if that cell is free."""
    places: dict[tuple[str, float | None, str], dict[str, Cell]] = defaultdict(dict)
    takes: dict[Cell, Session | None] = dict.fromkeys(campaign.cells())
    for cell in takes:
        places[cell.condition.label, cell.load_percent, cell.speed_text][str(cell.repeat)] = cell
    mine = [
        (session, cells)
        for session in sorted(sessions, key=lambda session: session.id)
        if session.provenance.settings.get(CAMPAIGN_KEY) == campaign.name
        and (cells := places.get(_place(session)))
    ]
    displaced = []
    for session, cells in mine:
        own = cells.get(session.provenance.settings.get(REPEAT_KEY, ""))
        if own and not _counts(takes[own]):
            takes[own] = session
        elif _counts(session):
            displaced.append((session, cells))
    for session, cells in displaced:
        if free := next((cell for cell in cells.values() if not _counts(takes[cell])), None):
            takes[free] = session
    return Board(campaign, takes, mine[-1][1]["1"] if mine else None)


def _place(session: Session) -> tuple[str, float | None, str]:
    about = session.description
    return about.label, about.load_percent, session.provenance.settings.get(SPEED_KEY, "")


def _counts(session: Session | None) -> bool:
    return session is not None and session.complete and not session.description.excluded
