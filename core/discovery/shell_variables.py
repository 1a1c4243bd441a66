"""Environment variables as shell startup files set them, read as text. Nothing is ever run."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

_NAME = r"([A-Za-z_][A-Za-z0-9_]{0,63})"
_WORD = r"""((?:"[^"]{0,1024}"|'[^']{0,1024}'|\\.|[^\s"';&|<>)\\]){1,1024})"""
_POSIX, _STORED_BY_FISH, _POWERSHELL = "posix", "fish", "powershell"
# Each gives a name, and ends where its value starts. The first also finds one in an alias or a systemd unit.
_ASSIGNMENTS = (
    (_POSIX, re.compile(rf"(?<![\w$:.{{/-]){_NAME}(?:\s{{1,16}}(?:DEFAULT|OVERRIDE))?=")),
    (_POSIX, re.compile(rf"\bset(?:env|(?:\s{{1,16}}--?[A-Za-z]{{1,16}}){{1,8}})\s{{1,16}}{_NAME}\s{{1,16}}")),
    (_STORED_BY_FISH, re.compile(rf"^SETUVAR (?:--\w{{1,16}} ){{0,4}}{_NAME}:")),
    (_POWERSHELL, re.compile(rf"(?i)\$env:{_NAME}\s{{0,16}}=\s{{0,16}}")),
    (_POWERSHELL, re.compile(rf"""(?i)SetEnvironmentVariable\(["']{_NAME}["'],\s{{0,16}}""")),
)
_SOURCED = re.compile(rf"(?:^|[;&|]|\bthen|\band)\s{{0,16}}(?:source|\.)\s{{1,16}}{_WORD}")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)"|([^"']+)""")
_EXPANSION = re.compile(
    rf"\$\{{(?:env:)?{_NAME}(?::?[-=]([^{{}}]*|\$\{{\w+\}}[^{{}}]*))?\}}|\$env:{_NAME}|\${_NAME}", re.IGNORECASE
)
_JOIN_PATH = re.compile(
    r"""(?i)\(?Join-Path\s+(?:-Path\s+)?("[^"]*"|\S+)\s+(?:-ChildPath\s+)?("[^"]*"|'[^']*'|[^\s)]+)"""
)
_DEFAULTS = {
    "XDG_CONFIG_HOME": "/.config",
    "XDG_DATA_HOME": "/.local/share",
    "XDG_STATE_HOME": "/.local/state",
    "XDG_CACHE_HOME": "/.cache",
    "APPDATA": "/AppData/Roaming",
    "LOCALAPPDATA": "/AppData/Local",
    "USERPROFILE": "",
    "HOME": "",
}
_LONGEST = 4096
_DEEPEST = 16
_MOST_VALUES = 100  # of one variable
_COMMAND = "$(...)"


class _Unknown(Exception):
    """A value depends on a command, or on a variable that no file sets."""


class _Assignment(NamedTuple):
    line: str
    start: int  # of the value, which is cut out only if it is asked for
    syntax: str
    path: str


class Environment:
    """Every value that one user's startup files give to each variable."""

    def __init__(self, home: str, user: str) -> None:
        self._home = home.rstrip("/")
        self._given = {"HOME": self._home, **dict.fromkeys(("USER", "LOGNAME", "USERNAME") if user else (), user)}
        self._written: Dict[str, List[_Assignment]] = {}
        self._known: Dict[str, Optional[str]] = {}

    def read(self, text: str, path: str) -> List[str]:
        """Take in one file. Returns the files that it sources."""
        self._known.clear()
        sourced = []
        for line in text.replace("\\\n", "").splitlines():
            line = re.sub(r"(?:^|\s)#.*", "", line[:_LONGEST]).strip()
            for syntax, pattern in _ASSIGNMENTS:
                for match in pattern.finditer(line):
                    name = match.group(1).upper() if syntax == _POWERSHELL else match.group(1)
                    written = self._written.setdefault(name, [])
                    if len(written) <= _MOST_VALUES:
                        written.append(_Assignment(line, match.end(), syntax, path))
            sourced += _SOURCED.findall(line)
        return list(filter(None, (self._value(word, _POSIX) for word in sourced[:_MOST_VALUES])))

    def values(self, name: str) -> Iterator[Tuple[Optional[str], str]]:
        """Each value of a variable and the file that sets it. None is a value that only running could tell."""
        for count, assignment in enumerate(self._written.get(name, ())):
            yield self._assigned(assignment, 0) if count < _MOST_VALUES else None, assignment.path

    def _assigned(self, assignment: _Assignment, depth: int) -> Optional[str]:
        text = assignment.line[assignment.start :]
        if assignment.syntax == _STORED_BY_FISH:
            return re.sub(r"\\x([0-7][0-9a-f])", lambda match: chr(int(match.group(1), 16)), text)
        word = _powershell_word(text) if assignment.syntax == _POWERSHELL else _posix_word(text)
        return self._value(word, assignment.syntax, depth)

    def _value(self, word: str, syntax: str, depth: int = 0) -> Optional[str]:
        try:
            value = self._expand(word, syntax, depth)
        except _Unknown:
            return None
        value = re.sub(r"\A(?:~|%h)(?=[/\\]|\Z)", lambda _: self._home, value)
        return value.replace("\\", "/") if syntax == _POWERSHELL else value

    def _expand(self, text: str, syntax: str, depth: int) -> str:
        value = ""
        for single, double, bare in _QUOTED.findall(text):
            piece = double or bare
            if syntax == _POSIX:
                piece = re.sub(r"\\([ $()])", r"\1", piece)
            if re.search(r"\$\(|`", piece) or bare.startswith("("):
                raise _Unknown
            value += single or _EXPANSION.sub(lambda match: self._replace(match.groups(), depth), piece)
            if len(value) > _LONGEST or "${" in value:
                raise _Unknown
        return value

    def _replace(self, groups: Tuple[Optional[str], ...], depth: int) -> str:
        braced, default, prefixed, plain = groups
        name = braced or (prefixed or "").upper() or plain or ""
        value = self._look_up(name, depth + 1)
        if value is None and default is not None and depth < _DEEPEST:
            value = self._value(default, _POSIX, depth + 1)
        if value is None and name.upper() in _DEFAULTS:
            value = self._home + _DEFAULTS[name.upper()]
        if value is None:
            raise _Unknown
        return value

    def _look_up(self, name: str, depth: int) -> Optional[str]:
        """The last value that can be worked out. Remembering it keeps nested variables from costing a power."""
        if name in self._given:
            return self._given[name]
        if name not in self._known and depth < _DEEPEST:
            self._known[name] = None  # a variable that refers to itself finds nothing
            values = (self._assigned(assignment, depth) for assignment in reversed(self._written.get(name, [])))
            self._known[name] = next(filter(None, values), None)
        return self._known.get(name)


def _posix_word(text: str) -> str:
    word = re.match(_WORD, text.replace('\\"', '"'))  # an alias in double quotes escapes its own
    return word.group() if word else ""


def _powershell_word(text: str) -> str:
    text = re.sub(r"\$\(\$([\w:]+)\)", r"${\1}", text)  # a subexpression that is only a variable
    joined = _JOIN_PATH.match(text)
    if joined:
        return f"{joined.group(1)}/{joined.group(2)}"
    operand = r"""(?:"[^"]*"|'[^']*'|\$[\w:]+)"""
    terms = re.match(rf"{operand}(?:\s*\+\s*{operand})*(?![.\w(])", text)
    return '""'.join(re.findall(operand, terms.group())) if terms else _COMMAND
