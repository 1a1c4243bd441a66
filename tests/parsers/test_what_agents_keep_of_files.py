"""How each agent's tools and results are put into the shape of an edit."""

import hashlib
import json

import pytest
from doubleagent.core.contract.tools import Tools
from doubleagent.core.timeline import plugins

import support
from file_stories import PROJECT, START, Restored, stamp

CODEX = "Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 0\nOriginal token count: 2\nOutput:\n"
OPENCODE = "<path>/f</path>\n<type>file</type>\n<content>\n1: 1: a\n2: b\n\n({})\n</content>"
BLOCK = "<<<<<<< SEARCH\n{}a\n=======\nb\n>>>>>>> REPLACE\n"


def tools(parser):
    return Tools(plugins.load(parser).tools, "")


@pytest.mark.parametrize(
    ("parser", "tool", "arguments", "text", "wanted"),
    [
        ("codex_cli", "exec_command", {"cmd": "cat f"}, CODEX + "a\r\nb", "a\r\nb"),
        ("codex_cli", "exec_command", {"cmd": "cat f"}, CODEX + "a…20 tokens truncated…b", None),
        ("codex_cli", "exec_command", {"cmd": "cat f"}, CODEX + "bash: warning: no locale\na", None),
        ("opencode", "read", {"filePath": "f"}, OPENCODE.format("End of file - total 2 lines"), "1: a\nb\n"),
        ("opencode", "read", {"filePath": "f"}, OPENCODE.format("Showing lines 1-2 of 9. Use offset=3"), None),
        ("crush", "view", {"file_path": "f"}, "<file>\n     1|a\n     2|b\n</file>\n", "a\nb\n"),
        ("crush", "view", {"file_path": "f"}, "<file>\n     1|a\n\n(File has more lines.)\n</file>\n", None),
        ("crush", "view", {"file_path": "f"}, f"<file>\n     1|{'é' * 1000}...\n</file>\n", None),
        ("pi", "read", {"path": "f"}, "1\ta\n2\tb", "1\ta\n2\tb"),
        ("pi", "read", {"path": "f", "limit": 1}, "a", None),
        ("pi", "read", {"path": "f"}, "a\n\n[Showing lines 1-1 of 9. Use offset=2 to continue.]", None),
        ("gemini_cli", "read_file", {"file_path": "f"}, "a\n", "a\n"),
        ("qwen_code", "read_file", {"file_path": "f"}, "Showing lines 1-1 of 9 total lines.\n\n---\n\na", None),
        ("qwen_code", "read_file", {"file_path": "f.pdf"}, "its words", None),
        ("cline", "write_to_file", {}, 'Saved.\n<final_file_content path="f">\na\n\n</final_file_content>', "a\n"),
    ],
)
def test_a_result_is_a_file_only_if_it_is_whole(parser, tool, arguments, text, wanted):
    edit = tools(parser).returns(tool)(text, arguments)
    assert (edit and edit.after) == wanted


@pytest.mark.parametrize(
    ("parser", "tool", "arguments", "wanted"),
    [
        ("aider", "edit", {"edit": BLOCK.format("")}, [("a\n", "b\n", False)]),
        ("roo_code", "apply_diff", {"diff": BLOCK.format(":start_line:3\n-------\n") * 2}, [("a\n", "b\n", False)] * 2),
        ("cline", "replace_in_file", {"diff": "------- SEARCH\na\n=======\n+++++++ REPLACE"}, [("a\n", "", False)]),
        ("cline", "replace_in_file", {"diff": BLOCK.format("=======\n")}, []),
        ("muse_code", "edit_file", {"find": "a", "replace": "b"}, [("a", "b", False)]),
        ("augment", "str-replace-editor", {"old_str_1": "a", "new_str_1": "b"}, [("a", "b", False)]),
        ("antigravity", "replace_file_content", {"TargetContent": "a", "ReplacementContent": "b"}, [("a", "b", False)]),
    ],
)
def test_replacements(parser, tool, arguments, wanted):
    (edit,) = tools(parser).edits(tool, "write", arguments)
    assert list(edit.replacements) == wanted


def test_codex_reads_with_cat_patches_in_a_folder_and_keeps_what_it_deletes(tmp_path):
    def exchange(number, name, arguments, output, changes=None):
        call = {"type": "function_call", "name": name, "call_id": number, "arguments": json.dumps(arguments)}
        shown = {"type": "patch_apply_end", "call_id": number, "success": True, "changes": changes}
        answer = {"type": "function_call_output", "call_id": number, "output": CODEX + output}
        return [("response_item", call), *([("event_msg", shown)] if changes else []), ("response_item", answer)]

    patch = "*** Begin Patch\n*** Update File: f\n*** Move to: g\n@@\n-a\n+b\n*** End Patch"
    lines = [
        ("session_meta", {"id": "t1", "cwd": PROJECT}),
        *exchange("1", "exec_command", {"cmd": "cat f", "workdir": "d"}, "a\n"),
        *exchange("2", "shell", {"command": ["bash", "-lc", f"apply_patch <<'P'\n{patch}\nP"], "workdir": "d"}, ""),
        *exchange(
            "3",
            "apply_patch",
            {"input": "*** Begin Patch\n*** Delete File: h\n*** End Patch"},
            "",
            {f"{PROJECT}/h": {"type": "delete", "content": "h\n"}},
        ),
    ]
    records = [{"timestamp": stamp(second), "type": kind, "payload": body} for second, (kind, body) in enumerate(lines)]
    support.write_jsonl(tmp_path / "image/home/ann/.codex/sessions/2026/10/01/rollout-1.jsonl", records)
    done = Restored(tmp_path / "image", tmp_path / "out")
    assert done.versions == {f"{PROJECT}/d/f": [b"a\n"], f"{PROJECT}/d/g": [b"b\n"], f"{PROJECT}/h": [b"h\n"]}


def test_qwen_s_file_history(tmp_path):
    listed = {"f": {"backupFileName": "0a@v1", "version": 1, "backupTime": stamp(1)}}
    record = {
        "uuid": "u",
        "parentUuid": None,
        "sessionId": "s",
        "timestamp": stamp(1),
        "type": "system",
        "cwd": PROJECT,
    }
    record.update(subtype="file_history_snapshot", systemPayload={"snapshots": [{"trackedFileBackups": listed}]})
    support.write_jsonl(tmp_path / "image/home/ann/.qwen/projects/p/chats/s.jsonl", [record])
    support.write(tmp_path / "image/home/ann/.qwen/file-history/s/0a@v1", "kept")
    assert Restored(tmp_path / "image", tmp_path / "out").of("f") == ["kept"]


def test_an_editor_s_state_has_a_file_before_between_and_after_but_its_diff_base_is_no_version(tmp_path):
    folder = tmp_path / "image/home/ann/.config/Code/User/workspaceStorage/w/chatEditingSessions/s"
    uri, new = f"file://{PROJECT}/a%20b", f"file://{PROJECT}/new"
    state = {
        "initialFileContents": [[uri, "1"], [new, "0"]],
        "timeline": {"fileBaselines": [[f"{uri}::request_2", {"content": "between"}]]},
        "recentSnapshot": {"entries": [{"resource": uri, "originalHash": "3", "currentHash": "2"}]},
    }
    support.write(folder / "state.json", state)
    copies = [("0", ""), ("1", "before"), (hashlib.sha1(b"between").hexdigest()[:7], "between"), ("2", "after")]
    for number, (name, text) in enumerate([*copies, ("3", "merged")]):
        support.write(folder / "contents" / name, text, mtime=START + number)
    versions = Restored(tmp_path / "image", tmp_path / "out").versions
    assert versions == {f"{PROJECT}/a b": [b"before", b"between", b"after"]}
