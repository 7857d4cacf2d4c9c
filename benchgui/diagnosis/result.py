"""What a diagnosis says."""

import math
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct

from benchgui.diagnosis.evidence import MarkedLine, Spectrum, UnbalanceTrace, View
from benchgui.domain.encoding import to_json
from benchgui.domain.wording import listed


class Verdict(StrEnum):
    HEALTHY = "healthy"
    FAULT = "fault"
    INCONCLUSIVE = "inconclusive"


class Status(StrEnum):
    FINE = "fine"
    FAULTY = "faulty"
    NOT_JUDGED = "not_judged"


class Severity(StrEnum):
    SLIGHT = "slight"
    MODERATE = "moderate"
    SEVERE = "severe"

    @classmethod
    def of(cls, figure: float, limits: tuple[float, float]) -> "Severity":
        """`limits` are where moderate and severe begin."""
        return list(cls)[sum(figure >= limit for limit in limits)]


class Fault(StrEnum):
    BROKEN_BARS = "broken_bars"
    LOAD_OSCILLATION = "load_oscillation"
    ECCENTRICITY = "eccentricity"
    BEARING = "bearing"
    STATOR_WINDING = "stator_winding"


class Zone(StrEnum):
    ROTOR = "rotor"
    LOAD = "load"
    AIR_GAP = "air_gap"
    BEARINGS = "bearings"
    STATOR = "stator"
    SUPPLY = "supply"

    @property
    def heading(self) -> str:
        return self.replace("_", " ").capitalize()


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    fault: Fault
    severity: Severity
    level_db: float
    """In the current, re its fundamental."""
    frequency_hz: float
    """For broken bars and load oscillation, the distance from the supply line."""
    description: str
    """A phrase for a sentence, such as "broken rotor bars (about 2)"."""
    lines: tuple[MarkedLine, ...] = ()
    """The most telling first. Empty for the stator, whose evidence is `Diagnosis.unbalance`."""
    bars: float | None = None
    bars_range: tuple[int, int] | None = None
    depth_percent: float | None = None
    """Of a load oscillation: the amplitude of the motor's torque ripple over its mean torque."""
    kind: str | None = None
    """Static, dynamic or mixed eccentricity; the damaged part of a bearing."""
    phase: str | None = None
    spans_s: tuple[tuple[float, float], ...] = ()
    """When the fault was present, if not throughout."""


class Indicator(Struct, frozen=True):
    """A figure that grows with a fault, to follow over time and load."""

    key: str
    title: str
    value: float
    unit: str
    threshold: float | None = None


class ZoneResult(Struct, frozen=True):
    zone: Zone
    status: Status
    explanation: str
    remedy: str = ""
    """What to do about the fault, or what would let the zone be judged."""
    findings: tuple[Finding, ...] = ()
    lines: tuple[MarkedLine, ...] = ()
    """Every line that was looked at, at fault or not."""
    indicators: tuple[Indicator, ...] = ()


class Estimate(Struct, frozen=True):
    value: float
    uncertainty: float
    """Plus or minus, in the value's unit."""
    source: str

    def text(self, unit: str, factor: float = 1.0) -> str:
        """Such as "1438 ± 2 rpm", with no more digits than the uncertainty supports."""
        digits = min(3, max(0, -math.floor(math.log10(max(factor * self.uncertainty / 2, 1e-9)))))
        return f"{factor * self.value:.{digits}f} ± {factor * self.uncertainty:.{digits}f} {unit}"


class OperatingPoint(Struct, frozen=True, kw_only=True):
    slip: Estimate | None = None
    """A fraction."""
    speed_rpm: Estimate | None = None
    load_percent: Estimate | None = None
    torque_nm: Estimate | None = None
    """In the air gap."""
    torque_ripple_percent: Estimate | None = None
    current_a: float | None = None
    input_power_w: float | None = None
    power_factor: float | None = None


class SupplyFigures(Struct, frozen=True, kw_only=True):
    frequency_hz: float | None = None
    wander_hz: float | None = None
    """Plus or minus."""
    voltage_v: float | None = None
    """Line to line."""
    unbalance_percent: float | None = None
    thd_percent: float | None = None
    flicker_percent: float | None = None


class Balance(Struct, frozen=True):
    """Negative over positive sequence, for judging a later record against this one."""

    current: complex
    voltage: complex | None
    backwards: bool


class Diagnosis(Struct, frozen=True, kw_only=True, eq=False):
    source: str
    simulated: bool
    duration_s: float
    zones: dict[Zone, ZoneResult]
    supply: SupplyFigures = SupplyFigures()
    operating_point: OperatingPoint = OperatingPoint()
    remarks: tuple[str, ...] = ()
    """What was noticed about the record and its wiring, and what was done about it."""
    would_add: tuple[str, ...] = ()
    """What more channels, nameplate keys or a baseline would allow."""
    baseline_source: str | None = None
    spectra: dict[View, Spectrum] = {}
    unbalance: UnbalanceTrace | None = None
    balance: Balance | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for zone in self.zones.values() for finding in zone.findings)

    @property
    def indicators(self) -> dict[str, Indicator]:
        return {each.key: each for zone in self.zones.values() for each in zone.indicators}

    @property
    def verdict(self) -> Verdict:
        """A bad supply is not the motor's fault, but it does withhold a clean bill."""
        if self.findings:
            return Verdict.FAULT
        clean = all(zone.status is not Status.FAULTY for zone in self.zones.values())
        judged = self.zones[Zone.ROTOR].status is Status.FINE
        return Verdict.HEALTHY if clean and judged else Verdict.INCONCLUSIVE

    @property
    def summary(self) -> str:
        """The verdict in one plain sentence."""
        if self.findings:
            return f"Found {listed(f'{each.description} ({each.severity})' for each in self.findings)}."
        if self.verdict is Verdict.HEALTHY:
            fine = [zone.heading.lower() for zone, each in self.zones.items() if each.status is Status.FINE]
            return f"Healthy: no fault was found in the {listed(fine, 'or')}."
        rotor = self.zones[Zone.ROTOR]
        cause = (rotor if rotor.status is Status.NOT_JUDGED else self.zones[Zone.SUPPLY]).explanation
        first_sentence = cause.split(". ")[0].rstrip(".")
        return f"Inconclusive: {first_sentence[:1].lower()}{first_sentence[1:]}."

    @property
    def reasons(self) -> tuple[str, ...]:
        """What could not be judged, and the remedy. Zones with one cause share a line."""
        headings: dict[str, list[str]] = {}
        for zone, each in self.zones.items():
            if each.status is not Status.FINE and not each.findings:
                headings.setdefault(f"{each.explanation} {each.remedy}".strip(), []).append(zone.heading)
        return tuple(f"{listed(zones).capitalize()}: {text}" for text, zones in headings.items())

    def without_evidence(self) -> "Diagnosis":
        """The same without its arrays, for keeping many."""
        return msgspec.structs.replace(self, spectra={}, unbalance=None)

    def to_dict(self) -> dict[str, Any]:
        """Plain values only: what `benchgui diagnose --json` prints."""
        slip = self.operating_point.slip
        fields = {
            "source": self.source,
            "verdict": self.verdict,
            "summary": self.summary,
            "findings": [_finding_fields(finding) for finding in self.findings],
            "reasons": self.reasons,
            "supply_hz": self.supply.frequency_hz,
            "slip": slip.value if slip else None,
            "slip_source": slip.source if slip else None,
            "zones": {zone.value: each.status for zone, each in self.zones.items()},
            "explanations": {zone.value: each.explanation for zone, each in self.zones.items()},
            "indicators": {key: each.value for key, each in self.indicators.items()},
            "operating_point": self.operating_point,
            "supply": self.supply,
            "remarks": self.remarks,
            "would_add": self.would_add,
            "baseline": self.baseline_source,
            "duration_s": self.duration_s,
            "simulated": self.simulated,
        }
        return msgspec.json.decode(to_json(fields))


def _finding_fields(finding: Finding) -> dict[str, Any]:
    always = {"bars": None} if finding.fault is Fault.BROKEN_BARS else {}
    return always | msgspec.json.decode(to_json(finding))
