"""A task's `api_conversation_history.json`: the model's view, with exact arguments and results."""

import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ._cline_step import Step
from ._cline_tools import SPOKEN, SUMMARIES, TOOLS
from ._content import between, dig, maybe_json, text_of
from ._contract import Source

_NOT_XML = ("edit", "editor", "bash", "skill", "skills")  # native only, and too likely in prose
_OTHER_XML = ("update_todo_list", "fetch_instructions", "load_mcp_documentation", "report_bug", "generate_explanation")
_XML_NAMES = "|".join(name for name in (*TOOLS, *SPOKEN, *SUMMARIES, *_OTHER_XML) if name not in _NOT_XML)
_XML_CALL = re.compile(f"<({_XML_NAMES})>(?=\\s*(?:<|\\Z))")
_XML_ARGUMENT = re.compile(r"<([a-zA-Z_]\w{0,40})>")
_BODIES = ("content", "diff", "args", "code_edit", "result", "response")  # may quote their own closing tag
RESULT_HEADER = re.compile(r"\[([\w-]{1,80})(?:\]|[ :].{0,100000}?\]) Result:[ \n]?", re.DOTALL)
_PROMPT_TAG = re.compile(r"<(task|feedback|answer|user_message)>")
# Only after these words are tags the person's. Anywhere else they may be part of a file or a web page.
_LEAD_IN = re.compile(
    r"\s*(?:(?:The user|You seem to be|New instructions for task|New message to respond|\[The user has switched"
    r"|\[TASK RESUMPTION\])[^<]{0,2000}|)\Z"
)
_INJECTED = ("<environment_details>", "# task_progress", "# TODO LIST", "# TODO: ", "[ERROR] You did not use a tool")
_CONTEXT = ("[", "<", "Subtask ", "Tool result:", "Skipping tool", "Tool [", "Files attached by", "Tool repetition")
_PROJECT = re.compile(r"^# Current Work(?:ing|space) Directory \((.*)\) Files", re.MULTILINE)
_MODEL = re.compile(r"^<model>(.*)</model>", re.MULTILINE)


class ApiHistory:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.steps: List[Step] = []
        self.project = ""
        self.model: Any = ""
        self.time: Any = None
        self.open_calls: List[Step] = []
        self.unfinished: Optional[Step] = None  # a result whose text is in the next block
        self.tags_prompts = False

    def add(self, kind: str, text: Any, name: str = "") -> Step:
        self.steps.append(Step(self.source, kind, text, self.time, self.model, name))
        return self.steps[-1]

    def on_message(self, message: Dict[str, Any]) -> None:
        self.time, self.unfinished = message.get("ts"), None
        self.model = dig(message, "modelInfo", "modelId") or message.get("model") or self.model
        if message.get("type") == "reasoning":
            self.add("thought", message.get("text") or [dig(part, "text") for part in message.get("summary") or ()])
        elif message.get("isSummary") or message.get("isTruncationMarker"):
            self.add("compaction", text_of(message["content"]))
        elif message["role"] in ("user", "assistant"):
            self.on_content(message["role"], message["content"], message.get("reasoning_content"))
        else:
            self.source.unknown(f"role:{message['role']}")
            return
        self.source.used()

    def on_content(self, role: str, content: Any, reasoning: Any) -> None:
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if role == "assistant":
            self.open_calls = []
        if reasoning and not any(block["type"] in ("thinking", "reasoning") for block in blocks):
            self.add("thought", reasoning)
        for block in blocks:
            kind = block["type"]
            if kind == "text":
                (self.on_user_text if role == "user" else self.on_reply)(text_of(block["text"]))
            elif kind in ("thinking", "reasoning"):
                self.add("thought", block.get("thinking") or block.get("text"))
            elif kind == "tool_use":
                self.on_call(block["name"], block.get("input"), block.get("id"))
            elif kind == "tool_result":
                self.on_result(text_of(block.get("content")), block.get("tool_use_id"), block.get("is_error") is True)
            elif kind in ("image", "document"):
                self.add("context", text_of(block))
            elif kind not in ("redacted_thinking", "thoughtSignature"):
                self.source.unknown(f"block:{kind}")

    def on_reply(self, text: str) -> None:
        for prose, name, arguments in _split_reply(text):
            if prose.strip():
                self.add("reply", prose.strip())
            if name:
                self.on_call(name, arguments, "")

    def on_call(self, name: str, arguments: Any, call_id: Any) -> None:
        if name in SPOKEN and dig(arguments, SPOKEN[name]):
            step = self.add("reply", text_of(arguments[SPOKEN[name]]), name)
            if arguments.get("command"):  # a completion may offer a command that shows its result
                self.add("call", {"command": arguments["command"]}, name)
        elif name in SUMMARIES:
            step = self.add("compaction", dig(arguments, "context") or "compaction", name)
        else:
            step = self.add("call", arguments, name)
        step.call_id = call_id
        self.open_calls.append(step)

    def on_user_text(self, text: str) -> None:
        unfinished, self.unfinished = self.unfinished, None
        if text.lstrip().startswith(_INJECTED):
            self.on_environment(text)
        elif unfinished:
            unfinished.text = text
            self.find_prompt(text, unfinished.name)
        elif RESULT_HEADER.match(text):
            self.on_result(text, None, False)
        elif not self.find_prompt(text, "") and text.strip():
            # A history that never tags its prompts was not written by the extension's own loop.
            is_prompt = not self.tags_prompts and not text.lstrip().startswith(_CONTEXT)
            self.add("prompt" if is_prompt else "context", text)

    def on_environment(self, text: str) -> None:
        project, model = _PROJECT.search(text), _MODEL.search(text)
        self.project = self.project or (project.group(1) if project else "")
        self.model = model.group(1) if model else self.model

    def on_result(self, text: str, call_id: Any, failed: bool) -> None:
        header = RESULT_HEADER.match(text)
        name, text = (header.group(1), text[header.end() :]) if header else ("", text)
        waiting = [call for call in self.open_calls if (call.call_id == call_id if call_id else call.name == name)]
        call = waiting[0] if waiting else None
        result = Step(self.source, "result", text, self.time, self.model, call.name if call else name)
        result.call_id, result.failed = call_id, failed
        if call:
            self.open_calls.remove(call)
            call.result = result
        if (call.kind == "call") if call else name not in SPOKEN:
            self.steps.append(result)
        if header and not text and not call_id:
            self.unfinished = result
        self.find_prompt(text, result.name)

    def find_prompt(self, text: str, tool: str) -> bool:
        """Add the person's words, if the text is one of the forms that carry them. `tool` names a result's call."""
        status: Any = maybe_json(text.partition("\n")[0]) if text.startswith('{"status":"') else None
        if dig(status, "status") in ("denied", "approved", "guidance") and status.get("feedback"):
            self.add("prompt", text_of(status["feedback"]))
            return True
        tag = _PROMPT_TAG.search(text)
        if not tag:
            return False
        before = text[: tag.start()]
        if tool and tool not in SPOKEN:
            if not before.startswith(("The user denied this operation and", "The user approved this operation and")):
                return False
        elif not _LEAD_IN.match(before) and not before.startswith("<explicit_instructions"):
            return False
        self.tags_prompts = True
        if not tool and before.startswith("<explicit_instructions"):
            self.add("context", before)
        words, _, after = text[tag.end() :].partition(f"\n</{tag.group(1)}>")
        self.add("prompt", (words if _ else between(text, tag.group(1)) or "").strip())
        if not tool and after.strip():  # the files and pages that the prompt mentions
            self.on_attached(after)
        return True

    def on_attached(self, text: str) -> None:
        attached, marker, details = text.partition(_INJECTED[0])
        self.add("context", attached.strip())
        self.on_environment(marker + details)


def _split_reply(text: str) -> Iterator[Tuple[str, str, Dict[str, str]]]:
    """Each XML call, with the prose before it. Nothing is escaped, so tags are found by name."""
    position = 0
    while True:
        opening = _XML_CALL.search(text, position)
        if not opening:
            yield text[position:], "", {}
            return
        closing = f"</{opening.group(1)}>"
        end = text.find(closing, opening.end())
        end = len(text) if end < 0 else end
        yield text[position : opening.start()], opening.group(1), _arguments(text[opening.end() : end])
        position = end + len(closing)


def _arguments(body: str) -> Dict[str, str]:
    arguments: Dict[str, str] = {}
    opening = _XML_ARGUMENT.search(body)
    while opening:
        name = opening.group(1)
        closing = f"</{name}>"
        end = (body.rfind if name in _BODIES else body.find)(closing, opening.end())
        end = len(body) if end < 0 else end
        value = body[opening.end() : end]
        value = value if name in ("content", "diff") else value.strip()
        arguments[name] = f"{arguments[name]}\n{value}" if name in arguments else value
        opening = _XML_ARGUMENT.search(body, end + len(closing))
    return arguments
