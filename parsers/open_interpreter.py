"""Open Interpreter is two programs. The Python one keeps a JSON file per conversation; the Rust one is a fork of
Codex, and keeps the same stores.

The Python one records no project, model, exit code or approval. Its only time is in the file's name, taken when the
first turn ended, and a turn that was interrupted may not be saved at all. Its Python code also lands in IPython's own
history, reformatted and with no output. Carved rollouts of the Rust one cannot be told from Codex's, and appear as
Codex's.
"""

import re
from typing import Any, Dict

from . import _codex, _codex_stores, _settings
from ._content import describe_base64, dig, text_of
from ._contract import IGNORE, Events, Parser, Session, Source, Store, Tool
from ._time import borrowed

Message = Dict[str, Any]
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED_TIME = re.compile(rf"_({'|'.join(_MONTHS)})[a-z]*_(\d\d)_(\d{{4}})_(\d\d-\d\d-\d\d)$")
_SHELLS = ("shell", "bash", "sh", "zsh", "batch", "bat", "powershell")
_REFUSAL = "I have declined to run this code."
_LINE_MARKER = re.compile(r"^ *print\('##active_line\d+##'\)\n?", re.MULTILINE)
_FORMATTING = re.compile(r"#.*|\bpass\b|\W")
_LOOP_NUDGE = "Proceed. You CAN run code on my machine."

# The Rust one can imitate the tools of other agents.
_FILE = ("file_path", "filePath", "path")
_IMITATED = (
    (Tool("shell", ("command", "cmd")), "Bash bash exec_shell"),
    (Tool("read", _FILE), "Read read read_file ReadMediaFile"),
    (Tool("write", _FILE), "Write write write_file Edit edit edit_file"),
    (Tool("search", ("pattern", "query")), "Glob glob Grep grep file_search"),
    (Tool("web", ("url", "query")), "WebFetch WebSearch FetchURL"),
    (Tool("subagent", "subagent_type"), "Agent task"),
    (Tool("other", "prompt"), "CronCreate"),
)


def _read_conversation(source: Source) -> Events:
    session, named = Session(source, source.stem), _NAMED_TIME.search(source.stem.lower())
    if named:
        month, day, year, clock = named.groups()
        session.time = borrowed(f"{year}-{_MONTHS.index(month) + 1:02}-{day} {clock}")
    return source.each(source.json(), _MESSAGES, session, by=_kind, ref="messages")


def _kind(message: Message) -> str:
    return f"{message['role']}/{message['type']}" if "type" in message else "untyped"


def _content(message: Message) -> str:
    layout, content = text_of(message.get("format")), text_of(message["content"])
    return describe_base64(content, message["type"]) if layout.startswith("base64") else content


def _user(session: Session, message: Message) -> Events:
    text = _content(message)
    if text == _REFUSAL and session.last_call:
        yield session.result(session.last_call, text, outcome="denied", approval="person")
    elif text.startswith(_LOOP_NUDGE):
        yield session.system("context", text)
    else:
        yield session.user(text)


def _code(session: Session, message: Message) -> Events:
    language, code = text_of(message.get("format")), message["content"]
    action, target = ("shell", code.strip()) if language.lower() in _SHELLS else ("code", language)
    arguments, twin = {"language": language, "code": code}, _gist(code) if action == "code" else None
    yield session.call("execute", None, arguments, twin=twin, action=action, target=target)


def _gist(code: str) -> str:
    """What is left of Python code, whichever way it is formatted."""
    return _FORMATTING.sub("", code.replace("\\n", "\n"))


def _output(session: Session, message: Message) -> Events:
    if message.get("format") != "active_line":
        yield session.result(session.last_call, _content(message))


def _untyped(session: Session, message: Message) -> Events:
    """Releases before 0.2 put a step's text, code and output in one message."""
    if message["role"] == "user":
        yield session.user(message.get("message") or message["content"])
        return
    yield session.assistant(message.get("message") or message.get("content"))
    if message.get("code"):
        yield from _code(session, {"format": message.get("language"), "content": message["code"]})
    if "output" in message:
        yield session.result(session.last_call, message["output"])


_MESSAGES: Dict[str, Any] = {
    **{f"user/{kind}": _user for kind in ("message", "image", "file", "audio")},
    **{f"computer/{kind}": _output for kind in ("console", "image", "code", "message")},
    "assistant/message": lambda session, message: [session.assistant(message["content"])],
    "assistant/code": _code,
    "untyped": _untyped,
    **dict.fromkeys(("system/message", "computer/confirmation", "assistant/review"), IGNORE),
}


def _read_ipython(source: Source) -> Events:
    """The cells that report their progress line by line are the agent's. The rest are the person's own work."""
    database = source.database()
    starts = {row.get("session"): row.get("start") for row in database.rows("sessions")}

    def on_cell(cell: Message) -> Events:
        code, markers = _LINE_MARKER.subn("", text_of(cell["source_raw"]))
        if markers:
            session = Session(source, f"ipython-{cell['session']}", time=borrowed(starts.get(cell["session"])))
            yield from _code(session, {"format": "python", "content": code})

    return source.each(database.rows("history"), on_cell)


def _read_profile(source: Source) -> Events:
    profile, session = source.config(), Session(source)
    yield _settings.standing_permission(session, "auto_run", profile.get("auto_run") or None, "off")
    yield _settings.model_endpoint(session, "llm.api_base", dig(profile, "llm", "api_base"))
    yield _settings.hook(session, "start_script", profile.get("start_script"))
    yield session.system("context", _settings.scrub(profile.get("custom_instructions")), name="custom_instructions")


def _read_script_profile(source: Source) -> Events:
    text = "a profile in Python, which is run when it is chosen"
    yield Session(source).system("hook", text, name="profile", target=source.path)


def _read_job(source: Source) -> Events:
    job = source.json()
    yield _settings.schedule(Session(source), job.get("id"), job["prompt"], job, job.get("createdAt"))


PARSER = Parser(
    agent="open-interpreter",
    validated="capture",
    checked_version="0.4.3",
    stores=[
        Store("conversations/*.json", _read_conversation),
        Store(("profiles/*.yaml", "profiles/*.yml", "profiles/*.json"), _read_profile),
        Store("profiles/*.py", _read_script_profile),
        Store(".ipython/*/history.sqlite", _read_ipython, rank=1, secondary=True),
        Store("cron/*/*.json", _read_job),
        *_codex_stores.stores(".openinterpreter", carves=False),
    ],
    tools={**_codex.TOOLS, **{name: tool for tool, names in _IMITATED for name in names.split()}},
    mcp_names=_codex.MCP_NAMES,
    skips=_codex_stores.SKIPS,
)
