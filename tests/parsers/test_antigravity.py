from fixtures import antigravity
from parsed import timeline_of
from tool_runs import runs

timeline = timeline_of(antigravity.build)


def test_results_in_the_database(timeline):
    assert runs(timeline, session_id="main") == [
        ("shell", "false", "error", 1, ""),
        ("shell", "make", "ok", 0, ""),
        ("shell", "rm x", "denied", None, "person"),
        ("search", "*.py", "ok", None, ""),
    ]
    assert "a.py" in timeline.one(turn_type="tool_result", tool_use_id="find")["text"]
    assert timeline.pick("timestamp_utc", "project_path", "git_branch", "model", turn_type="thinking") == [
        ("2026-09-21T14:13:21.250Z", "/srv/café app", "dev", "Model One")
    ]


def test_each_prompt_appears_once_and_a_rewound_one_is_marked(timeline):
    assert sorted(timeline.pick("text", "session_id", "recovered", turn_type="user")) == [
        ("audit the code", "person", ""),
        ("go on", "main", ""),
        ("instead", "fork", ""),
        ("lost", "gone", "secondary"),
        ("tidy", "main", ""),
        ("wipe it", "main", "secondary"),
    ]
    assert timeline.one("rewound")["timestamp_utc"] == timeline.one("wipe it")["timestamp_utc"]
    assert timeline.one("count files", action="context")["parent_session_id"] == "main"


def test_a_transcript_in_chunks_and_out_of_order(timeline):
    assert runs(timeline, session_id="alone") == [
        ("shell", 'echo "a"', "ok", None, ""),
        ("shell", "ls gone", "error", 2, ""),
    ]


def test_what_cannot_be_read_is_reported(timeline):
    assert timeline.pick("session_id", "time_basis", target="encrypted") == [("locked", "file")]
    assert "encrypted" in timeline.out + timeline.err
    assert timeline.pick("session_id", target="transcript_deleted") == [("gone",)]


def test_settings(timeline):
    assert timeline.where("made-up-key") == []
    assert sorted(timeline.pick("action", "target", session_id="", recovered="")) == [
        ("hook", "./check.sh"),
        ("mcp_server", "https://docs.example.test"),
        ("permission", "command(git)"),
    ]


def test_a_parents_transcript_marks_the_briefs_of_its_subagents(timeline):
    assert sorted(timeline.pick("session_id", "turn_type", "actor", parent_session_id="parent")) == [
        ("briefed", "system", "agent"),
        ("named", "system", "agent"),
    ]
    assert timeline.one(action="subagent")["target"] == "audit the code"


def test_the_search_index_keeps_the_words_of_a_conversation_that_is_gone(timeline):
    assert timeline.pick("session_id", "text", "timestamp_utc", "recovered", tool_name="search_index") == [
        ("indexed", "find me\nFound.", "2026-09-21T14:00:00.000Z", "secondary")
    ]
