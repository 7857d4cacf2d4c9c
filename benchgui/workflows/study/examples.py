"""The sessions of a study as a model sees them: a row each, with its label, group and recording."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from benchgui.domain import FloatArray, Progress, Session, StudyError
from benchgui.domain.wording import count_of
from benchgui.models.settings import ModelSettings
from benchgui.models.splits import Split, plan_split
from benchgui.project import Project
from benchgui.signals.preprocessing import Frame, Noise
from benchgui.signals.preprocessing.features import FAMILIES
from benchgui.signals.preprocessing.landmarks import overlapping
from benchgui.workflows.study.framing import FEW
from benchgui.workflows.study.gathering import Gathered, commonest, current, gather, landmarks_of
from benchgui.workflows.study.recipes import DEFAULT, MEAN_CYCLE, RIPPLE, presets
from benchgui.workflows.study.results import Flagged
from benchgui.workflows.study.views import View, view_name

if TYPE_CHECKING:
    from benchgui.models.classifier import Classifier

UNSUPERVISED = "two-stage"
_IDLE_BELOW_PERCENT = 10
_MOST_LABELS = 64


@dataclass(frozen=True, eq=False)
class Examples:
    sessions: tuple[Session, ...]
    skipped: tuple[Flagged, ...]
    frame: Frame
    grids: dict[View, FloatArray]
    rows: FloatArray
    """The views side by side."""
    recordings: NDArray[np.intp]
    """The same number for copies and pieces of one recording."""
    remarks: tuple[str, ...]

    @property
    def labels(self) -> NDArray[np.str_]:
        return np.array([session.description.label for session in self.sessions], dtype=str)

    @property
    def groups(self) -> NDArray[np.str_]:
        return np.array([session.description.group for session in self.sessions], dtype=str)

    @property
    def healthy_labels(self) -> tuple[str, ...]:
        """Those that a healthy reference has."""
        return tuple(sorted({s.description.label for s in self.sessions if s.description.is_reference}))

    def only(self, kept: NDArray[np.bool_], reason: str) -> "Examples":
        dropped = tuple(Flagged(self.sessions[row], reason) for row in np.flatnonzero(~kept))
        sessions = tuple(self.sessions[row] for row in np.flatnonzero(kept))
        rows, recordings = self.rows[kept], self.recordings[kept]
        return replace(
            self, sessions=sessions, skipped=self.skipped + dropped, rows=rows, recordings=recordings
        )

    def split(self, seed: int) -> Split:
        return plan_split(self.labels, self.groups, self.recordings, seed)

    def fit(self, settings: ModelSettings, train: NDArray[np.intp] | slice = slice(None)) -> "Classifier":
        from benchgui.models.methods import fit_method

        reference = np.array([session.description.is_reference for session in self.sessions])
        idle = np.array([is_idle(session.description.load_percent) for session in self.sessions])
        return fit_method(
            settings,
            {
                view if isinstance(view, str) else f"view {n}": grid
                for n, (view, grid) in enumerate(self.grids.items())
            },
            self.rows[train],
            self.labels[train],
            groups=self.groups[train],
            recordings=self.recordings[train],
            doubtful=(idle & ~reference)[train],
            reference=reference[train],
        )

    def under_noise(self, project: Project, noise: Noise, progress: Progress) -> FloatArray:
        """The same rows, from samples with noise added."""
        noisy = gather(
            project, self.sessions, [*self.grids], frame=self.frame, noise=noise, progress=progress
        )
        noisy = noisy.having([*self.grids])
        if noisy.skipped:
            raise StudyError(f"at {noise.snr_db:g} dB SNR, {commonest(noisy.skipped)}")
        return np.hstack([noisy.stacked(view, len(grid)).values for view, grid in self.grids.items()])

    def refuse_one_label(self) -> None:
        labels = sorted(set(self.labels))
        if len(labels) < 2:
            has = f"only {labels[0]} is left" if labels else "none is left"
            left_out = f" ({commonest(self.skipped)})" if self.skipped else ""
            raise StudyError(f"a model needs usable sessions of at least two labels, but {has}{left_out}")


def examples_for(
    project: Project, sessions: Iterable[Session], settings: ModelSettings, labelled: bool, progress: Progress
) -> Examples:
    """With `labelled`, sessions without a label are left out and two labels are needed."""
    included = current(project, sessions)
    unlabelled: tuple[Flagged, ...] = ()
    if labelled:
        unlabelled = tuple(Flagged(s, "it has no label") for s in included if not s.description.label)
        included = tuple(session for session in included if session.description.label)
        labels = {session.description.label for session in included}
        if len(labels) < 2:
            has = f"all are labelled {labels.pop()}" if labels else "none has a label"
            raise StudyError(f"a model needs sessions of at least two labels, but {has}")
        if len(labels) > _MOST_LABELS:
            raise StudyError(
                f"a model takes at most {_MOST_LABELS} labels, and these sessions have {len(labels)}"
            )
    wanted = _wanted_views(settings)
    candidates = [view for choices in wanted for view in choices]
    gathered = gather(project, included, candidates, with_landmarks=True, progress=progress)
    views, remarks = usable_views(gathered, wanted)
    gathered = gathered.having(views)
    stacks = {view: gathered.stacked(view) for view in views}
    examples = Examples(
        gathered.sessions,
        unlabelled + gathered.skipped,
        gathered.frame,
        {view: stack.grid for view, stack in stacks.items()},
        np.hstack([stack.values for stack in stacks.values()]),
        _recordings(project, gathered.sessions),
        remarks,
    )
    if labelled:
        examples.refuse_one_label()
    return examples


def usable_views(gathered: Gathered, wanted: Sequence[Sequence[View]]) -> tuple[list[View], tuple[str, ...]]:
    """For each list of choices, the first that nearly all usable sessions have; and remarks on the rest."""
    fewest = min(len(gathered.problems(view)) for view in gathered.outcomes)
    allowed = fewest + FEW * (len(gathered.sessions) - fewest)
    views, remarks = [], []
    for choices in wanted:
        usable = [view for view in choices if len(gathered.problems(view)) <= allowed]
        if usable or not isinstance(choices[-1], str):
            views.append((usable or choices)[0])
        elif len(problems := gathered.problems(choices[-1])) < len(gathered.sessions):
            lacking = count_of(len(problems))
            remarks.append(f"{view_name(choices[-1])} were not used, since {lacking} cannot give them")
    return list(dict.fromkeys(views)), tuple(remarks)


def is_idle(load_percent: float | None) -> bool:
    return load_percent is not None and abs(load_percent) < _IDLE_BELOW_PERCENT


def _wanted_views(settings: ModelSettings) -> list[list[View]]:
    """Each view that the method takes, as its choices in order of preference."""
    default, ripple, cycle = (presets()[key].recipe for key in (DEFAULT, RIPPLE, MEAN_CYCLE))
    if settings.method == UNSUPERVISED:
        second: list[View] = [settings.second_recipe] if settings.second_recipe else [ripple, default]
        return [[settings.recipe or default], second]
    if settings.recipe:
        return [[settings.recipe]]
    if settings.method == "auto":
        return [[family] for family in FAMILIES]
    return [[default if settings.method in ("fpca", "fdm") else cycle]]


def _recordings(project: Project, sessions: Sequence[Session]) -> NDArray[np.intp]:
    """Sessions are of one recording if they come from one file, or have samples in common."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first_from: dict[str, int] = {}
    links = list(overlapping([landmarks_of(project, session) for session in sessions]))
    for row, session in enumerate(sessions):
        origin = session.provenance
        file = origin.fingerprint or (origin.source if origin.kind == "replay" else "")
        links.append((row, first_from.setdefault(file, row) if file else row))
    graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), shape=(len(sessions),) * 2)
    return connected_components(graph, directed=False)[1]
