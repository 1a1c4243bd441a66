"""The databases of Cursor's editor in one home. They are read together because each completes the others.

A conversation, or composer, is a list of bubbles. The lists of conversations name its project, and can show that it was
deleted. Model messages, recent prompts and terminal files outlive it but do not name it, so they are compared with the
conversations by their text.
"""

import base64
import contextlib
import itertools
import re
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from . import _cursor_cli, _cursor_transcripts
from ._chat import outline
from ._content import dig, maybe_json, text_of
from ._contract import Event, Events, Files, Held, Row, Session, Source, Tally
from ._cursor import STATE_ITEMS, Messages, as_message, marks_of, mcp_target, prompt, remote_control, twinned
from ._history import typed_input
from ._protobuf import Message
from ._time import borrowed
from ._tools import path_of
from ._transcripts import expect, peek_events
from ._vscdb import is_backup, read_items, workspace_of

Bubble = Dict[str, Any]

# Bubbles
_IS_USER = {1: True, 2: False, "user": True, "ai": False, "assistant": False}
_EPOCH_MILLISECONDS = 10**12  # `timingInfo` also holds readings of a stopwatch
_REFUSALS = ("skip", "reject", "rejectAndTellWhatToDoDifferently")

# The lists of conversations
_LISTED_FACTS = ("name", "createdAt", "lastUpdatedAt", "isArchived", "isSubagent")

# Conversations
_TABLE = "cursorDiskKV"
_CHILDREN = re.compile(r'"subagentComposerIds":\s*(\[\s*"[^\]]*\])')

# Terminal files
_TERMINALS = "projects/*/terminals/*.txt"
_SHARED_HISTORY = (".cursor/prompt_history.json", "cursor/prompt_history.json", "chats/*/prompt_history.json")
_LEFTOVER_FILES = (_TERMINALS, *_SHARED_HISTORY)
_TERMINAL_HEADER = re.compile(r"---\r?\n(.*?)\r?\n---(?:\r?\n|\Z)", re.DOTALL)
_TERMINAL_FOOTER = re.compile(r"\r?\n---\r?\n((?:(?:exit_code|error|elapsed_ms|ended_at): .*\n)+)---\s*\Z")
_FOOTER_ROOM = 20_000
_TERMINAL_FIELD = re.compile(r"^(\w{1,40}): ?(.*(?:\n  .*)*)", re.MULTILINE)
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}

# The databases of one home
_DATABASES = ("state.vscdb", "state.vscdb.backup")
FILES = (*_DATABASES, *_LEFTOVER_FILES)
_OLD_CHAT_KEYS = r"workbench\.panel\.aichat\.view\.aichat\.chatdata|workbench\.panel\.chat\.view\.chat\.chatdata"


# Bubbles. That of a tool holds both the call and its result.


class _Bubbles:
    """The reader of one conversation's bubbles. `stored_text` gives the value of another key of the database."""

    def __init__(self, session: Session, stored_text: Callable[[str], str] = lambda _key: "") -> None:
        self.session = session
        self.is_subagent = False
        self.marks_prompts = False  # whether this layout names the model or the mode on every typed prompt
        self.tool_data: Dict[str, Any] = {}  # by bubble id, for layouts that keep calls outside their bubbles
        self._stored_text = stored_text

    def read(self, bubble_id: str, bubble: Bubble) -> Events:
        session, time, key = self.session, _time_of(bubble), (self.session.id, bubble_id)
        session.model = dig(bubble, "modelInfo", "modelName") or bubble.get("modelType") or session.model
        tool = maybe_json(bubble.get("toolFormerData") or self.tool_data.get(bubble_id))
        is_user = _IS_USER.get(bubble.get("type") or bubble.get("role"), False if tool else None)
        if is_user is None:
            session.current_source.unknown(f"bubble:{bubble.get('type')}")
        elif is_user:
            yield from self._user(bubble, time, key)
        else:
            is_call = bool(tool) and any(map(tool.get, ("name", "tool", "rawArgs", "params")))
            yield session.thinking(_thinking(bubble), time, key=key)
            yield session.assistant(_reply(bubble, is_call), time, key=key)
            if is_call:
                yield from self._tool(bubble, tool, time, key)
            for index, listed in enumerate(() if is_call else bubble.get("toolResults") or ()):
                yield from self._tool({}, _as_tool(listed), time, (session.id, f"{bubble_id}-{index}"))
        yield session.system("other", outline(bubble.get("errorDetails")), time, key=(key, "error"), name="error")
        summary = dig(maybe_json(bubble.get("conversationSummary")), "summary")
        yield session.system("compaction", summary, time, key=(session.id, "summary"))

    def read_all(self, bubbles: Any, ref: str) -> Events:
        source = self.session.current_source

        def on_bubble(bubble: Bubble) -> Events:
            return self.read(text_of(bubble.get("bubbleId") or bubble.get("id")) or source.ref, bubble)

        return source.each(bubbles or (), on_bubble, ref=ref)

    def _user(self, bubble: Bubble, time: Any, key: Any) -> Events:
        text = _bubble_text(bubble) or _rich_text(maybe_json(bubble.get("richText"))).strip()
        is_marked = "modelInfo" in bubble or "agentMode" in bubble
        if bubble.get("isSimulatedMsg") or (self.marks_prompts and not is_marked):
            yield self.session.system("context", text, time, key=key)
        else:
            # With its text in the key, a prompt that was edited since the backup is kept in both wordings.
            yield prompt(self.session, text, time, (key, text), self.is_subagent)
        yield self.session.system("context", _attachments(bubble), time, key=(key, "attached"), name="attachments")

    def _tool(self, bubble: Bubble, tool: Dict[str, Any], time: Any, key: Any) -> Events:
        session, params, result = self.session, maybe_json(tool.get("params")), maybe_json(tool.get("result"))
        arguments = _arguments(maybe_json(tool.get("rawArgs")), params)
        name = tool.get("name") or f"tool {tool.get('tool')}"
        if isinstance(arguments, dict) and not (tool.get("rawArgs") or "streamingContent" in arguments):
            written = self._stored_text(text_of(dig(result, "afterContentId"))) or "\n".join(_code_blocks(bubble))
            arguments = {**arguments, "contents": written} if written else arguments
        call = session.call(name, tool.get("toolCallId") or key[1], arguments, time, key=key)
        if dig(params, "tools", 0, "serverName"):
            call.action, call.target = "mcp", mcp_target(params)
        elif dig(arguments, "command") and not tool.get("name"):
            call.action, call.target = "shell", text_of(arguments["command"])
        exit_code = next(
            (code for code in (dig(result, "exitCodeV2"), dig(result, "exitCode")) if code is not None), None
        )
        outcome, approval = _verdict(tool, result, call.action == "shell", exit_code)
        call.approval = approval
        yield twinned(call)
        text = "\n".join(filter(None, (_result_text(result), outline(maybe_json(tool.get("error"))))))
        if text or outcome or exit_code is not None or tool.get("status") == "cancelled":
            yield session.result(
                call.tool_use_id,
                text or ("[cancelled]" if tool.get("status") == "cancelled" else ""),
                bubble.get("completedAtMs") or borrowed(time),
                key=key,
                outcome=outcome,
                exit_code=None if outcome == "denied" else exit_code,
                approval=approval,
            )


def _time_of(bubble: Bubble) -> Any:
    stored = bubble.get("createdAt") or bubble.get("startedAtMs") or bubble.get("timestamp")
    readings = (dig(bubble, "timingInfo", name) for name in ("clientRpcSendTime", "clientSettleTime", "clientEndTime"))
    return stored or next((ms for ms in readings if isinstance(ms, (int, float)) and ms > _EPOCH_MILLISECONDS), None)


def _bubble_text(bubble: Bubble) -> str:
    return text_of(bubble.get("text") or bubble.get("rawText") or bubble.get("content") or dig(bubble, "delegate", "a"))


def _rich_text(node: Any) -> str:
    """The text of the input box's tree, which is all that some old prompts have."""
    if not isinstance(node, dict):
        return text_of(node)
    inside = "".join(map(_rich_text, node.get("children") or [node.get("root") or node.get("text")]))
    return inside + "\n" if node.get("type") in ("paragraph", "linebreak") else inside


def _thinking(bubble: Bubble) -> str:
    blocks = [maybe_json(bubble.get("thinking")), *(bubble.get("allThinkingBlocks") or ())]
    texts = (text_of(block.get("text") if isinstance(block, dict) else block) for block in blocks)
    return "\n".join(filter(None, dict.fromkeys(texts)))


def _code_blocks(bubble: Bubble) -> List[str]:
    return [text_of(block["content"]) for block in bubble.get("codeBlocks") or () if dig(block, "content")]


def _reply(bubble: Bubble, is_call: bool) -> str:
    """Older bubbles keep the code of a reply apart from its text."""
    text = _bubble_text(bubble)
    code = [] if is_call else [f"```\n{block}\n```" for block in _code_blocks(bubble) if block.strip() not in text]
    return "\n".join(filter(None, (text, *code)))


def _attachments(bubble: Bubble) -> str:
    context = bubble.get("context") or bubble
    kinds = ("fileSelections", "selections", "folderSelections", "selectedImages", "externalLinks")
    items = [item for kind in kinds for item in dig(context, kind) or ()]
    names = (
        dig(item, "uri", "fsPath")
        or dig(item, "uri", "path")
        or dig(item, "relativePath")
        or dig(item, "path")
        or dig(item, "url")
        for item in items
    )
    return "\n".join(dict.fromkeys(map(text_of, filter(None, names))))


def _as_tool(listed: Dict[str, Any]) -> Dict[str, Any]:
    """An item of `toolResults`, which is how the server's messages hold a call."""
    return {"name": listed.get("toolName"), "params": listed.get("args"), "result": listed.get("content"), **listed}


def _arguments(raw: Any, params: Any) -> Any:
    """The model's arguments, with what the editor's own form of them adds or changes, such as an edited command."""
    if not isinstance(params, dict):
        return raw or params
    merged = dict(raw) if isinstance(raw, dict) else {"input": raw} if raw else {}
    said = list(merged.values())
    merged.update((name, value) for name, value in params.items() if name != "parsingResult" and value not in said)
    return merged


def _result_text(result: Any) -> str:
    if not isinstance(result, dict):
        return outline(result)
    if isinstance(result.get("output"), str):
        return outline([result["output"], result.get("stderr"), result.get("error")])
    return outline({**result, "result": maybe_json(result.get("result"))})


def _verdict(tool: Dict[str, Any], result: Any, is_shell: bool, exit_code: Optional[int]) -> Tuple[str, str]:
    """The outcome, and who decided. A refused call is `completed` too, and an option is a preset until `Done`."""
    extra = maybe_json(tool.get("additionalData"))
    status, review, decision = dig(extra, "status"), dig(extra, "reviewData"), tool.get("userDecision")
    chosen = dig(review, "selectedOption") if dig(review, "status") == "Done" else None
    if decision == "rejected" or chosen in _REFUSALS:
        return "denied", "person"
    if status == "rejected" or dig(result, "rejected"):
        return "denied", ""
    approval = "person" if chosen or (decision == "accepted" and not review) else ""
    if exit_code is not None:
        return "", approval
    if tool.get("error") or "error" in (tool.get("status"), status):
        return "error", approval
    succeeded = status == "success" or (tool.get("status") == "completed" and not is_shell and bool(result))
    return "ok" if succeeded else "", approval


# The lists of conversations, of which none is complete


class _Listing(NamedTuple):
    project: str
    facts: Dict[str, Any]
    place: Held


def _project_of(composer: Dict[str, Any]) -> str:
    workspace = composer.get("workspaceIdentifier")
    return path_of(dig(workspace, "uri") or dig(workspace, "configPath"))


class _Index:
    def __init__(self) -> None:
        self.parents: Dict[str, str] = {}
        self._entries: Dict[str, _Listing] = {}
        self._inline: Set[str] = set()

    def read(self, source: Source) -> Events:
        yield from read_items(source, {r"composer\.composer(?:Data|Headers)": self._on_list})
        yield from source.each(source.database().rows("composerHeaders"), self._on_row, source)

    def _on_list(self, source: Source, _key: str, value: Any) -> Events:
        project = workspace_of(source)
        expect(source, value, "allComposers", "selectedComposerIds")
        for composer_id in value.get("selectedComposerIds") or ():  # all that a workspace keeps from 3.0 on
            self._entries.setdefault(text_of(composer_id), _Listing(project, {}, Held(None, source, 0, "", "")))
        return source.each(value.get("allComposers") or (), self._add, source, project, ref="allComposers")

    def _on_row(self, source: Source, row: Row) -> Events:
        header = {**source.loads(row["value"] or "{}"), **{name: row[name] for name in row if row[name] is not None}}
        record = source.lookup(f"../workspaceStorage/{row['workspaceId']}/workspace.json")
        return self._add(source, path_of(record.get("folder") or record.get("workspace")), header)

    def _add(self, source: Source, project: str, header: Dict[str, Any]) -> Events:
        composer_id = text_of(header["composerId"])
        earlier = self._entries.get(composer_id)
        project = _project_of(header) or project or (earlier.project if earlier else "")
        self._entries[composer_id] = _Listing(
            project, {name: header.get(name) for name in _LISTED_FACTS}, source.hold(None)
        )
        parent = dig(header, "subagentInfo", "parentComposerId")
        if parent:
            self.parents[composer_id] = text_of(parent)
        source.used()
        if header.get("conversation"):  # the first releases kept it here
            self._inline.add(composer_id)
            yield from _Bubbles(self.session(source, composer_id)).read_all(header["conversation"], "conversation")

    def session(self, source: Source, composer_id: str) -> Session:
        session = Session(source, composer_id, parent=self.parents.get(composer_id), started="interactive")
        entry = self._entries.get(composer_id)
        if entry:
            session.project, session.title = entry.project, entry.facts.get("name")
            session.time = entry.facts.get("createdAt")
        if self.is_subagent(composer_id):
            session.started = ""
        return session

    def is_subagent(self, composer_id: str) -> bool:
        entry = self._entries.get(composer_id)
        return composer_id in self.parents or bool(entry and entry.facts.get("isSubagent"))

    def traces(self, source: Source, present: Set[str]) -> Events:
        """Deleting a conversation archives its entry and removes the name. A draft has no name and was never used."""

        def on_gone(composer_id: str) -> Events:
            facts = self._entries[composer_id].facts
            is_deleted = bool(facts.get("isArchived")) and not facts.get("name")
            if is_deleted or facts.get("name"):
                time = facts.get("lastUpdatedAt") or facts.get("createdAt")
                yield self.session(source, composer_id).trace("the list of conversations", time, certain=is_deleted)

        present = present | self._inline
        gone = [name for name, entry in self._entries.items() if entry.facts and name not in present]
        return source.each((self._entries[name].place._replace(record=name) for name in gone), on_gone)


# Conversations, read one bubble at a time


class _Composers:
    """The conversations of one database. The ids of the model messages that they list are added to `met`."""

    def __init__(self, source: Source, index: _Index, met: Tally) -> None:
        self.source, self.index, self.met = source, index, met
        self.db = source.database()
        self.ids: Set[str] = set()  # the conversations of which the database still holds anything

    def read(self) -> Events:
        if self.db.has(_TABLE) and not {"key", "value"} <= set(self.db.columns(_TABLE)):
            self.source.problem(f"unknown schema: its {_TABLE} table lacks the key or the value column")
        unread = dict.fromkeys(self._survey())
        for composer_id, keys in itertools.groupby(self.keys("bubbleId:", ordered=True), _composer_of):
            unread.pop(composer_id, None)
            yield from self._conversation(composer_id, dict.fromkeys(keys))
        for composer_id in unread:
            yield from self._conversation(composer_id, {})

    def keys(self, prefix: str, ordered: bool = False) -> Iterator[str]:
        rows = self.db.rows(_TABLE, prefix=("key", prefix), order_by=("key",) if ordered else (), columns=("key",))
        return (text_of(row["key"]) for row in rows)

    def rows(self, key: str) -> List[Row]:
        """The row with this key, if there is one with a value. Cursor also deletes by writing NULL."""
        row = self.db.first(_TABLE, key=key)
        if row is not None and row["value"] is None:
            self.source.ignore()
        return [] if row is None or row["value"] is None else [row]

    def stored_text(self, key: str) -> str:
        return text_of(dig(self.db.first(_TABLE, key=key), "value")) if key.startswith("composer.content.") else ""

    def _survey(self) -> Iterator[str]:
        """Every composer's id. Only a parent may say that one is a subagent, so that is noted first."""
        for row in self.db.rows(_TABLE, prefix=("key", "composerData:")):
            composer_id = text_of(row["key"]).partition(":")[2]
            children = _CHILDREN.search(text_of(row["value"]))
            for child in maybe_json(children.group(1)) if children else ():
                self.index.parents[text_of(child)] = composer_id
            yield composer_id

    def _conversation(self, composer_id: str, keys: Dict[str, None]) -> Events:
        conversation = _Conversation(self, composer_id, keys)
        yield from self.source.each(self.rows(f"composerData:{composer_id}"), conversation.on_composer)
        yield from conversation.read_bubbles()


def _composer_of(key: str) -> str:
    return key.split(":", 2)[1]


class _Conversation:
    def __init__(self, composers: _Composers, composer_id: str, keys: Dict[str, None]) -> None:
        self._composers, self._source, self._id = composers, composers.source, composer_id
        self._prefix = f"bubbleId:{composer_id}:"
        self._unread = keys
        self._listed: Dict[str, Any] = {}  # with the type that the list gives each
        self._found: Set[str] = set()
        self._strays: Dict[str, Any] = {}
        self._session = session = composers.index.session(self._source, composer_id)
        if is_backup(self._source):
            session.secondary, session.rank = True, 1
        self._bubbles = _Bubbles(session, composers.stored_text)
        self._bubbles.is_subagent = composers.index.is_subagent(composer_id)

    def on_composer(self, row: Row) -> Events:
        source, session = self._source, self._session
        composer = source.loads(row["value"])
        session.title = composer.get("name") or session.title
        session.time = composer.get("createdAt") or session.time
        session.project = _project_of(composer) or session.project
        session.parent = dig(composer, "subagentInfo", "parentComposerId") or session.parent
        session.branch = composer.get("createdOnBranch")
        self._composers.ids.add(self._id)
        self._note_messages(composer.get("conversationState"))
        for capability in composer.get("capabilities") or ():
            tools = maybe_json(dig(capability, "data", "bubbleDataMap"))
            self._bubbles.tool_data.update(tools if isinstance(tools, dict) else {})
        if not self._unread:
            expect(source, composer, "conversation", "conversationMap", "fullConversationHeadersOnly")
        self._list(composer.get("fullConversationHeadersOnly"))
        mapped = composer.get("conversationMap") or {}
        in_order = dict.fromkeys([*(name for name in self._listed if name in mapped), *mapped])
        yield from source.each(composer.get("conversation") or (), self._on_inline, ref="conversation")
        bubbles = ({"bubbleId": name, **mapped[name]} for name in in_order if isinstance(mapped[name], dict))
        yield from source.each(bubbles, self._on_inline, ref="conversationMap")
        summary = dig(composer, "latestConversationSummary", "summary", "summary")
        yield session.system("compaction", summary, borrowed(composer.get("lastUpdatedAt")), key=(self._id, "summary"))

    def _note_messages(self, state: Any) -> None:
        with contextlib.suppress(ValueError):  # an aid to matching copies, which have other marks too
            for digest in Message(base64.b64decode(text_of(state).lstrip("~"))).blobs(1):
                self._composers.met.add("blob", digest.hex())

    def _list(self, headers: Any) -> None:
        self._listed.update((text_of(dig(header, "bubbleId")), dig(header, "type")) for header in headers or ())

    def _on_page(self, row: Row) -> None:
        self._list(self._source.loads(row["value"]))
        self._bubbles.marks_prompts = True
        self._source.used()

    def _on_inline(self, bubble: Bubble) -> Events:
        name = text_of(bubble.get("bubbleId")) or self._source.ref
        if self._prefix + name in self._unread:  # the row is the later form of it
            self._listed[name] = None
            return
        self._found.add(name)
        yield from self._bubbles.read(name, bubble)

    def read_bubbles(self) -> Events:
        source, composers = self._source, self._composers
        pages = composers.db.rows(_TABLE, prefix=("key", f"composerConvHeaders:{self._id}:"), order_by=("key",))
        yield from source.each((page for page in pages if page["value"]), self._on_page)
        yield from source.each((row for key in self._keys_in_order() for row in composers.rows(key)), self._on_row)
        if self._found:
            composers.ids.add(self._id)
        source.ref = f"{_TABLE}:key=composerData:{self._id}"
        yield from self._remarks()
        source.ref = ""

    def _keys_in_order(self) -> Iterator[str]:
        """Those that the conversation lists, and then the others as they were stored."""
        for key in (self._prefix + name for name in self._listed):
            if key in self._unread:
                del self._unread[key]
                yield key
        if self._unread:
            stored = (key for key in self._composers.keys(self._prefix) if key in self._unread)
            yield from dict.fromkeys([*stored, *self._unread])

    def _on_row(self, row: Row) -> Events:
        name = text_of(row["key"])[len(self._prefix) :]
        self._found.add(name)
        bubble, before = self._source.loads(row["value"]), self._source.events
        bubble.setdefault("type", self._listed.get(name))
        own_name = text_of(bubble.get("bubbleId", name))
        self._found.add(own_name)
        self._session.project = self._session.project or _sole_workspace(bubble)
        yield from self._bubbles.read(name, bubble)
        if self._listed and self._source.events > before and not {name, own_name} & self._listed.keys():
            self._strays[name] = _time_of(bubble)

    def _remarks(self) -> Events:
        session, missing = self._session, self._listed.keys() - self._found
        if session.secondary:
            return
        if self._strays:
            text = "rewound or replaced: the conversation no longer lists the messages " + ", ".join(self._strays)
            yield session.system("session", text, borrowed(next(iter(self._strays.values()))))
        if missing and not self._found:
            yield session.trace("its record in the editor's database", session.time, certain=False)
        elif missing:
            yield session.system("session", f"the database lacks {len(missing)} of this conversation's messages")


def _sole_workspace(bubble: Bubble) -> str:
    uris = bubble.get("workspaceUris")
    return path_of(uris[0]) if isinstance(uris, list) and len(uris) == 1 else ""


# Terminal files, and the CLI's shared list of prompts


def _note_for_leftovers(met: Tally, event: Event) -> None:
    """Remember a conversation's command or prompt, so that its copy here gives no second one."""
    if event.action == "shell":
        met.add("command", event.target)
    elif event.turn_type == "user":
        met.add("prompt", event.text)


def _read_leftovers(files: Files, met: Tally) -> Events:
    """`met` holds the editor's commands and prompts. Those of the CLI and the transcripts are added to it first."""
    for patterns, reader in (
        *_cursor_transcripts.READERS,
        (_cursor_cli.STORE, _cursor_cli.read_store),
        (_cursor_cli.HISTORY, _cursor_cli.read_history),
    ):
        for event in peek_events(files[0], patterns, reader, besides=files):
            _note_for_leftovers(met, event)
    yield from files.matching(_TERMINALS).each(_read_terminal, met)
    yield from files.matching(_SHARED_HISTORY).each(_read_history, met)


def _secondary_session(source: Source, rank: int, **facts: Any) -> Session:
    session = Session(source, **facts)
    session.secondary, session.rank = True, rank
    return session


def _read_history(met: Tally, source: Source) -> Events:
    session = _secondary_session(source, 7)

    def on_prompt(text: Any) -> Events:
        yield None if met.has("prompt", text_of(text)) else typed_input(session, text_of(text), None)

    return source.each(source.json(), on_prompt, ref="$")


def _read_terminal(met: Tally, source: Source) -> Events:
    """Only a shell that the agent started has a `command`. Any other is a tab of the editor, open to the person too."""
    facts, output = _split_terminal(source.text())
    session, command = _secondary_session(source, 7, project=facts.get("cwd")), facts.get("command")
    started, ended = facts.get("started_at"), facts.get("ended_at")
    if command and not met.has("command", command):
        yield session.call("Shell", "", {"command": command}, started)
        if output or ended:
            text, outcome = [output, facts.get("error")], "error" if "error" in facts else ""
            exit_code = facts.get("exit_code")
            yield session.result(
                session.last_call, text, ended or borrowed(started), outcome=outcome, exit_code=exit_code
            )
    else:
        endings = [f"{name}: {facts[name]}" for name in ("exit_code", "last_exit_code", "error") if name in facts]
        target = command or facts.get("active_command") or facts.get("last_command")
        yield session.system("other", [output, *endings], ended or borrowed(started), target=target, name="terminal")


def _split_terminal(text: str) -> Tuple[Dict[str, str], str]:
    """The fields before and after the output, and the output."""
    header = _TERMINAL_HEADER.match(text)
    body = text[header.end() :] if header else text
    footer = _TERMINAL_FOOTER.search(body, max(0, len(body) - _FOOTER_ROOM))
    fields = "\n".join(part.group(1) for part in (header, footer) if part).replace("\r\n", "\n")
    return {name: _field_value(raw) for name, raw in _TERMINAL_FIELD.findall(fields)}, body[
        : footer.start()
    ] if footer else body


def _field_value(raw: str) -> str:
    first, _, rest = raw.partition("\n")
    if first.rstrip() in ("|", "|-"):
        return "\n".join(line[2:] for line in rest.split("\n"))
    raw = raw.strip()
    if len(raw) > 1 and raw[0] == raw[-1] == '"':
        return _ESCAPE.sub(lambda match: _ESCAPED.get(match.group(1), match.group(1)), raw[1:-1])
    return raw


# The databases of one home


def read(files: Files) -> Events:
    return _Editor(files).read()


class _Editor:
    def __init__(self, files: Files) -> None:
        self._met = files[0].tally()
        self._leftovers = files.matching(_LEFTOVER_FILES)
        files = Files(sorted(files.matching(_DATABASES), key=is_backup))
        self._workspaces = files.matching("workspaceStorage/*/*")
        self._globals = Files(source for source in files if source not in self._workspaces)
        self._index = _Index()
        self._present: Set[str] = set()
        self._prompts: Dict[Source, Dict[str, Any]] = {}

    def read(self) -> Events:
        yield from self._workspaces.each(self._workspace)
        yield from self._globals.each(self._global)
        live = Files(source for source in self._globals if not is_backup(source) and not source.has_failed)
        if live:
            yield from self._index.traces(live[0], self._present)
        yield from self._noting_for_leftovers(live.each(self._stray_messages))
        yield from self._noting_for_leftovers(Files(self._prompts).each(self._stray_prompts))
        if self._leftovers:
            yield from _read_leftovers(self._leftovers, self._met)

    def _noting_for_leftovers(self, events: Events) -> Events:
        for event in events:
            if event and self._leftovers:
                _note_for_leftovers(self._met, event)
            yield event

    def _noting(self, events: Events) -> Events:
        """Remember what the conversations hold, for the stores whose records name no conversation."""
        for event in self._noting_for_leftovers(events):
            if event and event.turn_type in ("user", "assistant", "thinking", "system"):
                self._met.add("text", event.text)
            elif event and event.turn_type == "tool_use":
                self._met.add("call", event.tool_use_id)
            yield event

    def _workspace(self, source: Source) -> Events:
        try:
            if not is_backup(source):
                yield from self._noting(self._index.read(source))
            items = {_OLD_CHAT_KEYS: _old_chats, r"aiService\.(?:prompts|generations)": self._keep_prompts}
            yield from self._noting(read_items(source, items))
            yield from self._composers(source)
        finally:
            source.database().close()  # there may be more workspaces than a process can hold files

    def _global(self, source: Source) -> Events:
        if not is_backup(source):
            yield from self._index.read(source)
            yield from read_items(source, STATE_ITEMS)
            yield from remote_control(source)
        yield from self._noting(read_items(source, {_OLD_CHAT_KEYS: _old_chats}))
        yield from self._composers(source)

    def _composers(self, source: Source) -> Events:
        composers = _Composers(source, self._index, self._met)
        try:
            yield from self._noting(composers.read())
        finally:
            self._present.update(() if is_backup(source) else composers.ids)

    def _stray_messages(self, source: Source) -> Events:
        """The messages as sent to the model, which outlive their conversation but do not name it."""
        session = _secondary_session(source, 5)
        messages, rows = Messages(session), source.database().rows(_TABLE, prefix=("key", "agentKv:blob:"))
        if next(source.database().rows(_TABLE, prefix=("key", "agentKv:blob:"), columns=("key",)), None):
            self._note_transcripts(source)

        def on_blob(row: Row) -> Events:
            message = as_message(source, row["value"])
            if not message or self._met.has("blob", text_of(row["key"]).rpartition(":")[2]):
                return
            if not any(self._met.has(kind, mark) for kind, mark in marks_of(message)):
                yield from filter(self._is_new, messages.read(message))

        return source.each(rows, on_blob)

    def _note_transcripts(self, source: Source) -> None:
        def read_if_gone(transcript: Source) -> Events:
            return iter(()) if transcript.stem in self._present else _cursor_transcripts.read_jsonl(transcript)

        for event in peek_events(source, _cursor_transcripts.JSONL, read_if_gone):
            self._met.add("transcript", _opening(event))

    def _is_new(self, event: Optional[Event]) -> bool:
        if event is None or event.turn_type == "system":
            return False
        return event.turn_type == "tool_result" or not self._met.has("transcript", _opening(event))

    def _keep_prompts(self, source: Source, key: str, value: Any) -> Events:
        self._prompts.setdefault(source, {})[key.rpartition(".")[2].lower()] = source.hold(value)
        return iter(())

    def _stray_prompts(self, source: Source) -> Events:
        """A workspace's two lists of recent prompts. One has times, and the other reaches further back."""
        session = _secondary_session(source, 5, project=workspace_of(source), started="interactive")
        dated: Dict[str, int] = {}

        def on_prompt(entry: Dict[str, Any]) -> Events:
            text, time = text_of(entry.get("textDescription") or entry.get("text")), entry.get("unixMs")
            if entry.get("type") == "apply" or (is_backup(source) and self._met.has("listed", text)):
                return
            self._met.add("listed", text)
            is_recent = bool(time) or "textDescription" in entry
            dated[text] = dated.get(text, 0) + (1 if is_recent else -1)
            if (is_recent or dated[text] < 0) and not self._met.take("text", text):
                yield session.user(text, time, twin=f"listed {text}")

        lists = [held for _, held in sorted(self._prompts[source].items())]
        return source.each(lists, lambda entries: source.each(entries, on_prompt, ref="$"))


def _opening(event: Event) -> str:
    """The text to compare with a transcript's. Only a reply's first line, since a transcript appends the reasoning."""
    return event.text.strip().partition("\n")[0] if event.turn_type in ("assistant", "thinking") else event.text


def _old_chats(source: Source, _key: str, value: Any) -> Events:
    """The chat panel of 2024, whose only time is that of each tab's last prompt."""

    def on_tab(tab: Dict[str, Any]) -> Events:
        session = Session(source, tab.get("tabId") or source.ref, project=workspace_of(source), started="interactive")
        session.title, session.time = tab.get("chatTitle"), tab.get("lastSendTime")
        session.rank = 1 if is_backup(source) else 0
        expect(source, tab, "bubbles")
        return _Bubbles(session).read_all(tab.get("bubbles"), "bubbles")

    expect(source, value, "tabs")
    return source.each(value.get("tabs") or (), on_tab, ref="tabs")
