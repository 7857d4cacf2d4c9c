"""The benches that a project offers, and which of them was used last."""

from dataclasses import dataclass

from msgspec import Struct

from benchgui.instruments import SOURCE_KINDS, VirtualSettings
from benchgui.project import Project
from benchgui.workflows.campaign import Campaign, campaign_presets, campaigns_in
from benchgui.workflows.profiles import Profile, profiles_in

_DOCUMENT = ("sitting", "last")
STOCK_PROFILES = {kind.title: Profile(name=kind.title, source=kind()) for kind in SOURCE_KINDS}
"""One profile for each kind of source. A project's profile of the same name replaces it."""


class Sitting(Struct, frozen=True, kw_only=True):
    """The bench's last state, so that the user can continue from it."""

    profile: str = VirtualSettings.title
    campaign: str = ""
    """The name of the campaign in progress, or empty."""


@dataclass(frozen=True)
class Benches:
    profiles: dict[str, Profile]
    campaigns: dict[str, Campaign]
    sitting: Sitting


def benches_in(project: Project) -> Benches:
    return Benches(
        STOCK_PROFILES | profiles_in(project),
        {campaign.name: campaign for campaign in campaign_presets()} | campaigns_in(project),
        project.documents.get(*_DOCUMENT, Sitting) or Sitting(),
    )


def keep_sitting(project: Project, sitting: Sitting) -> None:
    project.documents.put(*_DOCUMENT, sitting)
