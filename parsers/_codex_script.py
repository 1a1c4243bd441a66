"""The commands that a script in Codex's code mode spells out. One that it puts together as it runs is not found."""

import re
from typing import Iterator, Tuple

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`"""
# Comments and other strings are matched too, so that a call which is only quoted in them is passed over.
_TOKEN = re.compile(
    r"//[^\n]*|/\*.*?(?:\*/|\Z)|\btools\.(?P<tool>\w+)"
    rf"""|(?P<quote>["']?)\b(?P<name>cmd|command)(?P=quote)\s*[:=]\s*(?P<raw>String\.raw)?(?P<value>{_STRING})"""
    rf"(?P<joined>\s*[+.])?|{_STRING}",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_SUBSTITUTION = re.compile(r"(?<!\\)\$\{")
_SHELLS = ("exec_command", "shell_command", "shell")


def commands_in(script: str) -> Iterator[Tuple[str, str]]:
    """Each command, after the name of the tool that is given it."""
    tokens = list(_TOKEN.finditer(script))
    # A command that comes before any call is being set aside for the first one.
    tool = next((token["tool"] for token in tokens if token["tool"]), "")
    for token in tokens:
        tool, value = token["tool"] or tool, token["value"]
        if not value or tool not in _SHELLS or token["joined"] or (value[0] == "`" and _SUBSTITUTION.search(value)):
            continue
        yield tool, value[1:-1] if token["raw"] else _ESCAPE.sub(_unescaped, value[1:-1])


def _unescaped(escape: "re.Match[str]") -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[3], escape[3])
