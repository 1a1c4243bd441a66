"""Goose keeps the sessions of its CLI and desktop app in one database, and earlier in a file each, with times to the
second. Only a session's last permission mode is kept, and older releases record no exit codes. A result is dated
when its batch of calls ended, or after a compaction by its call.

Clearing or rewinding a session leaves no marker. The last inputs and the last ten model requests outlast it, with no
times and no session ids. So do the desktop app's last 500 prompts, which have times. A session may have been imported
from another agent.
"""

import itertools
import posixpath
import re
from typing import Any, Dict, Iterator, List, Optional, Set, Tuple

from . import _settings, _time
from ._chat import anthropic_message, blocks_of, openai_message
from ._content import dig, maybe_json, required_text, text_of, to_json
from ._contract import IGNORE, Event, Events, Files, Group, Parser, Row, Session, Source, Store, Tool
from ._edits import replaces
from ._formats import leveldb
from ._history import read_line_history, typed_input
from ._platform import expect_column
from ._transcripts import Repeats, expect, fingerprint, peek_settings

_Block = Dict[str, Any]

# What Goose makes the model say after a summary, in its present and its earlier wording.
_CONTINUATIONS = ("Your context was compacted", "The previous message contains a summary")
_CONFIG_FILES = ("goose/config.yaml", "goose/config/config.yaml")
_APPROVAL = {"auto": "off", "smart_approve": "partial", "approve": "on", "chat": "on"}
_DESKTOP_FILES = ("Local Storage/leveldb/*.log", "Local Storage/leveldb/*.ldb")
_TOOLS_BY_EXTENSION = {
    "developer": {
        "shell": Tool("shell", "command"),
        **dict.fromkeys(("text_editor", "write"), Tool("write", "path")),
        "edit": Tool("write", "path", edits=replaces("before", "after")),
        **dict.fromkeys(("read", "read_image", "image_processor"), Tool("read", ("path", "source"))),
        **dict.fromkeys(("tree", "analyze"), Tool("search", "path")),
        **dict.fromkeys(("glob", "grep"), Tool("search", ("pattern", "command"))),
        **dict.fromkeys(("list_windows", "screen_capture"), Tool("other", "window_title")),
    },
    "computercontroller": {
        **dict.fromkeys(("automation_script", "computer_control"), Tool("code", ("script", "command"))),
        "web_scrape": Tool("web", "url"),
        "web_search": Tool("web", "query"),
    },
    "code_execution": dict.fromkeys(("execute_code", "execute", "execute_typescript"), Tool("code", "code")),
    "summon": {"delegate": Tool("subagent", ("instructions", "source")), "load": Tool("other", "source")},
    "subagent": dict.fromkeys(("subagent", "execute_task"), Tool("subagent", ("instructions", "subrecipe"))),
    "todo": dict.fromkeys(("todo_write", "todo_read"), Tool("other")),
    "platform": dict.fromkeys(("manage_schedule", "manage_extensions", "search_available_extensions"), Tool("other")),
}

_ASKED_FOR_COMPACTION = "Your context was compacted at the user's request"
_REFUSALS = ("The user has declined to run this tool", "Let the user know the tool call was skipped")
_SLASH_COMMANDS = ("/compact", "/summarize", "/clear", "/prompt", "/prompts")
_SPOKEN = ("text", "image", "document")
_SHORTEST_UNIQUE_ID = 20
_SLOWEST_SAVE_MS = 60_000

_STARTED = {"scheduled": "scheduled", "gateway": "remote"}

_INJECTED = re.compile(r"<(info-msg|turn-context)>.{0,20000}?</\1>", re.DOTALL)

_HISTORY_KEY = b"\x00\x01goose-chat-history"  # after the page's origin
_ENCODINGS = {b"\x00": "utf-16-le", b"\x01": "latin-1"}

_OWN_EXTENSIONS = ("builtin", "platform")
_RULES = {"always_allow": "partial", "ask_before": "on", "never_allow": "on"}


# Messages, which have one shape in the session files, the database and the request logs.


class _Conversation(Session):
    def __init__(self, source: Source, id: Any = "", **facts: Any) -> None:
        super().__init__(source, id, twins=True, **facts)
        self.is_subagent = False
        self.repeats = Repeats()
        self.answers: Dict[str, str] = {}  # what the person said when asked about a call
        self.last_prompt = ""
        self.may_replay = False  # an automatic compaction ends by repeating the latest prompt
        self.ended: Any = None  # when the results in the current message came, where that is known
        self._thoughts: List[str] = []  # the reasoning of the model's latest answer, in the pieces that it came in

    def user(self, text: Any, time: Any = None, **more: Any) -> Optional[Event]:
        self._thoughts = []
        return super().user(text, time, **more)

    def thinking(self, text: Any, time: Any = None, **more: Any) -> Optional[Event]:
        """An answer is split into a message for each of its calls, and each repeats the reasoning."""
        text = text_of(text)
        endings = itertools.accumulate(reversed(self._thoughts), lambda later, earlier: earlier + later)
        if not text or next((ending for ending in endings if len(ending) >= len(text)), "") == text:
            return None
        self._thoughts.append(text)
        return super().thinking(text, time, **more)

    def remark(self, action: str, text: Any, time: Any, actor: str = "") -> Optional[Event]:
        return self.system(action, text, time, actor=actor, twin=text_of(text))


def _on_message(chat: _Conversation, message: Dict[str, Any], is_summary: bool = False) -> Events:
    role, content, time = message["role"], message["content"], message.get("created")
    if role not in ("user", "assistant"):
        chat.source.unknown(f"role:{role}")
        return
    metadata = message.get("metadata")
    inference = dig(metadata, "inference")
    chat.model = dig(inference, "resolvedModel") or dig(inference, "requestedModel") or chat.model
    hidden = dig(metadata, "userVisible") is False or bool(dig(metadata, "turnContext"))
    voice = "summary" if is_summary or dig(metadata, "compactionSummary") else "hidden" if hidden else role
    # A fork keeps the ids and times of the messages that it copies.
    name = text_of(message.get("id"))
    scope = name if len(name) >= _SHORTEST_UNIQUE_ID else chat.id
    yield from chat.repeats.keyed(_block_events(chat, voice, map(_upgraded, blocks_of(content)), time), scope, time)


def _upgraded(block: Any) -> Any:
    """The first releases wrap a block in its type, and a call or a result in `Ok` or `Err`."""
    kind, body = next(iter(block.items())) if isinstance(block, dict) and len(block) == 1 else ("", None)
    if not kind[:1].isupper() or not isinstance(body, dict):
        return block
    block = {**body, "type": kind[0].lower() + kind[1:]}
    for old, new in (("tool_call", "toolCall"), ("tool_result", "toolResult")):
        if old in block:
            wrapper = block.pop(old)
            failure = dig(wrapper, "Err")
            block[new] = {"status": "error", "error": failure} if failure else {"value": dig(wrapper, "Ok")}
    return block


def _block_events(chat: _Conversation, voice: str, blocks: Any, time: Any) -> Events:
    for spoken, run in itertools.groupby(blocks, lambda block: dig(block, "type") in _SPOKEN):
        if spoken:
            yield _speech(chat, voice, text_of(list(run)), time)
        else:
            yield from chat.source.each(run, _BLOCKS, chat, time)


def _speech(chat: _Conversation, voice: str, text: str, time: Any) -> Optional[Event]:
    may_replay, chat.may_replay = chat.may_replay, False
    if voice == "summary":
        return chat.remark("compaction", text, time)
    if voice == "hidden":
        chat.may_replay = text.startswith(_CONTINUATIONS) and not text.startswith(_ASKED_FOR_COMPACTION)
        return chat.remark("context", text, time)
    if voice == "assistant":
        return chat.assistant(text, time)
    if chat.is_subagent or (may_replay and text == chat.last_prompt):
        return chat.remark("context", text, time, "agent" if chat.is_subagent else "")
    if text.split(" ", 1)[0] in _SLASH_COMMANDS:
        return typed_input(chat, text, time)
    chat.last_prompt = text
    return chat.user(text, time)


def _on_thinking(chat: _Conversation, time: Any, block: _Block) -> Events:
    yield chat.thinking(block.get("thinking") or block.get("text"), time)


def _on_tool_request(chat: _Conversation, time: Any, block: _Block) -> Events:
    wrapper = block["toolCall"]
    if wrapper.get("status") == "error":  # the model's call could not be parsed
        yield chat.call("", block.get("id"), wrapper, time)
        return
    call = wrapper.get("value", wrapper)
    yield _with_editor_action(chat.call(call["name"], block.get("id"), call.get("arguments"), time))


def _with_editor_action(call: Event) -> Event:
    """The older editor tool both reads and writes."""
    if call.tool_name.endswith("text_editor") and '"command": "view"' in call.text:
        call.action = "read"
    return call


def _on_tool_response(chat: _Conversation, time: Any, block: _Block) -> Events:
    call_id, wrapper = text_of(block.get("id")), block["toolResult"]
    wrapper = wrapper if isinstance(wrapper, dict) else {"value": wrapper}
    value = wrapper.get("value", wrapper)
    structured = dig(value, "structuredContent")
    text = _output(value.get("content") if isinstance(value, dict) else value) or text_of(
        wrapper.get("error") or structured
    )
    outcome, _ = _judge(chat.tool_of(call_id), text)
    exit_code, answer = dig(structured, "exit_code"), chat.answers.pop(call_id, "")
    if "deny" in answer:
        outcome = "denied"
    elif not outcome and (wrapper.get("status") == "error" or dig(value, "isError")):
        outcome = "error"
    elif not outcome and exit_code is None and not chat.tool_of(call_id).endswith("shell"):
        # The older shell tool reports success whatever the command's status.
        outcome = "ok" if wrapper.get("status", "success") == "success" else ""
    time = chat.ended or time
    yield chat.result(call_id, text, time, outcome=outcome, exit_code=exit_code, approval="person" if answer else "")


def _judge(_tool: str, text: str) -> Tuple[str, Optional[int]]:
    return "denied" if text.startswith(_REFUSALS) else "", None


def _output(items: Any) -> str:
    """A tool may give its output twice, for the model and for the screen."""
    if not isinstance(items, list):
        return text_of(items)
    for_model = [item for item in items if dig(item, "annotations", "audience") != ["user"]]
    return text_of([dig(item, "resource", "text") or item for item in for_model or items])


def _on_action(chat: _Conversation, time: Any, block: _Block) -> Events:
    data = block.get("data", block)
    if data.get("actionType") == "toolConfirmationResponse":
        chat.answers[data["id"]] = text_of(data.get("permission")).lower()
    yield chat.remark("other", to_json(data), time)


def _on_notice(chat: _Conversation, time: Any, block: _Block) -> Events:
    yield chat.remark("other", block.get("msg") or block.get("message"), time)


def _on_compaction(chat: _Conversation, time: Any, block: _Block) -> Events:
    yield chat.remark("compaction", block["msg"], time)


_BLOCKS: Dict[str, Any] = {
    **dict.fromkeys(("thinking", "reasoning"), _on_thinking),
    "redactedThinking": IGNORE,
    **dict.fromkeys(("toolRequest", "frontendToolRequest"), _on_tool_request),
    "toolResponse": _on_tool_response,
    **dict.fromkeys(("actionRequired", "toolConfirmationRequest"), _on_action),
    **dict.fromkeys(("systemNotification", "error", "contextLengthExceeded"), _on_notice),
    **dict.fromkeys(("summarizationRequested", "conversationCompacted"), _on_compaction),
}


# Sessions: a file each at first, then one database.


def read_session_file(source: Source) -> Events:
    return source.each(source.jsonl(), _on_session_line, _Conversation(source, source.stem))


def _on_session_line(chat: _Conversation, record: Dict[str, Any]) -> Events:
    if "role" in record or "content" in record:
        yield from _on_message(chat, record)
    elif record.keys() & {"working_dir", "description", "message_count"}:
        chat.id = record.get("id") or chat.id
        _describe(chat, record)
        chat.source.used()
    else:
        chat.source.unknown(record.get("type", "a line with no role"))


def _describe(chat: Session, header: Dict[str, Any]) -> None:
    kind = text_of(header.get("session_type"))
    chat.project, chat.parent = header.get("working_dir"), header.get("parent_session_id")
    chat.title = header.get("name") or header.get("description")
    chat.model = dig(maybe_json(header.get("model_config_json")), "model_name")
    chat.started = "scheduled" if header.get("schedule_id") else _STARTED.get(kind, "")
    chat.time = _time.utc(header.get("created_at"))


def read_database(source: Source) -> Events:
    database = source.database()
    expect_column(source, "messages", "content_json")
    rows = _marking_summaries(database.rows("messages", order_by=("session_id", "created_timestamp", "id")))
    yield from source.each(rows, _MessageRows(source).on_row)
    yield from source.each(database.rows("sessions"), _on_session_row, source)


def _marking_summaries(rows: Iterator[Row]) -> Iterator[Row]:
    """Before summaries had a flag, only the message after one told it from other hidden text."""
    current, ahead = itertools.tee(rows)
    for row, following in itertools.zip_longest(current, itertools.islice(ahead, 1, None), fillvalue=Row()):
        opening = text_of(following["content_json"])[:120]
        continues = following["role"] == "assistant" and any(words in opening for words in _CONTINUATIONS)
        row["is_summary"] = continues and dig(maybe_json(row["metadata_json"]), "userVisible") is False
        yield row


class _MessageRows:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.chat: Optional[_Conversation] = None
        self._is_saved_live = False  # whether this turn's rows were written as it went, and not again since
        self._first_saved: Dict[Any, str] = {}  # a fork writes its parent's messages again
        for row in source.database().rows("messages", where={"role": "user"}, columns=("message_id", "timestamp")):
            name, saved = text_of(row["message_id"]), text_of(row["timestamp"])
            if len(name) >= _SHORTEST_UNIQUE_ID:
                self._first_saved[name] = min(saved, self._first_saved.get(name, saved))

    def on_row(self, row: Row) -> Events:
        if self.chat is None or self.chat.id != row["session_id"]:
            self.chat = _Conversation(self.source, row["session_id"])
            self._is_saved_live = False
            yield from self._open(self.chat, _time.borrowed(row["created_timestamp"]))
        message = {
            "id": row["message_id"],
            "role": row["role"],
            "created": row["created_timestamp"] or _time.borrowed(_time.utc(row["timestamp"])),
            "content": self.source.loads(row["content_json"]),
            "metadata": maybe_json(row["metadata_json"]),
        }
        self.chat.ended = self._end_of(row) if row["role"] == "user" else None
        yield from _on_message(self.chat, message, row["is_summary"])

    def _end_of(self, row: Row) -> Any:
        """A result's message is made with its call, and saved when the call ends. Compaction saves all rows anew."""
        made = _time.parse(row["created_timestamp"])
        saved = _time.parse(_time.utc(self._first_saved.get(row["message_id"]) or row["timestamp"]))
        if not (made and saved):
            return None
        delay = saved.milliseconds - made.milliseconds
        if '"toolResponse"' not in text_of(row["content_json"])[:200]:
            self._is_saved_live = delay <= _SLOWEST_SAVE_MS
        return saved if self._is_saved_live and delay >= 0 else _time.borrowed(made)

    def _open(self, chat: _Conversation, time: Any) -> Events:
        header = self.source.database().first("sessions", id=chat.id) or Row()
        _describe(chat, header)
        chat.is_subagent = header["session_type"] in ("sub_agent", "subagent")
        if header["session_type"] == "gateway":
            pairing = _pairing(self.source, chat.id)
            chat.channel, chat.sender = text_of(pairing.get("platform")), text_of(pairing.get("user_id"))
            channel, sender = chat.channel or "unknown", chat.sender or "unknown"
            text = f"Driven through a gateway. Channel: {channel}. Sender: {sender}."
            yield chat.system("session", text, time, key=(chat.id, "gateway"))
        mode, saved = text_of(header["goose_mode"]), _time.borrowed(_time.utc(header["updated_at"]))
        text = f"permission mode when the session was last saved: {mode}"
        yield chat.permission(mode, _APPROVAL.get(mode, ""), saved or time, key=(chat.id, "mode"), text=text)


def _pairing(source: Source, session_id: Any) -> Dict[str, Any]:
    pairings = (
        one
        for config in peek_settings(source, _CONFIG_FILES)
        for one in _settings.list_of(config.get("gateway_pairings"))
    )
    return next((pairing for pairing in pairings if dig(pairing, "state", "session_id") == session_id), {})


def _on_session_row(source: Source, row: Row) -> Events:
    if row["accumulated_total_tokens"] or row["total_tokens"]:
        session = Session(source, row["id"])
        _describe(session, row)
        yield session.trace("a row that counts its tokens", _time.utc(row["updated_at"]), certain=False)


# The log of the latest model requests. Each repeats a whole conversation, and names no session.


def read_requests(source: Source) -> Events:
    log = _RequestLog(source)
    for event in log.chat.repeats.keyed(log.events(), "request"):
        if event:
            event.key = (log.opening, event.key)
            _with_editor_action(event)
        yield event


class _RequestLog:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.chat = _Conversation(source)
        self.opening = ""  # tells this conversation from those in the other logs
        self.reply: List[str] = []

    def events(self) -> Events:
        yield from self.source.each(self.source.jsonl(), self._on_line)
        yield self.chat.assistant("".join(self.reply))

    def _on_line(self, record: Dict[str, Any]) -> Events:
        expect(self.source, record, "input", "data", "error")
        if "input" in record:
            self.chat.model = dig(record, "model_config", "model_name")
            yield from self._on_request(record["input"])
        elif self.opening:
            yield from self.source.each(dig(record, "data", "content") or (), self._on_chunk)

    def _on_chunk(self, block: Dict[str, Any]) -> Events:
        if block["type"] == "text":
            self.reply.append(text_of(block))
            self.source.used()
        elif block["type"] == "toolRequest":
            yield from _on_tool_request(self.chat, None, block)

    def _on_request(self, request: Dict[str, Any]) -> Events:
        if not request.get("tools"):
            return  # Goose's own question, for a title or a summary
        if "messages" not in request:
            self.source.unknown("request:" + ",".join(sorted(request)))
            return
        messages = request["messages"]
        instructions = [item.get("content") for item in messages if item["role"] in ("system", "developer")]
        self.chat.is_subagent = "specialized subagent" in text_of([request.get("system"), *instructions])[:300]
        first = next((item.get("content") for item in messages if item["role"] == "user"), "")
        self.opening = fingerprint(_INJECTED.sub("", text_of(first)).strip())
        yield from self.source.each(zip(messages, [*messages[1:], {}]), self._on_message, ref="input.messages")

    def _on_message(self, pair: Any) -> Events:
        message, following = pair
        content = message.get("content")
        if text_of(following.get("content")).startswith(_CONTINUATIONS):
            yield self.chat.remark("compaction", content, None)
        elif message["role"] not in ("system", "developer") and not text_of(content).startswith(_CONTINUATIONS):
            has_blocks = isinstance(content, list) and all(dig(block, "type") != "image_url" for block in content)
            is_anthropic = has_blocks and message["role"] != "tool" and "tool_calls" not in message
            read = anthropic_message if is_anthropic else openai_message
            yield from read(self.chat, message, judge=_judge, prompt=self._on_prompt)

    def _on_prompt(self, session: Session, text: str, time: Any, _key: Any) -> Events:
        text = _INJECTED.sub("", text).strip()
        yield self.chat.remark("context", text, time, "agent") if self.chat.is_subagent else session.user(text, time)


# What was typed: in the desktop app's browser storage, and in the CLI's history.


def read_desktop_prompts(files: Files) -> Events:
    """Each prompt writes the whole list again, so older lists may keep prompts that have expired."""
    told: Set[Tuple[str, str]] = set()

    def on_file(source: Source) -> Events:
        read = leveldb.log_entries if source.name.lower().endswith(".log") else leveldb.table_entries
        lists = (value for key, value in read(source.data(), source.damaged) if key.endswith(_HISTORY_KEY))
        return source.each(lists, on_list, Session(source), ref="goose-chat-history")

    def on_list(session: Session, value: bytes) -> Events:
        prompts = session.source.loads(value[1:].decode(_ENCODINGS[value[:1]], "surrogatepass"))
        return session.source.each(prompts, on_prompt, session, ref="prompts")

    def on_prompt(session: Session, prompt: Dict[str, Any]) -> Events:
        text, time = required_text(prompt["content"]), prompt.get("timestamp")
        if (text, text_of(time)) not in told:
            told.add((text, text_of(time)))
            yield typed_input(session, text, time)

    return files.each(on_file)


def read_history(source: Source) -> Events:
    return read_line_history(source, Session(source))


# Settings and schedules.


def read_config(source: Source) -> Events:
    config, session = source.config(), Session(source)
    extensions = (config.get("extensions") or {}).items()
    servers = {name: server for name, server in extensions if dig(server, "type") not in _OWN_EXTENSIONS}
    yield from _settings.mcp_servers(session, servers, "extensions")
    yield from source.each(config.get("gateway_pairings") or (), _on_pairing, session, ref="gateway_pairings")
    for name, value in config.items():
        source.ref = setting = str(name)
        if setting == "GOOSE_MODE":
            yield _settings.standing_permission(session, setting, value, _APPROVAL.get(text_of(value), ""))
        elif setting.endswith(("_HOST", "_BASE_URL", "_ENDPOINT")) and not setting.startswith("OTEL_"):
            yield _settings.model_endpoint(session, setting, value)


def _on_pairing(session: Session, pairing: Dict[str, Any]) -> Events:
    """The rest of a pairing may hold its code."""
    state = dig(pairing, "state", "state") or ("paired" if dig(pairing, "state", "session_id") else "")
    who = f"{pairing['platform']} user {pairing['user_id']}"
    yield session.system("other", f"Gateway pairing: {who} {state}".strip(), target=who, name="gateway_pairings")


def read_permissions(source: Source) -> Events:
    session = Session(source)
    for owner, lists in source.config().items():
        for rule, approval in _RULES.items():
            source.ref = f"{owner}.{rule}"
            yield _settings.standing_permission(session, source.ref, dig(lists, rule), approval)


def read_trusted_peers(source: Source) -> Events:
    yield _settings.standing_permission(Session(source), "roaming_trust.allowed", source.config().get("allowed"), "")


def read_hooks(source: Source) -> Events:
    return _settings.hooks(Session(source), source.config().get("hooks"))


def read_schedule(source: Source) -> Events:
    jobs = source.json()
    return source.each(jobs["jobs"] if isinstance(jobs, dict) else jobs, _on_job, Session(source), ref="jobs")


def _on_job(session: Session, job: Dict[str, Any]) -> Events:
    path = text_of(job.get("source"))
    recipe = session.source.lookup("scheduled_recipes/" + path.replace("\\", "/").rsplit("/", 1)[-1])
    yield _settings.schedule(session, job["id"], recipe.get("prompt") or recipe.get("instructions") or path, job)


PARSER = Parser(
    agent="goose",
    validated="capture",
    checked_version="1.52.0",
    stores=[
        Store("sessions.db", read_database),
        Store(("sessions/*.jsonl", "sessions/*.backup"), read_session_file, rank=1),
        Group(_DESKTOP_FILES, read_desktop_prompts, posixpath.dirname, rank=2, secondary=True),
        Store("logs/llm_request*.jsonl", read_requests, rank=3, secondary=True),
        Store("history.txt", read_history, rank=4, secondary=True),
        Store(_CONFIG_FILES, read_config),
        Store("permission.yaml", read_permissions),
        Store("roaming_trust.json", read_trusted_peers),
        Store("schedule.json", read_schedule),
        Store("plugins/*/hooks/hooks.json", read_hooks),
    ],
    # Newer releases leave the extension's name off their own tools.
    tools={
        prefix + name: tool
        for extension, tools in _TOOLS_BY_EXTENSION.items()
        for name, tool in tools.items()
        for prefix in ("", extension + "__")
    },
    mcp_names=r"(.+?)__(.+)",
    skips=("Goose/DIPS*", "Goose/databases/*"),
)
