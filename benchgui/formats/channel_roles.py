"""Roles from names and units, where those are unambiguous."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from benchgui.domain import CURRENTS, Role
from benchgui.formats.table import Column
from benchgui.formats.units import bare, conversion, parse_unit

_QUANTITY_WORDS = {
    "i": "currents?|strom|courant|corriente|corrente|amps?",
    "v": "voltages?|volts?|spannung|tension|tensione",
}
_FILLERS = re.compile(r"phase|ph\b|line|stator|motor|supply|measured")
_CHANNEL_NUMBER = re.compile(r"^(?:(?:ch|f|ai)\s?)?\d+\s*[-_: ]\s*(?=[iuv])")
_ELEMENT = re.compile(r"(.*)\[(\d{1,3})\]")
_PHASES = [("a", "b", "c"), ("u", "v", "w"), ("r", "s", "t"), ("l1", "l2", "l3"), ("1", "2", "3")]
_SAYS_NOTHING = re.compile(r"i|(?:ch|channel|ai|ampl|trace)?\d*|channel[a-h]")
_SENSOR_NAMES = {
    Role.SPEED: re.compile(r"(?:shaft|rotor)?(?:speed|drehzahl|vitesse)|rpm"),
    Role.TORQUE: re.compile(r"(?:shaft|load)?(?:torque|drehmoment|couple)"),
    Role.TACHO: re.compile(r"(?:tacho?|keyphasor)(?:pulses?|signal)?"),
    Role.VIBRATION: re.compile(
        r"(?:n?de)?(?:vibration|accelerat|accelerom|schwingung).*|(?:vib|acc|accel)(?:[xyz]|n?de)?\d*"
    ),
    Role.TEMPERATURE: re.compile(
        r".*(?:temperatur|thermocouple).*|[a-z]*temp\d*|temp(?:winding|bearing|ambient|n?de)\d*"
    ),
}
# A channel in such a unit has the role, unless its name says that it is something else.
_TOLD_BY_UNIT = (Role.SPEED, Role.TORQUE, Role.VIBRATION, Role.TEMPERATURE)
_SOMETHING_ELSE = re.compile(r"ref|set|cmd|command|demand|target|limit|sync|mass|weight|rms|peak|wavel")


def _spellings() -> dict[str, Role]:
    roles: dict[str, Role] = {}
    for phases in _PHASES:
        for index, phase in enumerate(phases):
            letter, following = "abc"[index], phases[(index + 1) % 3]
            line = Role(f"v{letter}{'bca'[index]}")
            roles[f"i{phase}"] = Role(f"i{letter}")
            for voltage in "uv":
                roles[voltage + phase] = roles[f"{voltage}{phase}n"] = Role(f"v{letter}")
                roles[voltage + phase + following] = roles[voltage + phase + following[-1]] = line
    # Is, Ir, Us and Ur more often stand for stator and rotor than for phases S and R.
    return {name: role for name, role in roles.items() if name[1:] not in ("r", "s", "t")}


_ROLE_OF_NAME = _spellings()


def roles_of(columns: Sequence[Column]) -> list[Role | None]:
    names = [_essence(column.name) for column in columns]
    units = [parse_unit(column.unit) for column in columns]
    bases = [unit.base if unit else None for unit in units]
    roles = [_role(*found) for found in zip(columns, names, bases, strict=True)]
    if Role.IA not in roles and (lone := _lone_current(columns, names, bases, roles)) is not None:
        roles[lone] = Role.IA
    counts = Counter(roles)
    return [role if counts[role] == 1 or (role and role.repeatable) else None for role in roles]


def _lone_current(
    columns: Sequence[Column], names: list[str], bases: list[str | None], roles: list[Role | None]
) -> int | None:
    """With one current, it does not matter which phase it is."""
    in_amperes = [row for row, base in enumerate(bases) if base == "A"]
    unitless = [row for row, name in enumerate(names) if name == "i" and not columns[row].unit]
    candidates = in_amperes or unitless
    if len(candidates) != 1 or not _SAYS_NOTHING.fullmatch(names[candidates[0]]):
        return None
    # In I(A), I(B), I(C) the first looks like a unit.
    return candidates[0] if names[candidates[0]] == "i" or not set(roles) & set(CURRENTS) else None


def _role(column: Column, name: str, base: str | None) -> Role | None:
    if column.role is not None:
        return column.role
    role = _ROLE_OF_NAME.get(name)
    if sensor := _sensor_role(column, name, base):
        return sensor
    if role is None and base in ("A", "V"):
        role = (
            _ROLE_OF_NAME.get({"A": "i", "V": "v"}[base] + name) if "phase" in column.name.lower() else None
        )
    # A current in volts is a clamp's output, whose factor only the user knows.
    return role if role is not None and (not column.unit or base == role.unit) else None


def _sensor_role(column: Column, name: str, base: str | None) -> Role | None:
    if _SOMETHING_ELSE.search(name):
        return None
    for role, names in _SENSOR_NAMES.items():
        fits = not column.unit or conversion(column.unit, role).base == (role.unit or "V")
        if fits and names.fullmatch(name):
            return role
    return next((role for role in _TOLD_BY_UNIT if role.unit == base), None)


@lru_cache(maxsize=256)
def _essence(name: str) -> str:
    """`Phase A current`, `F1-IA` and `run.I_a` all give `ia`."""
    if element := _ELEMENT.fullmatch(name.lower()):
        # The columns of Iabc are phases; those of a matrix called I may be anything.
        quantity, number = bare(element[1].rpartition(".")[2]), int(element[2])
        return quantity[0] + quantity[number] if quantity[1:] == "abc" and 1 <= number <= 3 else name
    name = _FILLERS.sub("", _CHANNEL_NUMBER.sub("", re.split(r"[./]", name.lower())[-1]))
    for letter, words in _QUANTITY_WORDS.items():
        rest, found = re.subn(words, "", name, count=1)
        if found:
            rest = bare(rest)
            if rest.isdigit() and len(rest) == 1:
                return name  # "Voltage_1" is how DAQ programs number their inputs, whatever they measure.
            return rest if rest in _ROLE_OF_NAME and rest[0] in (letter, "u") else letter + rest
    return bare(name)
