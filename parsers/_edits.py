"""What an agent did to files, in the shape that `files.jsonl` and `restore` are made from."""

from ..core.contract.edit_arguments import patch_edits, replaces, usual_edits, writes
from ..core.contract.edits import Edit, asks_for_all, is_cut, numbered_read, plain_read, unnumbered

__all__ = [
    "Edit",
    "asks_for_all",
    "is_cut",
    "numbered_read",
    "patch_edits",
    "plain_read",
    "replaces",
    "unnumbered",
    "usual_edits",
    "writes",
]
