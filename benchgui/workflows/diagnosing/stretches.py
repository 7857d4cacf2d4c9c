"""One verdict on samples that are long, or in several stretches, with the windows spread over the cores."""

from collections.abc import Iterator

from benchgui.diagnosis import Baseline, Diagnosis
from benchgui.diagnosis.engine import TimedWindow, decide
from benchgui.diagnosis.observing import observe
from benchgui.diagnosis.windows import Stretch, Windows
from benchgui.domain import Progress
from benchgui.workflows.batches import in_order

_SAMPLES_IN_HAND = 2**22  # A channel, over all the windows being worked on.


def diagnose_windows(windows: Windows, baseline: Baseline, progress: Progress) -> Diagnosis:
    return decide(observe_windows(windows, baseline, progress), baseline)


def observe_windows(windows: Windows, baseline: Baseline | None, progress: Progress) -> Iterator[TimedWindow]:
    """`baseline` is as for `observe`."""

    def observed(window: Stretch, progress: Progress) -> TimedWindow:
        return window.start_s, observe(windows.checked(window), baseline)

    longest = max([1, *(round(each.duration_s * each.rate_hz) for each in windows.all)])
    return in_order(observed, windows.all, progress, "Diagnosing", _SAMPLES_IN_HAND // longest)
