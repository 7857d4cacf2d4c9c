"""From a recording to a diagnosis: observe each window, then decide and explain."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from benchgui.diagnosis import messages, remarks
from benchgui.diagnosis.baseline import Baseline
from benchgui.diagnosis.decision import DetectorAnswer, Judgement, judge, telling
from benchgui.diagnosis.limits import FEW_REFERENCES, STATOR
from benchgui.diagnosis.observation import Observation, ObservedWindow
from benchgui.diagnosis.observing import observe
from benchgui.diagnosis.result import USUAL_ZONES, Diagnosis, Level, Status, Zone, ZoneResult
from benchgui.diagnosis.windows import Windows, WindowVerdict, combine
from benchgui.domain import Description, Motor, Recording

Healthy = Recording | Diagnosis
TimedWindow = tuple[float, ObservedWindow]
"""With its start, in seconds."""


def diagnose(
    recording: Recording,
    motor: Motor | None = None,
    *,
    speed_rpm: float | None = None,
    baseline: Healthy | Sequence[Healthy] | Baseline | None = None,
) -> Diagnosis:
    """Say what is wrong with the motor, how sure that is, and why.

    `speed_rpm` is a tachometer's reading. It and `motor` default to those that the recording carries.
    `baseline` is one or more records of the same motor when it was sound. A recording that cannot be judged
    gives an inconclusive verdict; one with no channel that any detector can use, an `InputError`.
    """
    Description(speed_rpm=speed_rpm)  # Refuses an impossible speed.
    windows = Windows.of(recording, motor, speed_rpm)
    if not isinstance(baseline, Baseline):
        given = [baseline] if isinstance(baseline, Healthy) else baseline or []
        baseline = Baseline.of(
            diagnose(each, windows.motor) if isinstance(each, Recording) else each for each in given
        )
    observed = ((each.start_s, observe(windows.checked(each), baseline)) for each in windows.all)
    return attributed(decide(observed, baseline), recording.source, recording.simulated, recording.remarks)


def attributed(diagnosis: Diagnosis, source: str, simulated: bool, noticed: tuple[str, ...]) -> Diagnosis:
    """With its source, and what the reader of that noticed."""
    return replace(diagnosis, source=source, simulated=simulated, remarks=noticed + diagnosis.remarks)


def undiagnosed(duration_s: float, cause: str, remedy: str) -> Diagnosis:
    zones = {zone: ZoneResult(zone, Status.NOT_JUDGED, cause, remedy) for zone in USUAL_ZONES}
    return Diagnosis(duration_s=duration_s, zones=zones)


def decide(observed: Iterable[TimedWindow], baseline: Baseline) -> Diagnosis:
    """One verdict from what was observed in the windows of a record."""
    return combine(WindowVerdict(start_s, _decide_window(each, baseline)) for start_s, each in observed)


def _decide_window(observed: ObservedWindow, baseline: Baseline) -> Diagnosis:
    """Hold what the detectors found against the limits and the baseline, and put the outcome in words."""
    references_at = cache(baseline.alike)
    runs: dict[Zone, list[list[DetectorAnswer]]] = defaultdict(list)
    for run in observed.runs:
        runs[run.zone].append(
            [
                judge(each, references_at(run.duty), observed.user_limits)
                if isinstance(each, Observation)
                else each
                for each in run.answers_given(baseline)
            ]
        )
    answers = {zone: telling(runs[zone]) for zone in Zone if zone in USUAL_ZONES or runs[zone]}
    judged = [each for found in answers.values() for each in found if isinstance(each, Judgement)]
    unjudged, references = observed.unjudged, references_at(observed.duty)
    on_limits = (*remarks.on_the_baseline(baseline, references, judged), *remarks.on_user_limits(judged))
    diagnosis = replace(
        unjudged,
        zones={zone: messages.zone_result(zone, found, observed) for zone, found in answers.items()},
        remarks=tuple(dict.fromkeys(unjudged.remarks + on_limits)),
        would_add=unjudged.would_add + (remarks.MORE_REFERENCES,) * (len(references) < FEW_REFERENCES),
        baseline_source=remarks.baseline_source(baseline, references, judged),
        levels=tuple(Level(each.limit.key, each.level.value, each.frequency_hz) for each, *_ in judged),
    )
    if diagnosis.unbalance and (stator := diagnosis.indicators.get(STATOR.key)):
        return replace(diagnosis, unbalance=replace(diagnosis.unbalance, threshold_percent=stator.threshold))
    return diagnosis
