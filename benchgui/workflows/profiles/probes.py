"""The probe on one input, and how it turns raw samples into a channel."""

import collections
import math
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from benchgui.domain import InputError, Probe, Role
from benchgui.domain.calibration import refuse_impossible_factor
from benchgui.domain.recording import refuse_impossible_pulses
from benchgui.formats.units import conversion
from benchgui.instruments.daq.sensors import Counter

MAX_TEXT_LENGTH = 60


class ProbeSetup(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The channel's value is `factor` times the input's, plus `offset`."""

    role: Role | None = None
    factor: float = 1.0
    """Channel units per volt at the input, or per whatever other unit the input measures."""
    offset: float = 0.0
    name: str = ""
    """The channel's name. Empty keeps the input's name."""
    unit: str = ""
    """The unit of `factor` and `offset`; empty means the role's unit. Values are converted to the latter."""
    pulses_per_turn: int | None = None
    """For a tacho or an encoder."""

    def __post_init__(self) -> None:
        refuse_impossible_factor(self.factor, "a probe's factor")
        refuse_impossible_pulses(self.pulses_per_turn)
        if not math.isfinite(self.offset):
            raise InputError(f"a probe's offset must be a number, not {self.offset}")
        for text in (self.name, self.unit):
            if len(text) > MAX_TEXT_LENGTH or not text.isprintable():
                raise InputError(
                    f"a channel's name or unit must be one line of up to {MAX_TEXT_LENGTH} characters"
                )
        if (
            self.role
            and self.role.unit
            and self.unit
            and conversion(self.unit, self.role).base != self.role.unit
        ):
            raise InputError(
                f"{self.role} is measured in {self.role.unit}, which {self.unit!r} cannot become"
            )

    def fitted_to(self, raw: Probe) -> Probe:
        role, probe = self.role, self.in_own_unit(raw)
        pulses = self.pulses_per_turn or raw.pulses_per_turn
        if counts_turns(role, raw.unit):
            role, pulses = Role.SPEED, None
        if role and role.unit:
            to_role = conversion(self.unit or role.unit, role)
            probe = probe.scaled(to_role.factor)
            probe = replace(probe, offset=probe.offset + to_role.offset, unit=role.unit)
        else:
            # After scaling, the input's unit no longer applies.
            probe = replace(probe, unit=self.unit or (raw.unit if abs(self.factor) == 1 else ""))
        return replace(
            probe,
            name=self.name or raw.name,
            role=role,
            pulses_per_turn=pulses if role is Role.TACHO else None,
        )

    def in_own_unit(self, raw: Probe) -> Probe:
        """The input with this factor and offset applied."""
        factor = self.factor
        if counts_turns(self.role, raw.unit):
            if not self.pulses_per_turn:
                raise InputError(f"{raw.name} counts pulses; give its pulses a turn")
            factor *= 60 / self.pulses_per_turn
        probe = raw.scaled(factor)
        return replace(probe, offset=probe.offset + self.offset)


def counts_turns(role: Role | None, input_unit: str) -> bool:
    """A counter has counted the tacho's pulses already, so its channel is the speed."""
    return input_unit == Counter.unit and role in (Role.SPEED, Role.TACHO)


def refuse_repeated_names(names: Iterable[str]) -> None:
    for name, count in collections.Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"the name {name} is given to more than one channel")


def usual_probe(candidates: Iterable[Role], others: Iterable[ProbeSetup]) -> ProbeSetup:
    """For a new input: the first of the likely roles that no other input has taken."""
    taken = {probe.role for probe in others}
    return ProbeSetup(next((role for role in candidates if role.repeatable or role not in taken), None))
