"""Garbage collection on the GUI thread only.

Python collects in whichever thread allocates, and destroying a Qt object in a worker crashes the program.
"""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

_INTERVAL_MS = 250
_MODULES_OF_A_LIBRARY = 20
_MOST_OLD_OBJECTS = 15_000  # A full collection takes up to 2 µs for each.


class GarbageCollector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_INTERVAL_MS)
        self._module_count = 0
        self.timeout.connect(self._collect)
        gc.disable()
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) > self._module_count + _MODULES_OF_A_LIBRARY:
            # A library's objects live for good, and visiting them all takes a tenth of a second.
            self._module_count = len(sys.modules)
            gc.freeze()
        counts, limits = gc.get_count(), gc.get_threshold()
        due = [generation for generation in range(3) if counts[generation] > limits[generation]]
        if not due:
            return
        gc.collect(max(due))
        if max(due) > 0 and len(gc.get_objects(2)) > _MOST_OLD_OBJECTS:
            # Sessions and cached curves. Set aside, they are still freed when their last reference goes.
            gc.collect()
            gc.freeze()
