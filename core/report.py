"""From a timeline to answers: findings.jsonl, secrets.csv and report.html."""

import os
from typing import Any, Callable, List, Optional, Tuple

from . import findings, outputs, report_page, report_rows, terminal, workers


def write(directory: str, rules: findings.Rules, jobs: int, redact: bool, work_dir: Optional[str]) -> List[str]:
    """Add the three files to a folder that holds a timeline, and return the lines that sum them up."""
    timeline = os.path.join(directory, "timeline.jsonl")
    with outputs.work_directory(work_dir) as work:
        packed = os.path.join(work, "rows")
        # Packing rows needs no findings, so it runs beside them, and starts first because it is the longest task.
        tasks = [(report_rows.pack, (timeline, packed)), *findings.tasks(timeline, rules, redact)]
        plan, *results = workers.run_all(_call, tasks, jobs)
        severities, secrets = findings.write_results(results, directory)
        del results  # with very many findings, the page needs their memory
        shown = report_page.write(directory, packed, plan, redact)
    by_severity = ", ".join(f"{severities.get(name, 0):,} {name}" for name in ("high", "medium", "low"))
    lines = [f"findings:   {by_severity}", f"secrets:    {secrets:,}"]
    if shown < plan.rows:
        lines.append(f"note: report.html holds {shown:,} of {terminal.plural(plan.rows, 'row')}; Coverage says which")
    return lines


def _call(task: Tuple[Callable[..., Any], Tuple[Any, ...]]) -> Any:
    function, arguments = task
    return function(*arguments)
