"""Cut a text down to the few stretches that could hold an indicator, without looking at each of its words.

Nearly every indicator has an anchor: a word after a sign, such as `.com`. A long list shares few of them, and a pattern
that starts with one fixed sign is sought very fast. A hash has no anchor, and is found as a run of digits.
"""

import collections
import itertools
import re
from typing import FrozenSet, Iterable, Iterator, List, NamedTuple, Pattern, Set, Tuple

_ANCHOR = re.compile(rb"([./_-])([a-z0-9]+)(?![a-z0-9*])")
# Each way in which spellings.py lets a text write a sign.
_WRITTEN = {b".": [rb"\.[\])]?"], b"/": [b"/", rb"\\", b"%2f"], b"-": [b"-", b"_"], b"_": [b"-", b"_"]}
_MINOR = re.compile(rb"\d{1,20}\.([a-z0-9]+)")
_NAME_BEFORE_MINOR = 200  # more than spellings.py lets stand between a name and its version
_HASH = re.compile(rb"[0-9a-f]{32,}")
_AS_ZEROS = bytes(ord("0" if byte in b"0123456789abcdef" else " ") for byte in range(256))
_ZEROS = re.compile(b"0" * 32)
_MOST_PLAIN = 16  # each costs a pass over the text


class Sought(NamedTuple):
    """One form of an indicator."""

    piece: bytes  # of its text, without spaces
    words: FrozenSet[bytes]  # that a text must have in that piece
    version: bytes


class Screen:
    def __init__(self, forms: Iterable[Sought]) -> None:
        choices: List[List[Tuple[bytes, bytes]]] = []
        minors: Set[bytes] = set()  # a version is a better anchor than any word of a package's name
        plain: Set[bytes] = set()  # of forms without an anchor; sought wherever they stand
        self._has_hashes = False
        for piece, words, version in forms:
            anchors, minor = _ANCHOR.findall(piece), _MINOR.match(version)
            if minor:
                minors.add(minor.group(1))
            elif anchors:
                choices.append(anchors)
            elif _HASH.fullmatch(piece):
                self._has_hashes = True
            elif words:
                plain.add(max(words, key=len))
        self._keeps_all = len(plain) > _MOST_PLAIN
        # Each with how far before its match the indicator may end.
        self._patterns = [(pattern, 0) for pattern in _anchor_patterns(choices)]
        self._patterns += [(_after(rb"\.", minors), _NAME_BEFORE_MINOR)] if minors else []
        self._patterns += [] if self._keeps_all else [(re.compile(word), 0) for word in plain]

    def kept(self, lowered: bytes) -> bytes:
        if self._keeps_all:
            return lowered
        stretches: Set[bytes] = set()
        for pattern, reach in self._patterns:
            stretches.update(_stretches(pattern, lowered, lowered, reach))
        zeros = lowered.translate(_AS_ZEROS) if self._has_hashes else b""
        if _ZEROS.pattern in zeros:  # which is many times faster than the pattern
            stretches.update(_stretches(_ZEROS, zeros, lowered, 0))
        return b" ".join(stretches)


def _anchor_patterns(choices: List[List[Tuple[bytes, bytes]]]) -> Iterator[Pattern[bytes]]:
    """Of each form's anchors, the one that most others have too."""
    counts = collections.Counter(itertools.chain.from_iterable(choices))
    by_sign = collections.defaultdict(set)
    for anchors in choices:
        sign, word = max(anchors, key=lambda anchor: (counts[anchor], len(anchor[1])))
        for written in _WRITTEN[sign]:
            by_sign[written].add(word)
    return itertools.starmap(_after, by_sign.items())


def _after(sign: bytes, words: Set[bytes]) -> Pattern[bytes]:
    return re.compile(rb"%b%b(?![a-z0-9])" % (sign, _any_of(sorted(words))))


def _any_of(words: List[bytes], depth: int = 3) -> bytes:
    """A pattern for sorted words. It branches by their first letters, since alternatives are tried one by one."""
    if len(words) == 1 or not depth:
        return b"(?:%b)" % b"|".join(words)
    groups = itertools.groupby(words, lambda word: word[:1])
    return b"(?:%b)" % b"|".join(first + _any_of([word[1:] for word in own], depth - 1) for first, own in groups)


def _stretches(pattern: Pattern[bytes], searched: bytes, lowered: bytes, reach: int) -> Iterator[bytes]:
    """From the space before each match to the space after it."""
    found = pattern.search(searched)
    while found:
        end = lowered.find(b" ", found.end())
        end = len(lowered) if end < 0 else end
        yield lowered[lowered.rfind(b" ", 0, max(0, found.start() - reach)) + 1 : end]
        found = pattern.search(searched, end)
