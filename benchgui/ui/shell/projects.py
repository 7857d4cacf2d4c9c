"""What the File menu does with whole projects."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from benchgui.domain import BenchError, InputError, Progress, Session
from benchgui.domain.folders import documents_folder
from benchgui.domain.wording import count_of
from benchgui.project import NotWritable, Project, copy_sessions, save_copy
from benchgui.ui.sessions.chooser import SessionChooser
from benchgui.ui.settings import remember_project
from benchgui.ui.widgets import dialogs
from benchgui.ui.workspace import Contents, Workspace, read_contents

SUFFIX = ".bench"
_FILTER = f"benchgui project (*{SUFFIX})"
_KINDS = {SUFFIX[1:]: "benchgui project"}


class ProjectActions:
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        self._workspace, self._window = workspace, window

    def may_close(self) -> bool:
        return all(guard() for guard in self._workspace.close_guards)

    def new(self) -> None:
        path = dialogs.choose_save_path(self._window, "New project", "Measurements", _KINDS, replaces=False)
        if path is not None and path.exists():
            refusal = f"{path.name} exists, and a project is never replaced. Choose another name."
            self._workspace.failed.emit(InputError(refusal))
        elif path is not None:
            self.open(path, create=True)

    def choose_and_open(self) -> None:
        if path := dialogs.choose_file(self._window, "Open project", _FILTER):
            self.open(path)

    def open(self, path: Path, *, create: bool = False, then: Callable[[], object] | None = None) -> None:
        """The project that is open stays so until the new one has proved readable."""
        current = self._workspace.project
        if current is not None and current.writable and current.path.resolve() == path.resolve():
            return

        def work(progress: Progress) -> tuple[Project, Contents, str]:
            try:
                project, warning = Project.open(path, create=create), ""
            except NotWritable as refusal:
                if not path.exists():
                    raise
                project, warning = Project.open_to_read(path), f"{refusal}.\n\nIt is open for reading only."
            try:
                contents = read_contents(project)
                progress(1, "")
            except BaseException:
                project.close()
                raise
            return project, contents, warning

        def adopt(opened: tuple[Project, Contents, str]) -> None:
            project, contents, warning = opened
            if not self.may_close():
                project.close()
                return
            self._workspace.adopt(project, contents)
            remember_project(path)
            if warning:
                dialogs.tell(self._window, warning)
            if then is not None:
                then()

        self._workspace.jobs.start(f"Opening {path.name}", work, adopt, key="open")

    def open_demo(self) -> None:
        def work(progress: Progress) -> Path:
            from benchgui.workflows.demo import demo_project

            return demo_project(progress=progress)

        self._workspace.jobs.start("Simulating the demo campaign", work, self.open, key="demo")

    def close(self) -> None:
        if self.may_close():
            self._workspace.adopt(None)

    def import_paths(self, paths: Sequence[Path]) -> None:
        """With no project open, the files go to one in the user's documents, without a question."""
        from benchgui.ui.importing import import_paths

        if self._workspace.project is None:
            path = documents_folder() / f"Measurements{SUFFIX}"
            self.open(path, create=True, then=lambda: self.import_paths(paths))
        elif self._workspace.may_write():
            import_paths(self._workspace, self._window, list(paths))

    def choose_files_to_import(self) -> None:
        if paths := dialogs.choose_files(self._window, "Import recordings", "All files (*)"):
            self.import_paths(paths)

    def choose_folder_to_import(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Import a folder of recordings"):
            self.import_paths([folder])

    def save_copy(self) -> None:
        project = self._workspace.project
        if project is None:
            return
        path = dialogs.choose_save_path(self._window, "Save a copy", f"{project.path.stem} copy", _KINDS)
        if path is not None:
            self._workspace.jobs.start(
                f"Saving {path.name}",
                lambda progress: save_copy(project, path, overwrite=True, progress=progress),
                lambda _: self._workspace.message.emit(f"Saved a copy as {path}"),
            )

    def copy_from_project(self) -> None:
        path = dialogs.choose_file(self._window, "Copy sessions from", _FILTER)
        if path is None:
            return

        def list_sessions(progress: Progress) -> list[Session]:
            with Project.open_to_read(path) as source:
                return source.sessions()

        def offer(sessions: list[Session]) -> None:
            explanation = (
                f"{path.name} has {count_of(len(sessions))}. Any that are here already are passed over."
            )
            actions = {"Copy": partial(self._copy, path)}
            SessionChooser(self._window, "Copy sessions", explanation, sessions, actions).open()

        self._workspace.jobs.start(f"Reading {path.name}", list_sessions, offer)

    def _copy(self, path: Path, session_ids: tuple[int, ...]) -> None:
        workspace, target = self._workspace, self._workspace.project
        if target is None:
            return

        def work(progress: Progress) -> list[Session]:
            with Project.open_to_read(path) as source:
                return copy_sessions(source, target, session_ids, progress)

        def show(copies: list[Session]) -> None:
            workspace.refresh(select=[session.id for session in copies])
            workspace.message.emit(f"Copied {count_of(len(copies))}.")

        def show_refusal(error: BenchError) -> None:
            workspace.refresh()
            workspace.failed.emit(error)

        workspace.jobs.start(
            "Copying sessions", work, show, on_refused=show_refusal, on_cancelled=workspace.refresh
        )

    def show_deleted(self) -> None:
        workspace, project = self._workspace, self._workspace.project
        if project is None:
            return

        def erase(session_ids: tuple[int, ...]) -> None:
            question = f"Erase {count_of(len(session_ids))} for good? The samples cannot be brought back"
            question += ", and no earlier edit can be undone." if workspace.undo_stack.canUndo() else "."
            if session_ids and dialogs.confirm(self._window, question, "Erase"):
                workspace.undo_stack.clear()
                workspace.jobs.start("Erasing sessions", partial(project.erase, session_ids))

        def offer(sessions: list[Session]) -> None:
            explanation = "Deleted sessions keep their samples in the project file until you erase them."
            actions = {"Restore": workspace.restore, "Erase…": erase}
            SessionChooser(self._window, "Deleted sessions", explanation, sessions, actions).open()

        workspace.jobs.start("", lambda _: project.deleted_sessions(), offer)
