"""A recording after the quality and wiring checks. Verdicts, measurements and curves all start from it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from benchgui.diagnosis.quality import Quality, check_quality
from benchgui.diagnosis.quality.check import without
from benchgui.diagnosis.wiring.check import Wiring, wiring_of
from benchgui.domain import Motor, Recording, Role
from benchgui.signals.cycles import Span
from benchgui.signals.lazy import lazy
from benchgui.signals.measurements import Measurements


class CheckedRecording:
    """Of one contiguous stretch. Each check and each measurement is made once, when first asked for."""

    def __init__(self, recording: Recording, motor: Motor, speed_rpm: float | None) -> None:
        self.recording, self.motor, self.speed_rpm = recording, motor, speed_rpm
        self._measured: dict[tuple[Span, frozenset[Role]], Measurements] = {}

    @lazy
    def quality(self) -> Quality | None:
        """None without a current. Its samples are in single precision, which halves the work on them."""
        if not self.recording.current_roles:
            return None
        with np.errstate(over="ignore"):  # A mark for "over range" may become infinite, which it stands for.
            single = self.recording.samples.astype(np.float32, copy=False)
        return check_quality(replace(self.recording, samples=single), self.motor)

    @lazy
    def wiring(self) -> Wiring:
        return wiring_of(self.quality, self.motor) if self.quality else Wiring()

    def measured(self, span_s: Span, excluded: Collection[Role] = ()) -> Measurements:
        """Of a running or steady stretch of `quality`. Raises `InputError` if the supply is lost in it."""
        quality = self.quality
        assert quality and quality.mended
        key = span_s, frozenset(excluded).difference(quality.dropped)
        if key not in self._measured:
            self._measured[key] = Measurements(
                without(quality.mended.span(*span_s), key[1]),
                self.motor,
                self.speed_rpm,
                quality.supply_hz if span_s == quality.span_s else None,
                span_s in quality.steady_s,
            )
        return self._measured[key]
