"""Edited transcripts are caught, and what agents and people innocently do to them is not."""

import json

import pytest
from doubleagent.core.results.integrity import CHECK_OF_SIGN

import support

ID = "22222222-0000-7000-8000-000000000001"
START = 1790845200  # 2026-10-01T09:00:00Z
LATER = START + 86400


def at(seconds):
    return f"2026-10-01T{9 + seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.000Z"


def signs(found):
    return sorted({row["target"] for row in found.where(action="session") if row["target"] in CHECK_OF_SIGN})


def replace(old, new):
    return lambda records: [json.loads(json.dumps(record).replace(old, new)) for record in records]


def without(*places):
    return lambda records: [record for place, record in enumerate(records) if place not in places]


def change(place, **fields):
    return lambda records: [*records[:place], {**records[place], **fields}, *records[place + 1 :]]


def clock_set_back(records):
    return records[:4] + replace("2026-10-01", "2026-09-30")(records[4:])


# Codex


def line(seconds, envelope="response_item", **payload):
    return {"timestamp": at(seconds), "type": envelope, "payload": payload}


def said(seconds, role, text):
    return line(seconds, type="message", role=role, content=[{"type": "input_text", "text": text}])


def ran(seconds, name, command, output):
    output = f"Process exited with code 0\nOutput:\n{output}"
    return [
        line(seconds, type="function_call", name="exec_command", call_id=name, arguments=json.dumps({"cmd": command})),
        line(seconds + 1, type="function_call_output", call_id=name, output=output),
    ]


def numbered(records, first=0):
    return [{**record, "ordinal": number} for number, record in enumerate(records, first)]


def renumbering(edit):
    return lambda records: numbered(edit(records))


COMMANDS = [(10, "c1", "cat notes && rm -r data", "port 8080 is open"), (20, "c2", "git status", "all clean")]
ROLLOUT = [
    line(0, "session_meta", id=ID, cwd="/srv/p"),
    said(1, "user", "tidy the data folder"),
    *(record for command in COMMANDS for record in ran(*command)),
    said(40, "assistant", "The folder is gone."),
]


def codex(root, edit=list, in_copy=list, written=LATER):
    items = [(1, {"type": "userMessage", "content": [{"type": "text", "text": "tidy the data folder"}]})]
    for seconds, name, command, output in COMMANDS:
        item = {"type": "commandExecution", "id": name, "command": f"/bin/bash -lc '{command}'", "exitCode": 0}
        items.append((seconds + 1, {**item, "aggregatedOutput": output}))
    items.append((40, {"type": "agentMessage", "text": "The folder is gone."}))
    rows = [(ID, (START + seconds) * 1000, json.dumps(item)) for seconds, item in in_copy(items)]
    home, schema = root / "home/alice/.codex", "CREATE TABLE thread_items (thread_id, created_at_ms, item_json)"
    names = ("thread_id", "created_at_ms", "item_json")
    support.write_db(home / "thread_history_1.sqlite", schema, thread_items=[dict(zip(names, row)) for row in rows])
    support.write_jsonl(home / f"sessions/rollout-2026-10-01T09-00-00-{ID}.jsonl", edit(numbered(ROLLOUT)), written)
    return support.Timeline(root)


def rewound(records):
    """A turn that the database has dropped."""
    return [*records[:4], said(14, "user", "tidy the data folder"), *ran(15, "c9", "id", "x"), *records[4:]]


def resumed(records):
    again = [line(60, "event_msg", type="task_started"), said(61, "user", "more"), said(62, "assistant", "Done.")]
    return records + numbered(again, len(records) - 1)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (replace(" && rm -r data", ""), ["copies_differ"]),
        (replace("8080", "8081"), ["copies_differ"]),
        (replace("code 0", "code 1"), ["copies_differ"]),
        (replace("tidy the", "show the"), ["copies_differ"]),
        (replace("is gone", "is safe"), ["copies_differ"]),
        (without(2, 3), ["number_gap", "record_removed"]),
        (renumbering(without(2, 3)), ["record_removed"]),
        (without(4, 5, 6), ["tail_cut"]),
        (lambda lines: lines[:4] + ran(15, "c9", "id", "x") + lines[4:], ["number_repeated", "record_inserted"]),
        (renumbering(lambda lines: lines[:4] + ran(15, "c9", "id", "x") + lines[4:]), ["record_inserted"]),
        (change(4, timestamp="2026-10-01T07:00:00.000Z"), ["backdated"]),
        (list, []),
        (replace("rm -r data", "rm -r [REDACTED]"), []),
        (replace("port 8080 is open", "port \\u202612 tokens truncated\\u2026 open"), []),
        (replace("8080 is open", "80"), []),
        (replace("is gone.", "is gone. <note>1</note>"), []),
        (lambda lines: lines[:1] + numbered(lines[1:], 90), []),  # a fork
        (resumed, []),
        (renumbering(rewound), []),
        (lambda lines: [*lines, said(60, "user", "resumed by a release that does not number")], []),
    ],
)
def test_codex(tmp_path, edit, expected):
    assert signs(codex(tmp_path, edit)) == expected


def test_both_copies_of_an_edited_command_are_kept_judged_and_saved(tmp_path):
    found = codex(tmp_path / "image", replace(" && rm -r data", ""))
    assert found.pick("target", "recovered", turn_type="tool_use", tool_use_id="c1") == [
        ("cat notes", ""),
        ("cat notes && rm -r data", "secondary"),
    ]
    text = found.one(target="copies_differ")["text"]
    assert ".jsonl line 3 says: cat notes\n" in text and text.endswith(".sqlite says: cat notes && rm -r data")
    assert found.session(ID)["integrity"] == {
        **dict.fromkeys(("manifest", "history", "chain"), "not_possible"),
        **dict.fromkeys(("tail", "numbering", "dates"), "passed"),
        "copies": "failed",
    }
    assert support.run("report", "--jobs", "1", tmp_path / "image", "-o", tmp_path / "out").code == 0
    findings = support.read_jsonl(tmp_path / "out/findings.jsonl")
    assert [one["rule"] for one in findings if one["category"] == "anti_forensics"] == ["transcript-edited"]
    for again in (support.Timeline(tmp_path / "out"), support.Timeline(tmp_path / "out", tmp_path / "image")):
        assert again.pick("event_id") == found.pick("event_id") and again.sessions == found.sessions
    assert support.Timeline(tmp_path / "image", "--match", "status").session(ID)["integrity"]["copies"] == "failed"


def test_a_copy_taken_from_a_running_codex(tmp_path):
    assert signs(codex(tmp_path / "a", without(4, 5, 6), written=START + 12)) == []
    assert signs(codex(tmp_path / "b", in_copy=without(2, 3))) == []


def test_a_damaged_line_is_no_removal(tmp_path):
    codex(tmp_path)
    (path,) = tmp_path.rglob("rollout-*")
    path.write_bytes(path.read_bytes().replace(b'"c1"', b"\xff"))
    found = support.Timeline(tmp_path)
    assert signs(found) == [] and found.session(ID)["integrity"]["numbering"] == "not_possible"


# Claude Code

TURNS = [(1, "user", "read the notes"), (5, "assistant", "Read."), (60, "user", "now wipe the logs")]
TURNS += [(65, "assistant", "Wiping."), (70, "assistant", "Wiped."), (120, "user", "thanks"), (125, "assistant", "Ok.")]


def claude(root, edit=list, typed=()):
    records = [
        {"type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "sessionId": ID}
        for n, (_, role, _) in enumerate(TURNS)
    ]
    for record, (seconds, _, text) in zip(records, TURNS):
        record.update(timestamp=at(seconds), message={"content": text})
    prompts = {**{seconds: text for seconds, role, text in TURNS if role == "user"}, **dict(typed)}
    history = [{"display": text, "timestamp": (START + when) * 1000, "sessionId": ID} for when, text in prompts.items()]
    support.write_jsonl(root / "home/alice/.claude/history.jsonl", history)
    support.write_jsonl(root / f"home/alice/.claude/projects/-srv-p/{ID}.jsonl", edit(records), LATER)
    return support.Timeline(root)


def closed(records):
    return [*records, {"type": "last-prompt", "sessionId": ID}]


@pytest.mark.parametrize(
    ("edit", "typed", "expected"),
    [
        (replace("wipe the", "keep the"), {}, ["prompt_differs"]),
        (replace("the logs", "the logs and backups"), {}, ["prompt_differs"]),
        (without(2), {}, ["chain_break", "prompt_removed"]),
        (without(2, 3, 4), {}, ["chain_break", "prompt_removed"]),
        (without(5, 6), {}, ["prompt_after_end"]),
        (change(3, timestamp="2026-10-01T07:00:00.000Z"), {}, ["backdated"]),
        (without(3), {}, ["chain_break"]),
        (list, {}, []),
        (list, {60: "now wipe [Pasted text #1 +3 lines]"}, []),
        (list, {60: "now wipe ********"}, []),
        (list, {30: "a draft that was cleared"}, []),
        (closed, {300: "a draft that was cleared"}, []),
        (replace("now wipe the logs", "hurry\\nnow wipe the logs"), {30: "hurry"}, []),
        (change(2, timestamp=at(2)), {}, []),  # typed while the agent was still at work
        (change(5, parentUuid="u1"), {}, []),  # a rewind
        (clock_set_back, {120: "/exit"}, []),
    ],
)
def test_claude_code(tmp_path, edit, typed, expected):
    found = claude(tmp_path, edit, typed)
    assert signs(found) == expected
    failed = {check for check, verdict in found.session(ID)["integrity"].items() if verdict == "failed"}
    assert failed == {CHECK_OF_SIGN[sign] for sign in expected}


def test_a_prompt_that_differs_is_shown_from_both_stores(tmp_path):
    found = claude(tmp_path, replace("wipe the", "keep the"))
    assert sorted(found.pick("text", "recovered", turn_type="user", timestamp_utc=at(60))) == [
        ("now keep the logs", ""),
        ("now wipe the logs", "secondary"),
    ]
    assert found.one("history.jsonl line 2 says: now wipe the logs", target="prompt_differs")
