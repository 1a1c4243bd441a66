"""JetBrains AI Assistant keeps a project's chats in the IDE's workspace file, and the steps of an agent's chat in a log
of its own. Nothing in a chat has a time, so all borrows its start. Where the chat drove another agent whose transcript
is there, it only names that session.
"""

import base64
import re
from typing import Any, Dict, List, Tuple

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import Events, Files, Group, Held, Parser, Session, Source
from ._jetbrains import KINDS, Steps, kind_of, tools

Record = Dict[str, Any]

_IDES = ("/.config/JetBrains/*/", "/Library/Application Support/JetBrains/*/", "/AppData/Roaming/JetBrains/*/")
_WORKSPACES, _LOGS = "workspace/*.xml", "aia-task-history/*.events"
_MARKER = "AUI_EVENTS_V1"
_COMPONENT = re.compile(r'<component name="ChatSessionStateTemp">(.*?)(?:</component>|\Z)', re.DOTALL)
_MESSAGE = re.compile(r"<SerializedChatMessage>.*?(?:</SerializedChatMessage>|(?=<SerializedChat)|\Z)", re.DOTALL)
_RECENT = re.compile(r'<entry key="([^"<]*)">\s*<value>\s*<RecentProjectMetaInfo [^<]*projectWorkspaceId="([^"<]*)"')
_SHORTEST_ID = 16


def _options(fragment: str) -> Any:
    """One element at a time is parsed: damage then costs that element alone, and no entity can be declared."""
    from xml.etree import ElementTree

    def value(element: Any) -> Any:
        if element.tag == "option":
            return element.get("value", value(element[0]) if len(element) else element.text)
        if element.tag == "list":
            return [value(item) for item in element]
        return {option.get("name"): value(option) for option in element.findall("option")}

    try:
        return value(ElementTree.fromstring(fragment))
    except ElementTree.ParseError as error:
        raise ValueError(f"not XML: {error}") from None


def _project(workspace: Source) -> str:
    import html

    recent = workspace.near("../options/recentProjects.xml")
    paths = {name: path for path, name in _RECENT.findall(recent.text() if recent else "")}
    return html.unescape(paths.get(workspace.stem, "")).replace("$USER_HOME$", workspace.base)


class Ide:
    """The chats of one release of one IDE. The next release starts with a copy of them, so every event has a key."""

    def __init__(self, files: Files) -> None:
        self.logs = {log.stem: log for log in files.matching(_LOGS)}
        self.sessions: Dict[str, Session] = {}
        self.endings: List[Held] = []  # given last, or the undated rows would borrow their times
        self.transcripts = [name for name in files[0].names() if name.endswith(".jsonl")] if self.logs else []
        self.drives: Dict[str, Tuple[str, bool]] = {name: self.driven(log) for name, log in self.logs.items()}

    def driven(self, log: Source) -> Tuple[str, bool]:
        """The agent and session that a chat drove, and whether that session's own transcript is in the evidence."""
        link = log.near(f"{log.stem}.agentsession")
        text = link.text().strip() if link else ""
        name = text.partition(":")[2]
        return text, len(name) >= _SHORTEST_ID and any(name in path for path in self.transcripts)

    def read_workspace(self, source: Source) -> Events:
        component = _COMPONENT.search(source.text())
        if component:
            chats = component[1].split("<SerializedChat>")[1:]
            if not chats and 'name="displayContent"' in component[1]:
                source.unknown("chats of another shape")
            yield from source.each(enumerate(chats), self.on_chat, source, _project(source), ref="chats")

    def on_chat(self, source: Source, project: str, numbered: Tuple[int, str]) -> Events:
        number, text = numbered
        session = Session(source, f"{source.stem}#{number}", project=project, started="interactive")
        head = "<SerializedChat>" + "".join(_MESSAGE.sub("", text).partition("</SerializedChat>")[:2])
        yield from source.each([head], self.on_head, session)  # apart, so that a torn chat still gives its messages
        if not self.drives.get(session.id, ("", False))[1]:
            session.rank += session.id in self.logs
            yield from source.each(enumerate(_MESSAGE.findall(text)), _on_message, session, ref="messages")
            session.rank = source.rank

    def on_head(self, session: Session, head: str) -> None:
        chat = _options(head)
        session.id, session.title = chat["uid"], dig(chat, "title", "text")
        session.time = dig(chat, "statisticInformation", "timestamp")
        self.sessions[session.id] = session
        self.endings.append(session.current_source.hold((session, chat.get("chatModelId"), chat.get("modifiedAt"))))

    def read_log(self, source: Source) -> Events:
        session = self.sessions.get(source.stem) or Session(source, source.stem, started="interactive")
        driven, is_elsewhere = self.drives[source.stem]
        if driven:
            text = f"This chat drove {driven}" + (", whose own transcript gives its events." if is_elsewhere else ".")
            yield session.system("session", text, key=(session.id, "drove"), target=driven)
        if not is_elsewhere:
            # Agents that come through ACP may mark a failed command as completed, and show only part of a file.
            steps = Steps(source, succeeded=("FileChangesBlock",))
            yield from source.each(filter(str.strip, source.lines()), _on_line, source, session, steps)
            yield from steps.events()


def _on_message(session: Session, numbered: Tuple[int, str]) -> Events:
    message, key = _options(numbered[1]), (session.id, numbered[0])
    author, shown, sent = message.get("author", "User"), message.get("displayContent"), message.get("internalContent")
    if author == "Assistant":
        yield session.assistant(shown or sent, key=key, twin=text_of(shown))
    elif author == "User":
        yield session.user(shown, key=key)
        yield session.system("context", sent if sent != shown else "", key=key)
    else:
        session.current_source.unknown(f"author:{author}")
        yield session.system("other", shown or sent, key=key, name=author)
    if message.get("attachments"):
        yield session.system("context", to_json(message["attachments"]), key=key, name="attachments")


def _on_line(source: Source, session: Session, steps: Steps, line: str) -> None:
    if line.strip() == _MARKER:
        return
    record = source.loads(base64.b64decode(line.strip(), validate=True))
    kind = record["type"].rpartition(".")[2]
    if kind == "ChatSessionUserPromptEvent":
        steps.later(_on_prompt, session, record, (session.id, "line", source.line))
    elif kind != "ChatSessionMessageBlockEvent":
        source.unknown(kind)
    elif kind_of(record["event"]) in KINDS:
        steps.add(session, record["event"])
    else:
        source.unknown(kind_of(record["event"]))


def _on_prompt(session: Session, record: Record, key: Any) -> Events:
    yield session.user(record["prompt"], key=key)
    if record.get("attachments"):
        yield session.system("context", to_json(record["attachments"]), key=key, name="attachments")


def _on_ending(ending: Tuple[Session, Any, Any]) -> Events:
    session, model, time = ending
    text = f"chat last saved, with {model or 'no model named'}"
    yield session.system("session", text, time, key=(session.id, "saved", time), target="saved")


def read_ide(files: Files) -> Events:
    ide = Ide(files)
    yield from files.matching(_WORKSPACES).each(ide.read_workspace)
    yield from files.matching(_LOGS).each(ide.read_log)
    yield from files[0].each(ide.endings, _on_ending)


PARSER = Parser(
    agent="jetbrains-ai",
    validated="sample",
    stores=[
        Group(
            [ide + files for ide in _IDES for files in (_WORKSPACES, _LOGS)],
            read_ide,
            lambda path: path.rsplit("/", 2)[0],
        ),
        _settings.settings_store(".ai/mcp/mcp.json", {"mcpServers": _settings.servers_setting}),
    ],
    tools=tools(keeps_whole_files=False),
    skips=("aia-task-history/*",),
)
