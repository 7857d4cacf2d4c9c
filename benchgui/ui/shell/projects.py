"""What the File menu does with whole projects."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from benchgui.domain import BenchError, InputError, Progress, Session
from benchgui.domain.folders import documents_folder
from benchgui.domain.messages import count_of
from benchgui.project import Damaged, NotWritable, Project, Salvage, copy_sessions, salvage, save_copy
from benchgui.ui.sessions.chooser import SessionChooser
from benchgui.ui.settings import remember_project
from benchgui.ui.shell.watch import ProjectWatch
from benchgui.ui.widgets import dialogs
from benchgui.ui.workspace import ProjectContents, Workspace, read_contents

SUFFIX = ".bench"
_FILTER = f"benchgui project (*{SUFFIX})"
_KINDS = {SUFFIX[1:]: "benchgui project"}
_MAX_LOSSES_SHOWN = 12


def _opened(path: Path, create: bool, to_read: bool) -> tuple[Project, str]:
    """Open for writing if that is wanted and possible. Otherwise open read-only, and give the reason."""
    if to_read:
        return Project.open_to_read(path), ""
    try:
        return Project.open(path, create=create), ""
    except NotWritable as refusal:
        if not path.exists():
            raise
        return Project.open_to_read(
            path
        ), f"{refusal}.\n\nIt is open here for reading only, and shows what is saved in it."
    except Damaged as damage:
        project = Project.open_to_read(path)
        if not project.damage:
            project.database.note_damage(damage)
        return project, ""


class ProjectActions:
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        self._workspace, self._window = workspace, window
        self._salvage_offers: dict[Path, QMessageBox] = {}
        self.watch = ProjectWatch(workspace)
        self.watch.noticed.connect(self._tell_notice)
        self.watch.moved.connect(self._follow_move)

    def _tell_notice(self, notice: str) -> None:
        damage = self._workspace.project and self._workspace.project.damage
        if damage and notice == str(damage):
            self.offer_salvage(damage)
        else:
            dialogs.tell(self._window, f"{notice}.")

    def _follow_move(self, path: Path) -> None:
        remember_project(path)
        # After an overwrite the new file has other sessions, under the old ids.
        self._workspace.undo_stack.clear()
        self._workspace.refresh()

    def may_close(self) -> bool:
        return all(guard() for guard in self._workspace.close_guards)

    def new(self) -> None:
        if path := self._choose_new_path("New project", "Measurements"):
            self.open(path, create=True)

    def _choose_new_path(self, title: str, name: str) -> Path | None:
        path = dialogs.choose_save_path(self._window, title, name, _KINDS, replaces=False)
        if path is not None and path.exists():
            refusal = f"{path.name} exists, and a project is never replaced. Choose another name."
            self._workspace.failed.emit(InputError(refusal))
            return None
        return path

    def choose_and_open(self) -> None:
        if path := dialogs.choose_file(self._window, "Open project", _FILTER):
            self.open(path)

    def choose_and_follow(self) -> None:
        if path := dialogs.choose_file(self._window, "Follow a project", _FILTER):
            self.open(path, to_read=True)

    def open(
        self,
        path: Path,
        *,
        create: bool = False,
        to_read: bool = False,
        then: Callable[[], object] | None = None,
    ) -> None:
        """The project that is open stays so until the new one has proved readable."""
        current = self._workspace.project
        if current and current.writable and not to_read and current.path.resolve() == path.resolve():
            return

        def work(progress: Progress) -> tuple[Project, ProjectContents, str]:
            project, warning = _opened(path, create, to_read)
            try:
                contents = read_contents(project)
                progress(1, "")
            except BaseException:
                project.close()
                raise
            return project, contents, warning

        def adopt(opened: tuple[Project, ProjectContents, str]) -> None:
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

        self._workspace.jobs.start(
            f"Opening {path.name}", work, adopt, on_unwanted=lambda opened: opened[0].close(), key="open"
        )

    def offer_salvage(self, damage: Damaged) -> None:
        """One offer at a time for a file, however many reads of it fail."""
        path, offers = damage.path, self._salvage_offers
        if path is None or path in offers:
            return
        project = self._workspace.project
        is_shown = project is not None and project.path == path and not project.writable
        text = f"{path.name} is damaged: {damage.detail}."
        if is_shown:
            text += " It is open for reading only."
        text += "\n\nSalvage copies all that can still be read into a new project, and names what is lost. "
        box = offers[path] = dialogs.tell(self._window, text + "The damaged file is left as it is.")
        box.setStandardButtons(QMessageBox.StandardButton.Close)
        accept = box.addButton("Salvage…", QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(accept)
        box.finished.connect(lambda: offers.pop(path, None))
        accept.clicked.connect(lambda: self.salvage(path))

    def choose_and_salvage(self) -> None:
        if path := dialogs.choose_file(self._window, "Salvage a damaged project", _FILTER):
            self.salvage(path)

    def salvage(self, path: Path) -> None:
        new = self._choose_new_path("Save what can be salvaged as", f"{path.stem} salvaged")
        if new is None:
            return
        current = self._workspace.project
        if current and current.writable and current.path.resolve() == path.resolve():
            if not self.may_close():
                return
            self._workspace.adopt(None)

        def show(result: Salvage) -> None:
            lines = [result.summary, *result.losses[:_MAX_LOSSES_SHOWN]]
            more = "\n".join(result.losses) if result.losses[_MAX_LOSSES_SHOWN:] else ""
            dialogs.tell(self._window, "\n".join(lines), more)
            self.open(new)

        self._workspace.jobs.start(f"Salvaging {path.name}", partial(salvage, path, new), show)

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
            question = f"Erase {count_of(len(session_ids))}  permanently? The samples cannot be restored"
            question += ", and no earlier edit can be undone." if workspace.undo_stack.canUndo() else "."
            if session_ids and dialogs.confirm(self._window, question, "Erase"):
                workspace.undo_stack.clear()
                workspace.jobs.start("Erasing sessions", partial(project.erase, session_ids))

        def offer(sessions: list[Session]) -> None:
            explanation = "Deleted sessions keep their samples in the project file until you erase them."
            actions = {"Restore": workspace.restore, "Erase…": erase}
            SessionChooser(self._window, "Deleted sessions", explanation, sessions, actions).open()

        workspace.jobs.start("", lambda _: project.deleted_sessions(), offer)
