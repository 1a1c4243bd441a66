import pytest
from doubleagent.core.timeline import plugins

import support

CHECKED = plugins.load("openclaude").checked_version


@pytest.mark.parametrize(
    ("version", "is_newer"),
    [("0.100.0", True), (CHECKED, False), (CHECKED + "-rc.9", False), ("0.3.0", False), ("dev", False)],
)
def test_the_summary_names_a_release_newer_than_the_checked_one(tmp_path, version, is_newer):
    record = {"type": "user", "uuid": "u1", "sessionId": "s", "version": version, "message": {"content": "hello"}}
    support.write_jsonl(tmp_path / "home/alice/.openclaude/projects/-srv/s.jsonl", [record])
    found = support.Timeline(tmp_path)
    said = f"openclaude {version} wrote evidence, and its parser was checked only up to {CHECKED}"
    assert (said in found.out + found.err) == is_newer
