"""The scripts that a settings file names, for the steps that collect them and that read them."""

import re
from typing import Iterator, List

_ENDING = re.compile(r"(?i)\.(?:sh|bash|zsh|ps1|bat|cmd|py|[cm]?js|ts|rb|pl|php)\Z")
_STRING = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\\n]){1,4000})\1|[:-][ \t]+([^\s"'\[{][^\n]{0,4000})""")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"';&|<>()=`])+""")
_STARTS = re.compile(r"""(?i)\b(?:command|cmd|bash|powershell)["']?\s{0,4}[:=][\s\[]{0,40}\Z""")
_GRANT = re.compile(r"\w+\(.*\)")  # a rule of permission, which starts nothing


def has_ending(path: str) -> bool:
    return bool(_ENDING.search(path))


def words_of(command: str) -> List[str]:
    return [re.sub("[\"']", "", word) for word in _WORD.findall(command)]


def named_in(settings: str) -> Iterator[str]:
    """Each path, with forward slashes, that is a script by its ending or is the program of a command.

    It reads JSON, TOML and YAML alike, whole or damaged. A path may start with `~` or a variable.
    """
    for match in _STRING.finditer(settings):
        value = re.sub(r"""\\([\\"'/])""", r"\1", match.group(2) or match.group(3)).replace("\\", "/")
        if _GRANT.fullmatch(value):
            continue
        is_command = _STARTS.search(settings, max(0, match.start() - 60), match.start() + bool(match.group(3)))
        words = words_of(value)
        for number, word in enumerate([value, *words] if len(words) > 1 else words):
            if "://" not in word and (has_ending(word) or (is_command and number < 3 and "/" in word)):
                yield word
