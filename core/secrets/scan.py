"""Find the secrets in a text, and mask or redact them."""

import hashlib
import re
from typing import Callable, Iterable, List

from .by_context import in_context
from .by_shape import Secret, private_keys, tokens

MARKER = re.compile(r"\[REDACTED:([a-z0-9_]{1,40}):([0-9a-f]{12})\]")
_KEY_WORDS = re.compile(rb"P(?:RIVATE KEY|rivate-Lines)")
PART = "part_of_secret"  # a piece of a secret or its encoded form: hidden, but not one more secret to rotate
_SHORTEST_TEXT = 10


def scan(text: str) -> List[Secret]:
    """The secrets in a text, in order and without overlaps."""
    if len(text) < _SHORTEST_TEXT:
        return []
    data = text.encode("ascii", "replace")
    found = list(tokens(text, data))
    if _KEY_WORDS.search(data):
        found.extend(private_keys(text))
    found.extend(in_context(text, data.lower()))
    return without_overlaps(text, found) if found else []


def without_overlaps(text: str, found: List[Secret]) -> List[Secret]:
    """Of secrets that overlap, keep the earliest, then the longest. Text inside a `[REDACTED:...]` is skipped."""
    markers = [Secret(match.start(), match.end(), "", "") for match in MARKER.finditer(text)]
    kept: List[Secret] = []
    for secret in sorted(markers + found, key=lambda secret: (secret.start, -secret.end, secret.kind == PART)):
        if not kept or secret.start >= kept[-1].end:
            kept.append(secret)
        elif secret.end > kept[-1].end:
            kept[-1] = kept[-1]._replace(end=secret.end) if kept[-1].kind else kept[-1]
    return [secret for secret in kept if secret.kind]


def fingerprint(value: str) -> str:
    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def masked(secret: Secret) -> str:
    """Enough to recognise a long token in a provider's console, and nothing of a password or key."""
    if secret.kind == "private_key":
        return "********(private key)"
    if secret.kind.endswith(("password", PART)) or len(secret.value) < 20:
        return "********"
    return f"{secret.value[:4]}********{secret.value[-4:]}"


def marker(secret: Secret) -> str:
    return f"[REDACTED:{secret.kind}:{fingerprint(secret.value)}]"


def replace(text: str, found: Iterable[Secret], stand_in: Callable[[Secret], str]) -> str:
    parts, done = [], 0
    for secret in found:
        parts += [text[done : secret.start], stand_in(secret)]
        done = secret.end
    return "".join(parts) + text[done:] if parts else text


def redact(text: str) -> str:
    """Replace each secret with `[REDACTED:kind:fingerprint]`."""
    return replace(text, scan(text), marker)


def mask_text(text: str) -> str:
    """Replace each secret with its masked form. Mask before cutting a text short: half a secret is not found."""
    return replace(text, scan(text), masked)
