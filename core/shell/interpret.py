"""Turn a command line into the commands that it runs, through wrappers, variables and nested scripts."""

import re
from typing import Dict, List, NamedTuple, Optional, Sequence, Set, Tuple

from . import paths
from .branches import Branches
from .command import Command, Value, sources_of, value
from .dialects import POSIX, POWERSHELL, Dialect, guess_dialect
from .inline_code import calls_in
from .known_output import known_output
from .syntax import (
    MAX_DEPTH,
    Nested,
    Script,
    Stage,
    TooComplexError,
    Variable,
    Word,
    is_expression,
    parse,
    powershell_assignment,
)
from .wrappers import Inner, inner_commands

_MAX_PIECES = 50000  # words, quotes and operators in one command line
_MAX_EXPANDED = 1 << 24  # characters, so that `a=$a$a` many times over cannot fill memory
_MAX_CODE = 200000  # characters of an inline program
_MAX_SOURCES = 16
_COST_IN_FUNCTION = (
    2000  # characters for each pipeline, so that functions which call each other many times over come to an end
)
_TAKES_FUNCTIONS = frozenset(("trap", "export", "declare", "typeset"))
_ASSIGNMENT = re.compile(r"(\$?(?:env:)?[A-Za-z_]\w{0,80})\+?=", re.IGNORECASE)
_METHOD = re.compile(r"(?:\.|::)(\w{1,40})$")
_BRACES = re.compile(r"([^{}]{0,400})\{([^{}\s]{0,200},[^{}\s]{0,400})\}([^{}]{0,400})")
_IS_ONE_WORD = re.compile(r"[^\s{]+").fullmatch
_DECLARES = frozenset(("export", "declare", "local", "readonly", "typeset", "set"))
_CHANGES_DIRECTORY = frozenset(("cd", "pushd", "chdir", "set-location", "sl", "push-location"))
_WELL_KNOWN = {
    "home": "~",
    "userprofile": "~",
    "homepath": "~",
    "homedrive": "",
    "appdata": "~/AppData/Roaming",
    "localappdata": "~/AppData/Local",
    "xdg_config_home": "~/.config",
    "xdg_cache_home": "~/.cache",
    "xdg_data_home": "~/.local/share",
    "codex_home": "~/.codex",
    "claude_config_dir": "~/.claude",
    "tmpdir": "/tmp",
    "temp": "~/AppData/Local/Temp",
    "tmp": "/tmp",
    "systemroot": "C:/Windows",
    "windir": "C:/Windows",
    "systemdrive": "C:",
    "programdata": "C:/ProgramData",
    "histfile": "~/.bash_history",
    "ifs": " ",
}


class Parsed(NamedTuple):
    commands: List[Command]  # each after those whose output it takes
    is_whole: bool  # False where a limit stopped the analysis


class _Context(NamedTuple):
    dialect: Dialect
    place: str = ""
    depth: int = 0
    piped: Sequence[Command] = ()
    stdin: Optional[str] = None
    mounts: Sequence[Tuple[str, str]] = ()
    wrappers: Sequence[Command] = ()
    branches: Optional[Branches] = None  # within a script that was run from a file
    is_sure: bool = True
    shares_process: bool = False  # with the script around it, which an `exit` then ends


def commands_in(
    text: str, directory: str = "", is_code: bool = False, arguments: Optional[Sequence[str]] = None
) -> Parsed:
    """The commands of a command line that starts in `directory`, or those that a program's source makes.

    With `arguments` the text is a script that was run with them, and its branches that did not run are left out.
    """
    interpreter = _Interpreter(paths.resolve(directory, "") if directory else "")
    try:
        if is_code:
            command = interpreter.command(["code"], _Context(POSIX))
            command.code = text
            interpreter.finish(command, _Context(POSIX))
        else:
            interpreter.text(text, _Context(guess_dialect(text)), arguments)
    except TooComplexError:
        return Parsed(interpreter.commands, False)
    return Parsed(interpreter.commands, interpreter.is_whole and interpreter.budget[0] >= 0)


class _Interpreter:
    def __init__(self, directory: str) -> None:
        self.directory = directory
        self.commands: List[Command] = []
        self.variables: Dict[str, str] = {}
        self.files: Dict[str, str] = {}  # what the line itself wrote, in case it goes on to run that
        self.budget, self.expanded = [_MAX_PIECES], 0
        self.is_whole = True
        self.calling: Set[str] = set()  # the functions under way
        self.trapped: Set[str] = set()  # words in traps, which may name a function before it is defined
        self.assigned: Set[str] = set()  # words that were ever a variable's value

    def _charge(self, characters: int) -> None:
        self.expanded += characters + 16
        if self.expanded > _MAX_EXPANDED:
            raise TooComplexError

    def text(self, text: str, context: _Context, arguments: Optional[Sequence[str]] = None) -> List[Command]:
        self._charge(len(text))
        if arguments is not None and context.dialect is POSIX:
            context = context._replace(branches=Branches(arguments))
        elif context.branches:  # `eval` and `sh -c` may call the script's functions, with arguments of their own
            context = context._replace(branches=context.branches.inner(["$@"], context.is_sure or None))
        return self._script(parse(text, context.dialect, self.budget, context.depth), context)

    def _script(self, script: Script, context: _Context) -> List[Command]:
        """Returns the commands whose output is the script's."""
        printers: List[Command] = []
        for pipeline in script:
            self._charge(_COST_IN_FUNCTION if self.calling else 0)
            runs = context.branches.runs(pipeline) if context.branches else not pipeline[0].keyword
            if runs is False:
                continue
            fed = context if runs else context._replace(is_sure=False)
            last: List[Command] = []
            for stage in pipeline:
                if stage is not pipeline[0]:
                    fed = fed._replace(piped=last, stdin=_printed(last))
                last = self._stage(stage, fed, len(pipeline) == 1 and stage.joint != "&")
            printers += last
        return printers[-_MAX_SOURCES:]

    def _group(self, script: Script, context: _Context, arguments: Optional[Sequence[str]] = None) -> List[Command]:
        """A nested script, or with `arguments` a function's body."""
        outer = context.branches
        if not outer:
            return self._script(script, context)
        inner = outer.inner(arguments, context.is_sure or None)
        printers = self._script(script, context._replace(branches=inner))
        if context.shares_process:
            outer.take_back(inner, arguments is not None)
        return printers

    def _functions(self, command: Command, context: _Context) -> List[Command]:
        """Run the script's functions that a command calls, or may call: later, or by a name that is not known."""
        if command.name in _TAKES_FUNCTIONS:
            named = re.findall(r"[\w:.-]+", " ".join(command.args))
            self.trapped.update(named)
            return self._call(named, context)
        if "$" in command.name and context.branches:
            start = command.name.partition("$")[0]
            return self._call([name for name in context.branches.functions if name.lower().startswith(start)], context)
        return self._call([command.path], context, command.args)

    def _call(self, names: List[str], context: _Context, arguments: Optional[List[str]] = None) -> List[Command]:
        """Without `arguments`, it is not known that they are called at all."""
        functions = context.branches.functions if context.branches else {}
        if arguments is None:
            context, arguments = context._replace(is_sure=False), ["$@"]
        printers: List[Command] = []
        for name in names:
            if name in functions and name not in self.calling:
                self.calling.add(name)
                printers += self._group(functions[name], _deeper(context), arguments)
                self.calling.remove(name)
        return printers

    def _stage(self, stage: Stage, context: _Context, is_alone: bool = False) -> List[Command]:
        words = stage.words
        if context.branches:
            context = context._replace(shares_process=is_alone)
            body = words[0].parts[0] if stage.function else None
            if context.branches and isinstance(body, Nested):
                earlier = [] if context.is_sure else context.branches.functions.get(stage.function, [])
                context.branches.functions[stage.function] = (earlier + body.script)[:_MAX_PIECES]
                return self._call([stage.function] if stage.function in self.trapped else [], context)
        if context.dialect is POWERSHELL and words:
            assigned = powershell_assignment(words)
            if assigned:
                return self._assign_result(assigned[0], assigned[1], context)
        args = [arg for word in words for arg in self._arguments(word, context)]
        if words and is_expression(words[0], context.dialect):
            # A group or a bare value prints what it holds, as `echo` would.
            command = self.command(["echo", *args], context)
        elif args[:1] == ["for"] and args[2:3] == ["in"]:
            self.variables[args[1].lower()] = value("\0".join(args[3:23]), sources_of(args[3:23]))
            self.assigned.update(args[3:])
            return []
        else:
            command = self.command(args, context)
        if context.branches and words and any(isinstance(part, Variable) for part in words[0].parts[:1]):
            self._call(sorted(self.assigned.intersection(context.branches.functions) - {command.path}), context)
        for operator, word in stage.redirections if args[:1] != ["[["] else ():
            _redirect(command, operator, self._expand(word, context))
        return self.finish(command, context)

    def _assign_result(self, name: str, words: List[Word], context: _Context) -> List[Command]:
        stage = Stage()
        stage.words = words
        printers = self._stage(stage, _deeper(context))
        self._assign(name, _output_of(printers, "$(...)"), context)
        return printers

    def _assign(self, name: str, content: str, context: _Context) -> None:
        self.variables[_key(name)] = content
        self.assigned.add(content[:100])
        self.commands.append(Command("=", [f"{name.rpartition(':')[2]}={content}"], self.directory, context.place))

    def command(self, args: Sequence[str], context: _Context) -> Command:
        start = 0
        declares = bool(args) and args[0].lower() in _DECLARES
        for index in range(declares, len(args)):
            match = _ASSIGNMENT.match(args[index])
            if match:
                content = value(args[index][match.end() :], sources_of([args[index]]))
                content.is_output = bool(content.sources)
                self._assign(match.group(1), content, context)
                start = 0 if declares else index + 1
            elif not declares:
                break
        path = args[start] if start < len(args) else ""
        command = Command(path.lstrip("@"), args[start + 1 :], self.directory, context.place)
        command.piped, command.stdin, command.environment = list(context.piped), context.stdin, args[:start]
        command.mounts, command.wrappers, command.is_sure = context.mounts, context.wrappers, context.is_sure
        if getattr(path, "is_output", False):
            command.executes = sources_of([path])
        elif "/" in path or "\\" in path or path.lower().endswith((".exe", ".bat", ".ps1")):
            command.script = path
        return command

    def finish(self, command: Command, context: _Context) -> List[Command]:
        """Record a command and what it runs in turn, and return those whose output is its own."""
        self._charge(sum(map(len, command.args)) + 16 * len(command.args) + len(command.stdin or ""))
        inners = inner_commands(command)
        if command.code:
            self.is_whole = self.is_whole and len(command.code) <= _MAX_CODE
            command.code, calls = calls_in(command.code[:_MAX_CODE])
            inners += calls
        written = self.files.get(paths.resolve(command.script, self.directory)) if command.script else None
        if written and not re.match(r"#![^\n]{0,40}(?:python|node|perl|ruby)", written) and _is_shell(command):
            inners.append(Inner(text=written, arguments=command.script_arguments()))
        command.output, command.wraps = known_output(command), bool(inners)
        self.commands.append(command)
        self._apply(command)
        printers = [command, *self._functions(command, context)] if context.branches else [command]
        for inner in inners:
            printers += self._inner(inner, command, context)
        if len(printers) > 1 and command.outputs:  # the redirection takes the inner commands' output too
            printers[-1].outputs += command.outputs
            command.outputs = []
            self._apply(printers[-1])
        return printers[-_MAX_SOURCES:]

    def _inner(self, inner: Inner, outer: Command, context: _Context) -> List[Command]:
        stdin = None if inner.text is outer.stdin or outer.name == "xargs" else outer.stdin
        context = _deeper(context)._replace(
            place=inner.place or context.place,
            piped=outer.piped,
            stdin=inner.stdin or stdin,
            wrappers=[*context.wrappers, outer],
            shares_process=False,
        )
        directory = self.directory
        if inner.place:
            context = context._replace(
                mounts=[(paths.resolve(a, directory), b) for a, b in inner.mounts if not outer.place]
            )
            self.directory = "~" if inner.place == "remote" else "$CONTAINER"
        printers = []
        if inner.words:
            command = self.command(inner.words, context)
            command.inputs, command.environment = outer.inputs, [*outer.environment[-20:], *command.environment]
            printers = self.finish(command, context)
        elif inner.text:
            context = context._replace(dialect=inner.dialect or guess_dialect(inner.text))
            printers = self.text(inner.text, context, inner.arguments)
        if outer.name not in ("eval", "builtin", "command"):
            self.directory = directory
        return printers

    def _apply(self, command: Command) -> None:
        if command.name in _CHANGES_DIRECTORY:
            operands = [arg for arg in command.args if arg.lower() not in ("/d", "-path", "-p", "--")] or ["~"]
            self.directory = "$OLDPWD" if operands[0] == "-" else paths.resolve(operands[0], self.directory)
        elif command.name in ("popd", "pop-location"):
            self.directory = "$OLDPWD"
        elif command.name == "read" and command.args:
            self.variables[_key(command.args[-1])] = _output_of(command.piped, "$(...)")
        for _, file in command.outputs:
            self.files[paths.resolve(file, self.directory)] = command.output or ""

    def _arguments(self, word: Word, context: _Context) -> List[str]:
        first = word.parts[0] if len(word.parts) == 1 else None
        if type(first) is str and "\0" not in first and (word.has_quotes or _IS_ONE_WORD(first)):
            return [Value(first)]  # nothing to expand or split
        given = context.branches.arguments if context.branches else None
        if given is not None and word.parts == [Variable("@", "$@")]:
            return list(given)
        text = self._expand(word, context)
        if "\0" in text and text.count("\0") < 20:  # the variable of a `for` loop, with each of its values
            return [value(item, text.sources) for item in _each_value(word, text, self.variables)]
        if word.has_quotes or context.dialect is not POSIX or _ASSIGNMENT.match(text):
            return [text]
        braces = _BRACES.fullmatch(text) if "," in text else None
        if braces:
            return [braces.group(1) + choice + braces.group(3) for choice in braces.group(2).split(",")]
        items = text.split()[:1000]
        if len(items) < 2 or isinstance(word.parts[0], Nested) and word.parts[0].opener != "$(":
            return [text]
        fields = [value(item, text.sources) for item in items]
        fields[0].is_output = text.is_output
        return list(fields)

    def _expand(self, word: Word, context: _Context) -> Value:
        pieces: List[str] = []
        for part in word.parts:
            if isinstance(part, Variable):
                given = context.branches.value(part) if context.branches and part.name.isdigit() else None
                pieces.append(given or self._variable(part))
            elif isinstance(part, Nested):
                self._nested(part, pieces, context)
            else:
                pieces.append(part)
            self._charge(len(pieces[-1]))
        text = value("".join(pieces), sources_of(pieces)[-_MAX_SOURCES:])
        text.is_output = bool(pieces) and getattr(pieces[0], "is_output", False)
        return text

    def _variable(self, variable: Variable) -> str:
        key = _key(variable.name)
        if key in self.variables:
            return self.variables[key]
        if key in ("pwd", "cd"):
            return self.directory or "."
        is_own_name = key in ("tmp", "temp") and variable.source.lower() in ("$tmp", "$temp", "${tmp}", "${temp}")
        return variable.source if is_own_name else _WELL_KNOWN.get(key, variable.source)

    def _nested(self, nested: Nested, pieces: List[str], context: _Context) -> None:
        directory, last = self.directory, pieces[-1] if pieces else ""
        method = _METHOD.search(last[-42:]) if context.dialect is POWERSHELL and nested.opener == "(" else None
        is_group = nested.opener in ("(", "{", ">(") and not method
        inner = _deeper(context if is_group else context._replace(piped=(), stdin=None))
        printers = self._group(nested.script, inner if nested.opener == "{" else inner._replace(shares_process=False))
        if nested.opener != "{" and context.dialect is POSIX:
            self.directory = directory
        if method:
            args = [a for p in printers for a in (p.args if p.name == "echo" else [_output_of([p], "$(...)")])]
            call = self.command(["." + method.group(1), *args], context)
            call.piped, call.stdin = list(context.piped) if pieces[0] == "$_" else sources_of(pieces[-4:]), None
            printers = self.finish(call, context)
            pieces.clear()
        pieces.append(_output_of(printers, "<(...)") if nested.opener == "<(" else _output_of(printers, "$(...)"))


def _deeper(context: _Context) -> _Context:
    if context.depth >= MAX_DEPTH:
        raise TooComplexError
    return context._replace(depth=context.depth + 1)


def _key(name: str) -> str:
    return name.lower().lstrip("$").rpartition(":")[2]


def _is_shell(command: Command) -> bool:
    return command.script == command.path or command.name.endswith(("sh", "source", ".", "powershell"))


def _printed(printers: Sequence[Command]) -> Optional[str]:
    known = [printer.output for printer in printers if printer.output is not None and not printer.outputs]
    return "\n".join(known) if known else None


def _output_of(printers: Sequence[Command], unknown: str) -> Value:
    printed = _printed(printers) if unknown != "<(...)" else None
    text = value(unknown if printed is None else printed.strip("\n"), printers)
    text.is_output = True
    return text


def _each_value(word: Word, text: str, variables: Dict[str, str]) -> List[str]:
    for part in word.parts:
        choices = variables.get(_key(part.name), "") if isinstance(part, Variable) else ""
        if "\0" in choices:
            return [text.replace(choices, choice) for choice in choices.split("\0")]
    return [text]


def _redirect(command: Command, operator: str, target: Value) -> None:
    if operator == "<<<":
        command.stdin, command.piped = target, list(target.sources)
    elif operator in ("<", "<&", "<>") and not target.isdigit():
        command.inputs = [*command.inputs, target]
        command.piped += target.sources
    elif operator != "2>" and not target.isdigit() and target not in ("", "-"):
        command.outputs.append((operator, target))
