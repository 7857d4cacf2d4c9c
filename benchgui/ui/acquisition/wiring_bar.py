"""The bar that reports wiring errors, offers to correct them, and lists the active corrections."""

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QVBoxLayout, QWidget

from benchgui.domain import Correction
from benchgui.ui.acquisition.bench import Bench
from benchgui.ui.widgets.dialogs import Dialog
from benchgui.ui.widgets.fields import button
from benchgui.ui.widgets.notice import Notice
from benchgui.ui.widgets.text import label
from benchgui.workflows.live.judging import remedies, wiring_problem

if TYPE_CHECKING:
    from benchgui.diagnosis.wiring import Wiring, WiringExplanation

_TASK = "wiring"
_EVERY_S = 1.0


class WiringBar(QWidget):
    """Hidden while there is no wiring error and no correction."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self._problem: Wiring | None = None
        self._dismissed: set[object] = set()
        self._undo_stack: list[tuple[Correction, ...]] = []
        self._checked_setup: object = None
        self.question, self.corrected = Notice(), label(tone="muted")
        self.correct, self.dismiss = button("", self._correct), button("&Leave it", self._dismiss_current)
        self.undo = button("&Undo correction", self._undo, "The raw samples were never changed.")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 2, 8, 2)
        for text in (self.question, self.corrected):
            layout.addWidget(text, 1)
        for action in (self.correct, self.dismiss, self.undo):
            layout.addWidget(action)
        bench.connected.connect(self._reset)
        bench.changed.connect(self._watch)
        bench.polled.connect(self._collect)
        self._show()

    def _reset(self) -> None:
        self._dismissed, self._undo_stack = set(), []

    def _watch(self) -> None:
        """Restart the check when the set-up changes, because the old suggestion would now be wrong."""
        bench = self._bench
        checked = (bench.monitor, bench.profile.probes, bench.profile.corrections, bench.motor)
        if checked != self._checked_setup:
            self._checked_setup, self._problem = checked, None
            if bench.monitor:
                bench.monitor.watch(_TASK, partial(wiring_problem, motor=bench.motor), _EVERY_S, slow=True)
            self._show()

    def _collect(self) -> None:
        outcome = self._bench.new_outcome(_TASK)
        if outcome is not None and outcome.error is None:
            problem = outcome.value
            self._problem = None if problem is None or remedies(problem) in self._dismissed else problem
            self._show()

    def _show(self) -> None:
        problem, corrections = self._problem, self._bench.profile.corrections
        readings = problem.readings if problem else ()
        if len(readings) > 1:
            self.question.say("The wiring looks wrong, and the signals can be read in more than one way")
        else:
            self.question.say(*(problem.mistakes if problem else ()))
        self.correct.setText("&Choose…" if len(readings) > 1 else "&Correct it")
        self.correct.setToolTip(", ".join(map(str, readings[0].corrections)) if len(readings) == 1 else "")
        self.correct.setVisible(bool(readings))
        self.dismiss.setVisible(problem is not None)
        self.corrected.setText(f"Wiring corrected: {', '.join(map(str, corrections))}.")
        self.corrected.setVisible(bool(corrections) and problem is None)
        self.undo.setVisible(bool(corrections))
        self.setVisible(problem is not None or bool(corrections))

    def _correct(self) -> None:
        if (problem := self._problem) is None:
            return
        if len(problem.readings) == 1:
            self._apply(problem, problem.readings[0])
            return
        dialog = ExplanationsDialog(problem, self)
        dialog.accepted.connect(lambda: self._apply(problem, problem.readings[dialog.list.currentRow()]))
        dialog.open()

    def _apply(self, problem: "Wiring", reading: "WiringExplanation") -> None:
        if not reading.corrections:
            self._dismiss(problem)
            return
        self._undo_stack.append(self._bench.profile.corrections)
        self._set_corrections(self._undo_stack[-1] + reading.corrections)

    def _undo(self) -> None:
        self._set_corrections(self._undo_stack.pop() if self._undo_stack else ())

    def _set_corrections(self, corrections: tuple[Correction, ...]) -> None:
        self._bench.change(lambda profile: replace(profile, corrections=corrections))

    def _dismiss_current(self) -> None:
        if self._problem:
            self._dismiss(self._problem)

    def _dismiss(self, problem: "Wiring") -> None:
        self._dismissed.add(remedies(problem))
        self._problem = None
        self._show()


class ExplanationsDialog(Dialog):
    def __init__(self, problem: "Wiring", parent: QWidget) -> None:
        super().__init__(parent.window(), "Wiring")
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setSpacing(4)
        self.list.addItems([reading.text for reading in problem.readings])
        self.list.setCurrentRow(0)
        layout = QVBoxLayout(self)
        layout.addWidget(label("The signals fit each of these. Which is true of your bench?"))
        layout.addWidget(self.list)
        layout.addWidget(self.buttons)
        self.add_default_button("OK", self.accept)
        self.resize(560, 320)
