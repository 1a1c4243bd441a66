"""The "flatted" form of JSON: one array, in which every string inside an object or list is the index of an element."""

from typing import Any, List, Set

from ..limits import MIB, LimitError, Limits

_VALUE_COST = 16
# Elements are shared, so a few bytes can stand for gigabytes.
_GROWTH = 200


class Flatted:
    def __init__(self, elements: List[Any], stored_size: int, limits: Limits) -> None:
        self._elements = elements
        self._limits = limits
        self._budget = min(MIB + _GROWTH * stored_size, limits.max_document_mib * MIB)
        self._open: Set[int] = set()

    def member(self, name: str) -> Any:
        """One member of the top object, in full."""
        return self._expand(self._elements[0][name])

    def _expand(self, value: Any) -> Any:
        self._budget -= _VALUE_COST
        if self._budget < 0:
            raise ValueError("flatted JSON that expands beyond all proportion to its size")
        if not isinstance(value, str):
            return value
        index = int(value)
        element = self._elements[index]
        if not isinstance(element, (dict, list)):
            self._budget -= len(element) if isinstance(element, str) else 0
            return element
        if index in self._open:
            return "[circular]"
        if len(self._open) >= self._limits.max_depth:
            raise LimitError("JSON nesting", "max_depth", self._limits.max_depth)
        self._open.add(index)
        if isinstance(element, list):
            expanded: Any = list(map(self._expand, element))
        else:
            self._budget -= sum(map(len, element))
            expanded = dict(zip(element, map(self._expand, element.values())))
        self._open.remove(index)
        return expanded
