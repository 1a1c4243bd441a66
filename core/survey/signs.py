"""Telling from a file's first bytes whether it is a transcript, and of which agent."""

import functools
import re
from typing import Any, Dict, Iterator, List, NamedTuple, Sequence

from ..catalog import SIGNS, Catalog
from ..formats.strict_json import loads
from ..formats.text import decode
from ..globs import Glob

HEAD_BYTES = 1 << 20
SQLITE = b"SQLite format 3\0"
# What people, editors and agents add to the name of a copy that they set aside.
COPY_SUFFIX = re.compile(
    r"(?:[._-](?:bak|backup|old|orig|save|copy|superseded)(?:[._-]?[0-9][\w.:-]*|-[\w.:-]+)?|\.[0-9]+|~)+\Z", re.I
)
_ENDINGS = (".jsonl", ".ndjson", ".db", ".sqlite", ".sqlite3")
_CHAT_FOLDERS = frozenset(("sessions", "chats", "conversations", "threads", "transcripts", "chatsessions"))
_MOST_RECORDS = 40
_ROLES = [re.compile(rb'"role"\s*:\s*"(?:%b)"' % names) for names in (b"user|human", b"assistant|model|ai")]
_CHAT_TABLE = re.compile(rb"(?i)CREATE TABLE [^(\0]{0,40}messages?\W{0,3}\([^\0]{0,800}?\brole\b")


class Sign(NamedTuple):
    """A line of the catalog's transcript signs."""

    agent: str
    home: str  # the agent's folder, where it usually lies
    layout: List[str]  # where such a file lies in that folder
    conditions: List[str]
    companions: List[str]  # other names in that folder

    @property
    def is_by_records(self) -> bool:
        """Records are telling enough under any name. Words in a document or database count only under its own."""
        return self.layout[-1].endswith(".jsonl")

    def fits(self, names: Sequence[str], count: int = 0) -> bool:
        """Whether a path ends with the layout, or with its last `count` names."""
        layout = self.layout[-count:]
        return len(names) >= len(layout) and all(_glob(g).matches(n) for g, n in zip(layout[::-1], names[::-1]))

    def is_named(self, names: Sequence[str]) -> bool:
        return self.fits(names, 2 if self.layout[-1] == "*.json" else 1)


class Signs:
    def __init__(self, catalog: Catalog) -> None:
        self._all = [
            Sign(agent, home, layout.split("/"), conditions.split(","), list(filter(None, companions.split(","))))
            for agent, home, layout, conditions, companions in catalog.rows(SIGNS)
        ]
        self._documents = [sign for sign in self._all if sign.layout[-1].endswith(".json")]
        self._is_telling = functools.lru_cache(4096)(self._is_telling_name)  # most are `package.json`

    def may_be_transcript(self, folder: str, name: str) -> bool:
        """By the names of a file and of its folder, which decide whether its content is looked at."""
        return self._is_telling(name) or (folder.lower() in _CHAT_FOLDERS and original_name(name).endswith(".json"))

    def _is_telling_name(self, name: str) -> bool:
        name = original_name(name)
        if name.endswith(".json"):
            return any(sign.is_named([name]) for sign in self._documents)
        return name.lower().endswith(_ENDINGS) and not name.startswith("._")

    def of(self, names: Sequence[str], head: bytes, any_name: bool = False) -> List[Sign]:
        """The signs that a file shows, those first whose layout its path has. `names` end with its original name."""
        records = [] if head.startswith(SQLITE) else list(_records(head))
        shown = [
            sign
            for sign in self._all
            if (
                any(all(_holds(record, condition) for condition in sign.conditions) for record in records)
                if sign.is_by_records
                else (any_name or sign.is_named(names)) and _has_words(sign, head)
            )
        ]
        return sorted(shown, key=lambda sign: -len(sign.layout) if sign.fits(names) else 0)


def original_name(name: str) -> str:
    return COPY_SUFFIX.sub("", name) or name


def is_conversation(name: str, head: bytes) -> bool:
    """For a file of no known agent: whether a person and a model take turns in it."""
    if head.startswith(SQLITE):
        return bool(_CHAT_TABLE.search(head))
    if not all(role.search(head) for role in _ROLES):
        return False
    # A training set has a whole dialogue on each line, and a transcript one turn.
    turns = (
        _at(record, path) for record in _records(head) for path in ("role", "message.role", "payload.role", "data.role")
    )
    return original_name(name).endswith(".json") or any(turns)


@functools.lru_cache(maxsize=None)
def _glob(pattern: str) -> Glob:
    return Glob(pattern)


def _has_words(sign: Sign, head: bytes) -> bool:
    is_database = not sign.layout[-1].endswith(".json")
    if is_database != head.startswith(SQLITE):
        return False
    text = head.decode("latin-1") if is_database else decode(head)
    return all((word if is_database else f'"{word}"') in text for word in sign.conditions)


def _records(head: bytes) -> Iterator[Dict[str, Any]]:
    for line in decode(head).split("\n", _MOST_RECORDS)[:_MOST_RECORDS]:
        try:
            record = loads(line.strip()) if line.lstrip().startswith("{") else None
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            yield record


def _holds(record: Dict[str, Any], condition: str) -> bool:
    path, _, wanted = condition.partition("=")
    value = _at(record, path)
    return bool(value == wanted) if wanted else value is not None


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value
