"""What a command prints, where the command line alone decides that."""

import base64
import binascii
from typing import Optional

from .commands_model import Command
from .commands_syntax import unescape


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
