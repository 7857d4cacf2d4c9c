"""One verdict on samples that are long, or in several stretches, with the windows spread over the cores."""

from benchgui.diagnosis import Baseline, Diagnosis
from benchgui.diagnosis.engine import decide
from benchgui.diagnosis.observing import observe
from benchgui.diagnosis.windows import Stretch, Windows, WindowVerdict, combine
from benchgui.domain import Progress
from benchgui.workflows.batches import in_order

_SAMPLES_IN_HAND = 2**22  # A channel, over all the windows being worked on.


def diagnose_windows(windows: Windows, baseline: Baseline, progress: Progress) -> Diagnosis:
    def diagnose(window: Stretch, progress: Progress) -> WindowVerdict:
        return WindowVerdict(window.start_s, decide(observe(windows.checked(window)), baseline))

    longest = max([1, *(round(each.duration_s * each.rate_hz) for each in windows.all)])
    return combine(in_order(diagnose, windows.all, progress, "Diagnosing", _SAMPLES_IN_HAND // longest))
