"""An action as the files that it touched, each by its absolute path, be it through a tool or a command."""

from typing import List, NamedTuple

from ..results.edits_file import Edit
from . import commands
from .actions import OPAQUE_ACTIONS, Action
from .spelling import Spellings, absolute


class Touch(NamedTuple):
    path: str
    operation: str  # as in contract/edits.py
    via: str
    edit: Edit


class Touches(NamedTuple):
    files: List[Touch]
    reach: List[str]  # see commands.Effects


def of(action: Action, spellings: Spellings) -> Touches:
    row = action.row
    place = row if action.directory == row["project_path"] else {**row, "project_path": action.directory}
    by = "command" if row["action"] == "shell" else "tool"
    files = [
        Touch(edit["path"], edit["operation"], "attachment" if edit["operation"] == "attach" else by, edit)
        for edit in action.files(lambda path: spellings.absolute(path, place))
    ]
    if files:
        return Touches(files, [])
    if row["action"] == "shell" and row["target"]:
        return _of_command(action, spellings)
    is_opaque = row["action"] in (*OPAQUE_ACTIONS, "shell", "write", "delete")
    return Touches([], [action.row["project_path"]] if is_opaque else [])


def _of_command(action: Action, spellings: Spellings) -> Touches:
    row, run = action.row, action.run()
    directory = absolute(run["path"], action.directory, row["source_file"]) if "path" in run else action.directory
    effects = commands.effects(row["target"], directory)
    content = run.get("after") if effects.prints_file else effects.content
    edit = {} if content is None or len(effects.uses) != 1 else {"after": content}
    files = [Touch(spellings.absolute(path, row), operation, "command", edit) for operation, path in effects.uses]
    reach = [path and spellings.absolute(path, row) for path in effects.reach]
    return Touches(files, reach and [*reach, row["project_path"]])
