from fixtures import openclaw, pi
from parsed import timeline_of

import support

found = timeline_of(openclaw.build)


def test_each_prompt_appears_once_from_the_best_store_that_has_it(found):
    assert found.pick("text", "actor", "recovered", turn_type="user") == [
        ("deploy", "person", ""),
        ("[OpenClaw heartbeat poll]", "program", ""),
        ("cut out", "person", "secondary"),
        ("archived words", "", ""),
        ("wipe it", "person", "secondary"),
        ("old prompt", "person", ""),
        ("fetch", "", "secondary"),
    ]


def test_outcomes_follow_the_details_even_in_a_compressed_row(found):
    def ending(target):
        result = found.result_of(found.one(action="shell", target=target))
        return result["outcome"], result["exit_code"]

    assert [ending(target) for target in ("make", "rm x", "sleep 99", "id", "shred y", "curl z")] == [
        ("error", 2),
        ("denied", None),
        ("", None),
        ("error", 1),
        ("ok", 0),
        ("", None),
    ]


def test_the_trace_gives_a_call_that_was_cut_out_of_a_transcript(found):
    assert found.pick("session_id", "recovered", target="scp cut out") == [("chat", "secondary")]


def test_a_script_and_what_it_called(found):
    assert found.one(target="f()")["action"] == "code"
    assert found.one(target="https://example.test/")["action"] == "web"


def test_channel_sender_and_parent(found):
    facts = [[found.session(name)[key] for key in ("started", "channel", "sender")] for name in ("chat", "old")]
    assert facts == [["remote", "telegram", "42 (Eve)"], ["remote", "discord", "7"]]
    brief = found.one("Check logs")
    assert (brief["action"], brief["actor"], brief["parent_session_id"]) == ("context", "agent", "chat")


def test_an_archive_is_not_a_deletion(found):
    assert found.one(target="archived")["session_id"] == "binned"
    assert sorted(found.pick("session_id", target="transcript_deleted")) == [("lost",), ("wiped",)]


def test_settings_and_decisions_without_credentials(found):
    assert found.one(action="schedule")["target"] == "back up"
    assert found.one(action="permission", target="full")["approval"] == "off"
    assert found.one(tool_name="channels.telegram.allowFrom")["target"] == "*"
    assert found.pick("actor", "target", "session_id", tool_name="approval") == [("person", "deny", "chat")]
    assert found.one(action="mcp_server")["target"] == "http://m"
    assert found.where("hidden-key") == []


def test_a_cut_frame_costs_its_row_alone_and_a_new_schema_is_named(tmp_path):
    events = openclaw.numbered("s", [pi.message(1, "user", "one"), None, pi.message(101, "user", "two")])
    events[1]["event_zstd"] = openclaw.zstd(b'{"type": "message"}')[:-4]
    path = tmp_path / "home/a/.openclaw/agents/main/agent/openclaw-agent.sqlite"
    support.write_db(path, openclaw.SCHEMA, transcript_events=events, schema_meta=[{"schema_version": 99}])
    found = support.Timeline(tmp_path)
    assert found.pick("text", turn_type="user") == [("one",), ("two",)]
    assert found.sources[0]["damaged"] == 1 and any("version 99" in problem for problem in found.problems)
