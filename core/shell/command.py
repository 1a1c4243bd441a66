"""A command as it ran, and how to read its options."""

from typing import Dict, Iterable, List, Optional, Sequence, Tuple


class Value(str):
    """An expanded word that remembers which commands' output went into it."""

    sources: Tuple["Command", ...] = ()
    is_output = False  # whether it starts with that output


def value(text: str, sources: Iterable["Command"] = ()) -> Value:
    result = Value(text)
    result.sources = tuple(sources)
    return result


def sources_of(texts: Iterable[str]) -> List["Command"]:
    return [source for text in texts for source in getattr(text, "sources", ())]


class Command:
    """One program with its arguments. `=` is an assignment, and `.name` a method call in PowerShell."""

    def __init__(self, path: str, args: Sequence[str], directory: str, place: str) -> None:
        self.path = path  # as it was written
        self.name = program_name(path)
        self.args = list(args)
        self.directory = directory
        self.place = place  # "" for this host, `remote` or `container`
        self.mounts: Sequence[Tuple[str, str]] = ()  # (on this host, in its container)
        self.environment: Sequence[str] = ()  # the assignments written before it
        self.piped: List[Command] = []  # whose output it reads
        self.stdin: Optional[str] = None  # that input, where the line itself spells it out
        self.output: Optional[str] = None  # likewise
        self.inputs: List[str] = []  # files redirected in
        self.outputs: List[Tuple[str, str]] = []  # (operator, file)
        self.executes: List[Command] = []  # whose output it runs as code
        self.wraps = False  # whether its arguments are another command
        self.script = ""  # the file that it runs as code
        self.code = ""  # the program that it is given inline, in a language other than a shell's
        self.is_sure = True  # False in a script's branch that may or may not have run
        self.wrappers: Sequence[Command] = ()  # that it runs under, the outermost first

    def script_arguments(self) -> Optional[List[str]]:
        """What the file that it runs is given. None for one that is sourced, whose functions outlive it."""
        if self.name in ("source", "."):
            return None
        return self.args[self.args.index(self.script) + 1 :] if self.script in self.args else self.args

    def options(self, valued: str = "") -> "Options":
        return Options(self.args, valued)


def program_name(path: str) -> str:
    name = path[-200:].replace("\\", "/").rpartition("/")[2].lower()
    if name.endswith((".exe", ".cmd", ".com")):
        name = name[:-4]
    name = name.partition("@")[0] or name  # `npx tool@latest`
    if name.startswith(("python", "pypy")) and not name.lstrip("pythonw").strip("0123456789."):
        return "python"
    return _ALIASES.get(name, name)


_ALIASES = {
    "iex": "invoke-expression",
    "iwr": "invoke-webrequest",
    "irm": "invoke-restmethod",
    "icm": "invoke-command",
    "gc": "get-content",
    "gci": "get-childitem",
    "ri": "remove-item",
    "saps": "start-process",
    "sls": "select-string",
    "clc": "clear-content",
    "pwsh": "powershell",
    "py": "python",
    "nodejs": "node",
    "ncat": "nc",
    "netcat": "nc",
    "egrep": "grep",
    "fgrep": "grep",
    "gtar": "tar",
    "bsdtar": "tar",
    "gsed": "sed",
    "gawk": "awk",
}


class Options:
    """Arguments split into options and operands, in any order, with clusters such as `-rf` and `-oFILE`.

    `valued` lists the options that take a value, separated by spaces. A name such as `-path` is matched as
    PowerShell does: in any case, and by a prefix of three letters or more.
    """

    def __init__(self, args: Sequence[str], valued: str = "", stop_at_operand: bool = False) -> None:
        self.operands: List[str] = []
        self.given: Dict[str, List[str]] = {}
        self._valued = valued.split()
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                self.operands.extend(rest)
            elif len(arg) < 2 or arg[0] != "-":
                self.operands.append(arg)
                if stop_at_operand:
                    self.operands.extend(rest)
            else:
                name, attached = self._split(arg)
                if attached is None:
                    attached = next(rest, "") if name in self._valued else ""
                else:
                    attached = value(attached, sources_of([arg]))
                self.given.setdefault(name, []).append(attached)

    def _split(self, arg: str) -> Tuple[str, Optional[str]]:
        if arg[1] == "-":
            name, equals, attached = arg.partition("=")
            return name, attached if equals else None
        lowered = arg[:40].lower()
        for name in self._valued if len(arg) > 3 else ():
            if name.startswith(lowered):
                return name, None
        if len(arg) > 4 and arg[1:].isalpha() and arg[1].isupper() and arg[2:4].islower():
            return lowered, None
        for index, letter in enumerate(arg[1:12], 2):
            if "-" + letter in self._valued:
                return "-" + letter, arg[index:] or None
            self.given.setdefault("-" + letter, [])
        return lowered if len(arg) > 2 else arg, None

    def has(self, names: str) -> bool:
        return any(name in self.given for name in names.split())

    def values(self, names: str) -> List[str]:
        return [text for name in names.split() for text in self.given.get(name, ()) if text]
