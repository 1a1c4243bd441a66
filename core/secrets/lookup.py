"""Find any of many known strings in a text, whole or cut short, in one pass."""

import re
from typing import Callable, Dict, Iterable, Iterator, List, Tuple

SHORTEST = 6  # a shorter string is not looked for
_STEM = 4
_FEW_STEMS = 6  # up to here, a plain search for each beats one pattern for all
_COMMONEST_LAST = "9876543210ZQJXKYVWGHBUFMDPLCNORIASTEzqjxk:=\"'(),-/._\\\n\tvywbgfhmupdclrnsioate "
_CUT = re.compile(r"\s?(?:\.\.\.|\u2026)\s?")
_LONGEST_PIECE = 400


class Lookup:
    """Each string is sought by a stem that starts with its rarest character, so most of a text is skipped."""

    def __init__(self, strings: Iterable[str], stem_at: Callable[[str], int] = lambda string: _rarest(string)) -> None:
        self._by_stem: Dict[str, List[Tuple[int, str]]] = {}
        for string in strings:
            at = stem_at(string)
            self._by_stem.setdefault(string[at : at + _STEM], []).append((at, string))
        self._stems = re.compile(_trie(sorted(self._by_stem))) if len(self._by_stem) > _FEW_STEMS else None

    def whole(self, text: str) -> List[Tuple[int, str]]:
        """Each start of one of the strings, and that string."""
        return [(start, string) for start, string in self.candidates(text) if text.startswith(string, start)]

    def candidates(self, text: str) -> Iterator[Tuple[int, str]]:
        for place in self._places(text):
            for at, string in self._by_stem[text[place : place + _STEM]]:
                if at <= place:
                    yield place - at, string

    def _places(self, text: str) -> Iterator[int]:
        if self._stems:
            match = self._stems.search(text)
            while match:
                yield match.start()
                match = self._stems.search(text, match.start() + 1)
            return
        for stem in self._by_stem:
            place = text.find(stem)
            while place >= 0:
                yield place
                place = text.find(stem, place + 1)


class Pieces:
    """Finds the start of a string where a text ends or has an ellipsis, and its end where the text goes on."""

    def __init__(self, strings: List[str]) -> None:
        self._heads = Lookup(strings, lambda string: 0)
        self._tails = Lookup((string[::-1] for string in strings), lambda string: 0)

    def within(self, text: str) -> Iterator[Tuple[int, int, str]]:
        """Each piece's start and end, and the string that it is of."""
        cuts = [cut.span() for cut in _CUT.finditer(text)] if "..." in text or "\u2026" in text else []
        for end, start in [(len(text), 0), *cuts]:
            for length, string in _ending(self._heads, text[max(0, end - _LONGEST_PIECE) : end]):
                yield end - length, end, string
            for length, string in _ending(self._tails, text[start : start + _LONGEST_PIECE][::-1]):
                yield start, start + length, string[::-1]


def _ending(strings: Lookup, text: str) -> Iterator[Tuple[int, str]]:
    for start, string in strings.candidates(text):
        if SHORTEST <= len(text) - start < len(string) and string.startswith(text[start:]):
            yield len(text) - start, string


def _rarest(string: str) -> int:
    # From the end, since the keys of one provider start alike.
    places = range(len(string) - _STEM, max(-1, len(string) - 64), -1)
    return min(places, key=lambda at: _COMMONEST_LAST.find(string[at]) if string[at] in _COMMONEST_LAST else 10)


def _trie(stems: List[str]) -> str:
    """A pattern for any of these strings of one length, which tests each character once."""
    if len(stems) == 1:
        return re.escape(stems[0])
    rests: Dict[str, List[str]] = {}
    for stem in stems:
        rests.setdefault(stem[0], []).append(stem[1:])
    return "(?:" + "|".join(re.escape(first) + _trie(rest) for first, rest in rests.items()) + ")"
