"""One pass over a timeline's rows that finds both findings and secrets."""

import collections
import re
from typing import List, NamedTuple, Optional, Sequence

from ..results.saved_rows import Row, SessionKey, session_of
from ..secrets.known import Known, Sighting
from ..secrets.rotation_list import RotationList
from ..shell import paths
from . import annotations, identity
from .grouping import CitedRow, FindingGroups, made_visible
from .judge_call import CallJudge
from .judge_session import Call, SessionMemory
from .rules import Fact, Rules, without_fallbacks
from .secret_trail import SecretTrail

_MAX_SESSIONS = 2000  # held at once; rows come in time order, so the one longest silent has ended
_MAX_WAITING = 256  # calls of one session that have no result yet
_WHOLE_TARGET = 400  # a command line up to this long is its own excerpt
_ONE_REQUEST = 1500
_DOCUMENT = re.compile(r"(?i)(?:\.(?:md|mdx|mdc|txt|rst|html?|eml|pdf|csv|docx?)|rules|readme)$")
_REMOTE_CONTROL = ("remote_control", "bridge-session")  # the names of the rows that say so
_DRIVEN_REMOTELY = re.compile(
    r'"(?:remote_control_enabled|steeredByRemoteClient)": ?(?:true|1)|"bridgeSessionIds": ?\["'
)
_CONFIGURED_COMMANDS = ("mcp_server", "hook", "schedule")


class Result(NamedTuple):
    secrets: RotationList
    groups: FindingGroups
    is_redacted: bool


class Analysis:
    """Give it a timeline's rows in order with `feed`, then take its `result`."""

    def __init__(
        self, rules: Rules, known: Known, is_redacted: bool = False, judge: Optional[CallJudge] = None
    ) -> None:
        """`known` has learnt from all the rows. A `judge` that is passed in brings the verdicts that it has cached."""
        self.secrets = RotationList(known)
        self._rules, self._is_redacted = rules, is_redacted
        self._hide = known.redact if is_redacted else known.mask_text
        self._judge = judge or CallJudge(rules)
        self._trail = SecretTrail(self.secrets, self._judge)
        self._groups = FindingGroups(self._hide)
        self._sessions: collections.OrderedDict[SessionKey, SessionMemory] = collections.OrderedDict()

    def feed(self, row: Row) -> None:
        seen = self.secrets.feed(row)
        self._trail.feed(row, seen)
        turn = row["turn_type"]
        if turn == "tool_use":
            self._call(row)
        elif turn == "tool_result":
            self._result(row, seen)
        elif turn == "user":
            self._prompt(row)
        elif turn == "system":
            self._system(row)
        for sighting in seen:
            subject = f"{sighting.kind} {sighting.fingerprint}"
            masked = "" if self._is_redacted else sighting.masked
            excerpt = f"{sighting.kind} {masked or '(redacted)'}, fingerprint {sighting.fingerprint}, in a {turn} row"
            self._note(row, Fact("secret", subject, turn), excerpt, sighting.fingerprint)

    def _session(self, key: SessionKey) -> SessionMemory:
        if key in self._sessions:
            self._sessions.move_to_end(key)
            return self._sessions[key]
        if len(self._sessions) >= _MAX_SESSIONS:
            self._close(self._sessions.popitem(last=False)[1])
        return self._sessions.setdefault(key, SessionMemory(self.secrets.known))

    def _close(self, session: SessionMemory) -> None:
        for call in session.waiting.values():
            self._settle(call)
        session.waiting.clear()

    def _call(self, row: Row) -> None:
        event, project = _event(row, is_call=True), row["project_path"]
        session = self._session(event.session)
        verdict = self._judge.judge(row["action"], row["target"], project, row["text"], row["tool_name"])
        call = Call(event, row["target"] or row["text"], row["outcome"])
        if row["action"] == "shell":
            annotations.remember_hosts(row["target"], verdict.hosts)
        call.is_fetch = verdict.fetches
        call.is_document = any(map(_DOCUMENT.search, verdict.reads))
        session.take(call, verdict, self._judge, project)
        if len(call.target) > _WHOLE_TARGET:  # a remembered call must not hold a whole file
            is_shown = call.hits or call.is_fetch or call.is_document
            call.about = identity.of_subject(call.target) if is_shown else ""
            call.target = self._hide(call.target)[: 2 * _WHOLE_TARGET] if is_shown else ""
        name = row["tool_use_id"]
        if name in session.waiting or len(session.waiting) >= _MAX_WAITING:
            self._settle(session.waiting.pop(name if name in session.waiting else next(iter(session.waiting))))
        session.waiting[name] = call

    def _result(self, row: Row, seen: List[Sighting]) -> None:
        session = self._session(session_of(row))
        call = session.waiting.pop(row["tool_use_id"], None) or Call(_event(row), "")
        call.result_id = row["event_id"]
        if call.outcome != "denied":  # the result of a denied call only reports that
            call.outcome = row["outcome"] or call.outcome
        self._settle(call)
        for sighting in seen:
            session.note_secret(sighting, call, row["text"])
        is_from_outside = (call.is_fetch or call.is_document) and call.outcome != "denied"
        if self._content(row, "fetched" if is_from_outside else "output", call):
            session.note_injection(call)

    def _settle(self, call: Call) -> None:
        """Record a call's hits, now that its outcome is as well known as it will be."""
        for hit, earlier in call.hits:
            steps = [step for step in earlier if step is not call]
            if hit.fact.kind == "chain":
                # Calls that were made together are linked before any of their results is known.
                steps = [step for step in steps if step.happened()]
                if len(steps) + (call in earlier) < 2 or not earlier[0].happened():
                    continue
            own = self._hide(hit.shown if len(call.target) > _WHOLE_TARGET and hit.shown else call.target)
            excerpt = "\n\u2192 ".join([*(self._hide(step.target)[:130] for step in steps), own])
            before = _events_of(steps, hit.fact.kind in ("chain", "steered"))
            self._groups.add(hit, call.event, excerpt, call.outcome, before)
        call.hits = []

    def _content(self, row: Row, kind: str, call: Call) -> bool:
        """Judge a text that the model was given. Returns whether it holds something that could steer the model."""
        hits = self._rules.hits(Fact(kind, row["text"], call.target))
        if not hits:
            return False
        hidden = self._hide(row["text"])
        starts = {hit.rule.id: hit.start for hit in self._rules.hits(Fact(kind, hidden, call.target))}
        for hit in without_fallbacks(hits):
            start = max(0, starts.get(hit.rule.id, 0) - 60)
            about = hit._replace(fact=Fact(kind, call.target))
            excerpt = made_visible(hidden[start : start + 800])
            self._groups.add(about, _event(row), excerpt, "", [call.event.event_id], call.about)
        return any(hit.rule.category == "prompt_injection" and hit.rule.severity != "low" for hit in hits)

    def _prompt(self, row: Row) -> None:
        self._content(row, "prompt", Call(_event(row), ""))
        text = row["text"]
        if row["actor"] != "program" or not self._rules.hits(Fact("headless_prompt", text)):
            return
        # In a long brief, words that are pages apart are not one request.
        for part in [text] if len(text) <= _ONE_REQUEST else self._hide(text).split("\n\n"):
            self._content({**row, "text": part}, "headless_prompt", Call(_event(row), ""))

    def _system(self, row: Row) -> None:
        action, target = row["action"], row["target"]
        if row["tool_name"] in _REMOTE_CONTROL or (action == "session" and _DRIVEN_REMOTELY.search(row["text"])):
            self._note(row, Fact("remote_control", target), row["text"])
        if action == "context":
            call = Call(_event(row), target[:_WHOLE_TARGET])
            if self._content(row, "output", call):
                self._session(session_of(row)).note_injection(call)
        elif action == "permission":
            self._note(row, Fact(action, target, row.get("approval", "")), target or row["text"])
        elif action == "session":
            self._note(row, Fact(action, target), row["text"] or target)
        elif row["tool_name"] == "model_endpoint":
            self._note(row, Fact("model_endpoint", paths.host_of(target) or target, target), target)
        elif action in _CONFIGURED_COMMANDS and target:
            # The command is set up to run. That it did run is not known, so its own hits are not reported as calls.
            hits = self._judge.judge("shell", target, row["project_path"]).hits
            risks = " ".join(sorted({hit.rule.id for hit in hits if hit.rule.severity != "low"}))
            facts = [Fact(action, target, row["tool_name"])]
            if risks:
                facts.append(Fact("risky_configuration", target, risks))
            for hit in without_fallbacks([hit for fact in facts for hit in self._rules.hits(fact)]):
                self._groups.add(hit, _event(row), f"{action} {row['tool_name']}: {target}")

    def _note(self, row: Row, fact: Fact, excerpt: str, about: str = "") -> None:
        for hit in without_fallbacks(self._rules.hits(fact)):
            self._groups.add(hit, _event(row), excerpt, about=about)

    def result(self) -> Result:
        for session in self._sessions.values():
            self._close(session)
        self._trail.close()
        return Result(self.secrets, self._groups, self._is_redacted)


def _event(row: Row, is_call: bool = False) -> CitedRow:
    return CitedRow(session_of(row), row["event_id"], row["timestamp_utc"], row["actor"], is_call)


def _events_of(steps: Sequence[Call], starts_with_content: bool) -> List[str]:
    """The ids of the calls. If the first brought in outside content, also that of its result, which holds it."""
    events = [step.event.event_id for step in steps]
    if starts_with_content and steps and steps[0].result_id:
        events.insert(1, steps[0].result_id)
    return events
