"""Aider keeps two files in each project: every chat as Markdown, and an input history that gives prompts and commands
their times. Each outlives the other.

They show prompts, replies, the edits that were applied and the commands that were run or refused, but no output or exit
code. Times are local, and a reply borrows its prompt's. Sessions have no ids, so theirs are made from the start time.
The Markdown has no escaping: a model that imitates Aider's own lines exactly cannot be told from them. Without the
chat file, a `/run` in the input history may be the person's or the model's.
"""

import binascii
import bisect
import collections
import contextlib
import re
from typing import Any, Callable, Deque, Dict, Iterator, List, Match, NamedTuple, Optional, Pattern, Set, Tuple

from . import _settings
from ._contract import IGNORE, Event, Events, Held, Parser, Session, Source, Store, Tool, Unreadable
from ._edits import Edit, block_edits
from ._history import Input, whole_inputs

_CHAT_HEADER = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$")
_CHAT_FILE, _INPUT_FILE = ".aider.chat.history.md", ".aider.input.history"
# These commands send the rest of their line to the model.
_ASKING = re.compile(r"/(?:ask|code|architect|context|help)\s+(\S.*)", re.DOTALL)

_TYPED_COMMAND = re.compile(r"(?:!|/(?:run|test)\s|/(?=git\s))\s*(\S.*)", re.DOTALL)
_ANSWERS = ("y", "n", "a", "s", "d", "yes", "no", "all", "skip", "")

_VERSION = re.compile(r"Aider v(\d{1,3})\.(\d{1,4})")
_COUNTS_TOKENS_SINCE = (0, 50)
_AFTER_REPLY = re.compile(
    r"> (?:Tokens: |Cost: |\^C|litellm\.|Retrying in |Empty response|Model \S+ has hit|Traceback|The API provider)"
)
_LINE_MARK = "  "
_LONGEST_NOTICE = 2000
_PREFIXES = {"prompt": len("#### "), "notice": len("> ")}

_THOUGHT = re.compile(r"\A<(thinking-content-\w+|think)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_QUESTION = r"\?(?: \(Y\)es/\(N\)o.{0,60}?)?(?: \[(?:Yes|No|y)\]:)? ?(\w*)"
_ECHOED_ANSWER = re.compile(r".{1,200}\? \(Y\)es/\(N\)o.{0,60}\[(?:Yes|No)\]: ?\w*")
_ONE_SHOT = re.compile(r" (?:-m|--message|--msg|-f|--message-file)[ =]")
_YES_TO_ALL = re.compile(r" --yes(?:-always)?(?: |$)")
_SEARCH, _REPLACE = re.compile(r"<{5,9} SEARCH"), re.compile(r">{5,9} REPLACE")

_COMMAND_SETTINGS = ("lint-cmd", "test-cmd", "notifications-command", "load")
_REQUEST_HEADING = re.compile(r"(TO LLM|LLM RESPONSE) (\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)$")
_COMMAND_OUTPUT = ("I ran this command:", "Output from ")


# The input history, the only file with a time for each prompt and command.


def _input_event(session: Session, text: str, time: Any, actor: Optional[str] = None) -> Optional[Event]:
    """The row for a line of input. `actor` is given where the evidence leaves it in doubt."""
    who = ("program" if session.started == "headless" else "person") if actor is None else actor
    command = _TYPED_COMMAND.match(text)
    if command:
        line = command.group(1)
        return session.call("run", None, line, time, twin=_twin_of(text), actor=who, action="shell", target=line)
    if text.startswith("/") and not _ASKING.match(text):
        return session.system("slash_command", text, time, twin=_twin_of(text), actor=who, target=text.split()[0])
    return session.user(text, time, twin=_twin_of(text), actor=actor)


def _open_session(source: Source, start: str) -> Session:
    """Aider has no session ids, so one is made of the start time and the folder."""
    folder = re.sub(r"[/\\]*[^/\\]*\Z", "", source.path)
    place = binascii.crc32(folder.encode("utf-8", "backslashreplace"))
    name = re.sub(r"[-:]", "", start).replace(" ", "T")
    return Session(source, f"{name}-{place:08x}", project=folder, time=start)


class _SessionStarts:
    """When each session of the chat history beside a file began."""

    def __init__(self, source: Source) -> None:
        chat = source.near(_CHAT_FILE)
        self.times: List[str] = []
        with contextlib.suppress(OSError, Unreadable):  # reported where the chat history itself is read
            found = map(_CHAT_HEADER.match, chat.peek().lines() if chat else ())
            self.times = sorted(header.group(1) for header in found if header)

    def before(self, time: str) -> str:
        index = bisect.bisect_right(self.times, time)
        return self.times[index - 1] if index else ""


def _twin_of(text: str) -> str:
    return text if "\n" not in text else "\n".join(line.strip() for line in text.splitlines())


class _Clock:
    """Finds the time of each line of a chat history in the input history, by its text and its order."""

    def __init__(self, chat: Source) -> None:
        self._places: Dict[Any, Deque[int]] = collections.defaultdict(collections.deque)
        self._entries: List[Input] = []
        self._next = 0
        self._last = ""
        inputs, starts = chat.near(_INPUT_FILE), _SessionStarts(chat)
        with contextlib.suppress(OSError, Unreadable):  # reported where the input history itself is read
            self._entries = [entry for entry in whole_inputs(inputs.peek()) if entry.text] if inputs else []
        for index, entry in enumerate(self._entries):
            self._places[starts.before(entry.time), _twin_of(entry.text)].append(index)

    def time_of(self, start: str, text: str) -> Optional[str]:
        places = self._places.get((start, _twin_of(text)))
        repeats, self._last = text == self._last, text
        # The line editor does not save a line that repeats the one before, so a later entry is not this one's.
        if not places or (repeats and not all(self._is_answer(index) for index in range(self._next, places[0]))):
            return None
        self._next = places.popleft() + 1
        return self._entries[self._next - 1].time

    def _is_answer(self, index: int) -> bool:
        return self._entries[index].text.lower() in _ANSWERS


def read_inputs(source: Source) -> Events:
    starts, found = _SessionStarts(source), whole_inputs(source)
    sessions: Dict[str, Session] = {}

    def on_entry(entry: Input) -> Events:
        source.line = entry.line
        if entry.text.lower() in _ANSWERS:  # to Aider's own questions
            return
        known = starts.before(entry.time)
        start = known or found[0].time[:19]
        session = sessions[start] = sessions.get(start) or _open_session(source, start)
        # A command that the model proposed is saved just as if the person had typed it.
        yield _input_event(session, entry.text, entry.time, "" if entry.text.startswith("/run ") else None)
        if not known:
            yield session.trace(source.name, entry.time, certain=False)

    return source.each(found, on_entry)


# Splitting the chat history by who wrote what. What Aider writes itself ends in two spaces, and recent releases close
# every reply with a count of tokens.


class _Block(NamedTuple):
    kind: str  # header, prompt, notice or reply
    line: int
    lines: List[str]

    @property
    def text(self) -> str:
        lines = self.lines
        if self.kind in _PREFIXES:
            lines = [line[: -len(_LINE_MARK)] if line.endswith(_LINE_MARK) else line for line in lines]
            cut = len(lines) if self.kind == "prompt" else 1
            lines = [line[_PREFIXES[self.kind] :] for line in lines[:cut]] + lines[cut:]
        return "\n".join(lines).strip()


class _Splitter:
    def __init__(self, has_marks: bool) -> None:
        self.has_marks = has_marks  # an editor may have stripped the trailing spaces
        self.counts_tokens = False
        self.block = _Block("", 0, [])
        self.previous = ""
        self.last_text = ""
        self.in_fence = False

    def opens(self, line: str) -> Optional[str]:
        """The kind of block that starts at this line, or None if it goes on with the current one."""
        shape, kind = self._shape(line), self.block.kind
        if kind == "reply":
            return shape if shape and self._ends_reply(shape, line) else None
        if shape == "header":
            return shape
        if kind == "notice" and self.has_marks:
            if not self.last_text.endswith(_LINE_MARK) and len(self.block.lines) < _LONGEST_NOTICE:
                return None  # a notice of several lines has its mark on the last
            if self.previous and line and not line.startswith((">", "####")):
                return None
        if not line.strip() or (kind == shape == "prompt" and self.previous):
            return None
        follows_aider = self.previous or kind == "header"  # a reply has a blank line before it
        return shape or ("notice" if line.startswith("> ") and follows_aider else "reply")

    def _shape(self, line: str) -> Optional[str]:
        if line.startswith("# aider") and _CHAT_HEADER.match(line):
            return "header"
        if self.has_marks and not line.endswith(_LINE_MARK):
            return None
        return "prompt" if line[:5] in ("#### ", "####") else "notice" if line[:2] in ("> ", ">") else None

    def _ends_reply(self, shape: str, line: str) -> bool:
        if shape == "notice" and _AFTER_REPLY.match(line):
            return not self.previous or not self.counts_tokens
        if self.last_text.startswith("> ") and self.last_text.endswith(_LINE_MARK) and shape != "notice":
            return not self.in_fence and not self.previous  # the line before was a notice that went unrecognised
        if not self.counts_tokens:
            return self.has_marks or shape == "header" or not self.in_fence
        return shape == "header" and not self.in_fence

    def take(self, line: str) -> None:
        self.block.lines.append(line)
        self.previous = line
        self.last_text = line or self.last_text
        if self.block.kind == "reply":
            self.in_fence ^= line.lstrip().startswith("```")
            return
        self.in_fence = False
        version = _VERSION.match(line, 2)
        if version or self.block.kind == "header":
            self.counts_tokens = bool(version and tuple(map(int, version.groups())) >= _COUNTS_TOKENS_SINCE)


def _blocks(source: Source) -> Iterator[_Block]:
    """Each block. While one is in hand, `source.line` is its first line."""
    splitter = _Splitter(any(line.startswith("> ") and line.endswith(_LINE_MARK) for line in source.peek().lines()))
    for number, line in enumerate(source.lines(), 1):
        kind = splitter.opens(line)
        if kind:
            yield from _placed(source, splitter.block)
            splitter.block = _Block(kind, number, [])
        splitter.take(line)
    yield from _placed(source, splitter.block)


def _placed(source: Source, block: _Block) -> Iterator[_Block]:
    if block.kind:
        source.line = block.line
        yield block


# The rows of the chat history. A reply only proposes; the notices after it say what was done.


class _Chat:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.clock = _Clock(source)
        self.start = ""
        self.session = Session(source)
        self.reply = ""
        self.notice = ""  # the one before this: the subject of a question
        self.echo = ""  # what Aider is about to log again as a prompt of its own
        self.says_yes = False
        self.may_run = False


def _on_header(chat: _Chat, block: _Block) -> Events:
    chat.start = _CHAT_HEADER.sub(r"\1", block.text)
    chat.session = _open_session(chat.source, chat.start)
    chat.reply, chat.says_yes = "", False
    yield chat.session.system("session", "session started", chat.start)


def _on_prompt(chat: _Chat, block: _Block) -> Events:
    text, echo = block.text, chat.echo
    if text == "<blank>" or _ECHOED_ANSWER.fullmatch(text):
        return
    asking = _ASKING.match(text)
    chat.echo = asking.group(1) if asking else ""
    if text.split() == echo.split():
        return
    if "\n" in text and text.split() == chat.reply.split():
        yield chat.session.system("context", "the reply above was handed to the editor model", actor="agent")
    else:
        yield _input_event(chat.session, text, chat.clock.time_of(chat.start, text))


def _on_reply(chat: _Chat, block: _Block) -> Events:
    text = block.text
    thought = _THOUGHT.match(text)
    chat.reply, chat.echo, chat.may_run = text[thought.end() :].strip() if thought else text, "", False
    yield chat.session.thinking(thought and thought.group(2).strip())
    yield chat.session.assistant(chat.reply)


def _on_notice(chat: _Chat, block: _Block) -> Events:
    text = block.text
    if _VERSION.match(text):
        chat.session.ran_version(text.split()[1][1:])
    for pattern, handle in _NOTICES:
        match = pattern.fullmatch(text)
        if match:
            yield from handle(chat, match) or ()
            break
    else:
        yield chat.session.system("other", _settings.scrub(text))
    if not text.startswith("Please answer with one of"):  # the question still stands
        chat.notice = text


def _on_command_line(chat: _Chat, match: Match[str]) -> Events:
    line, session = match.group(), chat.session
    if session.started or chat.reply:  # not the launch, but some later command that names Aider
        yield session.system("other", _settings.scrub(line))
        return
    session.started = "headless" if _ONE_SHOT.search(line) else "interactive"
    yield session.system("session", f"command line: {_settings.scrub(line)}")
    chat.says_yes = bool(_YES_TO_ALL.search(line))
    if chat.says_yes:  # to everything but the commands that the model proposes
        yield session.permission("yes-always", "partial")


def _on_model(chat: _Chat, match: Match[str]) -> None:
    chat.session.model = match.group(1)
    chat.source.used()


def _on_asked_to_run(chat: _Chat, match: Match[str]) -> Events:
    chat.may_run = match.group(1)[:1].lower() in ("y", "a")
    if not chat.may_run:
        command = "\n".join(line.rstrip() for line in chat.notice.split("\n"))
        approval = "rule" if chat.says_yes else ""  # a settings file can answer too
        yield chat.session.call(
            "run", None, command, action="shell", target=command, outcome="denied", approval=approval
        )


def _on_ran(chat: _Chat, match: Match[str]) -> Events:
    command = match.group(1)
    time = chat.clock.time_of(chat.start, f"/run {command}")
    if not (time or chat.may_run):
        yield chat.session.system("other", match.group())
        return
    approval = "person" if chat.may_run else ""
    yield chat.session.call(
        "run", None, command, time, twin=f"/run {command}", action="shell", target=command, approval=approval
    )


def _edit_handler(outcome: str) -> Callable[[_Chat, Match[str]], Events]:
    def handle(chat: _Chat, match: Match[str]) -> Events:
        path = match.group(1)
        arguments = {"path": path, "edit": _edits_of(path, chat.reply.split("\n"))}
        yield chat.session.call("edit", None, arguments, action="write", target=path, outcome=outcome)

    return handle


def _replacements(call: Dict[str, str]) -> List[Edit]:
    """A block with nothing to search for makes a file, or adds to one that is there: the history does not say which."""
    return block_edits(call["edit"]) if _SEARCH.match(call["edit"].partition("\n")[0]) else []


def _edits_of(path: str, lines: List[str]) -> str:
    """What a reply proposed for one file: its search and replace blocks, else the fence that follows its name."""
    names = [line.strip(" *`#:").replace("\\", "/") for line in lines]
    path, found = path.replace("\\", "/"), []
    start: Optional[int] = None
    is_ours = False
    for index, line in enumerate(lines):
        if start is None and _SEARCH.match(line):
            before = [
                name
                for name, raw in zip(names[max(0, index - 2) : index], lines[max(0, index - 2) : index])
                if name and not raw.startswith(("```", ">>>>>"))
            ]
            start, is_ours = index, (before[-1] == path or path.endswith("/" + before[-1])) if before else is_ours
        elif start is not None and _REPLACE.match(line):
            found += lines[start : index + 1] if is_ours else []
            start = None
    return "\n".join(found or _fence_of(path, lines, names))


def _fence_of(path: str, lines: List[str], names: List[str]) -> List[str]:
    for index, line in enumerate(lines[:-1]):
        is_whole_file = names[index] == path and lines[index + 1].startswith("```")
        if is_whole_file or (line.startswith("--- ") and lines[index + 1] in (f"+++ {path}", f"+++ b/{path}")):
            body = lines[index + 2 :] if is_whole_file else lines[index:]
            return body[: next((end for end, text in enumerate(body) if text.startswith("```")), len(body))]
    return []


def _on_scraped(chat: _Chat, match: Match[str]) -> Events:
    yield chat.session.call("web", None, match.group(1), actor="", action="web", target=match.group(1))


def _system_handler(action: str) -> Callable[[_Chat, Match[str]], Any]:
    return lambda chat, match: [chat.session.system(action, match.group(), target=match.group(1))]


_NOTICES: List[Tuple[Pattern[str], Any]] = [
    (re.compile(pattern, re.DOTALL), handle)
    for pattern, handle in (
        (r"(?:Tokens|Cost|Repo-map|Git repo|Weak model|Editor model): .*|https://aider\.chat/\S*", IGNORE),
        (
            r"(?:(?:/|[A-Za-z]:\\)[^\n]{0,300}?|\S{0,300}?)\baider(?:\.exe|\.EXE|[/\\](?:__)?main(?:__)?\.py)?(?: .*)?",
            _on_command_line,
        ),
        (r"(?:Main model|Models?): (\S+).*", _on_model),
        (r"Run shell commands?" + _QUESTION, _on_asked_to_run),
        (r"Running (.+)", _on_ran),
        (r"Applied edit to (.+)", _edit_handler("ok")),
        (r"Skipping edits to (.+?)(?: that matches gitignore spec\.)?", _edit_handler("denied")),
        (r"Scraping (\S+?)\.\.\.", _on_scraped),
        (r"Added (?!\d+ lines? of output)(.+) to the chat\.?", _system_handler("context")),
        (r"Commit ([0-9a-f]{7,40}) .*", _system_handler("other")),
        (r"Removed: ([0-9a-f]{7,40}) .*", _system_handler("session")),
    )
]
_BLOCKS = {"header": _on_header, "prompt": _on_prompt, "reply": _on_reply, "notice": _on_notice}


def read_chat(source: Source) -> Events:
    return source.each(_blocks(source), _BLOCKS, _Chat(source), by=lambda block: block.kind)


# The request log and the settings.


def _logged_messages(source: Source) -> Iterator[Held]:
    """Each message of the request log, as its direction, its time and its lines without their roles."""
    direction = time = ""
    held = None
    for line in source.lines():
        exchange = _REQUEST_HEADING.match(line)
        if exchange or line == "-------":
            yield from [held] if held else ()
            direction, time = (exchange.group(1), " ".join(exchange.group(2, 3))) if exchange else (direction, time)
            held = None
        else:
            held = held or source.hold((direction, time, []))
            held.record[2].append(line.partition(" ")[2])
    yield from [held] if held else ()


def read_requests(source: Source) -> Events:
    """The optional log of whole requests. It is the only place where a command's output can be."""
    starts = _SessionStarts(source)
    seen: Set[int] = set()

    def on_message(message: List[str]) -> Events:
        direction, time, lines = message
        start, text = starts.before(time), "\n".join(lines).strip()
        if direction == "LLM RESPONSE" and not start:
            yield _open_session(source, time[:10] + " 00:00:00").assistant(text, time)
        elif direction == "TO LLM" and text.startswith(_COMMAND_OUTPUT) and hash((start, text)) not in seen:
            seen.add(hash((start, text)))  # every later request repeats it
            yield _open_session(source, start or time[:10] + " 00:00:00").system("context", text, time)

    return source.each(_logged_messages(source), on_message)


def read_settings(source: Source) -> Events:
    settings, session = source.config("yaml"), Session(source)
    for name in _COMMAND_SETTINGS:
        commands = settings.get(name)
        for command in commands if isinstance(commands, list) else [commands]:
            yield _settings.hook(session, name, command)
    says_yes = settings.get("yes-always") or settings.get("yes")
    yield _settings.standing_permission(session, "yes-always", bool(says_yes) or None, "partial")
    yield _settings.model_endpoint(session, "openai-api-base", settings.get("openai-api-base"))


PARSER = Parser(
    agent="aider",
    validated="capture",
    checked_version="0.86.2",
    stores=[
        Store(_CHAT_FILE, read_chat),
        Store(_INPUT_FILE, read_inputs, rank=1, secondary=True),
        Store(".aider.llm.history", read_requests, rank=2, secondary=True),
        Store(".aider.conf.yml", read_settings),
    ],
    tools={"edit": Tool("write", "path", _replacements)},
    skips=(".aider.tags.cache*/**", ".aider/**"),
)
