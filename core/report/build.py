"""Build findings.jsonl, secrets.csv and report.html from a timeline, on all cores."""

import collections
import functools
import itertools
import operator
import os
import pickle
from typing import Callable, List, Optional, Tuple

from .. import outputs, terminal, workers
from ..components import components_file, listing
from ..files import files_file
from ..findings import findings_file, indicator_hits, judge_components
from ..findings.casework import Casework
from ..findings.grouping import FindingGroups
from ..findings.judge_call import CallJudge
from ..findings.judge_rows import Analysis, Result
from ..findings.rules import Hit, Rules
from ..indicators.hunt import Hunt
from ..results.installed_file import Record
from ..secrets import learning
from ..secrets.known import Known
from . import file_uses, html_page, partition, row_choice

_BATCH = 50  # components that a worker judges at a time


def write(
    directory: str,
    rules: Rules,
    jobs: int,
    redact: Optional[Callable[[], str]],
    work_dir: Optional[str],
    known: Optional[Known] = None,
    case: Optional[Casework] = None,
    hunt: Optional[Hunt] = None,
) -> List[str]:
    """Add the answers and the page to a folder that holds a timeline, and return the lines that sum them up.

    The answers are drawn from clear rows, so they are the same in every run. Then `redact`, if given, copies the
    folder without its secrets and returns the copy, from which alone the page is made. `known` is given where it
    has learnt from more than this timeline.
    """
    if not known:
        known = Known()
        learning.from_timeline(known, directory, jobs)
    with outputs.work_directory(work_dir) as work:
        split = partition.split(os.path.join(directory, "timeline.jsonl"), work, row_choice.NEWEST_ROWS)
        plan = row_choice.plan(split)
        read = functools.partial(_read_partition, pickle.dumps(rules), known, bool(redact), plan)
        # files.jsonl follows a file across sessions, so it is one task. It starts first, and the shortest comes last.
        tasks = [
            functools.partial(_write_files, directory, work, known, bool(redact)),
            *(functools.partial(read, part) for part in split.partitions),
            functools.partial(listing.components, directory),
        ]
        (files, uses), *done, components = workers.run_all(operator.methodcaller("__call__"), tasks, jobs)
        _judge_components(components, rules, jobs, done[0][0].groups)
        _cached_judge.cache_clear()
        hide = known.redact if redact else known.mask_text
        hits, hunted = hunt.search(directory, components, hide, jobs) if hunt else ([], [])
        indicator_hits.record(hits, done[0][0].groups)
        severities, secrets = findings_file.write_results([result for result, _ in done], directory, case)
        packed = [part for _, part in done if part]
        del done  # with very many findings, the page needs their memory
        files += components_file.write(directory, components)
        if redact:  # every answer is written above this line
            directory, known = redact(), Known()
            plan, packed = _pack_only(directory, work, jobs)
            uses = file_uses.pack(directory, os.path.join(work, "uses"), known)
        shown = html_page.write(directory, packed, uses, plan, known, bool(redact), list(map(hide, hunted)))
    by_severity = ", ".join(f"{count:,} {name}" for name, count in severities.items())
    lines = [f"findings:   {by_severity}", f"secrets:    {secrets:,}", *files, *hunted]
    if shown < plan.rows:
        lines.append(f"note: report.html holds {shown:,} of {terminal.plural(plan.rows, 'row')}; Coverage says which")
    return lines


def _write_files(
    directory: str, work_dir: str, known: Known, is_redacted: bool
) -> Tuple[List[str], Optional[file_uses.Packed]]:
    lines = files_file.write(directory)
    return lines, None if is_redacted else file_uses.pack(directory, os.path.join(work_dir, "uses"), known)


def _read_partition(
    rules: bytes, known: Known, is_redacted: bool, plan: row_choice.Plan, part: partition.Partition
) -> Tuple[Result, Optional[row_choice.Packed]]:
    """Decoding is much of the cost, so the rules and the page are served in one pass where they read the same rows."""
    judge = _cached_judge(rules)
    analysis = Analysis(judge.rules, known, is_redacted, judge)
    rows = partition.rows(part, analysis.feed)
    packed = None if is_redacted else row_choice.pack(rows, part.places + ".packed", plan, known)
    collections.deque(rows, maxlen=0)  # if the page has not read them
    return analysis.result(), packed


def _judge_components(components: List[Record], rules: Rules, jobs: int, groups: FindingGroups) -> None:
    contents = [judge_components.content_of(one) for one in components]
    distinct = [one for one in dict.fromkeys(contents) if one.text or one.command]
    batches = [distinct[start : start + _BATCH] for start in range(0, len(distinct), _BATCH)]
    judged = workers.run_all(functools.partial(_hits_in, pickle.dumps(rules)), batches, jobs)
    hits = dict(zip(distinct, itertools.chain.from_iterable(judged)))
    for component, content in zip(components, contents):
        judge_components.record(component, hits.get(content, ()), groups)


def _hits_in(rules: bytes, contents: List[judge_components.Content]) -> List[List[Tuple[Hit, str]]]:
    return [judge_components.hits_in(content, _cached_judge(rules)) for content in contents]


def _pack_only(directory: str, work_dir: str, jobs: int) -> Tuple[row_choice.Plan, List[row_choice.Packed]]:
    places = os.path.join(work_dir, "redacted")
    os.mkdir(places)
    split = partition.split(os.path.join(directory, "timeline.jsonl"), places, row_choice.NEWEST_ROWS)
    plan = row_choice.plan(split)
    return plan, workers.run_all(functools.partial(_pack_partition, plan), split.partitions, jobs)


def _pack_partition(plan: row_choice.Plan, part: partition.Partition) -> row_choice.Packed:
    return row_choice.pack(partition.rows(part, lambda row: None), part.places + ".packed", plan, Known())


@functools.lru_cache(maxsize=1)
def _cached_judge(rules: bytes) -> CallJudge:
    """One for all the partitions of a process, since commands and paths recur across sessions."""
    return CallJudge(pickle.loads(rules))  # pickled by this run; never evidence
