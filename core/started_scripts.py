"""The scripts that a settings file names, for the steps that collect them and that read them."""

import itertools
import re
from typing import Iterator, List

_ENDING = re.compile(r"(?i)\.(?:sh|bash|zsh|ps1|bat|cmd|py|[cm]?js|ts|rb|pl|php)\Z")
_QUOTED = re.compile(r"""'([^'\n]{0,4000})'|"((?:[^"\\\n]|\\.){0,4000})\"""")
_UNQUOTED = re.compile(r"""(?m)^[ \t]{0,80}(?:(?:- )?[\w.-]{1,80}: +|- )([^\s"'{].{0,4000})""")  # a value in YAML
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"';&|<>()=`])+""")
_STARTS = re.compile(r"""(?i)\b(?:command|cmd|bash|powershell)["']?\s{0,4}[:=][\s\["']{0,40}\Z""")
_GRANT = re.compile(r"\w+\(.*\)")  # a rule of permission, which starts nothing


def has_ending(path: str) -> bool:
    return bool(_ENDING.search(path))


def words_of(command: str) -> List[str]:
    return [re.sub("[\"']", "", word) for word in _WORD.findall(command)]


def named_in(settings: str) -> Iterator[str]:
    """Each path, with forward slashes, that is a script by its ending or is the program of a command.

    It reads JSON, TOML and YAML alike, whole or damaged. A path may start with `~` or a variable.
    """
    for match in itertools.chain(_QUOTED.finditer(settings), _UNQUOTED.finditer(settings)):
        group = match.lastindex or 0
        value = re.sub(r"""\\([\\"'/])""", r"\1", match.group(group)).replace("\\", "/")
        if ("/" not in value and "." not in value) or _GRANT.fullmatch(value):
            continue
        is_command = _STARTS.search(settings, max(0, match.start(group) - 60), match.start(group))
        words = [word.strip("[],") for word in words_of(value)]
        for number, word in enumerate([value, *words] if len(words) > 1 else words):
            if "://" not in word and (has_ending(word) or (is_command and number < 3 and "/" in word)):
                yield word
