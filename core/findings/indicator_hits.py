"""Each hit of an indicator as a finding. The list says what is harmful, so these rules are in no rule file."""

from typing import Iterable

from ..results.saved_rows import Row, session_of
from .grouping import CitedFile, CitedRow, FindingGroups
from .rules import Fact, Hit, Rule

_IN_CALL = ("indicator-in-call", "high", "A call names an indicator", "It is in the call's target or arguments.")
_PRESENT = ("indicator-present", "high", "An indicator is on the host", "A file, a setting or a component matches.")
_MENTIONED = ("indicator-mentioned", "medium", "An indicator is mentioned", "A mention is not yet a contact.")


def record(hits: Iterable[Row], groups: FindingGroups) -> None:
    for hit in hits:
        is_call, is_in_session = hit["turn_type"] == "tool_use", hit["found_in"] == "row"
        name, severity, title, why = (
            _IN_CALL if is_call else _MENTIONED if hit["found_in"] in ("row", "text") else _PRESENT
        )
        listed = f"The {hit['kind']} {hit['indicator']} is listed" + (f" as: {hit['label']}" if hit["label"] else "")
        rule = Rule(name, "indicator", severity, title, f"{listed.rstrip('.')}. {why}", "", False)
        fact, time = Fact("indicator", hit["indicator"]), hit["timestamp_utc"]
        if is_in_session:
            row = CitedRow(session_of(hit), hit["event_id"], time, hit["actor"], is_call)
            groups.add(Hit(rule, fact), row, hit["excerpt"], hit["outcome"] if is_call else "")
        else:
            events = list(filter(None, [hit["event_id"]]))
            file = CitedFile(session_of(hit), hit["source_file"], hit["indicator"], time, time, (), events)
            groups.add_about_file(Hit(rule, fact), hit["excerpt"], file)
