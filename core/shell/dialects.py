"""How POSIX shells, PowerShell and cmd differ, and which of them a line is written for."""

import re
from typing import NamedTuple, Pattern


class Dialect(NamedTuple):
    name: str
    escape: str
    plain: Pattern[str]  # a run of characters with no meaning of their own
    in_quotes: Pattern[str]
    variable: Pattern[str]
    blank: Pattern[str]


POSIX = Dialect(
    "posix",
    "\\",
    re.compile(r"""[^\s;|&<>()'"`$\\]+"""),
    re.compile(r'[^"`$\\]+'),
    re.compile(r"\$(?:\{(\w{1,80})(?:[^}\n]{0,200})\}|([A-Za-z_]\w{0,80}|[\d@*#?!$]))"),
    re.compile(r"(?:[^\S\n]|\\\r?\n){1,4096}"),
)
POWERSHELL = Dialect(
    "powershell",
    "`",
    re.compile(r"""[^\s;|&<>(){},'"`$@]+"""),
    re.compile(r'[^"`$]+'),
    re.compile(r"\$(?:\{([\w:()]{1,80})\}|((?:[Ee][Nn][Vv]:)?\w{1,80}))"),
    re.compile(r"(?:[^\S\n]|,|`\r?\n){1,4096}"),
)
CMD = Dialect(
    "cmd",
    "^",
    re.compile(r'[^\s|&<>()"%^]+'),
    re.compile(r'[^"%]+'),
    re.compile(r"%([A-Za-z_][\w()]{0,80})%()"),
    re.compile(r"(?:[^\S\n]|\^\r?\n){1,4096}"),
)

_QUOTED = re.compile(r"""'[^']{0,4096}'|"(?:[^"\\]|\\.){0,4096}"|(?<!\S)#[^\n]{0,4096}""", re.DOTALL)
_POWERSHELL_SIGN = re.compile(
    r"(?i)(?:^|[\s;|(={&])(?:(?:get|set|new|remove|invoke|add|start|stop|clear|copy|move|out|write|select|where|foreach"
    r"|register|unregister|compress|expand|format|test|import|export|disable|enable|convertto|convertfrom|send|rename)"
    r"-(?-i:[A-Z])[a-z]|(?:remove|get|set|new|invoke)-(?:item|content|childitem|object|webrequest|restmethod|expression)"
    r"|(?:iex|iwr|irm|gci)\b(?![./-])|\$\w{1,40} ?= ?[(\[$\"' ]|\[[a-z.]{3,60}\](?:::|\.\w))|\$env:"
    r"|-recurse\b(?!-)|\| ?[%?] ?\{"
)
_WINDOWS_SIGN = re.compile(
    r"(?i)(?:^|[\s=@])(?:[a-z]:|\.\.?|~|hk[a-z_]{1,20}:?|\\|\$home)\\[\w.*$ ]|\b[a-z]:\\$|%[a-z_]{3,30}%"
    r"|(?:^|& ?)(?:cmd|del|rd|rmdir|erase|xcopy|robocopy|schtasks|reg)(?:\.exe)? (?:/[a-z]|add|delete|save|query)"
)
_WINDOWS_VARIABLE = re.compile(r"(?i)%(?:userprofile|(?:local)?appdata|te?mp|systemroot|windir|programdata|homepath)%")


def guess_dialect(text: str) -> Dialect:
    """A timeline does not say which shell ran a line, so guess from the line's idioms."""
    head = text[:8192].partition("<<")[0]
    bare = _QUOTED.sub(lambda match: "$env:" if match.group().startswith('"$env:') else '""', head)
    if _POWERSHELL_SIGN.search(bare):
        return POWERSHELL
    if _WINDOWS_SIGN.search(bare) or (_WINDOWS_VARIABLE.search(head) and "'" not in head):
        return POWERSHELL if re.search(r"[;'$]", _QUOTED.sub(lambda match: match.group()[0], head)) else CMD
    return POSIX
