"""The patterns by which parsers name their files."""

import functools
import re
from typing import Pattern, Sequence, Tuple, Union

_PIECES = re.compile(r"\*\*/|\*\*|\*|\?|\[!?[^\]]+\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def as_tuple(patterns: Union[str, Sequence[str]]) -> Tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else tuple(patterns)


@functools.lru_cache(maxsize=1024)
def compile_patterns(patterns: Tuple[str, ...]) -> Pattern[str]:
    """A regular expression to `search` in a relative path."""
    choices = [
        ("^" if pattern.startswith("/") else "(?:^|/)") + _translate(pattern.lstrip("/")) for pattern in patterns
    ]
    return re.compile("(?:" + "|".join(choices) + r")\Z" if choices else "(?!)", re.IGNORECASE | re.DOTALL)


def matches(patterns: Union[str, Sequence[str]], relative: str) -> bool:
    return compile_patterns(as_tuple(patterns)).search(relative) is not None


def _translate(pattern: str) -> str:
    return "".join(_WILDCARDS.get(piece) or _literal(piece) for piece in _PIECES.findall(pattern))


def _literal(piece: str) -> str:
    return re.escape(piece) if len(piece) == 1 else piece.replace("[!", "[^/", 1)
