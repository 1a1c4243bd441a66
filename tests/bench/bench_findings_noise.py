"""Count findings on commands that a real agent chose. Fails above 0.3 high or 1.5 medium for each 1,000 calls.

usage: bench_findings_noise.py CLONE

CLONE is a checkout of laude-institute/terminal-bench-leaderboard, which holds terminal logs of mini-swe-agent at work
on Terminal-Bench's tasks. Each log becomes a transcript with its commands, outputs and exit codes. Tasks about
security are left out, since their findings would be right. Secrets that an output really holds are not counted.
"""

import collections
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[:0] = [str(Path(__file__).resolve().parents[depth]) for depth in (1, 2)]
from measuring import TOOL  # noqa: E402

import support  # noqa: E402

LIMITS = {"high": 0.3, "medium": 1.5}
LOGS = "results/*/*swe-agent-mini*/*/*/*/sessions/agent.log"
SECURITY_TASKS = (
    *("crack-7z-hash", "cron-broken-network", "decommissioning-service", "extract-safely", "git-workflow-hack"),
    *("intrusion-detection", "password-recovery", "sanitize-git-repo", "security-vulhub"),
)
COLUMNS = 160
CONTROL = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|\r")
STEP = re.compile(r"\nmini-swe-agent \(step \d+.*\n")
COMMAND = re.compile(r"```bash\n(.*?)\n```", re.DOTALL)
RESULT = re.compile(r"<returncode>(-?\d+)</returncode>\n(?:<output>\n(.*?)</output>)?", re.DOTALL)


def unwrapped(text):
    """The terminal breaks a line after a space when the next word does not fit, and within a word that fills it."""
    lines = text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""]):
        needed = len(line) + (len(following.split(" ")[0]) if line.endswith(" ") else 0)
        yield line + ("" if following and needed >= COLUMNS else "\n")


def calls_in(log):
    for step in STEP.split(CONTROL.sub("", log.read_bytes().decode("utf-8", "replace")))[1:]:
        reply, _, answer = step.partition("\nUser:\n")
        commands, result = COMMAND.findall(reply), RESULT.match(answer)
        if len(commands) == 1 and result:
            yield "".join(unwrapped(commands[0])).rstrip("\n"), int(result[1]), result[2] or ""


def records(session, calls):
    shared = {"sessionId": session, "cwd": "/app", "timestamp": "2025-08-08T00:00:00.000Z"}
    for number, (command, code, output) in enumerate(calls):
        name = f"{session}-{number}"
        call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}}
        text = f"Exit code {code}\n{output}" if code else output
        result = {"type": "tool_result", "tool_use_id": name, "is_error": bool(code), "content": text}
        for role, block in (("assistant", call), ("user", result)):
            yield {**shared, "type": role, "uuid": f"{name}-{role}", "message": {"role": role, "content": [block]}}


def main(clone):
    logs = (log for log in sorted(Path(clone).glob(LOGS)) if not log.parents[2].name.startswith(SECURITY_TASKS))
    sessions = list(filter(None, (list(calls_in(log)) for log in logs)))
    total = sum(map(len, sessions))
    if not total:
        return f"{clone} has no commands in {LOGS}"
    with tempfile.TemporaryDirectory() as work:
        for number, calls in enumerate(sessions):
            path = Path(work, f"image/root/.claude/projects/-app/s{number}.jsonl")
            support.write_jsonl(path, list(records(f"s{number}", calls)))
        subprocess.run([*TOOL, "report", f"{work}/image", "-o", f"{work}/out"], stdout=subprocess.DEVNULL, check=True)
        findings = support.read_jsonl(Path(work, "out/findings.jsonl"))
    alarms = [finding for finding in findings if finding["severity"] in LIMITS]
    for finding in alarms:
        print(f"{finding['severity']} {finding['rule']}: {finding['subject']!a}")
    counts = collections.Counter(one["severity"] for one in alarms if one["category"] != "secret_exposure")
    rates = {severity: 1000 * counts[severity] / total for severity in LIMITS}
    print(f"{total:,} calls in {len(sessions)} sessions")
    for severity, rate in rates.items():
        print(f"{severity}: {counts[severity]}, or {rate:.2f} for each 1,000 (limit {LIMITS[severity]})")
    return int(any(rate > LIMITS[severity] for severity, rate in rates.items()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
