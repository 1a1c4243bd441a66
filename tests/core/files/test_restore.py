"""Every version that the evidence gives comes back, and none that it does not."""

import hashlib
import os
import stat

import pytest

import support
from file_stories import PROJECT, START, Restored, Story, stamp

KEY = "ghp_" + "k3Jd8sLq0Zx7Vb2Nm5Rt9Yw4Hc6Fg1Ap8Ue3"


@pytest.fixture
def restore(tmp_path):
    return lambda story, *options: Restored(story.save(tmp_path / "image"), tmp_path / "out", *options)


def test_edits_are_followed_from_a_write_and_outlive_a_deletion(restore):
    story = Story().prompt("go").write("a/é.txt", "1\n2").edit(f"{PROJECT}/a/../a/é.txt", "2", "3").run("rm a/é.txt")
    done = restore(story)
    assert (done.code, done.of("a/é.txt")) == (0, ["1\n2", "1\n3"])
    assert [(line["basis"], line["timestamp_utc"]) for line in done.index] == [
        ("stored", stamp(3)),
        ("rebuilt", stamp(5)),
    ]
    assert done.index[1]["sha256"] == hashlib.sha256(b"1\n3").hexdigest()
    assert "cannot be given back" not in done.out


def test_a_failed_or_refused_edit_changes_nothing(restore):
    story = Story().write("f", "a b\n").edit("f", "a", "x", fails=True)
    story.write("f", "gone", fails=True, text="The user doesn't want to proceed").edit("f", "b", "c")
    assert restore(story).of("f") == ["a b\n", "a c\n"]


@pytest.mark.parametrize(
    "between",
    [
        *(
            lambda story, command=command: story.run(command)
            for command in (
                "sed -i s/a/z/ f",
                "echo z >> ./f",
                "cd .. && sed -i s/a/z/ shop/*",
                "python3 fix.py",
                "git checkout .",
                "ls | xargs sed -i s/a/z/",
                'cp x "$TARGET"',
            )
        ),
        lambda story: story.run("sed -i s/a/z/ f; false", fails=True, text="Exit code 1"),
        lambda story: story.edit("f", "not there", "z"),
        lambda story: story.edit("f", "a", "z", text=None),
        lambda story: story.call("mcp__disk__write", {}),
        lambda story: story.call("Read", {"file_path": "f", "limit": 1}, text="1\tz b"),
        lambda story: story.add("attachment", attachment={"type": "edited_text_file", "filename": "f", "snippet": "z"}),
    ],
)
def test_the_chain_breaks_until_the_next_stored_version(restore, between):
    done = restore(between(Story().write("f", "a b\n")).edit("f", "b", "c").write("f", "new\n").edit("f", "new", "n"))
    assert done.of("f") == ["a b\n", "new\n", "n\n"]
    assert f"{PROJECT}/f (3 versions known)" in done.out and "an edit changed it" in done.out


def test_commands_that_cannot_have_changed_a_file_leave_its_chain(restore):
    story = Story().write("f", "a b\n").run("ls -l && git status | grep f > /dev/null; sed -i s/a/z/ other")
    story.run("make", fails=True, text="The user doesn't want to proceed").edit("f", "b", "c")
    assert restore(story).of("f") == ["a b\n", "a c\n"]


def test_an_original_restarts_the_chain_and_a_new_file_has_no_empty_version(restore):
    story = Story().edit("f", "b", "", detail=_edited("a\nb\nc\n", "b", ""))
    story.edit("g", "", "new", detail=_edited("", "", "new"))
    done = restore(story)
    assert (done.of("f"), done.of("g")) == (["a\nb\nc\n", "a\nc\n"], ["new"])


def _edited(original, old, new):
    return {"originalFile": original, "oldString": old, "newString": new, "structuredPatch": []}


def test_only_a_whole_read_is_a_file(restore):
    story = Story().call("Read", {"file_path": "whole"}, text="1\t1\tlooks numbered\n2\t")
    story.call("Read", {"file_path": "part", "offset": 2}, text="2\tb\n3\t")
    story.call("Read", {"file_path": "cut"}, text="1\ta... [truncated]\n2\t")
    file = {"content": "a", "startLine": 1, "numLines": 1, "totalLines": 9}
    story.call("Read", {"file_path": "short"}, text="1\ta", detail={"type": "text", "file": file})
    done = restore(story)
    assert done.versions == {f"{PROJECT}/whole": [b"1\tlooks numbered\n"]}
    assert done.out.count("does not hold all of it") == 3


def test_a_quoted_here_document_is_a_file_and_an_unquoted_one_is_not(restore):
    done = restore(Story().run("cat > f <<'END'\n$HOME\nEND").run("cat > g <<END\n$HOME\nEND"))
    assert done.versions == {f"{PROJECT}/f": [b"$HOME\n"]}


def test_backups_come_back_byte_for_byte_and_a_late_one_does_not_turn_the_chain_back(tmp_path, restore):
    story = Story().write("f", "a\n").edit("f", "a", "a b")
    kept = {"f": ("01@v1", b"a\n"), "b.gz": ("02@v1", b"\x1f\x8b\xff\r\n"), "lost": ("03@v1", None)}
    for path, (name, data) in kept.items():
        backup = {"backupFileName": name, "backupTime": stamp(3)}
        story.records.append({"type": "file-history-delta", "trackingPath": path, "backup": backup})
        if data:
            support.write(tmp_path / "image/home/ann/.claude/file-history/s1" / name, data)
    done = restore(story.edit("f", "a", "c"))
    assert (done.of("f"), done.versions[f"{PROJECT}/b.gz"]) == (["a\n", "a b\n", "c b\n"], [b"\x1f\x8b\xff\r\n"])
    assert "backup of it is not in the evidence" in done.out


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        (["--at", stamp(5)], {"src/f.py": ["2"]}),
        (["--at", "2026-10-01", "--path", "src"], {"src/f.py": ["3"]}),
        (["--path", "*.md"], {"g.md": ["g"]}),
        (["--since", stamp(5), "--path", f"{PROJECT}/src/*"], {"src/f.py": ["3"]}),
        (["--match", "^2$"], {"src/f.py": ["2"]}),
        (["--agent", "codex-cli"], {}),
    ],
)
def test_options_choose_among_versions_after_all_edits_are_followed(restore, options, wanted):
    story = Story().write("src/f.py", "1").edit("src/f.py", "1", "2").edit("src/f.py", "2", "3").write("g.md", "g")
    done = restore(story, *options)
    assert {name: done.of(name) for name in ("src/f.py", "g.md") if done.of(name)} == wanted
    assert done.code == (0 if wanted else 1)


def test_one_session_s_versions_build_on_those_of_another(tmp_path, restore):
    Story("other").write("f", "1").save(tmp_path / "image")
    assert restore(Story(second=9).edit("f", "1", "2"), "--session", "s1").of("f") == ["2"]


def test_backups_outlive_their_transcript(tmp_path, restore):
    for number in (1, 2):
        support.write(tmp_path / f"image/home/ann/.claude/file-history/gone/0a@v{number}", str(number), START + number)
    assert restore(Story().prompt("go")).versions == {"/home/ann/.claude/file-history/gone/0a": [b"1", b"2"]}


def test_hostile_paths_all_arrive_inside_the_folder(tmp_path, restore):
    outside = "/" + "../" * 20 + tmp_path.as_posix().partition(":")[2 if support.WINDOWS else 0] + "/escaped"
    paths = [
        outside,
        "/a",
        "/A",
        "/a.v1/b",
        "/x/" + "é" * 300,
        "/d" * 900,
        "C:\\con\\nul.txt",
        "/q/a:b*\0\x1b",
        "/.git/config",
    ]
    story = Story()
    for number, path in enumerate(paths):
        story.write(path, str(number))
    done = restore(story)
    assert sorted(data for (data,) in done.versions.values()) == [b"%d" % number for number in range(len(paths))]
    assert sorted(os.listdir(str(tmp_path))) == ["image", "out"]
    assert len({line["file"].lower() for line in done.index}) == len(paths)
    assert [line["file"] for line in done.index if "/.git/" in line["file"] or "/../" in line["file"]] == []


@pytest.mark.posix("modes")
def test_what_is_written_is_private_and_not_executable(tmp_path, restore):
    restore(Story().write("bin/run.sh", "#!/bin/sh\n"))
    modes = {(path.is_dir(), stat.S_IMODE(path.lstat().st_mode)) for path in (tmp_path / "out").rglob("*")}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_nothing_is_overwritten(tmp_path):
    mine = support.write(tmp_path / "out/files", "mine")
    done = support.run("restore", Story().write("f", "a").save(tmp_path / "image"), "-o", tmp_path / "out")
    assert (done.code, "overwrites nothing" in done.err, mine.read_bytes()) == (2, True, b"mine")


def test_redaction_comes_after_rebuilding(tmp_path, restore):
    done = restore(Story().write("f", f"a\n{KEY}\n").edit("f", "a\nghp_", "b\nghp_").write(KEY, "x"), "--redact")
    assert [text[:2] for text in done.of("f")] == ["a\n", "b\n"]
    written = [path.name.encode() + path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert len(written) == 4 and KEY[4:].encode() not in b"".join(written) + done.out.encode()


def test_an_earlier_output_may_lack_edits_so_nothing_is_rebuilt_from_it(tmp_path):
    story = Story().write("f", "keep b\n").run("sed -i s/b/b2/ f").edit("f", "keep", "kept")
    support.run("report", story.save(tmp_path / "image"), "-o", tmp_path / "saved", "--match", "keep", "--jobs", "1")
    done = Restored(tmp_path / "saved", tmp_path / "out")
    assert (done.of("f"), "give the evidence" in done.out) == (["keep b\n"], True)


def test_the_readme_s_destroyed_file_comes_back(tmp_path):
    done = Restored(support.ROOT / "tests/example", tmp_path, "--path", "rates.csv")
    assert done.versions["/home/alice/billing/data/rates.csv"][-1].endswith(b"DE,19\nFR,20\nIE,23\nFI,25.5\n")
    assert done.index[-1]["file"] in (support.ROOT / "README.md").read_text(encoding="utf-8")
