"""Going from one replayed file to the next."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from benchgui.domain import InputError, Motor, Progress, no_progress
from benchgui.formats import ReadChoices, examine
from benchgui.formats.table import titles
from benchgui.instruments import ReplaySettings
from benchgui.workflows.importing.preview import motor_near
from benchgui.workflows.profiles import Profile


def with_file(profile: Profile, path: Path, progress: Progress = no_progress) -> tuple[Profile, str]:
    """Read the file, and return the profile for replaying it, with remarks on what was assumed.

    A file with the same channels keeps the previous set-up, but never its wiring corrections.
    """
    before = profile.source if isinstance(profile.source, ReplaySettings) else ReplaySettings()
    choices, motor, remarks = ReadChoices(), profile.motor, []
    if before.choices != choices and _has_same_channels(path, before, progress):
        # A rate that was forced over one file's own rate may be wrong for the next file.
        given_hz = None if before.choices.force_rate else before.choices.rate_hz
        choices = replace(before.choices, rate_hz=given_hz, force_rate=False)
        remarks.append(f"Its channels are set up as those of {Path(before.path).name}.")
    if motor == Motor() or (before.path and motor == motor_near([Path(before.path)])[0]):
        found, whence = motor_near([path])
        motor = found or Motor()
        remarks.append(f"Motor: {found.name} (f{whence[1:]}). Set up changes it." if found else whence)
    source = ReplaySettings(path=str(path), choices=choices)
    return replace(profile, source=source, motor=motor, probes=(), corrections=()), " ".join(remarks).strip()


def _has_same_channels(path: Path, before: ReplaySettings, progress: Progress) -> bool:
    def names_in(file: str | Path) -> tuple[str, ...]:
        return tuple(titles(examine(file, before.choices.part, progress).channels))

    with suppress(InputError):
        return names_in(path) == (before.choices.names or names_in(before.path))
    return False
