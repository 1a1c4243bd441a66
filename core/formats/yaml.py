"""One YAML document, as configuration files use it.

Keys are always text. Scalars follow YAML 1.2, so `off`, `yes` and dates stay as written. Tags build nothing.
"""

import re
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Tuple

from .yaml_scalars import MARKER, Scalars

_SPACE = re.compile(r"[ \t]*")
_BLANK = re.compile(r"[ \t\n]*")
_COMMENT = re.compile(r"#[^\n]*")
_DIRECTIVE = re.compile(r"%[^\n]*")
_DASH, _QUESTION, _COLON = (re.compile(sign + r"(?![^ \t\n])") for sign in ("-", r"\?", ":"))
_PROPERTY = re.compile(r"!<[^>\n]{1,200}>|![^ \t\n,\[\]{}]*|&[^ \t\n,\[\]{}]+")
_ALIAS = re.compile(r"\*[^ \t\n,\[\]{}]+")
_ALIAS_KEY = re.compile(_ALIAS.pattern + r"[ \t]+:")
_TEXT_TAGS = ("!!str", "!!binary", "!")
_EXPANSION = 1_000_000  # characters that aliases may add, beyond ten times the document's own


class _Anchor(NamedTuple):
    value: Any
    size: int
    height: int


def loads(text: str) -> Any:
    """The value of a document, or None for an empty one. Raises ValueError, naming the line."""
    return _Reader(text).document()


class _Reader(Scalars):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._anchors: Dict[str, _Anchor] = {}
        self._added = 0
        self._deepest = 0

    def document(self) -> Any:
        while self._skip() == "%":
            self.take(_DIRECTIVE)
        self.take(MARKER)
        value = self._block(-1, 1)
        self._skip()
        ended = False
        while self.take(MARKER):
            ended = bool(self._skip())
        if self.peek():
            raise self.error("a second document starts here" if ended else "this does not fit the lines above")
        return value

    def _skip(self) -> str:
        while self.take(_BLANK) or self.take(_COMMENT):
            pass
        return self.peek()

    def _before(self) -> str:
        return self.text[self.text.rfind("\n", 0, self.at) + 1 : self.at]

    def _next_margin(self) -> Optional[int]:
        """Go to the next token. Its column if it starts a line, -1 at the document's end, else None."""
        if not self._skip() or MARKER.match(self.text, self.at):
            return -1
        before = self._before()
        if before.strip(" \t"):
            return None
        if "\t" in before and self.peek() not in "[{":
            raise self.error("a tab is used to indent")
        return len(before)

    def _enter(self, depth: int) -> None:
        self.check_depth(depth)
        self._deepest = max(self._deepest, depth)

    def _block(self, indent: int, depth: int, keyed: bool = False, properties: Tuple[str, ...] = ()) -> Any:
        """The node under a parent at column `indent`. If `keyed`, the parent is a key on this line."""
        self._enter(depth)
        margin = self._next_margin()
        dash = _DASH.match(self.text, self.at)
        if margin is not None and margin <= indent and not (keyed and dash and margin == indent):
            return self._typed("", properties)
        if margin is not None or not (keyed or properties):
            if dash:
                return self._sequence(len(self._before()), depth)
            if _QUESTION.match(self.text, self.at) or self._at_key():
                return self._mapping(len(self._before()), depth)
        if _PROPERTY.match(self.text, self.at):
            return self._with_property(properties, depth, lambda more: self._block(indent, depth, keyed, more))
        if self.peek() in "|>":
            return self.block(indent)
        return self._inline(indent, depth, False, properties)

    def _continues(self, column: int) -> bool:
        margin = self._next_margin()
        if margin is None or margin > column:
            raise self.error("this does not fit the lines above" if margin else "expected the end of the line")
        return margin == column

    def _sequence(self, column: int, depth: int) -> List[Any]:
        items = []
        while self.take(_DASH):
            items.append(self._block(column, depth + 1))
            if not self._continues(column):
                break
        return items

    def _mapping(self, column: int, depth: int) -> Dict[str, Any]:
        result: Dict[str, Any] = {}
        while True:
            if self.take(_QUESTION):
                key = self._key_text(self._block(column, depth + 1, properties=("!",)))
                has_value = self._continues(column) and self.take(_COLON)
                self._store(result, key, self._block(column, depth + 1) if has_value else None)
            else:
                found = self._key()
                if found is None:
                    raise self.expected("a key and ':'")
                self._store(result, found, self._block(column, depth + 1, keyed=True))
            if not self._continues(column):
                return result

    def _at_key(self) -> bool:
        start = self.at
        found = self._key()
        self.at = start
        return found is not None

    def _key(self) -> Optional[str]:
        """Pass over a key and its colon, if that is what stands here."""
        properties = []
        while _PROPERTY.match(self.text, self.at):
            properties.append(self.take(_PROPERTY))
            self.take(_SPACE)
        if self.peek() in ("'", '"'):
            key: Any = self.quoted()
        elif self.starts_plain():
            key = self.plain_line(False)
        else:
            key = self._alias(0) if _ALIAS_KEY.match(self.text, self.at) else None
        self.take(_SPACE)
        if key is None or not self.take(_COLON):
            return None
        text = self._key_text(key)
        self._anchors.update((name[1:], _Anchor(text, len(text), 0)) for name in properties if name[0] == "&")
        return text

    def _key_text(self, key: Any) -> str:
        if isinstance(key, (dict, list)):
            raise self.error("a key is a collection")
        return str(key)

    def _store(self, mapping: Dict[str, Any], key: str, value: Any) -> None:
        merged = value if isinstance(value, list) else [value]
        if key != "<<" or not all(isinstance(other, dict) for other in merged):
            mapping[key] = value
            return
        for other in merged:
            for name, inherited in other.items():
                mapping.setdefault(name, inherited)

    def _with_property(self, properties: Tuple[str, ...], depth: int, read: Callable[[Tuple[str, ...]], Any]) -> Any:
        """Read a tag or an anchor, then the node that it belongs to."""
        found = self.take(_PROPERTY)
        if len(properties) > 1:
            raise self.error("a value has too many tags and anchors")
        start, deepest, self._deepest = self.at + self._added, self._deepest, depth
        value = read((*properties, found))
        if found[0] == "&":
            self._anchors[found[1:]] = _Anchor(value, self.at + self._added - start, self._deepest - depth)
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, depth: int) -> Any:
        """Each use of an alias counts in full against the limit on size, since whoever walks the result meets each."""
        anchor = self._anchors.get(self.take(_ALIAS)[1:])
        if not anchor:
            raise self.error("an alias names no earlier anchor")
        self._enter(depth + anchor.height)
        self._added += anchor.size
        if self._added > _EXPANSION + 10 * len(self.text):
            raise self.error("aliases expand the document too far")
        return anchor.value

    def _typed(self, plain: str, properties: Tuple[str, ...]) -> Any:
        return plain if any(name in _TEXT_TAGS for name in properties) else self.resolve(plain)

    def _inline(self, indent: int, depth: int, flow: bool, properties: Tuple[str, ...]) -> Any:
        first = self.peek()
        if first in ("[", "{"):
            return self._flow_collection(depth)
        if first in ("'", '"'):
            return self.quoted()
        if first == "*":
            return self._alias(depth)
        return self._typed(self.plain(indent, flow), properties)

    def _flow(self, depth: int, properties: Tuple[str, ...] = ()) -> Any:
        self._enter(depth)
        if self._skip() in (",", "]", "}"):
            return self._typed("", properties)
        if _PROPERTY.match(self.text, self.at):
            return self._with_property(properties, depth, lambda more: self._flow(depth, more))
        return self._inline(-1, depth, True, properties)

    def _flow_collection(self, depth: int) -> Any:
        closer = "]" if self.peek() == "[" else "}"
        self.at += 1
        items: List[Any] = []
        mapping: Dict[str, Any] = {}
        while self._skip() != closer:
            if self.peek() in ",]}":
                raise self.expected(f"a value or '{closer}'")
            if self.take(_QUESTION):
                self._skip()
            plain = self.starts_plain()
            first = self.plain(-1, True) if plain else self._flow(depth + 1)
            paired = self._skip() == ":" and self.accept(":")
            if closer == "}":
                self._store(mapping, self._key_text(first), self._flow(depth + 1) if paired else None)
            elif paired:
                items.append({self._key_text(first): self._flow(depth + 2)})
            else:
                items.append(self.resolve(first) if plain else first)
            if self._skip() != closer and not self.accept(","):
                raise self.expected(f"',' or '{closer}'")
        self.at += 1
        return items if closer == "]" else mapping
