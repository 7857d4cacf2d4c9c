"""Work on sessions whose results are kept between runs. Tasks asked for together share one reading."""

from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from benchgui.diagnosis.windows import Stretch, Windows
from benchgui.domain import BenchError, Progress, Session
from benchgui.domain.progress import each_with_progress
from benchgui.project import Project
from benchgui.signals.lazy import lazy
from benchgui.workflows.batches import in_order
from benchgui.workflows.cache import Passing, cached, digest, fill_cache
from benchgui.workflows.project_work import ProjectWork

_Shared = TypeVar("_Shared")
_shared_digest = lru_cache(256)(digest)  # Most sessions have the same calibration and nameplate.


class SessionSamples:
    """One session's samples, which are read and checked only when a task needs them."""

    def __init__(self, project: Project, session: Session) -> None:
        self.project, self.session = project, session
        self._shared: dict[Hashable, Any] = {}

    @lazy
    def windows(self) -> Windows:
        session = self.session
        stretches = (
            Stretch(
                segment.start_s - session.segments[0].start_s,
                segment.sample_count / session.rate_hz,
                session.rate_hz,
                partial(self.project.read, session, segment=number),
            )
            for number, segment in enumerate(session.segments)
        )
        return Windows(stretches, session.description.motor, session.description.speed_rpm)

    def shared(self, make: Callable[..., _Shared], *options: Hashable) -> _Shared:
        """Return `make(self, *options)`, which is worked out once for all tasks, or refused once."""
        key = make, options
        if key not in self._shared:
            try:
                self._shared[key] = make(self, *options)
            except BenchError as error:
                self._shared[key] = error
        if isinstance(self._shared[key], BenchError):
            raise self._shared[key]
        return self._shared[key]


class SessionTask(NamedTuple):
    work: Callable[[SessionSamples, Progress], Any]
    """It may run in another process. A `BenchError` that it raises is its result, and is not kept."""
    key: bytes
    """It stands for the work, and for all that the result depends on apart from `session_key`."""


_Item = tuple[Session, bytes, SessionTask]


def session_key(session: Session) -> bytes:
    """It stands for all that decides what is measured on a session: its samples, nameplate and speed."""
    about = session.description
    samples = session.uid, session.first_sample, session.rate_hz, session.segments
    return digest((samples, about.speed_rpm, _shared_digest((session.calibration, about.motor))))


def task_results(
    project: Project,
    sessions: Sequence[Session],
    tasks: Sequence[SessionTask],
    progress: Progress,
    activity: str,
    light: bool = False,
) -> Generator[Any, None, None]:
    """Yield the result of each task for the first session, then for the second, and so on.

    `light` is as for `in_order`.
    """
    work_out = partial(_work_out, project, progress, activity, light=light)
    return cached(_items(sessions, tasks), _key_of, work_out)


def do_in_advance(
    project: Project,
    sessions: Sequence[Session],
    tasks: Sequence[SessionTask],
    progress: Progress,
    imports_meanwhile: Sequence[str] = (),
) -> None:
    """Read each session once for tasks whose results will be asked for separately."""
    work_out = partial(_work_out, project, progress, "Analysing", imports_meanwhile=imports_meanwhile)
    fill_cache(_items(sessions, tasks), _key_of, work_out)


def _items(sessions: Sequence[Session], tasks: Sequence[SessionTask]) -> list[_Item]:
    keys = map(session_key, sessions)
    return [(session, key, task) for session, key in zip(sessions, keys, strict=True) for task in tasks]


def _key_of(item: _Item) -> bytes:
    return item[1] + item[2].key


def _work_out(
    project: Project, progress: Progress, activity: str, missing: list[_Item], **options: Any
) -> Iterator[Any]:
    lots = [
        (session, [task.work for *_, task in items]) for session, items in groupby(missing, itemgetter(0))
    ]
    for results in in_order(ProjectWork(_run, project), lots, progress, activity, portable=True, **options):
        yield from results


def _run(project: Project, lot: tuple[Session, list[Callable[..., Any]]], progress: Progress) -> list[Any]:
    samples, results = SessionSamples(project, lot[0]), []
    for work, own_progress in each_with_progress(lot[1], progress):
        try:
            results.append(work(samples, own_progress))
        except BenchError as error:
            results.append(Passing(error.with_traceback(None)))
    return results
