"""Shorted turns, from the negative-sequence current: a step, a change from the baseline, or its level."""

import cmath
import math
from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from benchgui.diagnosis import limits
from benchgui.diagnosis.baseline import Baseline, expected_unbalance
from benchgui.diagnosis.case import Case
from benchgui.diagnosis.observation import Cause, Comparison, Observation, Obstacle, Rival
from benchgui.diagnosis.result import Balance, Zone
from benchgui.diagnosis.spectra import db
from benchgui.domain import CURRENTS, VOLTAGES
from benchgui.signals.estimates import Bounds
from benchgui.signals.rating import LEAKAGE_PU
from benchgui.signals.series import runs
from benchgui.signals.unbalance import Unbalance, median

_VOLTAGE_PROBE_ERROR = 0.002  # As an unbalance: a third of the mismatch of two good probes.
_ADMITTANCE_ERROR = 0.3  # The leakage and the resistance are only typical.


class _Winding(Struct, frozen=True):
    """How shorted turns would show in this motor, as it runs."""

    supply_hz: float
    shorted_per_level: float
    lead_rad: float
    """Of the current in the shorted turns, over the phasor that the angles are measured against."""
    is_lead_a_guess: bool
    phase_order: str

    @classmethod
    def of(cls, case: Case) -> "_Winding":
        measured, rating = case.measured, case.measured.rating
        has_voltage = measured.phasors.voltage is not None
        # A short's current goes with the voltage, and the winding's resistance limits it at low frequency.
        current_pu = abs(rating.current_at(measured.load[0].value)) / rating.flux_pu
        # Shorted turns draw a current from their own phase that is between resistive and like the winding's.
        lead_rad = -math.atan(LEAKAGE_PU * rating.frequency_pu / 2 / rating.stator_pu) / 2
        return cls(
            measured.supply_hz,
            current_pu / min(rating.frequency_pu, 1) ** 0.5 / limits.UNBALANCE_PER_SHORTED_SHARE,
            lead_rad if has_voltage else lead_rad + measured.lag_rad.value,
            not (has_voltage or rating.is_stated),
            "acb" if measured.phasors.backwards else "abc",
        )

    def observation(
        self,
        limit: limits.IndicatorLimit,
        ratio: complex,
        most_by_others: float,
        usual_by_others: float,
        rival: Rival | None,
        rise: float | None = None,
    ) -> Observation:
        size = abs(ratio)
        return Observation(
            limit=limit,
            level=Bounds(size - most_by_others, size, size + usual_by_others).times(100),
            allowance=100 * usual_by_others,
            rival=rival,
            size_per_level=self.shorted_per_level,
            frequency_hz=self.supply_hz,
            level_db=db(size),
            details={"phase": self._shorted_phase(ratio, rise)} if size else {},
        )

    def _shorted_phase(self, change: complex, rise: float | None) -> str:
        """The phase whose shorted turns add this to the negative sequence, and `rise` to the positive."""
        lead_rad = self.lead_rad
        if rise is not None and self.is_lead_a_guess:
            # With the load unknown, the rise tells how far that current leads the motor's.
            lead_rad = 0.45 + 0.6 * math.acos(min(rise / abs(change), 1))
        return self.phase_order[round((cmath.phase(change) - lead_rad) / (math.tau / 3)) % 3]


class _LevelOrChange(Comparison, frozen=True):
    """The change from a baseline that has the same channels decides. Without one, the level does."""

    by_level: tuple[Observation | Obstacle, ...]
    winding: _Winding
    now: Balance
    net: complex
    by_unseen_supply: float
    """The most change that a supply can cause whose unbalance was not measured."""
    by_probes: float
    """The least unbalance that the probes surely cause."""

    def answers_given(self, baseline: Baseline) -> Iterator[Observation | Obstacle]:
        if balances := baseline.balances(self.now, self.winding.supply_hz):
            yield self._change(balances)
            yield self.winding.observation(replace(limits.STATOR, faulty_above=None), self.net, 0, 0, None)
        else:
            yield from self.by_level

    def _change(self, balances: list[Balance]) -> Observation:
        now = self.now
        expected, current_a = expected_unbalance(balances, now), abs(now.positive_a)
        change = (now.negative_a - expected.negative_a) / current_a
        least = limits.STATOR_CHANGE.faulty_above or 0.0
        if expected.scatter_a is None:
            limit = 2 * least + 30 * abs(expected.negative_a - now.by_supply_a) / current_a
        else:
            limit = max(least, 100 * limits.SCATTER_FACTOR * expected.scatter_a / current_a)
        error = 2 * expected.uncertainty_a / current_a
        rival = None
        if abs(change) < self.by_unseen_supply:
            rival = Rival.SUPPLY_UNBALANCE
        elif 100 * abs(change) > least and self.by_probes > 0.6 * abs(change):
            # The probes are taken to be the baseline's, unless the signals show a mismatch of this size.
            rival = Rival.PROBES
        own_limit = replace(limits.STATOR_CHANGE, faulty_above=limit)
        observed = self.winding.observation(own_limit, change, error, error, rival)
        return replace(observed, figures={"references": len(balances)})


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
    observed = _Winding.of(case).observation(limits.STATOR_STEP, change, others, others, rival, rise)
    yield replace(observed, details=observed.details | {"spans_s": spans_s})


def level(case: Case) -> Iterator[Observation | Obstacle | Comparison]:
    unbalance = case.unbalance
    assert unbalance is not None
    if case.quality and case.quality.dropped:
        yield Obstacle(Zone.STATOR, Cause.CHANNEL_LEFT_OUT, {"roles": case.quality.dropped})
    if unbalance.voltage is None and not case.measured.phasors.mains_hz:
        yield Obstacle(Zone.STATOR, Cause.HIDDEN_BY_DRIVE)
    winding, net = _Winding.of(case), complex(unbalance.net.mean())
    by_level = tuple(_by_level(case, unbalance, winding, net))
    if not case.is_compared:
        yield from by_level
        return
    by_supply, by_probes = 0.0, unbalance.probe_mismatch(CURRENTS)[0]
    if unbalance.voltage is None:
        by_supply = 2 * limits.USUAL_SUPPLY_UNBALANCE * unbalance.gain
    else:
        by_probes = max(by_probes, unbalance.gain * (unbalance.probe_mismatch(VOLTAGES)[0] - 0.004))
    yield _LevelOrChange(by_level, winding, balance_of(unbalance), net, by_supply, by_probes)


def _by_level(
    case: Case, unbalance: Unbalance, winding: _Winding, net: complex
) -> Iterator[Observation | Obstacle]:
    by_supply = abs(unbalance.by_supply.mean())
    if unbalance.voltage is None:
        usual = limits.USUAL_SUPPLY_UNBALANCE * unbalance.gain
        yield winding.observation(limits.STATOR, net, math.inf, max(usual - 0.02, 0), Rival.SUPPLY_UNBALANCE)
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
        yield winding.observation(limits.STATOR, net, usual + stiffer, usual, rival)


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


def _by_probes(unbalance: Unbalance) -> float:
    """The most of the net unbalance that unequal probes can have caused."""
    by_currents = min(1.3 * unbalance.probe_mismatch(CURRENTS)[1], limits.UNSEEN_PROBE_MISMATCH)
    # If a voltage probe is to blame, the supply causes all of the current's unbalance, which it can only if
    # that is low.
    if abs(unbalance.current.mean()) > (limits.USUAL_SUPPLY_UNBALANCE * unbalance.gain + by_currents):
        return by_currents
    return by_currents + 1.4 * unbalance.gain * unbalance.probe_mismatch(VOLTAGES)[1]
