"""A long record in windows, and one verdict from theirs."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from benchgui.diagnosis.checked import CheckedRecording
from benchgui.diagnosis.evidence import VibrationEvidence
from benchgui.diagnosis.result import Diagnosis, Severity, Status, Zone, ZoneResult
from benchgui.domain import InputError, Motor, Recording
from benchgui.domain.messages import count_of, duration_text
from benchgui.signals.decimation import decimated, decimation_factor

_WINDOW_S = 64.0  # Five periods of 2sf down to a slip of 0.08 %.
_SHORTEST_WINDOW_S = 16.0
_WINDOW_SAMPLES = 2**21
_TACHO_RATE_HZ = 500  # For each pulse a turn: five samples a pulse at 6,000 rpm.
_FEW_WINDOWS = 4
_EDGE_S = 0.01
_MAX_REMARKS = 12


class WindowVerdict(NamedTuple):
    start_s: float
    diagnosis: Diagnosis


class Stretch(NamedTuple):
    """Contiguous samples that need not be in memory."""

    start_s: float
    """In the whole measurement."""
    duration_s: float
    rate_hz: float
    read: Callable[[float, float], Recording]
    """Gives the part between two times, counted from the stretch's own start."""

    @classmethod
    def all_of(cls, recording: Recording) -> list["Stretch"]:
        return [cls(each.start_s, each.duration_s, each.rate_hz, each.span) for each in recording.stretches]

    def _part(self, first_s: float, last_s: float) -> "Stretch":
        def read(start_s: float, stop_s: float) -> Recording:
            return self.read(first_s + start_s, first_s + stop_s)

        return Stretch(self.start_s + first_s, last_s - first_s, self.rate_hz, read)

    def windows(self) -> list["Stretch"]:
        return [self._part(*span_s) for span_s in window_spans(self.duration_s, self.analysed_rate_hz)]

    def recording(self) -> Recording:
        """At a lower rate, if it was sampled far faster than any fault's lines need."""
        return decimated(self.read, self.duration_s, self.rate_hz, self._factor)

    @property
    def analysed_rate_hz(self) -> float:
        """That of `recording`."""
        return self.rate_hz / self._factor

    @property
    def _factor(self) -> int:
        if decimation_factor(self.rate_hz, 0) == 1:
            return 1
        pulses = max((channel.pulses_per_turn or 0 for channel in self.read(0, 0).channels), default=0)
        return decimation_factor(self.rate_hz, _TACHO_RATE_HZ * pulses)


class Windows:
    """The windows of one measurement. Each is read and checked when asked for, and a lone one only once."""

    def __init__(self, stretches: Iterable[Stretch], motor: Motor, speed_rpm: float | None) -> None:
        self.all = [window for stretch in stretches for window in stretch.windows()]
        self.motor, self.speed_rpm = motor, speed_rpm
        self._lone: CheckedRecording | None = None

    @classmethod
    def of(
        cls, recording: Recording, motor: Motor | None = None, speed_rpm: float | None = None
    ) -> "Windows":
        """The nameplate and the entered speed default to those that the recording carries."""
        speed_rpm = recording.speed_rpm if speed_rpm is None else speed_rpm
        return cls(Stretch.all_of(recording), motor or recording.motor or Motor(), speed_rpm)

    def checked(self, window: Stretch) -> CheckedRecording:
        checked = self._lone or CheckedRecording(window.recording(), self.motor, self.speed_rpm)
        if len(self.all) == 1:
            self._lone = checked
        return checked


def window_spans(duration_s: float, rate_hz: float) -> list[tuple[float, float]]:
    """Equal windows that cover a contiguous stretch. A fast rate gets shorter ones, to bound memory."""
    longest_s = min(_WINDOW_S, max(_SHORTEST_WINDOW_S, _WINDOW_SAMPLES / rate_hz))
    count = max(1, math.ceil(duration_s / longest_s - 0.25))
    return [(duration_s * index / count, duration_s * (index + 1) / count) for index in range(count)]


def combine(windows: Iterable[WindowVerdict]) -> Diagnosis:
    """A zone is faulty if it was in any window, else suspect if it was in any, else fine if it was in any.

    Evidence is kept only for the windows that may be shown, so memory does not grow with their number.
    """
    light: list[WindowVerdict] = []
    telling: dict[Zone, WindowVerdict] = {}
    started: WindowVerdict | None = None
    for window in windows:
        started = started or (window if window.diagnosis.start else None)
        light.append(WindowVerdict(window.start_s, window.diagnosis.without_evidence()))
        for zone, result in window.diagnosis.zones.items():
            if zone not in telling or _weight(result) > _weight(telling[zone].diagnosis.zones[zone]):
                telling[zone] = window
    if not light:
        raise InputError("it holds no samples")
    if len(light) == 1 and light[0].start_s == 0:
        return telling[Zone.ROTOR].diagnosis
    zones = {zone: _combined(zone, window, light) for zone, window in telling.items()}
    with_lines = [zone for zone, result in zones.items() if any(each.lines for each in result.findings)]
    shown = telling[with_lines[0] if with_lines else Zone.ROTOR]
    for zone, window in telling.items():
        if window is not shown:
            zones[zone] = _marked_as_in(zones[zone], shown.diagnosis.zones[zone])
    stator = telling[Zone.STATOR]
    trace = stator.diagnosis.unbalance
    remarks = Counter(text for window in light for text in window.diagnosis.remarks)
    opening = (
        f"Analysed in {count_of(len(light), 'window')}, never joined. Spectra and figures are of the one "
        f"from {shown.start_s:.0f} s; a time in a remark counts from the start of its window."
    )
    return replace(
        shown.diagnosis,
        duration_s=sum(window.diagnosis.duration_s for window in light),
        zones=zones,
        remarks=(opening, *(text for text, _ in remarks.most_common(_MAX_REMARKS))),
        unbalance=trace and replace(trace, times_s=trace.times_s + stator.start_s),
        vibration=_vibration(telling),
        start=started and started.diagnosis.start,
        start_up=started and started.diagnosis.start_up,
    )


def _vibration(telling: dict[Zone, WindowVerdict]) -> VibrationEvidence | None:
    """Each of its two plots from the window that decided that zone."""
    shaking = telling[Zone.VIBRATION].diagnosis.vibration if Zone.VIBRATION in telling else None
    ringing = telling[Zone.BEARINGS].diagnosis.vibration
    return replace(shaking, envelope=ringing.envelope) if shaking and ringing else shaking or ringing


def _weight(result: ZoneResult) -> tuple[int, int, bool]:
    status = [Status.NOT_JUDGED, Status.FINE, Status.SUSPECT, Status.FAULTY].index(result.status)
    severity = max((list(Severity).index(finding.severity) for finding in result.findings), default=0)
    return status, severity, bool(result.lines or result.indicators)


def _combined(zone: Zone, telling: WindowVerdict, windows: list[WindowVerdict]) -> ZoneResult:
    result = telling.diagnosis.zones[zone]
    alike = [window for window in windows if window.diagnosis.zones[zone].status is result.status]
    if len(alike) == len(windows) and not any(finding.spans_s for finding in result.findings):
        return result
    share = f"in {len(alike)} of {len(windows)} windows"
    cleared = sum(window.diagnosis.zones[zone].status is Status.FINE for window in windows)
    # Among many windows one may pass a limit by chance. A short may really be that brief.
    lone = len(alike) == 1 and cleared >= _FEW_WINDOWS and zone is not Zone.STATOR
    if not result.findings:
        return replace(result, explanation=f"{result.explanation} It is so {share}.")
    if lone and result.findings[0].severity is Severity.SLIGHT:
        explanation = (
            f"Only the window from {duration_text(telling.start_s)} shows {result.findings[0].description}."
        )
        return ZoneResult(zone, Status.SUSPECT, explanation, "Record again to see whether it returns.")
    findings = tuple(replace(finding, spans_s=_spans_s(zone, windows)) for finding in result.findings)
    explanation = f"Found {share}. In the one from {telling.start_s:.0f} s: {result.explanation}"
    return replace(result, explanation=explanation, findings=findings)


def _spans_s(zone: Zone, windows: list[WindowVerdict]) -> tuple[tuple[float, float], ...]:
    """A fault that lasts to the end of one window goes on through those that cannot judge it."""
    spans_s: list[tuple[float, float]] = []
    lasting = False
    for start_s, diagnosis in windows:
        result = diagnosis.zones[zone]
        if not result.findings:
            lasting = lasting and result.status is not Status.FINE
            continue
        for first_s, last_s in result.findings[0].spans_s or ((0.0, diagnosis.duration_s),):
            began_s = spans_s.pop()[0] if lasting and first_s < _EDGE_S else start_s + first_s
            spans_s.append((began_s, start_s + last_s))
            lasting = last_s > diagnosis.duration_s - _EDGE_S
    return tuple(spans_s)


def _marked_as_in(result: ZoneResult, shown: ZoneResult) -> ZoneResult:
    """Marked lines have to be those of the spectra that are shown."""
    lines = shown.findings[0].lines if shown.findings else ()
    return replace(
        result, lines=shown.lines, findings=tuple(replace(each, lines=lines) for each in result.findings)
    )
