"""How the sessions lie among each other, and how well a model tells their labels apart."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version

from benchgui.domain import Progress, Session, StudyError, part_of
from benchgui.domain.messages import count_of
from benchgui.domain.progress import each_with_progress
from benchgui.models.settings import EmbeddingSettings, ModelSettings
from benchgui.plots.colouring import Colouring
from benchgui.plots.embedding import embedding_plot
from benchgui.plots.palette import LabelStyles
from benchgui.plots.validation import confusion_plot
from benchgui.project import Project
from benchgui.reports.contents.messages import first_of
from benchgui.reports.document import Element, Figures, Heading, Paragraph, Together, facts
from benchgui.signals.preprocessing import Recipe
from benchgui.workflows import study
from benchgui.workflows.cache import Passing, cached, digest
from benchgui.workflows.session_tasks import SessionTask
from benchgui.workflows.study.examples import views_of
from benchgui.workflows.study.framing import framed
from benchgui.workflows.study.gathering import current
from benchgui.workflows.study.view_tasks import view_tasks

_MIN_SESSIONS = 6
_MAX_SAVED_MODELS = 2


@dataclass
class Studies:
    recipe: Recipe | None = None
    embeddings: list[study.Embedding] = field(default_factory=list)
    validations: list[study.Validation] = field(default_factory=list)
    remarks: tuple[str, ...] = ()
    """On the curves."""
    no_embedding: str = ""
    no_validation: str = ""
    """Why there is none, if one was tried."""


def _methods(project: Project) -> list[ModelSettings]:
    cards = sorted(study.saved_models(project).values(), key=lambda card: card.trained_at, reverse=True)
    return list(dict.fromkeys([ModelSettings(), *(card.settings for card in cards)]))[: 1 + _MAX_SAVED_MODELS]


def session_tasks(project: Project, sessions: Sequence[Session]) -> list[SessionTask]:
    """What `run_studies` will need of each session."""
    if len(sessions) >= _MIN_SESSIONS:
        with suppress(StudyError):  # It is told when the studies run.
            views = [*views_of(_methods(project)), *study.project_recipe(project).curves]
            return view_tasks(list(dict.fromkeys(views)), framed(current(project, sessions))[2])
    return []


def run_studies(project: Project, sessions: Sequence[Session], progress: Progress) -> Studies:
    """Embeddings of the project's recipe, and validation of `auto` and of the latest saved models.

    They are kept between runs, as a report is often made again with only its texts changed.
    """
    if len(sessions) < _MIN_SESSIONS:
        return Studies()
    methods, recipe = _methods(project), study.project_recipe(project)
    included = tuple(session for session in sessions if not session.description.excluded)

    def compute(_: object) -> Iterator[Studies | Passing]:
        done = _studied(project, sessions, methods, recipe, progress)
        used = [each.sessions for each in (*done.embeddings, *done.validations)]
        yield done if used and all(each == included for each in used) else Passing(done)

    inputs = included, methods, recipe, version("SciPy"), version("scikit-learn")
    [done] = cached([inputs], digest, compute)
    return done


def _studied(
    project: Project,
    sessions: Sequence[Session],
    methods: list[ModelSettings],
    recipe: Recipe,
    progress: Progress,
) -> Studies:
    done = Studies()
    for settings, part in each_with_progress(methods, part_of(progress, 0, 0.9)):
        try:
            done.validations.append(study.validate(project, sessions, settings, progress=part))
        except StudyError as error:
            done.no_validation = done.no_validation or str(error)
    try:
        curves = study.curves(project, sessions, recipe, part_of(progress, 0.9, 1))
        done.embeddings = [
            study.embed_curves(curves, EmbeddingSettings(method=each)) for each in ("fpca", "fdm")
        ]
        done.recipe, done.remarks = curves.recipe, curves.remarks
    except StudyError as error:
        done.no_embedding = str(error)
    return done


def chapters(done: Studies, styles: LabelStyles) -> Iterator[Element]:
    if done.embeddings or done.no_embedding:
        yield Heading("Embeddings")
    if done.embeddings and done.recipe:
        first = done.embeddings[0]
        colouring = Colouring(first.sessions, styles)
        text = (
            "Each point is one session, placed by the shape of the curves worked out from it "
            f"({done.recipe.name}). Like sessions lie together; the labels only colour the points."
        )
        notes = [*done.remarks, *(remark for embedding in done.embeddings for remark in embedding.remarks)]
        figures = Figures([embedding_plot(embedding, colouring) for embedding in done.embeddings], 80)
        yield Together(
            [Paragraph(text), figures, facts(("Remarks", "\n".join(notes)), _skipped(first.skipped))]
        )
    elif done.no_embedding:
        yield Paragraph(f"There is none: {done.no_embedding}.")
    if done.validations or done.no_validation:
        yield Heading("Validation")
    for validation in done.validations:
        rows = (
            ("Model's inputs", ", ".join(validation.views)),
            ("Remarks", "\n".join(validation.remarks)),
            _skipped(validation.skipped),
        )
        height_mm = min(200, max(60, 36 + 5 * len(validation.labels)))
        yield Together([Figures([confusion_plot(validation)], height_mm), facts(*rows)])
    if done.no_validation:
        opening = "One model could not be validated" if done.validations else "There is none"
        yield Paragraph(f"{opening}: {done.no_validation}.")


def _skipped(skipped: Sequence[study.Flagged]) -> tuple[str, str]:
    return "Left out", f"{count_of(len(skipped))}. {first_of(map(str, skipped), 2)}" if skipped else ""
