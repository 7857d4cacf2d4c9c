"""How well a method does on sessions that it was not trained on, as recorded and under noise."""

from msgspec.structs import replace

from benchgui.domain import Session
from benchgui.domain.messages import count_of, sentence
from benchgui.models.settings import MODEL_METHODS, ModelSettings
from benchgui.plots.validation import confusion_plot, noise_plot, projection_plot
from benchgui.project import Project
from benchgui.ui.model.choices import ModelChoices
from benchgui.ui.model.messages import TERMS
from benchgui.ui.studies.forms import SettingsForm
from benchgui.ui.studies.pages import StudyPage
from benchgui.ui.studies.plot_grid import PlotGrid, even_cells
from benchgui.ui.studies.record_table import RecordTable
from benchgui.ui.widgets.fields import Choice, NumberEdit, button
from benchgui.ui.widgets.saving import export_table
from benchgui.ui.widgets.text import label, tip
from benchgui.ui.workspace import Workspace
from benchgui.workflows import study
from benchgui.workflows.study import NoiseExperiment, Validation
from benchgui.workflows.study.comparing import FUSION_METHODS

_IMPOSSIBLE = "Correct the setting that is named in red, beside this page."
_BALANCED = "Balanced accuracy is the share of correct answers, averaged over the labels."
_MAX_REMARKS = 2


class ValidationPage(StudyPage):
    title = "Validation"
    about = "Tests the method on the listed sessions, each with a model that was trained without it."

    def __init__(self, workspace: Workspace, choices: ModelChoices) -> None:
        super().__init__(workspace)
        self.validation: Validation | None = None
        self._choices = choices
        self.snr_db = NumberEdit("no noise")
        self.snr_db.setFixedWidth(80)
        about = "Adds white noise to the samples of the sessions tested. Training stays as recorded."
        noise = SettingsForm(rows={"Test at an SNR of (dB)": (self.snr_db, about)})
        self.summary, self.remarks = label(tone="heading", wrap=False), label(tone="muted")
        self.export = button("Export…", self._export, "A CSV table of every session's answer and figures.")
        self.grid = PlotGrid(workspace, even_cells(1, 1))
        self.table = RecordTable(workspace, terms=TERMS)
        self.table.setFixedHeight(116)
        self.foot.addWidget(self.summary, 1)
        self.foot.addWidget(noise)
        self.foot.addWidget(self.export)
        self.body.addWidget(self.grid, 1)
        self.body.addWidget(self.remarks)
        self.body.addWidget(self.table)
        choices.changed.connect(self.invalidate)
        noise.edited.connect(self.invalidate)
        self.state_changed.connect(lambda: self.export.setEnabled(self.has_result))

    def study(self, project: Project, sessions: list[Session]) -> None:
        settings, snr_db = self._choices.settings, self.snr_db.value()
        if settings is None:
            self.show_hint(_IMPOSSIBLE)
            return
        self.compute(
            "Validating",
            lambda progress: study.validate(project, sessions, settings, snr_db, progress),
            self._show,
        )

    def forget(self) -> None:
        super().forget()
        self.validation = None
        self.summary.clear()

    def _show(self, validation: Validation) -> None:
        self.validation = validation
        self.grid.show_plots([confusion_plot(validation)])
        self.notice.say(skipped=validation.skipped)
        remarks = [sentence(remark) for remark in validation.remarks]
        more = ["Point here for more."] if len(remarks) > _MAX_REMARKS else []
        self.remarks.setText(" ".join([*remarks[:_MAX_REMARKS], *more]))
        self.remarks.setToolTip(tip("\n".join([_BALANCED, *remarks])))
        wrong = [
            (session, {"Answer": answer, **details})
            for session, answer, details in zip(
                validation.sessions, validation.predicted, validation.details, strict=True
            )
            if answer != session.description.label
        ]
        self.table.show_records([session for session, _ in wrong], [record for _, record in wrong])
        self.table.setVisible(bool(wrong))
        self.summary.setText(f"{count_of(len(wrong), 'mistake')}, listed above" if wrong else "No mistakes")

    def _export(self) -> None:
        if (validation := self.validation) is not None:
            export_table(self.workspace, self, "validation", lambda *_: validation.to_table().columns())


class NoisePage(StudyPage):
    title = "Recognition against noise"
    about = "The fusion paper's experiment: PCA, LDA and their fusion, tested from 40 down to 5 dB SNR."

    def __init__(self, workspace: Workspace, choices: ModelChoices) -> None:
        super().__init__(workspace)
        self.experiment: NoiseExperiment | None = None
        self._choices = choices
        self._settings = self._fused_settings()
        self.grid = PlotGrid(workspace, ((0, 0, 1, 2), (1, 0, 1, 1), (1, 1, 1, 1)))
        self.body.addWidget(self.grid, 1)
        self.shown_snr = Choice(
            {snr: "no noise" if snr is None else f"{snr:g} dB" for snr in study.PAPER_SNRS_DB}
        )
        self.shown_snr.set_value(study.PAPER_SNRS_DB[-1])
        self.shown_snr.chosen.connect(self._draw_projections)
        about = "The paper's Figures 3 and 5 have no noise, and its Figures 4 and 6 are at 5 dB."
        titles = ", ".join(MODEL_METHODS[method] for method in FUSION_METHODS)
        advice = f"It uses the mean synchronised cycle, or the settings chosen for one of {titles}."
        self.foot.addWidget(label(advice, "muted"), 1)
        self.foot.addWidget(SettingsForm(rows={"Projections at": (self.shown_snr, about)}))
        choices.changed.connect(self._follow_choices)

    def study(self, project: Project, sessions: list[Session]) -> None:
        settings = self._settings
        self.compute(
            "Testing under noise",
            lambda progress: study.noise_experiment(project, sessions, settings, progress=progress),
            self._show,
        )

    def _fused_settings(self) -> ModelSettings:
        chosen = self._choices.settings
        usual = ModelSettings(split=self._choices.split.value())
        return replace(chosen if chosen and chosen.method in FUSION_METHODS else usual, method="fusion")

    def _follow_choices(self) -> None:
        if self._settings != self._fused_settings():
            self._settings = self._fused_settings()
            self.invalidate()

    def _show(self, experiment: NoiseExperiment) -> None:
        self.experiment = experiment
        self.grid.show_plots([noise_plot(experiment)])
        self.notice.say(self._of_other_methods(), skipped=experiment.skipped)
        self._draw_projections()

    def _draw_projections(self) -> None:
        if experiment := self.experiment:
            shown = [each for each in experiment.projections if each.snr_db == self.shown_snr.value()]
            plots = [projection_plot(experiment, each, self.workspace.label_styles) for each in shown]
            self.grid.show_plots(plots, first=1)

    def forget(self) -> None:
        super().forget()
        self.experiment = None

    def _of_other_methods(self) -> str:
        chosen = self._choices.settings
        if chosen is None or chosen.method in FUSION_METHODS:
            return ""
        title = MODEL_METHODS[chosen.method]
        return f"These are the fusion paper's methods, and say nothing of the one chosen: {title}"
