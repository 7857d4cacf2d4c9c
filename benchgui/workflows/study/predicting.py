"""A model's answers for sessions, files or recordings, as a table and as a score."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from benchgui.domain import BenchError, Motor, Progress, Recording, Session, no_progress
from benchgui.domain.messages import count_of
from benchgui.project import Project
from benchgui.workflows.batches import in_order
from benchgui.workflows.project_work import ProjectWork
from benchgui.workflows.study.preparing import read_session
from benchgui.workflows.study.results import Answer, Score
from benchgui.workflows.study.scoring import score_of
from benchgui.workflows.study.trained import Model

if TYPE_CHECKING:
    from benchgui.formats import ReadChoices

MIN_FOR_PROCESSES = 300
"""More sessions than other work needs, since each worker must import scikit-learn to hold a model."""


@dataclass(frozen=True)
class Prediction:
    """What a model says of one session, file or recording."""

    source: str
    answer: Answer | None
    problem: str = ""
    """Why there is no answer."""
    simulated: bool = False
    session: Session | None = None
    trained_on: bool = False

    @property
    def label(self) -> str | None:
        """None if it is unlike anything trained, or has no answer; `reason` then says why."""
        return self.answer.nearest_label if self.answer and self.answer.familiar else None

    @property
    def reason(self) -> str | None:
        return (self.answer.reason if self.answer else self.problem) or None

    def to_dict(self) -> dict[str, Any]:
        """The keys of `predict --json`."""
        fields: dict[str, Any] = {"source": self.source, "label": self.label, "reason": self.reason}
        if self.session:
            about = self.session.description
            fields |= {
                "id": self.session.id,
                "true_label": about.label or None,
                "trained_on": self.trained_on,
            }
        if self.answer:
            fields |= {"nearest_label": self.answer.nearest_label, "novelty": self.answer.novelty}
            fields |= self.answer.details
        return fields | {"simulated": self.simulated}


def predict_sessions(
    project: Project, model: Model, sessions: Sequence[Session], progress: Progress = no_progress
) -> Iterator[Prediction]:
    work = ProjectWork(_predict_session, project, model=model)
    return in_order(
        work, sessions, progress, "Applying the model", portable=len(sessions) >= MIN_FOR_PROCESSES
    )


def _predict_session(project: Project, session: Session, progress: Progress, model: Model) -> Prediction:
    about, answer, problem = session.description, None, ""
    try:
        recording = read_session(project, session, model.card.frame.rate_hz)
        answer = model.answer(recording, about.load_percent, about.motor, about.speed_rpm)
    except BenchError as error:
        problem = str(error)
    known = model.card.was_trained_on(session)
    return Prediction(session.title, answer, problem, session.provenance.simulated, session, known)


def predict_recordings(
    model: Model,
    sources: Sequence[Recording | str | os.PathLike[str]],
    choices: "ReadChoices | None" = None,
    motor: Motor | None = None,
    speed_rpm: float | None = None,
    progress: Progress = no_progress,
) -> Iterator[Prediction]:
    """Files are read with `choices`. The problem of one that cannot be used names it."""
    from benchgui.formats.reading import read_capture

    def work(source: Recording | str | os.PathLike[str], _: Progress) -> Prediction:
        name = source.source if isinstance(source, Recording) else str(source)
        try:
            recording = source if isinstance(source, Recording) else read_capture(source, choices).recording()
        except BenchError as error:
            return Prediction(name, None, str(error))
        try:
            return Prediction(name, model.answer(recording, None, motor, speed_rpm), "", recording.simulated)
        except BenchError as error:
            return Prediction(name, None, f"{name}: {error}" if name else str(error), recording.simulated)

    return in_order(work, sources, progress, "Applying the model")


def prediction_score(model: Model, predictions: Sequence[Prediction]) -> Score | None:
    """Score the sessions that have one of the model's labels and were not in its training set, if any.

    "Unlike anything trained" and a missing answer count as wrong.
    """
    scored = [
        (each.session.description.label, each.label or "")
        for each in predictions
        if each.session and not each.trained_on and each.session.description.label in model.card.labels
    ]
    if not scored:
        return None
    truth, predicted = zip(*scored, strict=True)
    split = f"{count_of(len(scored), 'labelled session')} that the model was not trained on"
    return Score(score_of(truth, predicted, split).balanced_accuracy, 1 / len(model.card.labels), split)
