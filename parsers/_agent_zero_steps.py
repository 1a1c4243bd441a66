"""Agent Zero stores a chat twice: a timed log, capped and cut short, and each agent's history, which has no times.

Both are brought to one shape, the step, so that they can be matched.
"""

import re
from typing import Any, Dict, Iterator, Optional, Tuple

from ._content import dig, maybe_json, text_of

Record = Dict[str, Any]

CODE_TOOL = "code_execution_tool"
STATUS_TYPES = ("error", "warning", "info", "hint", "progress", "util", "input")
_TOOLS_BY_TYPE = {"code_exe": CODE_TOOL, "subagent": "call_subordinate", "browser": "browser_agent"}
_USING = re.compile(r"Using (?:MCP )?tool '([^']+)'")
_IDENTIFYING = ("code", "keyboard", "path", "message", "query", "text")
_COMPARED = 200  # the log cuts the middle out of a long value, never its start


class Step:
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
            return (self.agent, self.kind, self.text.strip()[:_COMPARED])
        return (self.agent, self.kind, call_mark(self.name, self.arguments))


def call_mark(name: str, arguments: Any) -> str:
    value = next(filter(None, (dig(arguments, key) for key in _IDENTIFYING)), "")
    return f"{name.partition(':')[0]} {text_of(value).strip()[:_COMPARED]}"


def from_log(item: Record) -> Optional[Iterator[Step]]:
    """The steps of an item, or None for a type that is not known."""
    kind, values = item["type"], item.get("kvps") or {}
    agent, content = int(item.get("agentno", item.get("agent_number")) or 0), item.get("content")
    if kind == "user":
        return iter([Step("user", agent, _with_attachments(content, values))])
    if kind == "response":
        return iter([Step("reply", agent, content)])
    if kind == "agent":  # its call is the next item
        return (Step("thinking", agent, values.get(key)) for key in ("reasoning", "thoughts") if values.get(key))
    if kind in ("error", "warning"):
        return iter([Step("status", agent, [item.get("heading"), content], kind)])
    if kind in STATUS_TYPES:
        return iter(())
    if kind not in ("tool", "mcp", *_TOOLS_BY_TYPE):
        return None
    name_key, using = "tool_name" if kind == "mcp" else "_tool_name", _USING.search(text_of(item.get("heading")))
    name = using.group(1) if using else text_of(values.get(name_key)) or _TOOLS_BY_TYPE.get(kind, "")
    step = Step("call", agent, content, name, {key: value for key, value in values.items() if key != name_key})
    step.is_mcp, step.id = kind == "mcp", item.get("id")
    return iter([step])


def _with_attachments(text: Any, holder: Record) -> Any:
    names = (text_of(path).rpartition("/")[2] for path in holder.get("attachments") or ())
    return [text, *(f"[attached: {name}]" for name in names)]


def is_group(node: Any) -> bool:
    """Whether a node of a history holds messages, and is not one."""
    return isinstance(node, dict) and (
        node.get("_cls") in ("Bulk", "Topic") or bool(node.keys() & {"messages", "records"})
    )


def from_history(agent: int, message: Record) -> Iterator[Step]:
    content: Any = message.get("content")
    if is_group(message):
        yield Step("summary", agent, message["summary"])
    elif message["ai"]:
        yield from _from_model(agent, content)
    elif dig(content, "tool_result") is not None:
        yield Step("result", agent, content["tool_result"], text_of(content.get("tool_name")))
    elif dig(content, "user_message") or dig(content, "user_intervention"):
        yield Step("context", agent, content.get("system_message"))
        typed = _with_attachments(content.get("user_message") or content["user_intervention"], content)
        yield Step("context" if agent else "user", agent, typed, "brief" if agent else "")
    elif dig(content, "system_warning"):
        yield Step("context", agent, content["system_warning"])
    else:
        yield Step("context", agent, dig(content, "preview") or content)


def _from_model(agent: int, content: Any) -> Iterator[Step]:
    text = text_of(content)
    turn = content if isinstance(content, dict) else maybe_json(text[text.find("{") : text.rfind("}") + 1])
    name, arguments = text_of(dig(turn, "tool_name")), dig(turn, "tool_args")
    if not name:  # Agent Zero repairs malformed JSON, so the log may have a call for this
        yield Step("status", agent, text, "malformed model output")
        return
    yield Step("thinking", agent, turn.get("thoughts"))
    if name == "response":
        yield Step("reply", agent, dig(arguments, "text") or dig(arguments, "message"))
    else:
        yield Step("call", agent, "", name, arguments)
