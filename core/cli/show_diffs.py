"""For `show`: the edits of a call as diffs."""

import os
from typing import Any, Dict, List

from .. import catalog
from ..files import diffs, files_file, spelling
from ..files.actions import Action
from ..results import checked_lines
from ..results.rowformat import BLANK
from ..results.saved_rows import session_of
from ..timeline.plugins import Plugins
from ..timeline.saved_timeline import edits_in


class Diffs:
    """A report has the best, since it knows what a file held before. Else a call's own arguments tell."""

    def __init__(self, directory: str, session: Dict[str, Any], problems: List[str]) -> None:
        self._plugins = Plugins(catalog.load().agents)
        self._saved: Dict[str, str] = {}
        path = os.path.join(directory, files_file.NAME)
        for _, line in checked_lines.records(path, problems) if os.path.isfile(path) else ():
            if line.get("diff") and session_of({**BLANK, **line}) == session_of(session):
                event = str(line.get("event_id"))
                self._saved[event] = self._saved.get(event, "") + str(line["diff"])

    def of(self, row: Dict[str, Any]) -> str:
        """Empty if the row changes no file, or does not say how."""
        if row["action"] not in ("write", "delete"):
            return ""
        if row["event_id"] in self._saved:
            return self._saved[row["event_id"]]
        action = Action(row, edits_in(row, self._plugins), "")
        edits = action.files(lambda path: spelling.absolute(path, row["project_path"], row["source_file"]))
        each = [diffs.unified(edit["path"], edit["operation"], edit) for edit in edits]
        bare = (f"{edit['operation']}: {edit['path']}\n" for edit in edits)
        return "".join(diff or words for diff, words in zip(each, bare)) if any(each) else ""
