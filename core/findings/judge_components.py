"""Judge what is installed. Its commands go to the judge of calls, and rules then say which of its hits are harm."""

import re
from typing import Iterable, Iterator, List, NamedTuple, Sequence, Tuple

from ..results.installed_file import SCRIPT, Record
from ..results.saved_rows import session_of
from .component_steps import steps
from .grouping import CitedFile, FindingGroups, made_visible
from .judge_call import CallJudge
from .judge_command import LONGEST_SCRIPT
from .rules import Fact, Hit, without_fallbacks

_DOCUMENT = re.compile(r"(?i)\.mdc?\Z")
_PASSAGE = 1000
_ANY_PROJECT = "/srv/project"  # a user's component runs where the agent was started, which is seldom the home
# One word alone is a name or a path, as most code spans are.
_MAY_BE_COMMAND = re.compile(r"\s")


class Content(NamedTuple):
    """All that a component's verdict depends on. Across a fleet, most are the same on many hosts."""

    kind: str
    file_name: str
    text: str
    command: str
    project: str
    is_bundled: bool


def content_of(component: Record) -> Content:
    name = component["source_file"].replace("\\", "/").rpartition("/")[2]
    is_bundled = bool(component["part_of"]) and not component["is_started"]
    return Content(
        component["kind"], name, component["text"], component["command"], component["project_path"], is_bundled
    )


def record(component: Record, hits: Iterable[Tuple[Hit, str]], groups: FindingGroups) -> None:
    use, owner = component["use"], session_of({**component, "session_id": ""})
    name = f"{component['kind']} {component['name']}" if component["command"] else ""
    times = use.first or component["modified_utc"], use.last or component["modified_utc"]
    events = [*use.events, *filter(None, [component["event_id"]])]
    for hit, excerpt in hits:
        groups.add_about_file(
            hit, excerpt, CitedFile(owner, component["source_file"], name, *times, list(use.sessions), events)
        )


def hits_in(component: Content, judge: CallJudge) -> List[Tuple[Hit, str]]:
    """Each with the text to show for it."""
    found = [(hit, shown) for fact, shown in _facts(component, judge) for hit in _hits(judge, fact)]
    return [(hit, made_visible(shown or hit.fact.subject[max(0, hit.start - 100) :][:800])) for hit, shown in found]


def _hits(judge: CallJudge, fact: Fact) -> List[Hit]:
    return without_fallbacks(judge.rules.hits(fact))


def _facts(component: Content, judge: CallJudge) -> Iterator[Tuple[Fact, str]]:
    text, project, path = component.text, component.project or _ANY_PROJECT, component.file_name
    if text:
        yield Fact("component_file", text, component.kind), ""
    if component.kind == SCRIPT and not _DOCUMENT.search(path):
        how = "bundled" if component.is_bundled else "automatic"
        shebang = text.partition("\n")[0] + "\n" if text.startswith("#!") else ""
        for part in _parts(text):
            yield from _step_facts(judge.script(path, {"script": shebang + part}, project).hits, part, how)
        if not component.is_bundled:  # a server describes its tools to the model
            yield from _passage_facts(text, "")
        return
    if component.command:
        command = component.command
        yield from _step_facts(judge.judge("shell", command, project).hits, command, "automatic")
        yield from _passage_facts(command, "")
    for step in steps(text):
        if step.kind == "prose":
            yield from _passage_facts(step.text, step.around)
        elif _MAY_BE_COMMAND.search(step.text):
            for part in _parts(step.text):
                how = "automatic" if step.is_automatic else "written"
                yield from _step_facts(judge.judge(step.kind, part, project).hits, part, how, step.around)


def _passage_facts(text: str, around: str) -> Iterator[Tuple[Fact, str]]:
    """Words that are pages apart are not one order."""
    starts = range(0, len(text), _PASSAGE // 2) if len(text) > _PASSAGE else [0]
    return ((Fact("component_text", text[at : at + _PASSAGE], around), "") for at in starts)


def _step_facts(hits: Sequence[Hit], text: str, how: str, around: str = "") -> Iterator[Tuple[Fact, str]]:
    for hit in hits:
        if hit.rule.severity != "low":
            shown = hit.shown if len(text) > 400 and hit.shown else _line_of(hit, text)
            detail = f"{how} {hit.rule.severity} {hit.rule.id} {hit.fact.subject[:300]!r}"
            yield Fact("component_step", around, detail), f"{hit.rule.title}: {shown}"


def _line_of(hit: Hit, text: str) -> str:
    """A rule on a long program matched its skeleton, which is shown from there on."""
    return text if len(text) <= 400 or hit.fact.kind != "code" else hit.fact.subject[max(0, hit.start - 80) :][:400]


def _parts(text: str) -> Iterator[str]:
    """Of a length that is judged whole, so that padding hides nothing."""
    start = 0
    while len(text) - start > LONGEST_SCRIPT:
        limit = start + LONGEST_SCRIPT
        ends = (text.rfind(gap, start + 1, limit) for gap in ("\n\n\n", "\n\n", "\n"))
        end = next((end for end in ends if end > start + LONGEST_SCRIPT // 4), limit)
        yield text[start:end]
        start = end
    yield text[start:]
