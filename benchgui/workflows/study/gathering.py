"""Views of many sessions on one grid. Sessions are read a few at a time, and only their curves are kept."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from numpy.typing import NDArray

from benchgui.domain import BenchError, Progress, Session, StudyError, no_progress
from benchgui.domain.messages import count_of, first_few
from benchgui.project import Project
from benchgui.signals.preprocessing import Curves, Frame, Noise, Recipe, Stage
from benchgui.signals.preprocessing.curves import join
from benchgui.signals.preprocessing.features import FAMILIES
from benchgui.signals.preprocessing.landmarks import overlapping
from benchgui.signals.preprocessing.steps import trace
from benchgui.workflows.session_tasks import SessionSamples, task_results
from benchgui.workflows.study.framing import FEW, framed
from benchgui.workflows.study.preparing import studied
from benchgui.workflows.study.results import CurveSet, Flagged
from benchgui.workflows.study.view_tasks import SampleFacts, view_tasks
from benchgui.workflows.study.views import StudyView, first_points, is_optional, view_name

_LIGHT_SAMPLES = 2**18


@dataclass(frozen=True, eq=False)
class Gathered:
    """For each view, each session's curve or the reason why it has none."""

    sessions: tuple[Session, ...]
    skipped: tuple[Flagged, ...]
    frame: Frame
    outcomes: dict[StudyView, list[Curves | str]]
    facts: list[SampleFacts]

    def problems(self, view: StudyView) -> list[str]:
        return [outcome for outcome in self.outcomes[view] if isinstance(outcome, str)]

    def usable(self, views: Sequence[StudyView]) -> tuple[list[StudyView], tuple[str, ...]]:
        """Drop the optional views that many sessions lack. Return the rest, and remarks on those dropped."""
        lacking = {view: len(self.problems(view)) for view in views}
        fewest = min(lacking.values())
        allowed = fewest + FEW * (len(self.sessions) - fewest)
        kept = [view for view in views if lacking[view] <= allowed or not is_optional(view)]
        return kept, tuple(
            f"{view_name(view)}: not used, since {count_of(lacking[view])} cannot give it"
            for view in views
            if view not in kept and lacking[view] < len(self.sessions)
        )

    def having(self, views: Sequence[StudyView]) -> "Gathered":
        """Only the sessions that have all these views."""
        kept, skipped = [], list(self.skipped)
        for row, session in enumerate(self.sessions):
            problems = [outcome for view in views if isinstance(outcome := self.outcomes[view][row], str)]
            if problems:
                skipped.append(Flagged(session, problems[0]))
            else:
                kept.append(row)
        if not kept:
            raise StudyError(f"no session can be used: {commonest(skipped)}")
        outcomes = {view: [self.outcomes[view][row] for row in kept] for view in views}
        sessions, facts = tuple(self.sessions[row] for row in kept), [self.facts[row] for row in kept]
        return Gathered(sessions, tuple(skipped), self.frame, outcomes, facts)

    def stacked(self, view: StudyView, count: int | None = None) -> Curves:
        """The curves of a view that every session has: `count` points, or as far as the shortest reaches."""
        rows = [outcome for outcome in self.outcomes[view] if isinstance(outcome, Curves)]
        count = count or min(len(row.grid) for row in rows)
        return replace(
            first_points(rows[0], count),
            values=np.stack([first_points(row, count).values for row in rows]),
            title=view_name(view),
            tolerance=float(np.median([row.tolerance for row in rows])),
            note="",
        )

    def unregistered(self) -> tuple[Flagged, ...]:
        """The sessions that could not be put on a view's own axis, with what was done instead."""
        notes = (
            next((note for found in self.outcomes.values() if (note := getattr(found[row], "note", ""))), "")
            for row in range(len(self.sessions))
        )
        return tuple(Flagged(*pair) for pair in zip(self.sessions, notes, strict=True) if pair[1])

    def mended(self) -> tuple[Flagged, ...]:
        """The sessions of which the quality check cut, repaired or set aside something."""
        return tuple(Flagged(s, p.note) for s, p in zip(self.sessions, self.facts, strict=True) if p.note)

    def recordings(self) -> NDArray[np.intp]:
        """Number the recordings. Sessions that share a file, a parent or samples get the same number."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        first_from: dict[str, int] = {}
        links = list(overlapping([each.landmarks for each in self.facts]))
        for row, session in enumerate(self.sessions):
            origin = session.provenance
            file = origin.fingerprint or (origin.source if origin.kind == "replay" else "")
            links += [(row, first_from.setdefault(key, row)) for key in (file, session.family) if key]
        graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), shape=(len(self.sessions),) * 2)
        return connected_components(graph, directed=False)[1]

    def curve_set(self, recipe: Recipe, views: Sequence[StudyView] = ()) -> CurveSet:
        """The recipe's curves, joined if it has parts. `views` stands in for those."""
        views, remarks = self.usable(views or recipe.curves)
        found = self.having(views)
        parts = [_standardised(found.stacked(view)) for view in views]
        return CurveSet(
            found.sessions,
            found.skipped,
            recipe,
            join(parts),
            found.recordings(),
            found.unregistered(),
            (*remarks, *remarks_on(found.unregistered()), *remarks_on(found.mended())),
        )


def feature_curves(
    project: Project, sessions: Iterable[Session], recipe: Recipe, progress: Progress = no_progress
) -> CurveSet:
    """All that `auto` chooses among, joined: the recipe's curves and each family of features."""
    views: list[StudyView] = [*recipe.curves, *FAMILIES]
    named = msgspec.structs.replace(recipe, name="Features of the automatic model")
    return gather(project, sessions, views, progress=progress).curve_set(named, views)


def stages(
    project: Project, session: Session, recipe: Recipe, progress: Progress = no_progress
) -> tuple[Stage, ...]:
    """Run a recipe, or its first part, on one session. Return each step's input and output."""
    progress(0, f"Preprocessing {session.title}")
    source = studied(SessionSamples(project, session))
    try:
        return trace(source, recipe.curves[0], Frame(source.rate_hz, source.recording.duration_s))
    except BenchError as error:
        raise StudyError(f"{session.title}: {error}") from None


def gather(
    project: Project,
    sessions: Iterable[Session],
    views: Sequence[StudyView],
    *,
    frame: Frame | None = None,
    noise: Noise | None = None,
    progress: Progress = no_progress,
) -> Gathered:
    """A session is read only if one of its views has not been worked out before."""
    included = current(project, sessions)
    skipped: tuple[Flagged, ...] = ()
    if frame is None:
        included, skipped, frame = framed(included)
    outcomes: dict[StudyView, list[Curves | str]] = {view: [] for view in views}
    facts = []
    tasks = view_tasks(list(outcomes), frame, noise)
    is_light = all(session.sample_count <= _LIGHT_SAMPLES for session in included)
    results = task_results(project, included, tasks, progress, "Preprocessing", is_light)
    for view, result in zip([None, *outcomes] * len(included), results, strict=True):
        if view is None:
            facts.append(result if isinstance(result, SampleFacts) else SampleFacts())
        else:
            outcomes[view].append(_on_shared_grid(result, outcomes[view]))
    return Gathered(included, skipped, frame, outcomes, facts)


def current(project: Project, sessions: Iterable[Session]) -> tuple[Session, ...]:
    """Return the sessions that are not excluded, each with its present calibration and length."""
    now = {session.id: session for session in project.sessions()}
    chosen = {
        given.uid: msgspec.structs.replace(stored, description=given.description)
        if stored.uid == given.uid
        else msgspec.structs.replace(given, calibration=stored.calibration)
        for given in sessions
        if (stored := now.get(given.id))
    }
    included = tuple(session for session in chosen.values() if not session.description.excluded)
    if not included:
        raise StudyError(
            "all the chosen sessions are excluded; include some of them"
            if chosen
            else "there are no sessions to study; record or import some first"
        )
    return included


def commonest(skipped: Sequence[Flagged]) -> str:
    """The most frequent reason, with a session that has it."""
    reason, _ = Counter(flagged.reason for flagged in skipped).most_common(1)[0]
    titles = [flagged.session.title for flagged in skipped if flagged.reason == reason]
    return f"{first_few(titles, 1)}: {reason}"


def remarks_on(flagged: Sequence[Flagged], most: int = 2) -> list[str]:
    """A remark for each of the commonest reasons, and a count of the sessions with others."""
    reasons = [reason for reason, _ in Counter(each.reason for each in flagged).most_common(most)]
    remarks = [commonest([each for each in flagged if each.reason == reason]) for reason in reasons]
    if others := sum(each.reason not in reasons for each in flagged):
        remarks[-1] += f" (and remarks on {count_of(others, 'more session')})"
    return remarks


def _on_shared_grid(outcome: Curves | str | BenchError, earlier: Sequence[Curves | str]) -> Curves | str:
    """A curve from the cache has a copy of its grid, which is twice the size of its values."""
    if not isinstance(outcome, Curves):
        return str(outcome)
    before = earlier[-1] if earlier else ""
    if isinstance(before, str) or len(before.grid) != len(outcome.grid):
        return outcome
    return replace(outcome, grid=before.grid, names=before.names)


def _standardised(stack: Curves) -> Curves:
    """Separate features have units of their own, so each is taken over its standard deviation."""
    if not stack.names:
        return stack
    deviations = stack.values.std(axis=0)
    values = (stack.values - stack.values.mean(axis=0)) / np.where(deviations > 0, deviations, 1)
    return replace(stack, values=values, y_label="Standard deviations")
