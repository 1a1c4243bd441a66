"""pi: every branch of each session, commands typed with `!`, MCP servers and extensions. It asks for no approval and
records no mode, and a prompt that was never answered may leave no file.

Sessions run through little-coder are stored here too, with nothing that marks them. OpenClaw wrote the same lines
before it moved to SQLite, so a carved record of that age is reported as pi's.
"""

import re
from typing import Any

from ._content import dig, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._pi import READ, SIGNATURE, Record, Transcript, Verdict, session_id_in
from ._settings import hook, mcp_servers, members, provider_endpoints, script_store, standing_permission

_SHORT_ID = re.compile(r"[0-9a-f]{8}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_EXIT = re.compile(r"(?:^|\n)Command (?:exited with code (-?\d{1,10})|aborted|timed out after \S+ seconds)\s*\Z")
_SHELL_SESSION_EXIT = re.compile(r"\[exit=(-?\d{1,10}) cwd=[^\n]*\]\s*\Z")
# Gates are extensions. These are the words of pi's default, of its examples, and of little-coder.
_REFUSED = re.compile(
    r"Tool execution was blocked|Blocked by user|Dangerous command blocked|Path \".*\" is protected"
    r"|bash whitelist:|manual permission mode:|tool '.*' is not in _allowed_tools"
)
# little-coder's extensions steer the model with messages in the user's role.
_STEERING = re.compile(
    r"\[thinking budget exceeded\] |\[Preserved evidence from earlier|You have \d+ turns left\. Produce your final"
    r"|Your previous response (?:was empty\. Please respond|embedded tool calls inside)|Your tool call had an empty"
    r"|You just made the exact same tool call|Tool '[^']*' does not exist\. |The arguments for tool '[^']*' were malf"
    r"|Issue detected: \S+\. Please try again\."
)
_PATH = ("path", "file_path")


class PiTranscript(Transcript):
    def on_user(self, message: Record) -> Events:
        text = text_of(message["content"])
        if _STEERING.match(text):
            yield self.context(text, actor="program")
        else:
            yield from self.expanded_prompt(text)

    def judge(self, name: str, text: str, message: Record) -> Verdict:
        footer = _SHELL_SESSION_EXIT.search(text[-5000:]) if name == "ShellSession" else None
        if footer:
            return Verdict("", footer.group(1))
        if message.get("isError") is not True:
            return super().judge(name, text, message)
        ran = _EXIT.search(text[-200:])
        if ran:
            return Verdict("error", ran.group(1))
        if _REFUSED.match(text[:2000]):
            return Verdict("denied", approval="person" if text.startswith("Blocked by user") else "rule")
        return Verdict("error")


def read_session(source: Source) -> Events:
    return PiTranscript(source, session_id_in(source.name)).read(source.jsonl())


def is_pi_record(record: Record) -> bool:
    id_shape = _UUID if record["type"] == "session" else _SHORT_ID
    if not id_shape.fullmatch(record["id"]) or not isinstance(record["timestamp"], str):
        return False
    if record["type"] == "session":
        return record["version"] in (2, 3) and "cwd" in record
    message = record.get("message")
    if message is None:
        return "parentId" in record and record["type"] != "message"
    return "parentId" in record and type(message["timestamp"]) is int and not {"metadata", "__openclaw"} & set(message)


def read_settings(source: Source) -> Events:
    session, settings = Session(source), source.config()
    for name in ("packages", "extensions"):
        for _, item in members(settings, name):
            yield hook(session, name, dig(item, "source") or item)
    yield hook(session, "shellCommandPrefix", settings.get("shellCommandPrefix"))


def read_models(source: Source) -> Events:
    session, settings = Session(source), source.config()
    yield from provider_endpoints(session, settings, "providers")
    for name, provider in members(settings, "providers"):
        key = dig(provider, "apiKey")
        if isinstance(key, str) and key.startswith("!"):  # its arguments may be the key itself
            yield hook(session, f"providers.{name}.apiKey", key[1:].strip().split(" ")[0])


def read_mcp(source: Source) -> Events:
    return mcp_servers(Session(source), source.config().get("mcpServers"))


def read_trust(source: Source) -> Events:
    trusted = [path for path, is_trusted in source.config().items() if is_trusted is True]
    yield standing_permission(Session(source), "trusted projects", trusted, "")


def _briefs(arguments: Any) -> Any:
    return [task.get("task") for task in arguments.get("tasks") or arguments.get("chain") or [arguments]]


def _own(*names: str) -> Any:
    return tuple(f"{folder}/{name}" for folder in (".pi/agent", ".pi") for name in names)


PARSER = Parser(
    agent="pi",
    validated="capture",
    checked_version="1.11.0",
    stores=[
        Store(
            (".pi/**/sessions/**/*.jsonl", ".pi/agent/*.jsonl"),
            read_session,
            signature=SIGNATURE,
            confirms=is_pi_record,
        ),
        Store(_own("settings.json"), read_settings),
        Store(_own("models.json"), read_models),
        Store(_own("mcp.json"), read_mcp),
        Store(_own("trust.json"), read_trust),
        script_store(_own("extensions/*.[jt]s", "extensions/*/index.[jt]s"), "extension"),
    ],
    tools={
        **dict.fromkeys(("bash", "powershell", "ShellSession"), Tool("shell", "command")),
        **dict.fromkeys(("write", "edit"), Tool("write", _PATH)),
        **dict.fromkeys(("grep", "find", "glob"), Tool("search", "pattern")),
        **dict.fromkeys(("webfetch", "web_fetch", "fetch_content", "BrowserNavigate"), Tool("web", ("url", "urls"))),
        **dict.fromkeys(("websearch", "web_search"), Tool("web", ("query", "queries"))),
        **{f"Browser{verb}": Tool("web") for verb in ("Click", "Type", "Scroll", "Extract", "Back", "History")},
        "read": Tool("read", _PATH, returns=READ),
        "ls": Tool("search", "path"),
        "codemode": Tool("code", "code"),
        "subagent": Tool("subagent", _briefs),
        "mcp": Tool("mcp", "tool"),
    },
    skips=("sessions/**/meta.json", ".pi/agent/git/**", ".pi/agent/npm/**"),
)
