"""Park's vector and the phasors, from one second of a source."""

import math
from dataclasses import dataclass

import numpy as np

from benchgui.domain import ELECTRICAL, Recording
from benchgui.signals.meters import Meters, read_meters
from benchgui.signals.series import ComplexArray
from benchgui.signals.three_phase import phase_currents, space_vector
from benchgui.workflows.analysis.signals import processed_blocks, signals_of
from benchgui.workflows.analysis.sources import ViewSource
from benchgui.workflows.analysis.views import Span, VectorsView

# A whole swing of the usual sidebands, which then show as the ring's thickness.
PARK_S = 1.0
_MAX_PARK_POINTS = 4000


@dataclass(frozen=True, eq=False)
class Vectors:
    meters: Meters
    park_a: ComplexArray | None
    """None with fewer than two currents."""
    span_s: Span


def vectors_of(source: ViewSource, view: VectorsView, span_s: Span) -> Vectors:
    """From the middle of the span."""
    signals = [signal for signal in signals_of(source.channels).values() if signal.role in ELECTRICAL]
    span_s = source.middle(span_s, PARK_S)
    if not signals:
        return Vectors(Meters(), None, span_s)
    blocks = processed_blocks(source, signals, view, span_s)
    samples = np.concatenate([np.array(values)[:, block.wanted] for block, values in blocks], axis=1)
    channels = tuple(source.channels[signal.rows[0]] for signal in signals)
    recording = Recording(source.rate_hz, channels, samples)
    currents = phase_currents(recording)
    stride = math.ceil(recording.sample_count / _MAX_PARK_POINTS)
    return Vectors(
        read_meters(recording), None if currents is None else space_vector(currents[:, ::stride]), span_s
    )
