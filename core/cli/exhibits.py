"""`--session` on `timeline` and `report`."""

import os
from typing import List

from .. import outputs, terminal
from ..components import listing
from ..results import exhibit, installed_file, saved_rows
from ..results.saved_rows import Row
from ..timeline.filters import Filters
from ..timeline.pipeline import Options, Pipeline


def cut(directory: str, options: Options, work_dir: str, progress: terminal.Progress) -> List[str]:
    """Cut the timeline in `directory` down to the sessions that were asked for, and return the lines that say so."""
    choice = _choose(directory, options, work_dir, progress)
    exhibit.cut(directory, choice, but=installed_file.NAME)
    if os.path.exists(os.path.join(directory, installed_file.NAME)):
        _keep_what_was_used(directory)
    count = sum(1 for _ in saved_rows.read(directory, "sessions.jsonl"))
    lines = [f"exhibit:    {', '.join(choice.ids)}; {terminal.plural(count, 'session')} with subagents"]
    if choice.forks:
        forks = terminal.plural(len(choice.forks), "session")
        lines.append(f"note: left out {forks} that began from it and had prompts, as a fork does; `show` lists them")
    return lines


def _choose(directory: str, options: Options, work_dir: str, progress: terminal.Progress) -> exhibit.Choice:
    if not options.filters.drops_rows_while_parsing():
        return exhibit.choose(directory, options.filters.sessions)
    # Another filter may have dropped the link to a subagent, or the prompts that tell a fork.
    with outputs.work_directory(work_dir) as whole, outputs.work_directory(work_dir) as spools:
        Pipeline(options._replace(filters=Filters(agents=options.filters.agents))).run(whole, spools, None, progress)
        return exhibit.choose(whole, options.filters.sessions)


def _keep_what_was_used(directory: str) -> None:
    """Another session may have written whatever else is installed."""

    def place(record: Row, name: str = "source_file") -> object:
        return record["host"], record["user"], record["guest"], record[name]

    used = [one for one in listing.components(directory) if one["use"].sessions and one["source_file"]]
    own = {(place(one), one["kind"], one["name"]) for one in used}
    files = {place(one) for one in used}
    exhibit.keep_lines(
        os.path.join(directory, installed_file.NAME),
        lambda one: (place(one), one["kind"], one["name"]) in own or place(one, "part_of") in files,
    )
