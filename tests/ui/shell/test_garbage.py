import gc
import weakref

from benchgui.ui.shell.garbage import GarbageCollector


class Loop:
    def __init__(self):
        self.itself = self


def test_cycles_are_collected_and_a_large_cache_is_not_visited_again(qapp):
    collector = GarbageCollector(qapp)
    collector.timeout.emit()
    loop, cache = weakref.ref(Loop()), []
    for _ in range(40):
        cache += ([] for _ in range(5000))
        collector.timeout.emit()
    visited = len(gc.get_objects())
    collector.deleteLater()
    collector.stop()
    gc.unfreeze()
    assert loop() is None
    assert visited < len(cache) / 2
