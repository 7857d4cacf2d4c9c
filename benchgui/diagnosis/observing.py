"""The half of a diagnosis that needs the samples: check them, measure them and run the detectors.

What it finds is plain data, so it can be kept, and judged later.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace as with_fields

from msgspec.structs import replace

from benchgui.diagnosis import figures, remarks, spectra
from benchgui.diagnosis.baseline import Baseline
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.checked import CheckedRecording
from benchgui.diagnosis.detectors import DETECTORS, Scope
from benchgui.diagnosis.detectors.stator import balance_of
from benchgui.diagnosis.observation import Cause, DetectorRun, Observation, ObservedWindow, Obstacle
from benchgui.diagnosis.quality import Quality
from benchgui.diagnosis.result import Diagnosis, OperatingPoint, SupplyFigures, Zone
from benchgui.diagnosis.vibration.showing import evidence_of, speed_of
from benchgui.domain import CURRENTS, VOLTAGES, InputError, Role
from benchgui.signals.cycles import Span

_MAX_STRETCHES = 6  # Of each kind, the longest.


def can_diagnose(roles: tuple[Role, ...]) -> bool:
    return any(detector.suits(roles) for detector in DETECTORS)


def observe(checked: CheckedRecording, baseline: Baseline | None) -> ObservedWindow:
    """Run the detectors on one contiguous stretch that is short enough to be measured whole.

    Given the baseline that it will be judged against, the result has the spectra and traces to draw. Given
    None, it is for keeping: it has no arrays, and holds for any baseline.
    """
    recording, motor = checked.recording, checked.motor
    if not can_diagnose(recording.roles):
        raise InputError("no channel is a current or a vibration; give one the role ia, ib, ic or vibration")
    evidence, is_compared = baseline is not None, baseline is None or bool(baseline.references)
    whole = Case(recording, motor, checked.speed_rpm, is_compared, checked.quality, checked.wiring)
    cases = _stretches(whole, checked)
    main = next(iter(cases[Scope.RUNNING]), None)
    whole = with_fields(whole, running=main.running if main else None)
    runs = tuple(_runs(cases | {Scope.RECORD: [whole]}))
    is_measured = any(isinstance(answer, Observation) for run in runs for answer in run.answers)
    unjudged = Diagnosis(
        duration_s=recording.duration_s,
        zones={},
        remarks=remarks.on_the_record(whole, main, is_measured),
        would_add=remarks.would_add(main or whole, recording.roles),
        wiring=whole.wiring,
        vibration=evidence_of(whole.accelerometers),
    )
    if whole.quality and (start := whole.quality.start):
        start_up = spectra.start_up_of(start, motor) if start.is_whole else None
        unjudged = replace(unjudged, start=figures.start_figures(start, start_up, motor), start_up=start_up)
    if main:
        unjudged = _with_measurements(unjudged, main, cases[Scope.STEADY], evidence)
    else:
        unjudged = replace(unjudged, operating_point=OperatingPoint(speed_rpm=speed_of(whole.accelerometers)))
    problems = whole.quality.problems if whole.quality else ()
    return ObservedWindow(
        unjudged=unjudged if evidence else unjudged.without_evidence(),
        runs=runs,
        duty=whole.duty,
        user_limits=motor.limits,
        lacks={zone: _lack(zone, main or whole) for zone in Zone},
        shortened_by=next((problem.cause for problem in problems if problem.shortens), ""),
        has_vibration=Role.VIBRATION in recording.roles,
    )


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


def _runs(cases: dict[Scope, list[Case]]) -> Iterator[DetectorRun]:
    """Each detector's answers on each of its stretches."""
    for detector in DETECTORS:
        for case in cases[detector.scope]:
            if not detector.suits(case.recording.roles):
                continue
            voiding = [cause for cause in detector.voided_by if cause in case.conditions]
            found = [Obstacle(detector.zone, voiding[0])] if voiding else detector.detect(case)
            yield DetectorRun(detector.zone, case.duty, tuple(found))


def _lack(zone: Zone, case: Case) -> Obstacle:
    """Why no detector may speak on a zone. If channels or seconds were unfit, that is the true cause."""
    quality, roles = case.quality, case.recording.roles
    if quality is None:
        return Obstacle(zone, Cause.NO_CURRENT)
    kind, cause = {Zone.STATOR: (CURRENTS, Cause.ONE_CURRENT), Zone.SUPPLY: (VOLTAGES, Cause.NO_VOLTAGE)}.get(
        zone, ((), Cause.UNSTEADY)
    )
    if case.running and case.wiring.is_wrong and set(kind) & set(case.wiring.suspects):
        return Obstacle(zone, Cause.MISWIRED)
    for problem in quality.problems:
        if not (case.running and kind) or set(problem.roles) & set(kind) - set(roles):
            return Obstacle(zone, Cause.UNFIT, {"cause": problem.cause, "remedy": problem.remedy})
    return Obstacle(zone, cause)


def _with_measurements(diagnosis: Diagnosis, main: Case, steady: list[Case], evidence: bool) -> Diagnosis:
    measured, unbalance = main.measured, main.unbalance
    if {Cause.NOT_A_MOTOR, Cause.STALLED} & set(main.conditions):
        return replace(
            diagnosis, supply=main.supply if measured.flux else SupplyFigures(frequency_hz=measured.supply_hz)
        )
    # From currents alone, the slip and the lines are those of a steady stretch.
    shown = measured if measured.flux or not steady else steady[0].measured
    return replace(
        diagnosis,
        supply=main.supply,
        operating_point=figures.operating_point(
            shown, unbalance, bool({Cause.INTERMITTENT, Cause.ALIASES} & set(main.conditions))
        ),
        spectra=spectra.spectra_of(shown) if evidence else {},
        unbalance=unbalance and spectra.unbalance_trace(unbalance, main.start_s),
        balance=unbalance and balance_of(unbalance),
    )
