"""Build findings.jsonl, secrets.csv and report.html from a timeline, on all cores."""

import functools
import os
import pickle
from typing import List, Optional, Tuple

from .. import outputs, terminal, workers
from ..findings import findings_file
from ..findings.judge_call import CallJudge
from ..findings.judge_rows import Analysis, Result
from ..findings.rules import Rules
from . import html_page, partition, row_choice


def write(directory: str, rules: Rules, jobs: int, redact: bool, work_dir: Optional[str]) -> List[str]:
    """Add the three files to a folder that holds a timeline, and return the lines that sum them up."""
    with outputs.work_directory(work_dir) as work:
        split = partition.split(os.path.join(directory, "timeline.jsonl"), work, row_choice.NEWEST_ROWS)
        plan = row_choice.plan(split)
        read = functools.partial(_read_partition, pickle.dumps(rules), redact, plan)
        done = workers.run_all(read, split.partitions, jobs)
        _cached_judge.cache_clear()
        severities, secrets = findings_file.write_results([result for result, _ in done], directory)
        packed = [part for _, part in done]
        del done  # with very many findings, the page needs their memory
        shown = html_page.write(directory, packed, plan, redact)
    by_severity = ", ".join(f"{count:,} {name}" for name, count in severities.items())
    lines = [f"findings:   {by_severity}", f"secrets:    {secrets:,}"]
    if shown < plan.rows:
        lines.append(f"note: report.html holds {shown:,} of {terminal.plural(plan.rows, 'row')}; Coverage says which")
    return lines


def _read_partition(
    rules: bytes, redact: bool, plan: row_choice.Plan, part: partition.Partition
) -> Tuple[Result, row_choice.Packed]:
    """Decoding is much of the cost, so the rules and the page are served in one pass."""
    judge = _cached_judge(rules)
    analysis = Analysis(judge.rules, redact, judge)
    packed = row_choice.pack(partition.rows(part, analysis.feed), part.places + ".packed", plan)
    return analysis.result(), packed


@functools.lru_cache(maxsize=1)
def _cached_judge(rules: bytes) -> CallJudge:
    """One for all the partitions of a process, since commands and paths recur across sessions."""
    return CallJudge(pickle.loads(rules))  # pickled by this run; never evidence
