"""The files of Gemini CLI. Qwen Code began as a fork of it, and keeps most of them too.

The transcript is a log of changes, or in older releases one JSON document. The log repeats itself: a message is written
again when its tools finish, a resume lists the whole history again, at times with new stamps, and a compaction writes
it again under new ids. Each event is taken from where it first stands. The prompt log, the shell history and saved
chats outlive a transcript, but of these only the prompt log has times.
"""

import contextlib
import hashlib
import itertools
import re
from typing import Any, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from . import _settings
from ._content import decode, dig, maybe_json, text_of, to_json
from ._contract import Event, Events, Files, Group, Held, Session, Source, Store, Tool, Unreadable
from ._edits import Edit, is_cut, plain_read
from ._speakers import Answers, unknown_block, words_after
from ._time import borrowed, parse
from ._transcripts import saved_output

Part = Dict[str, Any]
Record = Dict[str, Any]

# Tools
_SHELL = "run_shell_command"
_URL = re.compile(r"https?://[^\s<>\"'`]{1,2000}")
_FILE_KEYS = ("file_path", "absolute_path", "path")
_NOT_THE_FILE = (
    r"\A(?:IMPORTANT: The file content|Showing lines \d|Cannot display content|Binary content|\[File )"
    r"|\AFile .{1,1000} unchanged|--- Newly Discovered Project Context|<hook_context>|<system-reminder>"
    r"|<untrusted_context>|<tool_output_masked|[Ff]ull output (?:see|has been saved|saved)"
)
WHOLE_READ = plain_read(_NOT_THE_FILE)
_ATTACHED = re.compile(r"^Content from @?(.{1,1000}):$", re.MULTILINE)
TOOLS = {
    _SHELL: Tool("shell", "command"),
    "read_file": Tool("read", _FILE_KEYS, returns=WHOLE_READ),
    "read_many_files": Tool("read", ("paths", "include")),
    "write_file": Tool("write", _FILE_KEYS),
    "replace": Tool("write", _FILE_KEYS),
    "save_memory": Tool("write"),
    "list_directory": Tool("search", ("dir_path", "path")),
    **dict.fromkeys(("glob", "grep_search", "search_file_content"), Tool("search", "pattern")),
    "web_fetch": Tool(
        "web", lambda call: call.get("url") or [url.rstrip(".,;)") for url in _URL.findall(call["prompt"])]
    ),
    "google_web_search": Tool("web", "query"),
    "read_mcp_resource": Tool("mcp", "uri"),
    "list_mcp_resources": Tool("mcp", "serverName"),
}
_SAVED_OUTPUT = re.compile(
    r"(?:For full output see|full output has been saved to|Full output saved to): .{0,1000}?[/\\]"
    r"(tmp[/\\][\w.-]{1,200}[/\\]"
    r"(?:tool-(?:output|result)s[/\\](?:session-[\w-]{1,100}[/\\])?[\w.-]{1,200}\.txt|[\w.-]{1,200}\.output))"
)
_REFUSALS = (
    ("person", re.compile(r"\[Operation Cancelled\] (?:Reason: )?User (?:denied|did not allow)")),
    (
        "rule",
        re.compile(
            r"Command injection detected|Command substitution using|Tool execution (?:denied|blocked|for )"
            r"|Command(?:\(s\)| '.{1,2000}') (?:is blocked|not in the allowed)|Permission denied by hook"
            r"|Qwen Code requires permission|(?:Tool|This) \".{1,200}\" (?:requires permission|invocation was denied)"
            r"|Path not in workspace: |File path must be within one of the workspace"
            # A headless run withholds the tools that it would have to ask about.
            r"|Tool \"(?:run_shell_command|write_file|replace|web_fetch)\" not found"
        ),
    ),
)
# The lines that the shell tool puts after what the command printed.
_TRAILER = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_OUTPUT_WRAPPERS = (("\n\n<hook_context>", "</hook_context>"), ("</untrusted_context>", "</untrusted_context>"))
_EXIT_CODE = re.compile(r"-?\d{1,12}|\(none\)")
_ABORTED = re.compile(r"(?:<untrusted_context>\n)?Command (?:was (?:automatically )?cancelled|timed out)")
_INJECTED_OPENINGS = (
    "<session_context>",
    "<loaded_context>",
    "<qwen:user-prompt-submit-context>",
    "<qwen:session-start-context",
    "This is the Gemini CLI. We are setting up",
    "This is the Qwen Code. We are setting up",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "Here's the folder structure of the current working directories",
    "I'm currently working in the directory: ",
    "I'm currently working in the following directories",
    "System: Please continue",
    "System: Potential loop detected",
    "[Function Response: ",
)
_SPOKEN_PARTS = frozenset(("text", "inlineData", "fileData", "inline_data", "file_data"))
ANSWERS = Answers(
    questions={
        "ask_user": lambda text: [words for _, words in _settings.members(maybe_json(text), "answers")],
        "ask_user_question": words_after(r"User has provided the following answers:"),
        "exit_plan_mode": words_after(r"Plan rejected\. User feedback: ", r"\n\nThe plan is stored at: .*"),
    }
)
_REFERENCED_FILES = "--- Content from referenced files ---"
_LEADING_CONTEXT = re.compile(r"\s*<(hook_context|system-reminder)>.*</\1>", re.DOTALL)
_NUDGE = "Please continue."
_TYPED_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```\n(.*)\n```\Z",
    re.DOTALL,
)
_TYPED_FAILURE = re.compile(r"Command (?:exited with code (-?\d{1,12})\.|was cancelled\.|terminated by signal: )")
_SLASH_COMMAND = re.compile(r"/[A-Za-z?][\w:.-]*(?:\s|$)")
_ESCAPE = re.compile(r"\\([\\`])")

# Projects
_HASH = re.compile(r"[0-9a-f]{64}")
# A path inside a JSON string: from a slash or a drive letter to the end of the line or the string.
_PATH_IN_JSON = re.compile(r"(?:(?<![^\s\"'=:(n])/|[A-Za-z]:\\\\)(?:[^\"\\\n]|\\\\){1,400}")
_PATH_END = re.compile(r"[/\\\s:,;'`)]|\.(?:\s|$)|$")
_INNER_FOLDERS = ("chats", "checkpoints", "tool-outputs")
_SEARCHED_BYTES = 1 << 20
_MOST_CANDIDATES = 50_000

# A message's `toolCalls`
_MCP_LABEL = re.compile(r"(.{1,200}) \((.{1,200}) MCP Server\)")
_FAILURES = ("error", "cancelled")
_BATCH_MS = 100

# The transcript
SIGNATURE = (b'{"sessionId":"', b'{"id":"', b'{"$set":{"', b'{"$rewindTo":"')
_REPLY_TYPES = ("gemini", "qwen")
_MESSAGE_KEYS = ["id", "timestamp", "type", "content"]
_PATCH_FIELDS = frozenset(("id", "content", "toolCalls", "updates", "removeIds", "orderIds"))
_NOTICE_TYPES = ("info", "warning", "error")
_CANNED_REPLIES = ("Got it. Thanks for the", "Binary content received. Proceeding with analysis.")
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_WORKSPACE = re.compile(r"^  - (.+)$", re.MULTILINE)

# What outlives a transcript
_LEAVES_SESSION = re.compile(r"/(?:clear|new|resume|chat)\s*$")

# Settings
APPROVAL_MODES = {
    "yolo": "off",
    "auto_edit": "partial",
    "auto-edit": "partial",
    "auto": "partial",
    "default": "on",
    "plan": "on",
}
_RULE_APPROVALS = {"allow": "partial", "ask_user": "on", "deny": "on"}
_MODE_SETTINGS = ("general.defaultApprovalMode", "tools.approvalMode", "approvalMode")
_GRANTS = ("tools.allowed", "allowedTools", "tools.autoAccept", "autoAccept", "permissions.allow")
_ENDPOINTS = ("security.auth.baseUrl", "model.baseUrl")
# Commands that the agent runs to find and call further tools.
_TOOL_COMMANDS = ("tools.discoveryCommand", "tools.callCommand", "toolDiscoveryCommand", "toolCallCommand")


# Tools, and the parts of a message


def parts_of(content: Any) -> List[Part]:
    """Content may be a string, a part, or a list of either."""
    listed = content if isinstance(content, list) else [content] if content else []
    return [part if isinstance(part, dict) else {"text": text_of(part)} for part in listed]


def part_text(part: Part) -> str:
    return text_of(part.get("text", part))


def joined_text(parts: List[Part]) -> str:
    return "\n".join(map(part_text, parts))


def split_responses(parts: List[Part]) -> Tuple[List[Any], List[str]]:
    """The tools' responses, and the text of each other part."""
    responses = [part["functionResponse"] for part in parts if "functionResponse" in part]
    return responses, [part_text(part) for part in parts if "functionResponse" not in part]


def response_text(response: Any) -> str:
    """The text of a `functionResponse`, and of any files that came with it."""
    body = response.get("response")
    if isinstance(body, dict):
        known = [body[name] for name in ("output", "content", "error") if name in body]
        body = known or body
    return text_of([body, response.get("parts")])


def edits_shown(display: Any) -> List[Edit]:
    """The screen's copy of a change has the whole file before and after, unless it was too large to keep."""
    before, after = dig(display, "originalContent"), dig(display, "newContent")
    if not isinstance(after, str) or not isinstance(before, (str, type(None))):
        return []
    if dig(display, "truncatedForSession") or is_cut(after) or is_cut(before or ""):
        return []
    return [Edit("", "modify" if before else "create", before, after)]


def with_saved_output(result: Event) -> Event:
    """Call this once the result is judged: the verdict is at the end of what the model was shown."""
    result.text += saved_output(result.source, result.text, _SAVED_OUTPUT)
    return result


def judge(tool: str, text: str, failed: bool, display: Any = None) -> Tuple[str, Optional[int], str]:
    """Outcome, exit code and who refused. Short of `failed`, the status says nothing of a shell command."""
    if failed or tool == _SHELL:
        for approval, refusal in _REFUSALS:
            if refusal.match(text):
                return "denied", None, approval
    if tool != _SHELL:
        return "error" if failed else "ok", None, ""
    trailer = _trailer(text)
    code, signal = trailer.get("Exit Code"), trailer.get("Signal")
    if not trailer or not _EXIT_CODE.fullmatch(code or "0"):
        return "error" if failed or _ABORTED.match(text) else "", None, ""
    if code and not signal and _printed_it(f"Exit Code: {code}", text, display):
        code = None
    if code == "(none)" or (signal not in (None, "0", "(none)") and code in (None, "0")):
        return "error", None, ""
    if failed and code is None:
        return "error", None, ""
    exit_code = int(code or 0)  # later releases leave the line out when it is 0
    return "error" if exit_code or failed else "ok", exit_code, ""


def _trailer(text: str) -> Dict[str, str]:
    for opening, closing in _OUTPUT_WRAPPERS:
        text = text.rpartition(opening)[0] if text.endswith(closing) else text
    lines, found = text[-1000:].rstrip().split("\n"), {}
    for label in reversed(_TRAILER):
        if len(lines) > 1 and lines[-1].startswith(label + ": "):
            found[label] = lines.pop()[len(label) + 2 :]
    return found


def _printed_it(line: str, text: str, display: Any) -> bool:
    return isinstance(display, str) and display.count(line) == text.count(line)


def _split_prompt(parts: List[Part]) -> Tuple[List[Part], List[str]]:
    """The parts that were typed, and the texts that the agent put around them."""
    typed, added = [], []
    for index, part in enumerate(parts):
        text = text_of(part.get("text"))
        # Some releases join these to the prompt, and some give them parts of their own.
        leading = _LEADING_CONTEXT.match(text)
        words, marker, files = text[leading.end() if leading else 0 :].partition(_REFERENCED_FILES)
        added += [leading.group()] if leading else []
        if words.lstrip().startswith(_INJECTED_OPENINGS) or words == _NUDGE:
            added.append(words)
        elif leading or marker:
            typed += [{"text": words.strip()}] if words.strip() else []
        else:
            typed.append(part)
        if marker:
            added.append("\n".join([marker + files, *map(part_text, parts[index + 1 :])]))
            break
    return typed, added


def prompt_events(session: Session, parts: List[Part], time: Any, key: Any, display: Any = None) -> Events:
    """A message in the user's role. `display` is what was typed, where the agent expanded it."""
    for part in parts:
        if part and _SPOKEN_PARTS.isdisjoint(part):
            yield unknown_block(session, next(iter(part)), part, time, key)
    typed, added = _split_prompt([part for part in parts if not _SPOKEN_PARTS.isdisjoint(part)])
    text = joined_text(typed)
    command = _TYPED_COMMAND.match(text)
    shown = joined_text(parts_of(display)).strip()
    if command:
        line, output = (_ESCAPE.sub(r"\1", piece) for piece in command.groups())
        yield _typed_command(session, line, time, key)
        failure = _TYPED_FAILURE.match(output)
        outcome, code = ("error", failure.group(1)) if failure else ("", None)
        yield session.result(session.last_call, output, time, key=key, actor="person", outcome=outcome, exit_code=code)
    elif "<state_snapshot>" in text and text.rstrip().endswith("</state_snapshot>"):
        yield session.system("compaction", text, time, key=key)
    elif _SLASH_COMMAND.match(shown) and not text.lstrip().startswith(shown):  # a template may end with its command
        yield slash_command(session, shown, time, key)
        added.insert(0, text)
    else:
        words = "\n".join(text_of(part.get("text")) for part in typed).strip()
        yield session.user(text, time, key=key, twin=shown or words)
    for context in added:
        event = session.system("context", context, time, key=key)
        if event and session.wants_edits:
            event.edits = [Edit(path, "attach") for path in _ATTACHED.findall(event.text)]
        yield event


def _typed_command(session: Session, line: str, time: Any = None, key: Any = None) -> Event:
    twin = "!" + line.strip()
    return session.call("shell_mode", None, line, time, key=key, twin=twin, actor="person", action="shell", target=line)


def slash_command(session: Session, line: str, time: Any, key: Any = None) -> Optional[Event]:
    return session.system("slash_command", line, time, key=key, twin=line, actor="person", target=line.split()[0])


def has_failed(response: Any) -> bool:
    return bool(dig(response, "response", "error"))


# Projects. Older releases keep only the SHA-256 of the path, so candidates are hashed.


def _folder_of(source: Source) -> str:
    """The project's folder under `tmp`, as a path from the base; empty for carved records."""
    parts = source.parts[:-1]
    inner = next((index for index, part in enumerate(parts) if part in _INNER_FOLDERS), len(parts))
    return "/" + "/".join(parts[:inner]) if parts else ""


def project_of(source: Source, digest: Any = None) -> str:
    """`digest` is the hash that a transcript's header gives."""
    folder = _folder_of(source)
    name = folder.rpartition("/")[2]
    marker = source.near(f"{folder}/.project_root") if folder else None
    marked = "".join(_read_start(marker, 8192)).strip() if marker else ""
    if marked:
        return marked
    registry = dig(source.lookup(f"{folder}/../../projects.json"), "projects") if folder else None
    registry = registry if isinstance(registry, dict) else {}
    named = next((path for path, slug in registry.items() if slug == name), "")
    digest = name if _HASH.fullmatch(name) else digest
    if named or not digest:
        return named
    mentioned = (path for text in _read_start(source, _SEARCHED_BYTES) for path in _paths_in(text)) if folder else ()
    return _path_with_hash(digest, itertools.chain(registry, source.known_projects(), mentioned))


def _path_with_hash(digest: str, candidates: Iterable[str]) -> str:
    for path in itertools.islice(candidates, _MOST_CANDIDATES):
        for form in _path_spellings(path):
            if digest in (_hashed(form), _hashed(form.lower())):  # Qwen Code lowers a Windows path first
                return form
    return ""


def _path_spellings(path: str) -> Iterator[str]:
    yield path
    drive = re.match(r"/?([A-Za-z]):?[/\\]", path)
    if drive:
        rest = path[drive.end() :].replace("/", "\\")
        yield from (f"{letter}:\\{rest}" for letter in (drive.group(1).upper(), drive.group(1).lower()))


def _hashed(path: str) -> str:
    return hashlib.sha256(path.encode("utf-8", "replace")).hexdigest()


def _paths_in(text: str) -> Iterator[str]:
    """Every prefix that could be a folder. Only a matching hash makes one the project."""
    seen = set()
    for match in _PATH_IN_JSON.finditer(text):
        path = match.group().replace("\\\\", "\\")
        for end in _PATH_END.finditer(path, 1):
            prefix = path[: end.start()]
            if prefix not in seen:
                seen.add(prefix)
                yield prefix


def _read_start(source: Source, size: int) -> Iterator[str]:
    """The start of a file, or nothing if it cannot be read."""
    try:
        data = source.peek().open().read(size)
    except (OSError, Unreadable):
        return
    yield decode(data)


# Fingerprints, for copies that have neither id nor time


def _fingerprint(part: Part) -> int:
    """What a part says, whatever its id and time. A hash, so that a long transcript need not be held."""
    call = part.get("functionCall")
    return hash(to_json([call.get("name"), call.get("args") or {}]) if call else part_text(part).strip())


def _transcribed(near: Source, before: str = "") -> Iterator[int]:
    """The fingerprint of each part in the transcripts of a file's project, or of those stamped `before` a time."""
    for transcript in near.find([f"{_folder_of(near)}/chats/*.json*", "projects/*/chats/*.jsonl"]):
        # Its damage is reported where it is read as a transcript.
        with contextlib.suppress(OSError, Unreadable, ValueError, TypeError, AttributeError):
            source = transcript.peek()
            for record in source.jsonl() if source.name.endswith("l") else source.json().get("messages"):
                for message in dig(record, "$set", "messages") or [record]:
                    if not before or text_of(message.get("timestamp")) < before:
                        yield from map(_fingerprint, _parts_in(message))


def _parts_in(message: Dict[str, Any]) -> List[Part]:
    calls = [{"functionCall": call} for call in message.get("toolCalls") or ()]
    return parts_of(message.get("content") or dig(message, "message", "parts")) + calls


# A message's `toolCalls`, each of which holds a call and its result


def _with_start(calls: Any, time: Any) -> Iterator[Tuple[Record, Any]]:
    """A call's stamp is when its batch ended. Later batches can join a message, and did not begin at its time."""
    for index, call in enumerate(calls):
        first, ended = (parse(calls[0].get("timestamp")), parse(call.get("timestamp"))) if index else (None, None)
        is_later = first and ended and ended.milliseconds - first.milliseconds > _BATCH_MS
        yield call, borrowed(ended) if is_later else _not_after(time, call.get("timestamp"))


def _not_after(began: Any, ended: Any) -> Any:
    """A message can be stamped just after its own call has ended."""
    start, end = parse(began), parse(ended)
    return borrowed(end) if start and end and end.milliseconds < start.milliseconds else began


def _has_ended(call: Record) -> bool:
    return bool(call.get("result")) or call.get("status") in _FAILURES


def _call_of(session: Session, call: Record, time: Any, key: Any) -> Event:
    mcp = _MCP_LABEL.fullmatch(text_of(call.get("displayName")))  # the name alone may not show where the server's ends
    action, target = ("mcp", f"{mcp.group(2)}/{mcp.group(1)}") if mcp else ("", None)
    return session.call(call["name"], call.get("id"), call.get("args"), time, key=key, action=action, target=target)


def _result_of(session: Session, call: Record, key: Any) -> Event:
    call_id, content = call.get("id") or session.last_call, parts_of(call.get("result"))
    responses, extras = split_responses(content)
    # After a resume, each call of a batch holds the responses of them all.
    own = [response for response in responses if response.get("id") == call_id] or responses
    display = call.get("resultDisplay")
    text = text_of([*map(response_text, own), *extras]) or text_of(display)
    failed = call.get("status") in _FAILURES or any(map(has_failed, own))
    event = session.result(call_id, text, call.get("timestamp"), key=key, twin=call_id)
    event.outcome, event.exit_code, event.approval = judge(call["name"], text, failed, display)
    if event.outcome == "ok" and call.get("status") not in ("success", None):
        event.outcome, event.exit_code = "", None
    if dig(display, "terminateReason") not in (None, "GOAL"):
        event.outcome = "error"  # a subagent that gave up
    if session.wants_edits:
        event.edits = edits_shown(display) or event.edits
    return with_saved_output(event)


def _result_in(session: Session, response: Record, time: Any, key: Any) -> Events:
    """The model's copy of a result. It gives way to the call's own record, should that follow."""
    call_id, name, text = response.get("id"), text_of(response.get("name")), response_text(response)
    session.rank += 1
    event = session.result(call_id or session.last_call, text, time, key=key, twin=call_id, name=name)
    event.outcome, event.exit_code, event.approval = judge(name, text, has_failed(response))
    if event.outcome == "ok" and dig(response, "response", "output") is None:
        event.outcome = ""  # whatever else it holds may be a failure under a new name
    events = list(ANSWERS.with_words(with_saved_output(event)))
    session.rank -= 1
    yield from events


# The transcript


def is_chat_line(record: Record) -> bool:
    if "id" in record:
        is_message = record.get("type") in ("user", "gemini") and list(record)[:4] == _MESSAGE_KEYS
        return is_message and (record["type"] == "gemini" or isinstance(dig(record, "content", 0), dict))
    change = record.get("$set")
    if isinstance(change, dict):
        return set(change) in ({"lastUpdated"}, {"sessionId"}) or bool(dig(change, "messages", 0, "timestamp"))
    return "projectHash" in record or "$rewindTo" in record


class _Chat:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.session = Session(source)
        self.is_subagent = False
        self.is_blank = True  # until the model has said something
        self.digest: Any = None
        self.seen: Set[Any] = set()  # the messages, and the calls of each, that have made their rows
        self.said: Set[int] = set()
        self.copied: Set[int] = set()  # joins `said` when the copy ends, since a copy may say one thing twice
        self.answered: Set[Any] = set()
        self.held: Optional[Held] = None

    def header(self, record: Record) -> None:
        if self.session.id and record["sessionId"] != self.session.id:
            self.session = Session(self.source, project=self.session.project if self.source.name else "")
        session, folders = self.session, self.source.parts[:-1]
        session.id, session.time = record["sessionId"], session.time or record.get("startTime")
        session.title = record.get("summary") or session.title
        self.digest = record.get("projectHash")
        session.project = session.project or project_of(self.source, self.digest)
        self.is_subagent = record.get("kind") == "subagent" or folders[-2:-1] == ["chats"]
        session.parent = folders[-1] if folders[-2:-1] == ["chats"] else ""
        self.source.used()

    def line(self, record: Record) -> Events:
        if "type" in record or "id" in record:
            yield from self.message(record)
        elif "$set" in record:
            yield from self._change(record["$set"])
        elif "$patch" in record:
            yield from self._patch(record["$patch"])
        elif "$rewindTo" in record:
            yield from self.release()
            text = f"rewound: message {record['$rewindTo']} and those after it were undone"
            yield self.session.system("session", text, key=record["$rewindTo"], target="rewind")
        elif "sessionId" in record:
            yield from self.release()
            self.header(record)
        else:
            self.source.unknown(next(iter(record), ""))

    def _change(self, fields: Record) -> Events:
        self.session.title = fields.get("summary") or self.session.title
        if "messages" in fields:
            yield from self.release()
            written = text_of(fields.get("lastUpdated"))
            yield from self.source.each(fields["messages"], self._listed, written, ref="$set.messages")
            self.end_copy()

    def _patch(self, patch: Record) -> Events:
        """Later releases write only how the model's history now differs from the lines before."""
        yield from self.release()
        for field in sorted(patch.keys() - _PATCH_FIELDS):
            self.source.unknown(f"$patch.{field}")
        updates = [*([patch] if "id" in patch else ()), *(patch.get("updates") or ())]
        yield from self.source.each(updates, self._update, ref="$patch.updates")
        self.end_copy()
        if patch.get("removeIds"):
            text = f"messages were taken out of the model's history: {to_json(patch['removeIds'])}"
            yield self.session.system("session", text, key=(self.session.id, "removed"))

    def _update(self, update: Record) -> Events:
        """New words in an old message are the program's, whoever wrote the message."""
        key, parts = update["id"], parts_of(update.get("content"))
        parts += [part for call in update.get("toolCalls") or () for part in parts_of(call.get("result"))]
        calls = [part for part in parts if "functionCall" in part]
        yield from self._copy({"id": key, "type": "gemini", "content": calls}, None)
        for part in parts:
            if "functionResponse" in part and self._awaits(part["functionResponse"].get("id")):
                yield from self._response(part["functionResponse"], None, _call_key(key, part["functionResponse"]))
            elif part.get("text") and not part.get("thought") and _fingerprint(part) not in self.said:
                self.said.add(_fingerprint(part))
                yield self.session.system("context", part["text"], key=(self.session.id, key), name="rewritten")

    def end_copy(self) -> None:
        self.said |= self.copied
        self.copied.clear()

    @property
    def is_copying(self) -> bool:
        return self.session.rank > self.source.rank

    def _remember(self, *marks: int) -> None:
        (self.copied if self.is_copying else self.said).update(marks)

    def _listed(self, written: str, message: Record) -> Events:
        """A message of a whole list, which matters only if its own line is not there."""
        if message["id"] not in self.seen:
            time = message.get("timestamp")
            restamped = text_of(time)[:22] == written[:22]
            yield from self._copy(message, borrowed(time) if restamped else time)
            self.seen.add(message["id"])

    def message(self, message: Record) -> Events:
        if not self.session.id and self.source.name:  # the header is lost
            self.header({"sessionId": self.source.stem})
        kind, content = message["type"], message["content"]
        is_copy = kind in _REPLY_TYPES and isinstance(content, list) and "model" not in message
        if is_copy and self.is_blank and self.source.name:
            # A new session that opens with a history has loaded a saved chat, which happened in another session.
            self.said.update(_transcribed(self.source, before=text_of(self.session.time) or "0"))
        self.is_blank = self.is_blank and kind not in _REPLY_TYPES
        if is_copy and self.held and text_of(content).startswith(_AFTER_SUMMARY):
            summary, self.held = self.held, None
            yield from self.source.each([summary], self._summary)
        yield from self.release(is_copy)
        if is_copy:
            yield from self._copy(message, borrowed(message.get("timestamp")))
            self.seen.add(message["id"])
        elif kind == "user":
            self.held = self.source.hold(message)  # only what follows tells a prompt from a copy of one
        else:
            yield from self._events(message, message.get("timestamp"), parts_of(content))

    def release(self, is_copy: bool = False) -> Events:
        held, self.held = self.held, None
        if held:
            yield from self.source.each([held], self._held, is_copy)

    def _summary(self, message: Record) -> Events:
        key, content = message["id"], parts_of(message["content"])
        self.seen.add(key)
        self.said.update(map(_fingerprint, content))
        yield self.session.system("compaction", content, borrowed(message.get("timestamp")), key=key)

    def _held(self, is_copy: bool, message: Record) -> Events:
        time, content = message.get("timestamp"), parts_of(message["content"])
        return self._copy(message, borrowed(time)) if is_copy else self._events(message, time, content)

    def _copy(self, message: Record, time: Any) -> Events:
        """The parts of a repeated history that nothing before it holds."""
        fresh = []
        for part in parts_of(message["content"]):
            if "functionResponse" in part or _fingerprint(part) not in self.said:
                fresh.append(part)
            elif "functionCall" in part:
                self.answered.add(part["functionCall"].get("id"))
        self.session.rank += 1
        try:
            yield from self._events(message, time, fresh)
        finally:
            self.session.rank -= 1

    def saved(self, message: Record) -> Events:
        """A message of a saved chat, which is in the model's own shape."""
        kind = "user" if message["role"] == "user" else "gemini"
        return self._copy({"id": None, "type": kind, "content": message["parts"]}, None)

    def _events(self, message: Record, time: Any, content: List[Part]) -> Events:
        kind, key = message["type"], message["id"]
        is_new = key is None or key not in self.seen
        self.seen.add(key)
        if kind in _REPLY_TYPES:
            self.session.model = message.get("model") or self.session.model
            yield from self._thoughts(message, time)
            yield from self._reply(content, time, key, is_new)
            yield from self._tool_calls(message, time)
        elif kind == "user":
            yield from self._user(message, content, time) if is_new else ()
        elif kind in _NOTICE_TYPES:
            yield self.session.system("other", content, time, key=key, name=kind)
        else:
            self.source.unknown(kind)

    def _user(self, message: Record, content: List[Part], time: Any) -> Events:
        session, key = self.session, message["id"]
        words = [part for part in content if "functionResponse" not in part]
        self._remember(*map(_fingerprint, words))
        for response in (part["functionResponse"] for part in content if "functionResponse" in part):
            yield from self._response(response, time, _call_key(key, response))
        text = joined_text(words)
        if text.startswith("<session_context>"):
            key = (key, str(session.id))  # this message has the same id in every session
            session.project = session.project or _path_with_hash(self.digest, _WORKSPACE.findall(text))
        if self.is_subagent:
            yield session.system("context", text, time, key=key, actor="agent")
        elif len(words) < len(content):
            yield session.system("context", text, time, key=key) if not self.is_copying else None
        else:
            yield from prompt_events(session, words, time, key, message.get("displayContent"))

    def _thoughts(self, message: Record, time: Any) -> Events:
        for index, thought in enumerate(message.get("thoughts") or ()):
            key, subject = (message["id"], "thought", index), thought.get("subject")
            if key not in self.seen:
                self.seen.add(key)
                text = "\n".join(filter(None, (subject and f"**{subject}**", thought.get("description"))))
                yield self.session.thinking(text, thought.get("timestamp") or time, key=key)

    def _reply(self, content: List[Part], time: Any, key: Any, is_new: bool) -> Events:
        for part in content:
            mark = _fingerprint(part)
            if not is_new and mark in self.said:
                continue
            self._remember(mark)
            call, text = part.get("functionCall"), text_of(part.get("text"))
            if call:
                self.answered.discard(call.get("id"))
                yield self.session.call(call["name"], call.get("id"), call.get("args"), time, key=_call_key(key, call))
            elif text.startswith(_CANNED_REPLIES) and self.is_copying:
                continue
            elif part.get("thought"):
                yield self.session.thinking(text, time, key=key and (key, "thought", 0))
            else:
                yield self.session.assistant(part_text(part), time, key=key)

    def _tool_calls(self, message: Record, time: Any) -> Events:
        for index, (call, began) in enumerate(_with_start(message.get("toolCalls") or (), time)):
            place, key = (message["id"], text_of(call.get("id")), index), _call_key(message["id"], call)
            if place not in self.seen:
                self.seen.add(place)
                self._remember(_fingerprint({"functionCall": call}))
                yield _call_of(self.session, call, began, key)
            if (place, "result") not in self.seen and _has_ended(call):
                self.seen.add((place, "result"))
                self.answered.add(call.get("id"))
                yield from ANSWERS.with_words(_result_of(self.session, call, key))

    def _response(self, response: Record, time: Any, key: Any) -> Events:
        """The model's copy of a result, for when the call's own record of it is missing."""
        call_id = response.get("id")
        if call_id in self.answered or (self.is_copying and not self._awaits(call_id)):
            return
        self.answered.add(call_id)
        yield from _result_in(self.session, response, time, key)

    def _awaits(self, call_id: Any) -> bool:
        return bool(self.session.tool_of(call_id or self.session.last_call))


def _call_key(message_id: Any, call: Record) -> Any:
    return message_id and call.get("id") and (message_id, str(call["id"]))


def read_chat_log(source: Source) -> Events:
    chat = _Chat(source)
    yield from source.each(source.jsonl(), chat.line)
    yield from chat.release()


def read_chat_document(source: Source) -> Events:
    chat, document = _Chat(source), source.json()
    chat.header({"sessionId": source.stem, **document})
    yield from source.each(document["messages"], chat.message, ref="messages")
    yield from chat.release()


# What outlives a transcript


def _read_typed(files: Files) -> Events:
    """The log does not say which of its lines were shell commands. The shell history does, but has no times."""
    commands: Dict[str, Held] = {}
    logged: Set[str] = set()
    history = files.matching("shell_history")
    yield from history.each(_read_commands, commands)
    yield from files.matching("logs.json").each(_read_prompt_log, commands, logged)
    for source in history:
        session = Session(source, project=project_of(source))
        yield from source.each(commands.values(), _unlogged_command, session, logged)


def _read_commands(commands: Dict[str, Held], source: Source) -> None:
    for command in map(str.strip, _listed_commands(source) or _command_lines(source)):
        if command and command not in commands:
            commands[command] = source.hold(command)


def _listed_commands(source: Source) -> List[str]:
    """Later releases of Qwen Code write one JSON list."""
    listed = maybe_json(source.peek().text().strip())
    return listed if isinstance(listed, list) and all(isinstance(item, str) for item in listed) else []


def _command_lines(source: Source) -> Iterator[str]:
    started = ""
    for line in source.lines():
        command = started + line
        continues = (len(command) - len(command.rstrip("\\"))) % 2
        started = command[:-1] + " " if continues else ""
        if not continues:
            yield command
    yield started


def _unlogged_command(session: Session, logged: Set[str], command: str) -> Events:
    if command not in logged:
        yield _typed_command(session, command)


def _read_prompt_log(commands: Dict[str, Held], logged: Set[str], source: Source) -> Events:
    sessions: Dict[Any, Session] = {}
    project = project_of(source)
    # The releases that write this marker all keep transcripts; the first ones kept none.
    surely_recorded = source.near(".project_root") is not None

    def on_prompt(entry: Record) -> Events:
        name, text, time = entry["sessionId"], entry["message"].strip(), entry["timestamp"]
        session = sessions[name] = sessions.get(name) or Session(source, name, project=project)
        if text in commands:
            logged.add(text)
            yield _typed_command(session, text, time)
        elif _SLASH_COMMAND.match(text):
            yield slash_command(session, text, time)
            if _LEAVES_SESSION.match(text):  # the log goes on under the old id, so what follows has no known session
                sessions[name] = Session(source, project=project)
        else:
            yield session.user(text, time, actor="person")
            yield session.trace(source.name, time, certain=surely_recorded)

    def on_switch(entry: Record) -> Events:
        yield Session(source, entry["sessionId"], project=project).system("other", entry["message"], entry["timestamp"])

    entries = source.json() if source.size else []
    return source.each(entries, {"user": on_prompt, "model_switch": on_switch}, ref="entries")


def _read_saved(files: Files) -> Events:
    """Saved chats and restore points repeat transcripts with no id or time, so they are compared by what they say."""
    said = set(_transcribed(files[0]))
    return files.each(_read_saved_chat, said)


def _read_saved_chat(said: Set[int], source: Source) -> Events:
    chat, saved = _Chat(source), source.json()
    chat.said = said
    chat.session.project = project_of(source)
    owner = text_of(dig(saved, "promptId")).partition("########")[0]
    chat.session.id = owner or f"{_folder_of(source).rpartition('/')[2][:16]}/{source.stem}"
    field = "" if isinstance(saved, list) else "clientHistory" if "toolCall" in saved else "history"
    yield from source.each(saved.get(field) or () if field else saved, chat.saved, ref=field or "history")
    chat.end_copy()


def _read_outputs(source: Source) -> Events:
    """A folder of long tool outputs, which is named after its session."""
    session = Session(source, source.parts[-2][len("session-") :], project=project_of(source))
    yield session.trace("tool-outputs", source.mtime, certain=False)


def _project_folder(relative: str) -> str:
    return relative.rpartition("/checkpoints/")[0] or relative.rpartition("/")[0]


HISTORY_STORES: List[Any] = [
    Group(("tmp/*/logs.json", "tmp/*/shell_history"), _read_typed, _project_folder, rank=3, secondary=True),
    Group(("tmp/*/checkpoint*.json", "tmp/*/checkpoints/*.json"), _read_saved, _project_folder, rank=4, secondary=True),
    Store("tmp/*/tool-outputs/session-*/*", _read_outputs, rank=1, secondary=True),
]


# Settings


def _read_settings(source: Source) -> Events:
    settings, session = source.config("json"), Session(source)

    def setting(name: str) -> Any:
        source.ref = name
        return dig(settings, *name.split("."))

    yield from _settings.mcp_servers(session, settings.get("mcpServers"))
    hooks = settings.get("hooks")
    yield from _settings.hooks(session, hooks if isinstance(hooks, dict) else None)
    for name in _MODE_SETTINGS:
        yield _settings.standing_permission(
            session, name, setting(name), APPROVAL_MODES.get(text_of(setting(name)), "")
        )
    for name in _GRANTS:
        yield _settings.standing_permission(session, name, setting(name) or None, "partial")
    for name in _TOOL_COMMANDS:
        yield _settings.hook(session, name, setting(name))
    for name in _ENDPOINTS:
        yield _settings.model_endpoint(session, name, setting(name))
    yield from source.each((setting("modelProviders") or {}).items(), _on_provider, session)
    if setting("general.chatRecording") is False:
        yield session.system("other", "transcripts are turned off", name=source.ref, target="false")
    _retention(source, setting("general.sessionRetention"))


def _on_provider(session: Session, named: Any) -> Events:
    name, models = named
    urls = (dig(model, "baseUrl") for model in dig(models, "models") or models)
    for url in dict.fromkeys(urls):
        yield _settings.model_endpoint(session, f"modelProviders.{name}.baseUrl", url)


def _retention(source: Source, retention: Any) -> None:
    age = text_of(dig(retention, "maxAge"))
    days = {"d": 1, "w": 7, "m": 30}.get(age[-1:])
    if dig(retention, "enabled") is False:
        source.keeps_transcripts_for(10**5)
    elif days and age[:-1].isdecimal():
        source.keeps_transcripts_for(days * int(age[:-1]))


def _read_policy(source: Source) -> Events:
    def on_rule(session: Session, rule: Dict[str, Any]) -> Events:
        event = _settings.standing_permission(session, "rule", rule, _RULE_APPROVALS.get(rule["decision"], ""))
        if event:
            scope = [rule.get(name) for name in ("decision", "mcpName", "toolName", "commandPrefix", "commandRegex")]
            event.target = _settings.scrub(text_of(scope).replace("\n", " "))
        yield event

    return source.each(source.config("toml").get("rule") or (), on_rule, Session(source), ref="rule")


def settings_stores(*folders: str) -> List[Store]:
    """`folders` are the agent's own in a home or project, and those of machine policy."""
    prefixes = [*(f"{folder}/" for folder in folders), "/"]  # the last is for a Docker volume
    files = ("settings.json", "system-defaults.json", "extensions/*/*-extension.json", "extensions/*/hooks/hooks.json")
    return [
        Store([prefix + name for name in files for prefix in prefixes], _read_settings),
        Store([prefix + "policies/*.toml" for prefix in prefixes], _read_policy),
    ]
