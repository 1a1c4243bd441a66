"""Find the secrets in a text, and mask or redact them."""

import hashlib
import json
import re
from typing import Callable, Dict, Iterable, Iterator, List, NamedTuple, Optional, Pattern, Set, Tuple
from urllib.parse import quote, unquote

from .by_context import in_context
from .by_shape import Secret, key_lines, private_keys, tokens

_MARKER = re.compile(r"\[REDACTED:([a-z0-9_]{1,40}):([0-9a-f]{12})\]")
_KEY_WORDS = re.compile(rb"P(?:RIVATE KEY|rivate-Lines)")
_PLAIN = re.compile(r"[\w.-]*", re.ASCII)
_PART = "part_of_secret"  # a key's line or a password's other spelling: hidden, but not one more secret to rotate
_SHORTEST_TEXT = 10
_STEM = 6  # known values are looked up by this many first characters, so shorter ones are not looked for
_FEW_VALUES = 32  # up to here, a plain search for each value beats one pattern for all


class Sighting(NamedTuple):
    """A secret without its value."""

    kind: str
    fingerprint: str
    masked: str  # empty where the text was already redacted
    start: int


def scan(text: str) -> List[Secret]:
    """The secrets in a text, in order and without overlaps."""
    if len(text) < _SHORTEST_TEXT:
        return []
    data = text.encode("ascii", "replace")
    found = list(tokens(text, data))
    if _KEY_WORDS.search(data):
        found.extend(private_keys(text))
    found.extend(in_context(text, data.lower()))
    return _without_overlaps(text, found) if found else []


def _without_overlaps(text: str, found: List[Secret]) -> List[Secret]:
    """Of secrets that overlap, keep the earliest, then the longest. Text inside a `[REDACTED:...]` is skipped."""
    markers = [Secret(match.start(), match.end(), "", "") for match in _MARKER.finditer(text)]
    kept: List[Secret] = []
    for secret in sorted(markers + found, key=lambda secret: (secret.start, -secret.end)):
        if not kept or secret.start >= kept[-1].end:
            kept.append(secret)
        elif secret.end > kept[-1].end:
            kept[-1] = kept[-1]._replace(end=secret.end) if kept[-1].kind else kept[-1]
    return [secret for secret in kept if secret.kind]


def fingerprint(value: str) -> str:
    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def _masked(secret: Secret) -> str:
    """Enough to recognise a long token in a provider's console, and nothing of a password or key."""
    if secret.kind == "private_key":
        return "********(private key)"
    if secret.kind.endswith(("password", _PART)) or len(secret.value) < 20:
        return "********"
    return f"{secret.value[:4]}********{secret.value[-4:]}"


def _marker(secret: Secret) -> str:
    return f"[REDACTED:{secret.kind}:{fingerprint(secret.value)}]"


def _replace(text: str, found: Iterable[Secret], stand_in: Callable[[Secret], str]) -> str:
    parts, done = [], 0
    for secret in found:
        parts += [text[done : secret.start], stand_in(secret)]
        done = secret.end
    return "".join(parts) + text[done:] if parts else text


def redact(text: str) -> str:
    """Replace each secret with `[REDACTED:kind:fingerprint]`."""
    return _replace(text, scan(text), _marker)


def mask_text(text: str) -> str:
    """Replace each secret with its masked form. Mask before cutting a text short: half a secret is not found."""
    return _replace(text, scan(text), _masked)


def sightings(text: str, found: List[Secret]) -> List[Sighting]:
    """What `scan` found in a text, and what an earlier redaction left in it."""
    seen = [Sighting(secret.kind, fingerprint(secret.value), _masked(secret), secret.start) for secret in found]
    if "D" in text and "[REDACTED:" in text:  # the test for one letter is much faster, and rules out most texts
        markers = (match for match in _MARKER.finditer(text) if match.group(1) != _PART)
        seen += [Sighting(match.group(1), match.group(2), "", match.start()) for match in markers]
    return seen


class Redactor:
    """Hides values that were recognised in one place wherever else they stand, with nothing around to give them away.

    Call `learn` on every text, then `redact` on every text.
    """

    def __init__(self) -> None:
        self.values: Dict[str, str] = {}  # the kind of each
        self._lengths: Dict[str, Set[int]] = {}  # by stem
        self._stems: Optional[Pattern[str]] = None

    def learn(self, text: str) -> None:
        self.learn_found(text, scan(text))

    def learn_found(self, text: str, found: List[Secret]) -> None:
        for secret in found:
            if secret.kind == "private_key":
                self.update((line, _PART) for line in key_lines(text[secret.start : secret.end]))
            else:
                self.update([(secret.value, secret.kind)])
                self.update((spelling, _PART) for spelling in _other_spellings(secret.value))

    def update(self, values: Iterable[Tuple[str, str]]) -> None:
        for value, kind in values:
            # A password that is a plain word or a small number would take that word out of every sentence.
            is_common = len(value) < 12 and (value.isalpha() or value.isdigit())
            if len(value) < _STEM or is_common:
                continue
            if value not in self.values:
                self._lengths.setdefault(value[:_STEM], set()).add(len(value))
                self._stems = None
            kinds = {kind, self.values.get(value, kind)}
            self.values[value] = min(kinds - {_PART} or kinds)  # the same in any order of learning

    def redact(self, text: str) -> str:
        return _replace(text, self._scan(text), _marker)

    def mask_text(self, text: str) -> str:
        return _replace(text, self._scan(text), _masked)

    def _scan(self, text: str) -> List[Secret]:
        found = scan(text)
        bare = list(self._bare(text)) if self.values and len(text) >= _STEM else []
        return _without_overlaps(text, found + bare) if bare else found

    def _bare(self, text: str) -> Iterator[Secret]:
        for start in self._starts(text):
            for length in self._lengths[text[start : start + _STEM]]:
                value = text[start : start + length]
                if value in self.values:
                    yield Secret(start, start + len(value), self.values[value], value)

    def _starts(self, text: str) -> Iterator[int]:
        if len(self._lengths) > _FEW_VALUES:
            self._stems = self._stems or re.compile(f"(?={_trie(list(self._lengths))})")
            yield from (match.start() for match in self._stems.finditer(text))
            return
        for stem in self._lengths:
            start = text.find(stem)
            while start >= 0:
                yield start
                start = text.find(stem, start + 1)


def _other_spellings(value: str) -> Set[str]:
    """As a URL or JSON would hold it, or as it is when it was found in one."""
    if _PLAIN.fullmatch(value):
        return set()
    escaped = json.dumps(value, ensure_ascii=False)[1:-1]
    return {unquote(value), quote(value, safe="", errors="replace"), escaped, value.replace("\\\\", "\\")} - {value}


def _trie(stems: List[str]) -> str:
    """A pattern for any of these strings of one length, which tests each character once."""
    if len(stems) == 1:
        return re.escape(stems[0])
    rests: Dict[str, List[str]] = {}
    for stem in stems:
        rests.setdefault(stem[0], []).append(stem[1:])
    return "(?:" + "|".join(re.escape(first) + _trie(rest) for first, rest in rests.items()) + ")"
