"""What a command line does to files: what it names for certain, and whether it may have changed anything else."""

import functools
import posixpath
import re
from typing import Iterator, List, NamedTuple, Optional, Tuple

from ..shell import file_uses, paths
from ..shell.command import Command
from ..shell.interpret import commands_in

# These change no file but through a redirection.
_HARMLESS_WORDS = (
    "= : [ [[ test true false echo printf cat tac head tail less more nl wc ls dir ll pwd cd pushd popd stat file du "
    "df grep rg ag ack cut tr rev diff cmp comm basename dirname realpath readlink which type whoami id hostname date "
    "uname env printenv export set sleep ps od hexdump strings md5sum sha1sum sha256sum shasum jq column tree mkdir "
    "rmdir chmod chown touch exit fi done esac findstr get-content get-childitem get-item get-location set-location "
    "select-string select-object where-object sort-object measure-object test-path write-output write-host"
)
_HARMLESS = frozenset(("", *_HARMLESS_WORDS.split()))
# These are harmless unless their arguments match.
_HARMLESS_UNLESS = {
    "find": re.compile(r"-(?:delete|fprint|fls)"),
    "sort": re.compile(r"(?:^| )(?:-\w*o|--output)"),
    "uniq": re.compile(r"(?:^| )[^- ]\S* [^- ]"),
    "awk": re.compile(r"inplace|system|[>|]|(?:^| )-f"),
    "git": re.compile(
        r"^(?!(?:--no-pager |-C \S+ )*(?:status|diff|log|show|blame|grep|ls-files|rev-parse|add|fetch)\b)"
    ),
}
# These change only the files that they name.
_WRITER_WORDS = (
    "sed tee rm unlink shred del erase rd cp mv copy move truncate remove-item copy-item move-item set-content "
    "add-content out-file clear-content"
)
_NAME_THEIR_FILES = frozenset(_WRITER_WORDS.split())
_MOVERS, _COPIERS = ("mv", "move", "move-item"), ("cp", "copy", "copy-item")
_SUPPLY_NAMES = ("xargs", "find", "fd", "parallel", "foreach-object")
_OPERATIONS = {
    **dict.fromkeys(("read", "copy", "beside"), "read"),
    **dict.fromkeys(("write", "truncate"), "write"),
    **dict.fromkeys(("delete", "delete_tree"), "delete"),
}
_NOT_A_FILE = re.compile(r"^/(?:dev|proc/self/fd)/|(?:^|/)nul$|[$`]|%\w+%|\{\}|<\(", re.IGNORECASE)
_NAME = r"""(?:'[^'\n]+'|"[^"$`\\\n]+"|[\w./~][\w./@+-]*)"""
_CAT = re.compile(rf"cat (?:-- )?{_NAME}")
# Only under a quoted word does the shell leave the text as it is.
_HERE = r"""<< ?(?:'\w+'|"\w+")"""
_HERE_DOCUMENT = re.compile(rf"cat (?:> ?{_NAME} {_HERE}|{_HERE} > ?{_NAME})")
# Half of all commands are like these, and name no file. To see that costs a twentieth of interpreting them.
_ARGUMENT = (
    r"""(?:[\w./:=@~,+%^-]+|'[^']*'|"[^"$`\\]*"|"\$\(cat <<'EOF'\n(?:(?!EOF\n)[^\n]*\n)*EOF\n\)"|2>&1|2>/dev/null)"""
)
_PROGRAM = (
    r"ls|wc|pwd|cd|echo|make|pytest|curl|(?:npm|pnpm|yarn|cargo|go) (?:test|build|install)"
    r"|docker (?:compose )?(?:ps|logs)|git (?:status|diff|log|show|add|commit|branch|push|pull|fetch)"
)
_FILTER = r"""(?:head|tail)(?: -n)? -?\d+|jq (?:-r )?(?:'[^']*'|"[^"$`\\]*")"""
_STEP = rf"(?:{_PROGRAM})(?: {_ARGUMENT})*(?: \| (?:{_FILTER}))*"
_NAMES_NO_FILE = re.compile(rf"{_STEP}(?:(?: &&|;) {_STEP})*")


class Effects(NamedTuple):
    uses: List[Tuple[str, str]]  # each operation and path. A path may be a folder's, or have wildcards
    reach: List[str]  # where else it may have changed something. Empty text stands for anywhere
    prints_file: bool = False  # whether all that it prints is the one file that it reads
    content: Optional[str] = None  # all that it writes to its one file


def may_name_files(line: str) -> bool:
    return "file://" in line or "--no-index" in line or not _NAMES_NO_FILE.fullmatch(line)


def effects(line: str, directory: str) -> Effects:
    return _remembered(line, directory) if len(line) < 1000 else _effects(line, directory)


def _effects(line: str, directory: str) -> Effects:
    parsed = commands_in(line, directory)
    local = [command for command in parsed.commands if command.place != "remote"]
    takes_names = any(command.name in _SUPPLY_NAMES for command in local)
    uses: List[Tuple[str, str]] = []
    reach = [] if parsed.is_whole else [directory]
    for command in local:
        found = list(_uses(command))
        uses += [use for use in found if not _NOT_A_FILE.search(use[1])]
        is_vague = any(verb != "read" and re.search(r"[$`%]", path) for verb, path in found)
        if is_vague or not _is_understood(command, takes_names):
            named = [paths.resolve(arg, command.directory) for arg in command.args[:100] if arg[:1] in ("/", "~", ".")]
            reach += ["" if is_vague or paths.is_unknown(command.directory) else command.directory, directory, *named]
    return Effects(list(dict.fromkeys(uses)), reach, bool(_CAT.fullmatch(line.strip())), _here_document(line))


_remembered = functools.lru_cache(maxsize=4096)(_effects)


def _uses(command: Command) -> Iterator[Tuple[str, str]]:
    if command.name in (*_MOVERS, *_COPIERS) and not command.place:
        yield from _copied(command)
        yield from (("write", paths.resolve(file, command.directory)) for _, file in command.outputs)
        return
    if command.name == "sed":
        command.args = [arg for arg in command.args if arg]  # macOS wants an empty suffix after -i
    for verb, path in file_uses.uses(command):
        if verb in _OPERATIONS:
            yield "modify" if verb == "write" and _edits(command, path) else _OPERATIONS[verb], path


def _edits(command: Command, path: str) -> bool:
    redirected = (paths.resolve(file, command.directory) for _, file in command.outputs)
    return command.name in ("sed", "perl") and path not in redirected


def _copied(command: Command) -> Iterator[Tuple[str, str]]:
    sources, destination = file_uses.copy_ends(command)
    is_folder = len(sources) > 1 or destination.endswith(("/", "\\")) or destination in (".", "..", "~")
    for source in (paths.resolve(source, command.directory) for source in sources):
        yield "delete" if command.name in _MOVERS else "read", source
        target = paths.resolve(destination, command.directory)
        yield "write", posixpath.join(target, posixpath.basename(source)) if is_folder else target


def _is_understood(command: Command, takes_names: bool) -> bool:
    if command.code or command.executes or (command.script and not command.path.startswith(("/bin/", "/usr/bin/"))):
        return False
    if command.name in _HARMLESS_UNLESS:
        return not _HARMLESS_UNLESS[command.name].search(" ".join(command.args)[:4096])
    if command.name in _NAME_THEIR_FILES:
        return not takes_names and not (command.piped and "-" in command.name)
    return command.name in _HARMLESS or (command.wraps and command.name in ("bash", "sh", "zsh", "sudo", "xargs"))


def _here_document(line: str) -> Optional[str]:
    first, _, rest = line.strip().partition("\n")
    word = _HERE_DOCUMENT.fullmatch(first) and re.search(r"<< ?.(\w+)", first)
    lines = rest.split("\n")
    if not word or word.group(1) != lines[-1] or word.group(1) in lines[:-1]:
        return None
    return "".join(text + "\n" for text in lines[:-1])
