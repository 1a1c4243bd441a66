"""YAML's five ways of writing a scalar."""

import re
from typing import Any, List

from .config_scanner import Scanner, join_surrogates

MARKER = re.compile(r"(?<![^\n])(?:---|\.\.\.)(?![^ \t\n])")
_PLAIN_START = re.compile(r"""[^-?:,\[\]{}#&*!|>'"%@` \t\n]|[-?:][^ \t\n]""")
_PLAIN_END = re.compile(r":(?![^ \t\n])|[ \t]#|\n|\Z")
_FLOW_PLAIN_END = re.compile(r":(?![^ \t\n,\[\]{}])|[ \t]#|[\n,\[\]{}]|\Z")
_BREAKS = re.compile(r"\n[ \t\n]*")
_RUNS = {'"': re.compile(r'[^"\\\n]*'), "'": re.compile(r"[^'\n]*")}
_LETTERS = dict(zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029'))
_WIDTHS = {"x": 2, "u": 4, "U": 8}
_BLOCK_HEADER = re.compile(r"[|>](?:[-+][1-9]?|[1-9][-+]?)?")
_HEADER_END = re.compile(r"(?:[ \t]+(?:#[^\n]*)?)?(?:\n|\Z)")
_LINE = re.compile(r"[^\n]*\n?")
_INTEGERS = ((re.compile(r"[-+]?[0-9]+"), 10), (re.compile(r"0x[0-9A-Fa-f]+|0o[0-7]+"), 0))
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_CONSTANTS = {
    spelling: value
    for word, value in (("true", True), ("false", False), ("null", None), ("~", None), ("", None))
    for spelling in (word, word.title(), word.upper())
}


class Scalars(Scanner):
    def resolve(self, plain: str) -> Any:
        """An unquoted scalar's value by YAML 1.2, where `off`, `yes` and dates are text."""
        if plain in _CONSTANTS:
            return _CONSTANTS[plain]
        for pattern, base in _INTEGERS:
            if pattern.fullmatch(plain):
                return self.integer(plain, base)
        if _NOT_FINITE.fullmatch(plain):
            return float(plain.replace(".", ""))
        return float(plain) if _FLOAT.fullmatch(plain) else plain

    def starts_plain(self) -> bool:
        return bool(_PLAIN_START.match(self.text, self.at))

    def plain_line(self, flow: bool) -> str:
        start = self.at
        end = (_FLOW_PLAIN_END if flow else _PLAIN_END).search(self.text, start)
        self.at = end.start() if end else start
        return self.text[start : self.at].rstrip(" \t")

    def plain(self, indent: int, flow: bool) -> str:
        """An unquoted scalar, which goes on over lines that are indented more than `indent`."""
        if not self.starts_plain():
            raise self.expected("a value")
        parts = [self.plain_line(flow)]
        while self.peek() == "\n":
            end = self.at
            gap = self.take(_BREAKS)
            goes_on = len(gap.rpartition("\n")[2]) > indent and self.peek() != "#"
            line = self.plain_line(flow) if goes_on and not MARKER.match(self.text, self.at) else ""
            if not line:
                self.at = end
                break
            parts += [_folded(gap), line]
        return "".join(parts)

    def quoted(self) -> str:
        start, quote = self.at, self.peek()
        self.at += 1
        parts = []
        while True:
            run = self.take(_RUNS[quote])
            if self.peek() == "\n":
                parts += [run.rstrip(" \t"), _folded(self.take(_BREAKS))]
            elif self.accept("\\"):
                gap = self.take(_BREAKS)
                parts += [run, "\n" * (gap.count("\n") - 1) if gap else self.escape(_LETTERS, _WIDTHS)]
            elif self.accept("''"):  # a run in double quotes never stops here
                parts += [run, "'"]
            elif self.accept(quote):
                return join_surrogates("".join(parts) + run)
            else:
                self.at = start
                raise self.error("a string is never closed")

    def block(self, indent: int) -> str:
        """A literal (`|`) or folded (`>`) scalar."""
        header = self.take(_BLOCK_HEADER)
        if not self.take(_HEADER_END) and self.peek():
            raise self.expected("the end of the line")
        stated = header.strip("|>+-")
        lines = self._block_lines(indent, max(indent, 0) + int(stated) if stated else -1)
        whole = _fold_lines(lines) if header[0] == ">" else "".join(lines)
        body = whole.rstrip("\n")
        if "+" in header:
            return whole
        return body if "-" in header or not body else whole[: len(body) + 1]

    def _block_lines(self, indent: int, margin: int) -> List[str]:
        """The lines without their margin, which is the first line's if it is given as -1."""
        lines = []
        while self.peek() and not MARKER.match(self.text, self.at):
            line = self.take(_LINE)
            rest = line.lstrip(" ")
            spaces = len(line) - len(rest)
            if rest not in ("", "\n"):
                if spaces <= indent or spaces < margin:
                    self.at -= len(line)
                    break
                margin = spaces if margin < 0 else margin
            lines.append(line[margin:] if 0 <= margin <= spaces else rest)
        return lines


def _folded(gap: str) -> str:
    """One line break reads as a space; of several, the first is dropped."""
    return "\n" * (gap.count("\n") - 1) or " "


def _fold_lines(lines: List[str]) -> str:
    """Join the lines of a paragraph. Breaks next to an indented line stay."""
    parts: List[str] = []
    open_line = -1  # the last line of text, if it may be joined to the next
    for line in lines:
        if line.strip("\n"):
            flush = line[0] not in " \t"
            if flush and open_line >= 0:
                parts[open_line] = parts[open_line][:-1] + (" " if open_line == len(parts) - 1 else "")
            open_line = len(parts) if flush else -1
        parts.append(line)
    return "".join(parts)
