"""What the readers of JSON5, TOML and YAML share: a position in a text, and errors that name its line."""

import re
from typing import Dict, Pattern

MAX_DEPTH = 100
_MAX_DIGITS = 600  # under the lowest limit that a Python can put on int(), so that all of them agree
_HEX = re.compile(r"[0-9A-Fa-f]+")
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")


class Scanner:
    def __init__(self, text: str) -> None:
        self.text = text.lstrip("\ufeff").replace("\r\n", "\n")
        self.at = 0

    def error(self, message: str) -> ValueError:
        line = self.text.count("\n", 0, self.at) + 1
        return ValueError(f"line {line}: {message}")

    def expected(self, what: str) -> ValueError:
        """An error that names the line. It never quotes the text, which may be a credential."""
        return self.error(f"expected {what}" + ("" if self.peek() else " before the end of the file"))

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def accept(self, literal: str) -> bool:
        if not self.text.startswith(literal, self.at):
            return False
        self.at += len(literal)
        return True

    def expect(self, literal: str) -> None:
        if not self.accept(literal):
            raise self.expected(f"'{literal}'")

    def take(self, pattern: Pattern[str]) -> str:
        """Pass over what the pattern matches here, which may be nothing."""
        found = pattern.match(self.text, self.at)
        if not found:
            return ""
        self.at = found.end()
        return found.group()

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.error(f"nested more than {MAX_DEPTH} deep")

    def integer(self, digits: str, base: int) -> int:
        if len(digits) > _MAX_DIGITS:
            raise self.error(f"a number has more than {_MAX_DIGITS} digits")
        return int(digits, base)

    def escape(self, letters: Dict[str, str], widths: Dict[str, int]) -> str:
        """What follows a backslash: one of `letters`, or one of `widths` and that many hexadecimal digits."""
        letter = self.peek()
        digits = self.text[self.at + 1 : self.at + 1 + widths.get(letter, 0)]
        if letter in letters:
            self.at += 1
            return letters[letter]
        if len(digits) != widths.get(letter) or not _HEX.fullmatch(digits) or int(digits, 16) > 0x10FFFF:
            raise self.expected("a valid escape after the backslash")
        self.at += 1 + len(digits)
        return chr(int(digits, 16))


def join_surrogates(text: str) -> str:
    """Two escapes that spell one character become that character, as in JSON."""
    return _SURROGATE_PAIR.sub(lambda pair: pair.group().encode("utf-16", "surrogatepass").decode("utf-16"), text)
