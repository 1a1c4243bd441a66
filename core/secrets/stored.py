"""The credentials that a file stores, named by kind and fingerprint, and the file's text without them."""

import re
from typing import List, Tuple

from .by_shape import Secret
from .known import Known
from .naming import name_before
from .scan import fingerprint, replace, scan, without_overlaps

_ONE_TOKEN = re.compile(r"\s*(\S{16,4096})\s*")
_OPAQUE = r"(?=[\w.~+/=|-]*\d)(?=[\w.~+/=|-]*[A-Za-z])(?P<value>\w[\w.~+/=|-]{15,4096})"
# A store names its values as it likes: `key`, `access`, or just the provider. What is plainly no secret is named so.
_IN_STORE = re.compile(rf"""(?m)(?P<name>[\w.-]{{1,60}})["']? ?[:=] ?["']?{_OPAQUE}(?=["']|[ \r]*$)""")
_NO_SECRET = re.compile(r"(?i).*(?:id|ids|url|uri|arn|model|name|email|path|type|tier|scopes?|version|host|region)")
# In a server's `args`, an option and its value are two strings, and a header is one.
_IN_ARGUMENTS = re.compile(rf"""(?i)-(?:key|token|secret|password)(?:["'],\s{{0,80}}["']|: ){_OPAQUE}["']""")


def take_out(text: str, is_store: bool) -> Tuple[str, List[Tuple[str, str, str]]]:
    """The text that is left, and the kind, fingerprint and setting of each credential.

    `is_store` says that the file is there to hold credentials, so that one bare word in it is one.
    """
    found = scan(text)
    named = [one for one in _IN_STORE.finditer(text) if not _NO_SECRET.fullmatch(one["name"])] if is_store else []
    unshaped = [Secret(*one.span("value"), "secret", one["value"]) for one in (*named, *_IN_ARGUMENTS.finditer(text))]
    unshaped = [one for one in unshaped if not any(one.start < known.end and known.start < one.end for known in found)]
    found = without_overlaps(text, found + unshaped) if unshaped else found
    alone = _ONE_TOKEN.fullmatch(text) if is_store and not found else None
    if alone and text.lstrip()[0] not in "{[":
        found = [Secret(alone.start(1), alone.end(1), "secret", alone.group(1))]
    if not found:
        return text, []
    known = Known()  # so that a value is also gone where it stands without its name
    known.learn(text)
    listed = [(one.kind, fingerprint(one.value), known.redact(name_before(text, one.start))) for one in found]
    return known.redact(replace(text, found, lambda _: "[withheld]")), listed
