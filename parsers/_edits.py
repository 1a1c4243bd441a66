"""What an agent did to files, in the shape that `files.jsonl` and `restore` are made from."""

from typing import Optional

from ..core.contract.edit_arguments import block_edits, patch_edits, replaces, usual_edits, writes
from ..core.contract.edits import (
    Edit,
    asks_for_all,
    backup_of,
    framed_read,
    has_long_line,
    is_cut,
    numbered_read,
    plain_read,
    unnumbered,
)
from ..core.contract.event import Event

__all__ = [
    "Edit",
    "asks_for_all",
    "attaching",
    "backup_of",
    "block_edits",
    "framed_read",
    "has_long_line",
    "is_cut",
    "numbered_read",
    "patch_edits",
    "plain_read",
    "replaces",
    "unnumbered",
    "usual_edits",
    "writes",
]


def attaching(event: Optional[Event], *paths: str) -> Optional[Event]:
    """Mark a row as one that put files into the prompt: those at `paths`, or else its target."""
    if event:
        event.edits = [Edit(path, "attach") for path in paths or [event.target] if path]
    return event
