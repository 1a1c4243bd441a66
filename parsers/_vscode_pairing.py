"""Which of the calls that the editor showed is which of those that the model made. Their ids and names may differ."""

import re
from typing import Any, Callable, Dict, List, Set, Tuple

from ._content import dig, text_of
from ._tools import arguments_of
from ._vscode_calls import Call, commands_of, plain_id
from ._vscode_tools import MODEL_NAMES

_LINK_TARGET = re.compile(r"\]\([^)\s]{0,2000}\)")
_Pair = Callable[[Call, Call], Any]


def letters(text: str) -> str:
    """What stays the same when the editor turns a reply's names into links."""
    return re.sub(r"\W+", "", _LINK_TARGET.sub("", text))


def _same_id(asked: Call, shown: Call) -> Any:
    return asked.asked.get("id") and asked.asked["id"] == shown.shown.get("toolCallId")


def _same_model_id(asked: Call, shown: Call) -> Any:
    return asked.asked.get("id") and plain_id(asked.asked["id"]) == plain_id(shown.shown.get("toolCallId"))


def _same_command(asked: Call, shown: Call) -> Any:
    forms = commands_of(shown.shown)
    return forms and dig(arguments_of(asked.asked.get("arguments")), "command") in forms


def _same_tool(asked: Call, shown: Call) -> Any:
    """Older releases trimmed a command before showing it. An unrelated command is another call."""
    if asked.model_name != shown.model_name or _was_invalid(asked):
        return False
    command = letters(text_of(dig(arguments_of(asked.asked.get("arguments")), "command")))
    forms = list(map(letters, commands_of(shown.shown)))
    return not forms or any(form in command or command in form for form in forms)


def _was_invalid(asked: Call) -> bool:
    """A call whose arguments were refused never reached the editor."""
    return "Your input to the tool was invalid" in text_of(dig(asked.answer, "content", 0, "value"))[:200]


def _alike_names(asked: Call, shown: Call) -> Any:
    """For tools that the table lacks: `copilot_getTaskOutput` is `get_task_output`."""
    names = [call.name.replace("copilot_", "").replace("_", "").lower() for call in (asked, shown)]
    return shown.name not in MODEL_NAMES and (names[0] in names[1] or names[1] in names[0])


def _unnamed(asked: Call, shown: Call) -> Any:
    return not (asked.name and shown.name)


def pair(asked: List[Call], shown: List[Call]) -> Dict[Call, Call]:
    """From the editor's view of a call to the model's: by the surest test first, and within a test by order."""
    partners: Dict[Call, Call] = {}
    taken: Set[Call] = set()
    own = [call for call in shown if not (call.shown.get("subAgentInvocationId") or call.shown.get("fromSubAgent"))]
    tests: Tuple[_Pair, ...] = (_same_id, _same_model_id, _same_command, _same_tool, _alike_names, _unnamed)
    for test in tests:
        free = [call for call in asked if call not in taken]
        for call in [call for call in own if call not in partners]:
            partner = next((other for other in free if test(other, call)), None)
            if partner:
                free.remove(partner)
                taken.add(partner)
                partners[call] = partner
    return partners
