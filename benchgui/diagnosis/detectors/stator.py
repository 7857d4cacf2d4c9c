"""Shorted turns, from the negative-sequence current: a step, a change from the baseline, or its level."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from benchgui.diagnosis import limits
from benchgui.diagnosis.baseline import expected_unbalance
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.observation import Cause, Observation, Obstacle, Rival
from benchgui.diagnosis.result import Balance, Zone
from benchgui.diagnosis.spectra import db
from benchgui.domain import CURRENTS, VOLTAGES
from benchgui.signals.estimates import Bounds
from benchgui.signals.series import runs
from benchgui.signals.unbalance import Unbalance, median

_VOLTAGE_PROBE_ERROR = 0.002  # As an unbalance: a third of the mismatch of two good probes.
_ADMITTANCE_ERROR = 0.3  # The leakage and the resistance are only typical.


def miswiring(case: Case) -> Iterator[Obstacle]:
    """A severe short upsets the channels as a wiring mistake does, so no such bench is cleared."""
    if case.wiring.is_wrong:
        yield Obstacle(Zone.STATOR, Cause.WIRING, {"text": case.wiring.mistakes[-1]}, suspect=True)


def step(case: Case) -> Iterator[Observation]:
    unbalance = case.unbalance
    if unbalance is None or (greater := unbalance.greater_state) is None:
        return

    def change_of(series: np.ndarray) -> complex:
        return median(series[greater]) - median(series[~greater])

    change, rise = change_of(unbalance.net), change_of(unbalance.positive).real
    # A change of load alters the unbalance that is there anyway.
    others = 2.5 * abs(rise) * abs(median(unbalance.net[~greater])) + 1.2 * abs(
        change_of(unbalance.by_supply)
    )
    if abs(rise) > 2 * abs(change):
        return
    times_s, duration_s = unbalance.times_s, case.recording.duration_s
    edges_s = case.start_s + np.r_[0, (times_s[1:] + times_s[:-1]) / 2, duration_s]
    spans_s = tuple((float(edges_s[first]), float(edges_s[last])) for first, last in runs(greater))
    # Shorted turns draw more current from the supply. A step of the supply's unbalance does not.
    rival = Rival.SUPPLY_UNBALANCE if unbalance.voltage is None and rise < 0.1 * abs(change) else None
    observed = _observation(case, limits.STATOR_STEP, change, others, others, rival, rise)
    yield replace(observed, details=observed.details | {"spans_s": spans_s})


def level(case: Case) -> Iterator[Observation | Obstacle]:
    unbalance = case.unbalance
    assert unbalance is not None
    now = balance_of(unbalance)
    balances = case.baseline.balances(now, case.measured.supply_hz)
    if balances:
        yield _change(case, unbalance, now, balances)
    if case.quality and case.quality.dropped:
        yield Obstacle(Zone.STATOR, Cause.CHANNEL_LEFT_OUT, {"roles": case.quality.dropped})
    if unbalance.voltage is None and not case.measured.phasors.mains_hz:
        yield Obstacle(Zone.STATOR, Cause.HIDDEN_BY_DRIVE)
    net, by_supply = complex(unbalance.net.mean()), abs(unbalance.by_supply.mean())
    if balances:
        as_indicator = replace(limits.STATOR, faulty_above=None)
        yield _observation(case, as_indicator, net, 0.0, 0.0, None)
    elif unbalance.voltage is None:
        usual = limits.USUAL_SUPPLY_UNBALANCE * unbalance.gain
        yield _observation(case, limits.STATOR, net, math.inf, max(usual - 0.02, 0), Rival.SUPPLY_UNBALANCE)
        if abs(net) < usual + 0.02:
            yield Obstacle(Zone.STATOR, Cause.UNBALANCE_UNEXPLAINED, {"percent": 100 * abs(net)})
    else:
        error = _ADMITTANCE_ERROR * (1 if case.measured.rating.is_stated else 1.7)
        usual = error * by_supply + _VOLTAGE_PROBE_ERROR * unbalance.gain
        over = 100 * (abs(net) - usual) > case.lowest_limit(limits.STATOR)
        by_probes = _by_probes(unbalance) if over else 0.0
        # The stiffest motors draw twice the typical negative sequence, and so more in its direction.
        stiffer = (
            min(max((net / unbalance.by_supply.mean()).real, 0), 3 * error) * by_supply if by_supply else 0
        )
        rival = Rival.PROBES if 100 * (abs(net) - by_probes) < case.lowest_limit(limits.STATOR) else None
        yield _observation(case, limits.STATOR, net, usual + stiffer, usual, rival)


def balance_of(unbalance: Unbalance) -> Balance:
    phasors = unbalance.measured.phasors
    lag_rad = phasors.lag_rad or 0.0
    return Balance(
        positive_a=phasors.current_a * complex(math.cos(lag_rad), -math.sin(lag_rad)),
        negative_a=complex(phasors.current_a * unbalance.current.mean()),
        by_supply_a=complex(phasors.current_a * unbalance.by_supply.mean()),
        roles=tuple(phasors.channels),
        backwards=phasors.backwards,
    )


def _change(case: Case, unbalance: Unbalance, now: Balance, balances: list[Balance]) -> Observation:
    expected, current_a = expected_unbalance(balances, now), abs(now.positive_a)
    change = (now.negative_a - expected.negative_a) / current_a
    least = limits.STATOR_CHANGE.faulty_above or 0.0
    if expected.scatter_a is None:
        limit = 2 * least + 30 * abs(expected.negative_a - now.by_supply_a) / current_a
    else:
        limit = max(least, 100 * limits.SCATTER_FACTOR * expected.scatter_a / current_a)
    error = 2 * expected.uncertainty_a / current_a
    rival = None
    if unbalance.voltage is None:
        rival = (
            Rival.SUPPLY_UNBALANCE
            if abs(change) < 2 * limits.USUAL_SUPPLY_UNBALANCE * unbalance.gain
            else None
        )
    if not rival and 100 * abs(change) > least:
        # The probes are taken to be the baseline's, unless the signals show a mismatch of this size.
        by_probes = unbalance.probe_mismatch(CURRENTS)[0]
        if unbalance.voltage is not None:
            by_probes = max(
                by_probes, unbalance.gain * unbalance.probe_mismatch(VOLTAGES)[0] - 0.004 * unbalance.gain
            )
        rival = Rival.PROBES if by_probes > 0.6 * abs(change) else None
    observed = _observation(
        case, replace(limits.STATOR_CHANGE, faulty_above=limit), change, error, error, rival
    )
    return replace(observed, figures={"references": len(balances)})


def _by_probes(unbalance: Unbalance) -> float:
    """The most of the net unbalance that unequal probes can have caused."""
    by_currents = min(1.3 * unbalance.probe_mismatch(CURRENTS)[1], limits.UNSEEN_PROBE_MISMATCH)
    # If a voltage probe is to blame, the supply causes all of the current's unbalance, which it can only if
    # that is low.
    if abs(unbalance.current.mean()) > (limits.USUAL_SUPPLY_UNBALANCE * unbalance.gain + by_currents):
        return by_currents
    return by_currents + 1.4 * unbalance.gain * unbalance.probe_mismatch(VOLTAGES)[1]


def _observation(
    case: Case,
    limit: limits.IndicatorLimit,
    ratio: complex,
    most_by_others: float,
    usual_by_others: float,
    rival: Rival | None,
    rise: float | None = None,
) -> Observation:
    assert case.unbalance is not None
    measured, size = case.measured, abs(ratio)
    # A short's current goes with the voltage, and the winding's resistance limits it at low frequency.
    current_pu = abs(measured.rating.current_at(measured.load[0].value)) / measured.rating.flux_pu
    per_level = current_pu / min(measured.rating.frequency_pu, 1) ** 0.5 / limits.UNBALANCE_PER_SHORTED_SHARE
    return Observation(
        limit=limit,
        level=Bounds(size - most_by_others, size, size + usual_by_others).times(100),
        allowance=100 * usual_by_others,
        rival=rival,
        size_per_level=per_level,
        frequency_hz=measured.supply_hz,
        level_db=db(size),
        details={"phase": case.unbalance.shorted_phase(ratio, rise)} if size else {},
    )
