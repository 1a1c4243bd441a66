from fixtures import pi
from parsed import timeline_of

import support

found = timeline_of(pi.build)


def test_only_typed_text_is_a_prompt_and_a_fork_repeats_nothing(found):
    assert found.pick("text", "session_id", turn_type="user") == [
        ("build it\nplease", pi.FIRST),
        ("again", pi.FIRST),
        ("again", pi.FIRST),
        ("to staging", pi.FIRST),
        ("another way", pi.FORK),
        ("old", "v1"),
        ("old", "v1"),
    ]
    assert found.session(pi.FORK)["parent_session_id"] == pi.FIRST
    assert found.one("Push at once")["action"] == found.one("thinking budget")["action"] == "context"
    assert found.one("We built it")["action"] == "compaction"


def test_a_reply_has_its_own_model_time_and_project(found):
    reply = found.one("On it.")
    assert (reply["model"], reply["timestamp_utc"], reply["project_path"]) == ("large", pi.at(3), pi.PROJECT)
    assert found.session(pi.FIRST)["title"] == "Build"


def test_a_command_that_ran_is_not_called_refused_for_what_it_printed(found):
    def ending(target):
        result = found.result_of(found.one(turn_type="tool_use", target=target))
        return result["outcome"], result["exit_code"], result["actor"]

    assert ending("make") == ("error", 2, "agent")
    assert ending("rm -r x") == ("denied", None, "agent")
    assert ending("a.py") == ("ok", None, "agent")
    assert ending("whoami") == ("ok", 0, "person")
    assert ending("db/drop") == ("error", None, "agent")


def test_a_script_gives_a_row_for_each_command(found):
    assert found.pick("action", "outcome", "time_basis", target="id") == [("shell", "ok", "session")]
    assert found.one(tool_name="codemode", turn_type="tool_use")["action"] == "code"


def test_going_back_is_marked_and_is_no_break(found):
    assert found.pick("timestamp_utc", target="rewind") == [(pi.at(8),)]
    assert found.where(target="chain_break") == []


def test_settings_give_rows_without_credentials(found):
    assert {"npm:helper", "source ~/.x", "echo"} < {target for (target,) in found.pick("target", action="hook")}
    assert found.one(action="mcp_server")["target"] == "db-mcp"
    assert found.where("hidden-key") == []


def test_a_removed_entry_and_a_new_version_are_reported(tmp_path):
    records = [pi.header(pi.FIRST, version=9), *pi.entries()[:2], *pi.entries()[3:]]
    support.write_jsonl(tmp_path / "home/a/.pi/agent/sessions/x/s.jsonl", records)
    found = support.Timeline(tmp_path)
    assert found.one(target="chain_break")["timestamp_utc"] == pi.at(4)
    assert len(found.problems) == 1 and "version 9" in found.problems[0]


def test_carving_brings_back_what_is_gone_and_doubles_nothing(tmp_path):
    pi.build(tmp_path / "image")
    live = next(tmp_path.glob("image/home/alice/.pi/agent/sessions/--srv*/*"))
    lettas = pi.message(302, "user", "not pi's", metadata={"agent_id": "a"})
    gone = support.write_jsonl(
        tmp_path / "gone", [pi.header(pi.FIRST[:-1] + "9", 200), pi.message(201, "user", "lost")]
    )
    other = support.write_jsonl(tmp_path / "other", [lettas])
    disk = support.write(tmp_path / "disk", b"\0\0".join(path.read_bytes() for path in (live, gone, other)))
    found = support.Timeline(tmp_path / "image", "--carve", disk)
    assert found.pick("agent", "text", recovered="carved") == [
        ("pi", "session started"),
        ("pi", "lost"),
        ("letta", "not pi's"),
    ]
