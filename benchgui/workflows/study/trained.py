"""A model trained on a study: what it was trained on, and its answer for a new recording."""

import dataclasses
import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from msgspec import Struct

from benchgui.diagnosis.checked import CheckedRecording
from benchgui.domain import (
    VOLTAGES,
    FloatArray,
    Motor,
    Progress,
    Recording,
    Session,
    StudyError,
    no_progress,
    part_of,
)
from benchgui.domain.messages import figure
from benchgui.models.settings import ModelSettings
from benchgui.project import Project
from benchgui.signals.decimation import decimated, decimation_factor
from benchgui.signals.preprocessing import Curves, Frame, Recipe
from benchgui.signals.preprocessing.features import LEVEL_FAMILIES, looks_idle
from benchgui.signals.preprocessing.recipe import RIPPLES
from benchgui.signals.preprocessing.source import PreparedRecording
from benchgui.workflows.study.coverage import Coverage
from benchgui.workflows.study.embedding import in_a_plane
from benchgui.workflows.study.examples import REGISTERED, UNSUPERVISED, Examples, examples_for
from benchgui.workflows.study.framing import LONGEST_S
from benchgui.workflows.study.gathering import commonest
from benchgui.workflows.study.preparing import prepared
from benchgui.workflows.study.results import Answer, Score
from benchgui.workflows.study.scoring import is_idle
from benchgui.workflows.study.validation import cross_validate, labels_with_figures, testable
from benchgui.workflows.study.views import first_points, view_name, view_of

if TYPE_CHECKING:
    from benchgui.models.classifier import Classifier
    from benchgui.models.novelty import TrainingRange

MODEL_FORMAT = 2
_MIN_RECORDINGS = 3
_POINTS_FOR_NOISE = 96
_LINE_SHIFT_POINTS = 4
_MIN_EXCESS_DB = 12.0
_WEAK_SCORE = 0.8
_MIN_SHARE_OF_DURATION = 0.75
_IDLE_CAUTION = "without load, a rotor with broken bars looks healthy too; repeat at 20 % load or more"
_AXIS_NAMES = {"auto": "Axis", "fdm": "Diffusion coordinate", "pca": "PC", "lda": "LD", "fusion": "LD"}


class TrainingSession(Struct, frozen=True, array_like=True):
    id: int
    uid: str
    title: str
    label: str
    checksum: int
    """Of everything about the session that training used."""


class ModelInput(Struct, frozen=True):
    view: Recipe | str
    points: int


class ModelCard(Struct, frozen=True, kw_only=True):
    """All about a model but its arrays."""

    format: int = 1
    """The version of the stored names, and of how the inputs are worked out."""
    settings: ModelSettings
    inputs: tuple[ModelInput, ...]
    frame: Frame
    sessions: tuple[TrainingSession, ...]
    labels: tuple[str, ...]
    healthy_labels: tuple[str, ...] = ()
    trained_at: datetime
    simulated: bool
    score: Score | None = None
    """None if the sessions allow no validation; a remark then says why."""
    coverage: Coverage | None = None
    motor: Motor = Motor()
    """The nameplate that its sessions share. It serves for a recording that has none."""
    with_voltages: bool | None = None
    """Whether the ripples that it reads were taken with voltages. None if it reads none, or some were."""
    imported: bool = False
    """Whether it came from a file, so that this project need not have its sessions."""
    remarks: tuple[str, ...] = ()

    @property
    def views(self) -> tuple[str, ...]:
        return tuple(view_name(each.view) for each in self.inputs)

    @property
    def is_weak(self) -> bool:
        """Whether it scored too little in validation, or nothing, to be relied on."""
        return self.score is None or self.score.balanced_accuracy < _WEAK_SCORE

    def was_trained_on(self, session: Session) -> bool:
        """Whether the model was trained on this session, or on one that it was cut from."""
        uids = session.uid, session.family
        return any(trained.uid in uids for trained in self.sessions)

    @property
    def needed_s(self) -> float:
        """How long a recording should be: as long as those trained on."""
        return self.frame.duration_s


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    classifier: "Classifier"
    bounds: "TrainingRange"
    points: FloatArray
    """The training sessions in the model's embedding: shape (sessions, 2), in the order of the card's."""

    @property
    def axis_labels(self) -> tuple[str, str]:
        name = _AXIS_NAMES.get(self.card.settings.method, "FPC")
        return f"{name} 1", f"{name} 2"

    def answer(
        self,
        recording: Recording,
        load_percent: float | None = None,
        motor: Motor | None = None,
        speed_rpm: float | None = None,
    ) -> Answer:
        """Raises StudyError if the recording lacks a channel or is too short."""
        source = self._source(
            recording, motor or recording.motor or Motor(), speed_rpm or recording.speed_rpm
        )
        views = [
            (each.view, view_of(source, each.view, self.card.frame), each.points) for each in self.card.inputs
        ]
        curves = [
            dataclasses.replace(first_points(c, points), title=view_name(view)) for view, c, points in views
        ]
        row = np.concatenate([curve.values for curve in curves])[None]
        ((label, details),) = labels_with_figures(self.classifier, row)
        noise_db = float(self.classifier.extra_noise_db(row)[0])
        novelty, reason = max(
            (
                float(self.classifier.strangeness(row)[0]),
                f"it is far from every label; the nearest is {label}",
            ),
            self._out_of_bounds(row, curves, is_noisy=noise_db > 0),
            self.card.coverage.departure(source.recording) if self.card.coverage else (0.0, ""),
        )
        seems_idle = label in self.card.healthy_labels and (is_idle(load_percent) or looks_idle(source))
        cautions = (
            _IDLE_CAUTION if seems_idle else next((curve.note for curve in curves if curve.note), ""),
            source.note,
            noise_db and f"it is {noise_db:.0f} dB noisier than those trained on, which hides faint faults",
        )
        if any(cautions):
            details["caution"] = "; ".join(str(caution) for caution in cautions if caution)
        x, y = in_a_plane(self.classifier.locate(row))[0, :2].tolist()
        return Answer(label, novelty, (x, y), details, reason if novelty > 1 else "")

    def _source(self, recording: Recording, motor: Motor, speed_rpm: float | None) -> PreparedRecording:
        factor = decimation_factor(recording.rate_hz, self.card.frame.rate_hz)
        recording = decimated(recording.span, min(recording.duration_s, LONGEST_S), recording.rate_hz, factor)
        others = [row for row, channel in enumerate(recording.channels) if channel.role not in VOLTAGES]
        if self.card.with_voltages and len(others) == len(recording.channels):
            raise StudyError("the model was trained with voltages, and it has none")
        if self.card.with_voltages is False:
            channels = tuple(recording.channels[row] for row in others)
            recording = dataclasses.replace(recording, channels=channels, samples=recording.samples[others])
        if self.card.format == 1:  # These were trained on whole records, without the quality check.
            source = PreparedRecording(recording)
        else:
            source = prepared(
                CheckedRecording(recording, self.card.motor if motor == Motor() else motor, speed_rpm)
            )
        min_s, has_s = _MIN_SHARE_OF_DURATION * self.card.needed_s, source.recording.duration_s
        if has_s < min_s:
            why = f" ({source.note})" if source.note else ""
            raise StudyError(f"the model needs at least {min_s:.3g} s, and has {has_s:.3g} s{why}")
        return source

    def _out_of_bounds(self, row: FloatArray, curves: Sequence[Curves], is_noisy: bool) -> tuple[float, str]:
        """The novelty of the point that is furthest outside the range trained on, and which point that is."""
        excesses = np.split(self.bounds.excesses(row)[0], np.cumsum([len(c.grid) for c in curves])[:-1])
        found = [(0.0, "")]
        for given, curve, excess in zip(self.card.inputs, curves, excesses, strict=True):
            if not (is_noisy and given.view in LEVEL_FAMILIES):
                worst = int(excess.argmax())
                place = f"the curve {curve.title}, at {figure(curve.grid[worst])} on {curve.x_label},"
                place = curve.names[worst] if curve.names else place
                found.append((float(excess[worst]), f"{place} is far outside the range trained on"))
        return max(found)


def fit_model(
    project: Project, sessions: Iterable[Session], settings: ModelSettings, progress: Progress = no_progress
) -> Model:
    """Train on all the sessions, and score the method on them under the split that `settings` names."""
    labelled = settings.method != UNSUPERVISED
    [examples] = examples_for(project, sessions, [settings], labelled, part_of(progress, 0, 0.7))
    if (count := len(set(examples.recordings))) < _MIN_RECORDINGS:
        raise StudyError(f"a model needs at least {_MIN_RECORDINGS} separate recordings, and has {count}")
    progress(0.7, "Training")
    needed = _needed_inputs(examples, settings)
    classifier = needed.fit(settings)
    remarks = classifier.remarks() + examples.remarks
    if examples.skipped:
        remarks += (f"{len(examples.skipped)} left out; {commonest(examples.skipped)}",)
    try:
        score = cross_validate(testable(examples), settings, progress=part_of(progress, 0.75, 1)).score
    except StudyError as error:
        score, remarks = None, (*remarks, f"it has no score: {error}")
    motors = {session.description.motor for session in examples.sessions}
    card = ModelCard(
        format=MODEL_FORMAT,
        score=score,
        coverage=examples.coverage,
        motor=motors.pop() if len(motors) == 1 else Motor(),
        with_voltages=_with_voltages(needed),
        settings=settings,
        inputs=tuple(ModelInput(view, len(curves.grid)) for view, curves in needed.parts),
        frame=examples.frame,
        sessions=tuple(
            TrainingSession(s.id, s.uid, s.title, s.description.label, _checksum(s, MODEL_FORMAT))
            for s in examples.sessions
        ),
        labels=tuple(classifier.classes_.tolist()),
        healthy_labels=examples.healthy_labels,
        trained_at=datetime.now(UTC),
        simulated=any(session.provenance.simulated for session in examples.sessions),
        remarks=remarks,
    )
    points = in_a_plane(classifier.locate(needed.rows))[:, :2]
    return Model(card, classifier, _bounds(needed, classifier), points)


def _needed_inputs(examples: Examples, settings: ModelSettings) -> Examples:
    """Drop the feature families that `auto` does not use, so that a new recording need not have them.

    The start of the spectrum stays, since it shows how noisy a recording is.
    """
    if (
        settings.method != "auto"
        or settings.recipe
        or "all" in (used := _used_families(examples.fit(settings)))
    ):
        return examples
    return examples.with_inputs({"spectral": _POINTS_FOR_NOISE} | dict.fromkeys((REGISTERED, *used)))


def _with_voltages(examples: Examples) -> bool | None:
    reads_ripples = any(not isinstance(view, str) and view.signal in RIPPLES for view, _ in examples.parts)
    had = {any(p.role in VOLTAGES for p in session.calibration.probes) for session in examples.sessions}
    return had.pop() if reads_ripples and len(had) == 1 else None


def _used_families(classifier: "Classifier") -> set[str]:
    return set(getattr(classifier, "pair_families_", ["all"]))


def _bounds(examples: Examples, classifier: "Classifier") -> "TrainingRange":
    """A family that `auto` does not use gets no bounds: its lines move with the load."""
    from benchgui.models.novelty import TrainingRange

    used = _used_families(classifier)
    views = []
    for view, curves in examples.parts:
        size, is_level = len(curves.grid), view in LEVEL_FAMILIES
        if not isinstance(view, str):
            # About the height of a line that is of no account.
            height = curves.tolerance * math.sqrt(size) / 2
            views.append(
                TrainingRange.View(size, False, height, _LINE_SHIFT_POINTS if view.registration else 0)
            )
        elif used & {view, "all"}:
            views.append(TrainingRange.View(size, is_level, _MIN_EXCESS_DB * is_level))
        else:
            views.append(TrainingRange.View(size, is_level, math.inf))
    return TrainingRange().fit(examples.rows, examples.labels, views)


def staleness(card: ModelCard, sessions: Iterable[Session]) -> str:
    """Why the model no longer matches the project's sessions; empty while it does."""
    if card.imported:
        return ""
    now = {session.uid: session for session in sessions}
    changes = [
        (old.title, change)
        for old in card.sessions
        if (change := _change(old, now.get(old.uid), card.format))
    ]
    if not changes:
        return ""
    more = f", and {len(changes) - 1} more of its sessions changed" if len(changes) > 1 else ""
    return f"since training, {' was '.join(changes[0])}{more}"


def _change(old: TrainingSession, session: Session | None, version: int) -> str:
    if session is None:
        return "deleted"
    if session.description.excluded:
        return "excluded"
    if session.description.label != old.label:
        return "relabelled"
    return (
        "" if _checksum(session, version) == old.checksum else "recalibrated, regrouped or otherwise changed"
    )


def _checksum(session: Session, version: int) -> int:
    description = session.description
    used = (
        session.calibration,
        session.segments,
        description.group,
        description.is_reference,
        is_idle(description.load_percent),
    )
    for_the_slip = (description.motor, description.speed_rpm) if version > 1 else ()
    return zlib.crc32(msgspec.json.encode(used + for_the_slip))
