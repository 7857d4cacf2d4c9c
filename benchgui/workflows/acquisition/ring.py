"""The latest samples, for the display and the pre-trigger. Readers never hold up the one writer."""

from dataclasses import dataclass

import numpy as np

from benchgui.instruments import Block, RawArray, Stream

RING_S = 64.0
_MAX_VALUES = 2**25


@dataclass(frozen=True, eq=False)
class Fresh:
    """Contiguous raw samples. `first` and `cursor` count every sample since the source was opened."""

    stream: Stream
    raw: RawArray
    """Shape (inputs, samples), the reader's own copy; it has no samples when nothing is new."""
    first: int
    continues: bool
    """Whether these samples follow the reader's last ones without a gap. If not, it must start again."""

    @property
    def cursor(self) -> int:
        """To pass to the next call."""
        return self.first + self.raw.shape[1]


@dataclass(frozen=True, eq=False)
class _State:
    stream: Stream
    store: RawArray
    stretch_start: int
    count: int


class Ring:
    """A ring buffer of the samples since the last gap, so that no read spans a gap."""

    def __init__(self, stream: Stream) -> None:
        self._state = _State(stream, _store_for(stream), 0, 0)
        self._writing_up_to = 0

    @property
    def stream(self) -> Stream:
        return self._state.stream

    @property
    def count(self) -> int:
        """The number of samples per channel that have arrived so far."""
        return self._state.count

    @property
    def capacity_s(self) -> float:
        return self._state.store.shape[1] / self.stream.rate_hz

    @property
    def held_s(self) -> float:
        """The seconds of samples in the buffer, since the last gap."""
        state = self._state
        return min(state.count - state.stretch_start, state.store.shape[1]) / state.stream.rate_hz

    def push(self, block: Block) -> None:
        before = self._state
        store = before.store if block.stream.rate_hz == before.stream.rate_hz else _store_for(block.stream)
        count = before.count + block.raw.shape[1]
        kept = block.raw[:, -store.shape[1] :]
        self._writing_up_to = count
        for in_store, in_run in _pieces(count - kept.shape[1], count, store.shape[1]):
            store[:, in_store] = kept[:, in_run]
        stretch_start = before.stretch_start if block.gap_s is None else before.count
        self._state = _State(block.stream, store, stretch_start, count)

    def since(self, cursor: int | None, at_most_s: float = RING_S) -> Fresh:
        """What arrived after `cursor`, or the latest `at_most_s` of it. None asks for all that is held."""
        state = self._state
        capacity = state.store.shape[1]
        longest = min(capacity, round(at_most_s * state.stream.rate_hz))
        first = min(state.count, max(cursor or 0, state.stretch_start, state.count - longest))
        raw = np.empty((len(state.store), state.count - first), np.float32)
        for in_store, in_run in _pieces(first, state.count, capacity):
            raw[:, in_run] = state.store[:, in_store]
        # There is no lock, so drop any samples that the writer overwrote during the copy.
        overwritten = min(raw.shape[1], max(0, self._writing_up_to - capacity - first))
        first += overwritten
        continues = first == cursor and first > state.stretch_start
        return Fresh(state.stream, raw[:, overwritten:], first, continues)


def _store_for(stream: Stream) -> RawArray:
    inputs = len(stream.inputs)
    capacity = max(1, min(round(RING_S * stream.rate_hz), _MAX_VALUES // inputs))
    # Filled now, so that memory does not creep up as the pages are first touched.
    return np.full((inputs, capacity), np.nan, np.float32)


def _pieces(first: int, stop: int, capacity: int) -> list[tuple[slice, slice]]:
    """Return (buffer slice, output slice) for samples `first` to `stop`, before and after the wrap."""
    start = first % capacity
    head = min(stop - first, capacity - start)
    return [(slice(start, start + head), slice(0, head)), (slice(0, stop - first - head), slice(head, None))]
