"""Results kept between runs, each under a hash of all that it depends on, the program included.

They are files in the user's folder, so read-only projects have them too. Deleting them loses only time.
"""

import dataclasses
import enum
import hashlib
import io
import os
import pickle
import zlib
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from benchgui.domain import BenchError, Session, __version__
from benchgui.domain.folders import user_folder
from benchgui.domain.resources import resource_path
from benchgui.workflows.batches import is_in_a_batch

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

MAX_CACHE_BYTES = 2**30
_MIN_FILE_BYTES = 2**15  # Counting no file as smaller keeps their number, and so `_trim`, small.
_MISSING: Any = object()
_VALUE_BUILDERS = {
    "builtins": {"complex", "frozenset", "range", "set", "slice"},
    "datetime": {"date", "datetime", "timedelta", "timezone"},
    "msgspec": {"rebuild"},
    "numpy": {"_frombuffer", "_reconstruct", "dtype", "ndarray", "scalar"},
}


def samples_key(session: Session) -> object:
    """All that decides what `Project.read` gives for a session, apart from the title and the remarks."""
    return session.uid, session.first_sample, session.rate_hz, session.segments, session.calibration


def cached(
    kind: str,
    items: Sequence[_Item],
    depends_on: Callable[[_Item], object],
    compute: Callable[[list[_Item]], Iterable[_Result]],
    keep: Callable[[_Result], bool] = lambda result: True,
) -> Generator[_Result, None, None]:
    """Yield a result for each item, in order. `compute` is given only the items that have none yet.

    `depends_on` returns all that an item's result depends on: plain values, structs, dataclasses or arrays.
    A result may be made of the same. Those that `keep` refuses, such as failures to read, are not stored.
    """
    folder = _folder()
    if folder is None:
        yield from compute(list(items))
        return
    paths = [folder / digest((_program(), kind, depends_on(item))).hex() for item in items]
    stored = [path.exists() for path in paths]
    missing = [item for item, is_stored in zip(items, stored, strict=True) if not is_stored]
    with ExitStack() as stack:
        if missing:
            stack.callback(_trim, folder)
            fresh = stack.enter_context(closing(result for result in compute(missing)))
        for item, path, is_stored in zip(items, paths, stored, strict=True):
            result = _load(path) if is_stored else _MISSING
            if result is _MISSING:
                [result] = compute([item]) if is_stored else [next(fresh)]
                if keep(result):
                    _store(path, result)
            yield result


def _folder() -> Path | None:
    with suppress(OSError, BenchError):
        folder = user_folder() / "cache"
        folder.mkdir(exist_ok=True)
        return folder
    return None


def digest(inputs: object) -> bytes:
    """A short stand-in for inputs that many results share. Equal inputs give the same in every process."""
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
    return hashlib.sha256(repr((__version__, np.__version__, states)).encode()).digest()


class _ValuesOnly(pickle.Unpickler):
    """It builds arrays and benchgui's own value classes and calls nothing else, so no file can run code."""

    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if name in _VALUE_BUILDERS.get(package, ()) and not module.endswith("__main__"):
            return super().find_class(module, name)
        if package == "benchgui" and not module.endswith("__main__"):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__.startswith("benchgui."):
                values = msgspec.Struct, enum.Enum, tuple, BenchError
                if dataclasses.is_dataclass(found) or issubclass(found, values):
                    return found
        raise pickle.UnpicklingError(f"{module}.{name} is not a value")


def _load(path: Path) -> Any:
    with suppress(OSError, pickle.UnpicklingError):
        data = path.read_bytes()
        if data[4:] and data[:4] == zlib.crc32(memoryview(data)[4:]).to_bytes(4):
            stream = io.BytesIO(data)
            stream.seek(4)
            result = _ValuesOnly(stream).load()
            with suppress(OSError):
                os.utime(path)
            return result
    return _MISSING


def _store(path: Path, result: object) -> None:
    """Not flushed, and written in place: the checksum shows a file that is unfinished or spoilt."""
    data = pickle.dumps(result, protocol=5)
    with suppress(OSError):
        path.write_bytes(zlib.crc32(data).to_bytes(4) + data)


def _trim(folder: Path) -> None:
    """Remove what was used longest ago, down to `MAX_CACHE_BYTES`. Workers leave that to their batch."""
    if is_in_a_batch():
        return
    with suppress(OSError):
        total = 0
        for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns):
            total += max(entry.stat().st_size, _MIN_FILE_BYTES)
            if total > MAX_CACHE_BYTES:
                Path(entry).unlink()
