"""A series that drops its oldest values as it grows. Adding costs time only for the new values."""

import numpy as np

from benchgui.domain import FloatArray


class Tail:
    """The newest `capacity` columns, in one piece of memory. Columns count from the first ever added."""

    def __init__(self, rows: int, capacity: int) -> None:
        self.count = 0
        self._capacity = capacity
        # Filled now, so that memory does not creep up as the pages are first touched.
        self._store = np.full((rows, capacity + capacity // 4 + 1), np.nan, np.float32)
        self._used = 0

    @property
    def first(self) -> int:
        return max(0, self.count - self._capacity)

    def extend(self, columns: FloatArray) -> None:
        self.count += columns.shape[1]
        columns = columns[:, -self._capacity :]
        added = columns.shape[1]
        if self._used + added > self._store.shape[1]:
            kept = self._capacity - added
            for row in self._store:
                row[:kept] = row[self._used - kept : self._used]
            self._used = kept
        self._store[:, self._used : self._used + added] = columns
        self._used += added

    def between(self, first: int, stop: int) -> FloatArray:
        """A view of what is still held of these columns."""
        first, stop = (min(max(column, self.first), self.count) for column in (first, stop))
        offset = self._used - self.count
        return self._store[:, first + offset : stop + offset]
