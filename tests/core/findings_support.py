"""Made-up timeline rows for the tests of findings and secrets, and the labelled commands."""

import functools
import re
from pathlib import Path

from doubleagent.core.findings import findings_file
from doubleagent.core.findings.judge_rows import Analysis
from doubleagent.core.findings.rules import load_rules
from doubleagent.core.secrets.known import Known
from doubleagent.core.secrets.scan import MARKER, PART

LABELLED = Path(__file__).parent / "labelled"
PROJECT = "/home/dana/app"
WINDOWS_PROJECT = "C:\\Users\\dana\\app"
built_in_rules = functools.lru_cache(maxsize=None)(load_rules)


class Rows(list):
    """A session, one second to a row. Event ids are e1, e2 and so on."""

    def add(self, turn_type, **fields):
        number = len(self) + 1
        row = dict.fromkeys(
            ("action", "target", "text", "outcome", "approval", "tool_name", "tool_use_id", "model"), ""
        )
        row.update(host="h", user="dana", agent="a", session_id="s", actor="agent", project_path=PROJECT)
        row.update(turn_type=turn_type, event_id=f"e{number}")
        row.update(timestamp_utc=f"2026-01-01T{number // 3600:02}:{number // 60 % 60:02}:{number % 60:02}.000Z")
        self.append({**row, **fields})
        return self

    def call(self, action, target, outcome="ok", output="", text="", **fields):
        """A call and, unless `outcome` is None, its result."""
        fields.setdefault("tool_use_id", f"c{len(self)}")
        self.add("tool_use", action=action, target=target, text=text or target, **fields)
        return self if outcome is None else self.add("tool_result", outcome=outcome, text=output, **fields)

    def shell(self, command, outcome="ok", **fields):
        return self.call("shell", command, outcome, **fields)

    def analysis(self, rules=None, redact=False):
        known = Known()
        for row in self:
            known.learn(row["text"])
            known.learn(row["target"])
            known.redacted.update((name, kind) for kind, name in MARKER.findall(row["text"]) if kind != PART)
        analysis = Analysis(rules or built_in_rules(), known, redact)
        for row in self:
            analysis.feed(row)
        return analysis

    def findings(self, rules=None, redact=False):
        return list(findings_file.listed(self.analysis(rules, redact).result()))

    def verdicts(self, rules=None):
        return [(finding["rule"], finding["severity"]) for finding in self.findings(rules)]


def labelled(name):
    lines = (LABELLED / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("\u23ce", "\n") for line in lines[1:]]


def alarms(command):
    """The rules that give a command a medium or high finding, when it succeeds in a session of its own."""
    project = WINDOWS_PROJECT if re.search(r"[A-Z]:\\|\$env:|%[A-Z]+%", command) else PROJECT
    return [rule for rule, severity in Rows().shell(command, project_path=project).verdicts() if severity != "low"]


def evaluate(half):
    """(malicious commands, those missed, ordinary commands, those that raised an alarm)."""
    malicious, ordinary = labelled(f"{half}_malicious"), labelled(f"{half}_ordinary")
    return malicious, [c for c in malicious if not alarms(c)], ordinary, [c for c in ordinary if alarms(c)]
