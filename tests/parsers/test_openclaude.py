"""OpenClaude: where its records differ from Claude Code's."""

import pytest
from fixtures import openclaude
from fixtures.claude_code import GONE, SESSION, call, linked, prompt, result

import support


def read(root, *records):
    support.write_jsonl(root / f"home/alice/.openclaude/projects/-srv/{SESSION}.jsonl", linked(records))
    found = support.Timeline(root)
    found.assert_clean()
    return found


def test_the_history_outlives_a_transcript(tmp_path):
    openclaude.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert {row["agent"] for row in found.rows} == {"openclaude"}
    assert found.one("build it")["actor"] == "person"
    assert found.one("wipe it")["session_id"] == GONE
    assert found.one("green tests")["turn_type"] == "system"


@pytest.mark.parametrize(
    "text",
    [
        "OpenClaude requested permissions to use Bash",
        "Output redirection to '/etc/motd' was blocked by a deny rule.",
        "remove-item targeting 'C:\\notes' was blocked by a deny rule",
    ],
)
def test_a_refused_command_is_not_one_that_failed(tmp_path, text):
    found = read(tmp_path, call("t1", command="make"), result("t1", text, True))
    assert found.one(turn_type="tool_result")["outcome"] == "denied"


@pytest.mark.parametrize(
    ("tool", "detail", "ending"),
    [
        ("Bash", {"stdout": "words"}, ("ok", None)),
        ("Bash", {"returnCodeInterpretation": "violations or test failures reported"}, ("error", 1)),
        ("Bash", {"returnCodeInterpretation": "type errors reported"}, ("error", None)),
        ("Bash", None, ("", None)),
        ("Read", None, ("ok", None)),
    ],
)
def test_failing_tests_are_never_called_ok(tmp_path, tool, detail, ending):
    asked = call("t1", tool, command="npm test", file_path="a.txt")
    found = read(tmp_path, asked, result("t1", "words", toolUseResult=detail))
    assert found.pick("outcome", "exit_code", turn_type="tool_result") == [ending]


def test_full_access_asks_nothing(tmp_path):
    assert read(tmp_path, prompt("go", permissionMode="fullAccess")).one(action="permission")["approval"] == "off"


def test_each_endpoint_gives_a_row_without_its_key(tmp_path):
    files = {
        ".openclaude.json": {"providerProfiles": [{"baseUrl": "https://a.example", "apiKey": "hush"}]},
        ".openclaude/settings.json": {
            "agentModels": {"mini": {"base_url": "https://b.example", "api_key": "hush"}},
            "env": {"OPENAI_BASE_URL": "https://c.example"},
        },
        ".openclaude/.openclaude-profile.json": {
            "env": {"ANTHROPIC_BASE_URL": "https://d.example", "ANTHROPIC_API_KEY": "hush"}
        },
    }
    for name, settings in files.items():
        support.write(tmp_path / "home/alice" / name, settings)
    found = support.Timeline(tmp_path)
    assert sorted(found.pick("target", tool_name="model_endpoint")) == [(f"https://{x}.example",) for x in "abcd"]
    assert found.where("hush") == []
