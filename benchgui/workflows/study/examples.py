"""The sessions of a study as a model sees them: a row each, with its label, group and recording."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import FloatArray, Progress, Session, StudyError
from benchgui.models.settings import ModelSettings
from benchgui.models.splits import Split
from benchgui.project import Project
from benchgui.signals.preprocessing import Curves, Frame, Noise
from benchgui.signals.preprocessing.features import FAMILIES
from benchgui.workflows.study.coverage import Coverage
from benchgui.workflows.study.gathering import Gathered, commonest, current, gather, remarks_on
from benchgui.workflows.study.recipes import MEAN_CYCLE, default_recipe, presets
from benchgui.workflows.study.results import Flagged
from benchgui.workflows.study.scoring import is_idle, labels_of, split_sessions
from benchgui.workflows.study.views import StudyView, view_name

if TYPE_CHECKING:
    from benchgui.models.classifier import Classifier

UNSUPERVISED = "two-stage"
REGISTERED = "registered"
_MAX_LABELS = 64


@dataclass(frozen=True, eq=False)
class Examples:
    sessions: tuple[Session, ...]
    skipped: tuple[Flagged, ...]
    frame: Frame
    inputs: dict[str, list[tuple[StudyView, Curves]]]
    """The parts of each recipe or family that the method takes, by its name."""
    rows: FloatArray
    """All those parts side by side."""
    recordings: NDArray[np.intp]
    """The same number for copies and pieces of one recording."""
    coverage: Coverage | None
    remarks: tuple[str, ...]

    @property
    def labels(self) -> NDArray[np.str_]:
        return labels_of(self.sessions)

    @property
    def parts(self) -> list[tuple[StudyView, Curves]]:
        return [part for parts in self.inputs.values() for part in parts]

    @property
    def view_names(self) -> tuple[str, ...]:
        return tuple(view_name(view) for view, _ in self.parts)

    @property
    def healthy_labels(self) -> tuple[str, ...]:
        """The labels of the healthy references."""
        return tuple(sorted({s.description.label for s in self.sessions if s.description.is_reference}))

    def only(self, kept: NDArray[np.bool_], reason: str) -> "Examples":
        dropped = tuple(Flagged(self.sessions[row], reason) for row in np.flatnonzero(~kept))
        sessions = tuple(self.sessions[row] for row in np.flatnonzero(kept))
        rows, recordings = self.rows[kept], self.recordings[kept]
        return replace(
            self, sessions=sessions, skipped=self.skipped + dropped, rows=rows, recordings=recordings
        )

    def with_inputs(self, max_points: Mapping[str, int | None]) -> "Examples":
        """Return them with only the inputs named, each part cut to so many points if a number is given."""
        inputs: dict[str, list[tuple[StudyView, Curves]]] = {}
        columns: list[int] = []
        first = 0
        for name, parts in self.inputs.items():
            for view, curves in parts:
                if name in max_points:
                    grid = curves.grid[: max_points[name]]
                    inputs.setdefault(name, []).append((view, replace(curves, grid=grid)))
                    columns += range(first, first + len(grid))
                first += len(curves.grid)
        return replace(self, inputs=inputs, rows=self.rows[:, columns])

    def split(self, settings: ModelSettings) -> Split:
        return split_sessions(self.sessions, self.recordings, settings.split, settings.seed)

    def fit(self, settings: ModelSettings, train: NDArray[np.intp] | None = None) -> "Classifier":
        """Fit a model to the rows `train`. Any cross-validation inside it uses only those rows."""
        from benchgui.models.methods import fit_method

        rows = np.arange(len(self.rows)) if train is None else train
        sessions = [self.sessions[row] for row in rows]
        reference = np.array([session.description.is_reference for session in sessions])
        idle = np.array([is_idle(session.description.load_percent) for session in sessions])
        return fit_method(
            settings,
            {name: [curves for _, curves in parts] for name, parts in self.inputs.items()},
            self.rows[rows],
            labels_of(sessions),
            groups=split_sessions(sessions, self.recordings[rows], "auto").blocks,
            recordings=self.recordings[rows],
            uncertain=idle & ~reference,
            reference=reference,
        )

    def under_noise(self, project: Project, noise: Noise, progress: Progress) -> FloatArray:
        """The same rows, from samples with noise added."""
        views = [view for view, _ in self.parts]
        noisy = gather(project, self.sessions, views, frame=self.frame, noise=noise, progress=progress)
        noisy = noisy.having(views)
        if noisy.skipped:
            raise StudyError(f"at {noise.snr_db:g} dB SNR, {commonest(noisy.skipped)}")
        return np.hstack([noisy.stacked(view, len(curves.grid)).values for view, curves in self.parts])

    def refuse_one_label(self) -> None:
        labels = sorted(set(self.labels))
        if len(labels) < 2:
            has = f"only {labels[0]} is left" if labels else "none is left"
            left_out = f" ({commonest(self.skipped)})" if self.skipped else ""
            raise StudyError(f"a model needs usable sessions of at least two labels, but {has}{left_out}")


def examples_for(
    project: Project,
    sessions: Iterable[Session],
    methods: Sequence[ModelSettings],
    labelled: bool,
    progress: Progress,
) -> list[Examples]:
    """The examples for each method, all of the same sessions.

    With `labelled`, sessions without a label are left out and two labels are needed.
    """
    included = current(project, sessions)
    unlabelled: tuple[Flagged, ...] = ()
    if labelled:
        unlabelled = tuple(Flagged(s, "it has no label") for s in included if not s.description.label)
        included = tuple(session for session in included if session.description.label)
        _refuse_label_count({session.description.label for session in included})
    wanted = [_wanted_views(settings) for settings in methods]
    gathered = gather(project, included, views_of(methods), progress=progress)
    usable = [gathered.usable(views_of([each])) for each in methods]
    gathered = gathered.having([view for kept, _ in usable for view in kept])
    gathered = replace(gathered, skipped=unlabelled + gathered.skipped)
    found = [_examples(gathered, inputs, *kept) for inputs, kept in zip(wanted, usable, strict=True)]
    if labelled:
        found[0].refuse_one_label()
    return found


def views_of(methods: Iterable[ModelSettings]) -> list[StudyView]:
    """Every view that these methods take."""
    return [view for settings in methods for parts in _wanted_views(settings).values() for view in parts]


def _examples(
    gathered: Gathered,
    wanted: dict[str, Sequence[StudyView]],
    kept: Sequence[StudyView],
    remarks: Sequence[str],
) -> Examples:
    gathered = gathered.having(kept)
    inputs = {
        name: parts
        for name, views in wanted.items()
        if (parts := [(view, gathered.stacked(view)) for view in views if view in kept])
    }
    return Examples(
        gathered.sessions,
        gathered.skipped,
        gathered.frame,
        inputs,
        np.hstack([curves.values for parts in inputs.values() for _, curves in parts]),
        gathered.recordings(),
        Coverage.of(each.supply_and_current for each in gathered.facts),
        (*remarks, *remarks_on(gathered.unregistered()), *remarks_on(gathered.mended())),
    )


def _refuse_label_count(labels: set[str]) -> None:
    if len(labels) < 2:
        has = f"all are labelled {labels.pop()}" if labels else "none has a label"
        raise StudyError(f"a model needs sessions of at least two labels, but {has}")
    if len(labels) > _MAX_LABELS:
        raise StudyError(f"a model takes at most {_MAX_LABELS} labels, and these sessions have {len(labels)}")


def _wanted_views(settings: ModelSettings) -> dict[str, Sequence[StudyView]]:
    """The parts of each recipe or family that the method takes."""
    if settings.method == UNSUPERVISED:
        first, second = (recipe or default_recipe() for recipe in (settings.recipe, settings.second_recipe))
        return {"stage one": first.curves} | ({} if second == first else {"stage two": second.curves})
    if settings.recipe:
        return {"the recipe's": settings.recipe.curves}
    if settings.method in ("pca", "lda", "fusion"):
        return {MEAN_CYCLE: presets()[MEAN_CYCLE].recipe.curves}
    families = {family: [family] for family in FAMILIES if settings.method == "auto"}
    return {REGISTERED: default_recipe().curves, **families}
