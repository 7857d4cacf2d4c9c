"""What a diagnosis rests on, as plain data for plots."""

from enum import StrEnum

from msgspec import Struct

from benchgui.domain import FloatArray
from benchgui.signals.vibration import EnvelopeSpectrum


class EvidenceView(StrEnum):
    """The spectra that a diagnosis may hold."""

    SIDEBANDS = "sidebands"
    """The current near the supply line, with that line and its wander taken out."""
    CURRENT = "current"
    """The current over the whole band."""
    ROTOR = "rotor"
    """The cage's asymmetry against the slip angle, with load and supply taken out."""
    TORQUE = "torque"
    """The ripple of the air-gap torque."""


class EvidenceSpectrum(Struct, frozen=True, eq=False):
    reference: str
    """What 0 dB is, such as "the fundamental"."""
    frequencies_hz: FloatArray
    levels_db: FloatArray


class MarkedLine(Struct, frozen=True):
    view: EvidenceView
    label: str
    frequency_hz: float
    """On the axis of that view's spectrum."""
    level_db: float
    noise_floor_db: float
    threshold_db: float | None = None
    """None for a line that is shown but not judged."""


class UnbalanceTrace(Struct, frozen=True, eq=False):
    """The negative-sequence current that the stator is judged on, in per cent of the positive."""

    title: str
    times_s: FloatArray
    percent: FloatArray
    threshold_percent: float | None = None


class EnvelopeEvidence(Struct, frozen=True, kw_only=True, eq=False):
    """An accelerometer's envelope spectrum, at the record's mean speed."""

    channel: str
    spectrum: EnvelopeSpectrum
    shaft_hz: float
    end: str | None
    """Of the bearing that fits the impacts, or else of the first that is known."""
    defect_orders: dict[str, float]
    """Of that bearing."""
    impacts_hz: float | None
    part: str | None


class VibrationEvidence(Struct, frozen=True, kw_only=True, eq=False):
    channel: str
    frequencies_hz: FloatArray
    velocities_mm_s: FloatArray
    overall_mm_s: float
    boundaries_mm_s: tuple[float, float, float]
    """Where zones B, C and D of ISO 20816 begin."""
    shaft_hz: float | None
    envelope: EnvelopeEvidence | None


class StartUp(Struct, frozen=True, kw_only=True, eq=False):
    """The spectrogram of a direct start, and the V that a broken bar would draw in it: |1 − 2s|·f."""

    times_s: FloatArray
    frequencies_hz: FloatArray
    levels_db: FloatArray
    """Shape (times, frequencies), in dB re the starting current."""
    trace_times_s: FloatArray
    trace_hz: FloatArray
    trace_source: str
    """Where the speed behind the trace came from."""
    currents_a: FloatArray
    """RMS, at `trace_times_s`, as are the next two. Those need a voltage and the poles."""
    speeds_rpm: FloatArray | None
    torques_nm: FloatArray | None
