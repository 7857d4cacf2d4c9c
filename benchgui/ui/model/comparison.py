"""All seven methods on the same folds."""

from collections import Counter
from typing import Any, NamedTuple

from benchgui.domain import InputError, Session
from benchgui.domain.messages import count_of, sentence
from benchgui.models.settings import SHORT_TITLES
from benchgui.plots.validation import comparison_plot
from benchgui.project import Project
from benchgui.ui.model.choices import ModelChoices
from benchgui.ui.studies.forms import SettingsForm, whole_number
from benchgui.ui.studies.pages import StudyPage
from benchgui.ui.studies.plot_grid import PlotGrid, even_cells
from benchgui.ui.studies.record_table import RecordTable
from benchgui.ui.widgets.fields import Choice, NumberEdit, button
from benchgui.ui.widgets.saving import export_table
from benchgui.ui.widgets.tables import DISPLAY, TOOLTIP, Index, RowModel, RowTable
from benchgui.ui.widgets.text import label, tip
from benchgui.ui.workspace import Workspace
from benchgui.workflows import study
from benchgui.workflows.study import MethodComparison


class _Cell(NamedTuple):
    text: str
    about: str = ""


class _TextModel(RowModel[list[_Cell]]):
    def data(self, index: Index, role: int = DISPLAY) -> Any:
        cell = self.rows[index.row()][index.column()]
        return cell.text if role == DISPLAY else tip(cell.about) if role == TOOLTIP else None


def _recall_rows(comparison: MethodComparison) -> list[list[_Cell]]:
    """One figure to a cell, so that all the methods fit side by side on a small screen."""
    percents = [100 * comparison.scores(method) for method in comparison.validations]
    average = _Cell("Average", "The balanced accuracy: every label counts the same.")
    rows = [[average, *(_Cell(f"{each.mean():.1f} %") for each in percents)]]
    if len(percents[0]) > 1:
        spread = _Cell("Spread", "The standard deviation of the average, over the repeats.")
        rows.append([spread, *(_Cell(f"± {each.std():.1f}") for each in percents)])
    for name in comparison.labels:
        counts = (comparison.counts(method, name) for method in comparison.validations)
        cells = (
            _Cell(f"{100 * right / tested:.0f} %" if tested else "–", f"{right:,} of {tested:,} right")
            for right, tested in counts
        )
        rows.append([_Cell(name, name), *cells])
    return rows


class ComparisonPage(StudyPage):
    title = "Compare methods"
    about = (
        "Every method with its own view, on the same sessions and under the split chosen beside this page."
    )

    def __init__(self, workspace: Workspace, choices: ModelChoices) -> None:
        super().__init__(workspace)
        self.comparison: MethodComparison | None = None
        self._split, self._recall_model = choices.split, _TextModel()
        self.grid = PlotGrid(workspace, even_cells(1, 1))
        self.recalls, self.mistakes = RowTable(self._recall_model), RecordTable(workspace)
        self.method, self.repeats, self.summary = (
            Choice(),
            NumberEdit(value=5),
            label(tone="muted", wrap=False),
        )
        self.repeats.setFixedWidth(50)
        self.method.setMinimumContentsLength(12)
        self.export = button("Export…", self._export, "A CSV table with a row for each method.")
        shown = SettingsForm(rows={"Mistakes of": (self.method, "The method whose mistakes are listed.")})
        about = "How often a random split is repeated. Groups, loads and days are held out once."
        repeats = SettingsForm(rows={"Repeats": (self.repeats, about)})
        for widget, stretch in ((self.grid, 5), (self.recalls, 4), (self.mistakes, 2)):
            self.body.addWidget(widget, stretch)
        self.foot.addWidget(shown)
        self.foot.addWidget(self.summary, 1)
        self.foot.addWidget(repeats)
        self.foot.addWidget(self.export)
        shown.edited.connect(self._list_mistakes)
        repeats.edited.connect(self.invalidate)
        self._split.currentIndexChanged.connect(self.invalidate)
        self.recalls.clicked.connect(self._follow_column)
        self.state_changed.connect(lambda: self.export.setEnabled(self.has_result))

    def study(self, project: Project, sessions: list[Session]) -> None:
        try:
            split, repeats = self._split.value(), whole_number(self.repeats, "the repeats")
        except InputError as error:
            self.show_hint(sentence(error))
            return
        self.compute(
            "Comparing the methods",
            lambda progress: study.compare_methods(project, sessions, split, repeats, progress=progress),
            self._show,
        )

    def forget(self) -> None:
        super().forget()
        self.comparison = None
        self.summary.clear()

    def _show(self, comparison: MethodComparison) -> None:
        self.comparison = comparison
        titles = {method: SHORT_TITLES[method] for method in comparison.validations}
        self.grid.show_plots([comparison_plot(comparison)])
        rows = _recall_rows(comparison)
        self._recall_model.show_rows(rows, ["Recognised", *titles.values()])
        for column in range(len(titles) + 1):
            self.recalls.fit_column(column, (row[column].text for row in rows))
        problems = (
            f"{SHORT_TITLES[method]} is missing: {why}" for method, why in comparison.problems.items()
        )
        self.notice.say(*problems, skipped=comparison.skipped)
        self.method.set_options(titles)
        self._list_mistakes()

    def _follow_column(self, index: Index) -> None:
        if index.column():
            self.method.setCurrentIndex(index.column() - 1)
            self._list_mistakes()

    def _list_mistakes(self) -> None:
        if self.comparison is None:
            return
        runs = self.comparison.validations[self.method.value()]
        by_uid = {session.uid: session for session in self.comparison.sessions}
        counts = Counter((session.uid, answer) for run in runs for session, answer in run.mistakes)
        self.mistakes.show_records(
            [by_uid[uid] for (uid, _), _ in counts.most_common()],
            [{"Answer": answer, "Times": times} for (_, answer), times in counts.most_common()],
        )
        self.summary.setText(count_of(counts.total(), "mistake"))

    def _export(self) -> None:
        if (comparison := self.comparison) is not None:
            export_table(self.workspace, self, "comparison", lambda *_: comparison.to_table().columns())
