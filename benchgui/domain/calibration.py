"""What turns raw samples into physical channels. It is stored beside them, so it can be changed or undone."""

import math
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from benchgui.domain.errors import InputError
from benchgui.domain.recording import Channel
from benchgui.domain.roles import CURRENTS, Role, refuse_repeated


def refuse_impossible_factor(factor: float, subject: str) -> None:
    if not math.isfinite(factor) or factor == 0:
        raise InputError(f"{subject} must be a number other than zero, not {factor:g}")


class Probe(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One raw input: its physical value, in `unit`, is `factor` times the raw one."""

    name: str
    unit: str = ""
    role: Role | None = None
    factor: float = 1.0
    delay_s: float = 0.0
    """How much later than the sample clock a multiplexer converts this input."""
    input_limit: float | None = None
    """The raw magnitude at which the input saturates."""

    def __post_init__(self) -> None:
        refuse_impossible_factor(self.factor, f"the factor of {self.name}")

    @property
    def channel(self) -> Channel:
        clip_level = None if self.input_limit is None else abs(self.input_limit * self.factor)
        return Channel(self.name, self.unit, self.role, clip_level)


class Correction(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One wiring mistake put right: `reverse`, `scale` or `ignore` each of `roles`, or `swap` the two."""

    action: Literal["reverse", "scale", "ignore", "swap"]
    roles: tuple[Role, ...]
    factor: float = 1.0
    """For `scale`."""

    def __post_init__(self) -> None:
        if self.action == "swap" and len(self.roles) != 2:
            raise InputError("a swap needs exactly two roles")

    def __str__(self) -> str:
        roles = " and ".join(self.roles)
        return f"multiply {roles} by {self.factor:g}" if self.action == "scale" else f"{self.action} {roles}"

    def applied_to(self, probe: Probe) -> Probe:
        if probe.role not in self.roles:
            return probe
        if self.action in ("reverse", "scale"):
            return replace(probe, factor=probe.factor * (self.factor if self.action == "scale" else -1))
        if self.action == "ignore":
            return replace(probe, role=Role.AUX)
        first, second = self.roles
        return replace(probe, role=second if probe.role == first else first)


class Calibration(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    probes: tuple[Probe, ...]
    corrections: tuple[Correction, ...] = ()
    """Applied in order, each to the roles that the ones before it left."""

    def __post_init__(self) -> None:
        refuse_repeated(probe.role for probe in self.probes)

    @classmethod
    def identity(cls, channels: Iterable[Channel]) -> "Calibration":
        """For samples that are in physical units already."""
        return cls(tuple(Probe(c.name, c.unit, c.role, input_limit=c.clip_level) for c in channels))

    @property
    def corrected_probes(self) -> tuple[Probe, ...]:
        probes = self.probes
        for correction in self.corrections:
            probes = tuple(map(correction.applied_to, probes))
        return probes

    @property
    def channels(self) -> tuple[Channel, ...]:
        return tuple(probe.channel for probe in self.corrected_probes)

    @property
    def has_current(self) -> bool:
        return any(probe.role in CURRENTS for probe in self.corrected_probes)
