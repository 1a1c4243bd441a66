"""findings.jsonl and secrets.csv from a timeline."""

import json
import os
from typing import Any, Dict, Iterator, Optional, Sequence, Tuple

from ..outputs import whole_file
from ..results import saved_rows
from ..results.session_tree import SessionTree
from . import incidents
from .casework import Casework
from .judge_rows import Result
from .rules import SEVERITIES


def listed(result: Result) -> Iterator[Dict[str, Any]]:
    """The findings, most severe first."""
    known = result.secrets.known
    return result.groups.finish(known.redact if result.is_redacted else known.mask_text)


def write_results(
    results: Sequence[Result], directory: str, case: Optional[Casework] = None
) -> Tuple[Dict[str, int], int]:
    """Write both files from the analyses of different sessions. Returns the counts of findings and of secrets."""
    whole = results[0]
    for result in results[1:]:
        whole.secrets.merge(result.secrets)
        whole.groups.merge(result.groups)
    counts = dict.fromkeys(SEVERITIES, 0)
    case = case or Casework()
    linked = incidents.link(whole.groups.finish(str), SessionTree(saved_rows.read(directory, "sessions.jsonl")))
    with whole_file(os.path.join(directory, "findings.jsonl")) as file:
        for found in listed(whole):
            finding = case.applied_to({**found, "incident": linked.get(found["id"], "")})
            counts[finding["severity"]] += 1
            file.write(json.dumps(finding, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n")
    case.keep_unmatched(directory)
    return counts, whole.secrets.write(os.path.join(directory, "secrets.csv"), whole.is_redacted)
