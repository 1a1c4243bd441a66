"""How data travels inside report.html: JSON in script elements that the browser never runs."""

import json
import operator
from typing import Any, BinaryIO, Dict, List, Tuple

from ..findings import annotations
from ..results.saved_rows import KEY_FIELDS, Row
from ..secrets.known import Known
from .labels import Labels

# Rows repeat a few combinations of these values, so a block lists each combination once. assets/data.js reads it.
PLACE = (*KEY_FIELDS, "parent_session_id", "project_path", "git_branch", "source_file")
KIND = ("turn_type", "action", "tool_name", "actor", "outcome", "approval", "model", "time_basis", "recovered")
_place, _kind = operator.itemgetter(*PLACE), operator.itemgetter(*KIND)
_own = operator.itemgetter("timestamp_utc", "event_id", "sequence", "tool_use_id", "exit_code", "source_line")

FAVOUR = 4  # prompts and targets say what was asked and done, so they get this many times the room of other text
_BLOCK_ROWS = 2000
_BLOCK_CHARACTERS = 100000


def element(name: str, value: Any) -> bytes:
    """A JSON value as inert markup. With no `<` in it, no text can close the element or open a comment."""
    data = json.dumps(value, separators=(",", ":"), check_circular=False).encode("ascii").replace(b"<", b"\\u003c")
    return b'<script type="application/json" data-name="%s">%s</script>\n' % (name.encode("ascii"), data)


def _cut(text: str, room: int) -> Any:
    """The text if it fits, else [start, characters left out, end]. The end often says how a command went."""
    if len(text) <= room:
        return text
    tail = room // 4
    return [text[: room - tail], len(text) - room, text[len(text) - tail :]]


class BlockWriter:
    """Writes rows in blocks, each complete in itself, so that memory does not grow with the timeline."""

    def __init__(self, file: BinaryIO, known: Known) -> None:
        self._file, self._mask, self._labels = file, known.mask_learnt, Labels(known)
        self._places: Dict[Tuple[str, ...], int] = {}
        self._kinds: Dict[Tuple[str, ...], int] = {}
        self._rows: List[List[Any]] = []
        self._characters = 0

    def add(self, line: int, row: Row, room: int) -> None:
        place = self._places.setdefault(_place(row), len(self._places))
        kind = self._kinds.setdefault(_kind(row), len(self._kinds))
        text, target, turn = row["text"], row["target"], row["turn_type"]
        wide, is_long = room * FAVOUR, len(text) > room
        text_room = wide if turn == "user" else room
        shown = _cut(text, text_room) if is_long else text
        source_ref = row["source_ref"] and self._mask(row["source_ref"])
        packed = [line, place, kind, *_own(row), source_ref, target and _cut(target, wide), shown]
        masked_target, masked_text = self._masked(target, wide), self._masked(text, text_room)
        if target or masked_text or turn == "tool_use":
            hosts = annotations.hosts(row) if turn == "tool_use" else []
            packed += [self._labels.hosts(hosts, target) if masked_target else hosts, masked_target]
        if masked_text:
            packed.append(masked_text)
        self._rows.append(packed)
        self._characters += room if is_long else len(text)
        if len(self._rows) >= _BLOCK_ROWS or self._characters >= _BLOCK_CHARACTERS:
            self.flush()

    def _masked(self, text: str, room: int) -> Any:
        """What lists show in place of a text that holds a secret, or nothing if it holds none."""
        masked = self._mask(text)
        return "" if masked is text else _cut(masked, room)

    def flush(self) -> None:
        if self._rows:
            places = [self._labels.masked(dict(zip(PLACE, place))) for place in self._places]
            kinds = [self._labels.masked(dict(zip(KIND, kind))) for kind in self._kinds]
            self._file.write(element("rows", {"places": places, "kinds": kinds, "rows": self._rows}))
        self._places, self._kinds, self._rows, self._characters = {}, {}, [], 0
