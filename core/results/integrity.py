"""The checks for edited evidence, and the `target` of the rows by which each says that it failed."""

from typing import Any, Dict, Iterable, List

CHECK_OF_SIGN = {
    "hash_mismatch": "manifest",
    "copies_differ": "copies",
    "record_removed": "copies",
    "record_inserted": "copies",
    "prompt_differs": "history",
    "prompt_removed": "history",
    "tail_cut": "tail",
    "prompt_after_end": "tail",
    "number_gap": "numbering",
    "number_repeated": "numbering",
    "backdated": "dates",
    "chain_break": "chain",
}
CHECKS = tuple(dict.fromkeys(CHECK_OF_SIGN.values()))
TOOL_NAME = "integrity"
_NOT_POSSIBLE = "not_possible"


def verdicts(made: Iterable[str], failed: Iterable[str]) -> Dict[str, str]:
    """A session's `integrity` in sessions.jsonl."""
    found = {**dict.fromkeys(made, "passed"), **dict.fromkeys(failed, "failed")}
    return {check: found.get(check, _NOT_POSSIBLE) for check in CHECKS}


def saved(session: Dict[str, Any], verdict: str) -> List[str]:
    """The checks with this verdict in a saved session, which anyone may have changed."""
    found = session.get("integrity")
    return [check for check in CHECKS if found.get(check) == verdict] if isinstance(found, dict) else []
