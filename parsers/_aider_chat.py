"""The rows of Aider's chat history. A reply only proposes; the notices after it say what was done."""

import re
from typing import Any, Callable, List, Match, Optional, Pattern, Tuple

from ._aider_blocks import HEADER, Block, blocks
from ._aider_inputs import ASKING, Clock, open_session, typed
from ._contract import IGNORE, Events, Session, Source
from ._settings import scrub

_THOUGHT = re.compile(r"\A<(thinking-content-\w+|think)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_QUESTION = r"\?(?: \(Y\)es/\(N\)o.{0,60}?)?(?: \[(?:Yes|No|y)\]:)? ?(\w*)"
_ECHOED_ANSWER = re.compile(r".{1,200}\? \(Y\)es/\(N\)o.{0,60}\[(?:Yes|No)\]: ?\w*")
_ONE_SHOT = re.compile(r" (?:-m|--message|--msg|-f|--message-file)[ =]")
_YES_TO_ALL = re.compile(r" --yes(?:-always)?(?: |$)")
_SEARCH, _REPLACE = re.compile(r"<{5,9} SEARCH"), re.compile(r">{5,9} REPLACE")


class _Chat:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.clock = Clock(source)
        self.start = ""
        self.session = Session(source)
        self.reply = ""
        self.notice = ""  # the one before this: the subject of a question
        self.echo = ""  # what Aider is about to log again as a prompt of its own
        self.says_yes = False
        self.may_run = False


def _header(chat: _Chat, block: Block) -> Events:
    chat.start = HEADER.sub(r"\1", block.text)
    chat.session = open_session(chat.source, chat.start)
    chat.reply, chat.says_yes = "", False
    yield chat.session.system("session", "session started", chat.start)


def _prompt(chat: _Chat, block: Block) -> Events:
    text, echo = block.text, chat.echo
    if text == "<blank>" or _ECHOED_ANSWER.fullmatch(text):
        return
    asking = ASKING.match(text)
    chat.echo = asking.group(1) if asking else ""
    if text.split() == echo.split():
        return
    if "\n" in text and text.split() == chat.reply.split():
        yield chat.session.system("context", "the reply above was handed to the editor model", actor="agent")
    else:
        yield typed(chat.session, text, chat.clock.time_of(chat.start, text))


def _reply(chat: _Chat, block: Block) -> Events:
    text = block.text
    thought = _THOUGHT.match(text)
    chat.reply, chat.echo, chat.may_run = text[thought.end() :].strip() if thought else text, "", False
    yield chat.session.thinking(thought and thought.group(2).strip())
    yield chat.session.assistant(chat.reply)


def _notice(chat: _Chat, block: Block) -> Events:
    text = block.text
    for pattern, handle in _NOTICES:
        match = pattern.fullmatch(text)
        if match:
            yield from handle(chat, match) or ()
            break
    else:
        yield chat.session.system("other", scrub(text))
    if not text.startswith("Please answer with one of"):  # the question still stands
        chat.notice = text


def _command_line(chat: _Chat, match: Match[str]) -> Events:
    line, session = match.group(), chat.session
    if session.started or chat.reply:  # only a command that names Aider
        yield session.system("other", scrub(line))
        return
    session.started = "headless" if _ONE_SHOT.search(line) else "interactive"
    yield session.system("session", f"command line: {scrub(line)}")
    chat.says_yes = bool(_YES_TO_ALL.search(line))
    if chat.says_yes:  # to everything but the commands that the model proposes
        yield session.permission("yes-always", "partial")


def _model(chat: _Chat, match: Match[str]) -> None:
    chat.session.model = match.group(1)
    chat.source.used()


def _asked_to_run(chat: _Chat, match: Match[str]) -> Events:
    chat.may_run = match.group(1)[:1].lower() in ("y", "a")
    if not chat.may_run:
        command = "\n".join(line.rstrip() for line in chat.notice.split("\n"))
        approval = "rule" if chat.says_yes else ""  # a settings file can answer too
        yield chat.session.call(
            "run", None, command, action="shell", target=command, outcome="denied", approval=approval
        )


def _ran(chat: _Chat, match: Match[str]) -> Events:
    command = match.group(1)
    time = chat.clock.time_of(chat.start, f"/run {command}")
    if not (time or chat.may_run):
        yield chat.session.system("other", match.group())
        return
    approval = "person" if chat.may_run else ""
    yield chat.session.call(
        "run", None, command, time, twin=f"/run {command}", action="shell", target=command, approval=approval
    )


def _edit(outcome: str) -> Callable[[_Chat, Match[str]], Events]:
    def handle(chat: _Chat, match: Match[str]) -> Events:
        path = match.group(1)
        arguments = {"path": path, "edit": _edits_of(path, chat.reply.split("\n"))}
        yield chat.session.call("edit", None, arguments, action="write", target=path, outcome=outcome)

    return handle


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
            body = lines[index + 2 * is_whole_file :]
            return body[: next((end for end, text in enumerate(body) if text.startswith("```")), len(body))]
    return []


def _scraped(chat: _Chat, match: Match[str]) -> Events:
    yield chat.session.call("web", None, match.group(1), actor="", action="web", target=match.group(1))


def _says(action: str) -> Callable[[_Chat, Match[str]], Any]:
    return lambda chat, match: [chat.session.system(action, match.group(), target=match.group(1))]


_NOTICES: List[Tuple[Pattern[str], Any]] = [
    (re.compile(pattern, re.DOTALL), handle)
    for pattern, handle in (
        (r"(?:Tokens|Cost|Repo-map|Git repo|Weak model|Editor model): .*|https://aider\.chat/\S*", IGNORE),
        (
            r"(?:(?:/|[A-Za-z]:\\)[^\n]{0,300}?|\S{0,300}?)\baider(?:\.exe|\.EXE|[/\\](?:__)?main(?:__)?\.py)?(?: .*)?",
            _command_line,
        ),
        (r"(?:Main model|Models?): (\S+).*", _model),
        (r"Run shell commands?" + _QUESTION, _asked_to_run),
        (r"Running (.+)", _ran),
        (r"Applied edit to (.+)", _edit("ok")),
        (r"Skipping edits to (.+?)(?: that matches gitignore spec\.)?", _edit("denied")),
        (r"Scraping (\S+?)\.\.\.", _scraped),
        (r"Added (?!\d+ lines? of output)(.+) to the chat\.?", _says("context")),
        (r"Commit ([0-9a-f]{7,40}) .*", _says("other")),
        (r"Removed: ([0-9a-f]{7,40}) .*", _says("session")),
    )
]
_BLOCKS = {"header": _header, "prompt": _prompt, "reply": _reply, "notice": _notice}


def read_chat(source: Source) -> Events:
    return source.each(blocks(source), _BLOCKS, _Chat(source), by=lambda block: block.kind)
