"""From an agent's own tool call to the action and target that are the same for every agent."""

import re
import shlex
from typing import Any, Callable, List, Mapping, NamedTuple, Optional, Sequence, Tuple, Union

from ..formats.strict_json import maybe_json
from .content import text_of
from .edit_arguments import usual_edits
from .edits import Describe, Edit, Returns

_SHELL = re.compile(r"(?:.*[/\\])?(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?", re.IGNORECASE)
_RUN_FLAG = re.compile(r"-[il]{0,2}c|-command|/c", re.IGNORECASE)
_SHELL_OPTION = re.compile(r"-[il]|--login|-no(?:profile|logo|ninteractive)|/[dsq]", re.IGNORECASE)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)
_DIFFED_FILE = re.compile(r"^--- (?:a/)?([^\t\r\n]+).*\n\+\+\+ (?:b/)?([^\t\r\n]+)", re.MULTILINE)
_URI = re.compile(r"([a-z][a-z0-9+.-]+)://([^/]*)(/.*)?", re.IGNORECASE | re.DOTALL)
_DRIVE = re.compile(r"/[a-zA-Z]:(?:/|$)")


class Tool(NamedTuple):
    action: str  # one of CALL_ACTIONS, in event.py
    # The argument that holds the target; several, of which the first present counts; or a function of the arguments.
    # A list gives one target a line, except that for `shell` it is an argv.
    target: Union[str, Sequence[str], Callable[[Any], Any]] = ()
    edits: Optional[Describe] = None  # what a call does to files, if not what `usual_edits` sees in its arguments
    returns: Optional[Returns] = None  # the file in a result's text. Without it, no read counts as a whole file


class Tools:
    """A parser's table of tools, ready for use."""

    def __init__(self, table: Mapping[str, Tool], mcp_names: str) -> None:
        self._table = table
        self._mcp_names = re.compile(mcp_names) if mcp_names else None

    def lists(self, name: str) -> bool:
        return name in self._table

    def classify(self, name: str, arguments: Any) -> Tuple[str, str]:
        """The action and target of a call. Arguments of an unexpected shape cost the target, never the call."""
        tool = self._table.get(name)
        if tool is None:
            match = self._mcp_names and self._mcp_names.fullmatch(name)
            return ("mcp", "/".join(filter(None, match.groups()))) if match else ("other", "")
        try:
            target = _pick(tool.target, arguments)
        except (AttributeError, LookupError, TypeError, ValueError):
            return tool.action, ""
        return tool.action, command_line(target) if tool.action == "shell" else text_of(target)

    def edits(self, name: str, action: str, arguments: Any) -> List[Edit]:
        """What a call means to do to files. Arguments of an unexpected shape cost the edits, never the call."""
        tool = self._table.get(name)
        try:
            return list(tool.edits(arguments)) if tool and tool.edits else usual_edits(name, action, arguments)
        except (AttributeError, LookupError, TypeError, ValueError):
            return []

    def returns(self, name: str) -> Optional[Returns]:
        tool = self._table.get(name)
        return tool.returns if tool else None


def _pick(how: Union[str, Sequence[str], Callable[[Any], Any]], arguments: Any) -> Any:
    if callable(how):
        return how(arguments)
    if not isinstance(arguments, dict):
        return arguments if how else None  # a tool with raw input, such as a bare command
    if isinstance(how, str):
        return arguments.get(how)
    return next((arguments[name] for name in how if arguments.get(name)), None)


def arguments_of(value: Any) -> Any:
    """A call's arguments, decoded if they are a JSON object or list in a string."""
    return maybe_json(value)


def command_line(command: Any) -> str:
    """A command as one line. An argv is quoted, or taken out of its `bash -lc` wrapper."""
    if not isinstance(command, list):
        return text_of(command)
    argv = [text_of(word) for word in command]
    if _is_wrapper(argv):
        return argv[-1]
    return argv[0] if len(argv) == 1 else " ".join(map(shlex.quote, argv))


def unwrap(line: str) -> str:
    """The command inside `/bin/bash -lc '...'`, for stores that quote the wrapper into one string."""
    try:
        argv = shlex.split(line) if _SHELL.fullmatch(line.split(" ", 1)[0][:300]) else []
    except ValueError:
        return line
    return argv[-1] if _is_wrapper(argv) else line


def _is_wrapper(argv: Sequence[str]) -> bool:
    if len(argv) < 3 or not _SHELL.fullmatch(argv[0][:300]) or not _RUN_FLAG.fullmatch(argv[-2]):
        return False
    return all(_SHELL_OPTION.fullmatch(word) for word in argv[1:-2])


def patch_paths(patch: Any) -> str:
    """The files that an `*** Begin Patch` envelope or a unified diff touches, one a line."""
    text = text_of(patch)
    paths = _PATCHED_FILE.findall(text) or [path for pair in _DIFFED_FILE.findall(text) for path in pair]
    return "\n".join(dict.fromkeys(path for path in paths if path != "/dev/null"))


def path_of(uri: Any) -> str:
    """The path in a `file://` URL or an editor's URI object. A remote URI stays one, so that its machine is named."""
    from urllib.parse import unquote

    if isinstance(uri, dict):
        scheme, authority, path = (text_of(uri.get(key)) for key in ("scheme", "authority", "path"))
        if scheme in ("", "file") and uri.get("fsPath"):
            return text_of(uri["fsPath"])
    else:
        match = _URI.fullmatch(text_of(uri))
        if not match:
            return text_of(uri)
        scheme, authority, path = (unquote(part or "") for part in match.groups())
    if scheme.lower() not in ("", "file"):
        return f"{scheme}://{authority}{path}"
    if authority not in ("", "localhost"):
        return authority + path if authority.endswith(":") else f"//{authority}{path}"
    return path[1:].replace("/", "\\") if _DRIVE.match(path) else path
