"""findings.jsonl and secrets.csv from a timeline."""

import json
import os
from typing import Any, Callable, Dict, Iterator, List, Sequence, Tuple

from . import secrets
from .findings_rows import Analysis, Result
from .findings_rules import SEVERITIES, Rules, load_rules
from .outputs import whole_file

__all__ = ["Analysis", "Rules", "listed", "load_rules", "tasks", "write_all", "write_results"]

# Sessions are judged apart, so they can be shared out. The number is fixed so that no result depends on --jobs.
_SHARES = 3


def tasks(timeline_path: str, rules: Rules, redact: bool) -> List[Tuple[Callable[..., Result], Tuple[Any, ...]]]:
    """Functions with their arguments, to run in any processes. `write_results` takes what they return, in order."""
    return [(_analyse, (timeline_path, share, rules, redact)) for share in range(_SHARES)]


def _analyse(timeline_path: str, share: int, rules: Rules, redact: bool) -> Result:
    analysis = Analysis(rules, redact)
    for row in secrets.read_rows(timeline_path, share, _SHARES):
        analysis.feed(row)
    return analysis.result()


def listed(result: Result) -> Iterator[Dict[str, Any]]:
    """The findings, most severe first."""
    known = result.ledger.known
    return result.folder.finish(known.redact if result.is_redacted else known.mask_text)


def write_results(results: Sequence[Result], directory: str) -> Tuple[Dict[str, int], int]:
    """Write both files. Returns the number of findings by severity, and the number of secrets."""
    whole = results[0]
    for result in results[1:]:
        whole.ledger.merge(result.ledger)
        whole.folder.merge(result.folder)
    counts = dict.fromkeys(SEVERITIES, 0)
    with whole_file(os.path.join(directory, "findings.jsonl")) as file:
        for finding in listed(whole):
            counts[finding["severity"]] += 1
            file.write(json.dumps(finding, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n")
    return counts, whole.ledger.write(os.path.join(directory, "secrets.csv"), whole.is_redacted)


def write_all(timeline_path: str, directory: str, rules: Rules, redact: bool = False) -> Tuple[Dict[str, int], int]:
    """The same in this one process."""
    return write_results([task(*arguments) for task, arguments in tasks(timeline_path, rules, redact)], directory)
