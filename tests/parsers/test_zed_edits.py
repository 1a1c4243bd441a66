import json

from fixtures import zed

import support
from file_stories import Restored

HUNK = "@@ -1,1 +1,1 @@\n-one\n+two\n"
EDITED = f"Edited app/a.txt:\n\n```diff\n{HUNK}\n```"


def step(name, arguments, text="", output=None, failed=False):
    call = {"ToolUse": {"id": "c", "name": name, "input": arguments}}
    result = {"is_error": failed, "content": {"Text": text}, "output": output}
    return {"Agent": {"content": [call], "tool_results": {"c": result}}}


def edit(mode, old, new, **arguments):
    kept = {"old_text": old, "new_text": new}
    return step("edit_file", {"path": "app/a.txt", "mode": mode, **arguments}, "Done", kept)


def image(tmp_path, *messages):
    thread = zed.thread("t", json.dumps({"messages": messages}).encode(), folder_paths="/srv/app\n/opt/lib")
    support.write_db(tmp_path / "image" / zed.DATA / "threads/threads.db", zed.SCHEMA, threads=[thread])
    return tmp_path / "image"


def files(tmp_path, *messages):
    support.run("report", image(tmp_path, *messages), "-o", tmp_path / "report")
    lines = support.read_jsonl(tmp_path / "report/files.jsonl")
    return [(line["path"], line["operation"], line["outcome"], line["diff"].split("\n", 2)[-1]) for line in lines]


def versions(tmp_path, *messages):
    by_path = Restored(image(tmp_path, *messages), tmp_path / "restore").versions
    return [version for versions in by_path.values() for version in versions]


def test_a_result_keeps_the_file_before_and_after(tmp_path):
    messages = edit("create", "", "one\n"), edit("edit", "one\n", "two\n"), edit("overwrite", "by hand\n", "")
    assert files(tmp_path, *messages) == [
        ("/srv/app/a.txt", "create", "ok", "@@ -0,0 +1,1 @@\n+one\n"),
        ("/srv/app/a.txt", "modify", "ok", HUNK),
        ("/srv/app/a.txt", "modify", "ok", "@@ -1,1 +0,0 @@\n-by hand\n"),
    ]
    assert versions(tmp_path, *messages) == [b"one\n", b"two\n", b"by hand\n", b""]


def test_a_read_gives_the_file_at_its_place_in_the_project(tmp_path):
    assert versions(tmp_path, step("read_file", {"path": "app/a.txt"}, "one\n")) == [b"one\n"]
    assert [line["path"] for line in support.read_jsonl(tmp_path / "restore/restored.jsonl")] == ["/srv/app/a.txt"]


def test_the_file_as_saved_counts_for_more_than_what_was_asked(tmp_path):
    asked = [{"old_text": "x = 0", "new_text": "x=1"}]
    assert versions(tmp_path, edit("edit", "x = 0\n", "x = 1\n", edits=asked)) == [b"x = 0\n", b"x = 1\n"]


def test_an_early_result_has_only_a_diff_and_comes_in_the_next_message(tmp_path):
    call = {"id": "c", "name": "find-replace-file", "input": {"path": "app/a.txt"}}
    asked = {"role": "assistant", "tool_uses": [call], "tool_results": []}
    answered = {"role": "user", "tool_results": [{"tool_use_id": "c", "is_error": False, "content": EDITED}]}
    assert files(tmp_path, asked, answered) == [("/srv/app/a.txt", "modify", "ok", HUNK)]


def test_an_edit_that_failed_halfway_still_changed_the_file(tmp_path):
    halfway = step("edit_file", {"path": "app/a.txt"}, f"No match for edit 1.\n{EDITED}", failed=True)
    untouched = step("edit_file", {"path": "app/a.txt"}, "No match for edit 0.\nNo edits were made.", failed=True)
    assert [line[2:] for line in files(tmp_path, halfway, untouched)] == [("", HUNK), ("error", "")]
    assert versions(tmp_path, halfway, untouched) == []


def test_paths_and_directories_start_with_the_name_of_any_of_the_folders(tmp_path):
    messages = [step("terminal", {"command": "cat a.txt", "cd": place}, "```\n```") for place in ("app", "lib", "/etc")]
    found = files(tmp_path, *messages, step("delete_path", {"path": "lib/b.txt"}))
    assert [line[0] for line in found] == ["/srv/app/a.txt", "/opt/lib/a.txt", "/etc/a.txt", "/opt/lib/b.txt"]
