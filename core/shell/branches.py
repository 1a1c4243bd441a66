"""Which branches of a POSIX script run, given the arguments that it was started with.

A branch is left out only where those arguments and the script's own text rule it out. All others may have run.
"""

import fnmatch
import re
from typing import Dict, List, Optional, Sequence

from .syntax import Script, Stage, Variable, Word

Maybe = Optional[bool]  # None where the script does not say

_WITH_DEFAULT = re.compile(r"\$\{?(?:\w{1,80}|#)(?::?-[\"']?([\w./-]{0,80})[\"']?)?\}?")
_PLAIN_ASSIGNMENT = re.compile(r"([A-Za-z_]\w{0,80})(\+?)=")
_SETS_VARIABLES = frozenset(
    ("read", "readarray", "mapfile", "getopts", "eval", "source", ".", "unset", "declare", "typeset", "let", "select")
)
_LEAVES_EARLY = ("return", "break", "continue")


class _Block:
    """An `if`, a `case` or a loop that is open."""

    def __init__(self, kind: str, subject: Optional[str] = None) -> None:
        self.kind, self.subject = kind, subject
        self.runs: Maybe = None if kind == "loop" else True  # the current branch
        self.is_taken: Maybe = False  # by an earlier branch

    def enter(self, holds: Maybe) -> None:
        self.runs = _both(_not(self.is_taken), holds)
        self.is_taken = _not(_both(_not(self.is_taken), _not(holds)))


class Branches:
    """Follows one run of a script. Give it each pipeline in order with `runs`."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.arguments = known_arguments(arguments)
        self.functions: Dict[str, Script] = {}
        self._blocks: List[_Block] = []
        self._settled: Dict[str, Optional[str]] = {}  # variables; None once one may have another value
        self._status: Maybe = None  # whether the last pipeline succeeded
        self._joint = ""  # what came after it
        self._may_have_left = self._has_ended = False
        self._outer: Maybe = True

    def inner(self, arguments: Optional[Sequence[str]], runs: Maybe) -> "Branches":
        """For a function's body with its `arguments`, or for a group. An `exit` there is not followed out."""
        inner = Branches(arguments or ())
        inner.functions, inner._settled, inner._outer = self.functions, self._settled, runs
        if arguments is None:
            inner.arguments = self.arguments
        if self._is_in_loop():
            inner._blocks = [_Block("loop")]
        return inner

    def take_back(self, inner: "Branches", is_function: bool) -> None:
        """After a function or a group in braces, which share the script's process."""
        self._has_ended = self._has_ended or inner._has_ended
        if not is_function:
            self.arguments = inner.arguments
            self._may_have_left = self._may_have_left or inner._may_have_left

    def runs(self, pipeline: List[Stage]) -> Maybe:
        first = pipeline[0]
        if first.keyword:
            self._keyword(first)
            return False
        words = [self._text(word) for word in first.words]
        name = words[0] if words else ""
        if name in ("fi", "esac", "done") and self._blocks:
            self._blocks.pop()
        after = {"&&": self._status, "||": _not(self._status)}.get(self._joint, True)
        runs = _both(self._outer, after, not self._has_ended, *(block.runs for block in self._blocks))
        if name == "case":
            self._blocks.append(_Block(name, words[1] if len(words) > 1 else None))
        elif first.words and first.words[0].literal().partition("(")[0] in ("for", "select"):
            self._blocks.append(_Block("loop"))
        if after is not False:
            is_plain = after and len(pipeline) == 1 and not first.is_negated and not self._is_in_loop()
            self._status = _test(words) if is_plain else None
        self._joint = pipeline[-1].joint
        if runs is not False:
            self._note(first, words, runs if len(pipeline) == 1 and self._joint != "&" else None)
        return runs

    def _keyword(self, stage: Stage) -> None:
        keyword, status = stage.keyword, self._status
        self._joint, self._status = "", None
        if keyword in ("if", "while", "until"):
            self._blocks.append(_Block("if" if keyword == "if" else "loop"))
        elif not self._blocks or self._blocks[-1].kind == "loop":
            return
        elif keyword == "elif":
            self._blocks[-1].runs = _not(self._blocks[-1].is_taken)
        elif keyword == ")":
            self._blocks[-1].enter(self._matches(self._blocks[-1].subject, stage.words))
        elif keyword == ";&":  # falls through to the next pattern
            self._blocks[-1].subject, self._blocks[-1].is_taken = None, None
        elif keyword in ("then", "else"):
            self._blocks[-1].enter(keyword == "else" or status)

    def _matches(self, subject: Optional[str], words: List[Word]) -> Maybe:
        patterns = [self._text(word) for word in words]
        if "*" in patterns and not any(word.has_quotes for word in words):
            return True
        is_simple = all(p is not None and re.fullmatch(r"[\w .:/=-]{0,80}\*?", p) for p in patterns)
        if subject is None or not is_simple or not patterns or self._is_in_loop():
            return None
        return any(
            subject == pattern if word.has_quotes else fnmatch.fnmatchcase(subject, pattern or "")
            for word, pattern in zip(words, patterns)
        )

    def _note(self, stage: Stage, words: List[Optional[str]], runs: Maybe) -> None:
        """What a command that may run changes for the later ones."""
        name = words[0] if words else ""
        if name in _SETS_VARIABLES or name == "for" or (name == "printf" and "-v" in words):
            self._settled.update(dict.fromkeys(self._settled))
        sets_arguments = name == "set" and not (words[1:] and re.match(r"[-+]\w", words[1] or "") and "--" not in words)
        if name in ("shift", "eval") or sets_arguments:
            is_one_shift = words == ["shift"] and runs and self.arguments
            self.arguments = (self.arguments or [])[1:] if is_one_shift else None
        self._may_have_left = self._may_have_left or name in _LEAVES_EARLY
        if name == "exit" and runs and not self._may_have_left and name not in self.functions:
            self._has_ended = True
        for word, text in zip(stage.words, words):
            match = _PLAIN_ASSIGNMENT.match(word.literal())
            if match:
                is_alone = len(words) == 1 or name in ("export", "readonly")
                is_settled = runs and is_alone and match.group(1) not in self._settled and not match.group(2)
                self._settled[match.group(1)] = text[match.end() :] if is_settled and text else None

    def _is_in_loop(self) -> bool:
        return any(block.kind == "loop" for block in self._blocks)

    def _text(self, word: Word) -> Optional[str]:
        parts = [
            part if isinstance(part, str) else self.value(part) if isinstance(part, Variable) else None
            for part in word.parts
        ]
        return None if None in parts else "".join(filter(None, parts))

    def value(self, variable: Variable) -> Optional[str]:
        form, name = _WITH_DEFAULT.fullmatch(variable.source), variable.name
        if not form or self._is_in_loop():
            return None
        if name != "#" and not name.isdigit():
            return self._settled.get(name) or None
        if self.arguments is None or name == "0":
            return None
        if name == "#":
            return str(len(self.arguments))
        return "".join(self.arguments[int(name) - 1 : int(name)]) or form.group(1) or ""


def known_arguments(arguments: Sequence[str]) -> Optional[List[str]]:
    """None if one is a variable or a glob, which may stand for any number of words."""
    return None if any(re.search(r"[$*?\0]", argument) for argument in arguments) else list(arguments)


def _test(words: List[Optional[str]]) -> Maybe:
    """The result of `[ a = b ]` and its like."""
    if words[:1] not in (["["], ["[["], ["test"]) or None in words:
        return None
    terms = [word or "" for word in (words[1:] if words[0] == "test" else words[1:-1])]
    if len(terms) == 2 and terms[0] in ("-z", "-n"):
        return bool(terms[1]) == (terms[0] == "-n")
    if len(terms) != 3 or re.search(r"[*?\[(]", terms[2]):
        return None
    left, operator, right = terms
    if re.fullmatch(r"[0-9]{1,9} [0-9]{1,9}", f"{left} {right}") and operator[0:1] == "-":
        a, b = int(left), int(right)
        return {"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}.get(operator)
    return {"=": left == right, "==": left == right, "!=": left != right}.get(operator)


def _not(holds: Maybe) -> Maybe:
    return None if holds is None else not holds


def _both(*conditions: Maybe) -> Maybe:
    return False if False in conditions else None if None in conditions else True
