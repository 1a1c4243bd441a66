"""JSON5, and so JSON with comments and trailing commas, as editors and agents keep their settings."""

import re
from typing import Any, Dict, Iterator, List

from .config_scanner import Scanner, join_surrogates

_BLANK = re.compile(r"[\s\ufeff]*")
_LINE_COMMENT = re.compile("//[^\n\r\u2028\u2029]*")
_NAME = re.compile("[^\\s\x00-#%-/:-@\\[-^`{-\x7f]+")
_WORD = re.compile(r"[-+.0-9A-Za-z]+")
_RUNS = {quote: re.compile(f"[^{quote}\\\\\n]*") for quote in "\"'"}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9A-Fa-f]+|0|[1-9][0-9]*)")
_FLOAT = re.compile(r"[-+]?(?:(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|Infinity|NaN)")
_CONSTANTS = {"true": True, "false": False, "null": None}
_LETTERS = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0"), **dict.fromkeys("\n\r\u2028\u2029", ""))
_WIDTHS = {"x": 2, "u": 4}


def loads(text: str) -> Any:
    """The value of a document, or None if it holds only comments. Raises ValueError, naming the line."""
    reader = _Reader(text)
    reader.skip()
    value = reader.value(1) if reader.peek() else None
    reader.skip()
    if reader.peek():
        raise reader.expected("the end of the file")
    return value


class _Reader(Scanner):
    def skip(self) -> None:
        while True:
            self.take(_BLANK)
            if self.accept("/*"):
                end = self.text.find("*/", self.at)
                if end < 0:
                    raise self.error("a comment is never closed")
                self.at = end + 2
            elif not self.take(_LINE_COMMENT):
                return

    def value(self, depth: int) -> Any:
        if self.accept("{"):
            return self._object(depth)
        if self.accept("["):
            return self._array(depth)
        if self.peek() in _RUNS:
            return self._string()
        word = self.take(_WORD)
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        if _INTEGER.fullmatch(word):
            return self.integer(word, 0)
        if _FLOAT.fullmatch(word):
            return float(word)
        raise self.expected("a value")

    def _items(self, closer: str, depth: int) -> Iterator[None]:
        """Stop at the start of each item."""
        self.check_depth(depth)
        self.skip()
        while not self.accept(closer):
            yield
            self.skip()
            if not self.accept(",") and self.peek() != closer:
                raise self.expected(f"',' or '{closer}'")
            self.skip()

    def _array(self, depth: int) -> List[Any]:
        return [self.value(depth + 1) for _ in self._items("]", depth)]

    def _object(self, depth: int) -> Dict[str, Any]:
        result = {}
        for _ in self._items("}", depth):
            key = self._string() if self.peek() in _RUNS else self._name()
            self.skip()
            self.expect(":")
            self.skip()
            result[key] = self.value(depth + 1)
        return result

    def _name(self) -> str:
        parts = [self.take(_NAME)]
        while self.accept("\\"):
            parts += [self.escape({}, {"u": 4}), self.take(_NAME)]
        if not any(parts):
            raise self.expected("a key")
        return "".join(parts)

    def _string(self) -> str:
        quote = self.peek()
        self.at += 1
        parts = [self.take(_RUNS[quote])]
        while self.accept("\\"):
            letter = self.peek()
            parts.append(
                self.escape(_LETTERS if letter in _LETTERS or letter in _WIDTHS else {letter: letter}, _WIDTHS)
            )
            parts.append(self.take(_RUNS[quote]))
        if not self.accept(quote):
            raise self.error("a string is never closed")
        return join_surrogates("".join(parts)) if len(parts) > 1 else parts[0]
