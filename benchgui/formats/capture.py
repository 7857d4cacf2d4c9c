"""A file's contents with the user's choices applied: raw samples, their rate and their calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import TypeVar

from msgspec.structs import replace

from benchgui.domain import (
    Calibration,
    Description,
    FloatArray,
    InputError,
    Probe,
    Recording,
    Role,
    Segment,
)
from benchgui.domain.wording import count_of, first_few
from benchgui.formats.choices import NO_ROLE, SKIP, ReadChoices
from benchgui.formats.contents import Contents
from benchgui.formats.stored import StoredSession
from benchgui.formats.table import rows_of, titles
from benchgui.formats.units import parse_unit
from benchgui.signals.calibration import calibrate

T = TypeVar("T")

_SAME_RATE = 1e-3


@dataclass(frozen=True, eq=False)
class Capture:
    source: str
    raw: FloatArray
    """Shape (probes, samples): every segment, one after the other."""
    rate_hz: float
    calibration: Calibration
    segments: tuple[Segment, ...]
    remarks: tuple[str, ...]
    started_at: datetime | None
    stored: StoredSession | None

    @classmethod
    def of(cls, contents: Contents, choices: ReadChoices) -> "Capture":
        probes, unit_remarks = chosen_probes(contents, choices)
        rate_hz, rate_remarks = chosen_rate(contents, choices)
        if rate_hz is None:
            cause = contents.time.doubt or "it does not state its sample rate"
            remedy = (
                "if its samples are evenly spaced, give the rate" if contents.time.doubt else "give the rate"
            )
            raise InputError(f"{cause}; {remedy} (--rate HZ)")
        stored, stretches = contents.stored, [*contents.time.stretches, (contents.samples.shape[1], 0.0)]
        segments = tuple(
            Segment(start / rate_hz, stop - first) for (first, start), (stop, _) in pairwise(stretches)
        )
        return cls(
            str(contents.path),
            rows_of(contents.samples, list(probes)),
            rate_hz,
            Calibration(tuple(probes.values())),
            stored.segments if stored and stored.rate_hz == rate_hz else segments,
            (*contents.remarks, *rate_remarks, *unit_remarks),
            contents.started_at,
            stored,
        )

    @property
    def description(self) -> Description:
        return self.stored.description if self.stored else Description()

    @property
    def simulated(self) -> bool:
        return self.stored is not None and self.stored.simulated

    @property
    def longest_raw(self) -> FloatArray:
        counts = [segment.sample_count for segment in self.segments]
        first = sum(counts[: counts.index(max(counts))])
        return self.raw[:, first : first + max(counts)]

    def recording(self) -> Recording:
        """The longest segment, in physical units. Segments are never joined."""
        raw, remarks = self.longest_raw, self.remarks
        if len(self.segments) > 1:
            share = f"{raw.shape[1]:,} of {self.raw.shape[1]:,} samples"
            remarks += (f"only the longest of {len(self.segments)} unbroken stretches is used ({share})",)
        return calibrate(
            raw, self.rate_hz, self.calibration, source=self.source, simulated=self.simulated, remarks=remarks
        )


def chosen_rate(contents: Contents, choices: ReadChoices) -> tuple[float | None, list[str]]:
    """The rate, None if neither the file nor the user gives one, and what to say about it."""
    stated, given, assumed = contents.time.rate_hz, choices.rate_hz, contents.time.rate_is_assumed
    if given is None and assumed:
        return stated, [f"its time column has no unit; read as seconds it gives {stated:g} Hz"]
    if given is None:
        return stated, []
    if stated is None or assumed:
        return given, []
    differs = abs(given / stated - 1) > _SAME_RATE
    if choices.force_rate:
        return given, [f"the rate was set to {given:g} Hz, though the file states {stated:g} Hz"] * differs
    return stated, [f"the file's own rate of {stated:g} Hz is used, not the {given:g} Hz given"] * differs


def choices_for(contents: Contents, choices: ReadChoices) -> ReadChoices:
    """Roles that were chosen for other channels never overrule those that this file names."""
    names = titles(contents.channels)
    if any(
        name != meant and name in choices.names for name, meant in zip(names, choices.names, strict=False)
    ):
        raise InputError(
            f"its channels ({first_few(names)}) are in another order than the roles were given in"
        )
    own = tuple(str(channel.role or NO_ROLE) for channel in contents.channels)
    if choices.names in ((), tuple(names)) or not contents.names_a_current or choices.channels in (None, own):
        return choices
    if choices.scale or choices.units:
        raise InputError(
            f"its channels ({first_few(names)}) are not those that the factors were given for; "
            "import it by itself"
        )
    return replace(choices, channels=None, names=())


def chosen_probes(contents: Contents, choices: ReadChoices) -> tuple[dict[int, Probe], list[str]]:
    """A probe for each channel that is not skipped, under the channel's index, and what to say about them."""
    channels, names, choices = contents.channels, titles(contents.channels), choices_for(contents, choices)
    words = choices.channels or [channel.role or NO_ROLE for channel in channels]
    if len(words) == len(channels) + 1 and words[0] == SKIP and contents.time.rows:
        words = words[1:]
    kept = [row for row, word in enumerate(_one_each(words, names, "role")) if word != SKIP]
    if not kept:
        raise InputError("every channel is skipped")
    scale = choices.scale or [1.0] * len(channels)
    factors = (
        dict(zip(kept, scale, strict=True))
        if len(scale) == len(kept)
        else dict(enumerate(_one_each(scale, names, "scale factor")))
    )
    units = _one_each(choices.units or [None] * len(channels), names, "unit")
    probes, remarks = {}, []
    for row in kept:
        channel, role = channels[row], None if words[row] == NO_ROLE else Role.parse(words[row])
        given_unit = units[row]
        unit, factor = channel.unit if given_unit is None else given_unit, 1.0
        as_exported = contents.stored is not None and (role, unit) == (channel.role, channel.unit)
        if not as_exported:
            unit, factor = _converted(unit, role)
            if role is not None and role.unit and unit != role.unit:
                if unit and factors[row] == 1:
                    remarks.append(f"without a factor, 1 {unit} of {names[row]} is taken as 1 {role.unit}")
                unit = role.unit
        probes[row] = Probe(
            names[row], unit, role, factor * factors[row], channel.delay_s, channel.clip_level
        )
    return probes, remarks


def _converted(spelling: str, role: Role | None) -> tuple[str, float]:
    unit = parse_unit(spelling)
    if unit and (unit.base in ("A", "V") or (unit.base == "rpm" and role is Role.SPEED)):
        return unit
    return (
        ("rpm", 60.0 * unit.factor) if unit and unit.base == "Hz" and role is Role.SPEED else (spelling, 1.0)
    )


def _one_each(given: Sequence[T], names: list[str], what: str) -> Sequence[T]:
    if len(given) != len(names):
        raise InputError(
            f"it has {count_of(len(names), 'signal channel')} ({first_few(names)}), but "
            f"{count_of(len(given), what)} given; give one for each"
        )
    return given
