"""Views of many sessions on one grid. Sessions are read a few at a time, and only their curves are kept."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from benchgui.domain import BenchError, Progress, Session, StudyError, no_progress
from benchgui.domain.wording import first_few
from benchgui.project import Project
from benchgui.signals.preprocessing import Curves, Frame, Noise, Recipe, Stage
from benchgui.signals.preprocessing.landmarks import Landmarks, landmarks
from benchgui.signals.preprocessing.source import Source
from benchgui.signals.preprocessing.steps import trace
from benchgui.workflows.batches import in_order
from benchgui.workflows.study.cache import CACHE
from benchgui.workflows.study.framing import LONGEST_S, framed, usable_s
from benchgui.workflows.study.results import CurveSet, Flagged
from benchgui.workflows.study.views import View, first_points, view_of

_SINGLE_PRECISION_FROM = 10_000


@dataclass(frozen=True, eq=False)
class Gathered:
    """For each view, each session's curve or the reason why it has none."""

    sessions: tuple[Session, ...]
    skipped: tuple[Flagged, ...]
    frame: Frame
    outcomes: dict[View, list[Curves | str]]

    def problems(self, view: View) -> list[str]:
        return [outcome for outcome in self.outcomes[view] if isinstance(outcome, str)]

    def having(self, views: Sequence[View]) -> "Gathered":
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
        return Gathered(tuple(self.sessions[row] for row in kept), tuple(skipped), self.frame, outcomes)

    def stacked(self, view: View, count: int | None = None) -> Curves:
        """The curves of a view that every session has: `count` points, or as far as the shortest reaches."""
        rows = [outcome for outcome in self.outcomes[view] if isinstance(outcome, Curves)]
        count = count or min(len(row.grid) for row in rows)
        return replace(
            first_points(rows[0], count), values=np.stack([first_points(r, count).values for r in rows])
        )

    def curve_set(self, recipe: Recipe) -> CurveSet:
        usable = self.having([recipe])
        return CurveSet(usable.sessions, usable.skipped, recipe, usable.stacked(recipe))


def curves(
    project: Project, sessions: Iterable[Session], recipe: Recipe, progress: Progress = no_progress
) -> CurveSet:
    return gather(project, sessions, [recipe], progress=progress).curve_set(recipe)


def stages(
    project: Project, session: Session, recipe: Recipe, progress: Progress = no_progress
) -> tuple[Stage, ...]:
    """Each step of the recipe on one session, with its before and after."""
    progress(0, f"Preprocessing {session.title}")
    frame = Frame(session.rate_hz, usable_s(session))
    try:
        return trace(Source(project.read(session.id, 0, LONGEST_S)), recipe, frame)
    except StudyError as error:
        raise StudyError(f"{session.title}: {error}") from None


def gather(
    project: Project,
    sessions: Iterable[Session],
    views: Sequence[View],
    *,
    frame: Frame | None = None,
    noise: Noise | None = None,
    with_landmarks: bool = False,
    progress: Progress = no_progress,
) -> Gathered:
    """`with_landmarks` readies `landmarks_of` while each session is in memory anyway."""
    included = current(project, sessions)
    skipped: tuple[Flagged, ...] = ()
    if frame is None:
        included, skipped, frame = framed(included)
    outcomes: dict[View, list[Curves | str]] = {view: [] for view in views}

    def views_of(session: Session, _: Progress) -> list[Curves | str]:
        reader = _Reader(project, session, noise)
        if with_landmarks:
            reader.landmarks()
        return [reader.view(view, frame) for view in outcomes]

    for of_session in in_order(views_of, included, progress, "Preprocessing"):
        for found, outcome in zip(outcomes.values(), of_session, strict=True):
            found.append(outcome)
    return Gathered(included, skipped, frame, outcomes)


def landmarks_of(project: Project, session: Session) -> Landmarks | None:
    """None if it has no usable current."""
    return _Reader(project, session, None).landmarks()


def current(project: Project, sessions: Iterable[Session]) -> tuple[Session, ...]:
    """Those not excluded, each with the calibration and length that reading it will now give."""
    now = {session.id: session for session in project.sessions()}
    given = {session.id: session.description for session in sessions if session.id in now}
    chosen = [
        msgspec.structs.replace(now[key], description=description) for key, description in given.items()
    ]
    included = tuple(session for session in chosen if not session.description.excluded)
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


class _Reader:
    """Reads a session only if something is asked for that the cache does not have."""

    def __init__(self, project: Project, session: Session, noise: Noise | None) -> None:
        self._project = project
        self._session = session
        self._noise = noise
        self._key = (session.uid, session.calibration, session.segments)

    @cached_property
    def _clean(self) -> Source:
        return Source(self._project.read(self._session.id, 0, LONGEST_S))

    @cached_property
    def _source(self) -> Source:
        return self._clean.with_noise(self._noise)

    def view(self, view: View, frame: Frame) -> Curves | str:
        unnamed = view if isinstance(view, str) else msgspec.structs.replace(view, name="")
        key = (self._key, unnamed, frame, self._noise)
        outcome: Any = CACHE.get(key)
        if outcome is None:
            try:
                curve = view_of(self._source, view, frame)
            except StudyError as error:
                CACHE.put(key, outcome := str(error), 0)
            except BenchError as error:
                return str(error)
            else:
                # A copy, or a short curve would keep the whole recording alive.
                values = curve.values.astype(
                    np.float32 if len(curve.grid) >= _SINGLE_PRECISION_FROM else float
                )
                CACHE.put(key, outcome := replace(curve, values=values), values.nbytes)
        return outcome

    def landmarks(self) -> Landmarks | None:
        found = CACHE.get(self._key)
        if found is None:
            try:
                found = landmarks(self._clean.channel(self._clean.current_role))
            except BenchError:
                return None
            CACHE.put(self._key, found, sum(part.nbytes for part in found))
        return found
