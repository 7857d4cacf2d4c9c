"""Replacing parts of a profile, from command-line options or the set-up dialog."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict, replace

from benchgui.domain import InputError, Role
from benchgui.domain.roles import ELECTRICAL
from benchgui.formats.choices import NO_ROLE, SKIP, ReadChoices
from benchgui.instruments import SourceSettings, VirtualSettings
from benchgui.simulation import CONDITIONS, Faults
from benchgui.workflows.profiles.probes import ProbeSetup
from benchgui.workflows.profiles.profile import Profile

_NAMING_FIELDS = ("path", "device", "address")


def with_source(profile: Profile, named: SourceSettings) -> Profile:
    """Replace the source. A device or file of the same kind keeps the other source settings."""
    if profile.source.kind == named.kind:
        names = {key: value for key, value in asdict(named).items() if key in _NAMING_FIELDS and value}
        return replace(profile, source=replace(profile.source, **names))
    roles = [probe.role for probe in profile.probes]
    profile = replace(profile, source=named.with_channels(roles, range(len(roles))) if roles else named)
    # The simulation gives amperes and volts, correctly wired: only the roles carry over.
    return replace(profile, probes=(), corrections=()) if profile.simulation else profile


def with_setup(
    profile: Profile, source: SourceSettings, probes: tuple[ProbeSetup, ...], **fields: Any
) -> Profile:
    """Replace the source, probes and other fields. Drop wiring corrections that no longer apply.

    Empty `probes` keeps the old ones if the source gives the same signals.
    """
    same_signals = not profile.needs_reopening_for(replace(profile, source=source))
    probes = probes or (profile.probes if same_signals else ())
    same_wiring = _wiring_of(probes) == _wiring_of(profile.probes) and (same_signals or bool(probes))
    corrections = profile.corrections if same_wiring else ()
    return replace(profile, source=source, probes=probes, corrections=corrections, **fields)


def _wiring_of(probes: tuple[ProbeSetup, ...]) -> list[tuple[Role | None, float]]:
    """Return the settings that the wiring corrections depend on. Names and offsets are not among them."""
    return [(probe.role, probe.factor) for probe in probes if probe.role in ELECTRICAL]


def as_described(source: VirtualSettings, label: str, load_percent: float | None) -> VirtualSettings:
    """Set the virtual bench to a take's load and, unless it has faults already, to its condition."""
    if source.faults == Faults():
        source = replace(source, faults=CONDITIONS.get(label, source.faults))
    return source if load_percent is None else replace(source, load_percent=load_percent)


def with_choices(profile: Profile, choices: ReadChoices) -> Profile:
    """Apply a rate and channel choices, given in the same form as for importing a file."""
    source = profile.source
    per_channel = {
        "factor": choices.scale,
        "offset": choices.offset,
        "unit": choices.units,
        "name": choices.new_names,
    }
    given: dict[str, Sequence[Any]] = {key: values for key, values in per_channel.items() if values}
    if reading := source.with_read_choices(choices):
        if profile.probes and (choices.channels or given):
            raise InputError("the profile gives the roles and factors; leave out --channels and --scale")
        return replace(profile, source=reading)
    if choices.span_s != ReadChoices().span_s or choices.part:
        raise InputError("--from, --to and --part are for a file")
    profile = replace(profile, rate_hz=choices.rate_hz or profile.rate_hz)
    if not (choices.channels or given or choices.pulses_per_turn):
        return profile
    known = profile.probes or tuple(map(ProbeSetup, source.own_roles))
    words = choices.channels or [probe.role or NO_ROLE for probe in known]
    words = words or [NO_ROLE] * max(map(len, given.values()), default=len(source.input_names))
    if profile.probes and "factor" not in given:
        given = {"factor": [probe.factor for probe in profile.probes]} | given
    for key, values in given.items():
        if len(values) != len(words):
            raise InputError(f"there are {len(words)} channels but {len(values)} {key}s; give one for each")
    roles = [None if word in (NO_ROLE, SKIP) else Role.parse(word) for word in words]
    kept = [place for place, word in enumerate(words) if word != SKIP]
    probes = []
    for place in kept:
        fields = {key: values[place] for key, values in given.items() if values[place] not in (None, SKIP)}
        if choices.pulses_per_turn and roles[place] in (Role.TACHO, Role.SPEED):
            fields["pulses_per_turn"] = choices.pulses_per_turn
        # Keep a name and a unit only if the role is unchanged.
        same = len(known) == len(words) and known[place].role == roles[place]
        probes.append(replace(known[place] if same else ProbeSetup(roles[place]), **fields))
    return replace(profile, source=source.with_channels(roles, kept), probes=tuple(probes))
