"""Whether a value that stands under a telling name could be a real one."""

import re

_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_VOWEL = re.compile("[aeiouyAEIOUY]")


def is_generated(value: str) -> bool:
    """Whether it mixes kinds of characters and is mostly not words, unlike code, a path or a label."""
    if len(value) < 8 or value in (value.lower(), value.upper()):
        return False
    return sum(len(word) for word in _WORD.findall(value) if _VOWEL.search(word)) * 2 < len(value)
