"""Scoring a method on sessions that it was not trained on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import FloatArray, Progress, Session, StudyError, no_progress, part_of
from benchgui.models.settings import ModelSettings
from benchgui.models.splits import is_testable
from benchgui.project import Project
from benchgui.signals.preprocessing import Noise, Recipe
from benchgui.workflows.study.examples import UNSUPERVISED, Examples, examples_for
from benchgui.workflows.study.results import Validation

if TYPE_CHECKING:
    from benchgui.models.classifier import Classifier

_CYCLE_HIDES_RIPPLE = (
    "one cycle cannot hold the slow ripple in which broken bars and load swings show; "
    "try the recipe Registered curves"
)


def validate(
    project: Project,
    sessions: Iterable[Session],
    settings: ModelSettings,
    snr_db: float | None = None,
    progress: Progress = no_progress,
) -> Validation:
    """Test sessions with a model that was trained without them, on sessions as they were recorded.

    With `snr_db`, white noise is added to the samples of those tested.
    """
    noise = None if snr_db is None else Noise(snr_db, settings.seed)
    [examples] = examples_for(
        project, sessions, [settings], True, part_of(progress, 0, 0.4 if noise else 0.8)
    )
    examples = testable(examples)
    noisy = examples.under_noise(project, noise, part_of(progress, 0.4, 0.8)) if noise else None
    return replace(cross_validate(examples, settings, noisy, part_of(progress, 0.8, 1)), snr_db=snr_db)


def cross_validate(
    examples: Examples,
    settings: ModelSettings,
    noisy_rows: FloatArray | None = None,
    progress: Progress = no_progress,
) -> Validation:
    split = examples.split(settings)
    inputs = examples.rows if noisy_rows is None else noisy_rows
    answers: dict[int, tuple[str, dict[str, str | float]]] = {}
    remarks: Counter[str] = Counter()
    for number, (train, test) in enumerate(split.folds):
        progress(number / len(split.folds), f"Fold {number + 1} of {len(split.folds)}")
        classifier = examples.fit(settings, train)
        remarks.update(classifier.remarks())
        answers |= dict(zip(test.tolist(), labels_with_figures(classifier, inputs[test]), strict=True))
    tested = sorted(answers)
    predicted, details = zip(*(answers[row] for row in tested), strict=True)

    truth = examples.labels[tested]
    labels = sorted(set(examples.labels.tolist()))
    labels += sorted(set(predicted) - set(labels))
    confusion = np.zeros((len(labels), len(labels)), dtype=int)
    for label, guess in zip(truth, predicted, strict=True):
        confusion[labels.index(label), labels.index(guess)] += 1
    by_fold = tuple(f"{remark} (in {n} of {len(split.folds)} folds)" for remark, n in remarks.most_common())
    healthy = np.isin(truth, examples.healthy_labels)
    validation = Validation(
        tuple(examples.sessions[row] for row in tested),
        examples.skipped,
        settings,
        examples.view_names,
        None,
        tuple(labels),
        confusion,
        predicted,
        details,
        split.text,
        split.by,
        by_fold
        + examples.remarks
        + (_detection_score(healthy, details) if settings.method == UNSUPERVISED else ()),
    )
    is_of_cycles = all(isinstance(view, Recipe) and view.cycle for view, _ in examples.parts)
    if is_of_cycles and validation.balanced_accuracy < (1 + validation.chance) / 2:
        return replace(validation, remarks=(_CYCLE_HIDES_RIPPLE, *validation.remarks))
    return validation


def labels_with_figures(
    classifier: "Classifier", rows: FloatArray
) -> list[tuple[str, dict[str, str | float]]]:
    """Each row's label, and the figures behind it."""
    figures = {name: values.tolist() for name, values in classifier.explain(rows).items()}
    labels = classifier.predict(rows).tolist()
    return [
        (label, {name: values[row] for name, values in figures.items()}) for row, label in enumerate(labels)
    ]


def testable(examples: Examples) -> Examples:
    """Keep the examples whose label has enough recordings both to train on and to test."""
    examples = examples.only(examples.labels != "", "it has no label")
    examples.refuse_one_label()
    repeated = is_testable(examples.labels, examples.recordings)
    if len(set(examples.labels[repeated])) < 2:
        lone = ", ".join(sorted(set(examples.labels[~repeated]))[:5])
        raise StudyError(
            "a score needs two labels with at least two separate recordings each, one to train on and one "
            f"to test; there is only one recording of {lone}"
        )
    return examples.only(repeated, "it is the only recording with its label, so it cannot be tested")


def _detection_score(
    healthy: NDArray[np.bool_], details: Sequence[dict[str, str | float]]
) -> tuple[str, ...]:
    """How well stage one alone told the labels that have healthy references from the rest."""
    if healthy.all() or not healthy.any():
        return ()
    passed = np.array([figures["stage one"] == "healthy" for figures in details])
    kept, caught = passed[healthy].mean(), 1 - passed[~healthy].mean()
    return (
        f"stage one alone passed {kept:.0%} of the healthy sessions and flagged {caught:.0%} of the others: "
        f"balanced accuracy {(kept + caught) / 2:.2f}, where guessing gives 0.50",
    )
