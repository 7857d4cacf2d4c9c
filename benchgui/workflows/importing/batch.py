"""Importing many files. A file that is refused changes nothing, and the rest go on."""

import dataclasses
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from benchgui.domain import (
    Cancelled,
    Description,
    InputError,
    Motor,
    Progress,
    Provenance,
    Session,
    no_progress,
    part_of,
)
from benchgui.domain.progress import each_with_progress
from benchgui.formats import Capture, ReadChoices, read_capture
from benchgui.formats.reading import fingerprint
from benchgui.formats.refusal import naming
from benchgui.formats.stored import StoredSession
from benchgui.project import Project
from benchgui.workflows.batches import in_order
from benchgui.workflows.importing.finding import FROM_TABLE, LABEL_SOURCES
from benchgui.workflows.importing.label_table import Labels

_GROUP_BYTES = 16 * 2**20
_GROUP_FILES = 64
_SMALL_FILE_BYTES = 4 * 2**20
_READING_SHARE = 0.6


@dataclass(frozen=True)
class ImportPlan:
    choices: ReadChoices = field(default_factory=ReadChoices)
    details: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Description` for every session. Unless None, they replace those that an export stored."""
    label_from: str | None = None
    """`FROM_TABLE`, or a key of `LABEL_SOURCES` for files that store no label."""
    again: bool = False
    """Whether to import files that the project has already."""
    usual_motor: Motor | None = None
    """For files that are no exports of ours, unless `details` name a motor."""
    labels: Labels = field(default_factory=Labels)
    """What tables say about single files. `details` outrank it."""

    def __post_init__(self) -> None:
        Description(**self._given)
        if self.label_from not in (None, FROM_TABLE, *LABEL_SOURCES):
            raise InputError(f"labels come from one of {', '.join(LABEL_SOURCES)}, not {self.label_from!r}")

    @property
    def _given(self) -> dict[str, Any]:
        return {key: value for key, value in self.details.items() if value is not None}

    def description_for(self, path: Path, stored: StoredSession | None) -> Description:
        own = Description(name=_as_text(path.stem), motor=self.usual_motor or Motor())
        description = stored.description if stored else own
        if self.label_from in LABEL_SOURCES and not description.label:
            description = replace(description, label=_as_text(LABEL_SOURCES[self.label_from](path)))
        listed = dict(self.labels.details.get(path, {}))
        if self.label_from != FROM_TABLE:
            listed.pop("label", None)
        return description.edited(**{**listed, **self._given})


@dataclass(frozen=True)
class ImportOutcome:
    path: Path
    session: Session | None = None
    """The new session or, if `known`, the one that the file became before."""
    known: bool = False
    refusal: InputError | None = None


def import_each(
    project: Project | Path, files: Sequence[Path], plan: ImportPlan, progress: Progress = no_progress
) -> Generator[ImportOutcome, None, None]:
    """Give each file's outcome once it is safe in the project, which is made only when needed."""
    with ExitStack() as stack:

        @cache
        def opened() -> Project:
            return (
                project
                if isinstance(project, Project)
                else stack.enter_context(Project.open(project, create=True))
            )

        exists = isinstance(project, Project) or project.exists()
        yield from _import(opened, opened().sessions() if exists else [], files, plan, progress)


def by_fingerprint(sessions: Iterable[Session]) -> dict[str, Session]:
    return {session.provenance.fingerprint: session for session in sessions}


class _Read(NamedTuple):
    """A file that was read, was refused, or needed no reading since the project has it."""

    path: Path
    mark: str = ""
    capture: Capture | None = None
    refusal: InputError | None = None


def _import(
    project: Callable[[], Project],
    sessions: Iterable[Session],
    files: Sequence[Path],
    plan: ImportPlan,
    progress: Progress,
) -> Iterator[ImportOutcome]:
    known = by_fingerprint(sessions)
    group: list[_Read] = []
    group_bytes = 0
    items = _read_all(files, plan.choices, frozenset(() if plan.again else known), progress)
    try:
        for done, item in enumerate(items):
            size = item.capture.raw.nbytes if item.capture else 0
            # Waiting for the disk takes longer than reading a small file, so those are saved in groups.
            if group and (group_bytes + size > _GROUP_BYTES or len(group) == _GROUP_FILES):
                waiting, group, group_bytes = group, [], 0
                yield from _save_together(project, waiting, plan, known)
            if size > _GROUP_BYTES:
                saving = part_of(progress, (done + _READING_SHARE) / len(files), (done + 1) / len(files))
                yield _save(project, item, plan, known, saving)
            else:
                group.append(item)
                group_bytes += size
    except Cancelled:
        yield from _save_together(project, group, plan, known)
        raise
    finally:
        items.close()
    yield from _save_together(project, group, plan, known)


def _read_all(
    files: Sequence[Path], choices: ReadChoices, known: frozenset[str], progress: Progress
) -> Generator[_Read, None, None]:
    """Read many small files on every core, and others one at a time, to spare memory."""
    read = partial(_read, choices, known)
    if len(files) < _GROUP_FILES or not all(map(_is_small, files)):
        return (
            read(path, part_of(own, 0, _READING_SHARE)) for path, own in each_with_progress(files, progress)
        )
    return in_order(read, files, progress, "Reading files", portable=True, light=True)


def _is_small(path: Path) -> bool:
    return path.is_file() and path.stat().st_size < _SMALL_FILE_BYTES


def _read(choices: ReadChoices, known: frozenset[str], path: Path, progress: Progress) -> _Read:
    progress(0, f"Reading {path.name}")
    try:
        if (mark := fingerprint(path, choices)) in known:
            return _Read(path, mark)
        capture = read_capture(path, choices, progress)
        with naming(path):
            saved_at = datetime.fromtimestamp(max(0, path.stat().st_mtime), UTC)
    except InputError as refusal:
        return _Read(path, refusal=refusal)
    return _Read(path, mark, dataclasses.replace(capture, started_at=capture.started_at or saved_at))


def _save_together(
    project: Callable[[], Project], group: list[_Read], plan: ImportPlan, known: dict[str, Session]
) -> list[ImportOutcome]:
    with project().together() if any(item.capture for item in group) else nullcontext():
        return [_save(project, item, plan, known, no_progress) for item in group]


def _save(
    project: Callable[[], Project],
    item: _Read,
    plan: ImportPlan,
    known: dict[str, Session],
    progress: Progress,
) -> ImportOutcome:
    path, mark, capture, refusal = item
    if refusal:
        return ImportOutcome(path, refusal=refusal)
    if capture is None or (mark in known and not plan.again):
        return ImportOutcome(path, known[mark], known=True)
    try:
        known[mark] = _add(project(), path, mark, capture, plan, progress)
    except InputError as error:
        return ImportOutcome(path, refusal=InputError(f"{path}: {error}"))
    return ImportOutcome(path, known[mark])


def _add(
    project: Project, path: Path, mark: str, capture: Capture, plan: ImportPlan, progress: Progress
) -> Session:
    stored = capture.stored
    provenance = Provenance(
        kind="file",
        source=_as_text(path.name),
        simulated=capture.simulated,
        fingerprint=mark,
        remarks=capture.remarks,
        settings=stored.settings if stored else {},
        family=stored.family if stored else "",
    )
    return project.add(
        capture.raw,
        capture.rate_hz,
        capture.calibration,
        plan.description_for(path, stored),
        provenance,
        capture.started_at,
        progress,
        segments=capture.segments,
        interruption=stored.interruption if stored else None,
    )


def _as_text(name: str) -> str:
    """A file's name may hold bytes that are no characters, which no project can store."""
    return name.encode(errors="replace").decode()
