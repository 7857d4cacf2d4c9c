"""A saved model applied live: the running motor as a point that moves through its embedding."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from benchgui.domain.messages import sentence
from benchgui.plots.embedding import model_plot
from benchgui.plots.spec import Plot
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.acquisition.lamp import Lamp
from benchgui.ui.model.saved import ModelChoice, SavedModels
from benchgui.ui.widgets.plot_view import PlotView
from benchgui.ui.widgets.text import label
from benchgui.workflows.live.judging import ModelFollower
from benchgui.workflows.study import Answer, Model

_TASK = "model"
_EVERY_S = 0.5
_NO_MODEL_TEXT = "Train a model in the Diagnosis tab, and it is applied here"


class ModelPanel(QWidget):
    """The model is applied only while this panel is visible."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.model: Model | None = None
        self._models = SavedModels.of(bench.workspace)
        self.view = PlotView(bench.workspace, live=True)
        self.choice, self.answer = ModelChoice(self._models), Lamp(stretches=True)
        self.choice.setMaximumWidth(260)
        options = QHBoxLayout()
        options.setSpacing(6)
        options.setContentsMargins(8, 3, 8, 3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(options)
        layout.addWidget(self.view, 1)
        options.addWidget(label("Model", wrap=False))
        options.addWidget(self.choice, 1)
        options.addWidget(self.answer, 2)
        bench.connected.connect(self._restart)
        self._models.chosen_changed.connect(self._load)
        self._load()

    def draw(self) -> None:
        if (outcome := self._bench.new_outcome(_TASK)) is None:
            return
        if outcome.error is None:
            self._show_answers(outcome.value)
        else:
            self._show_no_answer(outcome.error)

    def showEvent(self, event: QShowEvent) -> None:
        self._watch()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch()

    def _load(self) -> None:
        self._set_model(None)
        jobs = self._bench.workspace.jobs
        if (load := self._models.loader) is None:
            jobs.drop(self)
        else:
            jobs.start(
                "", lambda _: load(), self._set_model, on_refused=self._show_text, owner=self, key=self
            )

    def _set_model(self, model: Model | None) -> None:
        self.model = model
        self._restart()

    def _restart(self) -> None:
        self._show_no_answer("")
        self._watch()

    def _watch(self) -> None:
        if (monitor := self._bench.monitor) is None:
            return
        if self.isVisible() and self.model:
            monitor.watch(_TASK, ModelFollower(self.model), _EVERY_S, slow=True)
        else:
            monitor.forget(_TASK)

    def _show_no_answer(self, reason: object) -> None:
        """Keep the embedding in view, without the motor's point."""
        if self.model is not None:
            self._show_embedding(())
        else:
            self._show_text("" if self._models.chosen else _NO_MODEL_TEXT)
        self.answer.show_state(sentence(reason) if reason else "")

    def _show_answers(self, answers: tuple[Answer, ...]) -> None:
        latest = answers[-1]
        text = f"Now: {latest.text}" + ("" if latest.familiar else f": {latest.reason}")
        weak = self.model is not None and self.model.card.is_weak
        cautions = (latest.details.get("caution"), weak and "do not rely on this model: see its validation")
        warning = " ".join(sentence(caution) for caution in cautions if caution)
        self.answer.show_state(
            f"{text}. {warning}" if warning else text, "warn" if warning or not latest.familiar else "accent"
        )
        self._show_embedding(answers)

    def _show_embedding(self, answers: tuple[Answer, ...]) -> None:
        if self.model is not None:
            styles = self._bench.workspace.label_styles
            self.view.show_plot(model_plot(self.model, styles, answers, simulated=self._bench.simulated))

    def _show_text(self, text: object) -> None:
        self.view.show_plot(Plot(placeholder=sentence(text) if text else ""))
