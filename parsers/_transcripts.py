"""What the readers of many transcripts share, beyond the contract.

`Chain` finds removed records, the `peek_` functions look at files that another reader accounts for, `Repeats` makes
keys where there are no ids, and `saved_output` fetches a long result from the file that it was moved to.
"""

import contextlib
import hashlib
from typing import Any, Callable, Container, Dict, Iterable, Iterator, Optional, Pattern, Sequence, Set, Tuple, Union

from ._content import text_of
from ._contract import MIB, Event, Events, Files, Session, Source, Unreadable

_REMEMBERED = 400_000  # past this many records the file is no longer checked, so that memory stays bounded
_REPORTED = 1000
_NOTICE_LENGTH = 2000  # how near to either end of a result the path of its whole output is looked for


class Chain:
    """For transcripts in which each record names the one before (`uuid`, `parentUuid`), so a cut leaves a gap."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._seen: Set[int] = set()
        self._missing: Dict[str, Tuple[Session, Any, int]] = {}

    def add(self, session: Session, record: Dict[str, Any]) -> None:
        seen, parent = self._seen, record.get("parentUuid")
        if len(seen) >= _REMEMBERED:
            return
        if type(parent) is str and hash(parent) not in seen and len(self._missing) < _REPORTED:
            # A subagent's or a fork's first record may rightly hang from another file.
            hangs_elsewhere = not seen and (record.get("isSidechain") or "forkedFrom" in record)
            if not hangs_elsewhere:
                self._missing.setdefault(parent, (session, record.get("timestamp"), self._source.line))
        seen.add(hash(record.get("uuid")))

    def breaks(self) -> Events:
        """Asked at the end, because a parent is sometimes written after its child."""
        source = self._source
        cause = "removed or damaged" if source.has_damage else "removed, or never written to this file"
        for parent, (session, time, line) in self._missing.items():
            if hash(parent) not in self._seen:
                source.line = line
                text = f"This record follows {parent}, which is not in the transcript: records before it were {cause}."
                yield session.system("session", text, time, key=("break", parent), target="chain_break")


def peek_json(source: Optional[Source]) -> Any:
    """The file's JSON, or None if it is absent or unreadable: its own reader reports that."""
    try:
        return source.peek().json() if source else None
    except (OSError, Unreadable, ValueError):
        return None


def peek_settings(source: Source, patterns: Union[str, Sequence[str]]) -> Iterator[Dict[str, Any]]:
    """Each readable settings file under the same base that matches."""
    for other in source.find(patterns):
        with contextlib.suppress(OSError, Unreadable, ValueError):
            yield other.peek().config()


def peek_events(
    source: Source,
    patterns: Union[str, Sequence[str]],
    read: Callable[[Source], Iterable[Optional[Event]]],
    besides: Container[Source] = (),
) -> Iterator[Event]:
    """The events of other files under the same base, to compare with and not to yield."""
    return filter(None, Files(other.peek() for other in source.find(patterns) if other not in besides).each(read))


def fingerprint(text: Any) -> str:
    """A short hash of some content, for use in a key."""
    return hashlib.sha256(text_of(text).encode("utf-8", "surrogatepass")).hexdigest()[:24]


class Repeats:
    """Keys for stores that copy a conversation without giving its events ids.

    A key is the event's content and how often that came before. So two copies of the second "yes" get the same key,
    and the first "yes" another.
    """

    def __init__(self) -> None:
        self._counts: Dict[Tuple[Any, ...], int] = {}

    def keyed(self, events: Iterable[Optional[Event]], *scope: Any) -> Events:
        """`scope` must be the same in every copy, and differ between conversations."""
        for event in events:
            if event:
                name = (*map(text_of, scope), event.turn_type, event.tool_use_id, fingerprint(event.text))
                self._counts[name] = self._counts.get(name, 0) + 1
                event.key = (*name, self._counts[name])
            yield event


def saved_output(source: Source, text: str, notice: Pattern[str]) -> str:
    """What to add to a result's `text` so that it is whole. Empty if nothing was moved, or the file is gone.

    The group of `notice` is the end of the path, from the folder that the agent keeps such files in. It must allow no
    other: any command can print a notice, and would then have a file of its choice copied into the timeline.
    """
    named = notice.search(text[:_NOTICE_LENGTH]) or notice.search(text[-_NOTICE_LENGTH:])
    saved = _nearest(source, named.group(1).replace("\\", "/")) if named else None
    if not saved or saved.size > source.limits.max_line_mib * MIB:
        return ""
    try:
        return f"\n[the whole output, from {saved.path}]\n{saved.text()}"
    except OSError as error:
        saved.fail(error)
        return ""


def _nearest(source: Source, ending: str) -> Optional[Source]:
    """The start of a recorded path cannot be relied on, since the home may have been moved or copied."""
    if ".." in ending.split("/"):
        return None
    folders = ("/".join(["", *source.parts[:depth], ending]) for depth in reversed(range(len(source.parts))))
    return next(filter(None, map(source.near, folders)), None)


def check_version(source: Source, version: Any, known: Union[int, Sequence[Any]]) -> None:
    """`known` is the newest number, or a list of every version. A store that names none is one of the oldest."""
    if version is not None and version not in (range(known + 1) if isinstance(known, int) else known):
        source.problem(f"schema version {text_of(version)[:40]} is not known; it is read as far as possible")


def expect(source: Source, record: Any, *names: str) -> None:
    """Report an object that has none of these fields, while the rest of it is still read.

    Name only what every release writes, even when it is empty: a missing optional field would be a false alarm.
    """
    if record and isinstance(record, dict) and record.keys().isdisjoint(names):
        source.problem(f"a record has no field {' or '.join(names)}, so its format may have changed")
