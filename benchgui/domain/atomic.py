"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchgui.domain.errors import BenchError, InputError


@contextmanager
def whole_file(
    path: str | Path, overwrite: bool = False, refusal: type[BenchError] = InputError
) -> Iterator[Path]:
    """A temporary path, with the same suffix, that becomes `path` if the block ends without an error."""
    path = Path(path)

    def refuse_existing() -> None:
        if not overwrite and os.path.lexists(path):
            raise refusal(f"{path} exists already; choose another name or allow overwriting")

    refuse_existing()
    temporary = path.parent / f".unfinished-{secrets.token_hex(6)}{path.suffix}"
    try:
        # Some writers, Qt's among them, fail without saying why; this names the cause first.
        temporary.touch(exist_ok=False)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        refuse_existing()
        temporary.replace(path)
    except OSError as error:
        raise refusal(f"{path} cannot be written: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()
