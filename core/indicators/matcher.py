"""Find any of many indicators in a text, at a cost that hardly grows with their number.

A token is a run of words and signs, such as a name or a path. Of a text's tokens, a screen keeps a few. Only an
indicator whose words all stand in one of them is then looked for. Tokens that hold none are remembered, as most recur.
"""

import collections
import functools
import ipaddress
import os
import pickle
import re
from typing import Dict, FrozenSet, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from ..outputs import create_private
from . import spellings
from .kinds import ALGORITHMS, Indicator
from .screen import Screen, Sought
from .spellings import DOT, Spelling

Spans = Dict[int, Tuple[int, int]]  # by an indicator's number, where it first stands
_LETTERS, _JOINERS = b"0123456789abcdefghijklmnopqrstuvwxyz", b".-_/\\:[]()"
_AS_TOKENS = bytes(byte if byte in _LETTERS else ord("." if byte in _JOINERS else " ") for byte in range(256))
_MOST_CLEARED, _LONGEST_CLEARED = 200_000, 200
# Apart, since a pattern that starts with one fixed character is sought many times faster.
_ESCAPES = [re.compile(pattern) for pattern in spellings.ESCAPES]
_WILDCARD, _LOST_AFTER_BACKSLASH = re.compile(rb"[a-z0-9]*\*[a-z0-9]*"), re.compile(rb"[nrt]?\Z|u[0-9a-f]{4}")
_IPV4_END = re.compile(rf"\.[\])]?\d{{1,3}}{DOT}\d{{1,3}}{DOT}\d{{1,3}}(?![a-z0-9]|\.\d)".encode())
_IPV4_START = re.compile(rb"\d{1,3}[\[(]?\Z")
_IPV6_SIGN = re.compile(rb":(?::|(?:[0-9a-f]{1,4}:){6})[0-9a-f:]*(?![\w])")
_IPV6_START = re.compile(rb"(?:(?<!\w)|(?<=\\[nrt]))(?:[0-9a-f]{1,4}:){0,6}[0-9a-f]{0,4}\Z")


class Matcher:
    def __init__(self, indicators: Sequence[Indicator]) -> None:
        self.indicators = indicators
        self.algorithms = sorted({ALGORITHMS[len(one.value)] for one in indicators if one.kind == "hash"})
        # By the bits of an address and the bits that a range leaves free, and then by the rest.
        self._networks: Dict[int, Dict[int, Dict[int, List[int]]]] = {32: {}, 128: {}}
        forms = []
        for number, one in enumerate(indicators):
            if one.kind in ("address", "range"):
                self._add_networks(number, one.value)
            else:
                forms += [(number, text, _words_of(text)) for text in spellings.texts(one)]
        counts = collections.Counter(word for _, _, words in forms for word in words)
        # In C:\temp the first letter of a name looks like the end of an escape, and is cut off with it.
        self._vocabulary: Dict[bytes, List[bytes]] = {word: [word] for word in counts}
        for word in counts:
            if word[:1] in b"nrt" and len(word) > 1:
                self._vocabulary.setdefault(word[1:], []).append(word)
        self._sought = frozenset(self._vocabulary)
        self._by_rarest_word: Dict[bytes, List[Tuple[int, str, FrozenSet[bytes]]]] = {}
        for form in forms:
            rarest = min(form[2], key=lambda word: (counts[word], -len(word)), default=b"")
            self._by_rarest_word.setdefault(rarest, []).append(form)
        self._screen = Screen(
            Sought(_longest_piece(text), words, indicators[number].version.encode("utf-8", "replace"))
            for number, text, words in forms
        )
        self._cleared: Set[bytes] = set()
        self._spellings: Dict[Tuple[int, str], Spelling] = {}

    def _add_networks(self, number: int, value: str) -> None:
        for network in map(ipaddress.ip_network, value.split()):
            free = network.max_prefixlen - network.prefixlen
            by_prefix = self._networks[network.max_prefixlen].setdefault(free, {})
            by_prefix.setdefault(int(network.network_address) >> free, []).append(number)

    def find(self, data: bytes, start: int = 0, end: Optional[int] = None) -> Spans:
        """The indicators that begin between `start` and `end`. What lies around those still decides a boundary."""
        lowered, end = data.lower(), len(data) if end is None else end
        spans: Spans = {}
        for number, spelling in self._candidates(lowered):
            span = spelling.first_in(lowered, start, end)
            if span:
                spans.setdefault(number, span)
        for bits, addresses in ((32, _ipv4), (128, _ipv6)):
            for address, span in addresses(lowered) if self._networks[bits] else ():
                for free, by_prefix in self._networks[bits].items():
                    for number in by_prefix.get(address >> free, ()):
                        if start <= span[0] < end and spellings.starts_here("address", lowered, span[0]):
                            spans.setdefault(number, span)
        return spans

    def _candidates(self, lowered: bytes) -> Iterator[Tuple[int, Spelling]]:
        if len(self._cleared) > _MOST_CLEARED:
            self._cleared.clear()
        forms: Set[Tuple[int, str]] = {form[:2] for form in self._by_rarest_word.get(b"", ())}
        for token in set(_tokens(self._screen.kept(lowered)) if self._sought else ()) - self._cleared:
            met = self._sought.intersection(token.split(b"."))
            fitting = self._forms_within(met) if met else ()
            if fitting:
                forms.update(fitting)
            elif len(token) <= _LONGEST_CLEARED:
                self._cleared.add(token)
        for form in sorted(forms):
            if form not in self._spellings:
                self._spellings[form] = Spelling(self.indicators[form[0]], form[1])
            yield form[0], self._spellings[form]

    def _forms_within(self, met: FrozenSet[bytes]) -> List[Tuple[int, str]]:
        present = {word for one in met for word in self._vocabulary[one]}
        return [form[:2] for word in present for form in self._by_rarest_word.get(word, ()) if form[2] <= present]


class Stored(NamedTuple):
    """A matcher by its file. It goes with every task to the workers, and each of them reads the file once."""

    path: str

    def load(self) -> Matcher:
        return _load(self.path)

    def find(self, data: bytes, start: int, end: int) -> Spans:
        return _load(self.path).find(data, start, end)


def store(indicators: Sequence[Indicator], work_dir: str) -> Stored:
    stored = Stored(os.path.join(work_dir, "indicators"))
    with create_private(stored.path) as file:
        pickle.dump(indicators, file)
    return stored


@functools.lru_cache(maxsize=1)
def _load(path: str) -> Matcher:
    with open(path, "rb") as file:
        return Matcher(pickle.load(file))  # pickled by this run; never evidence


def _tokens(lowered: bytes) -> List[bytes]:
    """Each is words with dots between them."""
    for escape in _ESCAPES:
        lowered = escape.sub(b".", lowered)
    return lowered.translate(_AS_TOKENS).split()


def _longest_piece(text: str) -> bytes:
    return max(text.encode("utf-8", "replace").split(b" "), key=len)


def _words_of(text: str) -> FrozenSet[bytes]:
    """Those of its longest token, which one token of a text must have. A word beside a wildcard may be longer there."""
    tokens = _tokens(_WILDCARD.sub(b" ", _longest_piece(text)))
    words = max(tokens, key=len, default=b"").split(b".")
    return frozenset(word for word in words if not _LOST_AFTER_BACKSLASH.match(word))


def _ipv4(lowered: bytes) -> Iterator[Tuple[int, Tuple[int, int]]]:
    for rest in _IPV4_END.finditer(lowered):
        first = _IPV4_START.search(lowered, max(0, rest.start() - 4), rest.start())
        if not first:
            continue
        at = first.start()
        while at < rest.start() - 1 and not spellings.starts_here("address", lowered, at):
            at += 1  # the digits of an escape such as %20
        parts = [int(part) for part in re.findall(rb"\d+", lowered[at : rest.end()])]
        if len(parts) == 4 and max(parts) < 256:
            yield int.from_bytes(bytes(parts), "big"), (at, rest.end())


def _ipv6(lowered: bytes) -> Iterator[Tuple[int, Tuple[int, int]]]:
    for rest in _IPV6_SIGN.finditer(lowered):
        first = _IPV6_START.search(lowered, max(0, rest.start() - 40), rest.start())
        written = re.sub(rb"(?<!:):\Z", b"", lowered[first.start() : rest.end()]) if first else b""
        if first and written != b"::":
            try:
                yield int(ipaddress.IPv6Address(written.decode())), (first.start(), first.start() + len(written))
            except ValueError:
                continue
