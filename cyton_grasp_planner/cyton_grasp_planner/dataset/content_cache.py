"""Gives the same object for messages of the same content.

Whatever is prepared for a robot or a body is cached by that object's identity, so a message that
comes again must not become a new object.
"""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class ContentCache(Generic[T]):
    """Keeps the most recently used objects, up to a count and a size [bytes] of their content."""

    def __init__(self, max_count: int = 256, max_bytes: int = 64 << 20) -> None:
        self._max_count, self._max_bytes = max_count, max_bytes
        self._entries: OrderedDict[bytes, tuple[T, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, facts: object, arrays: Iterable[Any], build: Callable[[], T]) -> T:
        """The object for this content, built now if it is not kept.

        Args:
            facts: The small part of the content, as plain values with a faithful `repr`.
            arrays: The bulky part, as contiguous buffers.
            build: Makes the object. If it raises, nothing is kept.
        """
        views = [memoryview(array) for array in arrays]
        text = repr((facts, [view.nbytes for view in views])).encode()
        digest = hashlib.sha256(text)
        for view in views:
            digest.update(view)
        key, size = digest.digest(), len(text) + sum(view.nbytes for view in views)
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        built = build()
        with self._lock:
            if key not in self._entries:
                self._entries[key] = built, size
                self._bytes += size
            kept = self._entries[key][0]
            while len(self._entries) > 1 and (
                len(self._entries) > self._max_count or self._bytes > self._max_bytes
            ):
                self._bytes -= self._entries.popitem(last=False)[1][1]
            return kept
