"""Results kept between runs, each under a hash of all that it depends on, the program included.

They are in a database in the user's folder, so read-only projects have them too. Deleting it loses only time.
"""

import dataclasses
import enum
import hashlib
import io
import os
import pickle
import sqlite3
import zlib
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from benchgui.domain import __version__
from benchgui.domain.folders import user_folder
from benchgui.domain.resources import resource_path

_Item = TypeVar("_Item")

MAX_CACHE_BYTES = 2**30
_MISSING: Any = object()
_IS_TOO_LARGE = """SELECT 1 FROM pragma_page_count, pragma_freelist_count, pragma_page_size
    WHERE (page_count - freelist_count) * page_size > ? AND EXISTS (SELECT 1 FROM results)"""
_VALUE_BASES = msgspec.Struct, enum.Enum, tuple
_VALUE_BUILDERS = {
    "builtins": {"complex", "frozenset", "range", "set", "slice"},
    "datetime": {"date", "datetime", "timedelta", "timezone"},
    "msgspec": {"rebuild"},
    "numpy": {"_frombuffer", "_reconstruct", "dtype", "ndarray", "scalar"},
}


class Passing(NamedTuple):
    """A result that may be another next time, such as a failure to read. It is handed on, but not kept."""

    result: Any


def cached(
    items: Sequence[_Item], key_of: Callable[[_Item], bytes], compute: Callable[[list[_Item]], Iterable[Any]]
) -> Generator[Any, None, None]:
    """Yield a result for each item, in order. `compute` is given only the items that have none yet.

    An item's key must stand for all that its result depends on; see `digest`. A result may be made of plain
    values, structs, dataclasses and arrays.
    """
    with closing(_Store()) as store:
        keys = list(map(key_of, items))
        stored = list(map(store.has, keys))
        missing = [item for item, is_stored in zip(items, stored, strict=True) if not is_stored]
        with closing(result for result in (compute(missing) if missing else ())) as fresh:
            for item, key, is_stored in zip(items, keys, stored, strict=True):
                result = store.load(key) if is_stored else _MISSING
                if result is _MISSING:
                    [result] = compute([item]) if is_stored else [next(fresh)]
                    store.keep(key, result)
                yield result.result if isinstance(result, Passing) else result


def fill_cache(
    items: Sequence[_Item], key_of: Callable[[_Item], bytes], compute: Callable[[list[_Item]], Iterable[Any]]
) -> None:
    """Work out the results that `cached` would lack. It does nothing if they could not be kept."""
    with closing(_Store()) as store:
        if (missing := [item for item in items if not store.has(key_of(item))]) and store.is_usable:
            for item, result in zip(missing, compute(missing), strict=True):
                store.keep(key_of(item), result)


def digest(inputs: object) -> bytes:
    """A key for plain values, structs, dataclasses or arrays. Equal ones give the same in every process."""
    # msgspec leaves out a field only if it is the default object itself, which no copy is.
    copy = pickle.loads(pickle.dumps(inputs))
    return hashlib.sha256(msgspec.msgpack.encode(copy, enc_hook=_plain, order="deterministic")).digest()[:16]


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a result cannot depend on a {type(value).__name__}")


@cache
def _program() -> bytes:
    """The version, and the state of the files too, since a checkout changes between versions."""
    folders = Path(__file__).parents[1], resource_path("")
    states = sorted(
        (name, (state := Path(parent, name).stat()).st_size, state.st_mtime_ns)
        for folder in folders
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith((".py", ".yaml"))
    )
    return hashlib.sha256(repr((__version__, np.__version__, states)).encode()).digest()[:16]


@cache
def _value_class(module: str, name: str) -> Any:
    package = module.partition(".")[0]
    is_builder = name in _VALUE_BUILDERS.get(package, ())
    if (is_builder or package == "benchgui") and not module.endswith("__main__"):
        found = pickle.Unpickler(io.BytesIO()).find_class(module, name)
        is_own = isinstance(found, type) and found.__module__.startswith("benchgui.")
        if is_builder or (is_own and (dataclasses.is_dataclass(found) or issubclass(found, _VALUE_BASES))):
            return found
    raise pickle.UnpicklingError(f"{module}.{name} is not a value")


class _ValuesOnly(pickle.Unpickler):
    """It builds arrays and benchgui's own value classes and calls nothing else, so no file can run code."""

    find_class = staticmethod(_value_class)


class _Store:
    """After any failure it holds nothing and keeps nothing. A spoilt database is deleted, to be made anew."""

    def __init__(self) -> None:
        self._path = user_folder() / "cache" / "results.sqlite"
        self._connection: sqlite3.Connection | None = None
        self._has_grown = False
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(exist_ok=True)
            self._connection = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
        self._run("PRAGMA synchronous=OFF")  # The checksums show what a power cut has spoilt.
        self._run("PRAGMA journal_mode=WAL")
        self._run("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, crc32 INTEGER, value BLOB)")
        self._run("BEGIN")  # Until the first write, so that thousands of look-ups take one lock.

    @property
    def is_usable(self) -> bool:
        return self._connection is not None

    def has(self, key: bytes) -> bool:
        return bool(self._run("SELECT 1 FROM results WHERE key = ?", _program() + key))

    def load(self, key: bytes) -> Any:
        for crc32, value in self._run("SELECT crc32, value FROM results WHERE key = ?", _program() + key):
            with suppress(pickle.UnpicklingError):
                if isinstance(value, bytes) and crc32 == _checksum(key, value):
                    return _ValuesOnly(io.BytesIO(value)).load()
        return _MISSING

    def keep(self, key: bytes, result: object) -> None:
        if not isinstance(result, Passing):
            value = pickle.dumps(result, protocol=5)
            if not self._has_grown:
                self._run("COMMIT")
            self._run("REPLACE INTO results VALUES (?, ?, ?)", _program() + key, _checksum(key, value), value)
            self._has_grown = True

    def close(self) -> None:
        """Drop the oldest results, down to `MAX_CACHE_BYTES`."""
        while self._has_grown and self._run(_IS_TOO_LARGE, MAX_CACHE_BYTES):
            self._run("DELETE FROM results WHERE rowid < (SELECT min(rowid) FROM results) + 16")
        if self._connection:
            self._connection.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        if self._connection is None:
            return []
        try:
            return self._connection.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            self._connection.close()
            self._connection = None
            if not isinstance(error, sqlite3.OperationalError):  # Those are a busy or a full disk.
                with suppress(OSError):
                    self._path.unlink()
            return []


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(_program() + key))
