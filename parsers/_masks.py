"""For agents that mask secrets in what they store. A text with a mask in it is not what the file held."""

import re
from typing import Any, Dict, List, Mapping, Optional

from ._contract import Tool
from ._edits import Edit, usual_edits

_MASK = re.compile(
    r"""(?:[=:] ?["']?|Bearer )\*\*\*(?![*\w])"""  # for a short value
    r"|[\w-]{6}(?:…|\.\.\.)[\w-]{4}(?![\w-])"  # the two ends of a long one
    r"|[«…]redacted|=<REDACTED>|__OPENCLAW_REDACTED__"
)


def minding_masks(tools: Mapping[str, Tool]) -> Dict[str, Tool]:
    """The same tools, but a read or write that shows a mask gives no contents."""
    return {name: _minding(name, tool) if tool.action in ("read", "write") else tool for name, tool in tools.items()}


def _minding(name: str, tool: Tool) -> Tool:
    def edits(arguments: Any) -> List[Edit]:
        asked = tool.edits(arguments) if tool.edits else usual_edits(name, tool.action, arguments)
        return [Edit(edit.path, edit.operation, moved_to=edit.moved_to) if _is_masked(edit) else edit for edit in asked]

    def returns(text: str, arguments: Any) -> Optional[Edit]:
        read = tool.returns(text, arguments) if tool.returns else None
        return None if read and _is_masked(read) else read

    return tool._replace(edits=edits, returns=returns if tool.returns else None)


def _is_masked(edit: Edit) -> bool:
    texts = (edit.after, edit.patch, edit.excerpt, *(text for step in edit.replacements for text in step[:2]))
    return any(_MASK.search(text or "") for text in texts)
