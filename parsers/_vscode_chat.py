"""One chat of VS Code, from a JSON file, a log of changes, or the oldest releases' row in state.vscdb."""

import re
from typing import Any, Dict, Iterable, Optional, Set

from ._content import dig, text_of
from ._contract import Event, Events, Session, Source
from ._settings import list_of
from ._time import borrowed
from ._tools import path_of
from ._vscdb import is_backup, workspace_of
from ._vscode_calls import plain_id
from ._vscode_log import Log, name_of
from ._vscode_pairing import letters
from ._vscode_response import Response

PERMISSION_LEVELS = {"default": "on", "assisted": "partial", "autoApprove": "off", "autopilot": "off"}
_NEWEST_VERSION = 3
_ADDRESSEE = re.compile(r"\A\s*(?:@\S+\s+)?(?:/[\w.-]+\s+)?")
_ENDINGS = {2: "cancelled", 3: "failed"}


def with_twins(events: Events, conversation: Any = None) -> Events:
    """The extension's own copies share no id with the editor's, except those of the conversation and of calls."""
    for event in filter(None, events):
        scope = conversation or event.session.id
        if event.tool_use_id:
            event.tool_use_id = plain_id(event.tool_use_id)
            event.twin = f"{scope} {event.tool_use_id}"
        elif event.turn_type in ("user", "assistant", "thinking"):
            event.twin = f"{scope} {letters(_ADDRESSEE.sub('', event.text))}"
        yield event


def read_json(source: Source) -> Events:
    document = source.json()
    return read_chat(source, document.get("chat") or document)  # one on its way to another window is wrapped


def read_chat(source: Source, chat: Dict[str, Any]) -> Events:
    reader = _Chat(source, chat)
    yield from source.each(chat["requests"], reader.on_request, ref="requests")
    yield from reader.unsent([dig(chat, "inputState", "inputText")])


def read_log(source: Source) -> Events:
    log = Log(source)
    reader, kept = _Chat(source, log.chat), log.chat.get("requests")
    reader.undone = log.requests.keys() - set(map(name_of, list_of(kept)))
    yield from source.each(log.requests.values(), reader.on_request)
    yield from reader.unsent(log.drafts)


class _Chat:
    def __init__(self, source: Source, chat: Dict[str, Any]) -> None:
        self.undone: Set[Any] = set()
        self._source, self._chat = source, chat
        self._session = session = Session(source, chat.get("sessionId") or source.stem, started="interactive")
        session.project = path_of(chat.get("workingDirectory")) or workspace_of(source)
        session.title, session.time = chat.get("customTitle") or chat.get("computedTitle"), chat.get("creationDate")
        session.rank += is_backup(source)
        self._conversation: Any = None  # the extension's id for it, which older releases made up apart
        self._prompts: Set[str] = set()
        version = chat.get("version")
        if version is not None and version not in range(_NEWEST_VERSION + 1):
            source.problem(f"chat version {text_of(version)} is not known; it was read as version {_NEWEST_VERSION}")

    def on_request(self, request: Dict[str, Any]) -> Events:
        session, metadata = self._session, dig(request, "result", "metadata")
        session.model = dig(metadata, "resolvedModel") or request.get("modelId") or ""
        folder = text_of(dig(metadata, "cacheKey"))
        session.project = session.project or (path_of(folder) if folder.count("://") == 1 else "")
        self._conversation = dig(metadata, "sessionId") or self._conversation
        return with_twins(self._request(request), self._conversation)

    def _request(self, request: Dict[str, Any]) -> Events:
        session, time = self._session, request.get("timestamp")
        # A chat is copied when its window changes workspace. The time keeps apart requests whose ids merely count.
        name = (request["requestId"], time or session.id) if request.get("requestId") else None
        level = text_of(dig(request, "modeInfo", "permissionLevel"))
        yield session.permission(level, PERMISSION_LEVELS.get(level, ""), time, key=name and (name, "level"))
        if name_of(request) in self.undone or request.get("shouldBeRemovedOnSend") or request.get("isHidden"):
            text = f"rewound: request {request.get('requestId')}, which follows, was later undone or replaced"
            yield session.system("session", text, borrowed(time), key=name and (name, "undone"))
        yield self._prompt(request, name)
        yield session.system("context", _attached(request), time, key=name and (name, "attached"), name="attachments")
        yield from Response(session, request, name).events()
        metadata = dig(request, "result", "metadata")
        for summary in dig(metadata, "summaries") or [dig(metadata, "summary")]:
            yield session.system("compaction", dig(summary, "text"), key=name and (name, "summary"))
        yield self._ending(request, name)

    def _prompt(self, request: Dict[str, Any], name: Any) -> Optional[Event]:
        text, time = _message(request), request.get("timestamp")
        self._prompts.add(text.strip())
        if request.get("isSystemInitiated"):
            return self._session.system("context", text, time, key=name, actor="program")
        if request.get("message") is None:
            self._source.damaged("a request without its message")
        return self._session.user(text, time, key=name)

    def _ending(self, request: Dict[str, Any], name: Any) -> Optional[Event]:
        how = "cancelled" if request.get("isCanceled") else _ENDINGS.get(dig(request, "modelState", "value"))
        error = text_of(
            dig(request, "result", "errorDetails", "message") or dig(request, "responseErrorDetails", "message")
        )
        text = ": ".join(filter(None, (f"request {how or 'failed'}", error))) if how or error else ""
        return self._session.system("session", text, dig(request, "modelState", "completedAt"), key=name)

    def unsent(self, drafts: Iterable[Any]) -> Events:
        """What the person wrote, but the agent was never given."""
        source, session = self._source, self._session

        def on_text(why: str, text: Any) -> Events:
            text = text_of(text).strip()
            if text and not any(text in prompt for prompt in self._prompts):
                yield session.system("other", text, key=(session.id, why), name=why, actor="person")

        queued = (_message(dig(item, "request")) for item in self._chat.get("pendingRequests") or ())
        yield from source.each(queued, on_text, "queued_prompt", ref="pendingRequests")
        yield from source.each(filter(None, drafts), on_text, "unsent_draft")


def _message(request: Any) -> str:
    message = dig(request, "message")
    if not isinstance(message, dict):
        return text_of(message)
    return text_of(message.get("text")) or "".join(text_of(dig(part, "text")) for part in message.get("parts") or ())


def _attached(request: Dict[str, Any]) -> str:
    """The files and other things sent with a prompt, instruction files among them."""
    names = []
    for variable in dig(request, "variableData", "variables") or ():
        uri = dig(variable, "value", "uri") or dig(variable, "value")
        names.append(path_of(uri) if dig(uri, "scheme") else text_of(dig(variable, "name")))
    return "\n".join(dict.fromkeys(filter(None, names)))
