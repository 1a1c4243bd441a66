"""A list for the page, which has room for only so many items of each."""

from typing import Any, Callable, Dict, Iterable, List

from ..results.saved_rows import Row


class LimitedList:
    """Keeps the first `limit` items in the order of `key`, and counts them all, in bounded memory."""

    def __init__(self, limit: int, key: Callable[[Row], Any] = lambda item: 0) -> None:
        self._limit, self._key = limit, key
        self._items: List[Row] = []
        self._total = 0

    def extend(self, items: Iterable[Row]) -> "LimitedList":
        for item in items:
            self._total += 1
            self._items.append(item)
            if len(self._items) >= 2 * self._limit:
                self._trim()
        return self

    def listed(self) -> Dict[str, Any]:
        self._trim()
        return {"items": self._items, "total": self._total}

    def _trim(self) -> None:
        self._items.sort(key=self._key)
        del self._items[self._limit :]
