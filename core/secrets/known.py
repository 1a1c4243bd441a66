"""The secrets that were recognised anywhere in the evidence, so that each is known wherever else it stands."""

import base64
import html
import json
import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple
from urllib.parse import quote, quote_plus, unquote

from .by_shape import Secret, key_lines
from .lookup import SHORTEST, Lookup, Pieces
from .plausible import is_generated
from .scan import MARKER, PART, fingerprint, marker, masked, replace, scan, without_overlaps

_VAGUE_KINDS = ("password", "url_password", "secret", "authorization", "cookie")
_ORDINARY_PIECE = re.compile(r"[A-Za-z][a-z_ ./-]*(?:\d\d-)?|\d+")  # also the prefix that a provider's keys share
_SHELL_SIGN = re.compile(r"""[\s;&|<>()'"`$\\]""")
_SHORTEST_CUT_KEY = 16


class Sighting(NamedTuple):
    """A secret without its value."""

    kind: str
    fingerprint: str
    masked: str  # empty where the text was already redacted
    start: int


class Known:
    """Call `learn` on every text, and only then ask about any. The order of learning changes nothing."""

    def __init__(self) -> None:
        self.kinds: Dict[str, str] = {}  # by value
        self.redacted: Dict[str, str] = {}  # by fingerprint, the kind of each secret that an earlier run took out
        self._fingerprints: Set[str] = set()
        self._key_lines: Set[str] = set()
        self._clues: Set[str] = set()  # where one of these stands, `scan` finds what cannot be sought by its value
        self._index: Optional[_Index] = None

    def __getstate__(self) -> Dict[str, object]:
        return {**vars(self), "_index": None}  # quicker to make again than to send to another process

    def learn(self, text: str) -> None:
        for secret in scan(text):
            written = text[secret.start : secret.end]
            if secret.kind == "private_key":
                self._note(self._key_lines, set(key_lines(written)))
            if not _is_distinctive(secret.value) or (written != secret.value and not _is_escaped(written, secret)):
                self._note(self._clues, {text[max(0, secret.start - SHORTEST) : min(secret.end, secret.start + 80)]})
            self._add(secret.value, secret.kind)

    def merge(self, other: "Known") -> None:
        for value, kind in other.kinds.items():
            self._add(value, kind)
        self._note(self._key_lines, other._key_lines)
        self._note(self._clues, other._clues)
        self.redacted.update(other.redacted)

    def _note(self, noted: Set[str], strings: Set[str]) -> None:
        if not strings <= noted:
            noted |= strings
            self._index = None

    def _add(self, value: str, kind: str) -> None:
        before = self.kinds.get(value)
        if kind != before and not self._is_fingerprint(value):
            self.kinds[value] = min(kind, before or kind, key=_vagueness)
            self._fingerprints.add(fingerprint(value))
            self._index = None

    def _is_fingerprint(self, value: str) -> bool:
        """As in a finding's "password 703e6a4f6e95"."""
        return value in self._fingerprints or value in self.redacted

    def sightings(self, text: str, is_learnt: bool = True) -> List[Sighting]:
        """The secrets in a text, and those that an earlier run redacted there."""
        seen = []
        for secret in self._in_learnt(text) if is_learnt else self._in_any(text):
            whole = secret._replace(kind=self.kinds.get(secret.value, secret.kind))
            if whole.kind != PART:  # a key's line, which several keys may share
                seen.append(Sighting(whole.kind, fingerprint(whole.value), masked(whole), whole.start))
        if self.redacted and "[REDACTED:" in text:
            markers = (match for match in MARKER.finditer(text) if match.group(2) in self.redacted)
            seen += [Sighting(self.redacted[match.group(2)], match.group(2), "", match.start()) for match in markers]
        return seen

    def redact(self, text: str) -> str:
        """Replace each secret, known or not, with `[REDACTED:kind:fingerprint]`."""
        return replace(text, self._in_any(text), marker)

    def mask_text(self, text: str) -> str:
        return replace(text, self._in_any(text), masked)

    def mask_learnt(self, text: str) -> str:
        """`mask_text` for a text that `learn` was given, several times faster."""
        return replace(text, self._in_learnt(text), masked)

    def _in_learnt(self, text: str) -> List[Secret]:
        if not self.kinds or len(text) < SHORTEST:
            return []
        index = self._indexed()
        places = index.whole.whole(text)
        if not places:
            return []
        has_clue = any(string in self._clues for _, string in places)
        return self._joined(text, scan(text) if has_clue else [], list(index.secrets_at(places)))

    def _in_any(self, text: str) -> List[Secret]:
        if not (self.kinds or self.redacted) or len(text) < SHORTEST:
            return scan(text)
        index = self._indexed()
        return self._joined(text, scan(text), [*index.secrets_at(index.whole.whole(text)), *index.pieces_in(text)])

    def _joined(self, text: str, scanned: List[Secret], sought: List[Secret]) -> List[Secret]:
        meanings = self._indexed().meanings
        for secret in scanned:
            if not self._is_fingerprint(secret.value):
                sought.append(Secret(secret.start, secret.end, *meanings.get(secret.value, secret[2:])))
        return without_overlaps(text, sought) if sought else sought

    def _indexed(self) -> "_Index":
        self._index = self._index or _Index(self.kinds, self._key_lines, self._clues)
        return self._index


class _Index:
    """Every way in which the known secrets may be written."""

    def __init__(self, kinds: Dict[str, str], lines: Set[str], clues: Set[str]) -> None:
        self.meanings = {line: (PART, line) for line in lines}  # the kind and the value that each stands for
        self.meanings.update({value: (kind, value) for value, kind in kinds.items()})
        self.meanings.update({piece: (kinds[whole], whole) for piece, whole in _cut_short(kinds)})
        # The shortest last, so that a value which was also found escaped or encoded is listed once, as it is typed.
        for value in sorted(filter(_is_distinctive, kinds), key=lambda value: (-len(value), value)):
            kind, whole = self.meanings[value]
            if kind != "private_key":
                self.meanings.update({word: (PART, whole) for word in _shell_words(value) if word not in kinds})
                self.meanings.update(dict.fromkeys(_encodings(value) - {value}, (PART, whole)))
                self.meanings.update(dict.fromkeys(_escapes(value), (kind, whole)))
        self._sought = set(filter(_is_distinctive, self.meanings))
        self.whole = Lookup(sorted(self._sought | clues))
        self._pieces: Optional[Pieces] = None

    def secrets_at(self, places: List[Tuple[int, str]]) -> Iterator[Secret]:
        return (Secret(at, at + len(found), *self.meanings[found]) for at, found in places if found in self._sought)

    def pieces_in(self, text: str) -> Iterator[Secret]:
        self._pieces = self._pieces or Pieces(sorted(self._sought))
        for start, end, string in self._pieces.within(text):
            kind, value = self.meanings[string]
            if not _ORDINARY_PIECE.fullmatch(text, start, end) or (kind in _VAGUE_KINDS and is_generated(value)):
                yield Secret(start, end, PART, value)


def _vagueness(kind: str) -> Tuple[int, str]:
    return _VAGUE_KINDS.index(kind) if kind in _VAGUE_KINDS else -1, kind


def _is_distinctive(value: str) -> bool:
    """A password that is a plain word or a small number would take that word out of every sentence."""
    is_word = value.isalpha() and (value[1:].islower() or value.isupper())
    return len(value) >= (12 if is_word or value.isdigit() else SHORTEST)


def _is_escaped(written: str, secret: Secret) -> bool:
    return secret.kind != "private_key" and written in _escapes(secret.value)


def _cut_short(kinds: Dict[str, str]) -> Iterator[Tuple[str, str]]:
    """Each key that is only a piece of another, and that other. A password that starts like another is its own."""
    keys = sorted(value for value, kind in kinds.items() if "password" not in kind and len(value) >= _SHORTEST_CUT_KEY)
    whole = ""
    for key in reversed(keys):
        if whole.startswith(key):
            yield key, whole
        else:
            whole = key
    blocks = sorted((key for key in keys if kinds[key] == "private_key"), key=len)
    yield from ((piece, block) for at, piece in enumerate(blocks) for block in blocks[at + 1 :] if piece in block)


def _shell_words(value: str) -> Set[str]:
    """What a shell makes of it unquoted. These turn up in its errors, and as the paths that a command wrote to."""
    words = _SHELL_SIGN.split(value)
    rests = [value[sign.end() :] for sign in _SHELL_SIGN.finditer(value[:100])]
    return {word for word in words + rests if is_generated(word, SHORTEST)} if rests and is_generated(value) else set()


def _escapes(value: str) -> Set[str]:
    """As a shell, SQL or a string literal holds it, and each of those within JSON, once or twice."""
    forms = {value, " ".join(value.split()), re.sub(r'([\\"$`])', r"\\\1", value), re.sub(r"([\\'])", r"\\\1", value)}
    forms.update(value.replace("'", spelled) for spelled in ("''", "'\\''", "'\"'\"'"))
    for _ in range(2):
        forms |= {json.dumps(form, ensure_ascii=only)[1:-1] for form in forms for only in (False, True)}
    return forms


def _encodings(value: str) -> Set[str]:
    """As a URL, XML or a Kubernetes secret holds it, or as it is when it was found in one of the first two."""
    data = value.encode("utf-8", "replace")
    decoded = (form for plain in {unquote(value), html.unescape(value)} - {value} for form in _escapes(plain))
    in_url = {quote(data, safe=""), quote(data), quote_plus(data)}
    return {
        *decoded,
        *in_url,
        html.escape(value),
        html.escape(value, quote=False),
        base64.b64encode(data).decode().rstrip("="),
    }
