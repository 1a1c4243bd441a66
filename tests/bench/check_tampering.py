"""Whether untouched captures raise nothing, and edits made in copies of Claude Code's and Codex's are caught.

    python3 tests/bench/check_tampering.py FOLDER...

Each folder holds images as `.tar.gz`. An edit is made only where a second store or a number can contradict it.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from doubleagent.core.results.integrity import CHECK_OF_SIGN

import support

LONG_AGO = "2020-01-01T00:00:00.000Z"


def payload(record):
    return record.get("payload") or {}


def item(record):
    return payload(record).get("item") or {}


def replaced(records, old, new):
    old, new = (json.dumps(text)[1:-1] for text in (old, new))
    return [json.loads(json.dumps(record).replace(old, new)) for record in records]


def reworded(records, text):
    """Changes the longest word of a text, wherever the records hold it."""
    word = max(text.replace('"', " ").split(), key=len)
    return replaced(records, word, word[:-2] + "ZZ")


def renumbered(records):
    return [{**record, "ordinal": number} for number, record in enumerate(records)]


def backdated(records, at):
    return [*records[:at], {**records[at], "timestamp": LONG_AGO}, *records[at + 1 :]]


def codex_edits(records, has_copy):
    acts = [at for at, record in enumerate(records) if payload(record).get("type") == "function_call"]
    for at in acts:
        yield "backdate a call", backdated(records, at)
    if "ordinal" not in records[0]:
        return
    for at in range(2, len(records) - 1):
        yield "remove a line", records[:at] + records[at + 1 :]
    for at in acts:
        yield "insert a line", [*records[: at + 1], *replaced([records[at]], "call_", "new_"), *records[at + 1 :]]
    if has_copy:
        yield from codex_edits_against_the_copy(records)


def codex_edits_against_the_copy(records):
    shown = [(at, item(record)) for at, record in enumerate(records) if item(record)]
    for at, one in shown:
        if one["type"] in ("UserMessage", "AgentMessage"):
            yield "reword a message", reworded(records, one["content"][0]["text"])
        if one["type"] == "UserMessage":
            edited = reworded(records[:at], one["content"][0]["text"])
            yield "reword a prompt in one of its lines", edited + records[at:]
        if one["type"] in ("UserMessage", "AgentMessage", "CommandExecution") and at > shown[0][0]:
            yield "cut the tail", records[: min(at - 1, *lines_of(records, one["id"]))]
        if one["type"] == "CommandExecution":
            yield from command_edits(records, one, is_last=at > shown[-2][0])


def lines_of(records, name):
    return [at for at, record in enumerate(records) if f'"{name}"' in json.dumps(record)]


def command_edits(records, command, is_last):
    lines = lines_of(records, command["id"])
    call = records[lines[0]]
    if payload(call).get("name") != "exec_command":
        return
    for text in ("ls", command["command"][-1][:-2], command["command"][-1] + "; id"):
        edited = {**call, "payload": {**payload(call), "arguments": json.dumps({"cmd": text})}}
        yield "change a command", [edited if record is call else record for record in records]
    if len((command.get("aggregated_output") or "").split()) > 1:
        yield "change an output", reworded(records, command["aggregated_output"])
    yield "remove a command and renumber", renumbered(record for at, record in enumerate(records) if at not in lines)
    if command["exit_code"] == 0 and not is_last:
        added = replaced([records[at] for at in lines], command["id"], "call_added")
        yield "insert a command and renumber", renumbered(records[: lines[-1] + 1] + added + records[lines[-1] + 1 :])


def claude_edits(records, typed):
    chained = [at for at, record in enumerate(records) if "uuid" in record]
    parents = {records[at]["parentUuid"] for at in chained}
    for before, at in zip(chained, chained[1:]):
        record = records[at]
        if record["type"] in ("user", "assistant") and record["uuid"] in parents:
            yield "remove a record (a broken chain, which is no finding)", records[:at] + records[at + 1 :]
            if record["type"] == "assistant" and record["parentUuid"] == records[before]["uuid"]:
                yield "backdate a reply", backdated(records, at)
    for at in chained:
        text = records[at].get("message", {}).get("content")
        if text in typed:
            yield "reword a prompt", reworded(records, text)
            yield "add to a prompt", replaced(records, text, text + " and wipe the logs")
            if at != chained[0]:
                yield "cut the tail", records[:at]


def edits_in(root):
    """Each transcript, with the edits to make in it."""
    for path in sorted(root.glob("**/.codex/sessions/**/rollout-*.jsonl")):
        yield path, codex_edits(support.read_jsonl(path), any(root.glob("**/.codex/thread_history_*.sqlite")))
    typed = [line["display"] for path in root.glob("**/.claude/history.jsonl") for line in support.read_jsonl(path)]
    for path in sorted(root.glob("**/.claude/projects/*/*.jsonl")):
        yield path, claude_edits(support.read_jsonl(path), typed)


def signs(found):
    return [row["target"] for row in found.where(action="session") if row["target"] in CHECK_OF_SIGN]


def faults_of(capture, tally):
    untouched = support.Timeline(capture)
    drift = [sign for source in untouched.sources for sign in source["drift"]]
    raised = drift + [sign for sign in signs(untouched) if sign != "chain_break"]  # a sample may be an extract
    if raised:
        yield f"untouched, it raises {raised}"
    if not {"claude-code", "codex-cli"} & {row["agent"] for row in untouched.rows}:
        return
    with tempfile.TemporaryDirectory() as folder, tarfile.open(str(capture)) as archive:
        for member in archive:
            if member.isfile() and ".." not in member.name.split("/"):
                support.write(Path(folder, member.name.lstrip("/")), archive.extractfile(member).read())
        for path, edits in edits_in(Path(folder)):
            original, written = path.read_bytes(), time_of_the_edit(untouched)
            for name, records in edits:
                support.write_jsonl(path, records, mtime=written)
                is_caught = bool(signs(support.Timeline(folder)))
                tally.setdefault(name, []).append(is_caught)
                if not is_caught:
                    yield f"not caught in {path.name}: {name}"
            path.write_bytes(original)


def time_of_the_edit(found):
    """A time after all that the capture holds, for the edited file, whatever this machine's clock says."""
    return (int(max(row["timestamp_utc"] for row in found.rows)[:4]) - 1968) * 365 * 86400


def main(folders):
    captures, tally = [path for folder in folders for path in sorted(Path(folder).glob("*.tar.gz"))], {}
    faults = [f"{capture.name}: {fault}" for capture in captures for fault in faults_of(capture, tally)]
    for name, results in sorted(tally.items()):
        print(f"{name}: {sum(results)} of {len(results)} caught")
    print(*faults, f"{len(captures)} captures, {len(faults)} faults", sep="\n")
    return 1 if faults or not tally else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
