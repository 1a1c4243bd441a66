"""Put report.html together from its skeleton, styles, scripts and data."""

import base64
import hashlib
import os
import shutil
from typing import Iterable, Sequence

from .. import outputs
from ..results import saved_rows
from ..secrets.known import Known
from . import data_blocks, file_uses, page_summary, row_choice

_STYLES = ("layout.css", "content.css")
_SCRIPTS = (
    *("dom.js", "data.js", "state.js", "time.js", "search.js", "filters.js", "threads.js", "arguments.js"),
    *("widgets.js", "lists.js", "verdicts.js", "chart.js", "overview.js", "fleet.js", "findings.js", "sessions.js"),
    *("conversation.js", "activity.js", "files.js", "hunting.js", "coverage.js", "app.js"),
)


def write(
    directory: str,
    packed: Sequence[row_choice.Packed],
    uses: file_uses.Packed,
    plan: row_choice.Plan,
    known: Known,
    is_redacted: bool,
    reach: Sequence[str] = (),
) -> int:
    """Write the page into a folder that has the other outputs, and return how many rows it holds.

    `reach` is what the terminal says of a search for indicators. Without it, a page with no hit would clear too much.
    """
    summary = page_summary.load(directory, known)
    findings = summary["findings"]["items"]
    cited = {event for finding in findings for event in finding["events"]}
    cited.update(secret["first_event_id"] for secret in summary["secrets"]["items"])
    cited.update(hit["event_id"] for hit in summary["indicators"]["items"] if hit["event_id"])
    sessions = row_choice.whole_sessions(findings, saved_rows.read(directory, "sessions.jsonl"))
    notable = row_choice.notable_of(packed)
    summary["files"] = {"held": uses.held, "total": uses.total}
    summary["indicators"]["reach"] = list(reach)
    summary["redacted"] = is_redacted
    summary["limits"] = {
        "rows": plan.rows,
        "older": plan.older,
        "room": plan.room,
        "favouredRoom": plan.room * data_blocks.FAVOUR,
        "citedRoom": row_choice.cited_room(plan, cited),
        "notableRows": row_choice.NOTABLE_ROWS,
        "isNotableCut": notable.is_cut,
        "findingSessionRows": row_choice.FINDING_SESSION_ROWS,
    }
    before, after = _skeleton().encode("utf-8").split(b"{{data}}")
    with outputs.whole_file(os.path.join(directory, "report.html")) as page:
        page.write(before + data_blocks.element("summary", summary))
        page.write(data_blocks.element("tally", [[*key, n] for part in packed for key, n in part.tally.items()]))
        for path in (uses.path, *(part.path for part in packed)):
            with open(path, "rb") as blocks:
                shutil.copyfileobj(blocks, page, 1 << 20)
        shown = row_choice.pack_chosen(
            os.path.join(directory, "timeline.jsonl"), page, plan, cited, sessions, notable, known
        )
        page.write(after)
    return shown


def _skeleton() -> str:
    """The page without its data. Its policy allows this style and this script by their hashes, and nothing else."""
    page = _source(["skeleton.html"])
    for name, text in (("style", _source(_STYLES)), ("script", _source(_SCRIPTS))):
        digest = base64.b64encode(hashlib.sha256(text.encode("utf-8")).digest()).decode("ascii")
        page = page.replace("{{" + name + "_hash}}", digest).replace("{{" + name + "}}", text)
    return page


def _source(names: Iterable[str]) -> str:
    texts = []
    for name in names:
        # Text mode: a browser hashes with LF endings, whatever a checkout on Windows has made of them.
        with open(os.path.join(os.path.dirname(__file__), "assets", name), encoding="utf-8") as file:
            texts.append(file.read())
    return "\n".join(texts)
