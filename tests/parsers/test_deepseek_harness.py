import pytest
from fixtures import deepseek_harness
from fixtures.deepseek_harness import EVENTS, bare_result, cache, call, job_end, log, said
from parsed import timeline_of

import support

found = timeline_of(deepseek_harness.build)
SEED_END = ("session/end-seed", {"inherited": True})
NO_SANDBOX = ("sandbox/mode", {"mode": "danger-full-access"})
SHORTENED = "\n\n(Omitted 9 bytes. Full formatted result stored at: /tmp/a.txt. Read it.)"


def test_only_the_prompt_is_a_prompt_and_a_fork_does_not_repeat_it(found):
    assert sorted(found.pick("text", "session_id", turn_type="user")) == [
        ("build it", "main"),
        ("empty the bucket", "gone"),
        ("list the logs", "newer"),
    ]
    assert found.one("the folder is writable")["action"] == "context"
    assert found.one("find the rule", actor="agent")["parent_session_id"] == "main"
    assert found.one("and then deploy")["target"] == "queued and not sent"


def test_servers_and_plugins_that_the_settings_add(found):
    assert found.pick("tool_name", "target", action="mcp_server") == [("ledger", "npx -y ledger-mcp@1.2.0")]
    assert found.pick("target", action="hook", tool_name="plugin") == [("/home/alice/rule.mjs",)]
    assert found.where("made-up-secret") == []


def test_outcomes(found):
    results = {call["target"]: found.result_of(call) for call in found.where(turn_type="tool_use")}
    assert {target: (row["outcome"], row["exit_code"]) for target, row in results.items()} == {
        "make": ("error", 2),
        "rm -r out": ("denied", None),
        "id": ("ok", None),
        "/srv/app/a.txt": ("ok", None),
        "ls": ("ok", 0),
        "b.log": ("ok", None),
    }
    assert found.one(action="permission")["approval"] == "off"


@pytest.mark.parametrize(
    "events, expected",
    [
        ([job_end("c", "exit code: 0"), bare_result("c", "[exit code: 9]\n")], ("ok", 0, "")),
        ([job_end("c", "exit code: 6"), bare_result("c", "no marker is left")], ("error", 6, "")),
        ([job_end("c", "signal: SIGTERM", "killed"), bare_result("c", "half")], ("error", None, "")),
        ([bare_result("c", "long\n[exit code: 6]" + SHORTENED)], ("error", 6, "")),
        ([bare_result("c", "no\n[Command finished with exit code 2]")], ("error", 2, "")),
        ([bare_result("c", "half\n[stopped: by request]")], ("error", None, "")),
        ([bare_result("c", "[still running after 5ms]\nWait, or stop it with job_kill.")], ("", None, "")),
        ([bare_result("c", "not known", True, error={"code": "TOOL_OUTCOME_UNKNOWN"})], ("", None, "")),
        ([bare_result("c", "too risky", True, error={"code": "AUTO_REVIEW_DENIED"})], ("denied", None, "rule")),
    ],
)
def test_how_a_command_ended(tmp_path, events, expected):
    log(tmp_path, "s", [call("c", "bash", '{"command": "make"}'), *events], version=4)
    timeline = support.Timeline(tmp_path)
    assert timeline.pick("outcome", "exit_code", "approval", turn_type="tool_result") == [expected]
    assert timeline.where(target="job ended") == []


def test_a_background_job_ends_in_a_row_of_its_own(tmp_path):
    run = call("c", "bash", '{"command": "make"}')
    events = [
        run,
        bare_result("c", "started background job 1"),
        job_end("c", "exit code: 5"),
        run,
        bare_result("c", "done"),
    ]
    log(tmp_path, "s", events, version=4)
    timeline = support.Timeline(tmp_path)
    assert timeline.pick("outcome", "exit_code", turn_type="tool_result") == [("", None), ("ok", None)]
    assert timeline.one("exit code: 5")["target"] == "job ended"


def test_a_call_that_never_started_has_no_result(tmp_path):
    log(tmp_path, "s", [bare_result("c", "cut short", True, error={"code": "TOOL_NOT_STARTED"})], version=4)
    assert support.Timeline(tmp_path).one("cut short")["target"] == "call not started"


def test_a_converted_log_repeats_nothing_of_the_old_one(tmp_path, found):
    log(tmp_path, "main", EVENTS)
    renamed = [(kind.replace("code-dispatch", "ptc-dispatch"), data) for kind, data in EVENTS]
    log(tmp_path, "main", renamed, version=3, first=5)
    fields = ("timestamp_utc", "turn_type", "text")
    assert support.Timeline(tmp_path).pick(*fields) == found.pick(*fields, session_id="main")


def test_equal_events_of_one_millisecond_are_all_kept(tmp_path):
    for name in ("a", "b"):
        log(tmp_path, name, [NO_SANDBOX] * 2, version=4, step=0, origin="subagent", parentSession="main")
    assert sorted(row["session_id"] for row in support.Timeline(tmp_path).where(action="permission")) == list("aabb")


def test_who_spoke_in_a_fork_of_a_fork(tmp_path):
    top = [("user/message", said("m1", "fix it")), NO_SANDBOX, ("working-directory/change", {"cwd": "/srv/app/x"})]
    middle = [*top, SEED_END, ("subagent/descriptor", {}), ("user/message", said("m2", "first brief"))]
    typed = ("user/message", said("m4", "stop that", rpcId="r1"))
    bottom = [*middle, SEED_END, NO_SANDBOX, ("user/message", said("m3", "second brief")), typed]
    log(tmp_path, "top", top, version=4)
    log(tmp_path, "middle", middle, version=4, isSeeded=True, origin="subagent", parentSession="top")
    log(tmp_path, "bottom", bottom, version=4, isSeeded=True, origin="subagent", parentSession="middle")
    timeline = support.Timeline(tmp_path)
    assert timeline.pick("text", "session_id", turn_type="user") == [("fix it", "top"), ("stop that", "bottom")]
    assert timeline.pick("text", "session_id", actor="agent") == [("first brief", "middle"), ("second brief", "bottom")]
    assert [row["session_id"] for row in timeline.where(action="permission")] == ["top", "bottom"]
    assert [row["session_id"] for row in timeline.where(tool_name="cwd")] == ["top", "middle", "bottom"]


def test_a_fork_without_its_mark_is_reported(tmp_path):
    log(tmp_path, "s", [NO_SANDBOX], version=4, isSeeded=True)
    (problem,) = support.Timeline(tmp_path).inventory["inputs"][0]["problems"]
    assert "no mark where its own events start" in problem


def test_a_late_answer_is_the_persons(tmp_path):
    reply = said("m1", '{"questions": ["Which?"], "answers": [{"custom": "the blue one"}]}', "user-question-reply")
    log(tmp_path, "s", [("user/message", reply)], version=4)
    answers = support.Timeline(tmp_path).pick("actor", "text", turn_type="user")
    assert answers == [("person", '{"answers": [{"custom": "the blue one"}]}')]


def test_the_cache_gives_only_what_a_lost_session_began_with(tmp_path):
    cache(tmp_path, "lost", "empty the bucket")
    cache(tmp_path, "blank", None)
    cache(tmp_path, "fork", "the parent's prompt", isSeeded=True)
    cache(tmp_path, "helper", "a brief", subagent={"identity": {"mode": "one-shot"}})
    timeline = support.Timeline(tmp_path)
    assert timeline.pick("session_id", "text", "time_basis", turn_type="user") == [
        ("lost", "empty the bucket", "session")
    ]
    assert sorted(row["session_id"] for row in timeline.where(action="session")) == ["fork", "helper", "lost"]


def test_a_relative_path_starts_from_the_directory_that_it_moved_to(tmp_path):
    deepseek_harness.build(tmp_path / "image")
    support.run("restore", tmp_path / "image", "-o", tmp_path / "out")
    restored = [path for path in (tmp_path / "out").rglob("*") if path.is_file() and path.read_bytes() == b"begun"]
    assert restored and all("srv/app/logs/b.log" in path.as_posix() for path in restored)
