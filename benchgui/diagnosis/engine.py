"""From a recording to a diagnosis: check it, measure it, and let each zone judge."""

from collections.abc import Iterator

from msgspec.structs import replace

from benchgui.diagnosis import overruling, thresholds
from benchgui.diagnosis.advice import would_add
from benchgui.diagnosis.cage import Cage
from benchgui.diagnosis.credibility import doubt_of_voltages
from benchgui.diagnosis.electrical import Electrical
from benchgui.diagnosis.observation import Observation
from benchgui.diagnosis.operating_point import operating_point
from benchgui.diagnosis.quality import check_quality
from benchgui.diagnosis.result import Diagnosis, Fault, Status, Zone, ZoneResult
from benchgui.diagnosis.spurs import alias_level
from benchgui.diagnosis.turning import best_slip
from benchgui.diagnosis.views import spectra
from benchgui.diagnosis.windows import Window, combine, window_spans
from benchgui.diagnosis.wiring import Wiring, check_wiring
from benchgui.diagnosis.zones import JUDGES, stator
from benchgui.domain import CURRENTS, VOLTAGES, Description, Motor, Recording
from benchgui.domain.wording import figure, listed


def diagnose(
    recording: Recording,
    motor: Motor | None = None,
    *,
    speed_rpm: float | None = None,
    baseline: Recording | Diagnosis | None = None,
) -> Diagnosis:
    """Say what is wrong with the motor, how sure that is, and why.

    `speed_rpm` is a tachometer's reading. `baseline` is the same motor when healthy, at a like load.
    A recording that cannot be judged gives an inconclusive verdict; one with no current, an `InputError`.
    """
    Description(speed_rpm=speed_rpm)  # Refuses an impossible speed.
    motor = motor or Motor()
    reference = diagnose(baseline, motor) if isinstance(baseline, Recording) else baseline

    def windows() -> Iterator[Window]:
        for start_s, stop_s in window_spans(recording.duration_s, recording.rate_hz):
            yield Window(
                start_s, _diagnose_whole(recording.span(start_s, stop_s), motor, speed_rpm, reference)
            )

    return combine(windows())


def _diagnose_whole(
    recording: Recording, motor: Motor, speed_rpm: float | None, baseline: Diagnosis | None
) -> Diagnosis:
    quality = check_quality(recording, motor)
    remarks = [*recording.remarks, *map(str, quality.problems)]
    if quality.usable is None or quality.supply_hz is None:
        cause = quality.problems[0]
        return replace(
            undiagnosed(recording.duration_s, f"{cause.cause}.", f"{cause.remedy}."),
            source=recording.source,
            simulated=recording.simulated,
            remarks=tuple(text for text in remarks if text != str(cause)),
        )

    wiring = check_wiring(quality.usable, motor, quality.supply_hz)
    electrical, mistakes = _credible_channels(quality.usable, wiring, motor, quality.supply_hz)
    remarks += mistakes
    if left_out := [
        role for role in CURRENTS + VOLTAGES if role in quality.usable and role not in electrical.roles
    ]:
        remarks.append(f"The diagnosis leaves out {listed(left_out)}.")
    if baseline is not None and (reason := _unfit_baseline(baseline, electrical)):
        remarks.append(f"The baseline is not used: {reason}.")
        baseline = None

    seen = Observation.of(electrical, quality.span_s[0], motor, speed_rpm, baseline)
    cage = Cage.of(seen)
    slip = best_slip(seen, cage)
    if cage.broken and slip is not seen.exact_slip and (seen.exact_slip or not seen.has_voltage):
        # The rotor's own lines give a better slip, and with it a better load.
        seen = Observation.of(electrical, quality.span_s[0], motor, speed_rpm, baseline, slip)
        cage = Cage.of(seen)
    zones = {zone: judge(seen, cage) for zone, judge in JUDGES.items()}
    overruling.set_aside_among_aliases(zones, alias_level(electrical))
    overruling.set_aside_after_a_step(zones)
    overruling.set_aside_when_miswired(zones, wiring)
    overruling.name_true_causes(zones, recording, electrical, quality.problems, mistakes)
    overruling.withhold_clean_bill(zones, seen, wiring)
    point = operating_point(seen, best_slip(seen, cage) if zones[Zone.ROTOR].findings else seen.slip)
    return Diagnosis(
        source=recording.source,
        simulated=recording.simulated,
        duration_s=recording.duration_s,
        zones=zones,
        supply=seen.supply,
        operating_point=overruling.trusted_figures(point, zones),
        remarks=(*remarks, *seen.remarks),
        would_add=would_add(recording.roles, seen.motor, baseline is not None),
        baseline_source=baseline.source if baseline else None,
        spectra=spectra(seen),
        unbalance=stator.trace(seen, zones[Zone.STATOR]),
        balance=stator.balance(seen),
    )


def _credible_channels(
    usable: Recording, wiring: Wiring, motor: Motor, supply_hz: float
) -> tuple[Electrical, tuple[str, ...]]:
    """With the mistakes for which the others are left out."""
    roles = [role for role in CURRENTS + VOLTAGES if role in usable and role not in wiring.suspects]
    electrical = Electrical.of(usable, roles, supply_hz)
    if electrical.voltage is None and set(roles) & set(VOLTAGES):
        doubt = "The current does not lag the voltage as a motor's does. Check the probes' phases."
    elif doubt := doubt_of_voltages(electrical, motor):
        electrical = Electrical.of(usable, [role for role in roles if role in CURRENTS], supply_hz)
    return electrical, (*wiring.mistakes, doubt) if doubt else wiring.mistakes


def undiagnosed(duration_s: float, cause: str, remedy: str) -> Diagnosis:
    zones = {zone: ZoneResult(zone, Status.NOT_JUDGED, cause, remedy) for zone in Zone}
    return Diagnosis(source="", simulated=False, duration_s=duration_s, zones=zones)


def _unfit_baseline(baseline: Diagnosis, electrical: Electrical) -> str:
    current_a, supply_hz = baseline.operating_point.current_a, baseline.supply.frequency_hz
    if current_a is None or supply_hz is None:
        return "it could not be analysed"
    if any(finding.fault is not Fault.LOAD_OSCILLATION for finding in baseline.findings):
        return "it shows a fault itself"
    if abs(supply_hz / electrical.supply_hz - 1) > 0.03:
        return f"it was taken at {supply_hz:.1f} Hz"
    # Shorted turns add as much to the positive sequence as to the negative, at the same load.
    by_short = electrical.negative_share
    if (
        not 1 - thresholds.LIKE_CURRENT
        < electrical.current_a / current_a
        < 1 + thresholds.LIKE_CURRENT + by_short
    ):
        return f"it draws {figure(current_a)} A, not {figure(electrical.current_a)} A, so its load differs"
    return ""
