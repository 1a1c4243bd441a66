"""Codex's display items for tool use. A rollout holds them in snake case, and the history database in camel case."""

from typing import Any, Callable, Dict, NamedTuple, Optional

from ._codex_speech import Thread, typed_command
from ._codex_tools import Verdict, web_target
from ._content import describe_base64, dig, text_of
from ._contract import Events
from ._tools import command_line, path_of, unwrap

Item = Dict[str, Any]
_OUTCOMES = {"completed": "ok", "failed": "error", "declined": "denied"}


class Use(NamedTuple):
    """One use of a tool, from its start to its end."""

    name: str
    arguments: Any
    action: str = ""
    target: Optional[str] = None
    output: Any = None
    verdict: Verdict = Verdict()
    is_typed: bool = False


def _either(item: Item, *names: str) -> Any:
    return next((item[name] for name in names if item.get(name) is not None), None)


def _status(item: Item) -> Verdict:
    return Verdict("error" if item.get("success") is False else _OUTCOMES.get(text_of(item.get("status")), ""))


def command(item: Item) -> Use:
    argv, code = item["command"], _either(item, "exit_code", "exitCode")
    line = unwrap(argv) if isinstance(argv, str) else command_line(argv)
    verdict = _status(item)
    if type(code) is int and verdict.outcome != "denied":
        verdict = Verdict("error" if code else "ok", code)
    elif verdict.outcome == "ok":
        verdict = Verdict()
    output = _either(item, "aggregated_output", "aggregatedOutput", "stdout")
    arguments = {"command": argv, "cwd": path_of(item.get("cwd"))}
    is_typed = item.get("source") in ("user_shell", "userShell")
    return Use("commandExecution", arguments, "shell", line, output, verdict, is_typed)


def file_change(item: Item) -> Use:
    changes = item["changes"]
    if isinstance(changes, dict):
        kinds = {path: change.get("type") for path, change in changes.items()}
    else:
        kinds = {change["path"]: dig(change, "kind", "type") for change in changes}
    action = "delete" if set(kinds.values()) == {"delete"} else "write"
    output = [item.get("stdout"), item.get("stderr")]
    return Use("fileChange", {"changes": changes}, action, "\n".join(kinds), output, _status(item))


def mcp_call(item: Item) -> Use:
    call, result, verdict = item.get("invocation") or item, item.get("result"), _status(item)
    failure = dig(item, "error", "message") or dig(result, "Err")
    if dig(result, "Ok"):
        result, verdict = result["Ok"], Verdict("ok")  # type: ignore[index]
    if failure or dig(result, "isError") or dig(result, "is_error"):
        verdict = Verdict("error")
    server, tool = call["server"], call["tool"]
    output = failure or dig(result, "content") or result
    return Use(f"mcp__{server}__{tool}", call.get("arguments"), "mcp", f"{server}/{tool}", output, verdict)


def _dynamic_call(item: Item) -> Use:
    output = _either(item, "content_items", "contentItems", "error")
    return Use(item["tool"], item.get("arguments"), output=output, verdict=_status(item))


def _agent_call(item: Item) -> Use:
    agents = _either(item, "receiver_thread_ids", "receiverThreadIds")
    arguments = {"prompt": item.get("prompt"), "agents": agents}
    action = "subagent" if item.get("prompt") else "other"
    states = _either(item, "agents_states", "agentsStates")
    return Use(item["tool"], arguments, action, text_of(agents), states, _status(item))


def web_search(item: Item) -> Use:
    action = item.get("action") or {"query": item.get("query")}
    return Use("web_search", action, "web", text_of(web_target(action) or item.get("query")), item.get("results"))


def image_generation(item: Item) -> Use:
    arguments = {"prompt": _either(item, "revised_prompt", "revisedPrompt")}
    image = describe_base64(item["result"], "image") if item.get("result") else None
    path = text_of(_either(item, "saved_path", "savedPath"))
    return Use("image_generation", arguments, "other", path, image, _status(item))


# By the item's type in lower case.
USES: Dict[str, Callable[[Item], Use]] = {
    "commandexecution": command,
    "filechange": file_change,
    "mcptoolcall": mcp_call,
    "dynamictoolcall": _dynamic_call,
    "collabagenttoolcall": _agent_call,
    "websearch": web_search,
    "imagegeneration": image_generation,
    "imageview": lambda item: Use("view_image", {"path": path_of(item["path"])}),
}
# These only repeat a record that has more to say.
ECHOES = ("subagentactivity", "sleep", "extension", "contextcompaction", "hookprompt", "functioncalloutput")


def events_of(thread: Thread, use: Use, call_id: Any, began: Any, ended: Any, key: Any = None) -> Events:
    if use.is_typed:
        yield typed_command(thread, use.target or "", began, key, call_id)
    else:
        twin = use.target if use.action == "web" else call_id  # some releases store a search without its id
        yield thread.call(
            use.name, call_id, use.arguments, began, key=key, twin=twin, action=use.action, target=use.target
        )
    if use.output is not None or use.verdict.outcome:
        yield thread.result(
            thread.last_call,
            use.output,
            ended,
            key=key,
            actor="person" if use.is_typed else "agent",
            outcome=use.verdict.outcome,
            exit_code=use.verdict.exit_code,
        )
