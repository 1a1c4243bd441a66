"""A finding's `id`: made of what the finding is about, never of its place in a list, its count or its times."""

from hashlib import blake2b
from typing import Any, Sequence

from ..secrets.known import Known

# It has learnt nothing, so it treats a text alike whatever else the evidence holds, and as `--redact` left it.
_ON_SIGHT = Known()


def of_subject(subject: str) -> str:
    """Stands for a clear subject of any length."""
    return _digest(_ON_SIGHT.redact(subject))


def finding_id(parts: Sequence[Any]) -> str:
    return "f-" + _digest(tuple(parts))  # with a letter first, no spreadsheet takes it for a number


def _digest(value: object) -> str:
    return blake2b(ascii(value).encode("ascii"), digest_size=8).hexdigest()
