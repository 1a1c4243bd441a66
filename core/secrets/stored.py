"""The credentials that a file stores, named by kind and fingerprint, and the file's text without them."""

import re
from typing import List, Tuple

from .by_shape import Secret
from .known import Known
from .naming import name_before
from .scan import fingerprint, replace, scan

_ONE_TOKEN = re.compile(r"\s*(\S{16,4096})\s*")


def take_out(text: str, is_store: bool) -> Tuple[str, List[Tuple[str, str, str]]]:
    """The text that is left, and the kind, fingerprint and setting of each credential.

    `is_store` says that the file is there to hold credentials, so that one bare word in it is one.
    """
    found = scan(text)
    alone = _ONE_TOKEN.fullmatch(text) if is_store and not found else None
    if alone and text.lstrip()[0] not in "{[":
        found = [Secret(alone.start(1), alone.end(1), "secret", alone.group(1))]
    if not found:
        return text, []
    known = Known()  # so that a value is also gone where it stands without its name
    known.learn(text)
    listed = [(one.kind, fingerprint(one.value), known.redact(name_before(text, one.start))) for one in found]
    return known.redact(replace(text, found, lambda _: "[withheld]")), listed
