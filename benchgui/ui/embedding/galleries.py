"""Many small embeddings side by side. A click on one selects its settings."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from benchgui.domain import Progress, Session, part_of
from benchgui.models.settings import EmbeddingSettings
from benchgui.plots.colouring import Colouring
from benchgui.plots.embedding import MAX_THUMBNAIL_POINTS, Exhibit, embedding_plot, six_view_exhibits
from benchgui.plots.spec import Plot
from benchgui.project import Project
from benchgui.signals.preprocessing import Recipe
from benchgui.ui.embedding.choices import EmbeddingChoices
from benchgui.ui.studies.pages import StudyPage
from benchgui.ui.studies.plot_grid import GridPlace, PlotGrid, SharedLegend, even_cells, filled_places
from benchgui.ui.studies.recipes import Recipes
from benchgui.ui.widgets.text import label, tip
from benchgui.ui.workspace import Workspace
from benchgui.workflows import study
from benchgui.workflows.figures import Origin
from benchgui.workflows.study import Sweep, ViewPair
from benchgui.workflows.study.embedding import SWEPT_ALPHAS, SWEPT_SIGMA_FACTORS

_SCORES = "A score is how often the nearest point has the same label."
_HOW_THESE_DIFFER = (
    "Unlike the paper's, these views follow the supply's phase, keep only the band of the faults, and are "
    f"aligned by slip, so that they show the fault more than the supply or the load. {_SCORES}"
)
_WHY_PRINTED_FAIL = (
    "On a real supply these fail: a drift of 0.07 Hz moves 750 samples more than a broken bar does, the "
    f"fundamental fills the signatures, and a bar's line moves with the load. {_SCORES}"
)


class _Gallery(StudyPage):
    adopted = Signal(Recipe, EmbeddingSettings)

    def __init__(self, workspace: Workspace, choices: EmbeddingChoices, cells: Sequence[GridPlace]) -> None:
        super().__init__(workspace)
        self._choices, self._cells = choices, cells
        self._exhibits: list[Exhibit] = []
        self.legend, self.advice = SharedLegend(), label(tone="muted")
        self.grid = PlotGrid(workspace, cells, clickable=True)
        self.foot.addWidget(self.advice, 1)
        self.body.addWidget(self.legend)
        self.body.addWidget(self.grid, 1)
        choices.view_form.edited.connect(self._draw)
        self.grid.clicked.connect(self._adopt)

    def forget(self) -> None:
        super().forget()
        self._exhibits = []
        self.advice.clear()

    def exhibit(self, exhibits: list[Exhibit]) -> None:
        self._exhibits = exhibits
        self.grid.arrange(filled_places(self._cells, [each.embedding for each in exhibits]))
        self._draw()

    def origin(self) -> Origin | None:
        """How a saved figure draws this page again. Without one, it keeps the picture."""
        return None

    def _draw(self) -> None:
        embeddings = [each.embedding for each in self._exhibits if each.embedding]
        if not embeddings:
            return
        sessions = list({s.id: s for embedding in embeddings for s in embedding.sessions}.values())
        colouring = Colouring(sessions, self.workspace.label_styles, self._choices.colour_by.value())
        fullest = max(embeddings, key=lambda embedding: len(embedding.sessions))
        self.legend.describe(
            Plot(layers=embedding_plot(fullest, colouring, most=MAX_THUMBNAIL_POINTS).layers)
        )
        self.grid.show_plots([partial(each.plot, colouring) for each in self._exhibits], origin=self.origin())
        capped = f" Each shows {MAX_THUMBNAIL_POINTS} of the {len(sessions):,} sessions."
        self.advice.setText(
            f"Click a plot to open it.{capped if len(sessions) > MAX_THUMBNAIL_POINTS else ''}"
        )

    def _adopt(self, number: int) -> None:
        if (exhibit := self._exhibits[number]).embedding:
            self.adopted.emit(exhibit.recipe, exhibit.embedding.settings)


class SixViewsPage(_Gallery):
    title = "Six views"
    about = "The FPCA/FDM paper's comparison: current and power as signal, derivative and signature."

    def __init__(self, workspace: Workspace, choices: EmbeddingChoices) -> None:
        cells = [
            (row, 2 * side + method, 1, 1) for side in range(2) for row in range(3) for method in range(2)
        ]
        super().__init__(workspace, choices, cells)
        self.printed, self.table_2 = QCheckBox("As printed in the paper"), QCheckBox("σ from its Table 2")
        self.table_2.setToolTip(tip("Otherwise σ is chosen from the data. The kernel and α are Table 2's."))
        self.table_2.setEnabled(False)
        self.printed.toggled.connect(self.table_2.setEnabled)
        self.explanation = label(tone="muted")
        self.body.addWidget(self.explanation)
        for box in (self.printed, self.table_2):
            box.clicked.connect(self.invalidate_axes)
            self.foot.addWidget(box)

    def study(self, project: Project, sessions: list[Session]) -> None:
        printed, table_2 = self.printed.isChecked(), self.table_2.isChecked()
        self.explanation.setText(_WHY_PRINTED_FAIL if printed else _HOW_THESE_DIFFER)
        self.compute(
            "Fitting the six views",
            lambda progress: study.six_views(project, sessions, printed, table_2, progress),
            self._show,
        )

    def origin(self) -> Origin:
        return Origin.of(
            "embedded views",
            search=self.workspace.search_text,
            printed=self.printed.isChecked(),
            table_2=self.table_2.isChecked(),
            colour_by=self._choices.colour_by.value(),
        )

    def _show(self, pairs: tuple[ViewPair, ...]) -> None:
        self.exhibit(six_view_exhibits(pairs))
        problem = next((f"{pair.recipe.name}: {pair.problem}" for pair in pairs if pair.problem), "")
        self.notice.say(problem, skipped=max((pair.fpca.skipped for pair in pairs if pair.fpca), key=len))


class SweepPage(_Gallery):
    title = "σ × α sweep"
    about = "The recipe's diffusion map over a range of widths σ and densities α."

    def __init__(self, workspace: Workspace, choices: EmbeddingChoices) -> None:
        super().__init__(workspace, choices, even_cells(len(SWEPT_ALPHAS), len(SWEPT_SIGMA_FACTORS)))
        self._recipes = Recipes.of(workspace)
        self._recipes.changed.connect(self.invalidate_axes)
        self._swept = self._kernel_and_steps
        choices.changed.connect(self._follow_choices)
        choices.features.toggled.connect(lambda: self.invalidate_axes())

    @property
    def _kernel_and_steps(self) -> tuple[str, int]:
        diffusion = self._choices.settings.diffusion
        return diffusion.kernel, diffusion.n_steps

    def _follow_choices(self) -> None:
        if self._swept != self._kernel_and_steps:
            self._swept = self._kernel_and_steps
            self.invalidate_axes()

    def study(self, project: Project, sessions: list[Session]) -> None:
        recipe, diffusion = self._recipes.current, self._choices.settings.diffusion
        make_curves = self._choices.curve_maker()

        def work(progress: Progress) -> Sweep:
            curve_set = make_curves(project, sessions, part_of(progress, 0, 0.5))
            return study.sweep(curve_set, diffusion, progress=part_of(progress, 0.5, 1))

        self.compute("Sweeping σ and α", work, lambda sweep: self._show(recipe, sweep))

    def _show(self, recipe: Recipe, sweep: Sweep) -> None:
        self.exhibit(
            [
                Exhibit(
                    recipe,
                    embedding,
                    f"α {alpha:g}",
                    f"σ {sigma:g}",
                )
                for alpha, row in zip(sweep.alphas, sweep.embeddings, strict=True)
                for sigma, embedding in zip(sweep.sigmas, row, strict=True)
            ]
        )
        self.notice.say(skipped=sweep.embeddings[0][0].skipped)
