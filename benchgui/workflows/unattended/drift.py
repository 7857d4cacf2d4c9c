"""Following a motor's diagnoses over time, to notice new faults and rising indicators."""

import math
import statistics
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from benchgui.domain.messages import figure

if TYPE_CHECKING:
    from benchgui.diagnosis import Diagnosis
    from benchgui.diagnosis.result import Indicator

_FINDINGS_IN_A_ROW = 2
_INDICATORS_IN_A_ROW = 3
_MIN_BASELINE = 10
_MAX_BASELINE = 200
_SIGMAS = 6.0
_SIGMA_PER_MAD = 1.4826
# The first hour does not show how the mains vary over a week, so also require a large rise.
_MIN_RISE_DB = 6.0
_NEGLIGIBLE_BELOW_LIMIT_DB = 6.0
_LIKE_CURRENT = 1.15
_LIKE_SUPPLY_HZ = 5.0


class Drift:
    """Give it diagnoses of time spans that do not overlap. A single outlier raises no alarm."""

    def __init__(self) -> None:
        self._known: set[str] | None = None
        self._streaks: Counter[str] = Counter()
        self._baselines: dict[tuple[str, int, int], list[float]] = defaultdict(list)

    def check(self, diagnosis: "Diagnosis") -> dict[str, str]:
        """Return a message for each cause of alarm that still holds."""
        turned, risen = self._new_findings(diagnosis), self._risen_indicators(diagnosis)
        self._streaks = Counter({key: self._streaks[key] + 1 for key in turned | risen})
        return {key: text for key, text in turned.items() if self._streaks[key] >= _FINDINGS_IN_A_ROW} | {
            key: text for key, text in risen.items() if self._streaks[key] >= _INDICATORS_IN_A_ROW
        }

    def _new_findings(self, diagnosis: "Diagnosis") -> dict[str, str]:
        """Return the faults that the first diagnosis did not have. Older ones are followed by indicator."""
        if self._known is None:
            self._known = {finding.fault for finding in diagnosis.findings}
        return {
            finding.fault: f"The verdict has turned: {finding.description} ({finding.severity})."
            for finding in diagnosis.findings
            if finding.fault not in self._known
        }

    def _risen_indicators(self, diagnosis: "Diagnosis") -> dict[str, str]:
        """Compare with the baseline for this load and speed. Skip zones that have a new finding already."""
        current_a, supply_hz = diagnosis.operating_point.current_a, diagnosis.supply.frequency_hz
        running = round(math.log(current_a or 1, _LIKE_CURRENT)), round((supply_hz or 0) / _LIKE_SUPPLY_HZ)
        risen = {}
        for zone, result in diagnosis.zones.items():
            if zone == "supply" or any(each.fault not in (self._known or ()) for each in result.findings):
                continue
            for indicator in result.indicators:
                baseline = self._baselines[indicator.key, *running]
                if len(baseline) >= _MIN_BASELINE and indicator.value > _highest_usual(indicator, baseline):
                    value, usual = figure(indicator.value), figure(statistics.median(baseline))
                    risen[indicator.key] = (
                        f"{indicator.title} has risen from {usual} to {value} {indicator.unit}."
                    )
                elif len(baseline) < _MAX_BASELINE and math.isfinite(indicator.value):
                    baseline.append(indicator.value)
        return risen


def _highest_usual(indicator: "Indicator", baseline: list[float]) -> float:
    """Return the value above which the indicator counts as risen.

    Far below its limit an indicator shows only noise. One without a limit never counts.
    """
    if indicator.threshold is None:
        return math.inf
    median = statistics.median(baseline)
    scatter = _SIGMA_PER_MAD * statistics.median(abs(value - median) for value in baseline)

    def raised(value: float, decibels: float) -> float:
        return value + decibels if indicator.unit == "dB" else value * 10 ** (decibels / 20)

    negligible = raised(indicator.threshold, -_NEGLIGIBLE_BELOW_LIMIT_DB)
    return max(median + _SIGMAS * scatter, raised(median, _MIN_RISE_DB), negligible)
