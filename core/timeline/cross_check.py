"""Holding one session's transcript against the second stores that witness it: a prompt history, or a whole copy.

What this finds accuses someone, so each rule asks for more than a difference. docs/integrity.md has the reasons.
"""

import bisect
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Set

from ..formats import times
from ..results import disagreement
from ..results.rowformat import BLANK
from . import entries
from .entries import BODY, KIND, RANK, TIME, TWIN

Row = Dict[str, Any]
_PROMPT, _REPLY, _CALL, _RESULT = b"u", b"a", b"c", b"r"
_NOUNS = {"user": "prompt", "assistant": "reply", "tool_use": "call", "tool_result": "result"}
_SAME_MOMENT = 1500  # milliseconds; a history may keep whole seconds
_SAME_REPLY = 10_000
_MOST_ROWS = 300_000
_QUOTED_WORDS = 80
_NO_TWIN, _NOWHERE = entries.NO_TWIN.encode(), entries.NOWHERE.encode()


class Sign(NamedTuple):
    target: str
    text: str
    about: Row
    dropped_copy: bytes = b""  # the tail of a row that must be kept after all


class _Rows:
    """Tails in order of time, and by their twin."""

    def __init__(self) -> None:
        self.tails: List[bytes] = []
        self.times: List[bytes] = []
        self.by_twin: Dict[bytes, List[bytes]] = {}

    def add(self, tail: bytes) -> None:
        self.tails.append(tail)
        self.times.append(tail[TIME])
        if tail[TWIN] != _NO_TWIN:
            self.by_twin.setdefault(tail[TWIN], []).append(tail)

    def near(self, tail: bytes, milliseconds: int) -> List[bytes]:
        """Those of the same kind at about the same time."""
        start = bisect.bisect_left(self.times, _shifted(tail[TIME], -milliseconds))
        stop = bisect.bisect_right(self.times, _shifted(tail[TIME], milliseconds))
        return [other for other in self.tails[start:stop] if other[KIND] == tail[KIND]]


class CrossCheck:
    """Give it the session's rows in order, those dropped as copies too, and then ask for the `signs`."""

    def __init__(self, witnesses: Dict[bytes, int], read_row: Callable[[bytes], Row]) -> None:
        self.made: Set[str] = set()  # the checks that were possible
        self._witnesses = witnesses  # the PRESENCE flags of each, by its rank
        self._read_row = read_row
        self._transcript, self._copy, self._history = _Rows(), _Rows(), _Rows()
        self._room = _MOST_ROWS

    def _read(self, tail: bytes) -> Row:
        """Of the rows that a filter leaves out, only those with a twin are kept for this."""
        return BLANK if tail[BODY] == _NOWHERE else self._read_row(tail[BODY])

    def add(self, tail: bytes, flags: int) -> None:
        self._room -= 1
        if flags & entries.HAS_SEQUENCE and tail[RANK] == b"00" and tail[TWIN] != _NO_TWIN:
            self._room = 0  # a saved timeline has lost what ties its rows to their copies
        elif self._room > 0 and flags & entries.EXACT_TIME:
            if flags & entries.WITNESS:
                is_copy = self._witnesses.get(tail[RANK], 0) & entries.COPIES_ALL
                (self._copy if is_copy else self._history).add(tail)
            elif not flags & entries.UNSURE_SESSION and tail[RANK].startswith(b"0"):
                self._transcript.add(tail)

    def signs(self, whole_at: str, is_closed: bool, has_chain_break: bool) -> List[Sign]:
        """`whole_at` is when the transcript was last written, if all of it could be read."""
        if self._room <= 0 or not self._transcript.tails:
            return []
        found: List[Sign] = []
        if self._copy.tails:
            self.made.add("copies")
            found += [*self._differing_calls(), *self._differing_speech(self._copy, "copies_differ")]
            found += [*self._removed(), *self._inserted()] if whole_at else []
        if self._history.tails:
            self.made.add("history")
            found += self._differing_speech(self._history, "prompt_differs")
            found += self._removed_prompts() if has_chain_break and whole_at else []
        if whole_at and self.made:
            self.made.add("tail")
            found += [] if is_closed else self._cut_tail(whole_at.encode())
        return found

    def _differing_calls(self) -> Iterator[Sign]:
        """Calls and results, which the stores tie by an id. An id that recurs ties nothing for sure."""
        for twin, copies in self._copy.by_twin.items():
            own = self._transcript.by_twin.get(twin, [])
            if len(copies) == len(own) == 1 and own[0][KIND] in (_CALL, _RESULT):
                ours, theirs = self._read(own[0]), self._read(copies[0])
                if disagreement.differ(ours, theirs):
                    yield _differs("copies_differ", ours, theirs, copies[0])

    def _differing_speech(self, witness: _Rows, target: str) -> Iterator[Sign]:
        """Prompts and replies, which only their time ties once their words differ."""
        kinds = (_PROMPT, _REPLY) if witness is self._copy else (_PROMPT,)
        for tail in self._transcript.tails:
            if tail[KIND] in kinds and tail[TWIN] not in witness.by_twin:
                copies = witness.near(tail, _SAME_MOMENT)
                rivals = [other for other in self._transcript.near(tail, _SAME_MOMENT) if self._is_lone(other, witness)]
                spare = [copy for copy in copies if not _was_matched(copy)]
                if len(spare or copies) == 1 and len(rivals) == 1:
                    ours, theirs = self._read(tail), self._read((spare or copies)[0])
                    is_same_event = spare or disagreement.are_alike(ours["text"], theirs["text"])
                    if is_same_event and disagreement.differ(ours, theirs):
                        yield _differs(target, ours, theirs)

    @staticmethod
    def _is_lone(tail: bytes, witness: _Rows) -> bool:
        return tail[TWIN] not in witness.by_twin

    def _lost(self, witness: _Rows) -> Iterator[bytes]:
        """What the witness has, while the transcript has nothing that could be it."""
        for tail in witness.tails:
            if _was_matched(tail) or tail[TWIN] in self._transcript.by_twin:
                continue
            if tail[KIND] == _CALL:
                row = self._read(tail)
                if row["actor"] == "agent" and row["action"] in ("shell", "write", "delete"):
                    yield tail
            elif tail[KIND] in (_PROMPT, _REPLY):
                near = self._transcript.near(tail, _SAME_REPLY)
                if not any(self._is_lone(other, witness) for other in near):
                    yield tail

    def _removed(self) -> Iterator[Sign]:
        first, last = self._transcript.times[0], self._transcript.times[-1]
        for row in (self._read(tail) for tail in self._lost(self._copy) if first <= tail[TIME] <= last):
            text = f"{_place(row)} has a {_NOUNS[row['turn_type']]} that the transcript lacks: {_quoted(row)}"
            yield Sign("record_removed", text, row)

    def _inserted(self) -> Iterator[Sign]:
        """A command that ran, by a tool whose earlier calls the copy has, in a turn that the copy has.

        A rewind takes whole turns out of the copy, and leaves them in the transcript.
        """
        calls = [tail for tail in self._transcript.tails if tail[KIND] == _CALL and tail[TIME] < self._copy.times[-1]]
        if not any(self._is_lone(tail, self._copy) for tail in calls):
            return
        copied_tools, suspects, is_turn_copied = set(), {}, False
        for tail in self._transcript.tails:
            if tail[KIND] == _PROMPT:
                is_turn_copied = bool(self._copy.near(tail, _SAME_MOMENT))
            elif tail[KIND] == _CALL and is_turn_copied:
                row = self._read(tail)
                if not self._is_lone(tail, self._copy):
                    copied_tools.add(row["tool_name"])
                elif row["tool_name"] in copied_tools and (row["action"], row["actor"]) == ("shell", "agent"):
                    suspects[row["tool_use_id"]] = row
            elif tail[KIND] == _RESULT and suspects and tail[TIME] < self._copy.times[-1]:
                result = self._read(tail)
                call = suspects.pop(result["tool_use_id"], None)
                if call and result["exit_code"] == 0 and self._is_lone(tail, self._copy):
                    copy = self._read(self._copy.tails[-1])["source_file"]
                    text = f"{_place(call)} has a command that {copy} lacks, though it has those around it: "
                    yield Sign("record_inserted", text + _quoted(call), call)

    def _removed_prompts(self) -> Iterator[Sign]:
        """A history also keeps what was typed and never sent, so the prompt must lie just where the chain breaks."""
        transcript = self._transcript
        for tail in self._lost_prompts():
            after = bisect.bisect_left(transcript.times, tail[TIME])
            following = [self._read(other) for other in transcript.tails[after : after + 3]]
            if any(row["target"] == "chain_break" for row in following):
                row = self._read(tail)
                text = f"{_place(row)} has a prompt that the transcript lacks, where its chain of records breaks: "
                yield Sign("prompt_removed", text + _quoted(row), row)

    def _lost_prompts(self) -> Iterator[bytes]:
        """One that is a fallback holds a stand-in for pasted text, and matches nothing."""
        lost = (tail for tail in self._lost(self._history) if tail[KIND] == _PROMPT)
        return (tail for tail in lost if not entries.flags_of(tail) & entries.FALLBACK)

    def _cut_tail(self, whole_at: bytes) -> List[Sign]:
        """A file last written before the missing event was only copied early, from under a running agent."""
        last, written = self._transcript.times[-1], _shifted(whole_at, 1000)
        if self._copy.tails:
            target, lost = "tail_cut", [tail for tail in self._lost(self._copy) if last < tail[TIME] <= written]
        else:
            start = _shifted(last, _SAME_MOMENT)
            target, lost = "prompt_after_end", [tail for tail in self._lost_prompts() if start < tail[TIME] < whole_at]
        if not lost:
            return []
        row = self._read(lost[0])
        text = f"The transcript ends at {last.decode()}, but was written later. {_place(row)} goes on: {_quoted(row)}"
        return [Sign(target, text, row)]


def _was_matched(tail: bytes) -> bool:
    return entries.flags_of(tail) & entries.DROPPED_COPY == entries.DROPPED_COPY


def _differs(target: str, ours: Row, theirs: Row, dropped_copy: bytes = b"") -> Sign:
    one, other = map(_shortened, disagreement.excerpts(_said(ours), _said(theirs), around=200))
    text = f"Two copies of a {_NOUNS[ours['turn_type']]} differ.\n{_place(ours)} says: {one}"
    return Sign(target, f"{text}\n{_place(theirs)} says: {other}", ours, dropped_copy)


def _said(row: Row) -> str:
    code = "" if row["exit_code"] is None else f"(exit code {row['exit_code']}) "
    return code + str(row["target"] or row["text"])


def _quoted(row: Row) -> str:
    return _shortened(_said(row))


def _shortened(text: str) -> str:
    words = text.split(" ", _QUOTED_WORDS)
    return text if len(words) <= _QUOTED_WORDS else " ".join(words[:_QUOTED_WORDS]) + " ..."


def _place(row: Row) -> str:
    return str(row["source_file"]) + (f" line {row['source_line']}" if row["source_line"] else "")


def _shifted(stamp: bytes, milliseconds: int) -> bytes:
    parsed = times.parse(stamp.decode())
    return times.iso(parsed.milliseconds + milliseconds).encode() if parsed else stamp
