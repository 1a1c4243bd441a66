"""Splits Aider's chat history into who wrote what. The file is Markdown with no escaping, so a reply can look like
anything. What Aider writes itself ends in two spaces, and recent releases close every reply with a count of tokens.
"""

import re
from typing import Iterator, List, NamedTuple, Optional

from ._contract import Source

HEADER = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$")
_VERSION = re.compile(r"Aider v(\d{1,3})\.(\d{1,4})")
_COUNTS_TOKENS_SINCE = (0, 50)
_AFTER_REPLY = re.compile(
    r"> (?:Tokens: |Cost: |\^C|litellm\.|Retrying in |Empty response|Model \S+ has hit|Traceback|The API provider)"
)
_MARK = "  "
_LONGEST_NOTICE = 2000
_PREFIXES = {"prompt": len("#### "), "notice": len("> ")}


class Block(NamedTuple):
    kind: str  # header, prompt, notice or reply
    line: int
    lines: List[str]

    @property
    def text(self) -> str:
        lines = self.lines
        if self.kind in _PREFIXES:
            lines = [line[: -len(_MARK)] if line.endswith(_MARK) else line for line in lines]
            cut = len(lines) if self.kind == "prompt" else 1
            lines = [line[_PREFIXES[self.kind] :] for line in lines[:cut]] + lines[cut:]
        return "\n".join(lines).strip()


class _Splitter:
    def __init__(self, has_marks: bool) -> None:
        self.has_marks = has_marks  # an editor may have stripped the trailing spaces
        self.counts_tokens = False
        self.block = Block("", 0, [])
        self.previous = ""
        self.last_text = ""
        self.in_fence = False

    def opens(self, line: str) -> Optional[str]:
        """The kind of block that starts at this line, or None if it goes on with the current one."""
        shape, kind = self._shape(line), self.block.kind
        if kind == "reply":
            return shape if shape and self._ends_reply(shape, line) else None
        if shape == "header":
            return shape
        if kind == "notice" and self.has_marks:
            if not self.last_text.endswith(_MARK) and len(self.block.lines) < _LONGEST_NOTICE:
                return None  # a notice of several lines has its mark on the last
            if self.previous and line and not line.startswith((">", "####")):
                return None
        if not line.strip() or (kind == shape == "prompt" and self.previous):
            return None
        follows_aider = self.previous or kind == "header"  # a reply has a blank line before it
        return shape or ("notice" if line.startswith("> ") and follows_aider else "reply")

    def _shape(self, line: str) -> Optional[str]:
        if line.startswith("# aider") and HEADER.match(line):
            return "header"
        if self.has_marks and not line.endswith(_MARK):
            return None
        return "prompt" if line[:5] in ("#### ", "####") else "notice" if line[:2] in ("> ", ">") else None

    def _ends_reply(self, shape: str, line: str) -> bool:
        if shape == "notice" and _AFTER_REPLY.match(line):
            return not self.previous or not self.counts_tokens
        if self.last_text.startswith("> ") and self.last_text.endswith(_MARK) and shape != "notice":
            return not self.in_fence and not self.previous  # after a notice that was not known for one
        if not self.counts_tokens:
            return self.has_marks or shape == "header" or not self.in_fence
        return shape == "header" and not self.in_fence

    def take(self, line: str) -> None:
        self.block.lines.append(line)
        self.previous = line
        self.last_text = line or self.last_text
        if self.block.kind == "reply":
            self.in_fence ^= line.lstrip().startswith("```")
            return
        self.in_fence = False
        version = _VERSION.match(line, 2)
        if version or self.block.kind == "header":
            self.counts_tokens = bool(version and tuple(map(int, version.groups())) >= _COUNTS_TOKENS_SINCE)


def blocks(source: Source) -> Iterator[Block]:
    """Each block, with the source standing at its first line."""
    splitter = _Splitter(any(line.startswith("> ") and line.endswith(_MARK) for line in source.peek().lines()))
    for number, line in enumerate(source.lines(), 1):
        kind = splitter.opens(line)
        if kind:
            yield from _placed(source, splitter.block)
            splitter.block = Block(kind, number, [])
        splitter.take(line)
    yield from _placed(source, splitter.block)


def _placed(source: Source, block: Block) -> Iterator[Block]:
    if block.kind:
        source.line = block.line
        yield block
