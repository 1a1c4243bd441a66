"""Programs that run something else: what each of them hands on, and in what language."""

import re
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

from .command import Command, Options, sources_of, value
from .dialects import CMD, POSIX, POWERSHELL, Dialect
from .known_output import decode_base64


class Inner(NamedTuple):
    words: Sequence[str] = ()  # a command, already split
    text: Optional[str] = None  # or a script
    dialect: Optional[Dialect] = None
    place: str = ""
    mounts: Sequence[Tuple[str, str]] = ()
    stdin: str = ""
    arguments: Optional[Sequence[str]] = None  # for a script that is run from a file


# name: (options that take a value, operands that come before the command)
_PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C --unset --chdir", 0),
    "nice": ("-n", 0),
    "ionice": ("-c -n", 0),
    "stdbuf": ("-i -o -e", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "chroot": ("", 1),
    "flock": ("-w -E", 1),
    "taskset": ("", 1),
    "exec": ("-a", 0),
    "strace": ("-o -e -p -s", 0),
    "xargs": ("-I -n -P -L -d -a -s -E", 0),
    "wsl": ("-d -u --distribution --user", 0),
    "npx": ("-p --package", 0),
    "uvx": ("--from --with", 0),
    "systemd-run": ("-u -p --unit", 0),
    **dict.fromkeys(("nohup", "setsid", "time", "builtin", "busybox", "pkexec", "caffeinate", "bunx"), ("", 0)),
    **dict.fromkeys(("torsocks", "proxychains", "proxychains4", "unbuffer", "call", "&", "command"), ("", 0)),
    "sshpass": ("-p -f -d", 0),
    "parallel": ("-j --jobs", 0),
    **dict.fromkeys(("dotenv", "cross-env", "xvfb-run", "gsudo"), ("-e -f", 0)),
    "gosu": ("", 1),
}
_RUNNERS = frozenset(
    ("uv", "poetry", "pipenv", "pipx", "bundle", "pnpm", "yarn", "npm", "conda", "mamba", "pdm", "pixi")
)
_SCRIPT_OPTIONS = {  # name: (the options whose value is a script, where it runs)
    **dict.fromkeys(("su", "runuser", "script", "flock"), ("-c --command", "")),
    "npx": ("-c --call", ""),
    "env": ("-S --split-string", ""),
    "nix-shell": ("--run --command", ""),
    "gcloud": ("--command", "remote"),
    "ansible": ("-a --args", "remote"),
}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "$shell")
_INLINE_OPTIONS = {
    "python": "-c",
    "node": "-e -p --eval --print",
    "bun": "-e --eval",
    "perl": "-e -E",
    "ruby": "-e",
    "php": "-r",
    "lua": "-e",
    "osascript": "-e",
}
_RUNS_ITS_INPUT = re.compile(r"(?<![.\w])(?:exec|eval)[( ][\w.()'\"<$]{0,40}(?:stdin|STDIN|readFileSync\(0|open\(0)")
SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_CONTAINER_VALUED = (
    "-e -v -p -w -u -f -n -c -l -m --env --volume --name --user --workdir --network --mount --entrypoint --env-file "
    "--platform --publish --cap-add --device --security-opt --memory --cpus --gpus --restart --label --add-host --pid"
)
_AWK_RUNS = re.compile(r'\bsystem\("([^"]{1,1000})"\)')
_VOLUME = re.compile(r"((?:[/~.]|[A-Za-z]:)[^:]{0,400}):(/[^:]{0,400}[^:/])")
_NARROWING = re.compile(
    r"-(?:[acm](?:time|min)|empty|size|newer|i?regex|xtype|perm|lname|ipath|inum|samefile|nouser|nogroup|used)"
)
_FEW_TYPES = re.compile(r"-type (?:l|d -delete)")  # links, and directories that are empty
_START_VALUED = "-filepath -argumentlist -windowstyle -verb -workingdirectory"
_WINDOWS_PROGRAM = re.compile(r"(?i)\.(?:exe|dll|msi|psm?1|vbs|js|hta|bat|cmd)(?:,|$)")
_POWERSHELL_VALUED = ("-executionpolicy", "-ep", "-windowstyle", "-version", "-inputformat", "-outputformat")


def inner_commands(command: Command) -> List[Inner]:
    """What a command runs in turn. Also notes on it whose output, which file or what inline code it runs."""
    if command.name in _SCRIPT_OPTIONS:
        names, place = _SCRIPT_OPTIONS[command.name]
        is_prefix = command.name in ("npx", "env")  # whose command may have an option of the same name
        texts = Options(command.args, names, stop_at_operand=is_prefix).values(names)
        if texts:
            return [inner._replace(place=place) for inner in _script(command, texts, POSIX)]
    if command.name in _PREFIXES:
        return _prefixed(command)
    if command.name in _RUNNERS and command.args[:1] in (["exec"], ["dlx"], ["run"]):
        is_script_name = command.args[0] == "run" and command.name in ("npm", "pnpm", "yarn")
        return [] if is_script_name else [Inner(Options(command.args[1:], "--with --python -n --name", True).operands)]
    handler = _HANDLERS.get(command.name)
    return handler(command) if handler else []


def _prefixed(command: Command) -> List[Inner]:
    valued, skipped = _PREFIXES[command.name]
    options = Options(command.args, valued, stop_at_operand=True)
    words = options.operands[skipped:]
    if (command.name == "command" and options.has("-v -V")) or (command.name == "sudo" and options.has("-l")):
        return []
    if command.name == "xargs" and words:
        words = _with_items(words, (options.values("-I") or ["{}"])[0], _items(command))
    if command.name == "sudo" and not words and options.has("-s -i"):
        words = ["sh"]
    return [Inner(words)]


def _items(command: Command) -> List[str]:
    """What `xargs` reads, as far as the line says."""
    if command.stdin is not None:
        return command.stdin.split()[:100]
    if command.piped and command.piped[-1].name == "find":
        return found_by(command.piped[-1])
    if command.piped and command.piped[-1].name == "ls" and "*" in "".join(command.piped[-1].args):
        return command.piped[-1].options().operands
    return [value("$(...)", command.piped)]


def _with_items(words: Sequence[str], mark: str, items: List[str]) -> List[str]:
    if not any(mark in word for word in words):
        return [*words, *items]
    return [
        new
        for word in words
        for new in ([value(word.replace(mark, i), sources_of([i])) for i in items] if mark in word else [word])
    ]


def found_by(find: Command) -> List[str]:
    """Globs for what `find` selects. `**` in one says that only part of the tree is meant."""
    args = find.args[1:] if find.args[:1] in (["-L"], ["-H"], ["-P"]) else find.args
    count = next((index for index, arg in enumerate(args) if arg.startswith(("-", "(", "!"))), len(args))
    names = [
        args[index + 1]
        for index in range(count, len(args) - 1)
        if args[index] in ("-name", "-iname", "-path") and args[index - 1] not in ("-not", "!")
    ]
    is_narrowed = any(map(_NARROWING.match, args)) or bool(_FEW_TYPES.search(" ".join(args[:100])))
    tails = [f"**/{name}" for name in names[:20] if name != "*"] or ["**/?*" if is_narrowed else "*"]
    return [f"{root.rstrip('/')}/{tail}" for root in args[:count][:10] or ["."] for tail in tails]


def _find(command: Command) -> List[Inner]:
    start = next((i for i, arg in enumerate(command.args) if arg in ("-exec", "-execdir", "-ok")), None)
    if start is None:
        return [Inner(["rm", "-r", *found_by(command)])] if "-delete" in command.args else []
    words = command.args[start + 1 :]
    end = next((index for index, word in enumerate(words) if word in (";", "+")), len(words))
    return [Inner(_with_items(words[:end], "{}", found_by(command)))]


def _script(command: Command, texts: Sequence[str], dialect: Optional[Dialect]) -> List[Inner]:
    # Output that is only an argument within the script is data. Output that starts it is code.
    if texts and (texts[0].lstrip().startswith("$(...)") or getattr(texts[0], "is_output", False)):
        command.executes += sources_of(texts[:1])
    return [Inner(text=" ".join(texts), dialect=dialect)]


def _from_file_or_input(command: Command, operands: Sequence[str]) -> Optional[str]:
    """Note where an interpreter's program comes from, and return it if the line spells it out."""
    if operands and operands[0] not in ("-", "/dev/stdin"):
        if operands[0].startswith("<(...)"):
            command.executes += sources_of(operands[:1])
        else:
            command.script = operands[0]
        return None
    command.executes += command.piped
    command.script = command.inputs[0] if command.inputs else ""
    return command.stdin


def _shell(command: Command) -> List[Inner]:
    options = Options(command.args, "-o -O --rcfile", stop_at_operand=True)
    if options.has("-n"):
        return []
    if options.has("-c"):
        return _script(command, options.operands[:1], POSIX)
    text = _from_file_or_input(command, [] if options.has("-s") else options.operands)
    return [Inner(text=text, dialect=POSIX)] if text else []


def _interpreter(command: Command) -> List[Inner]:
    inline = _INLINE_OPTIONS[command.name]
    module = " -m -W -X" if command.name == "python" else ""
    options = Options(command.args, inline + module, stop_at_operand=True)
    if options.values("-m"):
        return []
    codes = options.values(inline)
    if codes:
        _script(command, codes, None)
    command.code = "\n".join(codes) or _from_file_or_input(command, options.operands) or ""
    if codes and _RUNS_ITS_INPUT.search(command.code[:4096]):
        command.executes += command.piped
    return []


def _runtime(command: Command) -> List[Inner]:
    """`java -jar FILE` and `deno run FILE`."""
    start = next((i for i, arg in enumerate(command.args[:20]) if arg in ("-jar", "run")), None)
    if start is not None:
        _from_file_or_input(command, Options(command.args[start + 1 :], stop_at_operand=True).operands)
    return []


def _opener(command: Command) -> List[Inner]:
    """The Windows programs that run the file which they are given."""
    files = [arg.partition(",")[0] for arg in command.args[:10] if _WINDOWS_PROGRAM.search(arg[-100:])]
    command.script = "".join(files[:1])
    return []


def _invoke_block(command: Command) -> List[Inner]:
    """`Invoke-Command`, given a script block that was made from a text."""
    groups = sources_of(command.args)
    sources = groups + sources_of([arg for group in groups for arg in group.args])
    command.executes += [source for source in sources if source.name == ".create"]
    return []


def _evaluate(command: Command) -> List[Inner]:
    texts = [arg for arg in command.args if arg.lower() != "-command"]
    if not texts:
        texts = [_from_file_or_input(command, []) or ""]
    return _script(command, texts, POSIX if command.name == "eval" else POWERSHELL)


def _powershell(command: Command) -> List[Inner]:
    args, index = command.args, 0
    while index < len(args) and args[index][:1] in ("-", "/") and args[index] != "-":
        option, rest = "-" + args[index][1:].lower(), args[index + 1 :]
        if option == "-ec" or "-encodedcommand".startswith(option):
            text = decode_base64(rest[0]) if rest else None
            command.args = [*args[:index], "-EncodedCommand", *rest]
            return [Inner(text=text, dialect=POWERSHELL)] if text else []
        if "-file".startswith(option):
            _from_file_or_input(command, rest)
            return []
        index += 2 if any(name.startswith(option) for name in _POWERSHELL_VALUED) else 1
        if "-command".startswith(option):
            break
    texts = args[index:] if args[index:] not in ([], ["-"]) else [_from_file_or_input(command, []) or ""]
    return _script(command, texts, POWERSHELL)


def _cmd(command: Command) -> List[Inner]:
    start = next((i for i, arg in enumerate(command.args) if arg.lower().lstrip("/") in ("c", "k")), None)
    if start is None:
        return [Inner(text=_from_file_or_input(command, []), dialect=CMD)]
    words = command.args[start + 1 :]
    return [Inner(words)] if len(words) > 1 and " " not in words[0] else _script(command, words, CMD)


def _start(command: Command) -> List[Inner]:
    options = command.options(_START_VALUED)
    words = options.values("-filepath") + [
        word for word in options.operands if word and not re.match(r"/\w{1,4}$", word)
    ]
    arguments = " ".join(options.values("-argumentlist") + words[1:])
    return [Inner(text=f"& '{words[0]}' {arguments}", dialect=POWERSHELL)] if words else []


def _ssh(command: Command) -> List[Inner]:
    after_host = Options(command.args, SSH_VALUED, stop_at_operand=True).operands[1:]
    words = Options(after_host, SSH_VALUED, stop_at_operand=True).operands
    return [Inner(text=" ".join(words) or command.stdin, dialect=POSIX, place="remote")]


def _container(command: Command) -> List[Inner]:
    start = next((i for i, arg in enumerate(command.args[:8]) if arg in ("exec", "run")), None)
    if start is None:
        return []
    args = command.args[start + 1 :]
    options = Options(args, _CONTAINER_VALUED, True)
    words = args[args.index("--") + 1 :] if "--" in args else options.operands[1:]
    volumes = map(_VOLUME.match, options.values("-v --volume")[:10])
    return [Inner(words, place="container", mounts=[(found.group(1), found.group(2)) for found in volumes if found])]


def _last_argument(command: Command) -> List[Inner]:
    """`watch`, `trap`, `tmux new` and the like, which take a script as one word."""
    texts = [arg for arg in command.args if " " in arg][-1:]
    return _script(command, texts, POSIX) if texts else []


def _awk(command: Command) -> List[Inner]:
    return [Inner(text=text, dialect=POSIX) for arg in command.args[:5] for text in _AWK_RUNS.findall(arg[:4096])]


def _cmd_statement(command: Command) -> List[Inner]:
    """The body of cmd's `if exist PATH ...` or `for ... do ...`."""
    words = [arg.lower() for arg in command.args[:20]]
    start = words.index("exist") + 2 if "exist" in words[:2] else words.index("do") + 1 if "do" in words else 0
    return [Inner(command.args[start:])] if start else []


def _wmic(command: Command) -> List[Inner]:
    return [Inner(text=command.args[-1])] if [arg.lower() for arg in command.args[-3:-1]] == ["call", "create"] else []


def _load_assembly(command: Command) -> List[Inner]:
    command.executes += [source for source in sources_of(command.args) if source.name != ".downloadstring"]
    return []


_HANDLERS: Dict[str, Callable[[Command], List[Inner]]] = {
    **dict.fromkeys((*_SHELLS, "source", "."), _shell),
    **dict.fromkeys(_INLINE_OPTIONS, _interpreter),
    **dict.fromkeys(("eval", "invoke-expression"), _evaluate),
    **dict.fromkeys(("start", "start-process"), _start),
    **dict.fromkeys(("docker", "podman", "docker-compose", "kubectl", "oc", "nerdctl"), _container),
    **dict.fromkeys(("trap", "watch", "tmux", "screen"), _last_argument),
    **dict.fromkeys(("java", "deno"), _runtime),
    **dict.fromkeys(("msiexec", "rundll32", "regsvr32", "wscript", "cscript", "mshta"), _opener),
    **dict.fromkeys(("invoke-item", "import-module"), _opener),
    "invoke-command": _invoke_block,
    "powershell": _powershell,
    "cmd": _cmd,
    "awk": _awk,
    "wmic": _wmic,
    "if": _cmd_statement,
    "for": _cmd_statement,
    ".load": _load_assembly,
    "find": _find,
    "ssh": _ssh,
}
