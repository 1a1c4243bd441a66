"""TOML 1.0 and 1.1. A date or time stays the text that it was written as."""

import re
from typing import Any, Dict, List, Set

from .config_scanner import Scanner

Table = Dict[str, Any]
_SPACE = re.compile(r"[ \t]*")
_BLANK = re.compile(r"[ \t\n]*")
_COMMENT = re.compile(r"#[^\n]*")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_WORD = re.compile(r"[-+._0-9A-Za-z]+")
_CLOCK = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
_MOMENT = re.compile(rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:[Tt ]{_CLOCK}(?:[Zz]|[-+][0-9]{{2}}:[0-9]{{2}})?)?|{_CLOCK}")
# Python's own int() and float() check where the underscores stand.
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9_]*)|0[xob][0-9A-Fa-f][0-9A-Fa-f_]*")
_FLOAT = re.compile(r"[-+]?(?:(?:0|[1-9][0-9_]*)(?:\.[0-9_]+)?(?:[eE][-+]?[0-9_]+)?|inf|nan)")
_RUNS = {
    '"""': re.compile(r'[^"\\]*'),
    "'''": re.compile(r"[^']*"),
    '"': re.compile(r'[^"\\\n]*'),
    "'": re.compile(r"[^'\n]*"),
}
_QUOTES = re.compile("\"{1,5}|'{1,5}")
_JOINED_LINES = re.compile(r"[ \t]*\n[ \t\n]*")
_LETTERS = dict(zip('btnfre"\\', '\b\t\n\f\r\x1b"\\'))
_WIDTHS = {"x": 2, "u": 4, "U": 8}


def loads(text: str) -> Table:
    """The tables of a document. Raises ValueError, naming the line."""
    return _Reader(text).document()


class _Reader(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        # Tables and arrays by id(): those written whole as a value, and those that a header or a dotted key made.
        self._closed: Set[int] = set()
        self._headed: Set[int] = set()
        self._dotted: Set[int] = set()

    def document(self) -> Table:
        root: Table = {}
        table, depth = root, 0
        while self._skip_lines():
            if self.accept("["):
                many = self.accept("[")
                path = self._path(0)
                self.expect("]]" if many else "]")
                table, depth = self._open(root, path, many), len(path)
            else:
                self._assign(table, depth)
            self.take(_SPACE)
            self.take(_COMMENT)
            if self.peek() not in ("", "\n"):
                raise self.expected("the end of the line")
        return root

    def _skip_lines(self) -> str:
        while self.take(_BLANK) or self.take(_COMMENT):
            pass
        return self.peek()

    def _path(self, depth: int) -> List[str]:
        path: List[str] = []
        while not path or self.accept("."):
            self.take(_SPACE)
            quote = self.peek()
            key = self._string(quote) if quote in _RUNS else self.take(_BARE_KEY)
            if not key and quote not in _RUNS:
                raise self.expected("a key")
            path.append(key)
            self.check_depth(depth + len(path))
            self.take(_SPACE)
        return path

    def _child(self, table: Table, key: str, kind: type) -> Any:
        """The table or array of tables under a key, made if it is new."""
        child = table.setdefault(key, kind())
        if not isinstance(child, kind) or id(child) in self._closed:
            raise self.error("a key is defined twice")
        return child

    def _open(self, table: Table, path: List[str], many: bool) -> Table:
        for key in path[:-1]:
            is_array = isinstance(table.get(key), list)
            table = self._child(table, key, list)[-1] if is_array else self._child(table, key, dict)
        opened: Table = {} if many else self._child(table, path[-1], dict)
        if many:
            self._child(table, path[-1], list).append(opened)
        if id(opened) in self._headed or id(opened) in self._dotted:
            raise self.error("a table is defined twice")
        self._headed.add(id(opened))
        return opened

    def _assign(self, table: Table, depth: int) -> None:
        path = self._path(depth)
        self.expect("=")
        self.take(_SPACE)
        for key in path[:-1]:
            table = self._child(table, key, dict)
            if id(table) in self._headed:
                raise self.error("a table is defined twice")
            self._dotted.add(id(table))
        if path[-1] in table:
            raise self.error("a key is defined twice")
        table[path[-1]] = self._value(depth + len(path))

    def _value(self, depth: int) -> Any:
        self.check_depth(depth)
        if self.peek() in ("[", "{"):
            return self._collection(depth)
        for quote in _RUNS:
            if self.text.startswith(quote, self.at):
                return self._string(quote)
        return self.take(_MOMENT) or self._word(self.take(_WORD))

    def _collection(self, depth: int) -> Any:
        closer = "]" if self.peek() == "[" else "}"
        result: Any = [] if closer == "]" else {}
        self.at += 1
        while self._skip_lines() != closer:
            if closer == "]":
                result.append(self._value(depth + 1))
            else:
                self._assign(result, depth)
            if self._skip_lines() != closer and not self.accept(","):
                raise self.expected(f"',' or '{closer}'")
        self.at += 1
        self._closed.add(id(result))
        return result

    def _word(self, word: str) -> Any:
        if word in ("true", "false"):
            return word == "true"
        try:
            if _INTEGER.fullmatch(word):
                return self.integer(word, 0)
            if _FLOAT.fullmatch(word):
                return float(word)
        except ValueError:
            raise self.error("a number is malformed or too long") from None
        raise self.expected("a value")

    def _string(self, quote: str) -> str:
        self.at += len(quote)
        long = len(quote) == 3
        if long:
            self.accept("\n")
        parts = []
        while True:
            parts.append(self.take(_RUNS[quote]))
            if self.accept("\\"):
                parts.append("" if long and self.take(_JOINED_LINES) else self.escape(_LETTERS, _WIDTHS))
            elif long and self.peek():
                quotes = self.take(_QUOTES)
                if len(quotes) >= 3:
                    return "".join(parts) + quotes[3:]
                parts.append(quotes)
            elif self.accept(quote):
                return "".join(parts)
            else:
                raise self.error("a string is never closed")
