"""A person's answers to an agent's questions, and outcomes that a new value must not turn into success."""

import json

from fixtures import gemini_cli as gemini
from fixtures import goose, pi, vscode

import support

ANSWERED = 'User has answered your questions: "Disk?"="spare". You can now continue with the answers in mind.'


def prompts(root):
    return support.Timeline(root).pick("text", "actor", turn_type="user")


def test_vscode(tmp_path):
    answers = json.dumps({"answers": {"Disk": {"selected": ["spare"], "freeText": None}}})
    call = vscode.asked(1, "vscode_askQuestions")
    metadata = {"toolCallRounds": [{"toolCalls": [call]}], "toolCallResults": {call["id"]: answers}}
    chat = {"requests": [vscode.request("r1", 1, "Go", result={"metadata": metadata})]}
    support.write(tmp_path / vscode.REMOTE / "workspaceStorage/w/chatSessions/s1.json", chat)
    assert prompts(tmp_path) == [("Go", "person"), ("Disk: spare", "person")]


def test_letta(tmp_path):
    message = {"role": "toolResult", "toolCallId": "c1", "toolName": "AskUserQuestion", "content": ANSWERED}
    entry = {"type": "message", "id": "e1", "timestamp": pi.at(1), "message": message}
    support.write_jsonl(tmp_path / "home/alice/.letta/lc-local-backend/conversations/a/messages.jsonl", [entry])
    assert prompts(tmp_path) == [('"Disk?"="spare"', "person")]


def test_hermes(tmp_path):
    content = json.dumps({"question": "Disk?", "user_response": "spare"})
    message = {"role": "tool", "tool_call_id": "c1", "name": "clarify", "content": content}
    support.write_jsonl(tmp_path / "home/alice/.hermes/sessions/s1.jsonl", [message])
    assert prompts(tmp_path) == [("spare", "person")]


def test_new_values_are_not_success(tmp_path):
    block = {"type": "toolResponse", "id": "c1", "toolResult": {"status": "novel", "value": "text"}}
    support.write_jsonl(tmp_path / goose.DATA / "sessions/s1.jsonl", [{"role": "user", "content": [block]}])
    response = gemini.copy("m1", 1, "user", gemini.response("c1", "read_file", failure="no such file"))
    gemini.write_log(tmp_path, [gemini.header("s1"), response])
    assert sorted(support.Timeline(tmp_path).pick("agent", "outcome", turn_type="tool_result")) == [
        ("gemini-cli", ""),
        ("goose", ""),
    ]
