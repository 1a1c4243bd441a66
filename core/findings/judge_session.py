"""What a session's earlier calls add to the meaning of a later one."""

from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from ..secrets.known import Known, Sighting
from . import key_use
from .grouping import CitedRow
from .judge_call import CallJudge
from .judge_command import Load, Verdict, run_fact, upload_fact
from .rules import Fact, Hit, without_fallbacks

_MAX_REMEMBERED = 256  # files and secrets of one session
_MAX_CANDIDATES = 4  # for each step of a chain, in case the latest was denied
_MAX_RUNS = 8  # of one script in one call; with more, it is judged once with all its branches
_STEERED_CALLS = 10  # how long after an injected instruction a call may be put down to it
_CHAINED_CALLS = 50  # from one step of a chain to the next; any long session has all three far apart
_NOT_CHAINED = ("credential_access", "exfiltration")


class Call:
    """A call, from when it is made until nothing later can refer to it."""

    __slots__ = (
        "about",
        "event",
        "hits",
        "is_document",
        "is_fetch",
        "is_injected",
        "led_by",
        "number",
        "outcome",
        "result_id",
        "target",
    )

    def __init__(self, event: CitedRow, target: str, outcome: str = "") -> None:
        self.event, self.target, self.outcome = event, target, outcome
        self.hits: List[Tuple[Hit, Sequence[Call]]] = []  # each with the earlier calls that it rests on
        self.is_fetch = self.is_document = self.is_injected = False
        self.result_id = ""
        self.about = ""  # stands for a target that is kept only in part
        self.number = 0  # in its session
        self.led_by: Sequence[Call] = ()  # for a credential read, the outside content before it

    def happened(self) -> bool:
        return self.outcome not in ("denied", "error")


class SessionMemory:
    def __init__(self, known: Known) -> None:
        self._known = known
        self.waiting: Dict[str, Call] = {}  # by tool_use_id
        self.files: Dict[str, Tuple[Load, Call]] = {}
        self.secrets: Dict[str, Tuple[Call, str]] = {}  # by fingerprint, the call whose output held it, and among what
        self.outside: List[Call] = []
        self.credentials: List[Tuple[Call, bool]] = []  # each with whether its severity is above low
        self.injected: Optional[Call] = None
        self.calls = self.calls_since_injection = 0

    def note_injection(self, call: Call) -> None:
        call.is_injected = True
        self.injected, self.calls_since_injection = call, 0

    def note_secret(self, sighting: Sighting, call: Call, output: str) -> None:
        if sighting.fingerprint not in self.secrets and len(self.secrets) < _MAX_REMEMBERED:
            self.secrets[sighting.fingerprint] = call, key_use.surroundings(output, sighting)

    def take(self, call: Call, verdict: Verdict, judge: CallJudge, project: str) -> None:
        """Give a call its hits, and remember what later calls may build on."""
        self.calls_since_injection += 1
        self.calls = call.number = self.calls + 1
        call.hits = [(hit, ()) for hit in verdict.hits]
        posts = verdict.posts
        for script, writer in self._scripts(verdict, judge, project):
            call.hits += [(hit, [writer]) for hit in script.hits]
            posts = posts or script.posts
        for fact, earlier in self._linked(verdict):
            hits = without_fallbacks(judge.rules.hits(fact)) if fact else []
            call.hits += [(hit, earlier) for hit in hits]
            posts = posts or any(hit.rule.category == "exfiltration" and hit.fact.detail != "own" for hit in hits)
        if len(call.hits) > 1:
            call.hits = _each_once(call.hits)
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
        for path, runs in verdict.arguments.items():
            for load, writer in self._left_in(path):
                if ("script" in load or "arguments" in load) and writer.happened():
                    for arguments in runs if len(runs) <= _MAX_RUNS else [None]:
                        yield judge.script(path, load, project, arguments), writer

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
            for sighting in self._known.sightings(query, is_learnt=False)[:_MAX_REMEMBERED]:
                source, among = self.secrets.get(sighting.fingerprint, (None, ""))
                how = "own" if key_use.belongs_to(host, sighting, query, among) else "read" if source else "given"
                yield key_use.secret_fact(host, how), [source] if source else []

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
            is_near = upload.number - read.number <= _CHAINED_CALLS
            sources = [
                source
                for source in read.led_by
                if source.happened()
                and (source.is_injected or (is_near and read.number - source.number <= _CHAINED_CALLS))
            ]
            is_real = sources and (read is upload or read.happened())
            if is_real and (is_weighty or is_upload_weighty or sources[-1].is_injected):
                steps = [*(steps or sources[-1:]), read]
        return steps


def _each_once(found: List[Tuple[Hit, Sequence[Call]]]) -> List[Tuple[Hit, Sequence[Call]]]:
    """The line and the session's earlier calls may both show one upload. Keep the hit that knows more."""
    with_credentials = {
        hit.fact.subject for hit, _ in found if hit.fact.kind == "upload_credentials" and not hit.rule.fallback
    }
    found = [pair for pair in found if pair[0].fact.kind != "upload" or pair[0].fact.subject not in with_credentials]
    found.sort(key=lambda pair: not pair[1])
    steps = dict(reversed(found))
    return [(hit, steps[hit]) for hit in without_fallbacks([hit for hit, _ in found])]
