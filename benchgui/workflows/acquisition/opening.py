"""Opening a bench and a project for one command or script, and leaving the torque output at 0 V."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from benchgui.domain import Description
from benchgui.domain.processes import one_blas_thread
from benchgui.instruments import TorqueOutput, TorqueSettings, source_named
from benchgui.project import Event, Project
from benchgui.workflows.acquisition.engine import Acquisition
from benchgui.workflows.opening import PathLike
from benchgui.workflows.profiles import Profile, read_profile
from benchgui.workflows.profiles.overriding import as_described

SourceLike = Profile | PathLike


@dataclass(frozen=True, eq=False)
class OperatorRequest:
    """What the operator must do before the bench can go on by itself."""

    text: str
    torque: TorqueSettings | None = None
    """If set, answering the request arms the torque output with these settings."""


class Attendant:
    """Receives progress, events and requests from a run. Override the methods that you need."""

    def attending(self) -> AbstractContextManager[object]:
        """Entered once the source is open, and left when the project is closed."""
        return nullcontext()

    def begin(self, stop: Callable[[], object], remarks: Sequence[str]) -> None:
        """Called when the work begins. `stop` ends it cleanly, from any thread."""

    def say(self, line: str) -> None:
        """Called with the progress of the work."""

    def tell(self, event: Event) -> None:
        """Called with each new entry of the event log."""

    def answer(self, request: OperatorRequest) -> bool:
        """Return True once the request is carried out, or False to end the run.

        True also allows any arming that the request names.
        """
        return False

    def wait_for_zero(self, torque: TorqueOutput) -> None:
        """The work is over, but 0 V could not be written. The output keeps trying in any case."""


def profile_of(source: SourceLike, description: Description) -> Profile:
    """Return the profile for a profile, its file, or a `--source` value.

    A plain virtual bench simulates the given label and load.
    """
    if isinstance(source, Profile):
        return source
    if Path(source).suffix.lower() in (".yaml", ".yml"):
        return read_profile(Path(source))
    profile = Profile(source=source_named(str(source)))
    if profile.simulation is None:
        return profile
    return replace(
        profile, source=as_described(profile.simulation, description.label, description.load_percent)
    )


@contextmanager
def opened_bench(
    project: Project | PathLike, profile: Profile, attendant: Attendant
) -> Iterator[tuple[Acquisition, Project]]:
    """Open the source and the project. The caller must start the acquisition."""
    # Open the source first, so that a failure leaves no new project. Close it first, to save the take.
    with (
        one_blas_thread(),  # The virtual bench's matrix products would keep idle BLAS threads busy.
        Acquisition(profile, start=False) as acquisition,
        attendant.attending(),
        nullcontext(project) if isinstance(project, Project) else _destination(Path(project)) as opened,
    ):
        try:
            acquisition.log.keep_in(opened)
            yield acquisition, opened
        finally:
            acquisition.close()
            if acquisition.torque.retrying:
                attendant.wait_for_zero(acquisition.torque)
                acquisition.log.save()


@contextmanager
def _destination(path: Path) -> Iterator[Project]:
    """Open or create the project. A new project that is still empty at the end is deleted."""
    left_empty = False
    existed = path.exists()
    try:
        with Project.open(path, create=True) as project:
            try:
                yield project
            finally:
                left_empty = not existed and not project.sessions() and not project.measurements.span()
    finally:
        if left_empty:
            project.path.resolve().unlink()
