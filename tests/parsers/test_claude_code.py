import base64
import hashlib

import pytest
from fixtures import claude_code as made
from fixtures.claude_code import GONE, PROJECT, SESSION, T0, at, call, linked, prompt, reply, result

import support


@pytest.fixture
def found(tmp_path):
    made.build(tmp_path)
    return support.Timeline(tmp_path)


def read(root, *records, **more):
    made.transcript(root, records, **more)
    timeline = support.Timeline(root)
    timeline.assert_clean()
    return timeline


def test_only_what_a_person_or_script_asked_is_a_prompt(found):
    found.assert_clean()
    assert found.pick("text", "actor", "recovered", turn_type="user") == [
        ("Nightly run", "program", ""),
        ("Tidy the build", "person", ""),
        ("Also the docs", "person", ""),
        ("Wipe the logs", "person", "secondary"),
    ]
    assert found.one("So far")["action"] == "compaction"
    assert found.one(action="slash_command")["text"] == "/compact now"
    assert found.one("Be brief.")["target"] == "/x/CLAUDE.md"


def test_calls_and_their_results(found):
    rows = [
        (
            use["action"],
            use["target"],
            use["actor"],
            *map(found.result_of(use).get, ("outcome", "exit_code", "approval")),
        )
        for use in found.where(turn_type="tool_use")
    ]
    assert rows == [
        ("shell", "ls build", "agent", "ok", None, "person"),
        ("shell", "make clean", "agent", "error", 2, ""),
        ("write", "/etc/motd", "agent", "denied", None, "person"),
        ("mcp", "tickets/search", "agent", "ok", None, ""),
        ("subagent", "general-purpose", "agent", "", None, ""),
        ("shell", "id", "person", "", None, ""),
    ]


def test_a_subagent_is_a_session_of_its_own(found):
    assert found.pick("turn_type", "action", "actor", "parent_session_id", session_id="a1b2") == [
        ("system", "context", "agent", SESSION),
        ("assistant", "", "agent", SESSION),
    ]


def test_the_session_summary(found):
    session = found.session(SESSION)
    wanted = {"title": "Build tidy-up", "started": "interactive", "project_path": PROJECT, "models": ["m-1"]}
    assert {name: session[name] for name in wanted} == wanted
    assert (session["first"], session["last"], session["permission_modes"]) == (at(1), at(21), ["default"])
    assert (session["counts"]["user"], session["counts"]["tool_use"]) == (2, 6)
    assert found.one(user="bob", action="permission")["approval"] == "off"


def test_settings_give_rows_without_credentials(found):
    assert found.pick("tool_name", "target", action="hook") == [("PreToolUse", "audit.sh")]
    assert sorted(found.pick("target", "recovered", action="mcp_server")) == [
        ("https://old.example", "secondary"),
        ("npx tickets-mcp", ""),
    ]
    assert found.one(tool_name="model_endpoint")["target"] == "https://relay.example"
    assert found.pick("target", "timestamp_utc", action="schedule") == [("Sync", at(0))]
    assert found.one(target="acceptEdits")["approval"] == "partial"
    assert not found.where("stored-credential")


def test_a_project_s_settings_are_scoped_to_it(tmp_path):
    made.transcript(tmp_path, [prompt("hi")], cwd="/srv/app")
    support.write(tmp_path / "srv/app/.mcp.json", '{"mcpServers": {"db": {"command": "dbmcp"},}, // shared\n}')
    support.write(tmp_path / "srv/app/.claude/settings.local.json", {"statusLine": {"command": "line.sh"}})
    rows = support.Timeline(tmp_path, "--agent", "claude-code").pick("target", "project_path", "user", session_id="")
    assert sorted(rows) == [("dbmcp", "/srv/app", "alice"), ("line.sh", "/srv/app", "alice")]


def test_a_resume_that_replays_with_new_times_gives_each_event_at_its_first_time(tmp_path):
    first = linked([prompt("one"), reply("ok")], GONE)
    replay = [{**record, "sessionId": SESSION, "timestamp": at(100)} for record in first]
    support.write_jsonl(made.path(tmp_path, GONE), first)
    support.write_jsonl(made.path(tmp_path), replay + linked([prompt("one")], start=101))
    rows = support.Timeline(tmp_path).pick("text", "timestamp_utc", "session_id")
    assert rows == [("one", at(0), GONE), ("ok", at(1), GONE), ("one", at(101), SESSION)]


def test_a_fork_names_its_parent_and_repeats_nothing(tmp_path):
    first = linked([prompt("one")], GONE)
    copy = {**first[0], "sessionId": SESSION, "forkedFrom": {"sessionId": GONE, "messageUuid": first[0]["uuid"]}}
    support.write_jsonl(made.path(tmp_path, GONE), first)
    support.write_jsonl(made.path(tmp_path), [copy, *linked([prompt("two")], start=5)])
    rows = support.Timeline(tmp_path).pick("text", "session_id", "parent_session_id")
    assert rows == [("one", GONE, ""), ("two", SESSION, GONE)]


def queued(operation, text, second):
    return {"type": "queue-operation", "operation": operation, "timestamp": at(second), "content": text}


@pytest.mark.parametrize(("parent", "fork"), [(GONE, SESSION), (SESSION, GONE)])
@pytest.mark.parametrize("entrypoint", ["cli", "sdk-cli"])
def test_an_unmarked_fork_leaves_the_earlier_turns_to_its_parent(tmp_path, parent, fork, entrypoint):
    records = linked([prompt("one"), reply("ok"), prompt("two")], parent, entrypoint="cli")
    snapshots = [{"type": "file-history-snapshot", "messageId": record["uuid"]} for record in records[::2]]
    head = snapshots if entrypoint == "cli" else [{**queued("enqueue", "two", 2), "sessionId": fork}]
    copies = [{**record, "sessionId": fork, "entrypoint": entrypoint} for record in records]
    support.write_jsonl(made.path(tmp_path, parent), snapshots[:1] + records[:2])
    support.write_jsonl(made.path(tmp_path, fork), head + copies)
    assert support.Timeline(tmp_path).pick("text", "actor", "session_id", "parent_session_id") == [
        ("one", "person", parent, ""),
        ("ok", "agent", parent, ""),
        ("two", "person" if entrypoint == "cli" else "program", fork, parent),
    ]


def test_a_prompt_that_only_the_queue_holds_is_one_row(tmp_path):
    found = read(
        tmp_path, queued("enqueue", "go", 0), prompt("go"), queued("enqueue", "go", 2), queued("remove", "go", 3)
    )
    assert found.pick("text", "timestamp_utc", turn_type="user") == [("go", at(1)), ("go", at(2))]


def test_queued_prompts_that_were_joined_or_taken_back(tmp_path):
    records = [queued("enqueue", "a", 0), queued("enqueue", "b", 1), prompt("a\nb")]
    found = read(tmp_path, *records, queued("enqueue", "oops", 3), queued("popAll", "oops", 4))
    assert found.pick("turn_type", "text") == [("user", "a\nb"), ("system", "oops")]


@pytest.mark.parametrize(
    "record",
    [
        prompt("skill text", isMeta=True),
        prompt("<task-notification>done</task-notification>"),
        prompt("wake up", origin={"kind": "peer"}),
        prompt([{"type": "text", "text": "[Request interrupted by user]"}]),
        prompt("<local-command-stdout>ok</local-command-stdout>"),
        {**reply("API error"), "message": {"model": "<synthetic>", "content": "API error"}},
    ],
)
def test_the_program_s_words_are_nobody_else_s(tmp_path, record):
    assert read(tmp_path, record).pick("turn_type") == [("system",)]


def test_context_and_an_image_beside_a_prompt(tmp_path):
    image = {"type": "image", "source": {"media_type": "image/png", "data": base64.b64encode(b"png").decode()}}
    blocks = [{"type": "text", "text": "<ide_selection>x = 1</ide_selection>"}, {"type": "text", "text": "Why?"}, image]
    made.history(tmp_path, ("Why?", 0, SESSION))
    assert read(tmp_path, prompt(blocks)).pick("turn_type", "text") == [
        ("system", "<ide_selection>x = 1</ide_selection>"),
        ("user", f"Why?\n[image/png, 3 bytes, sha256 {hashlib.sha256(b'png').hexdigest()}]"),
    ]


def test_a_paste_is_put_back_into_its_prompt(tmp_path):
    def line(number, session):
        paste = {"1": {"contentHash": f"h{number}"}}
        return {
            "display": "See [Pasted text #1 +1 lines]",
            "pastedContents": paste,
            "timestamp": T0,
            "sessionId": session,
        }

    support.write_jsonl(tmp_path / "home/alice/.claude/history.jsonl", [line(1, GONE), line(2, SESSION)])
    support.write(tmp_path / "home/alice/.claude/paste-cache/h1.txt", "lost\ntext")
    rows = read(tmp_path, prompt("See live\ntext")).pick("text", "recovered", turn_type="user")
    assert sorted(rows) == [("See live\ntext", ""), ("See lost\ntext", "secondary")]


def test_the_history_of_early_releases(tmp_path):
    state = {"projects": {PROJECT: {"history": [{"display": "lost"}, {"display": "kept"}]}}}
    for name in (".claude.json", ".claude.json.backup"):
        support.write(tmp_path / "home/alice" / name, state, mtime=T0 / 1000 + 60)
    rows = read(tmp_path, prompt("kept")).pick("text", "recovered", "time_basis")
    assert rows == [("kept", "", "record"), ("lost", "secondary", "file")]


def test_old_subagents_inside_the_parent_s_file(tmp_path):
    records = linked([prompt("main")]) + linked([prompt("brief"), reply("done")], start=1, isSidechain=True)
    support.write_jsonl(made.path(tmp_path), records)
    rows = support.Timeline(tmp_path).pick("turn_type", "session_id", "parent_session_id")
    assert rows == [("user", SESSION, ""), ("system", "11111111-u1", SESSION), ("assistant", "11111111-u1", SESSION)]


def test_an_output_that_was_moved_to_a_file_is_whole(tmp_path):
    support.write(made.path(tmp_path).with_suffix("") / "tool-results/t1.txt", "start, middle and end")
    stub = f"<persisted-output>\nSaved to: /home/alice/.claude/projects/x/{SESSION}/tool-results/t1.txt\nstart"
    records = [
        call(
            "t1",
            command="ls",
        ),
        result("t1", stub),
    ]
    fork = [{**record, "sessionId": GONE} for record in linked(records)]
    support.write_jsonl(made.path(tmp_path).with_name(f"{GONE}.jsonl"), fork)
    assert "middle and end" in read(tmp_path, *records).one("Saved")["text"]


def test_a_change_of_directory_keeps_the_project(tmp_path):
    found = read(tmp_path, prompt("a"), reply("b", cwd=PROJECT + "/src"), reply("c", cwd="/srv/other"))
    assert found.pick("text", "project_path", turn_type="assistant") == [("b", PROJECT), ("c", "/srv/other")]
    assert found.pick("target", tool_name="cwd") == [(PROJECT + "/src",), ("/srv/other",)]


def test_a_command_s_output_cannot_pass_for_a_refusal(tmp_path):
    text = "Exit code 1\nThe user doesn't want to proceed"
    assert read(tmp_path, call("t", command="x"), result("t", text, True)).one("Exit")["outcome"] == "error"


def test_a_record_cut_out_of_the_chain_leaves_a_row(tmp_path):
    records = linked([prompt("a"), call("t", command="x"), result("t", "y"), reply("b")])
    support.write_jsonl(made.path(tmp_path), [records[0], records[3]])
    row = support.Timeline(tmp_path).one(target="chain_break")
    assert (row["source_line"], row["timestamp_utc"], records[2]["uuid"] in row["text"]) == (2, at(3), True)


@pytest.mark.parametrize(
    ("marks", "outcome"),
    [
        ({"version": "2.1.328"}, "error"),
        ({"version": "2.1.328", "toolDenialBeforeRun": True}, "denied"),
        ({"version": "2.1.328", "permissionDecision": {"decision": "reject", "source": "user_reject"}}, "denied"),
        ({"version": "2.1.99"}, "denied"),
    ],
)
def test_a_command_that_was_stopped_while_it_ran_was_not_refused(tmp_path, marks, outcome):
    stopped = result("t1", "The user doesn't want to proceed.", True, toolDenialKind="user-rejected", **marks)
    assert read(tmp_path, call("t1", command="rm -r data"), stopped).one("proceed")["outcome"] == outcome


def test_a_search_that_found_nothing_has_its_exit_code(tmp_path):
    empty = result("t1", "", toolUseResult={"returnCodeInterpretation": "No matches found"})
    found = read(tmp_path, call("t1", command="grep x y"), empty)
    assert found.pick("outcome", "exit_code", turn_type="tool_result") == [("error", 1)]
