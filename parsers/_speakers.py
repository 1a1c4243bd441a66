"""Who spoke, where an agent's format blurs it.

A person's words can lie inside a tool's result: `Answers` gives them a row. And what lies in the user's role need not
be anybody's words: `unknown_block` keeps it out of the prompt.
"""

import re
from typing import Any, Callable, Generator, Mapping, Optional

from ._content import dig, text_of
from ._contract import Event, Events, Session

# From a result's text to the person's words in it, if it has any.
Reader = Callable[[str], Any]
# What a person can put into a prompt. Model APIs name the kinds of block after these.
_SPOKEN = re.compile(r"text|image|audio|video|file|document|resource|media|mention|skill", re.IGNORECASE)


def words_after(opening: str, closing: str = "") -> Reader:
    """For a result that starts with the pattern `opening`, and may end with the agent's own words, `closing`."""
    start, end = re.compile(opening, re.DOTALL), re.compile(rf"(?:{closing})\s*\Z", re.DOTALL)

    def read(text: str) -> str:
        opened = start.match(text)
        if not opened:
            return ""
        closed = end.search(text, opened.end()) if closing else None
        return text[opened.end() : closed.start() if closed else None]

    return read


# Claude Code's wording, which other agents have taken over.
quoted_answers = words_after(
    r"(?:User has answered your questions?|Your questions have been answered|The user answered): ",
    r"\.(?: You can now continue with .{0,60}| Read the answers carefully.{0,400})?",
)


class Answers:
    """Where an agent keeps the words typed with a refusal, and the answers to each of its tools that ask.

    Only those results are looked at, since any command or web page can print the same phrases.
    """

    def __init__(self, refusal: Optional[Reader] = None, questions: Optional[Mapping[str, Reader]] = None) -> None:
        self._refusal, self._questions = refusal, questions or {}

    def with_words(self, result: Event) -> Events:
        """A result that has its outcome, and then a prompt for what the person said in it."""
        yield result
        read = self._refusal if result.outcome == "denied" else self._questions.get(result.tool_name)
        if read:
            yield answer(result, read(result.text))


def answer(result: Event, words: Any) -> Optional[Event]:
    session: Session = result.session
    words = text_of(words).strip()
    # A program that drives an agent answers through the same door, and may or may not have asked a person.
    actor = "" if session.started in ("headless", "scheduled") else "person"
    key = ("answer", result.key or (session.id, result.tool_use_id, result.time))
    # Prompt histories do not hold answers, so an equal line there is another event.
    return session.user(words, result.time, key=key, twin=f"answer: {words}", actor=actor)


def unknown_block(session: Session, kind: Any, block: Any, time: Any, key: Any = None) -> Optional[Event]:
    """A block of a new type in the user's role. It is counted and kept, as nobody's words."""
    session.current_source.unknown(f"block:{kind}")
    return session.system("other", block, time, key=key, name=kind)


def sift(session: Session, content: Any, time: Any = None, key: Any = None) -> Generator[Optional[Event], None, Any]:
    """Yields a row for each block of a new type in a user message's content, and returns the content without them."""
    if not isinstance(content, list):
        return content
    kept = []
    for block in content:
        if _SPOKEN.search(text_of(dig(block, "type")) or "text"):
            kept.append(block)
        else:
            yield unknown_block(session, block["type"], block, time, key)
    return kept
