"""What a command prints, where the command line alone decides that."""

import base64
import binascii
import re
from typing import Optional

from .command import Command
from .syntax import unescape

_SED_ADDS = re.compile(
    r"(?:^|[\s;/$\d])(?:s([/|#@,:])(?:\\.|(?!\1)[^\\]){0,400}\1((?:\\.|(?!\1)[^\\]){0,400})|[aic][\\ ]\s?(.{1,2000}))",
    re.DOTALL,
)
_JQ_REMOVAL = re.compile(r"\bdel\([^()]{0,200}\)")
_HIDES_VALUES = re.compile(
    r"(?:wc|(?:sha\d{0,3}|md5)sum)\b|cut -d ?[=:] -f ?1(?: |$)|awk -F ?[=:] \{ ?print \$1 ?\}"
    r"|sed (?:-[Ere] )?s[/|]\w{0,20} ?=\.[*+]\$?[/|][^&;]{0,40}[/|]g?(?: [^-]|$)"
    r"|jq (?:-r )?(?:[\w.]{1,40} ?\| ?)?keys\b"
)


def hides_values(command: Command) -> bool:
    """Whether it prints only the names in its input, or a count."""
    return bool(_HIDES_VALUES.match(" ".join([command.name, *command.args[:8]])))


def added_text(command: Command) -> str:
    """What a command adds to the file that it writes, or its own words where that is not known.

    The text that a filter looks for is left out: whoever removes a line did not plant it.
    """
    known = command.stdin if command.output is None else command.output
    if known is not None:
        return known or "\n"
    if command.name in ("set-content", "add-content") and not command.piped:
        options = command.options("-path -literalpath -value -encoding")
        after_path = options.operands if options.has("-path -literalpath") else options.operands[1:]
        return "\n".join(options.values("-value") or after_path)
    while command.name in ("tee", "sponge", "set-content", "out-file") and command.piped:
        command = command.piped[-1]
    if command.name in ("sed", "perl"):
        edits = [match for arg in command.args[:20] for match in _SED_ADDS.finditer(arg[:4096])]
        return "\n".join(match.group(2) or match.group(3) or "" for match in edits) + "\n"
    if command.name in ("grep", "where-object", "head", "tail"):
        return "\n"
    return _JQ_REMOVAL.sub("", " ".join([command.path, *command.args]))


def decode_base64(text: str) -> Optional[str]:
    try:
        data = base64.b64decode("".join(text.split()) + "==")
        return data.decode("utf-16-le" if data[1:2] == b"\0" else "utf-8")
    except (binascii.Error, ValueError):
        return None


def known_output(command: Command) -> Optional[str]:
    name, args = command.name, command.args
    if name in ("echo", "write-output", "printf"):
        words = args[1:] if args[:1] in (["-n"], ["-e"], ["-ne"], ["-en"], ["%s"], ["%s\\n"]) else args
        return unescape(" ".join(words)) if name == "printf" or words is not args else " ".join(words)
    if name == "tee" or (name == "cat" and not args):
        return command.stdin
    if name == "rev" and command.stdin:
        return command.stdin[::-1]
    if name == "base64" and command.stdin and command.options().has("-d -D --decode"):
        return decode_base64(command.stdin)
    if name in (".frombase64string", ".getstring", ".create") and args:
        return decode_base64(args[0]) if name == ".frombase64string" else args[0]
    if name == "join-path":
        return "/".join(command.options().operands)
    here = command.directory or "."
    return {"pwd": here, "get-location": here, "mktemp": "/tmp/mktemp"}.get(name)
