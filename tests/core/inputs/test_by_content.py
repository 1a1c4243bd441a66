"""Transcripts are found by what they hold, and `collect --deep` keeps what a loose read finds."""

import json
import tarfile

import pytest

import support
from collecting import TRANSCRIPT, collect, history, image
from made_up_evidence import claude, detect, gaps_of, packed, prompts

ALICE = {"etc/hostname": "web01\n", "home/alice/.bashrc": ""}
ROLLOUT = "sessions/2026/10/01/rollout-2026-10-01T10-00-00-01a03d4c-0000-7000-8000-000000000001.jsonl"
AIDER = "\n# aider chat started at 2026-10-01 10:00:00\n\n#### {}  \n\nDone.\n"


def codex(text):
    meta = {"id": "01a03d4c-0000-7000-8000-000000000001", "cwd": "/srv/app"}
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    records = (("session_meta", meta), ("response_item", message))
    return "".join(
        json.dumps({"timestamp": "2026-10-01T10:00:00Z", "type": t, "payload": p}) + "\n" for t, p in records
    )


def everywhere(root):
    """The timeline of an image, which its archive and its deep collection must give too."""
    found = support.Timeline(root)
    assert support.Timeline(packed(root)).rows == found.rows
    assert support.Timeline(collect(root, "--deep").archive).rows == found.rows
    return found


@pytest.mark.parametrize("folder", ["claude-copy", ".cache/JetBrains/aia/x", "work/a/b/c/d/e"])
def test_an_agents_folder_under_any_name(tmp_path, folder):
    files = {"projects/-srv-app/s1.jsonl": claude("moved"), "history.jsonl": history("/srv/app"), "todos/a.json": "[]"}
    root = image(tmp_path / "i", {**ALICE, **{f"home/alice/{folder}/{name}": text for name, text in files.items()}})
    found = everywhere(root)
    assert prompts(found) == [("alice", "hi"), ("alice", "moved")]
    assert any("by their content" in note for note in found.inventory["inputs"][0]["notes"])
    assert ("", "moved") in prompts(support.Timeline(root / "home/alice" / folder))


def test_a_stray_transcript_does_not_make_its_neighbours_an_agents(tmp_path):
    files = {"Downloads/chat.jsonl": codex("one"), "Downloads/tax.pdf": "x", "projects/p/s1.jsonl": claude("two")}
    files.update({"projects/p/main.py": "", "settings.json": "{}", "data.jsonl": '{"a": 1}\n'})
    root = image(tmp_path / "i", {**ALICE, **{"home/alice/" + name: text for name, text in files.items()}})
    assert sorted(everywhere(root).pick("agent", "text", turn_type="user")) == [
        ("claude-code", "two"),
        ("codex-cli", "one"),
    ]
    taken = [file["path"] for file in detect(root, "--files")["files"] if file["agent"] != "shared"]
    assert taken == ["/home/alice/Downloads/chat.jsonl", "/home/alice/projects/p/s1.jsonl"]


def test_a_packages_sample_is_nobodys(tmp_path):
    root = image(tmp_path / "i", {**ALICE, "home/alice/app/node_modules/viewer/test/s1.jsonl": claude("sample")})
    assert everywhere(root).rows == []


def test_the_folders_that_xcode_gives_agents_need_no_search(tmp_path):
    top = "Users/a/Library/Developer/Xcode/CodingAssistant/"
    files = {"ClaudeAgentConfig/projects/p/s1.jsonl": claude("first"), "codex/" + ROLLOUT: codex("second")}
    files.update({"ClaudeAgentConfig/history.jsonl": history("/srv/app"), "codex/auth.json": "{}"})
    root = image(tmp_path / "i", {top + name: text for name, text in files.items()})
    done = collect(root)
    assert (
        prompts(everywhere(root))
        == prompts(support.Timeline(done.archive))
        == [("a", t) for t in ("first", "hi", "second")]
    )
    assert done.rows[f"/{top}codex/auth.json"]["secret"]


def test_a_ci_runner(tmp_path):
    files = {
        "opt/actions-runner/_work/_temp/_github_home/" + TRANSCRIPT: claude("in a job's home"),
        "opt/actions-runner/_work/_temp/codex-home/" + ROLLOUT: codex("in a moved home"),
        "var/lib/jenkins/" + TRANSCRIPT: claude("of a service", "s2"),
        "var/lib/jenkins/.claude/history.jsonl": history("/builds/app"),
        "builds/app/.aider.chat.history.md": AIDER.format("in a checkout"),
        "builds/other/.mcp.json": '{"mcpServers": {"db": {"command": "db-server"}}}',
    }
    found = everywhere(image(tmp_path / "i", {**ALICE, **files}))
    assert {text for _, text in prompts(found)} == {
        "in a job's home",
        "in a moved home",
        "of a service",
        "hi",
        "in a checkout",
    }
    assert found.where("db-server")


@pytest.mark.parametrize(
    ("name", "content", "agent"),
    [
        ("s1.jsonl", claude("alone"), "claude-code"),
        ("exhibit 4.txt", claude("alone").replace("\n", "\r\n").encode("utf-16"), "claude-code"),
        ("x.jsonl.bak", "\ufeff" + codex("alone"), "codex-cli"),
        (".aider.chat.history.md", AIDER.format("alone"), "aider"),
    ],
    ids=["plain", "saved again", "copy", "by name"],
)
def test_one_transcript_is_an_input_and_not_the_analysts(tmp_path, name, content, agent):
    found = support.Timeline(support.write(tmp_path / "home/examiner" / name, content))
    assert found.pick("agent", "user", "text", "source_file", turn_type="user") == [(agent, "", "alone", name)]


def test_a_transcript_beside_host_archives_is_read(tmp_path):
    collect(image(tmp_path / "i", {"home/alice/" + TRANSCRIPT: claude("packed")}), out=tmp_path / "case")
    support.write(tmp_path / "case/s2.jsonl", claude("beside", "s2"))
    assert prompts(support.Timeline(tmp_path / "case")) == [("", "beside"), ("alice", "packed")]


@pytest.mark.parametrize("suffix", [".bak", ".superseded-1790848800000", ".bak.2", ".old", "~"])
def test_a_copy_gives_what_the_original_lost_and_each_event_once(tmp_path, suffix):
    path = "home/alice/" + TRANSCRIPT
    root = image(tmp_path / "i", {path: claude("kept"), path + suffix: claude("kept") + claude("removed", second=1)})
    assert everywhere(root).pick("text", "source_file") == [("kept", "/" + path), ("removed", f"/{path}{suffix}")]


def test_a_transcript_in_an_odd_corner_of_an_agents_folder(tmp_path):
    files = {".claude/old/s1.jsonl": claude("set aside"), ".cursor/tools/" + ROLLOUT: codex("launched")}
    found = everywhere(image(tmp_path / "i", {"home/alice/" + name: text for name, text in files.items()}))
    assert sorted(found.pick("agent", "text", turn_type="user")) == [
        ("claude-code", "set aside"),
        ("codex-cli", "launched"),
    ]


def test_an_unknown_agents_store_is_a_gap_and_a_training_set_is_none(tmp_path):
    turns = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]
    root = image(tmp_path / "i", {**ALICE, "home/alice/.novel/sessions/1.json": json.dumps({"messages": turns})})
    support.write_jsonl(root / "home/alice/.novel/log.jsonl", turns)
    support.write_db(root / "home/alice/.novel/chat.db", "CREATE TABLE messages (id, role, content)")
    support.write_jsonl(root / "home/alice/train.jsonl", [{"messages": turns}])
    support.write_db(root / "home/alice/mail.db", "CREATE TABLE messages (id, sender, body)")
    expected = [("unknown_agent", "/home/alice/.novel/" + name) for name in ("chat.db", "log.jsonl", "sessions/1.json")]
    for evidence in (root, packed(root), collect(root, "--deep").archive):
        assert gaps_of(detect(evidence)) == expected


@pytest.mark.parametrize(
    "folder",
    [
        "file_nocase/C%3A",
        "ntfs_vss/%5C%5C.%5CC%3A",
        "ntfs_vss/%5C%5C%3F%5CGLOBALROOT%5CDevice%5CHarddiskVolumeShadowCopy2",
    ],
    ids=["file_nocase", "ntfs_vss", "shadow copy"],
)
def test_velociraptors_other_accessors(tmp_path, folder):
    files = {"auto/C%3A": claude("kept"), folder: claude("kept") + claude("removed", second=1)}
    root = image(tmp_path, {f"uploads/{top}/Users/ann/{TRANSCRIPT}": text for top, text in files.items()})
    assert prompts(support.Timeline(root)) == [("ann", "kept"), ("ann", "removed")]


def test_a_copy_of_events_that_have_no_ids_gives_each_once(tmp_path):
    files = {".codex/" + ROLLOUT: codex("once"), "app/.aider.chat.history.md": AIDER.format("twice") * 2}
    root = image(tmp_path / "i", {"home/alice/" + name: text for name, text in files.items()})
    before = prompts(support.Timeline(root))
    image(root, {f"home/alice/{name}.bak": text for name, text in files.items()})
    assert prompts(support.Timeline(root)) == before == [("alice", text) for text in ("once", "twice", "twice")]


def test_a_copy_that_another_user_made_keeps_the_originals_user(tmp_path):
    files = {"srv/app/.aider.chat.history.md": AIDER.format("mine"), "srv/app/.git/HEAD": ""}
    path = image(tmp_path / "i", files, {"al": "/", "bo": "/"})
    with tarfile.open(str(tmp_path / "i.tar"), "w") as tar:
        tar.add(str(path / "etc"), "etc")
        tar.add(str(path / "srv/app/.git"), "srv/app/.git")
        for suffix, uid in (("", 1500), (".bak", 1501)):
            member = tar.gettarinfo(
                str(path / "srv/app/.aider.chat.history.md"), "srv/app/.aider.chat.history.md" + suffix
            )
            member.uid = uid
            with (path / "srv/app/.aider.chat.history.md").open("rb") as file:
                tar.addfile(member, file)
    assert prompts(support.Timeline(tmp_path / "i.tar")) == [("al", "mine")]
