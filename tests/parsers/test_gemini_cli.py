import pytest
from fixtures import gemini_cli as gemini
from fixtures.gemini_cli import SESSION, SHELL, at, call, copy, header, reply, response, user
from parsed import timeline_of

import support

timeline = timeline_of(gemini.build)


def read(root, *records):
    gemini.write_log(root, [header(SESSION), *records])
    found = support.Timeline(root)
    found.assert_clean()
    return found


def conversation(rows):
    return [(r["turn_type"], r["target"] or r["outcome"] or r["text"]) for r in rows if r["turn_type"] != "system"]


def test_each_event_appears_once_at_its_first_time(timeline):
    timeline.assert_clean()
    assert conversation(timeline.where(session_id=SESSION)) == [
        ("user", "Tidy @a.txt"),
        ("thinking", "**Plan**\nLook first."),
        ("assistant", "On it."),
        ("tool_use", "ls gone"),
        ("tool_use", "my_desk/close"),
        ("tool_result", "error"),
        ("tool_result", "ok"),
        ("tool_use", "echo `id`"),
        ("tool_result", "0"),
        ("user", "Thanks"),
    ]
    prompt = timeline.one("Tidy")
    assert (prompt["timestamp_utc"], prompt["project_path"]) == (at(1), gemini.PROJECT)
    assert timeline.one(target="echo `id`")["actor"] == "person"
    assert timeline.one("file body")["action"] == "context"
    assert timeline.one(target="rewind")["session_id"] == SESSION
    assert timeline.session(SESSION)["title"] == "Spring cleaning"
    brief = timeline.one("Check the tests")
    assert (brief["turn_type"], brief["parent_session_id"]) == ("system", SESSION)


def test_second_stores_add_only_what_is_missing(timeline):
    rows = timeline.where(recovered="secondary")
    assert sorted(row["text"] for row in rows) == ["/tools", "Only saved", "Wipe it", "uptime"]
    assert timeline.one("/tools")["action"] == "slash_command"
    assert timeline.pick("session_id", target="transcript_deleted") == [(gemini.GONE,)]


def test_a_hashed_folder_is_named_only_by_a_path_with_that_hash(timeline, tmp_path):
    assert timeline.one("Add a file")["project_path"] == gemini.OLD_PROJECT
    chat = tmp_path / "home/alice/.gemini/tmp" / gemini.digest("/elsewhere") / "chats/session-1.json"
    support.write(chat, header(SESSION, "/elsewhere", messages=[user("u", 1, "See /srv/app/a.txt")]))
    assert support.Timeline(tmp_path).pick("project_path") == [("",)]


def test_settings_without_credentials(timeline):
    assert timeline.one(action="mcp_server")["target"] == "https://tickets.example.test"
    assert timeline.pick("tool_name", "target", action="hook") == [("BeforeTool", "./audit")]
    assert sorted(timeline.pick("target", "approval", action="permission")) == [
        ("allow run_shell_command curl", "partial"),
        ("auto_edit", "partial"),
    ]
    assert not timeline.where("hunter2")


@pytest.mark.parametrize(
    ("output", "fields", "verdict"),
    [
        ("<untrusted_context>\nOutput: a\nProcess Group PGID: 7\n</untrusted_context>", {}, ("ok", 0, "")),
        ("Output: a\nExit Code: 7\nProcess Group PGID: 7", {"resultDisplay": "a\nExit Code: 7"}, ("ok", 0, "")),
        ("Output: a\nError: (none)\nExit Code: 3\nSignal: 0\nProcess Group PGID: 7", {}, ("error", 3, "")),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", {}, ("error", None, "")),
        ("Command moved to background (PID: 7).", {}, ("", None, "")),
        ("Command injection detected: no", {}, ("denied", None, "rule")),
        ("[Operation Cancelled] Reason: User denied execution.", {"status": "cancelled"}, ("denied", None, "person")),
    ],
)
def test_success_says_nothing_of_a_command(tmp_path, output, fields, verdict):
    found = read(tmp_path, reply("g", 1, "", toolCalls=[call("c", 2, SHELL, {"command": "x"}, output, **fields)]))
    assert found.pick("outcome", "exit_code", "approval", turn_type="tool_result") == [verdict]


def test_repeats_and_reused_ids_stay_apart(tmp_path):
    records = []
    for second in (10, 20):
        calls = [call("call_0", second + 2, "read_file", {"file_path": "a"}, "same")]
        records += [user(f"u{second}", second, "again"), reply(f"g{second}", second + 1, "ok", toolCalls=calls)]
    once = [("user", "again"), ("assistant", "ok"), ("tool_use", "a"), ("tool_result", "ok")]
    assert conversation(read(tmp_path, *records).rows) == once * 2


def test_a_compaction_writes_history_again_under_new_ids(tmp_path):
    copies = [
        user("n1", 30, "<state_snapshot>so far</state_snapshot>"),
        copy("n2", 30, "gemini", {"text": "Got it. Thanks for the additional context!"}),
        user("n3", 30, "List it"),
        copy("n4", 30, "gemini", {"text": "On it."}, gemini.LISTING),
        copy("n5", 30, "user", response("c1", SHELL, output="shortened")),
    ]
    first = [user("u1", 1, "List it"), reply("g1", 2, "On it.", toolCalls=gemini.CALLS[:1])]
    found = read(tmp_path, *first, *copies, {"$set": {"messages": copies}}, user("u2", 40, "List it"))
    assert [kind for kind, _ in conversation(found.rows)] == ["user", "assistant", "tool_use", "tool_result", "user"]
    assert found.one("so far")["action"] == "compaction"


def test_a_history_that_only_a_resume_lists_is_kept_with_borrowed_times(tmp_path):
    listed = [
        user("u1", 50, "again"),
        copy("g1", 50, "gemini", gemini.LISTING),
        copy("r1", 50, "user", response("c1", SHELL, output=gemini.FAILED)),
        user("u2", 50, "again"),
    ]
    found = read(tmp_path, {"$set": {"messages": listed, "lastUpdated": at(50)}})
    expected = [("user", "again"), ("tool_use", "ls gone"), ("tool_result", "error"), ("user", "again")]
    assert conversation(found.rows) == expected
    assert {row["time_basis"] for row in found.rows} == {"session"}


def test_a_custom_command_is_not_a_prompt(tmp_path):
    found = read(tmp_path, user("u", 1, "Review everything", displayContent=[{"text": "/review now"}]))
    assert found.pick("action", "text") == [("slash_command", "/review now"), ("context", "Review everything")]


def test_carved_lines_meet_their_live_copies(tmp_path):
    path = gemini.write_log(tmp_path / "image", gemini.LOG)
    raw = support.write(tmp_path / "raw", b"\0" * 99 + path.read_bytes() + b'{"id":"1","type":"user","content":"x"}\n')
    carved = support.Timeline("--carve", raw)
    assert carved.pick("text", "project_path", turn_type="user") == [
        ("Tidy @a.txt", gemini.PROJECT),
        ("Thanks", gemini.PROJECT),
    ]
    assert not support.Timeline(tmp_path / "image", "--carve", raw).where(recovered="carved")


def test_context_that_is_joined_to_a_prompt_is_taken_out(tmp_path):
    joined = "<hook_context>from a hook</hook_context>\n\nSee @a\n--- Content from referenced files ---\nbody"
    found = read(tmp_path, {**user("u", 1), "content": joined})
    assert found.pick("turn_type", "text") == [
        ("user", "See @a"),
        ("system", "<hook_context>from a hook</hook_context>"),
        ("system", "--- Content from referenced files ---\nbody"),
    ]


def test_machine_policy(tmp_path):
    gemini.write_log(tmp_path, gemini.LOG)
    support.write(tmp_path / "etc/gemini-cli/settings.json", gemini.SETTINGS)
    assert support.Timeline(tmp_path).one(action="hook")["source_file"] == "/etc/gemini-cli/settings.json"


def test_a_template_that_ends_with_its_command_is_not_a_prompt(tmp_path):
    found = read(tmp_path, user("u", 1, "Ship it.\n\n/ship now", displayContent=[{"text": "/ship now"}]))
    assert found.pick("turn_type", "action") == [("system", "slash_command"), ("system", "context")]


@pytest.mark.parametrize(
    "output, verdict",
    [
        ("Command exited with code 2.\nno", ("error", 2)),
        ("Command was cancelled.\n", ("error", None)),
        ("0", ("", None)),
    ],
)
def test_a_typed_command_says_how_it_failed(tmp_path, output, verdict):
    found = read(tmp_path, user("u", 1, gemini.TYPED.replace("```\n0\n", f"```\n{output}\n")))
    assert found.pick("outcome", "exit_code", turn_type="tool_result") == [verdict]


def test_the_log_names_the_wrong_session_after_a_clear(tmp_path):
    folder = gemini.write_log(tmp_path, [header(SESSION), user("u", 2, "Kept")]).parent.parent
    typed = enumerate(["/clear", "Kept", "Lost"], 1)
    entries = [{"sessionId": gemini.GONE, "type": "user", "message": text, "timestamp": at(n)} for n, text in typed]
    support.write(folder / "logs.json", entries)
    found = support.Timeline(tmp_path)
    assert found.pick("text", "session_id", turn_type="user") == [("Kept", SESSION), ("Lost", "")]
    assert not found.where(action="session")


def test_a_project_marker_saved_as_utf16(tmp_path):
    folder = gemini.write_log(tmp_path, [header(SESSION), user("u", 2, "Hello")]).parent.parent
    support.write(folder / ".project_root", gemini.PROJECT.encode("utf-16"))
    assert support.Timeline(tmp_path).one("Hello")["project_path"] == gemini.PROJECT


@pytest.mark.parametrize(("name", "is_added"), [("tool-outputs/session-1/c1.txt", True), ("notes.txt", False)])
def test_an_output_that_was_moved_to_a_file_is_whole(tmp_path, name, is_added):
    support.write(tmp_path / "home/alice/.gemini/tmp/app" / name, "start, middle and end")
    stub = f"Output too large. For full output see: /home/alice/.gemini/tmp/app/{name}\n{gemini.FAILED}"
    found = read(tmp_path, reply("r", 1, "", toolCalls=[call("c1", 2, SHELL, {"command": "make"}, stub)]))
    row = found.one(turn_type="tool_result")
    assert ("middle" in row["text"], row["exit_code"]) == (is_added, 2)


@pytest.mark.parametrize("has_original", [True, False])
def test_a_saved_chat_that_a_new_session_loads_did_not_happen_again(tmp_path, has_original):
    first = [header("first"), user("u1", 1, "List it"), reply("g1", 2, "On it.", toolCalls=gemini.CALLS[:1])]
    gemini.write_log(tmp_path, first if has_original else [], "session-first.jsonl")
    loaded = [
        user("n1", 30, "So far: nothing"),
        copy("n2", 30, "gemini", {"text": "Got it. Thanks for the additional context!"}),
        user("n3", 30, "List it"),
        copy("n4", 30, "gemini", {"text": "On it."}, gemini.LISTING),
        copy("n5", 30, "user", response("c1", SHELL, output=gemini.FAILED)),
    ]
    gemini.write_log(tmp_path, [{**header(SESSION), "startTime": at(20)}, *loaded, user("u2", 40, "Thanks")])
    found = support.Timeline(tmp_path)
    assert [kind for kind, _ in conversation(found.rows)] == ["user", "assistant", "tool_use", "tool_result", "user"]
    assert found.one(turn_type="tool_use")["session_id"] == ("first" if has_original else SESSION)
    assert found.one("So far")["action"] == "compaction"


@pytest.mark.parametrize(("tool", "outcome"), [(SHELL, "denied"), ("made_up", "error")])
def test_a_tool_that_a_headless_run_withholds_is_refused(tmp_path, tool, outcome):
    missing = call("c1", 2, tool, {}, f'Tool "{tool}" not found. Did you mean "glob"?', status="error")
    assert read(tmp_path, reply("r", 1, "", toolCalls=[missing])).one("not found")["outcome"] == outcome


def test_the_call_that_ends_a_subagent_is_a_known_tool(tmp_path):
    end = call("c1", 2, "complete_task", {"result": {"response": "Three files."}}, "Submitted.")
    found = read(tmp_path, reply("r", 1, "", toolCalls=[end, call("c2", 2, "made_up", {}, "Fine.")]))
    assert found.one("Three files.")["action"] == "other"
    assert [name for source in found.sources for name in source["other_tools"]] == ["made_up"]
