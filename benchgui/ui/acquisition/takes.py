"""Starting and stopping takes, campaign runs and watches, and adding their sessions to the list."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from benchgui.domain import BenchError, Description, DeviceError, Session
from benchgui.domain.messages import sentence
from benchgui.project import Project
from benchgui.ui.acquisition.bench import Bench
from benchgui.workflows.acquisition import Acquisition, Take, TakeStatus, save_played
from benchgui.workflows.campaign import judge_take
from benchgui.workflows.unattended import CampaignRun, Sequencer

StartTake = Callable[[Acquisition, Project], Take]


class Takes(QObject):
    changed = Signal()

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.bench, self._workspace = bench, bench.workspace
        self.take: Take | None = None
        self.sequencer: Sequencer | None = None
        """The running campaign or watch."""
        self.outcome = ""
        """How the last campaign run or watch ended. The next take clears it."""
        self.completed = False
        """Whether the run or watch that `outcome` describes did all its work."""
        self._sequence_state: object = None
        self.title = ""
        self.last: TakeStatus | None = None
        """How the last take ended."""
        self.in_campaign = self._stopped_by_user = False
        self._unlisted_session: Session | None = None
        """Saved, but not yet in the workspace's session list."""
        bench.polled.connect(self._poll)
        self._workspace.sessions_changed.connect(self._check_listed)
        self._workspace.failed.connect(self._stop_waiting)

    @property
    def running(self) -> Sequencer | Take | None:
        """The campaign run or watch, even between its takes; otherwise the single take."""
        return self.sequencer or self.take

    @property
    def busy(self) -> bool:
        """Stays true until the take is in the session list, from which a campaign finds its next cell."""
        return self.running is not None or self._unlisted_session is not None

    @property
    def flagged(self) -> bool:
        """Whether the last take belongs to a campaign and was excluded from it."""
        session = self.last.session if self.last and self.in_campaign else None
        listed = (each for each in reversed(self._workspace.sessions) if session and each.id == session.id)
        return session is not None and next(listed, session).description.excluded

    def start(self, begin: StartTake, title: str, *, in_campaign: bool = False) -> None:
        acquisition, project = self.bench.acquisition, self._workspace.project
        if self.busy or acquisition is None or project is None or not self._workspace.may_write():
            return
        try:
            self.take = begin(acquisition, project)
        except BenchError as error:
            self._workspace.failed.emit(error)
            return
        self.title, self.last, self.in_campaign, self._stopped_by_user = title, None, in_campaign, False
        self.outcome = ""
        self.bench.follow_campaign()
        self.changed.emit()

    def start_sequence(self, make: Callable[[Acquisition, Project], Sequencer]) -> None:
        acquisition, project = self.bench.acquisition, self._workspace.project
        if self.busy or acquisition is None or project is None or not self._workspace.may_write():
            return
        self.sequencer = make(acquisition, project).start()
        self.last, self.in_campaign = None, isinstance(self.sequencer, CampaignRun)
        self.changed.emit()

    def stop(self) -> None:
        self._stopped_by_user = True
        if running := self.running:
            running.stop()

    def finish_now(self) -> None:
        """Stop, and block until the take is on disk. Call it before the project closes."""
        self.stop()
        if running := self.running:
            running.wait()
            self._poll()
        self.last = self._unlisted_session = None
        self.outcome = ""
        self.changed.emit()

    def save_played(self, description: Description) -> None:
        acquisition, project, workspace = self.bench.acquisition, self._workspace.project, self._workspace
        if acquisition is None or project is None or not workspace.may_write():
            return

        def show(session: Session) -> None:
            workspace.refresh(select=[session.id])
            workspace.message.emit(f"Saved {session.title}.")

        workspace.jobs.start(
            "Saving",
            lambda progress: save_played(acquisition, project, description, progress),
            show,
        )

    def _poll(self) -> None:
        if self.sequencer:
            self._follow_sequence(self.sequencer)
        elif self.take and self.take.finished:
            self._finish(self.take)

    def _follow_sequence(self, sequencer: Sequencer) -> None:
        """A sequencer checks its own takes. They are not selected, as the user may be in another tab."""
        finished, take, capture = sequencer.finished, sequencer.take, sequencer.alarms.capture
        running = take if take and not take.finished else None
        self.bench.follow_campaign()
        state = (sequencer.take_count, capture and capture.finished and capture, finished)
        if state != self._sequence_state:
            self._sequence_state = state
            self._workspace.refresh()
        if finished:
            self.sequencer, self.outcome, self.completed = None, sequencer.activity, sequencer.completed
            self._workspace.documents_changed.emit("measurements")
            if sequencer.error:
                self._workspace.failed.emit(BenchError(sentence(sequencer.error)))
        if finished or running is not self.take:
            self.take, self.title = running, running.description.name if running else ""
            self.changed.emit()

    def _finish(self, take: Take) -> None:
        self.take, self.last = None, take.status()
        if (session := self.last.session) is not None:
            if self.in_campaign:
                self._workspace.save(lambda project: judge_take(project, session))
            self._workspace.refresh(select=[session.id])
        if self.last.interruption and not self._stopped_by_user:
            self._workspace.failed.emit(DeviceError(f"The recording was cut short: {self.last.interruption}"))
        self._unlisted_session = session
        self.changed.emit()

    def _check_listed(self) -> None:
        awaited = self._unlisted_session
        if awaited and any(
            (session.id, session.segments, session.complete)
            == (awaited.id, awaited.segments, awaited.complete)
            for session in reversed(self._workspace.sessions)
        ):
            self._stop_waiting()

    def _stop_waiting(self) -> None:
        if self._unlisted_session:
            self._unlisted_session = None
            self.changed.emit()
