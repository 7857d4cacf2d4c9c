"""Nameplates, profiles and recipes as YAML, read as people type it.

Each value is read by the type of its field and not by YAML's own guesses, which turn the name `NO` into
false and 050 into forty.
"""

import difflib
import enum
import math
import re
import unicodedata
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect as types

from benchgui.domain import InputError
from benchgui.domain.atomic import whole_file
from benchgui.formats.decoding import decode
from benchgui.formats.refusal import naming, quoted

_Value = TypeVar("_Value")

MAX_YAML_BYTES = 256 * 1024
_MAX_VALUES = 50_000
_NOTHING = {"", "~", "null"}
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER_AND_UNIT = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*([^\W\d]*|%)")
_COMMA_THAT_MAY_GROUP = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_TIGHT_KEY = re.compile(r"\s*([^\W\d]\w*):(?=[^\s:])")
_FORM = "write key: value, and indent the lines of one group alike"
_COLLECTIONS = (types.CollectionType, types.TupleType)


def load_yaml(path: str | Path, kind: type[_Value]) -> _Value:
    """An unknown or repeated key, or an impossible value, is an `InputError` that names it."""
    with naming(path):
        with Path(path).open("rb") as file:
            content = file.read(MAX_YAML_BYTES + 1)
        if len(content) > MAX_YAML_BYTES:
            raise InputError(f"it is larger than {MAX_YAML_BYTES // 1024} kB, the limit for a settings file")
        try:
            root = yaml.compose(decode(content), _Loader)
            plain = {} if root is None else _Reader().value(root, types.type_info(kind), "the file")
            return msgspec.convert({} if plain is None else plain, kind)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark or error.problem_mark
            line = mark.line + 1 if mark else 1
            raise InputError(f"line {line} is not valid YAML ({error.problem}); {_FORM}") from None
        except (yaml.YAMLError, RecursionError):
            raise InputError("it is not a YAML file of settings") from None
        except msgspec.ValidationError as error:
            raise InputError(str(error).replace("$.", "").replace("`", "")) from None


def save_yaml(path: str | Path, value: Any, overwrite: bool = False) -> None:
    plain = msgspec.json.decode(msgspec.json.encode(value))
    text = yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=MAX_YAML_BYTES)
    with whole_file(path, overwrite) as temporary:
        temporary.write_text(text, encoding="utf-8")


class _Loader(yaml.BaseLoader):
    def peek(self, index: int = 0) -> str:
        """Let tabs and no-break spaces separate words, as they seem to in an editor."""
        character: str = super().peek(index)
        return " " if character in "\t\xa0" else character

    def fetch_plain(self) -> None:
        """Let a key that begins a line do without the space after its colon, as in `poles:4`."""
        key = _TIGHT_KEY.match(self.buffer, self.pointer - self.column)
        if key and key.start(1) == self.pointer and not self.flow_level:
            self.buffer = f"{self.buffer[: key.end()]} {self.buffer[key.end() :]}"
        super().fetch_plain()


class _Dumper(yaml.SafeDumper):
    def choose_scalar_style(self) -> str:
        # Line breaks, odd spaces and loose accents load unchanged only from double quotes.
        assert isinstance(self.event, yaml.ScalarEvent)
        is_plain = self.event.value.isprintable() and unicodedata.is_normalized("NFC", self.event.value)
        return super().choose_scalar_style() if is_plain else '"'


class _Reader:
    """Turns YAML nodes into the plain values that a type asks for."""

    def __init__(self) -> None:
        self._values_left = _MAX_VALUES

    def value(self, node: yaml.Node, kind: types.Type, key: str) -> Any:
        self._values_left -= 1
        if self._values_left < 0:
            raise InputError(f"it holds more than {_MAX_VALUES:,} values, counting those that aliases repeat")
        options = kind.types if isinstance(kind, types.UnionType) else (kind,)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, options, key)
        if isinstance(node, yaml.SequenceNode):
            return self._sequence(node, options, key)
        assert isinstance(node, yaml.ScalarNode)
        return _scalar(node, options, key)

    def _sequence(self, node: yaml.SequenceNode, options: tuple[types.Type, ...], key: str) -> list[Any]:
        match next((option for option in options if isinstance(option, _COLLECTIONS)), None):
            case types.CollectionType(item_type=item):
                kinds = [item] * len(node.value)
            case types.TupleType(item_types=items) if len(items) == len(node.value):
                kinds = list(items)
            case _:
                raise _refusal(node, f"{key} cannot be a list of {len(node.value)}")
        return [self.value(child, kind, key) for child, kind in zip(node.value, kinds, strict=True)]

    def _mapping(self, node: yaml.MappingNode, options: tuple[types.Type, ...], key: str) -> dict[str, Any]:
        fields: dict[str, types.Type] = {}
        any_key = None
        tags: tuple[Any, ...] = ()
        for option in options:
            if isinstance(option, types.StructType):
                fields |= {field.encode_name: field.type for field in option.fields}
                if option.tag_field and option.tag is not None:
                    tags += (option.tag,)
                    fields[option.tag_field] = types.LiteralType(tags)
            elif isinstance(option, types.DictType):
                any_key = option.value_type
        if not fields and any_key is None:
            raise _refusal(node, f"{key} cannot hold keys of its own")
        values: dict[str, Any] = {}
        left_blank = set()
        for key_node, child in node.value:
            name = str(key_node.value) if isinstance(key_node, yaml.ScalarNode) else "?"
            if any_key is None:
                name = _field_named(name, fields, key_node)
            if name in values:
                raise _refusal(key_node, f"{name} is given twice")
            values[name] = self.value(child, any_key or fields[name], name)
            if values[name] is None and not getattr(fields.get(name), "includes_none", False):
                left_blank.add(name)
        return {name: value for name, value in values.items() if name not in left_blank}


def _field_named(typed: str, fields: dict[str, types.Type], node: yaml.Node) -> str:
    name = typed if typed in fields else re.sub(r"[\s-]+", "_", typed.strip().lower())
    if name in fields:
        return name
    close = difflib.get_close_matches(name, fields, n=1)
    advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(fields)}"
    raise _refusal(node, f"{quoted(typed)} is not a known key; {advice}")


def _scalar(node: yaml.ScalarNode, options: tuple[types.Type, ...], key: str) -> Any:
    text: str = node.value
    word = text.strip().lower()
    if node.style is None and word in _NOTHING:
        return None
    wanted = []
    for option in options:
        match option:
            case types.EnumType() | types.LiteralType():
                choices = [c.value if isinstance(c, enum.Enum) else c for c in _choices(option)]
                for choice in choices:
                    if str(choice).lower() == word:
                        return choice
                wanted.append("one of " + ", ".join(map(str, choices)))
            case types.BoolType():
                if word in _TRUTH:
                    return _TRUTH[word]
                wanted.append("true or false")
            case types.IntType() | types.FloatType():
                number = _number(node, key)
                whole = isinstance(option, types.IntType)
                if number is not None and (number.is_integer() or not whole):
                    return int(number) if whole else number
                wanted.append("a whole number" if whole else "a number")
            case types.StructType() | types.DictType():
                wanted.append("lines of the form key: value, with a space after the colon")
            case types.CollectionType() | types.TupleType():
                wanted.append("a list")
            case types.NoneType():
                pass
            case _:
                # Pasted text has no-break spaces, and macOS keeps accents apart; quotes keep both.
                return text if node.style else unicodedata.normalize("NFC", text).replace("\xa0", " ")
    raise _refusal(node, f"{key} must be {' or '.join(wanted)}, not {quoted(text)}")


def _choices(kind: types.EnumType | types.LiteralType) -> list[Any]:
    return list(kind.cls if isinstance(kind, types.EnumType) else kind.values)


def _number(node: yaml.ScalarNode, key: str) -> float | None:
    """Read a number. It may have a decimal comma, and the key's unit: `rated_power_kw: 5,5 kW`."""
    match = _NUMBER_AND_UNIT.fullmatch(node.value.strip().lower().replace("−", "-"))
    if not match or (match[2] and not key.endswith("_" + match[2].replace("%", "percent"))):
        return None
    digits = match[1]
    if _COMMA_THAT_MAY_GROUP.fullmatch(digits):
        readings = f"{digits.replace(',', '')} or {digits.replace(',', '.')}"
        raise _refusal(node, f"{key} is {digits}, which can mean {readings}; write one of those")
    number = float(digits.replace(",", "."))
    return number if math.isfinite(number) else None


def _refusal(node: yaml.Node, problem: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {problem}")
