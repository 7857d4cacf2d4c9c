"""The project's bench profiles and campaigns, and which were used last."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from benchgui.project import Project
from benchgui.ui.workspace import Workspace
from benchgui.workflows.campaign import Campaign, campaign_presets, delete_campaign, keep_campaign
from benchgui.workflows.live.benches import STOCK_PROFILES, Benches, Sitting, benches_in, keep_sitting
from benchgui.workflows.profiles import Profile, delete_profile, keep_profile

_SAVE_AFTER_MS = 600


class ProfileStore(QObject):
    """Changes apply at once. Profiles are saved after a short delay, unless the project is read-only."""

    loaded = Signal()
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.profiles: dict[str, Profile] = dict(STOCK_PROFILES)
        self.campaigns: dict[str, Campaign] = {}
        self.sitting = Sitting()
        self.ready = False
        self._unsaved: dict[str, Profile] = {}
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._save_timer.timeout.connect(self._save)
        workspace.closing.connect(self._save_pending)
        workspace.project_changed.connect(self._load)
        self._load()

    def _load(self) -> None:
        self.ready, project = False, self._workspace.project
        if project is None:
            return

        def use_stock_profiles(error: Exception) -> None:
            self._set_benches(Benches(dict(STOCK_PROFILES), {}, Sitting()))
            self._workspace.failed.emit(error)

        self._workspace.jobs.start(
            "",
            lambda _: benches_in(project),
            self._set_benches,
            on_refused=use_stock_profiles,
            owner=self,
            key=self,
        )

    def _set_benches(self, benches: Benches) -> None:
        self.profiles, self.campaigns, self.sitting = benches.profiles, benches.campaigns, benches.sitting
        self.ready = True
        self.loaded.emit()
        self.changed.emit()

    @property
    def last_profile(self) -> Profile:
        return self.profiles.get(self.sitting.profile) or self.profiles[Sitting().profile]

    def keep_profile(self, profile: Profile) -> None:
        if profile != self.profiles.get(profile.name):
            self.profiles[profile.name] = self._unsaved[profile.name] = profile
            self._save_timer.start()
            self.changed.emit()
        self.remember(profile=profile.name)

    def delete_profile(self, name: str) -> None:
        """Delete a profile. A stock profile is reset to its defaults instead."""
        self._unsaved.pop(name, None)
        if name in STOCK_PROFILES:
            self.profiles[name] = STOCK_PROFILES[name]
        else:
            del self.profiles[name]
        self._workspace.save(lambda project: delete_profile(project, name))
        self.changed.emit()

    def keep_campaign(self, campaign: Campaign) -> None:
        self.campaigns[campaign.name] = campaign
        self._workspace.save(lambda project: keep_campaign(project, campaign))
        self.remember(campaign=campaign.name)
        self.changed.emit()

    def delete_campaign(self, name: str) -> None:
        """Delete a campaign. A preset is reset to its defaults instead."""
        del self.campaigns[name]
        self.campaigns = {preset.name: preset for preset in campaign_presets()} | self.campaigns
        self._workspace.save(lambda project: delete_campaign(project, name))
        self.remember(campaign="")
        self.changed.emit()

    def remember(self, **fields: Any) -> None:
        if (sitting := replace(self.sitting, **fields)) != self.sitting:
            self.sitting = sitting
            self._save_timer.start()

    def _save_pending(self) -> None:
        if self._save_timer.isActive():
            self._save()

    def _save(self) -> None:
        self._save_timer.stop()
        profiles, sitting, self._unsaved = list(self._unsaved.values()), self.sitting, {}

        def write(project: Project) -> None:
            for profile in profiles:
                keep_profile(project, profile)
            keep_sitting(project, sitting)

        if self._workspace.writable:
            self._workspace.save(write)
