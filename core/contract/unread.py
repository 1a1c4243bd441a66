"""Finding conversation that lies under a name which the parser does not know."""

import itertools
import re
from typing import AbstractSet, Any, Callable, Iterable, Iterator, Tuple

from ..formats.strict_json import maybe_json

# What lies below these is a tool's own business, and reaches the timeline whole.
_ARGUMENTS = frozenset(("input", "args", "arguments", "parameters", "params", "rawInput", "toolInput", "tool_input"))
_NAMES_A_TOOL = ("name", "tool", "toolName", "tool_name", "toolId")
_SAYS_WHO = ("role", "speaker", "sender", "author")
_HAS_WORDS = re.compile(r"[^\W\d_]\S{0,40} [^\W\d_]").search
# Words about a thing, which no parser takes for what was said.
_IS_LABEL = re.compile(r"(?i)(?:description|title|summary|label|name|path|directory|cwd)\Z").search
_LONGEST_JSON = 1 << 20
_MOST_VALUES = 2000
_FIRST_ITEMS = 10
_START = 60

Test = Callable[[Any], bool]


def under_new_names(record: Any, known: AbstractSet[str], is_wanted: Test) -> Iterator[str]:
    """The names that are not `known`, below which a value `is_wanted`."""
    found = itertools.islice(_values(record, known, ""), _MOST_VALUES)
    return iter(dict.fromkeys(name for name, value in found if name and is_wanted(value)))


def _values(value: Any, known: AbstractSet[str], new_name: str) -> Iterator[Tuple[str, Any]]:
    """Each value at any depth, after the outermost unknown name above it."""
    if isinstance(value, bytes) and len(value) < _LONGEST_JSON:
        value = value.decode("utf-8", "replace")
    if isinstance(value, str) and len(value) < _LONGEST_JSON:
        value = maybe_json(value)
    yield new_name, value
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from _values(item, known, new_name)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name not in _ARGUMENTS and not _IS_LABEL(str(name)):
                is_new = isinstance(name, str) and name not in known and name.isidentifier()
                yield from _values(item, known, new_name or (name if is_new else ""))


def is_prose_besides(shown: Iterable[str]) -> Test:
    """For words that are not among the `shown` texts."""

    def is_wanted(value: Any) -> bool:
        start = value.strip()[:_START].partition("\n")[0] if isinstance(value, str) else ""
        return bool(_HAS_WORDS(start)) and not any(start in text for text in shown)

    return is_wanted


def is_call(value: Any) -> bool:
    if not isinstance(value, dict) or _ARGUMENTS.isdisjoint(value):
        return False
    return any(isinstance(value.get(name), str) for name in _NAMES_A_TOOL)


def is_messages(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and any(isinstance(first.get(name), str) for name in _SAYS_WHO)


def is_familiar_list(known: AbstractSet[str], is_prose: Test) -> Test:
    """For a list of objects that the parser would understand, had it found them."""

    def is_wanted(value: Any) -> bool:
        objects = [item for item in value[:_FIRST_ITEMS] if isinstance(item, dict)] if isinstance(value, list) else []
        return any(
            len(known & item.keys()) >= max(2, len(item) / 2)
            and any(under_new_names({"_": item}, frozenset(), is_prose))
            for item in objects
        )

    return is_wanted
