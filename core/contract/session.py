"""The maker of events. It holds what is true of a conversation so far, and joins results to their calls."""

import binascii
from typing import Any, Dict, Iterable, Optional, Tuple

from ..formats import times
from .content import text_of, to_json
from .drift import KEPT_TEXT
from .edits import CONTENTS, Edit
from .event import Event
from .source import Source
from .tools import arguments_of

_PROMPTERS = {"interactive": "person", "remote": "person", "headless": "program", "scheduled": "program"}
_REMEMBERED_CALLS = 50_000


class Session:
    """Set the attributes as the records reveal them: each event takes their values at the moment it is made.

    Arguments that every maker of events shares:

    `text`: a string, or content in any shape that `text_of` flattens.
    `time`: whatever the record holds; see formats/times.py. Without one, the event borrows its neighbour's, else the
        session's `time`, else the file's, and says so.
    `key`: a string or tuple that names the event in every file and session of this user, such as a record's UUID.
        Events of one turn type and key are copies. Those of the lowest rank win; among them the earliest of each
        text is kept. Give no key where ids can recur for different events.
    `twin`: for copies that share no id. An event from a higher rank is dropped for each lower-ranked one with this
        twin, in its session or close in time. A prompt's text is its twin already. With `twins=True` so is the
        text of a reply or thought, the target of a call, and for a result its call's target.
    """

    def __init__(
        self,
        source: Source,
        id: Any = "",
        *,
        project: Any = "",
        parent: Any = "",
        branch: Any = "",
        model: Any = "",
        title: Any = "",
        started: str = "",
        time: Any = None,
        twins: bool = False,
    ) -> None:
        self.source = source
        self.unit = source.unit
        self.id = id
        self.project = project or source.project
        self.parent = parent
        self.branch = branch
        self.model = model
        self.title = title
        self.started = started  # interactive, headless, scheduled or remote; empty unless the evidence says
        self.channel: Any = ""  # for a gateway agent: the messaging channel and the sender that drove it
        self.sender: Any = ""
        self.agent_versions: Dict[str, None] = {}  # see `ran_version`
        self.time = time
        self.twins = twins
        self.rank = self.unit.rank  # raise it for a stretch of records that only repeat others
        self.secondary = False  # set it, and raise the rank, for a history kept inside a store of another kind
        self.last_call = ""  # the id of the latest call, for formats that pair by order
        self.last_stamp = ""  # the framework's: the time that the next undated event borrows
        self.integrity: Dict[str, Any] = {}  # the framework's: see `checked` and `was_read_whole`
        self._calls: Dict[str, Tuple[str, str]] = {}
        self._reads: Dict[str, Any] = {}  # the arguments of the calls whose results may hold a file
        self._mode: Optional[str] = None
        self.unit.opened(self)

    def ran_version(self, version: Any) -> None:
        """Note a version of the agent that wrote this session. One that was resumed may have several."""
        if version and isinstance(version, str):
            self.agent_versions[version[:100]] = None

    @property
    def current_source(self) -> Source:
        """The file whose record is being handled. In a store that spans files, it may not be `source`."""
        source: Source = self.unit.current
        return source

    @property
    def wants_edits(self) -> bool:
        """Whether the run keeps edits at all. A plain timeline need not pay for working them out."""
        return bool(self.unit.edits)

    @property
    def wants_contents(self) -> bool:
        """Whether the run is a `restore`. Open backups, and any other file that gives no row, only then."""
        return self.unit.edits == CONTENTS

    def classify(self, name: str, arguments: Any) -> Tuple[str, str]:
        """The action and target that the parser's table of tools gives a call."""
        return self.unit.tools.classify(name, arguments)

    def user(
        self, text: Any, time: Any = None, *, key: Any = None, twin: Optional[str] = None, actor: Optional[str] = None
    ) -> Optional[Event]:
        """A prompt. Its actor follows from `started` unless given. Injected text is `system("context", ...)`."""
        actor = _PROMPTERS.get(self.started, "") if actor is None else actor
        event = self._spoken("user", text, time, actor, key, twin)
        if event and twin is None:
            event.twin = event.text
        return event

    def assistant(self, text: Any, time: Any = None, *, key: Any = None, twin: Optional[str] = None) -> Optional[Event]:
        return self._spoken("assistant", text, time, "agent", key, twin)

    def thinking(self, text: Any, time: Any = None, *, key: Any = None, twin: Optional[str] = None) -> Optional[Event]:
        return self._spoken("thinking", text, time, "agent", key, twin)

    def call(
        self,
        name: Any,
        call_id: Any,
        arguments: Any,
        time: Any = None,
        *,
        key: Any = None,
        twin: Optional[str] = None,
        actor: str = "agent",
        action: str = "",
        target: Optional[str] = None,
        outcome: str = "",
        approval: str = "",
    ) -> Event:
        """A tool call. `arguments` may be JSON in a string. With no `call_id`, one is derived: see `last_call`.

        `action` and `target` come from the parser's tools unless given. Give `outcome` only if no result follows.
        A command that the person typed has `actor="person"`.
        """
        name = "" if name is None else str(name)
        arguments = arguments_of(arguments)
        known_action, known_target = self.unit.tools.classify(name, arguments)
        text = arguments if isinstance(arguments, str) else "" if arguments is None else to_json(arguments)
        event = self._event("tool_use", text, time, actor, key)
        event.tool_name = name
        event.tool_use_id = self.last_call = self._derive_id() if call_id in (None, "") else str(call_id)
        event.action = action or known_action
        event.target = known_target if target is None else target
        event.outcome = outcome
        event.approval = approval
        event.twin = (event.target or name) if twin is None and self.twins else twin
        if event.target:
            self.unit.drift.has_target = True
        elif not self.rank:  # a lesser store may never have held the arguments
            self.unit.drift.aimless_call(event, arguments, self.unit.tools.lists(name))
        if len(self._calls) >= _REMEMBERED_CALLS:
            self._calls = dict(list(self._calls.items())[_REMEMBERED_CALLS // 2 :])
        self._calls[event.tool_use_id] = (name, event.twin or "")
        if self.unit.edits:
            event.edits = self.unit.tools.edits(name, event.action, arguments)
            if self.wants_contents and self.unit.tools.returns(name):
                self._reads[event.tool_use_id] = arguments
        return event

    def result(
        self,
        call_id: Any,
        text: Any,
        time: Any = None,
        *,
        key: Any = None,
        twin: Optional[str] = None,
        actor: str = "agent",
        name: Any = "",
        outcome: str = "",
        exit_code: Any = None,
        approval: str = "",
    ) -> Event:
        """A call's result. `outcome` is ok, error or denied, and follows from `exit_code` if not given.

        `approval` says who decided on the call: person or rule. `name` serves when the call was not seen.
        """
        event = self._event("tool_result", text_of(text), time, actor, key)
        event.tool_use_id = "" if call_id is None else str(call_id)
        call_name, call_twin = self._calls.get(event.tool_use_id, ("", ""))
        event.tool_name = call_name or str(name or "")
        if not call_name and not self.unit.rank and not event.source.recovered:
            self.unit.drift.lone_result(event)
        if not event.text:
            self.unit.drift.blanks += 1
        if exit_code is not None:
            event.exit_code = exit_code = _whole_number(exit_code)
        event.outcome = outcome or ("" if exit_code is None else "error" if exit_code else "ok")
        event.approval = approval
        event.twin = (call_twin or None) if twin is None else twin
        if self._reads and event.tool_use_id in self._reads:
            returns = self.unit.tools.returns(event.tool_name)
            returned = returns and returns(event.text, self._reads.pop(event.tool_use_id))
            event.edits = [returned] if returned else ()
        return event

    def files(self, edits: Iterable[Edit], time: Any = None, *, key: Any = None) -> Optional[Event]:
        """What is known of files apart from any call: each edit is an `attach`, `stored` or `touch`. It gives no row.

        `time` is when the files were so. `edits` is not gone through in a run that keeps none.
        """
        listed = list(edits) if self.unit.edits else []
        if not listed:
            return None
        # With no row to show for it, the record is accounted for as in a run that keeps no edits.
        counts = self.unit.verdicts, self.unit.current.events
        event = self._event("files", "\n".join(text_of(edit.path) for edit in listed), time, "", key)
        if key is None:  # rows with no key are numbered within their record, and this must not shift them
            event.key = event.source.path, event.line, event.ref, event.text
        self.unit.verdicts, self.unit.current.events = counts
        event.edits = listed
        return event

    def tool_of(self, call_id: Any) -> str:
        """The name of an earlier call."""
        return self._calls.get(str(call_id), ("", ""))[0]

    def system(
        self,
        action: str,
        text: Any,
        time: Any = None,
        *,
        key: Any = None,
        twin: Optional[str] = None,
        actor: str = "",
        target: Any = "",
        name: Any = "",
    ) -> Optional[Event]:
        """Anything that is not the conversation itself. `action` is one of `SYSTEM_ACTIONS`.

        A subagent's brief is `context` with `actor="agent"`.
        """
        text, target = text_of(text), text_of(target)
        if not (text.strip() or target):
            return None
        event = self._event("system", text, time, actor, key)
        event.action = action
        event.target = target
        event.tool_name = text_of(name)
        event.twin = twin
        return event

    def permission(
        self, mode: Any, approval: str, time: Any = None, *, key: Any = None, text: Any = ""
    ) -> Optional[Event]:
        """The permission mode in the agent's own word, if it differs from the last one.

        `approval` is off (nothing is asked), partial (some kinds of call go unasked), on, or empty if unknown.
        """
        mode = text_of(mode)
        if not mode or mode == self._mode:
            return None
        self._mode = mode
        event = self.system("permission", text or f"permission mode: {mode}", time, key=key, target=mode)
        if event:
            event.approval = approval
        return event

    def trace(self, named_by: str, time: Any = None, *, certain: bool = True) -> Optional[Event]:
        """Say that a history or index, `named_by`, names this session. It becomes a row only if the transcript is gone.

        `certain` means that the agent always writes a transcript in this case, so that its absence is a deletion.
        """
        if not self.id:
            return None
        event = self._event("trace", named_by, time, "", None)
        event.outcome = "certain" if certain else ""
        return event

    def checked(self, *checks: str) -> None:
        """Say that these checks of docs/integrity.md were made. Give a `contradiction` for what one found."""
        self.integrity["checks"] = [*self.integrity.get("checks", ()), *checks]

    def contradiction(self, sign: str, text: str, time: Any = None) -> Optional[Event]:
        """A sign that the transcript was edited. It accuses someone: when in doubt, give none."""
        key = (sign, str(self.id), text)
        return self.system("session", text, time, key=key, target=sign, name="integrity")

    def was_read_whole(self, is_closed: bool = False) -> None:
        """Say that this file is the whole transcript, so that what a `witness` has and it lacks was removed.

        `is_closed` means that it ends with what the agent writes on leaving, so that its tail is there.
        """
        source, written = self.source, times.parse(self.source.mtime)
        ledger = source.ledger
        if written and not (ledger.damaged or ledger.failed or ledger.unknown or ledger.drift or source.recovered):
            self.integrity.update(whole_at=times.iso(written.milliseconds), is_closed=is_closed)

    def _spoken(
        self, turn_type: str, text: Any, time: Any, actor: str, key: Any, twin: Optional[str]
    ) -> Optional[Event]:
        text = text_of(text)
        if not text or text.isspace():
            self.unit.drift.blanks += 1
            return None
        event = self._event(turn_type, text, time, actor, key)
        if twin is not None or self.twins:
            event.twin = text if twin is None else twin
        return event

    def _event(self, turn_type: str, text: str, time: Any, actor: str, key: Any) -> Event:
        event, source = Event(turn_type, text, time, actor, key), self.unit.current
        found = "deleted" if source.entry.was_deleted else source.recovered or ("secondary" if self.secondary else "")
        event.session, event.source, event.line, event.ref = self, source, source.line, source.ref
        event.context = (self.id, self.parent, self.project, self.branch, self.model, self.rank, source.path, found)
        self.unit.verdicts += 1
        source.events += 1
        drift = self.unit.drift
        drift.texts.append(text[:KEPT_TEXT] if type(text) is str else "")
        drift.kinds.add(turn_type)
        return event

    def _derive_id(self) -> str:
        source, counts = self.unit.current, self.unit.derived_ids
        place = source.relative + source.recovered  # counted apart, so that --recover renames no live call
        counts[place] = counts.get(place, 0) + 1
        return f"derived-{binascii.crc32(place.encode('utf-8', 'backslashreplace')):08x}-{counts[place]}"


def _whole_number(value: Any) -> Optional[int]:
    try:
        number = None if isinstance(value, bool) else int(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if number is not None and abs(number) < 1 << 63 else None
