"""From a timeline to answers: findings.jsonl, secrets.csv and report.html."""

import functools
import os
from typing import List, Optional, Tuple

from . import findings, outputs, report_page, report_rows, shares, terminal, workers


def write(directory: str, rules: findings.Rules, jobs: int, redact: bool, work_dir: Optional[str]) -> List[str]:
    """Add the three files to a folder that holds a timeline, and return the lines that sum them up."""
    with outputs.work_directory(work_dir) as work:
        split = shares.split(os.path.join(directory, "timeline.jsonl"), work, report_rows.NEWEST_ROWS)
        plan = report_rows.plan(split)
        done = workers.run_all(functools.partial(_read_share, rules, redact, plan), split.shares, jobs)
        severities, secrets = findings.write_results([result for result, _ in done], directory)
        packed = [share for _, share in done]
        del done  # with very many findings, the page needs their memory
        shown = report_page.write(directory, packed, plan, redact)
    by_severity = ", ".join(f"{severities.get(name, 0):,} {name}" for name in ("high", "medium", "low"))
    lines = [f"findings:   {by_severity}", f"secrets:    {secrets:,}"]
    if shown < plan.rows:
        lines.append(f"note: report.html holds {shown:,} of {terminal.plural(plan.rows, 'row')}; Coverage says which")
    return lines


def _read_share(
    rules: findings.Rules, redact: bool, plan: report_rows.Plan, share: shares.Share
) -> Tuple[findings.Result, report_rows.Packed]:
    """Decoding is much of the cost, so the rules and the page are served in one pass."""
    analysis = findings.Analysis(rules, redact)
    with report_rows.Packer(share.places + ".packed", plan) as packer:
        for number, row in shares.rows(share):
            analysis.feed(row)
            packer.add(number, row)
        return analysis.result(), packer.finish()
