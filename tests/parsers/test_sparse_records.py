"""Records that lack what they usually have. What is left is kept, and nothing stands in for the rest."""

import json

import pytest
from fixtures import antigravity, autogen_studio, editors, kiro, langflow, n8n, ollama, vscode, zed

import support

BLANK = {"type": "text"}


def lines(path, *records):
    return lambda home: support.write_jsonl(home / path, records)


def document(path, value):
    return lambda home: support.write(home / path, value)


def database(path, schema, **tables):
    return lambda home: support.write_db(home / path, schema, **tables)


def cursor(*contents):
    records = ({"role": "user", "message": {"content": content}} for content in contents)
    return lines(".cursor/projects/p/agent-transcripts/a.jsonl", *records)


def amp(*messages):
    return document(".local/share/amp/threads/T-1.json", {"messages": messages})


def zed_thread(*messages):
    return database(".local/share/zed/threads/threads.db", zed.SCHEMA, threads=[{"data": {"messages": messages}}])


def kiro_entry(user):
    value = {"history": [{"user": user, "assistant": {"Response": {"content": "Yes."}}}]}
    return database(".local/share/kiro-cli/data.sqlite3", kiro.SCHEMA, conversations=[{"key": "/a", "value": value}])


def copilot(*parts, calls):
    request = vscode.request("r", 0, "hi", *parts, result={"metadata": {"toolCallRounds": [{"toolCalls": calls}]}})
    return document(".config/Code/User/globalStorage/emptyWindowChatSessions/a.json", {"requests": [request]})


def autogen(*configs):
    return database(".autogenstudio/a.db", autogen_studio.SCHEMA, message=[{"config": one} for one in configs])


def auggie_twice(home):
    for name in "ab":
        support.write(
            home / f".augment/sessions/{name}.json", {"chatHistory": [{"exchange": {"request_message": "hi"}}]}
        )


def agent_zero(history):
    return document("agent-zero/usr/chats/a/chat.json", {"agents": [{"history": json.dumps(history)}]})


def n8n_runs(**runs):
    row = {"executionId": 1, "data": n8n.flatted({"resultData": {"runData": runs}})}
    return database(".n8n/database.sqlite", n8n.SCHEMA, execution_data=[row])


def ollama_twice_in_a_second(home):
    messages = [ollama.message(1, "user", "hi")] * 2
    support.write_db(home / ".ollama/db.sqlite", ollama.SCHEMA, messages=messages)


HI, YES = ("user", "hi"), ("assistant", "Yes.")
CALL, RESULT = ("tool_use", ""), ("tool_result", "")
EDIT = {"kind": "textEditGroup", "uri": vscode.FILE, "edits": []}
BRAIN = ".gemini/antigravity/brain/a/.system_generated/logs/transcript.jsonl"
GOOSE = ".local/share/goose/sessions/a.jsonl"
# The evidence, its conversation, and how many of its records are damaged.
CASES = {
    "cursor blocks without a type": (cursor([{"text": "<user_query>hi</user_query>"}], ["hi"]), [HI, HI], 0),
    "cursor text block without text": (cursor([BLANK]), [], 0),
    "cursor null content": (cursor(None), [], 1),
    "vscode edit without arguments": (
        copilot(vscode.shown("copilot_createFile", "a"), EDIT, calls=[{"name": "create_file"}]),
        [HI, CALL],
        0,
    ),
    "vscode call without a name": (copilot(vscode.shown("copilot_readFile", "a"), calls=[{"id": "b"}]), [HI, CALL], 0),
    "windsurf null type": (lines(".windsurf/transcripts/a.jsonl", {"type": None}), [], 1),
    "windsurf flat step": (
        lines(".windsurf/transcripts/a.jsonl", {"type": "user_input", "user_response": "hi"}),
        [HI],
        0,
    ),
    "devin step without a speaker": (
        document(".local/share/devin/cli/transcripts/a.json", {"steps": [{"message": "hi"}]}),
        [],
        1,
    ),
    "kiro prompt without content": (kiro_entry({"timestamp": None}), [YES], 1),
    "kiro result without an id": (
        kiro_entry({"content": {"ToolUseResults": {"tool_use_results": [{"content": [{"Text": "x"}]}]}}}),
        [RESULT, YES],
        0,
    ),
    "zed null text": (zed_thread({"User": {"content": [{"Text": None}]}}), [], 0),
    "zed null role": (zed_thread({"role": None, "text": "hi"}), [], 1),
    "zed results alone": (zed_thread({"Agent": {"tool_results": {"a": {"content": "x"}}}}), [RESULT], 0),
    "goose blocks": (lines(GOOSE, {"role": "user", "content": [BLANK, {"text": "hi"}]}), [HI], 0),
    "amp null role": (amp({"role": None, "content": "hi"}), [], 1),
    "amp bare result": (amp({"role": "user", "content": [BLANK, {"type": "tool_result"}]}), [RESULT], 0),
    "antigravity null source": (lines(BRAIN, {"type": "USER_INPUT", "source": None, "content": "hi"}), [HI], 0),
    "antigravity null type": (lines(BRAIN, {"type": None, "content": "hi"}), [], 1),
    "augment equal prompts without ids": (auggie_twice, [HI, HI], 0),
    "agent zero untagged history": (
        agent_zero({"bulks": None, "current": {"messages": [{"ai": False, "content": {"user_message": "hi"}}]}}),
        [HI],
        0,
    ),
    "ollama equal prompts at one time": (ollama_twice_in_a_second, [HI, HI], 0),
    "n8n runs without a workflow or times": (
        n8n_runs(Chat=[{"data": {"main": [[{"json": {"chatInput": "hi"}}]]}}], Never=None),
        [HI],
        0,
    ),
    "langflow null sender": (database(".langflow/data/database.db", langflow.SCHEMA, message=[{"text": "hi"}]), [], 1),
    "autogen null source": (autogen({"source": None, "content": "hi"}), [], 1),
    "autogen calls without a type": (
        autogen(*({"source": "a", "content": [part]} for part in ({"name": "f", "arguments": "{}"}, {"call_id": "1"}))),
        [CALL, RESULT],
        0,
    ),
}


@pytest.mark.parametrize("case", sorted(CASES))
def test_what_is_left(tmp_path, case):
    build, expected, damaged = CASES[case]
    build(tmp_path / "home/alice")
    found = support.Timeline(tmp_path)
    rows = [row for row in found.rows if row["turn_type"] != "system"]
    assert [(row["turn_type"], "" if row["turn_type"].startswith("tool") else row["text"]) for row in rows] == expected
    assert sum(source["damaged"] for source in found.sources) == damaged
    assert found.sources and not any(source["unknown"] for source in found.sources)
    if not case.startswith(("vscode", "ollama")):  # the others hold no time
        assert {row["time_basis"] for row in rows} <= {"file"}


def test_transcript_lines_without_numbers_still_meet_the_database(tmp_path):
    steps = [antigravity.step(0, 14, {19: {2: "hi"}}), antigravity.step(1, 15, {20: {1: "Yes."}})]
    antigravity.database(tmp_path / antigravity.CLI / "conversations/a.db", steps, 0, {})
    mirror = [antigravity.line(None, 0, "USER_INPUT", "hi"), antigravity.line(None, 1, "PLANNER_RESPONSE", "Yes.")]
    for name in ("transcript", "transcript_full"):
        support.write_jsonl(tmp_path / antigravity.CLI / f"brain/a/.system_generated/logs/{name}.jsonl", mirror)
    assert support.Timeline(tmp_path).pick("turn_type", "text") == [HI, YES]


@pytest.mark.parametrize(
    "path, schema",
    [
        (".config/Cursor/User/globalStorage/state.vscdb", editors.SCHEMA.replace("value BLOB", "data BLOB")),
        (".cursor/chats/a/b/store.db", "CREATE TABLE other (id);"),
        (".local/share/zed/threads/threads.db", "CREATE TABLE other (id);"),
        (".local/share/goose/sessions/sessions.db", "CREATE TABLE messages (id);"),
        (".local/share/devin/cli/sessions.db", "CREATE TABLE sessions (id);"),
        (".gemini/antigravity/conversations/a.db", "CREATE TABLE steps (idx);"),
        (".ollama/db.sqlite", "CREATE TABLE messages (chat_id);"),
        (".tabby/ee/db.sqlite", "CREATE TABLE thread_messages (id);"),
    ],
)
def test_a_database_without_its_messages_is_a_problem(tmp_path, path, schema):
    support.write_db(tmp_path / "home/alice" / path, schema)
    assert {"unknown schema" in problem for problem in support.Timeline(tmp_path).problems} == {True}
