"""From a recording to a diagnosis: check it, measure it, run the detectors, decide, and explain."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as with_fields

from msgspec.structs import replace

from benchgui.diagnosis import figures, messages, remarks, spectra
from benchgui.diagnosis.baseline import Baseline
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.checked import CheckedRecording
from benchgui.diagnosis.decision import DetectorAnswer, Judgement, judge, telling
from benchgui.diagnosis.detectors import DETECTORS, Scope
from benchgui.diagnosis.detectors.stator import balance_of
from benchgui.diagnosis.observation import Cause, Observation, Obstacle
from benchgui.diagnosis.quality import Quality
from benchgui.diagnosis.result import (
    USUAL_ZONES,
    Diagnosis,
    Level,
    OperatingPoint,
    Status,
    SupplyFigures,
    Zone,
    ZoneResult,
)
from benchgui.diagnosis.vibration.showing import evidence_of, speed_of
from benchgui.diagnosis.windows import Windows, WindowVerdict, combine
from benchgui.domain import VOLTAGES, Description, InputError, Motor, Recording, Role
from benchgui.signals.cycles import Span

Healthy = Recording | Diagnosis
_MAX_STRETCHES = 6  # Of each kind, the longest.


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
    verdicts = (
        WindowVerdict(each.start_s, diagnose_window(windows.checked(each), baseline)) for each in windows.all
    )
    return attributed(combine(verdicts), recording.source, recording.simulated, recording.remarks)


def can_diagnose(roles: tuple[Role, ...]) -> bool:
    return any(detector.suits(roles) for detector in DETECTORS)


def attributed(diagnosis: Diagnosis, source: str, simulated: bool, noticed: tuple[str, ...]) -> Diagnosis:
    """With its source, and what the reader of that noticed."""
    return replace(diagnosis, source=source, simulated=simulated, remarks=noticed + diagnosis.remarks)


def undiagnosed(duration_s: float, cause: str, remedy: str) -> Diagnosis:
    zones = {zone: ZoneResult(zone, Status.NOT_JUDGED, cause, remedy) for zone in USUAL_ZONES}
    return Diagnosis(duration_s=duration_s, zones=zones)


def diagnose_window(checked: CheckedRecording, baseline: Baseline) -> Diagnosis:
    """Of one contiguous stretch that is short enough to be measured whole."""
    recording, motor = checked.recording, checked.motor
    if not can_diagnose(recording.roles):
        raise InputError("no channel is a current or a vibration; give one the role ia, ib, ic or vibration")
    whole = Case(recording, motor, checked.speed_rpm, baseline, checked.quality, checked.wiring)
    cases = _stretches(whole, checked)
    main = next(iter(cases[Scope.RUNNING]), None)
    whole = with_fields(whole, running=main.running if main else None)
    runs: dict[Zone, list[list[DetectorAnswer]]] = defaultdict(list)
    for zone, run in _runs(cases | {Scope.RECORD: [whole]}):
        runs[zone].append(run)
    answers = {zone: telling(runs[zone]) for zone in Zone if zone in USUAL_ZONES or runs[zone]}
    zones = {zone: messages.zone_result(zone, found, main or whole) for zone, found in answers.items()}
    judged = [each for found in answers.values() for each in found if isinstance(each, Judgement)]
    diagnosis = Diagnosis(
        duration_s=recording.duration_s,
        zones=zones,
        remarks=remarks.about(whole, main, judged),
        would_add=remarks.would_add(main or whole, recording.roles),
        baseline_source=remarks.baseline_source(main or whole, judged),
        levels=tuple(Level(each.limit.key, each.level.value, each.frequency_hz) for each, *_ in judged),
        wiring=whole.wiring,
        vibration=evidence_of(whole.accelerometers),
    )
    if whole.quality and (start := whole.quality.start):
        evidence = spectra.start_up_of(start, motor) if start.is_whole else None
        diagnosis = replace(diagnosis, start=figures.start_figures(start, evidence, motor), start_up=evidence)
    if main:
        return _with_measurements(diagnosis, main, cases[Scope.STEADY])
    return replace(diagnosis, operating_point=OperatingPoint(speed_rpm=speed_of(whole.accelerometers)))


def _stretches(whole: Case, checked: CheckedRecording) -> dict[Scope, list[Case]]:
    """The running and the steady stretches, the longest first, with only the channels that can be trusted."""
    quality, suspects = checked.quality or Quality(()), checked.wiring.suspects
    # With a voltage, the detectors that matter take a running stretch whole.
    has_voltage = bool(set(VOLTAGES).intersection(checked.recording.roles).difference(suspects))
    running_s, steady_s = (
        quality.running_s[:_MAX_STRETCHES],
        quality.steady_s[: 1 if has_voltage else _MAX_STRETCHES],
    )
    found: dict[Span, Case] = {}
    for span_s in dict.fromkeys(running_s + steady_s):
        with suppress(InputError):  # The supply is lost in it, as in a drive's slowest turns.
            measured = checked.measured(span_s, suspects)
            found[span_s] = with_fields(
                whole, recording=measured.recording, motor=measured.motor, running=measured, start_s=span_s[0]
            )
    return {
        Scope.RUNNING: [found[span_s] for span_s in running_s if span_s in found],
        Scope.STEADY: [found[span_s] for span_s in steady_s if span_s in found],
    }


def _runs(cases: dict[Scope, list[Case]]) -> Iterator[tuple[Zone, list[DetectorAnswer]]]:
    """Each detector's answers on each of its stretches."""
    for detector in DETECTORS:
        for case in cases[detector.scope]:
            if not detector.suits(case.recording.roles):
                continue
            voiding = [cause for cause in detector.voided_by if cause in case.conditions]
            found = [Obstacle(detector.zone, voiding[0])] if voiding else detector.detect(case)
            yield (
                detector.zone,
                [judge(each, case) if isinstance(each, Observation) else each for each in found],
            )


def _with_measurements(diagnosis: Diagnosis, main: Case, steady: list[Case]) -> Diagnosis:
    measured, unbalance = main.measured, main.unbalance
    if {Cause.NOT_A_MOTOR, Cause.STALLED} & set(main.conditions):
        return replace(
            diagnosis, supply=main.supply if measured.flux else SupplyFigures(frequency_hz=measured.supply_hz)
        )
    # From currents alone, the slip and the lines are those of a steady stretch.
    shown = measured if measured.flux or not steady else steady[0].measured
    stator = diagnosis.indicators.get("stator_unbalance")
    return replace(
        diagnosis,
        supply=main.supply,
        operating_point=figures.operating_point(
            shown, unbalance, bool({Cause.INTERMITTENT, Cause.ALIASES} & set(main.conditions))
        ),
        spectra=spectra.spectra_of(shown),
        unbalance=unbalance
        and spectra.unbalance_trace(unbalance, main.start_s, stator.threshold if stator else None),
        balance=unbalance and balance_of(unbalance),
    )
