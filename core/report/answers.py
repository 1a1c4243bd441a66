"""From a timeline to answers: findings.jsonl, secrets.csv and report.html."""

import functools
import os
import pickle
from typing import List, Optional, Tuple

from .. import outputs, terminal, workers
from ..findings import findings_file
from ..findings.calls import Calls
from . import html_page, partition, row_choice


def write(directory: str, rules: findings_file.Rules, jobs: int, redact: bool, work_dir: Optional[str]) -> List[str]:
    """Add the three files to a folder that holds a timeline, and return the lines that sum them up."""
    with outputs.work_directory(work_dir) as work:
        split = partition.split(os.path.join(directory, "timeline.jsonl"), work, row_choice.NEWEST_ROWS)
        plan = row_choice.plan(split)
        done = workers.run_all(functools.partial(_read_share, pickle.dumps(rules), redact, plan), split.shares, jobs)
        _judge.cache_clear()
        severities, secrets = findings_file.write_results([result for result, _ in done], directory)
        packed = [share for _, share in done]
        del done  # with very many findings, the page needs their memory
        shown = html_page.write(directory, packed, plan, redact)
    by_severity = ", ".join(f"{severities.get(name, 0):,} {name}" for name in ("high", "medium", "low"))
    lines = [f"findings:   {by_severity}", f"secrets:    {secrets:,}"]
    if shown < plan.rows:
        lines.append(f"note: report.html holds {shown:,} of {terminal.plural(plan.rows, 'row')}; Coverage says which")
    return lines


def _read_share(
    rules: bytes, redact: bool, plan: row_choice.Plan, share: partition.Share
) -> Tuple[findings_file.Result, row_choice.Packed]:
    """Decoding is much of the cost, so the rules and the page are served in one pass."""
    calls = _judge(rules)
    analysis = findings_file.Analysis(calls.rules, redact, calls)
    with row_choice.Packer(share.places + ".packed", plan) as packer:
        for batch in partition.batches(share):
            for _, row in batch:
                analysis.feed(row)
            for number, row in batch:
                packer.add(number, row)
        return analysis.result(), packer.finish()


@functools.lru_cache(maxsize=1)
def _judge(rules: bytes) -> Calls:
    """One for all the shares of a process, since commands and paths recur across sessions."""
    return Calls(pickle.loads(rules))  # pickled by this run; never evidence
