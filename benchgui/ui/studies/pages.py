"""A tab of settings beside several pages, each of which works out its result when it can be seen."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from benchgui.domain import BenchError, Progress, Session
from benchgui.domain.messages import count_of, sentence
from benchgui.project import Project
from benchgui.ui.studies.notice import StudyNotice
from benchgui.ui.studies.plot_grid import PlotGrid
from benchgui.ui.widgets.tab_page import ResultPage, TabPage
from benchgui.ui.widgets.text import label, tip
from benchgui.ui.workspace import Workspace

_Result = TypeVar("_Result")


class StudyPage(ResultPage):
    """A subclass fills `body`, connects its settings to `invalidate`, and calls `compute` from `study`."""

    title = ""
    about = ""
    grid: PlotGrid
    state_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.working = False
        self.notice = StudyNotice()
        self._listed = workspace.listed
        self._content = QWidget()
        self.body = QVBoxLayout(self._content)
        self.body.setContentsMargins(4, 6, 4, 4)
        self.body.setSpacing(6)
        self.body.addWidget(self.notice)
        self.foot = QHBoxLayout()
        """For the page's own settings, which must stay visible when one is invalid."""
        self.foot.setSpacing(8)
        self.foot.setContentsMargins(4, 0, 4, 0)
        self.main.addLayout(self.foot)
        workspace.sessions_changed.connect(self._follow_sessions)
        workspace.project_changed.connect(self._reset)

    @property
    def settled(self) -> bool:
        return super().settled and self.grid.drawn

    @property
    def has_result(self) -> bool:
        """Whether what it shows belongs to the sessions and settings as they are now."""
        return self.shows(self._content) and not (self.outdated or self.working)

    def invalidate(self, *_: object) -> None:
        super().invalidate()
        self.state_changed.emit()

    def invalidate_axes(self) -> None:
        """Invalidate the page and reset its zoom, because the coordinates have changed meaning."""
        self.grid.reset_zoom()
        self.invalidate()

    def refresh(self) -> None:
        self.working = False
        if self.workspace.project is not None and self.workspace.listed:
            self.study(self.workspace.project, self.workspace.listed)
        else:
            self.explain_empty_list()
        self.state_changed.emit()

    def study(self, project: Project, sessions: list[Session]) -> None:
        """Start working out the page for the listed sessions."""
        raise NotImplementedError

    def compute(
        self, title: str, work: Callable[[Progress], _Result], show: Callable[[_Result], object]
    ) -> None:
        """Run a job. The old result stays visible meanwhile, and is removed on an error or a cancel."""

        def done(result: _Result) -> None:
            self.show_content(self._content)
            show(result)
            self._set_working(False)

        if not self.shows(self._content):
            self.show_hint(f"{title}…")
        self._set_working(True)
        super().compute(title, work, done)

    def show_hint(self, text: str) -> None:
        super().show_hint(text)
        self.forget()

    def forget(self) -> None:
        """Drop the result."""
        self.grid.clear()

    def show_refusal(self, error: BenchError) -> None:
        self.show_hint(sentence(f"nothing to show: {error}"))
        self._set_working(False)

    def offer_again(self) -> None:
        super().offer_again()
        self._set_working(False)

    def _set_working(self, working: bool) -> None:
        self.working = working
        self.state_changed.emit()

    def _follow_sessions(self) -> None:
        if self.workspace.listed != self._listed or not self._listed:
            self._listed = self.workspace.listed
            self.invalidate()

    def _reset(self) -> None:
        self.show_hint("")
        self.invalidate()


class StudyTab(TabPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, side_width_px=244)
        self.pages = QTabWidget(documentMode=True)
        self.status = label(tone="muted", wrap=False)
        self.status.setContentsMargins(0, 0, 8, 5)
        self.status.setToolTip(tip("Studies use the sessions in the list. Search above it to narrow them."))
        self.pages.setCornerWidget(self.status)
        self.show_content(self.pages)
        self.pages.currentChanged.connect(self._show_status)
        workspace.sessions_changed.connect(self._show_status)

    @property
    def page(self) -> StudyPage:
        page = self.pages.currentWidget()
        assert isinstance(page, StudyPage)
        return page

    @property
    def settled(self) -> bool:
        return self.page.settled

    def add_pages(self, *pages: StudyPage) -> None:
        for page in pages:
            self.pages.setTabToolTip(self.pages.addTab(page, page.title), tip(page.about))
            page.state_changed.connect(self._show_status)

    def _show_status(self) -> None:
        used = sum(not session.description.excluded for session in self.workspace.listed)
        total = len(self.workspace.sessions)
        count = count_of(total) if used == total else f"{used:,} of {count_of(total)}"
        self.status.setText(f"Updating…   {count}" if self.page.working else count)
