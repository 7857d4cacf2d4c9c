"""What the user says about a file where the file itself does not, or is wrong."""

from collections.abc import Iterable

from msgspec import Struct

from benchgui.domain import InputError, Role
from benchgui.domain.calibration import refuse_impossible_factor
from benchgui.domain.recording import refuse_impossible_rate
from benchgui.domain.roles import refuse_repeated

SKIP = "-"
NO_ROLE = "?"


class ReadChoices(Struct, frozen=True, kw_only=True, omit_defaults=True):
    rate_hz: float | None = None
    """For a file that states no rate."""
    force_rate: bool = False
    """Use `rate_hz` even if the file states another."""
    channels: tuple[str, ...] | None = None
    """For each signal channel in file order: a role, `SKIP`, or `NO_ROLE` to keep it without one."""
    scale: tuple[float, ...] | None = None
    """A factor for each channel, applied after mV, kA and the like have become V and A."""
    units: tuple[str | None, ...] | None = None
    """For each channel, the unit of the numbers in the file, or None for the one that it states."""
    names: tuple[str, ...] = ()
    """The channels that these choices were made for. See `choices_for`."""
    part: str | None = None
    """The sheet, group or set of variables, in a file that holds several."""

    def __post_init__(self) -> None:
        if self.rate_hz is not None:
            refuse_impossible_rate(self.rate_hz)
        refuse_repeated(Role.parse(word) for word in self.channels or () if word not in (SKIP, NO_ROLE))
        for factor in self.scale or ():
            refuse_impossible_factor(factor, "a scale factor")

    @classmethod
    def parse(
        cls,
        rate_hz: float | None,
        channels: str | Iterable[str | None] | None,
        scale: str | float | Iterable[float] | None,
        part: str | None,
        force_rate: bool,
    ) -> "ReadChoices":
        """From the arguments of `read`, or from the options of a command."""
        return cls(
            rate_hz=rate_hz,
            force_rate=force_rate,
            channels=None if channels is None else _parse_channels(channels),
            scale=None if scale is None else _parse_scale(scale),
            part=part,
        )


def _parse_channels(channels: str | Iterable[str | None]) -> tuple[str, ...]:
    """From `"ia,ib,-"` or `["ia", "ib", None]`."""
    words = channels.split(",") if isinstance(channels, str) else channels
    return tuple(SKIP if word is None else str(word).strip().lower() for word in words)


def _parse_scale(scale: str | float | Iterable[float]) -> tuple[float, ...]:
    """From `"10,10,200"` or `[10, 10, 200]`."""
    factors = scale.split(",") if isinstance(scale, str) else scale
    try:
        return tuple(map(float, factors if isinstance(factors, Iterable) else [factors]))
    except (TypeError, ValueError):
        raise InputError(f"the scale must be numbers with commas between them, not {scale!r}") from None
