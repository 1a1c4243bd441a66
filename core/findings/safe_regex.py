"""Regular expressions that hostile text cannot make slow: a check of their shape, and a search in windows."""

import importlib
import re
import sys
from typing import Any, FrozenSet, Match, Optional, Pattern, Sequence, Tuple

WINDOW = 2000  # characters searched at once, so that even `.*` costs time in proportion to the text
_STEP = WINDOW // 2
_NEAR = 200
_MOST_WAYS = 20000  # in which a pattern may try to match at one place
_ANY = frozenset(range(256))  # 255 stands for every character above it too
_NONE: FrozenSet[int] = frozenset()
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}

Cost = Tuple[int, FrozenSet[int]]  # the ways to match, and the characters that a match can start with


def search(pattern: Pattern[str], text: str) -> Optional[Match[str]]:
    """Like `pattern.search`, for matches of up to half a window."""
    start = 0
    while start + WINDOW < len(text):
        match = _in_window(pattern, text, start, start + WINDOW)
        if match:
            return match
        start += _STEP
    return pattern.search(text, start)


def search_near(pattern: Pattern[str], text: str, lowered: str, literals: Sequence[str]) -> Optional[Match[str]]:
    """Search only around the places where one of the literals stands in `lowered`."""
    for literal in literals:
        at = lowered.find(literal)
        while at >= 0:
            match = _in_window(pattern, text, max(0, at - _NEAR), at + 2 * _NEAR)
            if match:
                return match
            at = lowered.find(literal, at + _NEAR)
    return None


def _in_window(pattern: Pattern[str], text: str, start: int, end: int) -> Optional[Match[str]]:
    match = pattern.search(text, start, end)
    if match and match.end() == end:  # `$` and `\b` take the window's edge for the end
        return pattern.match(text, match.start(), end + WINDOW)
    return match


def check(source: str) -> None:
    """Raise ValueError, with the reason, for a pattern that is invalid or could backtrack badly."""
    parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
    try:
        re.compile(source)
        ways, _ = _sequence(parser.parse(source), _NONE)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"is not a regular expression: {error}") from error
    if ways > _MOST_WAYS:
        raise ValueError(
            "could backtrack badly: bound its repeats, as in .{0,80}, do not nest them, or split it into a list"
        )


def _sequence(items: Sequence[Any], follow: FrozenSet[int]) -> Cost:
    ways = 1
    for operator, argument in reversed(list(items)):
        more, follow = _item(str(operator), argument, follow)
        ways = min(ways * more, _MOST_WAYS + 1)
    return ways, follow


def _item(operator: str, argument: Any, follow: FrozenSet[int]) -> Cost:
    if operator.startswith("GROUPREF"):
        raise ValueError("could backtrack badly: back references are not allowed")
    if operator.endswith("_REPEAT"):
        return _repeat(argument[0], argument[1], argument[2], follow)
    if operator == "SUBPATTERN":
        return _sequence(argument[-1], follow)
    if operator == "ATOMIC_GROUP":
        return _sequence(argument, follow)
    if operator == "BRANCH":
        costs = [_sequence(branch, follow) for branch in argument[1]]
        starts = _NONE.union(*(first for _, first in costs))
        shared = [sum(ways for ways, first in costs if char in first) for char in starts]
        return max(shared + [ways for ways, _ in costs]), starts
    if operator.startswith("ASSERT"):
        return _sequence(argument[1], _ANY)[0], follow or _ANY
    if operator in ("AT", "FAILURE"):
        return 1, follow or (frozenset((10,)) if "END" in str(argument) else _ANY)
    return 1, _characters(operator, argument)


def _repeat(least: int, most: int, body: Sequence[Any], follow: FrozenSet[int]) -> Cost:
    most = min(most, WINDOW)
    first = _sequence(body, _NONE)[1]
    ways, starts = _sequence(body, follow | first if most > 1 else follow)
    # Where the next character decides between going round again and going on, there is nothing to retry.
    stops = max(most - least, 0) + 1 if first & follow else 1
    return ways ** min(most, 20) * stops, starts | follow if least == 0 else starts


def _characters(operator: str, argument: Any) -> FrozenSet[int]:
    """A superset of what one item matches, in either case."""
    if operator == "LITERAL":
        return _either_case(argument, argument)
    if operator == "RANGE":
        return _either_case(*argument)
    if operator == "NOT_LITERAL":
        return _ANY - {argument} | {255}
    if operator == "CATEGORY":
        name = str(argument)
        test = re.compile(_CATEGORIES[name.rpartition("_")[2]])
        members = frozenset(code for code in range(255) if bool(test.match(chr(code))) != ("NOT" in name))
        return members if name == "CATEGORY_SPACE" else members | {255}
    if operator == "IN":
        parts = [_characters(str(kind), part) for kind, part in argument if str(kind) != "NEGATE"]
        members = _NONE.union(*parts)
        return members if len(parts) == len(argument) else _ANY - members | {255}
    return _ANY


def _either_case(low: int, high: int) -> FrozenSet[int]:
    codes = range(min(low, 255), min(high, 255) + 1)
    return frozenset(codes).union(ord(chr(code).swapcase()) for code in codes if code < 128)
