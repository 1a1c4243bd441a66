"""What a session's earlier calls add to the meaning of a later one."""

from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from ..secrets.known import Known
from .grouping import CitedRow
from .judge_call import CallJudge
from .judge_command import Load, Verdict, run_fact, upload_fact
from .rules import Fact, Hit, without_fallbacks

_MAX_REMEMBERED = 256  # files and secrets of one session
_MAX_CANDIDATES = 4  # for each step of a chain, in case the latest was denied
_STEERED_CALLS = 10  # how long after an injected instruction a call may be put down to it
_NOT_CHAINED = ("credential_access", "exfiltration")


class Call:
    """A call, from when it is made until nothing later can refer to it."""

    __slots__ = ("event", "hits", "is_document", "is_fetch", "is_injected", "led_by", "outcome", "result_id", "target")

    def __init__(self, event: CitedRow, target: str, outcome: str = "") -> None:
        self.event, self.target, self.outcome = event, target, outcome
        self.hits: List[Tuple[Hit, Sequence[Call]]] = []  # each with the earlier calls that it rests on
        self.is_fetch = self.is_document = self.is_injected = False
        self.result_id = ""
        self.led_by: Sequence[Call] = ()  # for a credential read, the outside content before it

    def happened(self) -> bool:
        return self.outcome not in ("denied", "error")


class SessionMemory:
    def __init__(self, known: Known) -> None:
        self._known = known
        self.waiting: Dict[str, Call] = {}  # by tool_use_id
        self.files: Dict[str, Tuple[Load, Call]] = {}
        self.secrets: Dict[str, Call] = {}  # by fingerprint, the call whose output held it
        self.outside: List[Call] = []
        self.credentials: List[Tuple[Call, bool]] = []  # each with whether its severity is above low
        self.injected: Optional[Call] = None
        self.calls_since_injection = 0

    def note_injection(self, call: Call) -> None:
        call.is_injected = True
        self.injected, self.calls_since_injection = call, 0

    def note_secret(self, fingerprint: str, call: Call) -> None:
        if fingerprint not in self.secrets and len(self.secrets) < _MAX_REMEMBERED:
            self.secrets[fingerprint] = call

    def take(self, call: Call, verdict: Verdict, judge: CallJudge, project: str) -> None:
        """Give a call its hits, and remember what later calls may build on."""
        self.calls_since_injection += 1
        call.hits = [(hit, ()) for hit in verdict.hits]
        posts = verdict.posts
        for script, writer in self._scripts(verdict, judge, project):
            call.hits += [(hit, [writer]) for hit in script.hits]
            posts = posts or script.posts
        for fact, earlier in self._linked(verdict):
            hits = without_fallbacks(judge.rules.hits(fact)) if fact else []
            call.hits += [(hit, earlier) for hit in hits]
            posts = posts or any(hit.rule.category == "exfiltration" for hit in hits)
        if call.hits or posts:
            self._note_credentials(call)
            for fact, earlier in self._chains(call, posts):
                call.hits += [(hit, earlier) for hit in judge.rules.hits(fact)]
        if verdict.fetches:
            self.outside = [*self.outside[1 - _MAX_CANDIDATES :], call]
        for name, load in verdict.leaves.items():
            self.files.pop(name, None)
            if load:
                self.files[name] = (load, call)
        while len(self.files) > _MAX_REMEMBERED:
            del self.files[next(iter(self.files))]

    def _left_in(self, name: str) -> Iterator[Tuple[Load, Call]]:
        if name in self.files and self.files[name][1].outcome != "denied":
            yield self.files[name]

    def _scripts(self, verdict: Verdict, judge: CallJudge, project: str) -> Iterator[Tuple[Verdict, Call]]:
        for path in verdict.runs:
            for load, writer in self._left_in(path):
                if ("script" in load or "arguments" in load) and writer.happened():
                    yield judge.script(path, load, project), writer

    def _linked(self, verdict: Verdict) -> Iterator[Tuple[Optional[Fact], List[Call]]]:
        for path in verdict.runs:
            yield from ((run_fact(load, "file"), [call]) for load, call in self._left_in(path))
        for host, channel, path in verdict.sends:
            yield from ((upload_fact(host, channel, load), [call]) for load, call in self._left_in(path))
        for name in verdict.pushes:
            for load, call in self._left_in("remote:" + name):
                yield Fact("push_new_remote", load["remote"], name), [call]
        for host, text in verdict.requests:
            query = text.partition("://")[2].partition("/")[2] if text.startswith(("http://", "https://")) else text
            for sighting in self._known.sightings(query, is_learnt=False)[:1]:
                source = self.secrets.get(sighting.fingerprint)
                yield Fact("secret_sent", host, "read" if source else "given"), [source] if source else []

    def _note_credentials(self, call: Call) -> None:
        severities = [hit.rule.severity for hit, _ in call.hits if hit.rule.category == "credential_access"]
        is_sent = any(hit.fact.kind == "upload_credentials" for hit, _ in call.hits)
        if severities or is_sent:
            call.led_by = [*self.outside, self.injected] if self.injected else self.outside
            is_weighty = is_sent or set(severities) != {"low"}
            self.credentials = [*self.credentials[1 - _MAX_CANDIDATES :], (call, is_weighty)]

    def _chains(self, call: Call, posts: bool) -> Iterator[Tuple[Fact, List[Call]]]:
        if call.event.actor == "person":
            return  # an injected instruction can steer only the model's calls
        weighty = {hit.rule.category for hit, _ in call.hits if hit.rule.severity != "low"}
        steps = self._steps_before(call, "exfiltration" in weighty) if posts else []
        if steps:
            yield Fact("chain", ""), steps
        if self.injected and self.calls_since_injection <= _STEERED_CALLS and weighty.difference(_NOT_CHAINED):
            yield Fact("steered", ""), [self.injected]

    def _steps_before(self, upload: Call, is_upload_weighty: bool) -> List[Call]:
        """Outside content and the credential reads after it. Empty if no step is above low severity or injected."""
        steps: List[Call] = []
        for read, is_weighty in self.credentials:
            sources = [source for source in read.led_by if source.happened()]
            is_real = sources and (read is upload or read.happened())
            if is_real and (is_weighty or is_upload_weighty or sources[-1].is_injected):
                steps = [*(steps or sources[-1:]), read]
        return steps
