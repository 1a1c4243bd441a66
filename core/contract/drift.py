"""Noticing, for every parser alike, that an agent's format has changed under it.

A parser passes over a field that it does not find, since most are optional. So the framework looks at what came out:
calls that lack their parts, and, where a message came out empty or a whole kind of event is absent, at whether the
records hold conversation under a name that the parser does not know.
"""

import collections
import re
from typing import TYPE_CHECKING, AbstractSet, Any, Callable, Deque, Iterable, List, Optional, Set, Tuple

from . import unread
from .event import Event
from .ledger import Ledger

if TYPE_CHECKING:
    from ..sqlite.database import Database

_NEEDS_TARGET = frozenset(("shell", "read", "write", "delete"))
# A tool with one of these arguments does what the findings are about, whatever it is called.
_ACTS = re.compile(r"(?i)(?:shell_?)?(?:command|cmd)(?:s|_?line)?|script|(?:file|absolute)_?path|path|url").fullmatch
_CONVERSATION = frozenset(("user", "assistant", "thinking", "tool_use", "tool_result"))
WHOLE = _CONVERSATION - {"thinking"}
KEPT_TEXT = 20_000
_MOST_SEARCHES = 20
_LAST_RECORDS, _LAST_EVENTS = 12, 60
_FAMILIAR_COLUMNS = 0.5

Vocabulary = Callable[[], AbstractSet[str]]  # every name that the parser's code spells


class Drift:
    """Watches one unit. What it finds goes into the ledger of the file concerned."""

    def __init__(self, vocabulary: Vocabulary = frozenset, of_all_parsers: Vocabulary = frozenset) -> None:
        self.blanks = 0  # messages and results that came out empty
        self.texts: Deque[str] = collections.deque(maxlen=_LAST_EVENTS)  # the start of each
        self.has_target = False  # whether any call had one
        self.records: Deque[Tuple[Ledger, Any]] = collections.deque(maxlen=_LAST_RECORDS)  # that gave events
        self.documents: Deque[Tuple[Ledger, Any]] = collections.deque(maxlen=1)
        self.kinds: Set[str] = set()
        self._vocabulary = vocabulary
        self._of_all_parsers = of_all_parsers  # several share an editor's database
        self._searches = 0
        self._aimless: Optional[Tuple[Event, Any, bool]] = None
        self._bare_calls: Deque[Event] = collections.deque(maxlen=2)
        self._lone_result: Optional[Event] = None

    def aimless_call(self, event: Event, arguments: Any, is_listed: bool) -> None:
        """A call that has no target. It is judged later, because its parser may yet give it one."""
        self._judge_aimless()
        self._aimless = (event, arguments, is_listed)
        if event.action in _NEEDS_TARGET:
            self.blanks += 1

    def _judge_aimless(self) -> None:
        if not self._aimless or self._aimless[0].target:
            return
        event, arguments, is_listed = self._aimless
        ledger, name = event.source.ledger, event.tool_name
        if not name:
            ledger.add_drift("a call with no name")
        elif (event.action == "shell" and arguments != {}) or (event.action in _NEEDS_TARGET and arguments):
            ledger.add_drift(f"a {event.action} call of {name} with no target")
        elif event.action in _NEEDS_TARGET:  # some records never hold the arguments, and a model may give none
            self._bare_calls.append(event)
        elif event.action == "other" and not is_listed:
            ledger.add_other_tool(name)
            if isinstance(arguments, dict) and any(_ACTS(str(key)) for key in arguments):
                ledger.add_drift(f"a call of the unknown tool {name}, which no finding judges")

    def lone_result(self, event: Event) -> None:
        """A result whose call its session has not seen. If it names its tool, the call may lie in another file."""
        if not event.tool_name and (event.tool_use_id or "tool_use" in self.kinds):
            event.source.ledger.add_drift("a result with no call")
        elif event.tool_name:
            self._lone_result = event

    def came_out_empty(self, ledger: Ledger, record: Any) -> None:
        """A record that gave an empty message."""
        if self._searches < _MOST_SEARCHES:
            self._searches += 1
            self._search([(ledger, record)], self._is_unshown_prose(), "text")

    def finish(self, is_transcript: bool) -> None:
        """Look for the kinds of event that the unit did not give. A transcript is the main store of some session."""
        self._judge_aimless()
        kinds = self.kinds & _CONVERSATION
        if len(self._bare_calls) > 1 and not self.has_target:
            self._bare_calls[0].source.ledger.add_drift("calls with no arguments")
        if self._lone_result and "tool_use" not in kinds:
            self._lone_result.source.ledger.add_drift("results, but no calls")
        if is_transcript and not kinds >= WHOLE:
            is_list = unread.is_familiar_list(self._vocabulary(), self._is_unshown_prose())
            self._search([*self.documents, *self.records], is_list, "records")
        if not kinds:
            self._search(self.documents, unread.is_messages, "messages")
            self._search(self.documents, unread.is_call, "calls")
            return
        records = [*self.documents, *self.records]
        if not kinds >= WHOLE:
            self._search(records, unread.is_messages, "messages")
        if "tool_use" not in kinds:
            self._search(records, unread.is_call, "calls")
        if not kinds >= {"user", "assistant"} or ("tool_use" in kinds and "tool_result" not in kinds):
            self._search(self.records, self._is_unshown_prose(), "text")

    def check_tables(self, ledger: Ledger, database: "Database") -> None:
        """Agents add and drop tables freely, so one that is missed counts only if another may have taken its place."""
        if ledger.problems:  # the parser has said so itself
            return
        for table, column in sorted(database.missed_columns):
            ledger.add_drift(f"no column {column} in the table {table}")
        for table, column in sorted(database.absent_columns):
            for name in self._names_with_prose(database.sample(table)):
                ledger.add_drift(f"an unknown column {name}, and no column {column}, in the table {table}")
        missed = sorted(database.missed_tables)
        for table in database.tables() if missed else ():
            if table not in self._vocabulary() and self._may_replace(missed, table, database):
                ledger.add_drift(f"an unknown table {table}, and no table {' or '.join(missed)}")

    def _names_with_prose(self, rows: Any) -> List[str]:
        new = [{name: value for name, value in row.items() if name not in self._vocabulary()} for row in rows]
        return list(unread.under_new_names(new, frozenset(), self._is_unshown_prose()))

    def _may_replace(self, missed: List[str], table: str, database: "Database") -> bool:
        is_named_alike = any(re.fullmatch(re.escape(name) + r"_?v?\d+", table) for name in missed)
        rows = database.sample(table)
        if not rows or sum(name in self._vocabulary() for name in rows[0]) < _FAMILIAR_COLUMNS * len(rows[0]):
            return False
        holds_prose = any(unread.under_new_names({table: rows}, frozenset(), self._is_unshown_prose()))
        return (is_named_alike or holds_prose) and table not in self._of_all_parsers()

    def _is_unshown_prose(self) -> unread.Test:
        return unread.is_prose_besides(self.texts)

    def _search(self, records: Iterable[Tuple[Ledger, Any]], is_wanted: unread.Test, what: str) -> None:
        for ledger, record in records:
            for name in unread.under_new_names(record, self._vocabulary(), is_wanted):
                ledger.add_drift(f"{what} in the unknown field {name}")
