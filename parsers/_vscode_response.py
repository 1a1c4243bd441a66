"""The response to one request, which is stored twice: as the model's rounds, and as the parts that the editor showed.

The rounds have the whole arguments and results, but exist only once the request has ended. The parts have the
approvals. So the rounds lead, and a part that they lack is placed after the last call that both views have.
"""

import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ._chat import outline
from ._content import dig, text_of
from ._contract import Events, Session
from ._settings import list_of
from ._time import borrowed
from ._tools import path_of
from ._vscode_calls import Call, Part, markdown, plain_id
from ._vscode_pairing import letters, pair
from ._vscode_tools import TOOLS

_TEXTS = (None, "text", "markdown", "markdownContent", "markdownVuln", "inlineReference")
_CALLS = ("toolInvocationSerialized", "toolInvocation")
_EDITS = ("textEditGroup", "notebookEditGroup", "textEdit", "externalEdit")
_NOISE = (
    *("undoStop", "codeblockUri", "prepareToolInvocation", "mcpServersStarting", "progressMessage", "progressTask"),
    *("progressTaskSerialized", "command", "extensions", "treeData", "multiDiffData", "usage", "reference"),
    *("clearToPreviousToolInvocation", "disabledClaudeHooks", "autoModeResolution", "codeCitation", "usedContext"),
)
_NOTICES = (
    *("warning", "info", "confirmation", "elicitation", "elicitationSerialized", "questionCarousel", "pullRequest"),
    *("workspaceEdit", "planReview", "hook"),
)
_HANDED_OVER = ("isConfirmed", "resultDetails")
_FENCE = re.compile(r"\s*`{3,}\s*")


class Response:
    """`name` makes the keys of its events; it is None for a request with no id."""

    def __init__(self, session: Session, request: Dict[str, Any], name: Any) -> None:
        self._session, self._source, self._name = session, session.current_source, name
        metadata, parts = dig(request, "result", "metadata"), request.get("response") or []
        self._rounds = _objects(dig(metadata, "toolCallRounds"))
        self._calls = [
            [Call(asked, dig(metadata, "toolCallResults", text_of(asked.get("id")))) for asked in calls]
            for calls in (_objects(turn.get("toolCalls")) for turn in self._rounds)
        ]
        self._said = letters("".join(text_of(turn.get("response")) for turn in self._rounds))
        self._thought = letters("".join(_thought(dig(turn, "thinking", "text")) for turn in self._rounds))
        self._children: Dict[str, Session] = {}
        self._count = 0
        self._only_shown = self._align(list(_steps(parts if isinstance(parts, list) else [parts])))

    def events(self) -> Events:
        each = self._source.each
        yield from each(self._only_shown.get(None, ()), self._on_shown)
        yield from each(zip(self._rounds, self._calls), self._on_round, ref="toolCallRounds")

    def _key(self) -> Any:
        self._count += 1
        return self._name and (self._name, self._count)

    def _on_round(self, made: Tuple[Part, List[Call]]) -> Events:
        session, (turn, calls) = self._session, made
        time = turn.get("timestamp")
        yield session.thinking(_thought(dig(turn, "thinking", "text")), time, key=self._key())
        yield session.assistant(turn.get("response"), time, key=self._key())
        for call in calls:
            yield from self._source.each([call], lambda call: call.events(session, time, self._key()))
            yield from self._source.each(self._only_shown.get(call, ()), self._on_shown)
        yield session.system("compaction", turn.get("summary"), key=self._name and (self._name, "summary"))

    def _align(self, steps: List[Any]) -> Dict[Optional[Call], List[Any]]:
        """Give the model's calls their parts. Returns the other steps, by the call that they follow."""
        asked = [call for calls in self._calls for call in calls]
        partners = pair(asked, [step for step in steps if isinstance(step, Call)])
        written = " ".join(text_of(call.asked.get("arguments")) for call in asked if _writes(call))
        left: Dict[Optional[Call], List[Any]] = {}
        last = editing = None
        for step in steps:
            if isinstance(step, Call) and step in partners:
                last = partners[step]
                last.shown = step.shown
                editing = last if _writes(last) and not last.asked.get("arguments") else None
            elif dig(step, "kind") in _EDITS:
                if editing:
                    editing.edits.append(step)
                elif not written or re.split(r"[/\\]", path_of(step.get("uri")))[-1] not in written:
                    edit = Call(shown={"toolId": step["kind"]})
                    edit.edits.append(step)
                    left.setdefault(last, []).append(edit)
            else:
                editing = step if isinstance(step, Call) and _writes(step) else editing
                left.setdefault(last, []).append(step)
        return left

    def _on_shown(self, step: Any) -> Events:
        session = self._session
        if isinstance(step, Call):
            maker = self._maker(step)
            if maker is not session:
                maker.last_stamp = session.last_stamp
            yield from step.events(maker, None, self._key())
        elif isinstance(step, list):
            yield session.assistant(self._unsaid(step), key=self._key())
        elif step["kind"] == "thinking":
            text = _thought(step.get("value"))
            yield None if letters(text) in self._thought else session.thinking(text, key=self._key())
        else:
            if step["kind"] not in _NOTICES:
                self._source.unknown(f"part:{step['kind']}")
            facts = outline({name: _plain(value) for name, value in step.items() if name != "kind"})
            action = "context" if step["kind"] == "hook" else "other"
            yield session.system(action, facts, key=self._key(), name=step["kind"])

    def _maker(self, call: Call) -> Session:
        """A subagent's calls are shown in its parent's response."""
        session, child = self._session, plain_id(call.shown.get("subAgentInvocationId"))
        if child and child not in self._children:
            self._children[child] = Session(self._source, child, parent=session.id, project=session.project)
            self._children[child].time = borrowed(session.time)
        return self._children.get(child, session)

    def _unsaid(self, run: List[Part]) -> str:
        """The text of a run of parts, less what the rounds have. Bare fences are how the editor frames an edit."""
        texts = list(map(_text, run))
        prose = [text for part, text in zip(run, texts) if dig(part, "kind") != "inlineReference" and letters(text)]
        new = [text for text in prose if letters(text) not in self._said]
        if len(new) < len(prose) or (self._said and not prose):
            return "".join(new)
        holds_code = any("```" in text for text in prose)
        return "".join(text for text in texts if holds_code or not _FENCE.fullmatch(text)).strip()


def _objects(items: Any) -> List[Part]:
    return [item for item in list_of(items) if isinstance(item, dict)]


def _plain(value: Any) -> Any:
    return markdown(value) if dig(value, "value") is not None else value


def _thought(value: Any) -> str:
    return "".join(map(text_of, value)) if isinstance(value, list) else text_of(value)


def _text(part: Any) -> str:
    if dig(part, "kind") != "inlineReference":
        return markdown(dig(part, "content") or dig(part, "text") or part)
    target = part.get("inlineReference")
    name = part.get("name") or dig(target, "name") or re.split(r"[/\\]", path_of(dig(target, "uri") or target))[-1]
    return f"`{name}`"


def _writes(call: Call) -> bool:
    return call.name in TOOLS and TOOLS[call.name].action == "write"


def _steps(parts: List[Any]) -> Iterator[Any]:
    """Each call as a Call, each run of text as a list of parts, and other parts as they are."""
    run: List[Any] = []
    calls: Dict[str, Call] = {}  # the latest of each tool
    for part in parts:
        kind = dig(part, "kind")
        if part is None or kind in _NOISE:
            continue
        if kind in _TEXTS:
            run.append(part)
            continue
        if run:
            yield run
        run, call = [], Call(shown=part)
        if kind not in _CALLS:
            yield part
        elif call.name.endswith("_internal") and call.model_name in calls:
            # The extension's tool hands over to the editor's, and only that one asks for approval.
            outer = calls.pop(call.model_name)
            outer.shown = {**outer.shown, **{name: part[name] for name in _HANDED_OVER if name in part}}
        else:
            calls.update({} if call.name.endswith("_internal") else {call.model_name: call})
            yield call
    if run:
        yield run
