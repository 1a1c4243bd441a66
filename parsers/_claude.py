"""The transcript and the settings of Claude Code, which Claude Desktop also writes.

A transcript has one record a line, each with its session and time. It shows what was asked, called and returned. Much
of what it stores in the user's role was written by the program, and an exit code is there only when it is not zero.
"""

import itertools
import re
from typing import Any, Callable, Dict, Iterable, List, Mapping, Optional, Set, Tuple

from . import _claude_files, _settings
from ._audit import ChainAudit
from ._content import between, dig, maybe_json, required_text, text_of, to_json
from ._contract import IGNORE, Event, Events, Held, Session, Source, Tool, Unreadable
from ._edits import writes
from ._file_history import backups
from ._speakers import Answers, quoted_answers, unknown_block, words_after
from ._transcripts import Chain, saved_output

Record = Dict[str, Any]
Verdict = Tuple[str, Optional[int], str]  # a result's outcome, exit code and approval

# Tools
TOOLS = {
    **dict.fromkeys(("Bash", "PowerShell"), Tool("shell", "command")),
    "Monitor": Tool("shell", "command"),
    "REPL": Tool("code", "code"),
    "Workflow": Tool("code", ("script", "scriptPath", "name")),
    **dict.fromkeys(("Read", "View"), Tool("read", "file_path", returns=_claude_files.READ)),
    "NotebookRead": Tool("read", "notebook_path"),
    **dict.fromkeys(("Write", "Replace"), Tool("write", "file_path", writes("content"))),
    **dict.fromkeys(("Edit", "MultiEdit"), Tool("write", "file_path", _claude_files.replacing)),
    "NotebookEdit": Tool("write", "notebook_path"),
    **dict.fromkeys(("Glob", "Grep", "GlobTool", "GrepTool"), Tool("search", ("path", "pattern"))),
    "LS": Tool("search", "path"),
    "LSP": Tool("search", "filePath"),
    **dict.fromkeys(("WebFetch", "web_fetch", "webReader"), Tool("web", "url")),
    **dict.fromkeys(("WebSearch", "web_search", "web_search_prime"), Tool("web", ("query", "search_query"))),
    "Artifact": Tool("other", ("url", "file_path")),
    **dict.fromkeys(("Agent", "Task"), Tool("subagent", ("subagent_type", "description"))),
    "SendMessage": Tool("other", ("to", "recipient")),
    "Skill": Tool("other", ("skill", "command")),
    "SlashCommand": Tool("other", "command"),
    **dict.fromkeys(("CronCreate", "ScheduleWakeup"), Tool("other", "prompt")),
    "SendUserFile": Tool("other", "files"),
    "AskUserQuestion": Tool("other", lambda arguments: [asked["question"] for asked in arguments["questions"]]),
    "ListMcpResourcesTool": Tool("mcp", "server"),
    "ReadMcpResourceTool": Tool("mcp", lambda arguments: f"{arguments['server']}/{arguments['uri']}"),
}
_FILE_TOOLS = ("Read", "View", "Write", "Replace", "Edit", "MultiEdit")
_APPROVALS = {
    "bypassPermissions": "off",
    "acceptEdits": "partial",
    "auto": "partial",
    "default": "on",
    "plan": "on",
    "dontAsk": "on",  # what would be asked is refused
    "fullAccess": "off",  # OpenClaude's
    "bypass_permissions": "off",  # Qoder's, like the next three
    "yolo": "off",
    "accept_edits": "partial",
    "dont_ask": "on",
}
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_MEANINGS_OF_EXIT_1 = ("No matches found", "Files differ", "Condition is false", "Some directories were inaccessible")
_RULE_DENIALS = ("permission-rule", "automode-blocked", "automode-unavailable", "automode-parsing-error")
_MARKS_REFUSALS_SINCE = [2, 1, 328]
_REFUSED_BY_PERSON = re.compile(r"The user doesn't want to (?:proceed|take this action)|User rejected tool use")
_REFUSED_BY_RULE = re.compile(
    r"(?:<tool_use_error>)?(?:Permission (?:to use|to read|for this) .{0,4000}?denied"
    r"|(?:Open)?Claude requested permissions to|This command requires approval|This call was denied"
    r"|This Bash command contains multiple operations|PreToolUse:\S{1,200} hook (?:blocking )?error"
    r"|\S{1,200} operation blocked by hook"
    r"|(?:\S{1,40} (?:in|targeting)|Output redirection to) '.{1,1000}?' was blocked)",
    re.DOTALL,
)
_RESULT_FIELDS = frozenset(("type", "tool_use_id", "content", "is_error", "cache_control"))
_ANSWERS = Answers(
    refusal=words_after(
        r"(?:The user doesn't want to|Permission for this tool use was denied).{0,400}?"
        r"(?:the user said|following reason for the rejection):",
        r"\n\nNote: The user's next message may contain.*|\n\n<system-reminder>.*",
    ),
    questions={"AskUserQuestion": quoted_answers},
)

# Records in the user's role
_ENTRYPOINTS = (
    ("sdk", "headless"),
    ("mcp", "headless"),
    ("claude-code-github-action", "headless"),
    ("remote", "remote"),
    ("claude-in-", "remote"),
    ("claude_in_", "remote"),
    ("cli", "interactive"),
    ("claude-vscode", "interactive"),
    ("claude-desktop", "interactive"),
    ("local-agent", "interactive"),
)
_ACTORS = {"interactive": "person", "remote": "person", "headless": "program"}
_PEOPLE = ("human", "person", "composer", "suggestion", "voice-call", "remote")
_PROGRAMS = ("task-notification", "auto-continuation", "observer-activity", "plugin")
_AGENTS = ("peer", "coordinator")
_SPOKEN_BLOCKS = ("text", "image", "document")
_FROM_AGENT = re.compile(
    r"\s*(?:Another Claude session sent a message[^\n]{0,60}\n\s*)?<(teammate-message|cross-session-message)\b[^>]*>"
)
_CHANNEL = re.compile(r'<channel((?: [\w-]{1,60}="[^"]{0,1000}"){1,40})>')
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_NOTICE_TAIL = re.compile(r"\s*(?:Read the output file to retrieve the \w+|Full transcript available at)[:.][^\n]*")
_INJECTED = re.compile(
    r"\s*<(system-reminder|ide_[a-z_]{1,30}|task-notification|bash-notification|agent-notification|teammate-message"
    r"|cross-session-message|local-command-caveat|user-prompt-submit-hook|session-start-hook|uploaded_files|tick)"
    r"(?: [^>]{0,500})?>"
)
_NOT_TYPED = ("[Request interrupted by user", "Caveat: The messages below were generated")
_SUMMARY_OPENING = "This session is being continued from a previous conversation"
_SLASH_COMMAND = re.compile(r"/[\w:.-]{1,100}(?:\s|$)")
_EXIT_WORDS = ("exit", "quit", ":q", ":q!", ":wq", ":wq!")
_STYLE = re.compile(r"\x1b\[[0-9;]{0,20}m")
_HOOK_NOTICE = re.compile(
    r"([A-Z][A-Za-z]{1,30})(?::\S{1,200})? \[(.{1,10000}?)\] (?:completed|failed|cancelled)", re.DOTALL
)

# The program's own boilerplate. Any other attachment is kept, since it can carry outside content that steers the model.
_BOILERPLATE_ATTACHMENTS = frozenset(
    """
    agent_listing_delta already_read_file attention_budget auto_mode auto_mode_exit batching_reminder
    batching_reminder_sent budget_usd command_permissions compaction_reminder context_efficiency context_sections
    credential_org date date_change deferred_tools_delta deferred_tools_record elapsed_time_reminder environment
    language model output_style output_token_usage plan_mode plan_mode_exit plan_mode_reentry prefix_delta
    prompt_render_point prompt_snapshot remote_session_change sandbox_instructions secondary_reminder
    secondary_reminder_sent session_context silent_turn_reminder skill_listing task_reminder thinking_drop
    thinking_stripped thread_state todo_reminder token_usage tool_offer_record total_tokens_reminder ultrathink_effort
    """.split()  # noqa: SIM905
)
_QUIET_SUBTYPES = frozenset(
    """
    agents_killed api_error api_metrics api_retry file_snapshot memory_recall memory_saved microcompact_boundary
    rewind_stand_in session_metadata shell_cwd start_folder status thinking thinking_tokens turn_duration
    """.split()  # noqa: SIM905
)

# Forks
_LONGEST_HEAD = 1000

# The transcript
SIGNATURE = (b'{"parentUuid":', b'{"type":"permission-mode"')
_SAVED_OUTPUT = re.compile(r"[/\\]([\w-]{1,100}[/\\]tool-results[/\\][\w.-]{1,200})")
_BOOKKEEPING = """
    agent-color agent-name agent-setting api-request api-request-blob api-request-resumed api-request-shape
    artifact-autoreact-ledger artifact-comment-monitor atis-latch attribution-snapshot content-replacement continued-in
    cost-state data-flow-incomplete data-flow-records derived-from dev-mods ended-by-model
    fork-context-ref frame-link history-suppression isolation-latch last-prompt memory-mode mode
    observer-ref placement relocated repl-mode resume-head-vouch session-owner summary tag tools-used
    worktree-state
""".split()  # noqa: SIM905

# Settings whose value is a command that the program runs by itself.
_COMMAND_SETTINGS = (
    "statusLine",
    "fileSuggestion",
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "otelHeadersHelper",
)
_ENDPOINT_VARIABLES = (
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_BEDROCK_BASE_URL",
    "ANTHROPIC_VERTEX_BASE_URL",
    "ANTHROPIC_FOUNDRY_BASE_URL",
)


# Tools, and how a call ended


def approval_of(mode: Any) -> str:
    return _APPROVALS.get(mode, "") if isinstance(mode, str) else ""


def _judge_result(record: Dict[str, Any], block: Dict[str, Any], text: str) -> Verdict:
    """An exit code is stored only when it is not zero."""
    decision = record.get("permissionDecision")
    approval = ""
    if isinstance(decision, dict) and decision.get("source"):
        approval = "person" if str(decision["source"]).startswith("user") else "rule"
    detail = record.get("toolUseResult")
    if block.get("is_error", isinstance(detail, str) and detail.startswith(("Error: ", "User rejected"))):
        exit_code = _EXIT_CODE.match(text)
        if exit_code:
            return "error", int(exit_code.group(1)), approval
        if _was_stopped(record):
            return "error", None, approval
        if _REFUSED_BY_PERSON.match(text):
            return "denied", None, approval or "person"
        refused = dig(decision, "decision") == "reject" or _REFUSED_BY_RULE.match(text)
        refused = refused or record.get("toolDenialKind") in _RULE_DENIALS
        return "denied" if refused else "error", None, approval
    if type(detail) is dict:
        if detail.get("interrupted"):
            return "error", None, approval
        if detail.get("returnCodeInterpretation") in _MEANINGS_OF_EXIT_1:
            return "error", 1, approval
        # Started, not finished; or another non-zero exit that the program chose not to call an error.
        if detail.get("backgroundTaskId") or detail.get("isAsync") or detail.get("returnCodeInterpretation"):
            return "", None, approval
    # Success has no mark of its own, so a field that is new here may be the mark of a failure.
    return "ok" if _RESULT_FIELDS.issuperset(block) else "", None, approval


def _was_stopped(record: Dict[str, Any]) -> bool:
    """Escape during a call leaves the same words as a refusal. Only later releases mark which of the two it was."""
    if record.get("toolDenialAfterRun"):
        return True
    if record.get("toolDenialKind") != "user-rejected" or record.get("toolDenialBeforeRun"):
        return False
    release = [int(number) for number in re.findall(r"\d{1,9}", str(record.get("version")))]
    return release >= _MARKS_REFUSALS_SINCE and dig(record, "permissionDecision", "decision") != "reject"


# Records in the user's role


def _how_started(entrypoint: Any) -> str:
    return next((how for prefix, how in _ENTRYPOINTS if str(entrypoint).startswith(prefix)), "")


def _prompt_actor(record: Dict[str, Any]) -> Optional[str]:
    """Who gave a prompt. Each record says, since a session that a person began can be continued by a script."""
    origin = dig(record, "origin", "kind")
    if origin in _PEOPLE or record.get("promptSource") == "typed":
        return "person"
    return "" if origin else _ACTORS.get(_how_started(record.get("entrypoint")))


def _is_injected(text: str) -> bool:
    return bool(_INJECTED.match(text))


def typed_line(session: Session, text: str, time: Any, key: Any = None) -> Optional[Event]:
    """A line as it was typed, which is how the histories keep it: a prompt, a `!` command or a `/` command."""
    if text.startswith("!") and text[1:].strip():
        return _own_command(session, text[1:].strip(), time, key)
    if _SLASH_COMMAND.match(text) or text.strip() in _EXIT_WORDS:
        return _slash_command(session, text, time, key, "person")
    return session.user(text, time, key=key, actor="person")


def _user_events(session: Session, record: Dict[str, Any], content: Any, time: Any, key: Any) -> Events:
    """The events in a user record's content, less its tool results."""
    blocks = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and block["type"] not in _SPOKEN_BLOCKS:
            yield unknown_block(session, block["type"], block, time, key)
        else:
            blocks.append(block)
    text, origin = text_of(blocks), dig(record, "origin", "kind")
    if record.get("isCompactSummary") or text.startswith(_SUMMARY_OPENING):
        yield session.system("compaction", text, time, key=key)
    elif origin in _AGENTS or (origin not in _PEOPLE and _FROM_AGENT.match(text) and not _is_injected(text)):
        yield _agent_message(session, text, time, key)
    elif origin == "channel" or (record.get("isMeta") and _CHANNEL.match(text)):
        yield _channel_order(session, text, time, key)
    elif record.get("isSidechain") and not _is_injected(text):
        yield session.system("context", text, time, key=key, actor="agent", name="brief")
    elif text.startswith(("<command-", "<local-command-std", "<bash-std", "<bash-input>", "<user-memory-input>")):
        yield _command_echo(session, record, text, time, key)
    elif _is_from_the_program(record) or text.startswith(_NOT_TYPED) or _is_task_note(text):
        yield session.system("context", text, time, key=key)
    else:
        yield from _prompt(session, record, blocks, time, key)


def _agent_message(session: Session, text: str, time: Any, key: Any) -> Optional[Event]:
    return session.system("context", text, time, key=key, twin=_unwrapped(text), actor="agent")


def _unwrapped(text: str) -> str:
    """Another agent's message without its wrapping, which differs between the queue and the delivery."""
    opening = _FROM_AGENT.match(text)
    return (text[opening.end() :].partition(f"</{opening[1]}>")[0] if opening else text).strip()


def _channel_order(session: Session, text: str, time: Any, key: Any) -> Optional[Event]:
    """The tag stays in the text, since each message names its own sender. One with no sender may be a webhook's."""
    tag = _CHANNEL.search(text)
    facts = dict(_ATTRIBUTE.findall(tag[1])) if tag else {}
    sender = facts.get("user") or facts.get("sender") or facts.get("user_id")
    session.channel, session.sender = _listing(session.channel, facts.get("source")), _listing(session.sender, sender)
    return session.user(text, time, key=key, actor="person" if sender else "")


def _listing(names: str, name: Optional[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, (*names.split(", "), name))))


def _is_task_note(text: str) -> bool:
    """The program queues a note of each background task, as if it were a prompt."""
    note = maybe_json(text)
    return isinstance(note, dict) and {"task_id", "task_type"} <= note.keys()


def _is_from_the_program(record: Dict[str, Any]) -> bool:
    if record.get("isMeta") or record.get("isSynthetic") or record.get("promptSource") == "system":
        return True
    return dig(record, "origin", "kind") in _PROGRAMS


def _prompt(session: Session, record: Dict[str, Any], blocks: List[Any], time: Any, key: Any) -> Events:
    """One prompt, and a row for each stretch of context that the program put beside it."""
    own, words, actor = [], [], _prompt_actor(record)
    for block in blocks:
        is_text = isinstance(block, str) or block["type"] == "text"
        injected, text = _split_injected(text_of(block)) if is_text else ([], text_of(block))
        for part in injected:
            is_agents = _FROM_AGENT.match(part)
            yield (
                _agent_message(session, part, time, key)
                if is_agents
                else session.system("context", part, time, key=key)
            )
        if text and injected and injected[-1].endswith(("-notification>", "-message>")):
            actor = ""  # a prompt that was queued behind the notice, or a new ending of the notice itself
        own.append(text)
        if is_text:
            words.append(text)
    # The histories keep the words only, without the images.
    twin = "\n".join(words).strip() or None
    yield session.user("\n".join(filter(None, own)), time, key=key, twin=twin, actor=actor)


def _split_injected(text: str) -> Tuple[List[str], str]:
    """The injected elements that a text opens with, and the rest."""
    parts: List[str] = []
    position = 0
    while True:
        tail = _NOTICE_TAIL.match(text, position) if parts else None
        if tail:
            parts.append(tail.group().strip())
            position = tail.end()
        opening = _INJECTED.match(text, position)
        closing = f"</{opening.group(1)}>" if opening else ""
        end = text.find(closing, position) if opening else -1
        if end < 0:
            return parts, text[position:].lstrip() if parts else text
        parts.append(text[position : end + len(closing)].strip())
        position = end + len(closing)


def _command_echo(session: Session, record: Dict[str, Any], text: str, time: Any, key: Any) -> Optional[Event]:
    """The record of a `!`, `/` or `#` command, or of its output."""
    if text.startswith("<bash-input>"):
        return _own_command(session, (between(text, "bash-input") or "").strip(), time, key)
    if text.startswith("<bash-std"):
        output = "\n".join(filter(None, (between(text, "bash-stdout"), between(text, "bash-stderr"))))
        call_id = session.last_call if session.tool_of(session.last_call) == "!" else ""
        return session.result(call_id, output, time, key=key, actor="person", name="!")
    if text.startswith("<user-memory-input>"):
        note = between(text, "user-memory-input") or ""
        return session.user(note, time, key=key, twin="#" + note, actor="person")
    name = between(text, "command-name")
    if name is None:
        return session.system("other", text, time, key=key, name="command output")
    line = f"/{name.strip().lstrip('/')} {between(text, 'command-args') or ''}".strip()
    return _slash_command(session, line, time, key, _prompt_actor(record) or "")


def _own_command(session: Session, command: str, time: Any, key: Any) -> Event:
    call_id = f"derived-{key}" if isinstance(key, str) else None
    return session.call(
        "!", call_id, command, time, key=key, twin="!" + command, actor="person", action="shell", target=command
    )


def _slash_command(session: Session, line: str, time: Any, key: Any, who: str) -> Optional[Event]:
    return session.system("slash_command", line, time, key=key, twin=line, actor=who, target=line.split()[0])


# What the program added: `attachment` and `system` records


def _attachment_events(session: Session, record: Dict[str, Any], time: Any) -> Events:
    body, key = record["attachment"], record.get("uuid")
    kind = body["type"]
    if kind == "queued_command":
        from_program = body.get("commandMode") == "task-notification" or body.get("isMeta")
        sender = {**record, "origin": body.get("origin"), "isMeta": from_program}
        yield from _user_events(session, sender, body["prompt"], time, key)
    elif kind == "instructions":
        for file in body["files"]:
            yield _attached(session, body, file.get("content"), file["path"], time, key)
    elif kind.startswith("hook_") and (body.get("command") or dig(body, "blockingError", "command")):
        command = body.get("command") or body["blockingError"]["command"]
        trigger = body.get("hookEvent")
        yield session.system("hook", to_json(body), time, key=key, actor="program", target=command, name=trigger)
    elif kind not in _BOILERPLATE_ATTACHMENTS:
        content = body.get("content")
        content = dig(content, "file", "content") or dig(content, "content") or content or body.get("snippet")
        path = body.get("filename") or body.get("path") or body.get("uri")
        yield _attached(session, body, text_of(content) or to_json(body), path, time, key)


def _attached(session: Session, body: Record, text: Any, path: Any, time: Any, key: Any) -> Optional[Event]:
    event = session.system("context", text, time, key=key, target=path, name=body["type"])
    if event and session.wants_edits:
        event.edits = _claude_files.in_attachment(body, path)
    return event


def _system_events(session: Session, record: Dict[str, Any], time: Any) -> Events:
    subtype, content, key = record.get("subtype"), record.get("content"), record.get("uuid")
    if subtype == "local_command":
        yield from _user_events(session, record, content, time, key)
    elif subtype == "compact_boundary":
        yield session.system("compaction", content or to_json(record.get("compactMetadata")), time, key=key)
    elif subtype == "scheduled_task_fire":
        yield session.system("schedule", content, time, key=key, actor="program", target=record.get("prompt"))
    elif subtype == "stop_hook_summary":
        for hook in record.get("hookInfos") or ():
            command = hook.get("command")
            yield session.system("hook", to_json(hook), time, key=key, actor="program", target=command, name="Stop")
    elif subtype in _QUIET_SUBTYPES:
        return
    elif content:
        hook = _HOOK_NOTICE.match(_STYLE.sub("", text_of(content)))  # how 1.x tells of a hook's run
        if hook:
            yield session.system("hook", content, time, key=key, actor="program", target=hook[2], name=hook[1])
        else:
            yield session.system("other", content, time, key=key, name=subtype)
    else:
        session.current_source.unknown(f"system:{subtype}")


# Forks. `--fork-session` copies records with their ids and times, and does not mark them. But the head of the file
# already knows the fork's own first prompt: a headless run queues it there, and an interactive one lists a snapshot for
# every prompt up to it.


class _Inheritance:
    def __init__(self) -> None:
        self.first_id: Any = None
        self.writer: Any = None  # the session that the last copied reply names; after /clear it is an earlier one
        self.has_replies = False
        self.is_over = False  # no later record can be a copy, or name the parent
        self._queued_at = ""
        self._snapshots = 0
        self._own_from: Any = None

    def note_head(self, record: Record) -> None:
        if self.first_id:
            return
        if record.get("type") == "file-history-snapshot":
            self._snapshots += 1
            self._own_from = record.get("messageId") if self._snapshots > 1 else None
        elif record.get("operation") == "enqueue":
            self._queued_at = self._queued_at or text_of(record.get("timestamp"))

    def predates_run(self, record: Record) -> bool:
        return "" < text_of(record.get("timestamp")) < self._queued_at if self._queued_at else False

    def is_copy(self, record: Record) -> bool:
        """To be asked of each conversation record, in order."""
        self.first_id = self.first_id or record.get("uuid")
        if not (self._own_from or self._queued_at):
            self.is_over = bool(self.first_id) and not self.has_replies
            return False
        if record.get("uuid") == self._own_from:
            self._own_from = None
        if not (self._own_from or self.predates_run(record)):
            self._queued_at = ""
            return False
        if record["type"] == "assistant":
            self.has_replies, self.writer = True, record.get("session_id")
        return True

    def parent(self, source: Source) -> str:
        """Of the transcripts that start with the same record, the one that the copies name, or else the original."""
        self.has_replies = False
        beside = (other for other in source.find("*.jsonl") if other.parts[:-1] == source.parts[:-1])
        kin = {other.stem: _starts_with_copy(other, self.first_id) for other in beside if other is not source}
        if kin.get(text_of(self.writer)) is not None:
            return text_of(self.writer)
        originals = [name for name, is_copy in kin.items() if is_copy is False]
        return originals[0] if len(originals) == 1 else ""


def _starts_with_copy(source: Source, first_id: Any) -> Optional[bool]:
    """None unless the first conversation record has this id."""
    inheritance = _Inheritance()
    try:
        for record in itertools.islice(source.peek().jsonl(), _LONGEST_HEAD):
            if "uuid" in record and "type" in record:
                return (inheritance.is_copy(record) or "forkedFrom" in record) if record["uuid"] == first_id else None
            inheritance.note_head(record)
    except (OSError, Unreadable):  # reported where that file itself is read
        pass
    return None


# The transcript


def is_claude_record(record: Record) -> bool:
    has_place = "uuid" in record and "isSidechain" in record and "parts" not in (record.get("message") or ())
    return "sessionId" in record and (has_place or "permissionMode" in record)


class Transcript:
    """Reads one file. `session_id` and `project`, if given, replace what its records say."""

    def __init__(self, source: Source, session_id: str = "", project: str = "", started: str = "") -> None:
        self.source = source
        self._fixed = (session_id, project, started)
        self._sessions: Dict[Any, Session] = {}
        self._sidechains: Dict[Any, Any] = {}
        self._directories: Dict[int, Any] = {}
        self._queue: List[Tuple[str, Held]] = []
        self._started: Dict[Any, Held] = {}  # calls that began, and whose own record has not come yet
        self._mirrors: Dict[Any, Session] = {}
        self._told: Set[Any] = set()  # what is written again and again, and gets one row for each session
        self._backups: Set[str] = set()
        self._chain = Chain(source)
        self._inheritance = _Inheritance()

    def read(self, records: Optional[Iterable[Any]] = None, added: Optional[Dict[str, Any]] = None) -> Events:
        """Another writer of this format gives its `records` adapted, and handlers for the types it `added`."""
        source = self.source
        audit = ChainAudit(source)
        handlers = {**_HANDLERS, **(added or {})}
        yield from source.each(audit.watching(source.jsonl() if records is None else records), handlers, self)
        yield from source.each([held for _, held in self._queue], Transcript._never_delivered, self)
        yield from source.each(self._started.values(), Transcript._only_started, self)
        if not source.recovered:
            yield from self._chain.breaks()
            yield from audit.signs(self._sessions.values(), self.session_of)

    def session_of(self, record: Record) -> Session:
        own = self._fixed[0] or record.get("sessionId") or self.source.stem
        parent = ""
        if record.get("isSidechain"):
            parent, own = own, record.get("agentId") or self._sidechain_of(record)
        session = self._sessions.get(own)
        if session is None:
            session = self._sessions[own] = Session(self.source, own, parent=parent, project=self._fixed[1])
            session.started = "" if parent else self._fixed[2]
        return session

    def _sidechain_of(self, record: Record) -> Any:
        """Old releases put subagents in the parent's file, with no id. Each is named after its first record."""
        root = self._sidechains.pop(record.get("parentUuid"), None) or record["uuid"]
        self._sidechains[record["uuid"]] = root
        return root

    def _enter(self, record: Record) -> Tuple[Session, Optional[Event]]:
        """The session of a conversation record, brought up to date, and a row if its working directory moved."""
        session = self.session_of(record)
        self._chain.add(session, record)
        session.branch = record.get("gitBranch") or session.branch
        session.ran_version(record.get("version"))
        session.rank = self.source.rank + (1 if self._is_copy(session, record) else 0)
        if not session.started and not record.get("isSidechain") and "entrypoint" in record:
            session.started = _how_started(record["entrypoint"])
        directory = record.get("cwd")
        if directory == self._directories.get(id(session)) or not isinstance(directory, str):
            return session, None
        return session, self._moved(session, record, directory)

    def _is_copy(self, session: Session, record: Record) -> bool:
        """Whether a fork took the record over from its parent, which keeps the event if it is still there."""
        inheritance = self._inheritance
        if "forkedFrom" in record:
            session.parent = session.parent or record["forkedFrom"]["sessionId"]
            return True
        if inheritance.is_over or not self.source.name:  # carved records lack the start of their file
            return False
        if inheritance.is_copy(record):
            if inheritance.predates_run(record):
                record.pop("entrypoint", None)  # the fork replaced the parent's value with its own
            return True
        if inheritance.has_replies and not self._fixed[0]:
            session.parent = session.parent or inheritance.parent(self.source)
        return False

    def _moved(self, session: Session, record: Record, directory: str) -> Optional[Event]:
        before, self._directories[id(session)] = self._directories.get(id(session)), directory
        if not self._fixed[1] and not _is_within(directory, session.project):
            session.project = directory
        if before is None or directory.lower() == before.lower():
            return None
        text, time = f"working directory: {directory}", record.get("timestamp")
        return session.system("session", text, time, key=record.get("uuid"), target=directory, name="cwd")

    def on_user(self, record: Record) -> Events:
        session, moved = self._enter(record)
        time, key, content = record.get("timestamp"), record.get("uuid"), record["message"]["content"]
        if moved:
            yield moved
        if "permissionMode" in record and session.rank == self.source.rank:
            yield session.permission(record["permissionMode"], approval_of(record["permissionMode"]), time, key=key)
        if isinstance(content, str):
            yield from self._noting_delivery(_user_events(session, record, content, time, key))
            return
        rest = [block for block in content if block["type"] != "tool_result"]
        for block in content:
            if block["type"] == "tool_result":
                yield from self._result(session, record, block, time, key)
        if rest:
            yield from self._noting_delivery(_user_events(session, record, rest, time, key))

    def _result(self, session: Session, record: Record, block: Record, time: Any, key: Any) -> Events:
        call_id, text = block["tool_use_id"], text_of(block.get("content"))
        if call_id in self._started:
            yield from self.source.each([self._started.pop(call_id)], Transcript._only_started, self)
        for field in sorted(block.keys() - _RESULT_FIELDS):
            self.source.unknown(f"tool_result.{field}")
        outcome, exit_code, approval = self.judge(session.tool_of(call_id), record, block, text)
        if text.startswith("<persisted-output>"):
            text += saved_output(self.source, text, _SAVED_OUTPUT)
        key = key and (key, call_id)
        result = session.result(call_id, text, time, key=key, outcome=outcome, exit_code=exit_code, approval=approval)
        if session.wants_edits and result.tool_name in _FILE_TOOLS:
            result.edits = _claude_files.in_result(record.get("toolUseResult")) or result.edits
        yield from _ANSWERS.with_words(result)

    def judge(self, tool: str, record: Record, block: Record, text: str) -> Verdict:
        """A relative that records a call's end in its own way overrides this."""
        return _judge_result(record, block, text)

    def on_assistant(self, record: Record) -> Events:
        session, moved = self._enter(record)
        time, key, message = record.get("timestamp"), record.get("uuid"), record["message"]
        content, model = message["content"], message.get("model")
        if moved:
            yield moved
        if model == "<synthetic>":  # the program's own words, such as an API error
            yield session.system("other", content, time, key=key)
            return
        session.model = model or session.model
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            kind = block["type"]
            if kind in ("tool_use", "server_tool_use", "mcp_tool_use"):
                yield self._call(session, block, time, key)
            elif kind == "text":
                yield session.assistant(required_text(block["text"]), time, key=key)
            elif kind in ("thinking", "redacted_thinking"):
                yield session.thinking(block.get("thinking"), time, key=key)
            elif kind.endswith("tool_result"):
                failed = block.get("is_error") or text_of(dig(block, "content", "type")).endswith("_error")
                outcome = "error" if failed else ""
                yield session.result(block.get("tool_use_id"), block.get("content"), time, key=key, outcome=outcome)
            else:
                self.source.unknown(f"block:{kind}")

    def _call(self, session: Session, block: Record, time: Any, key: Any) -> Event:
        call_id = block.get("id")
        if self._started.pop(call_id, None):
            self.source.ignore()
        twin = call_id if session.parent else None  # a subagent's calls have copies in its parent's file
        return session.call(block["name"], call_id, block.get("input"), time, key=key and (key, call_id), twin=twin)

    def on_call_started(self, record: Record) -> None:
        """It is written ahead of the call's own record, which a crash or a kill can then prevent."""
        call_id = record["toolUseId"]
        if call_id not in self._started and not any(one.tool_of(call_id) for one in self._sessions.values()):
            self._started[call_id] = self.source.hold(record)

    def _only_started(self, record: Record) -> Events:
        is_subagent = self.source.name.startswith("agent-")
        marks = {"isSidechain": True, "agentId": self.source.stem[len("agent-") :]} if is_subagent else {}
        session, call_id, time = self.session_of({**marks, **record}), record["toolUseId"], record.get("timestamp")
        rank, session.rank = session.rank, self.source.rank + (0 if is_subagent else 1)
        event = session.call(record["name"], call_id, record.get("input"), time, key=(time, call_id), twin=call_id)
        session.rank = rank
        yield event

    def on_route(self, record: Record) -> Events:
        session, route = self.session_of(record), {name: record.get(name) for name in ("provider", "credential")}
        text = f"model requests were routed by {to_json(route)}"
        if self._is_news(session, text):
            yield session.system("session", text, key=(session.id, text), target=record["provider"], name="route")

    def _is_news(self, session: Session, fact: Any) -> bool:
        is_new = (session.id, fact) not in self._told
        self._told.add((session.id, fact))
        return is_new

    def on_attachment(self, record: Record) -> Events:
        session, moved = self._enter(record)
        yield moved
        yield from self._noting_delivery(_attachment_events(session, record, record.get("timestamp")))

    def on_system(self, record: Record) -> Events:
        session, moved = self._enter(record)
        yield moved
        yield from self._noting_delivery(_system_events(session, record, record.get("timestamp")))

    def on_progress(self, record: Record) -> Events:
        session, kind = self.session_of(record), dig(record, "data", "type")
        self._chain.add(session, {"uuid": record.get("uuid")})
        if kind == "hook_progress":
            session.project = session.project or record.get("cwd")
            yield self._hook_run(session, record, record["data"])
        elif kind in ("agent_progress", "skill_progress"):
            yield from self._mirrored(session, record, record["data"])

    def _hook_run(self, session: Session, record: Record, run: Record) -> Optional[Event]:
        command, trigger = run.get("command"), run.get("hookEvent")
        if command in (None, "callback") or not self._is_news(session, (trigger, command)):
            return None  # a callback is the program's own code
        text, time, key = f"first run in this session: {to_json(run)}", record.get("timestamp"), record.get("uuid")
        return session.system("hook", text, time, key=key, actor="program", target=command, name=trigger)

    def _mirrored(self, parent: Session, record: Record, progress: Record) -> Events:
        """A subagent's calls and results as its parent saw them. They give way to those in its own file."""
        own, step = progress.get("agentId") or record["parentToolUseID"], progress.get("message") or {}
        if own not in self._mirrors:
            self._mirrors[own] = Session(self.source, own, parent=parent.id, project=parent.project)
            self._mirrors[own].rank += 1
            self._mirrors[own].secondary = True
        session, time = self._mirrors[own], dig(step, "timestamp") or record.get("timestamp")
        session.model = dig(step, "message", "model") or session.model
        for block in dig(step, "message", "content") or ():
            if dig(block, "type") == "tool_use":
                yield self._call(session, block, time, ("mirror", own))
            elif dig(block, "type") == "tool_result":
                yield from self._result(session, step, block, time, ("mirror", own))

    def on_snapshot(self, record: Record) -> Events:
        self._inheritance.note_head(record)
        return self.on_backup(record)

    def on_backup(self, record: Record) -> Events:
        session = self.session_of(record)
        if session.wants_contents:
            listed = dig(record, "snapshot", "trackedFileBackups") or {record.get("trackingPath"): record.get("backup")}
            yield from backups(session, "../../file-history", listed, self._backups)

    def on_mode(self, record: Record) -> Events:
        mode = record["permissionMode"]
        yield self.session_of(record).permission(mode, approval_of(mode))

    def on_title(self, record: Record) -> None:
        session = self.session_of(record)
        session.title = record.get("customTitle") or session.title or record.get("aiTitle")

    def on_link(self, record: Record) -> Events:
        """A pull request that the session opened, or the remote-control session that can drive it."""
        link = record.get("prUrl") or record.get("bridgeSessionId")
        session, kind = self.session_of(record), record["type"]
        if link:
            yield session.system(
                "session", f"{kind}: {link}", record.get("timestamp"), key=(session.id, link), name=kind
            )

    # A prompt typed while the agent works is queued. If no later record delivers it, the queue has the only copy.

    def on_queue(self, record: Record) -> Events:
        self._inheritance.note_head(record)
        text = text_of(record.get("content")).strip()
        if record["operation"] == "enqueue" and text and (_FROM_AGENT.match(text) or not _is_injected(text)):
            self._queue.append((_unwrapped(text), self.source.hold(record)))
        elif record["operation"] == "popAll" and self._deliver(text):
            time = record.get("timestamp")
            yield self.session_of(record).system("other", text, time, twin=text, actor="person", name="never sent")

    def _noting_delivery(self, events: Events) -> Events:
        for event in events:
            if event and self._queue:
                self._deliver(event.twin or event.text)
            yield event

    def _deliver(self, text: str) -> bool:
        """Take from the queue what `text` delivers: one prompt, or several joined by newlines."""
        rest, waiting = f"\n{text.strip()}\n", []
        for queued, held in self._queue[-100:]:
            form = next((form for form in (f"\n{queued}\n", f"\n!{queued}\n") if form in rest), None)
            if form:
                rest = rest.replace(form, "\n", 1)
                self.source.ignore()
            else:
                waiting.append((queued, held))
        delivered = len(waiting) < len(self._queue[-100:])
        self._queue[-100:] = waiting
        return delivered

    def _never_delivered(self, record: Record) -> Events:
        session, time = self.session_of(record), record.get("timestamp")
        text, key = text_of(record["content"]), time and ("queued", time)
        # Another file may repeat a session's queue without its conversation. The session's own then has the delivery.
        is_elsewhere = not self._inheritance.first_id or record.get("sessionId") not in (None, self.source.stem)
        session.rank = self.source.rank + 1 if is_elsewhere and self.source.name else session.rank
        if _FROM_AGENT.match(text):
            yield _agent_message(session, text, time, key)
        elif _CHANNEL.match(text):
            yield _channel_order(session, text, time, key)
        elif _is_task_note(text):
            yield session.system("context", text, time, key=key, actor="program")
        else:
            yield session.user(text, time, key=key)


_HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(_BOOKKEEPING, IGNORE),
    "user": Transcript.on_user,
    "assistant": Transcript.on_assistant,
    "attachment": Transcript.on_attachment,
    "system": Transcript.on_system,
    "file-history-snapshot": Transcript.on_snapshot,
    "file-history-delta": Transcript.on_backup,
    "progress": Transcript.on_progress,
    "call-started": Transcript.on_call_started,
    "api-request-route": Transcript.on_route,
    "permission-mode": Transcript.on_mode,
    "custom-title": Transcript.on_title,
    "ai-title": Transcript.on_title,
    "pr-link": Transcript.on_link,
    "bridge-session": Transcript.on_link,
    "queue-operation": Transcript.on_queue,
}


def read_transcript(source: Source) -> Events:
    return Transcript(source).read()


def read_with_parent(source: Source, read: Callable[[Source], Events] = read_transcript) -> Events:
    """A subagent's transcript, which also shows that its parent had one."""
    last = None
    for event in read(source):
        last = event or last
        yield event
    if last and last.session.parent:
        parent = Session(source, last.session.parent, project=last.session.project)
        yield parent.trace("a subagent's transcript", last.time)


def _is_within(path: str, folder: Any) -> bool:
    if not folder:
        return False
    if "\\" in path or path[1:2] == ":":
        path, folder = (text.lower().replace("\\", "/") for text in (path, folder))
    return (path + "/").startswith(folder.rstrip("/") + "/")


# Settings


def read_settings(source: Source, added: Optional[Mapping[str, _settings.Rule]] = None) -> Events:
    """A relative gives rules for the settings that it `added`."""
    settings, session = source.config("json"), Session(source)
    source.keeps_transcripts_for(settings.get("cleanupPeriodDays"))
    yield from _settings.setting_rows(session, settings, added or {})
    yield from source.each(settings.items(), _setting, source, session)


def _setting(source: Source, session: Session, pair: Any) -> Events:
    name, value = pair
    source.ref = name
    if name == "hooks":
        yield from _settings.hooks(session, value)
    elif name == "mcpServers":
        yield from _settings.mcp_servers(session, value)
    elif name in _COMMAND_SETTINGS:
        yield _settings.hook(session, name, value)
    elif name == "env":
        yield from (
            _settings.model_endpoint(session, variable, value.get(variable)) for variable in _ENDPOINT_VARIABLES
        )
    elif name == "permissions":
        mode = value.get("defaultMode")
        yield _settings.standing_permission(session, "permissions.defaultMode", mode, approval_of(mode))
        for rules in ("allow", "additionalDirectories"):
            yield _settings.standing_permission(session, f"permissions.{rules}", value.get(rules), "partial")
    elif name == "enableAllProjectMcpServers" and value is True:
        yield _settings.standing_permission(session, name, value, "partial")
    elif name in ("cleanupPeriodDays", "enabledPlugins") and value != {}:
        yield session.system("other", {name: value}, name=name)
