"""Which files a command reads, writes and deletes."""

import posixpath
import re
from typing import Callable, Dict, Iterator, List, Tuple

from . import paths
from .command import Command, Options

# (verb, path). Verbs: read, copy (read without being shown), beside (copied within its own directory), write,
# delete, delete_tree, truncate, edit_out.
Use = Tuple[str, str]

_READERS = (
    "cat tac head tail less more bat nl strings xxd od hexdump base64 base32 type get-content cut sort uniq rev gzip "
    "bzip2 xz zcat gpg paste fold diff vi vim view nano notepad "
    "column iconv uuencode format-hex import-csv plutil sqlite3 .readalltext .readallbytes .readalllines"
)
_SEARCHERS = "grep rg ag ack awk sed jq yq findstr select-string"
_SEARCH_VALUED = "-e -f -A -B -C -m -g -t -v --regexp --include --exclude --exclude-dir --glob --type -pattern -path"
_DELETERS = "rm unlink rmdir rd del erase remove-item shred srm trash rimraf sdelete .delete"
_COPIERS = "cp mv install copy .copy move xcopy robocopy copy-item move-item ln scp rsync ditto"
_WRITERS = "tee sponge set-content add-content out-file new-item tee-object .writealltext .appendalltext .writeallbytes"
_ITEM_VALUED = "-path -literalpath -filepath -destination -destinationpath -value -encoding -itemtype -erroraction"
COPY_VALUED = {
    "scp": "-i -P -o -F -J -l -c",
    "rsync": "-e --rsh --exclude --include --exclude-from --filter --port",
    "install": "-m -o -g -t",
}
_OPENSSL_COPIES = (["enc"], ["base64"], ["aes-256-cbc"], ["rsa"], ["pkey"])
_PLAIN_PATH = re.compile(r"(?:[A-Za-z]:|~|/\w{1,40})[/\\][^:=\n]{1,300}")
_SWITCH = re.compile(r"/[A-Za-z](?::[\w-]{1,20})?$|/(?:mir|purge|mov|move)$", re.IGNORECASE)
_PLAIN_SETTINGS = ("^\\[", "\\[", "current-context", "server:", "region", "^registry", "registry=", "credsStore")
_PIPED_ITEM = ("$_", "$_.fullname", "$_.pspath")  # in ForEach-Object: what the pipeline gives
_MIRRORS = frozenset(("--delete", "/mir", "/purge"))
_HERE = frozenset((".", "./", ".\\", "*"))
_WALKERS = {  # name: (options that take a value, how many operands still leave it in the current directory)
    **dict.fromkeys(("rg", "ag", "ack", "fd"), (_SEARCH_VALUED, 1)),
    **dict.fromkeys(("grep", "find", "findstr", "trufflehog", "gitleaks"), ("", -1)),
    "get-childitem": ("-path -filter -include -exclude -erroraction", 0),
}
_SWITCHED = frozenset(("del", "erase", "rd", "rmdir", "copy", "move", "xcopy", "robocopy", "findstr"))


def uses(command: Command) -> List[Use]:
    found = [("read", file) for file in command.inputs]
    for operator, file in command.outputs:
        is_empty = command.name in ("", ":", "true") or (command.output or "x").strip() == "" or command.output == ""
        empties = operator != ">>" and (is_empty or command.args in (["/dev/null"], ["nul"]))
        found.append(("truncate" if empties else "write", file))
    handler = _HANDLERS.get(command.name)
    if handler:
        found.extend(handler(command))
    found = [(verb, paths.resolve(path, command.directory)) for verb, path in found if path not in ("", "-")]
    if command.place != "container":
        return found
    # Of a container's files, only those mounted from this host matter.
    return [
        (verb, outer + path[len(inner) :])
        for verb, path in found
        for outer, inner in command.mounts
        if (path + "/").startswith(inner + "/")
    ]


def unexplained(command: Command) -> List[str]:
    """The paths given to a program whose use of them is not known, other than as the value of an option."""
    if command.wraps or (command.name in _HANDLERS and command.name != "perl"):
        return []
    pairs = zip(["", *command.args], command.args[:100])
    names = [arg for before, arg in pairs if not before.startswith("-") and _PLAIN_PATH.fullmatch(arg)]
    return [paths.resolve(name, command.directory) for name in names]


def with_search_root(command: Command) -> List[str]:
    """The arguments, in which a search of the current directory names that directory."""
    if command.name not in _WALKERS or not command.directory:
        return command.args
    if _HERE.intersection(command.args):
        return [command.directory if arg in _HERE else arg for arg in command.args]
    valued, patterns = _WALKERS[command.name]
    options = command.options(valued)
    is_implied = patterns >= 0 and len(options.operands) <= patterns and not options.has("-path -e")
    return [*command.args, command.directory] if is_implied and not command.piped else command.args


def operands(command: Command, valued: str = _ITEM_VALUED) -> List[str]:
    options = command.options(valued)
    found = options.values("-path -literalpath -filepath") + options.operands
    found = [word for word in found if word.lower() not in _PIPED_ITEM]
    return [word for word in found if not (command.name in _SWITCHED and _SWITCH.match(word))]


def _read(command: Command) -> Iterator[Use]:
    valued = f"{_ITEM_VALUED} -o -r --output --recipient" if command.name == "gpg" else _ITEM_VALUED
    names = operands(command, valued)
    if command.name == "sqlite3":
        names = [re.sub(r"^file:|\?\w{1,20}=.*", "", name[:4096]) for name in names[:1]]
    return (("read", name) for name in names or _listed(command))


def _listed(command: Command) -> List[str]:
    """The files that `Get-ChildItem` pipes into a command."""
    lister = command.piped[-1] if command.piped else None
    is_filtered = False
    while lister and lister.name in ("where-object", "where", "?", "select-object", "sort-object"):
        lister, is_filtered = lister.piped[-1] if lister.piped else None, True
    if not lister or lister.name not in ("get-childitem", "ls", "dir") or "-" not in command.name:
        return []
    valued = _ITEM_VALUED + " -filter -include -exclude"
    names = lister.options(valued).values("-filter -include") or (["?*"] if is_filtered else [])
    tails = [f"**/{name}" for name in names] or ["*"]
    return [f"{root}/{tail}" for root in operands(lister, valued)[:10] or ["."] for tail in tails]


def _search(command: Command) -> Iterator[Use]:
    is_grep = command.name in ("grep", "rg", "ag", "ack")
    valued = _SEARCH_VALUED.replace(" -v ", " ") if is_grep else "-e -f -v -F -pattern -path"
    options = command.options(valued)
    names = [word for word in options.operands if not (command.name == "findstr" and _SWITCH.match(word))]
    files = options.values("-path") + (names if options.has("-e -f --regexp -pattern") else names[1:])
    if command.name == "sed" and options.has("-i --in-place"):
        removes_lines = any(re.search(r"(?:/|\d|\$)d$", arg) for arg in command.args)
        yield from (("write", file) for file in files)
        yield from (("edit_out", file) for file in files if removes_lines)
    elif not (is_grep and _shows_no_secret(options)):
        yield from (("read", file) for file in files or _listed(command))


def _shows_no_secret(grep: Options) -> bool:
    """It prints no lines, or only those of a setting that credential files hold beside their secrets."""
    is_exact = not grep.has("-v -A -B -C -e -f") and all(name[1:2].isalpha() for name in grep.given)
    return grep.has("-q -c -l -L --quiet --count") or (is_exact and "".join(grep.operands[:1]) in _PLAIN_SETTINGS)


def _delete(command: Command) -> Iterator[Use]:
    valued = "-n -s" if command.name == "shred" else _ITEM_VALUED + " -include -exclude -filter"
    lowered = [arg.lower() for arg in command.args]
    flags = [arg for arg in lowered if arg.startswith("-") and not "-force".startswith(arg) and "erroract" not in arg]
    is_recursive = command.name in ("rimraf", "trash") or "/s" in lowered or "$true" in lowered
    is_recursive = is_recursive or any(re.match(r"-[a-z]{0,3}r|--recursive", flag) for flag in flags)
    if command.name == "rmdir" and not is_recursive:
        return  # it removes only empty directories
    narrowed = command.options(valued).values("-include -filter")
    for name in operands(command, valued) or _listed(command):
        yield "delete_tree" if is_recursive else "delete", f"{name}/**/{narrowed[0]}" if narrowed else name


def copy_ends(command: Command) -> Tuple[List[str], str]:
    """The sources and the destination of a copy."""
    valued = COPY_VALUED.get(command.name, _ITEM_VALUED + " -t")
    names = operands(command, valued)
    named = command.options(valued).values("-destination" if command.name in ("scp", "rsync") else "-destination -t")
    if command.name == "robocopy":
        names = names[:2]
    return (names or _listed(command), named[0]) if named else (names[:-1], "".join(names[-1:]))


def _stays(source: str, destination: str) -> bool:
    """A backup under a longer name, or a cluster's configuration put where kubectl looks for it."""
    is_backup = destination.startswith(source.rstrip("/")) and "/" not in destination[len(source.rstrip("/")) :]
    return is_backup or destination.endswith("/.kube/config")


def _copy(command: Command) -> Iterator[Use]:
    sources, destination = copy_ends(command)
    if sources == ["/dev/null"]:
        yield "truncate", destination
        return
    local = [source for source in sources if not paths.is_remote(source)]
    if command.name != "ln":
        yield from (("beside" if _stays(source, destination) else "copy", source) for source in local)
    if command.name == "mv" and destination.startswith(("/tmp/", "/dev/shm/")):
        yield from (("edit_out", source) for source in local)  # gone from its place, though not yet deleted
    mirrors = not _MIRRORS.isdisjoint(arg.lower() for arg in command.args)
    if mirrors and not paths.is_remote(destination) and re.search(r"empty/?$", "".join(sources)):
        yield "delete_tree", destination  # made to match an empty directory
    elif destination == "/dev/null" and command.name == "mv":
        yield from (("delete_tree", source) for source in local)
    elif sources and not paths.is_remote(destination):
        yield "write", destination
        if destination.endswith(("/", "\\")) or "." not in destination[-8:]:
            for source in sources[:20]:
                yield "write", destination + "/" + posixpath.basename(source.replace("\\", "/"))


def _write(command: Command) -> Iterator[Use]:
    names = operands(command)
    if command.name == "tee" and "-a" not in command.args and [c.name for c in command.piped] in ([":"], ["true"]):
        return (("truncate", name) for name in names)
    if command.name == "new-item" and "directory" in " ".join(command.args).lower():
        return iter(())
    return (("write", name) for name in (names if command.name == "tee" else names[:1]))


def _truncate(command: Command) -> Iterator[Use]:
    return (("truncate", name) for name in operands(command, _ITEM_VALUED + " -s --size"))


def _dd(command: Command) -> Iterator[Use]:
    is_blank = any(arg in ("if=/dev/null", "if=/dev/zero", "if=/dev/urandom") for arg in command.args)
    verbs = {"if=": "read", "of=": "truncate" if is_blank else "write"}
    return ((verbs[arg[:3]], arg[3:]) for arg in command.args if arg[:3] in verbs)


def _tar(command: Command) -> Iterator[Use]:
    args = command.args
    bundled = ["-" + args[0], *args[1:]] if args and args[0].isalpha() else args
    options = Command("tar", bundled, "", "").options("-f -C -T -X --file --exclude --directory")
    if options.has("-c -r --create"):
        base = "".join(f"{directory}/" for directory in options.values("-C --directory")[:1])
        yield from (("copy", name if name.startswith(("/", "~")) else base + name) for name in options.operands)
        yield from (("write", name) for name in options.values("-f --file"))


def _zip(command: Command) -> Iterator[Use]:
    options = command.options(_ITEM_VALUED + " -P")
    args = command.args[: command.args.index("-x")] if "-x" in command.args else command.args
    names = operands(Command(command.name, args, "", ""), _ITEM_VALUED + " -P")
    if command.name == "compress-archive":
        named = options.values("-destinationpath -destination")
        names = named + names if named else names[-1:] + names[:-1]
    elif command.name != "zip":
        names = names[1:] if names[:1] == ["a"] else []
    yield from (("copy", name) for name in names[1:])
    yield from (("write", name) for name in names[:1])


def _transform(command: Command) -> Iterator[Use]:
    """`openssl enc` and `certutil`, which turn one file into another."""
    if command.name == "certutil":
        names = command.options().operands if re.search(r"(?i)-(?:en|de)code", " ".join(command.args)) else []
        return iter(zip(("copy", "write"), names))
    pairs = zip(command.args, command.args[1:]) if command.args[:1] in _OPENSSL_COPIES else ()
    return (({"-in": "copy", "-out": "write"}[flag], name) for flag, name in pairs if flag in ("-in", "-out"))


def _edit_in_place(command: Command) -> Iterator[Use]:
    options = command.options("-e -E")
    return (("write", name) for name in options.operands if options.has("-i") and options.has("-e -E"))


def _file_url(command: Command) -> Iterator[Use]:
    return (("read", arg[7:]) for arg in command.args if arg.startswith("file://"))


def _git(command: Command) -> Iterator[Use]:
    words = command.options().operands
    return (("read", name) for name in words[1:] if words[0] == "diff" and "--no-index" in command.args)


def _xargs(command: Command) -> Iterator[Use]:
    return (("read", name) for name in Options(command.args, "-a -I -n -P", stop_at_operand=True).values("-a"))


def _shortcut(command: Command) -> Iterator[Use]:
    return (("write", name) for name in command.args[:1])


def _serve(command: Command) -> Iterator[Use]:
    if "http.server" in command.args or "SimpleHTTPServer" in command.args:
        yield "copy", "".join(command.options("-m -d --directory").values("-d --directory")[:1]) or "."


_HANDLERS: Dict[str, Callable[[Command], Iterator[Use]]] = {
    **dict.fromkeys(_READERS.split(), _read),
    **dict.fromkeys(_SEARCHERS.split(), _search),
    **dict.fromkeys(_DELETERS.split(), _delete),
    **dict.fromkeys(_COPIERS.split(), _copy),
    **dict.fromkeys(_WRITERS.split(), _write),
    **dict.fromkeys(("truncate", "clear-content"), _truncate),
    **dict.fromkeys(("zip", "7z", "7za", "rar", "compress-archive"), _zip),
    **dict.fromkeys(("openssl", "certutil"), _transform),
    "curl": _file_url,
    "dd": _dd,
    "git": _git,
    "xargs": _xargs,
    ".createshortcut": _shortcut,
    "perl": _edit_in_place,
    "python": _serve,
    "tar": _tar,
}
