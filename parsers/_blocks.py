"""A message's content as a list of typed blocks, however sparsely it was written."""

from typing import Any, List


def blocks_of(content: Any) -> List[Any]:
    """Bare text becomes a `text` block, and one with no text is left out. Raises if there is no content at all."""
    if content is None:
        raise ValueError("a message without its content")
    blocks = map(_typed, content if isinstance(content, list) else [content])
    return [block for block in blocks if not _is_blank(block)]


def _typed(block: Any) -> Any:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    is_bare = isinstance(block, dict) and not block.get("type") and isinstance(block.get("text"), str)
    return {**block, "type": "text"} if is_bare else block


def _is_blank(block: Any) -> bool:
    """One whose words lie under another name is not blank."""
    if not isinstance(block, dict) or block.get("type") != "text":
        return False
    return not any(value for name, value in block.items() if name != "type")
