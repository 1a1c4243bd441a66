"""Agent Zero: chats with their subordinate agents, in an install or its Docker volume; scheduled tasks and MCP servers.
It records no exit code, approval or model, dates a call but not its result, and its paths are the container's.

The log keeps a chat's last 1,000 items. Older ones come from the agents' histories, with borrowed times, until those
are summarised. After a chat is deleted, the console log still has its prompts and calls.
"""

import html
import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ._content import dig, maybe_json, text_of
from ._contract import Event, Events, Files, Group, Parser, Session, Source, Store, Tool
from ._gateway import Driver, sender_label
from ._settings import mcp_servers, model_endpoint, schedule, script_store
from ._time import borrowed
from ._transcripts import expect

Record = Dict[str, Any]

_CODE_TOOL = "code_execution_tool"

_STATUS_TYPES = ("error", "warning", "info", "hint", "progress", "util", "input")
_TOOLS_BY_TYPE = {"code_exe": _CODE_TOOL, "subagent": "call_subordinate", "browser": "browser_agent"}
_USING = re.compile(r"Using (?:MCP )?tool '([^']+)'")
_IDENTIFYING_ARGUMENTS = ("code", "keyboard", "path", "message", "query", "text")
_COMPARED_LENGTH = 200  # the log cuts the middle out of a long value, never its start
_CUT_MARK = " Characters hidden >>"

_LOG_CAP = 1000
_RUNTIMES = {"terminal": "shell", "python": "code", "nodejs": "code"}
_CHANNELS = {
    "telegram": ("telegram_user_id", "telegram_username"),
    "whatsapp": ("wa_sender_number", "wa_sender_name"),
    "email": ("email_sender", "email_sender"),
}

_SPAN = re.compile(r'<span style="[^"]*">([^<]*(?:<br>[^<]*)*)</span>')
_HEADING = re.compile(r"(User message)[^\n:]*:|[\w ]+: (Using tool|Response from tool) '([^']+)'")
_ARGUMENT = re.compile(r"([A-Z][\w ]*): ")
_START_IN_NAME = re.compile(r"\d{8}_\d{6}")
_LONGEST_SECTION = 200  # what follows a heading for longer is streamed output


# Steps. A chat is stored twice: as a timed log, which is capped and cut short, and as each agent's history, which has
# no times. Both are brought to one shape so that they can be matched.


class _Step:
    def __init__(self, kind: str, agent: Any, text: Any = "", name: str = "", arguments: Any = None) -> None:
        self.kind = kind  # user, thinking, reply, call, result, summary, context or status
        self.agent = agent
        self.text = text_of(text)  # for a call, its result
        self.name = name
        self.arguments = arguments
        self.has_result = bool(self.text)
        self.is_mcp = False
        self.id: Any = None
        self.time: Any = None
        self.ref = ""
        self.is_logged = False

    def mark(self) -> Tuple[Any, ...]:
        """What a step and its copy in the other store have in common."""
        if self.kind != "call":
            return (self.agent, self.kind, self.text.strip()[:_COMPARED_LENGTH])
        return (self.agent, self.kind, _call_mark(self.name, self.arguments))


def _call_mark(name: str, arguments: Any) -> str:
    value = next(filter(None, (dig(arguments, key) for key in _IDENTIFYING_ARGUMENTS)), "")
    return f"{name.partition(':')[0]} {text_of(value).strip()[:_COMPARED_LENGTH]}"


def _steps_in_log(item: Record) -> Optional[Iterator[_Step]]:
    """The steps of an item, or None for a type that is not known."""
    kind, values = item["type"], item.get("kvps") or {}
    agent, content = int(item.get("agentno", item.get("agent_number")) or 0), item["content"]
    if kind == "user":
        return iter([_Step("user", agent, _with_attachments(content, values))])
    if kind == "response":
        return iter([_Step("reply", agent, content)])
    if kind == "agent":  # its call is the next item
        return (_Step("thinking", agent, values.get(key)) for key in ("reasoning", "thoughts") if values.get(key))
    if kind in ("error", "warning"):
        return iter([_Step("status", agent, [item.get("heading"), content], kind)])
    if kind in _STATUS_TYPES:
        return iter(())
    if kind not in ("tool", "mcp", *_TOOLS_BY_TYPE):
        return None
    name_key, using = "tool_name" if kind == "mcp" else "_tool_name", _USING.search(text_of(item.get("heading")))
    name = using.group(1) if using else text_of(values.get(name_key)) or _TOOLS_BY_TYPE.get(kind, "")
    step = _Step("call", agent, content, name, {key: value for key, value in values.items() if key != name_key})
    step.is_mcp, step.id = kind == "mcp", item.get("id")
    return iter([step])


def _with_attachments(text: Any, holder: Record) -> Any:
    names = (text_of(path).rpartition("/")[2] for path in holder.get("attachments") or ())
    return [text, *(f"[attached: {name}]" for name in names)]


def _is_group(node: Any) -> bool:
    """Whether a node of a history holds messages, and is not one."""
    return isinstance(node, dict) and (
        node.get("_cls") in ("Bulk", "Topic") or bool(node.keys() & {"messages", "records"})
    )


def _steps_in_history(agent: int, message: Record) -> Iterator[_Step]:
    content: Any = None if _is_group(message) else message["content"]
    if _is_group(message):
        yield _Step("summary", agent, message["summary"])
    elif message["ai"]:
        yield from _steps_in_reply(agent, content)
    elif dig(content, "tool_result") is not None:
        yield _Step("result", agent, content["tool_result"], text_of(content.get("tool_name")))
    elif dig(content, "user_message") or dig(content, "user_intervention"):
        yield _Step("context", agent, content.get("system_message"))
        typed = _with_attachments(content.get("user_message") or content["user_intervention"], content)
        yield _Step("context" if agent else "user", agent, typed, "brief" if agent else "")
    elif dig(content, "system_warning"):
        yield _Step("context", agent, content["system_warning"])
    else:
        yield _Step("context", agent, dig(content, "preview") or content)


def _steps_in_reply(agent: int, content: Any) -> Iterator[_Step]:
    text = text_of(content)
    turn = content if isinstance(content, dict) else maybe_json(text[text.find("{") : text.rfind("}") + 1])
    name, arguments = text_of(dig(turn, "tool_name")), dig(turn, "tool_args")
    if not name:  # Agent Zero repairs malformed JSON, so the log may have a call for this
        yield _Step("status", agent, text, "malformed model output")
        return
    yield _Step("thinking", agent, turn.get("thoughts"))
    if name == "response":
        yield _Step("reply", agent, dig(arguments, "text") or dig(arguments, "message"))
    else:
        yield _Step("call", agent, "", name, arguments)


def _history_messages(history: Any) -> Iterator[Record]:
    """The messages and summaries of a history, oldest first."""
    pending = [history.get("current"), *(history.get("topics") or [])[::-1], *(history.get("bulks") or [])[::-1]]
    while pending:
        node = pending.pop()
        if _is_group(node):
            yield from [node] if node.get("summary") else ()
            pending += (node.get("records") or node.get("messages") or [])[::-1]
        elif node:
            yield node


def _merge_steps(logged: List[_Step], remembered: List[_Step]) -> List[_Step]:
    """Match from the end, since it is the start that the log loses. A step with no match goes before the next."""
    places: Dict[Tuple[Any, ...], List[int]] = {}
    for index, step in enumerate(logged):
        places.setdefault(step.mark(), []).append(index)
    before: Dict[int, List[_Step]] = {}
    following: Dict[Any, int] = {}
    for step in reversed(remembered):
        matches, place = places.get(step.mark(), []), following.get(step.agent, len(logged))
        while matches and matches[-1] >= place:
            matches.pop()
        if matches:
            following[step.agent] = matches[-1]
            _complete(logged[matches.pop()], step)
        else:
            step.time = borrowed(logged[place].time) if place < len(logged) else None
            before.setdefault(place, []).append(step)
    runs = ([*before.get(index, [])[::-1], *logged[index : index + 1]] for index in range(len(logged) + 1))
    return [step for run in runs for step in run]


def _complete(logged: _Step, whole: _Step) -> None:
    if whole.text and (_CUT_MARK in logged.text or not logged.text):
        logged.text, logged.has_result = whole.text, True
    if logged.kind == "call" and _CUT_MARK in text_of(logged.arguments):
        logged.arguments = whole.arguments


# A chat: its log, with what only the histories still have put in its place.


def _call_event(session: Session, name: str, call_id: Any, arguments: Any, time: Any) -> Event:
    event = session.call(name, call_id, arguments, time, twin=_call_mark(name, arguments))
    if name == _CODE_TOOL:
        event.action = _RUNTIMES.get(text_of(dig(arguments, "runtime")).strip().lower(), "other")
        event.target = text_of(dig(arguments, "code"))
    elif name == "text_editor":
        event.action = {"read": "read", "write": "write", "patch": "write"}.get(
            text_of(dig(arguments, "action")), "other"
        )
    return event


class _Chat:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._chat = source.json()
        self._logged: List[_Step] = []
        self._remembered: List[_Step] = []
        self._sessions: Dict[int, Session] = {}

    def read(self) -> Events:
        source, chat = self._source, self._chat
        items = dig(chat, "log", "logs") or ()
        main = self._session(0)
        yield from source.each(items, self._on_item, ref="log.logs")
        expect(source, chat, "agents")
        yield from source.each(chat.get("agents") or (), self._on_agent, ref="agents")
        driver = Driver(main)
        for channel, keys in _CHANNELS.items():
            sender = sender_label(*(dig(chat, "data", key) for key in keys))
            yield driver.is_now(channel, sender, main.time) if sender else None
        steps = _merge_steps(self._logged, self._remembered)
        self._mark_greeting(steps, len(items) < _LOG_CAP)
        for step in steps:
            source.ref = step.ref
            yield from self._events(step)

    def _session(self, agent: int) -> Session:
        if agent not in self._sessions:
            chat, source = self._chat, self._source
            chat_id = text_of(chat.get("id")) or (source.parts[-2] if source.stem == "chat" else source.stem)
            project = text_of(dig(chat, "data", "project"))
            session = self._sessions[agent] = Session(source, chat_id, time=chat.get("created_at"))
            session.project = dig(chat, "data", "acp_cwd") or (project and f"/a0/usr/projects/{project}")
            if agent:
                session.id, session.parent = f"{chat_id}/A{agent}", f"{chat_id}/A{agent - 1}" if agent > 1 else chat_id
            else:
                session.title, session.started = chat.get("name"), "scheduled" if chat.get("type") == "task" else ""
        return self._sessions[agent]

    def _on_item(self, item: Record) -> None:
        steps = _steps_in_log(item)
        if steps is None:
            self._source.unknown(item["type"])
            return
        for step in self._kept(steps):
            step.time, step.is_logged = item.get("timestamp"), True
            self._logged.append(step)

    def _on_agent(self, agent: Record) -> Events:
        expect(self._source, agent, "history")
        history = self._source.loads(agent["history"]) if agent.get("history") else {}
        expect(self._source, history, "current")
        return self._source.each(
            _history_messages(history), self._on_message, int(agent.get("number") or 0), ref="history"
        )

    def _on_message(self, agent: int, message: Record) -> None:
        for step in self._kept(_steps_in_history(agent, message)):
            last = self._remembered[-1] if self._remembered else None
            if step.kind == "result" and last and last.kind == "call" and last.agent == agent and not last.has_result:
                last.text, last.has_result = step.text, True
            else:
                self._remembered.append(step)

    def _kept(self, steps: Iterator[_Step]) -> List[_Step]:
        kept = [step for step in steps if step.text.strip() or step.kind in ("call", "result")]
        for step in kept:
            step.ref = self._source.ref
        if kept:
            self._source.used()
        return kept

    @staticmethod
    def _mark_greeting(steps: List[_Step], is_whole: bool) -> None:
        """A chat opens with a canned reply, and canned thoughts, that no model wrote."""
        for step in steps[:2]:
            if step.kind not in ("thinking", "reply") or (step.is_logged and not is_whole):
                return
            step.kind, step.name = "status", "greeting"

    def _events(self, step: _Step) -> Events:
        session, time = self._session(step.agent), step.time
        session.secondary = not step.is_logged and step.kind in ("user", "thinking", "reply", "call", "result")
        if step.kind == "call":
            event = _call_event(session, step.name, step.id, step.arguments, time)
            if step.is_mcp:
                event.action, event.target = "mcp", step.name.replace(".", "/", 1)
            yield event
            if step.has_result:
                yield session.result(event.tool_use_id, step.text, borrowed(time))
        elif step.kind == "result":
            yield session.result(None, step.text, time, name=step.name)
        elif step.kind in ("user", "thinking", "reply"):
            maker: Any = {"user": session.user, "thinking": session.thinking, "reply": session.assistant}[step.kind]
            yield maker(step.text, time, twin=step.text.split("\n[attached: ")[0])
        else:
            action = {"summary": "compaction", "context": "context"}.get(step.kind, "other")
            yield session.system(action, step.text, time, name=step.name, actor="agent" if step.name == "brief" else "")


# What outlives a deleted chat: saved results, and the console log, which names no chat and dates only its start.


def read_results(files: Files) -> Events:
    """Long results are also saved in files, which say something new only when their chat is gone."""

    def on_file(source: Source) -> Events:
        if not source.near("../chat.json"):
            session = Session(source, source.parts[-3])
            yield session.result(None, source.text())
            yield session.trace("its saved results")

    return files.each(on_file)


def _console_sections(source: Source) -> Iterator[List[str]]:
    """Each heading, with the pieces of text that were printed after it."""
    section: List[str] = []
    for line in source.lines():
        for span in _SPAN.finditer(line):
            text = html.unescape(span.group(1).replace("<br>", "\n"))
            if _HEADING.fullmatch(text[:300]):
                yield from [section] if section else ()
                section = [text]
            elif section and len(section) < _LONGEST_SECTION:
                section.append(text)
    yield from [section] if section else ()


def _console_arguments(pieces: List[str]) -> Dict[str, str]:
    pieces, arguments = [piece for piece in pieces if piece], {}
    for label, value in zip(pieces[::2], pieces[1::2]):
        name = _ARGUMENT.fullmatch(label)
        if not name:
            break
        arguments[name.group(1).lower().replace(" ", "_")] = value
    return arguments


def read_console(source: Source) -> Events:
    started = _START_IN_NAME.search(source.name)
    session, time = Session(source), borrowed(started and started.group())

    def on_section(section: List[str]) -> Events:
        heading = _HEADING.fullmatch(section[0][:300])
        is_prompt, verb, name = heading.groups() if heading else (None, None, None)
        if is_prompt and section[1:]:
            yield session.user(section[1][2:] if section[1].startswith("> ") else section[1], time)
        elif verb == "Using tool":
            yield _call_event(session, str(name), None, _console_arguments(section[1:]), time)

    return source.each(_console_sections(source), on_section, ref="sections")


# Schedules and settings.


def read_tasks(source: Source) -> Events:
    def on_task(session: Session, task: Any) -> Events:
        yield schedule(session, task.get("name") or task.get("uuid"), task["prompt"], task, task.get("created_at"))
        if task.get("last_run"):
            chat = Session(source, task.get("context_id") or task.get("uuid"))
            yield chat.trace(source.name, task["last_run"], certain=False)

    return source.each(source.config().get("tasks") or (), on_task, Session(source), ref="tasks")


def _mcp_servers_in(source: Source, stored: Any) -> Events:
    servers = source.loads(stored or {})
    is_wrapped = isinstance(servers, dict) and "mcpServers" in servers
    return mcp_servers(Session(source), servers["mcpServers"] if is_wrapped else servers, "mcp_servers")


def read_settings(source: Source) -> Events:
    settings = source.config()
    for name, value in settings.items():
        if name.endswith("_api_base"):
            yield model_endpoint(Session(source), name, value)
        yield model_endpoint(Session(source), f"{name}.api_base", dig(value, "api_base"))
    yield from _mcp_servers_in(source, settings.get("mcp_servers"))


def _in_state(*names: str) -> Any:
    """Under `usr/`, under the older `tmp/`, or at the top of a volume, which is `usr/` itself."""
    return tuple(top + name for top in ("usr/", "tmp/", "/") for name in names)


PARSER = Parser(
    agent="agent-zero",
    validated="source",
    stores=[
        Store(("chats/*/chat.json", *_in_state("chats/*.json")), lambda source: _Chat(source).read()),
        Group("chats/*/messages/*.txt", read_results, lambda path: path.rsplit("/", 2)[0], secondary=True),
        Store("logs/log_*.html", read_console, rank=2, secondary=True),
        Store(("scheduler/tasks.json", "scheduler/tasks.yaml"), read_tasks),
        Store(_in_state("settings.json", "plugins/_model_config/config.json"), read_settings),
        Store(".a0proj/mcp_servers.json", lambda source: _mcp_servers_in(source, source.json())),
        script_store(("usr/extensions/**/*.py", "usr/agents/*/extensions/**/*.py"), "extension"),
    ],
    tools={
        "input": Tool("shell", "keyboard"),
        "text_editor": Tool("other", "path"),
        "text_editor:read": Tool("read", "path"),
        **dict.fromkeys(("text_editor:write", "text_editor:patch"), Tool("write", "path")),
        "document_query": Tool("read", "document"),
        "vision_load": Tool("read", "paths"),
        "memory_load": Tool("search", "query"),
        **dict.fromkeys(("search_engine", "knowledge_tool"), Tool("web", ("query", "question"))),
        **dict.fromkeys(("browser_agent", "browser", "webpage_content_tool"), Tool("web", ("url", "message"))),
        "call_subordinate": Tool("subagent", "message"),
        "a2a_chat": Tool("subagent", "agent_url"),
    },
    mcp_names=r"([^.:]+)\.(.+)",
    skips=("chats/*/backups/**", "usr/workdir/**", "usr/uploads/**", "usr/projects/**"),
)
