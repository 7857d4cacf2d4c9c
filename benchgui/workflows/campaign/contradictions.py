"""Whether what a take measures fits its cell: the speed, the load, and the condition of the motor.

Only a clear contradiction counts. What the diagnosis cannot judge contradicts nothing.
"""

import math
from collections.abc import Iterator

import msgspec

from benchgui.diagnosis import Diagnosis
from benchgui.diagnosis.result import Fault, Status, Zone
from benchgui.domain import Session
from benchgui.domain.session import Flag
from benchgui.simulation import Faults
from benchgui.workflows.campaign.board import FAULTS_KEY, SPEED_KEY

LOAD_MARGIN_PERCENT = 8.0
"""In percent of rated torque, added to the measurement's own uncertainty."""
# A drive that holds the shaft's speed raises its frequency by the slip.
_SPEED_MARGIN_HZ = 2.5
_BAR_MARGIN = 1


def contradictions(session: Session, diagnosis: Diagnosis) -> tuple[Flag, ...]:
    return (*_of_speed(session, diagnosis), *_of_load(session, diagnosis), *_of_condition(session, diagnosis))


def _of_speed(session: Session, diagnosis: Diagnosis) -> Iterator[Flag]:
    wanted, measured_hz = session.provenance.settings.get(SPEED_KEY), diagnosis.supply.frequency_hz
    if wanted and measured_hz and abs(measured_hz - float(wanted.split()[0])) > _SPEED_MARGIN_HZ:
        yield Flag("speed", f"The drive gives {measured_hz:.1f} Hz, not {wanted}.")


def _of_load(session: Session, diagnosis: Diagnosis) -> Iterator[Flag]:
    wanted, measured = session.description.load_percent, diagnosis.operating_point.load_percent
    if wanted is None or measured is None:
        return
    if abs(measured.value - wanted) > measured.uncertainty + LOAD_MARGIN_PERCENT:
        yield Flag("load", f"The load measures {measured.text('%')}, not {wanted:g} %.")


def _of_condition(session: Session, diagnosis: Diagnosis) -> Iterator[Flag]:
    about, stated = session.description, session.provenance.settings.get(FAULTS_KEY)
    if stated is None and not about.is_reference:
        return
    expected = msgspec.json.decode(stated or "{}", type=Faults)
    should_be = f"The take should be {about.label}"
    for finding in diagnosis.findings:
        if finding.fault is Fault.BROKEN_BARS:
            least, most = finding.bars_range or (0, math.inf)
            fits = expected.broken_bars and least - _BAR_MARGIN <= expected.broken_bars <= most + _BAR_MARGIN
        else:
            # One fault often brings signs of another with it.
            fits = expected != Faults()
        if not fits:
            yield Flag("verdict", f"{should_be}, but shows {finding.description}.")
    # Only faults that the currents always show.
    for zone, present in (
        (Zone.ROTOR, expected.broken_bars >= 1),
        (Zone.LOAD, expected.oscillation_percent >= 2),
    ):
        if present and diagnosis.zones[zone].status is Status.FINE:
            yield Flag("verdict", f"{should_be}, but its {zone.heading.lower()} is fine.")
