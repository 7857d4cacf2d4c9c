"""Where icons, presets and the manual are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def resource_path(name: str) -> Path:
    """A file or folder under `resources/`."""
    return _folder("resources") / name


def manual_folder() -> Path:
    return _folder("docs")


def _folder(name: str) -> Path:
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name
