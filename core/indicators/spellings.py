"""How an indicator may be written in evidence, and where its name ends. All of it works on text in small letters."""

import contextlib
import json
import re
from typing import Iterator, List, Optional, Tuple

from .kinds import Indicator

# The end of an escape, as in JSON, a URL or a terminal's colours, is no part of the word that follows.
ESCAPES = (rb"\\(?:[nrt]|u[0-9a-f]{4})", rb"%(?:[025][0-9a-f]|3[a-f]|40)", rb"\[[0-9;]{1,12}m")
DOT = r"(?:\.|\[\.\]|\(\.\))"
_SIGNS = {".": DOT, "/": r"(?:\\*/|%2f)", "@": "(?:@|%40)", ":": "(?::|%3a)", "&": r"(?:&|\\u0026|&amp;)"}
_PATH_SIGNS = {"/": r"[\\/]{1,8}", " ": r"(?:\\* |%20)", "*": r"[^\\/\s]{0,255}"}
_PACKAGE_SIGNS = {**_SIGNS, "-": "[-_]", "_": "[-_]"}  # one and the same to pip
_GAP = r"(?:[^\w]|\\[nrt])"
_BEFORE_VERSION = rf"(?:%40|/-/[\w.-]{{1,100}}?-|[-@=:/ \\\"'^~(]{{1,8}}|{_GAP}{{1,60}}version{_GAP}{{1,8}})v?"
_WORD_ENDS = rf"(?![\w-]|{DOT}\w)"
_NAME_ENDS = rf"(?:{_WORD_ENDS}|(?=-v?\d+\.\d+\.\d))"  # an extension's folder, or a tarball
_ENDS = {
    "domain": _NAME_ENDS,
    "package": rf"(?:{_NAME_ENDS}|(?=\.git\b))",
    "version": r"(?![a-z0-9]|\.\d|[-.](?:alpha|beta|rc|pre|dev|post|next))",
    "hash": "(?![a-z0-9])",
    "url": rf"(?:{_WORD_ENDS}|(?=\.git\b))",
}
_HOME = re.compile(r"(?:~|\$\{?home\}?|%userprofile%|\$env:userprofile)(?=/)")
_UNKNOWN_START = re.compile(r"(?:\.\.?|%\w+%|\$\{?[\w:]+\}?)/|\*+/?")
_AFTER_HOME = re.compile(
    rb"(?:~|\$\{?home\}?|%userprofile%|:userprofile|/root|[\\/](?:home|users)[\\/]+[^\\/\n]{1,64})(?:\\*\")?\Z"
)
_AFTER_ESCAPE = re.compile(rb"(?:%b)\Z" % b"|".join(ESCAPES))
# What may not stand just before each kind.
_JOINED = {
    "domain": re.compile(rb"[\w-]\Z"),
    "url": re.compile(rb"(?:[\w-]|\w(?<!www)\.)\Z"),
    "email": re.compile(rb"[\w.+-]\Z"),
    "hash": re.compile(rb"[a-z0-9]\Z"),
    "address": re.compile(rb"(?:[a-z0-9]|\d\.)\Z"),
    "path": re.compile(rb"(?:[\w~-]|\w\.)\Z"),
    "rooted path": re.compile(rb"[\w~.-](?<!/private)(?<!^-[a-z])(?<!\s-[a-z])\Z"),  # but for a Mac's, or `-o/tmp`
    "package": re.compile(rb"(?:[\w-]|\w\.|(?<!\w)@[\w.-]+/)\Z"),
}
_LOOK_BACK = 100


def texts(indicator: Indicator) -> List[str]:
    """The forms to look for. In a path, `*` stands for a name or a part of one."""
    value = indicator.value
    if indicator.kind == "path":
        start = _HOME.match(value) or _UNKNOWN_START.match(value)
        return [value[start.end() :] if start else value]
    forms = [value]
    if indicator.kind == "domain" and ("xn--" in value or max(value) > "\x7f"):
        with contextlib.suppress(UnicodeError):
            forms += [value.encode("idna").decode(), value.encode("idna").decode("idna")]
    return list(dict.fromkeys(forms))


class Spelling:
    """Finds one form of one indicator. Making one is slow, so it waits until a text has all its words."""

    def __init__(self, indicator: Indicator, text: str) -> None:
        self._kind = "rooted path" if text.startswith("/") else indicator.kind
        self._is_in_home = indicator.kind == "path" and bool(_HOME.match(indicator.value))
        signs = {"path": _PATH_SIGNS, "package": _PACKAGE_SIGNS}.get(indicator.kind, _SIGNS)
        pattern = "".join(signs.get(char) or _character(char) for char in text)
        if indicator.kind == "url":
            pattern = pattern.replace(_SIGNS["/"], "(?::443|:80)?" + _SIGNS["/"], 1)
        if indicator.version:
            pattern += _BEFORE_VERSION + re.escape(indicator.version) + _ENDS["version"]
        elif text[-1:].isalnum():
            pattern += _ENDS.get(indicator.kind, _WORD_ENDS)
        self._search = re.compile(pattern.encode("utf-8", "replace")).search

    def first_in(self, lowered: bytes, start: int, end: int) -> Optional[Tuple[int, int]]:
        return next((span for span in self._spans(lowered, start) if span[0] < end), None)

    def _spans(self, lowered: bytes, start: int) -> Iterator[Tuple[int, int]]:
        found = self._search(lowered, start)
        while found:
            at = found.start()
            if self._is_in_home:
                if _AFTER_HOME.search(lowered, max(0, at - _LOOK_BACK), at):
                    yield found.span()
            elif starts_here(self._kind, lowered, at):
                yield found.span()
            found = self._search(lowered, at + 1)


def starts_here(kind: str, lowered: bytes, at: int) -> bool:
    before = lowered[max(0, at - _LOOK_BACK) : at]
    return not _JOINED[kind].search(before) or bool(_AFTER_ESCAPE.search(before))


def _character(char: str) -> str:
    if char <= "\x7f":
        return re.escape(char)
    cases = {char, char.upper()}  # only ASCII is lowered in the text
    return f"(?:{'|'.join(sorted({*cases, *(re.escape(json.dumps(case)[1:-1]) for case in cases)}))})"
