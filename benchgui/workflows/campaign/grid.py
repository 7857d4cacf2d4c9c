"""A campaign: conditions × speeds × loads × repeats."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from benchgui.domain import Description, InputError, Motor
from benchgui.domain.resources import resource_path
from benchgui.domain.session import automatic_name
from benchgui.formats.yaml_values import load_yaml
from benchgui.project import Project
from benchgui.simulation import CONDITIONS, Faults
from benchgui.workflows.acquisition import TakePlan

CAMPAIGN_DOCUMENT = "campaign"
_MAX_TAKES = 10_000


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    label: str
    repeats: int = 2
    """The number of takes at each load."""
    rotor: str = ""
    """The rotor to mount. Conditions that share one are recorded together. Empty means its own rotor."""
    faults: Faults | None = None
    """The faults to simulate. Their oscillation also drives the torque output. None uses the label."""

    def __post_init__(self) -> None:
        if not self.label.strip():
            raise InputError("each condition needs a label")
        if self.repeats < 1:
            raise InputError(f"{self.label} needs at least one repeat, not {self.repeats}")

    @property
    def mounted(self) -> str:
        return self.rotor or self.label

    @property
    def known_faults(self) -> Faults | None:
        return self.faults or CONDITIONS.get(self.label)


@dataclass(frozen=True)
class Cell:
    condition: Condition
    load_percent: float
    repeat: int
    """Counted from 1."""
    speed_hz: float | None = None

    @property
    def name(self) -> str:
        return automatic_name(self.condition.label, self.load_percent, self.repeat, self.speed_text)

    @property
    def speed_text(self) -> str:
        return "" if self.speed_hz is None else f"{self.speed_hz:g} Hz"


class Campaign(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    """Takes are matched by this name, so a renamed campaign is a new one."""
    conditions: tuple[Condition, ...]
    loads_percent: tuple[float, ...]
    speeds_hz: tuple[float, ...] = ()
    """The drive's output frequencies; none for a motor on the mains."""
    seconds: float = 16.0

    def __post_init__(self) -> None:
        if not (self.name.strip() and self.conditions and self.loads_percent):
            raise InputError("a campaign needs a name, a condition and a load")
        labels = [condition.label for condition in self.conditions]
        if any(len(set(axis)) < len(axis) for axis in (labels, self.loads_percent, self.speeds_hz)):
            raise InputError("each label, load and speed may appear in a campaign only once")
        for speed_hz in self.speeds_hz:
            Motor(supply_hz=speed_hz)
        for load_percent in self.loads_percent:
            Description(load_percent=load_percent)
        TakePlan(seconds=self.seconds)
        takes = len(self.loads_percent) * sum(condition.repeats for condition in self.conditions)
        takes *= len(self.speeds_hz) or 1
        if takes > _MAX_TAKES:
            raise InputError(f"a campaign can have {_MAX_TAKES:,} takes at most, not {takes:,}")

    def cells(self) -> list[Cell]:
        """In the order of work: each rotor is mounted once, and each speed is set once for it."""
        return [
            Cell(condition, load_percent, repeat, speed_hz)
            for rotor in dict.fromkeys(condition.mounted for condition in self.conditions)
            for speed_hz in self.speeds_hz or (None,)
            for condition in self.conditions
            if condition.mounted == rotor
            for load_percent in self.loads_percent
            for repeat in range(1, condition.repeats + 1)
        ]


def read_campaign(path: str | Path) -> Campaign:
    return load_yaml(path, Campaign)


def campaign_presets() -> list[Campaign]:
    return [read_campaign(path) for path in sorted(resource_path("campaigns").glob("*.yaml"))]


def campaigns_in(project: Project) -> dict[str, Campaign]:
    return project.documents.all(CAMPAIGN_DOCUMENT, Campaign)


def keep_campaign(project: Project, campaign: Campaign) -> None:
    project.documents.put(CAMPAIGN_DOCUMENT, campaign.name, campaign)


def delete_campaign(project: Project, name: str) -> None:
    """Delete the campaign, but keep its takes."""
    project.documents.delete(CAMPAIGN_DOCUMENT, name)
