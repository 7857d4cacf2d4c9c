"""Profiles in the project and in YAML files, and the probe presets."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from benchgui.domain import InputError
from benchgui.domain.resources import resource_path
from benchgui.formats.yaml_values import load_yaml
from benchgui.project import Project
from benchgui.workflows.profiles.profile import Profile

PROFILE_DOCUMENT = "profile"


class ProbePreset(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    unit: str
    """The preset suits roles with this unit, on inputs that measure volts."""
    factor: float


def profiles_in(project: Project) -> dict[str, Profile]:
    return project.documents.all(PROFILE_DOCUMENT, Profile)


def keep_profile(project: Project, profile: Profile) -> None:
    """Save the profile, replacing any of the same name."""
    if not profile.name.strip():
        raise InputError("give the profile a name")
    project.documents.put(PROFILE_DOCUMENT, profile.name, profile)


def delete_profile(project: Project, name: str) -> None:
    project.documents.delete(PROFILE_DOCUMENT, name)


def read_profile(path: str | Path) -> Profile:
    """Read a profile. If it has no name, it gets the file's name."""
    profile = load_yaml(path, Profile)
    if profile == Profile() and b":" not in Path(path).read_bytes():
        raise InputError(f"{path}: it is empty, and would stand for the virtual bench")
    return replace(profile, name=profile.name or Path(path).stem)


def probe_presets() -> tuple[ProbePreset, ...]:
    return load_yaml(resource_path("probes/common.yaml"), _Presets).probes


class _Presets(Struct):
    probes: tuple[ProbePreset, ...]
