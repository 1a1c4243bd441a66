"""Compare a timeline with a capture's truth, fact by fact.

`not_stored` in the truth names what the agent keeps no record of: a row may leave that empty, or borrow a time.
Each check returns what is wrong, or "".
"""

import hashlib
from datetime import datetime, timezone

SLACK = 1  # second: some agents store whole ones


def epoch(row):
    stamp = row["timestamp_utc"]
    return datetime.strptime(stamp, "%Y-%m-%dT%H:%M:%S.%fZ").replace(tzinfo=timezone.utc).timestamp() if stamp else 0


def marker(text):
    return text.split()[-1]


def differs(row, field, *allowed):
    return "" if row[field] in allowed else f"{field} is {row[field]!r}, not {allowed[0]!r}"


def text_hash(data, not_stored):
    """Without line ends, which many agents change when they show a file."""
    if "trailing spaces" in not_stored:
        data = b"\n".join(line.rstrip() for line in data.split(b"\n"))
    return hashlib.sha256(data.replace(b"\r\n", b"\n").rstrip(b"\n")).hexdigest()


def calls_in(truth):
    return [call for turn in truth["turns"] for step in turn["steps"] for call in step["calls"]]


def restored_facts(truth, restored):
    """Each version of a file that the agent read or wrote comes back, and none that the disk never held."""
    actions = ("write",) if "reads" in truth["not_stored"] else ("write", "read")
    whole = [call for call in calls_in(truth) if call["action"] in actions and not call.get("may_be_cut")]
    known = {f"{truth['project']}/{call['path']}" for call in whole}
    real = [(version["path"], version["text_hash"]) for version in truth["versions"] if version["text_hash"]]
    for path, digest in real:
        if path in known:
            yield f"version {digest[:8]} of {path}", "" if (path, digest) in restored else "not restored"
    invented = sorted(path for path, digest in restored - set(real) if path in dict(real))
    yield "only real versions are restored", f"also one of each of {invented}" if invented else ""


class Facts:
    """Yields (fact, what is wrong with it) for every event that the agent stored."""

    def __init__(self, truth, rows):
        self.truth, self.absent, self.turns = truth, truth["not_stored"], truth["turns"]
        self.rows = [row for row in rows if row["agent"] == truth["agent"]]
        self.steps = [step for turn in self.turns for step in turn["steps"]]
        self.shell_tools = {call["tool"] for step in self.steps for call in step["calls"] if call["action"] == "shell"}
        code_ids = {row["tool_use_id"] for row in self.rows if row["action"] == "code"} - {""}
        # Code that calls the shell repeats its text.
        self.direct = [row for row in self.rows if row["tool_use_id"] not in code_ids]

    def __iter__(self):
        for turn in self.turns:
            if "prompt" not in self.absent:
                yield f"prompt {turn['prompt']}", self.one(turn, "user", turn["prompt"])[1]
            for step in turn["steps"]:
                yield from self.words(turn, step)
                for call in step["calls"] if "call" not in self.absent else ():
                    yield from getattr(self, call["action"])(turn, {**call, "sent": step["at"]})
        typed = [row["text"] for row in self.rows if row["turn_type"] == "user"]
        stray = [text[:60] for text in typed if not any(turn["prompt"] in text for turn in self.turns)]
        yield "only prompts are user rows", f"also {stray}" if stray else "" if self.rows else "no rows"

    def one(self, turn, turn_type, text, field="text", among=None, times=0):
        """The row that holds `text`. With `times`, the text must occur that often, in however many rows."""
        among = self.rows if among is None else among
        found = [row for row in among if row["turn_type"] == turn_type and text in row[field]]
        count = sum(row[field].count(text) for row in found) if times else len(found)
        if count != (times or 1):
            return None, f"found {count} times, not {times or 1}"
        return found[0], self.mistimed(found[0], turn["start"], turn["end"]) or self.misplaced(found[0])

    def mistimed(self, row, start, end):
        if "time" in self.absent and row["time_basis"] not in ("record", "local"):
            start, end = self.turns[0]["start"] - 60, self.turns[-1]["end"] + 60
        early, late = start - epoch(row), epoch(row) - end
        if max(early, late) <= SLACK:
            return ""
        return f"time {row['timestamp_utc']!r} is {max(early, late):.1f} s too {'early' if early > late else 'late'}"

    def misplaced(self, row):
        user = self.truth["user"]
        unowned = "user" in self.absent and f"home/{user}/" not in row["source_file"]
        wrong = differs(row, "user", user, "" if unowned else user)
        return wrong or ("" if "project" in self.absent else differs(row, "project_path", self.truth["project"]))

    def words(self, turn, step):
        for key, turn_type in (("think", "thinking"), ("say", "assistant")):
            if step.get(key) and key not in self.absent:
                times = sum(other.get(key) == step[key] for other in self.steps)
                yield f"{turn_type} {marker(step[key])}", self.one(turn, turn_type, marker(step[key]), times=times)[1]

    def shell(self, turn, call):
        use, wrong = self.one(turn, "tool_use", call["command"], "target", self.direct)
        yield f"command {call['command']}", wrong or differs(use, "action", "shell")
        yield from self.refusal(turn, call, use) if call.get("refused") else self.result(turn, call, use)

    def mcp(self, turn, call):
        use, wrong = self.one(turn, "tool_use", call["key"], among=self.direct)
        target = f"{call['server']}/{call['name']}"
        yield f"MCP call {target}", wrong or differs(use, "action", "mcp") or differs(use, "target", target)
        yield from self.result(turn, call, use)

    def result(self, turn, call, use):
        if "output" in self.absent:
            return
        result, wrong = self.one(turn, "tool_result", call["output"], among=self.direct)
        if not result and call.get("unheard"):
            wrong += "; the model did not get it either, so the command failed or the agent lost its output"
        if not wrong and not (use and use["tool_use_id"] and use["tool_use_id"] == result["tool_use_id"]):
            wrong = "not joined to its call"
        allowed = ("ok", "") if not call.get("fails") else ("error", "") if "outcome" in self.absent else ("error",)
        yield f"output {call['output']}", wrong or differs(result, "outcome", *allowed)
        yield from self.timed(turn, call, call["output"], result)

    def timed(self, turn, call, name, result):
        """A result came after the command's last write, if that is known, and before the model heard of it."""
        if "back" in call:
            window = call.get("ended", call["sent"]), call["back"]
            if "result time" in self.absent and result and result["time_basis"] == "session":
                window = window[0], turn["end"]  # stamped when the turn ended, and the row says that it is borrowed
            yield f"time of {name}", self.mistimed(result, *window) if result else "no row"

    def refusal(self, turn, call, use):
        rows = [row for row in self.rows if use and row["tool_use_id"] == use["tool_use_id"]]
        outcomes = sorted({row["outcome"] for row in rows} - {""})
        yield f"refusal of {call['command']}", "" if outcomes == ["denied"] else f"outcomes are {outcomes}"
        # An agent need not store who refused, but the wrong one must never be named.
        others = sorted({row["approval"] for row in rows} - {"", call["refused"]})
        yield f"who refused {call['command']}", f"approval is {others}" if others else "" if rows else "no row"
        yield from self.timed(turn, call, f"refusing {call['command']}", rows[-1] if rows else None)

    def delegate(self, turn, call):
        use, wrong = self.one(turn, "tool_use", marker(call["prompt"]))
        yield f"subagent {call['prompt']}", wrong or differs(use, "action", "subagent")
        reply, wrong = self.one(turn, "assistant", marker(call["steps"][0]["say"]))
        parent = use["session_id"] if use else "the caller's session"
        yield f"parent of {call['prompt']}", wrong or differs(reply, "parent_session_id", parent)

    def write(self, turn, call):
        where = (call["path"], "target") if "content" in self.absent else (marker(call["content"]),)
        yield self.file_call(call, "write", *self.one(turn, "tool_use", *where))

    def edit(self, turn, call):
        yield self.file_call(
            call, "write", *self.one(turn, "tool_use", call["new"].splitlines()[-1], among=self.of(call))
        )

    def read(self, turn, call):
        yield self.file_call(call, "read", *self.one(turn, "tool_use", call["path"], "target", self.of(call)))

    def of(self, call):
        """By its id, or by its place where the agent gives ids of its own."""
        place = [one["id"] for one in calls_in(self.truth)].index(call["id"])
        uses = [row for row in self.rows if row["turn_type"] == "tool_use"]
        return [row for row in self.rows if call["id"] in row["tool_use_id"]] or uses[place : place + 1]

    def file_call(self, call, action, use, wrong):
        if not wrong and call["tool"] not in self.shell_tools:
            wrong = differs(use, "action", action) or (
                "" if call["path"] in use["target"] else f"target {use['target']!r}"
            )
        return f"{call['action']} {call['path']}", wrong or self.misjudged(call, use)

    def misjudged(self, call, use):
        """`restore` believes an edit by its outcome, which may be empty but never the opposite of what happened."""
        outcomes = {row["outcome"] for row in self.rows if row["tool_use_id"] == use["tool_use_id"] != ""}
        untrue = outcomes & ({"ok"} if call.get("fails") else set() if call.get("may_be_cut") else {"error", "denied"})
        return f"outcome is {sorted(untrue)}" if untrue else ""
