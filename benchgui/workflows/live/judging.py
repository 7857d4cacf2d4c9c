"""Live checks of the running motor: its wiring, its health, and a trained model's prediction."""

from collections import deque
from typing import TYPE_CHECKING

from benchgui.domain import Calibration, Correction, InputError, Motor, Recording
from benchgui.workflows.live.history import History

if TYPE_CHECKING:
    from benchgui.diagnosis import Diagnosis
    from benchgui.diagnosis.wiring import Wiring
    from benchgui.workflows.study import Answer, Model

VERDICT_S = 16.0
_MIN_VERDICT_S = 2.0
_WIRING_S = 1.0
_TRAIL_LENGTH = 30


def rolling_verdict(history: History, calibration: Calibration, motor: Motor) -> "Diagnosis":
    from benchgui.diagnosis import diagnose

    return diagnose(_steady(history, calibration, VERDICT_S, _MIN_VERDICT_S), motor)


def wiring_problem(history: History, calibration: Calibration, motor: Motor) -> "Wiring | None":
    """Return the wiring check only if two seconds in a row agree on it.

    This keeps a motor start, or a probe being moved, from suggesting a correction.
    """
    from benchgui.diagnosis.wiring import check_wiring

    recording = history.latest(2 * _WIRING_S, calibration, since_change=True)
    middle_s = recording.duration_s - _WIRING_S
    if not history.stream.continuous:
        pieces = [recording]
    elif middle_s >= _WIRING_S / 2:
        pieces = [recording.span(0, middle_s), recording.span(middle_s, recording.duration_s)]
    else:
        raise InputError("too few samples to check the wiring")
    checks = [check_wiring(piece, motor) for piece in pieces]
    agreed = len(set(map(remedies, checks))) == 1
    return checks[-1] if agreed and all(check.readings or check.suspects for check in checks) else None


def remedies(wiring: "Wiring") -> frozenset[tuple[Correction, ...]]:
    """Return a key for comparing wiring problems. It omits texts and factors, which vary with noise."""
    return frozenset(
        tuple(Correction(each.action, each.roles) for each in reading.corrections)
        for reading in wiring.readings
    )


class ModelFollower:
    """Applies a model again and again, and gives its last answers, oldest first."""

    def __init__(self, model: "Model") -> None:
        self._model = model
        self._trail: deque[Answer] = deque(maxlen=_TRAIL_LENGTH)

    def __call__(self, history: History, calibration: Calibration) -> "tuple[Answer, ...]":
        needed_s = self._model.card.needed_s
        # Add a margin, so that rounding to whole samples cannot make the recording too short.
        self._trail.append(
            self._model.answer(_steady(history, calibration, needed_s + 0.01, needed_s - 0.01))
        )
        return tuple(self._trail)


def _steady(history: History, calibration: Calibration, seconds: float, least_s: float) -> Recording:
    recording = history.latest(seconds, calibration, since_change=True)
    if recording.duration_s < least_s and history.stream.continuous:
        raise InputError(f"Listening: {int(recording.duration_s)} s of {least_s:.0f} s so far.")
    return recording
