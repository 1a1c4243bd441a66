"""Read a POSIX shell, PowerShell or cmd command line into pipelines, words and redirections. Nothing is run."""

import codecs
import re
from typing import List, Match, NamedTuple, Optional, Tuple, Union

from .dialects import CMD, POSIX, POWERSHELL, Dialect

MAX_DEPTH = 24


class TooComplexError(Exception):
    """The command line is past a limit of the parser."""


class Variable(NamedTuple):
    name: str
    source: str  # as it was written


class Nested:
    """Commands inside a word: a substitution, subshell, block or argument list."""

    def __init__(self, opener: str, script: "Script") -> None:
        self.opener, self.script = opener, script


class Word:
    def __init__(self) -> None:
        self.parts: List[Union[str, Variable, Nested]] = []
        self.starts_quoted = False
        self.has_quotes = False

    def literal(self) -> str:
        return "".join(part if isinstance(part, str) else "\0" for part in self.parts)


class Stage:
    """One command of a pipeline."""

    def __init__(self) -> None:
        self.words: List[Word] = []
        self.redirections: List[Tuple[str, Word]] = []  # a here-document is `<<<` with its body
        self.keyword = ""  # for a stage that only marks the place of `if`, `then` and so on; `)` has a case's patterns
        self.function = ""  # the name under which its one word, a group, is defined
        self.joint = ""  # the separator after it
        self.is_negated = False


Script = List[List[Stage]]


_REDIRECTION = re.compile(r"(?:\d{1,2}|&|\*)?(<<<|<<-?|>>|>&|<&|<>|>\||>|<)(?!\()")
_SEPARATOR = re.compile(r"\|\||&&|\|&?|;;?&?|&|\n")
_ANSI_STRING = re.compile(r"\$'((?:[^'\\]|\\.){0,65536})'", re.DOTALL)
_HERE_STRING = re.compile(r"""@(['"])\r?\n""")
_BARE_NAME = re.compile(r"[A-Za-z%?-]{1,60}[({]")
_FUNCTION_HEAD = re.compile(r"function ([\w:.-]{1,80})(?:\(\)| \0)?|([\w:.-]{1,80})(?:\(\)| \0)")
_PLAIN_ARGUMENTS = re.compile(r"(?:[\w./:=@~,+%^*-]+(?: |\Z)){1,100}")
_PARENTHESIS = re.compile(r"[()]")
_LEADS_A_COMMAND = frozenset(("if", "then", "else", "elif", "do", "while", "until", "!", "time"))


def unescape(text: str) -> str:
    """Resolve C-style escapes, as `$'...'` and `printf` do."""

    def one(match: Match[str]) -> str:
        return codecs.decode(match.group(), "unicode_escape")

    return re.sub(r"\\(?:x[0-9a-fA-F]{2}|[0-3][0-7]{2}|u[0-9a-fA-F]{4}|[nrt\\'\"])", one, text)


def parse(text: str, dialect: Dialect, budget: List[int], depth: int = 0) -> Script:
    """`budget[0]` is how many more pieces may be read, here and in nested scripts.

    Past a limit it is left below zero, and the pipelines that were complete by then are returned.
    """
    script: Script = [[Stage()]]
    try:
        return _Parser(text, dialect, budget, depth).script("", script)
    except TooComplexError:
        budget[0] = -1
        return script[:-1]


class _Parser:
    def __init__(self, text: str, dialect: Dialect, budget: List[int], depth: int) -> None:
        self.text, self.dialect, self.budget, self.depth = text, dialect, budget, depth
        self.at = 0
        self.awaiting_body: List[Tuple[Word, str, bool]] = []  # (body, end mark, whether it is expanded)

    def _spend(self) -> None:
        self.budget[0] -= 1
        if self.budget[0] < 0 or self.depth > MAX_DEPTH:
            raise TooComplexError

    def script(self, closer: str, script: Optional[Script] = None) -> Script:
        self.depth += 1
        script = script or [[Stage()]]
        while self._skip_blanks():
            stage, char = script[-1][-1], self.text[self.at]
            if char == closer and (closer != "}" or self.dialect is not POSIX or not stage.words):
                self.at += 1
                break
            if char == ")" or (char == "}" and self.dialect is POWERSHELL):
                self.at += 1
                script[-1:] = _case_arm(script[-1])
            elif not (self._plain_arguments(stage) or self._redirection(stage) or self._separator(script)):
                self._add_word(script, closer)
        self.depth -= 1
        pipelines = ([each for each in line if each.words or each.redirections or each.keyword] for line in script)
        return list(filter(None, pipelines))

    def _plain_arguments(self, stage: Stage) -> bool:
        """Most words are these, and taking a run of them at once is several times faster."""
        run = _PLAIN_ARGUMENTS.match(self.text, self.at) if stage.words and self.dialect is POSIX else None
        if not run:
            return False
        words = run.group().split()
        self.budget[0] -= 4 * len(words)  # what each would cost with the blank after it
        stage.words += map(_literal_word, words)
        self.at = run.end()
        return True

    def _skip_blanks(self) -> bool:
        while self.at < len(self.text):
            self._spend()
            blank = self.dialect.blank.match(self.text, self.at)
            if blank:
                self.at = blank.end()
            elif self.text[self.at] == "#" and self.dialect is not CMD:
                self.at = self._find("\n")
            else:
                return True
        return False

    def _find(self, mark: str) -> int:
        found = self.text.find(mark, self.at)
        return len(self.text) if found < 0 else found

    def _separator(self, script: Script) -> bool:
        match = _SEPARATOR.match(self.text, self.at)
        if not match or (match.group()[0] == ";" and self.dialect is CMD):
            return False
        mark, stage = match.group(), script[-1][-1]
        mark = ";" if mark[0] == ";" and self.dialect is POWERSHELL else mark  # there, `&` starts the next command
        self.at += len(mark)
        if mark == "\n":
            self._read_bodies()
        if mark == "&" and self.dialect is POWERSHELL and not stage.words:
            stage.words.append(_literal_word("&"))
        elif mark in ("|", "|&"):
            script[-1].append(Stage())
        elif stage.words or stage.redirections:
            stage.joint = mark
            script.append([Stage()])
        if mark in (";&", ";;&"):
            script.insert(-1, [_marker(";&")])
        return True

    def _redirection(self, stage: Stage) -> bool:
        match = _REDIRECTION.match(self.text, self.at)
        if not match:
            return False
        self.at, operator = match.end(), match.group(1)
        word = self._word("") if self._skip_blanks() else Word()
        if operator in ("<<", "<<-"):
            body = Word()
            self.awaiting_body.append((body, word.literal(), not word.has_quotes))
            operator, word = "<<<", body
        stage.redirections.append(("2>" if match.group().startswith("2>") else operator, word))
        return True

    def _read_bodies(self) -> None:
        waiting, self.awaiting_body = self.awaiting_body, []
        for body, mark, is_expanded in waiting:
            start = end = self.at
            while self.at < len(self.text):
                line_end = self._find("\n")
                line, self.at = self.text[self.at : line_end].strip(), line_end + 1
                if line == mark or line.startswith(mark + ")"):
                    self.at -= len(line) - len(mark) + 1 if line != mark else 0
                    break
                end = self.at
            if is_expanded:
                _Parser(self.text[start:end], self.dialect, self.budget, self.depth + 1)._quoted(body, "")
            else:
                body.parts.append(self.text[start:end])

    def _add_word(self, script: Script, closer: str) -> None:
        start, stage = self.at, script[-1][-1]
        word = self._word(closer)
        if self.at == start:
            self.at += 1
            return
        if self.dialect is POSIX and not word.has_quotes:
            text = word.literal()
            if text in _LEADS_A_COMMAND and not stage.words and not self.text.startswith(" exist ", self.at):
                stage.is_negated = stage.is_negated or text == "!"
                if text not in ("!", "time"):
                    script.insert(-1, [_marker(text)])
                return
            if text.endswith("(){"):
                stage.words, text = [*stage.words, _literal_word(text[:-1])], "{"
            if text == "{" and not stage.words and len(script) > 1 and _function_name(script[-2][-1]):
                stage.words = script.pop(-2)[-1].words  # the brace is on a line of its own
            if text == "{" and (not stage.words or _function_name(stage)):
                stage.function = _function_name(stage)
                word.parts = [Nested("{", self.script("}"))]
                stage.words.clear()
        stage.words.append(word)

    def _word(self, closer: str) -> Word:
        word = Word()
        word.starts_quoted = self.text.startswith(("'", '"', "@'", '@"'), self.at)
        while self.at < len(self.text):
            self._spend()
            plain = self.dialect.plain.match(self.text, self.at)
            if plain:
                word.parts.append(plain.group())
                self.at = plain.end()
            elif self.text[self.at] == closer or not (self._quote(word) or self._bracket(word) or self._special(word)):
                break
        return word

    def _quote(self, word: Word) -> bool:
        text, at = self.text, self.at
        ansi = _ANSI_STRING.match(text, at) if self.dialect is POSIX else None
        here = _HERE_STRING.match(text, at) if self.dialect is POWERSHELL else None
        if ansi:
            word.parts.append(unescape(ansi.group(1)))
            self.at = ansi.end()
        elif here or text[at] == "'":
            self.at, mark = (here.end(), f"\n{here.group(1)}@") if here else (at + 1, "'")
            end = self._find(mark)
            word.parts.append(text[self.at : end])
            self.at = end + len(mark)
        elif text[at] == '"':
            self.at += 1
            self._quoted(word, '"')
        else:
            return False
        word.has_quotes = True
        return True

    def _quoted(self, word: Word, closer: str) -> None:
        text = self.text
        while self.at < len(text):
            self._spend()
            plain, pair = self.dialect.in_quotes.match(text, self.at), text[self.at : self.at + 2]
            if plain:
                word.parts.append(plain.group())
                self.at = plain.end()
            elif pair[0] == closer:
                self.at += 1
                return
            elif pair[0] == '"' or (pair[0] == "\\" and pair[1:] not in '"`$\\\n'):
                word.parts.append(pair[0])
                self.at += 1
            elif not (pair == "$(" and self._bracket(word)):
                self._special(word)

    def _bracket(self, word: Word) -> bool:
        openers = {"posix": ("$(", "<(", ">(", "("), "powershell": ("$(", "@(", "@{", "(", "{"), "cmd": ("(",)}
        opener = next((o for o in openers[self.dialect.name] if self.text.startswith(o, self.at)), None)
        if opener is None:
            return False
        if self.dialect is POWERSHELL and len(word.parts) == 1 and _BARE_NAME.fullmatch(word.literal()[:80] + opener):
            return False  # `iex(...)` is a command and its argument
        self.at += len(opener)
        is_list = opener == "(" and bool(word.parts) and self.dialect is not POWERSHELL
        if is_list or (self.dialect is POSIX and opener == "$(" and self.text.startswith("(", self.at)):
            word.parts.append(opener + self._balanced())  # an array, a function's name or arithmetic
        else:
            word.parts.append(Nested(opener, self.script("}" if "{" in opener else ")")))
        return True

    def _balanced(self) -> str:
        start, depth, self.at = self.at, 1, len(self.text)
        for match in _PARENTHESIS.finditer(self.text, start):
            depth += 1 if match.group() == "(" else -1
            if not depth:
                self.at = match.end()
                break
        return self.text[start : self.at]

    def _special(self, word: Word) -> bool:
        text, char = self.text, self.text[self.at]
        variable = self.dialect.variable.match(text, self.at)
        if variable:
            word.parts.append(Variable(variable.group(1) or variable.group(2), variable.group()))
            self.at = variable.end()
        elif char == self.dialect.escape:
            word.parts.append(text[self.at + 1 : self.at + 2].strip("\n"))
            word.has_quotes = True
            self.at += 2
        elif char == "`":
            self.at += 1
            end = self._find("`")
            word.parts.append(Nested("$(", parse(text[self.at : end], self.dialect, self.budget, self.depth + 1)))
            self.at = end + 1
        elif char in "$%@":
            word.parts.append(char)
            self.at += 1
        else:
            return False
        return True


def _literal_word(text: str) -> Word:
    word = Word()
    word.parts.append(text)
    return word


def _marker(keyword: str) -> Stage:
    stage = Stage()
    stage.keyword = keyword
    return stage


def _case_arm(pipeline: List[Stage]) -> Script:
    """What came before a lone `)` was a list of patterns, perhaps after `case WORD in`."""
    start = next((i for i, stage in enumerate(pipeline) if stage.words and stage.words[0].literal() == "case"), None)
    head, arm = Stage(), _marker(")")
    arm.words = [word for stage in pipeline[start:] for word in stage.words]
    if start is not None:
        head.words, arm.words = arm.words[:3], arm.words[3:]
    return [pipeline[: start or 0], [head], [arm], [Stage()]]


def _function_name(stage: Stage) -> str:
    """Of `name()`, `name ()` or `function name`."""
    if len(stage.words) > 3:
        return ""
    match = _FUNCTION_HEAD.fullmatch(" ".join(word.literal() for word in stage.words))
    return match.group(1) or match.group(2) if match else ""


def is_expression(first: Word, dialect: Dialect) -> bool:
    part = first.parts[0] if first.parts else ""
    if dialect is POWERSHELL:
        return first.starts_quoted or not isinstance(part, str) or part.startswith("[")
    return isinstance(part, Nested) and part.opener in ("(", "{")


def powershell_assignment(words: List[Word]) -> Optional[Tuple[str, List[Word]]]:
    """The name and the right-hand side of `$name = ...`, with or without the spaces."""
    parts = [part for word in words[:2] for part in word.parts]
    if len(parts) < 2 or not isinstance(parts[0], Variable) or not isinstance(parts[1], str) or parts[1][:1] != "=":
        return None
    index = 0 if len(words[0].parts) > 1 else 1
    rest = Word()
    rest.parts = [part for part in [parts[1][1:], *words[index].parts[2 - index :]] if part]
    rest.starts_quoted = parts[1] == "=" and words[index].has_quotes
    return parts[0].name, [rest, *words[index + 1 :]] if rest.parts else words[index + 1 :]
