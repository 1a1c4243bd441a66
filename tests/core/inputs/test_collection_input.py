"""Collections as inputs: ours, older ones and other collectors'."""

import json

import pytest
from input_kit import (
    HISTORY,
    MTIME,
    PASSWD,
    Link,
    collection,
    contents,
    detect,
    files_of,
    homes_of,
    make,
    make_tree,
    names_project,
    paths_of,
    projects_of,
    row,
    said,
)

import support

PATH = "/" + HISTORY
REMOTE = '[remote "origin"]\n\turl = https://git.example.test/app.git\n'


@pytest.mark.parametrize("kind, expected", [("directory", "collected"), ("tar", "archive"), ("zip", "archive")])
@pytest.mark.parametrize("folder", ["", "ws7_agent-artifacts/"])
def test_the_manifest_says_whose_a_file_is(tmp_path, kind, expected, folder):
    files = collection([row(PATH, user="a.smith", agent="future-agent")])
    found = detect(make(kind, tmp_path, {folder + name: content for name, content in files.items()}))
    assert (found["kind"], found["host"], found["notes"], found["problems"]) == (expected, "ws7", [], [])
    assert files_of(found) == [("a.smith", "future-agent", PATH)]
    assert [(home["home"], home["inferred"]) for home in found["homes"]] == [("/home/alice", False)]


def test_host_overrides_and_user_fills_in(tmp_path):
    top = make_tree(tmp_path, collection([row(PATH), row("/x/.codex/a", "/x", "codex-cli", user="")]))
    found = detect(top, host="other", user="carol")
    assert (found["host"], homes_of(found)) == ("other", [("alice", "/home/alice"), ("carol", "/x")])


def test_only_collected_files_are_read_and_the_rest_are_withheld(tmp_path):
    statuses = ["skipped_size", "skipped_secret", "skipped_excluded", "error_copy", "skipped_special", "symlink"]
    rows = [row(f"/home/alice/.claude/{status}", status=status, error="busy") for status in statuses]
    rows += [row("/home/alice/.claude/folder", type="dir"), row(PATH), row("/home/alice/.claude/gone")]
    read, evidence = contents(make_tree(tmp_path, collection(rows, {"fs" + PATH: "kept"})))
    assert read == {PATH: b"kept"}
    assert [(file.size, file.mtime, file.relative) for file in evidence.files] == [(4, MTIME, ".claude/history.jsonl")]
    assert [file.relative[len(".claude/") :] for file in evidence.withheld] == [*statuses[:4], "gone"]
    assert evidence.problem_lines() == [
        "/home/alice/.claude/error_copy: not collected: busy",
        "/home/alice/.claude/gone: missing from the collection",
    ]
    assert said(evidence.notes, "size limit", "skipped_size") and said(evidence.notes, "credentials", "skipped_secret")


def test_projects_and_the_rows_of_old_collectors(tmp_path):
    names = (".aider.chat.history.md", ".crush/crush.db", "AGENTS.md", ".git/config", ".git/HEAD")
    rows = [row(f"/srv/old/{name}", "/srv/old", "project") for name in names]
    rows += [row("/srv/new/.claude/settings.json", "/srv/new"), row("/home/alice/.git/config", agent="shared")]
    files = collection(rows, projects=["/srv/new", "/srv/bare"])
    files.update({"fs/srv/old/.git/config": REMOTE, "fs/srv/old/.git/HEAD": "ref: refs/heads/fix/x\n"})
    found = detect(make_tree(tmp_path, files))
    assert homes_of(found) == [("alice", "/home/alice")]
    assert projects_of(found) == [("/srv/bare", []), ("/srv/new", ["alice"]), ("/srv/old", ["alice"])]
    old = found["projects"][2]
    assert [agent["agent"] for agent in old["agents"]] == ["aider", "crush"]
    assert (old["shared_files"], old["inferred"], old["head"]) == (3, False, "fix/x")
    assert old["remotes"] == [{"name": "origin", "urls": ["https://git.example.test/app.git"], "pushurls": []}]


def test_a_home_that_is_also_a_project(tmp_path):
    rows = [row(PATH), row("/home/alice/.git/HEAD", agent="project")]
    found = detect(make_tree(tmp_path, collection(rows, homes="/home/alice", projects="/home/alice")))
    assert (homes_of(found), projects_of(found)) == ([("alice", "/home/alice")], [("/home/alice", ["alice"])])


@pytest.mark.parametrize(
    "summary, path, home, expected",
    [
        ({"root": "/mnt/img/"}, "/mnt/img" + PATH, "/mnt/img/home/alice", PATH),
        ({"root": "/mnt/img", "tool": "doubleagent"}, "/mnt/img" + PATH, "/mnt/img/home/alice", PATH),
        ({"root": "/home", "tool": "doubleagent"}, PATH, "/home/alice", PATH),
        ({"root": "/ho"}, PATH, "/home/alice", PATH),
        ({"root": "E:\\", "mode": "image"}, "E:" + PATH.replace("/", "\\"), "e:\\home\\alice\\", PATH),
        (
            {"root": "C:\\"},
            "C:\\Users\\al\\.Claude\\history.jsonl",
            "c:/users/AL",
            "C:\\Users\\al\\.Claude\\history.jsonl",
        ),
    ],
)
def test_paths_are_as_on_the_examined_host(tmp_path, summary, path, home, expected):
    files = collection([row(path, home, archive_path="fs" + PATH)], **summary)
    _, evidence = contents(make_tree(tmp_path, files))
    assert [(file.path, file.relative) for file in evidence.files] == [(expected, ".claude/history.jsonl")]


@pytest.mark.parametrize("stored", ["fs\\C\\Users\\al\\.codex\\a", "./fs/C/Users/al/.codex/a", None])
def test_every_key_but_the_path_is_optional(tmp_path, stored):
    line = json.dumps({"path": "C:\\Users\\al\\.codex\\a", "archive_path": stored, "size": "big", "mtime": None})
    found = detect(make_tree(tmp_path, {"manifest.jsonl": line, "fs/C/Users/al/.codex/a": "x"}))
    assert (files_of(found), homes_of(found)) == (
        [("", "codex-cli", "C:\\Users\\al\\.codex\\a")],
        [("", "C:\\Users\\al")],
    )
    assert found["notes"] == ["collection.json unreadable: no such file or directory"]


@pytest.mark.parametrize("summary", ["{", "[]", "[" * 100_000])
def test_a_damaged_summary_is_only_a_note(tmp_path, summary):
    found = detect(make_tree(tmp_path, {**collection([row(PATH)]), "collection.json": summary}))
    assert (found["host"], paths_of(found), found["problems"]) == ("", [PATH], [])
    assert [note.partition(": ")[0] for note in found["notes"]] == ["collection.json unreadable"]


def test_values_of_the_wrong_type_are_passed_over(tmp_path):
    odd = dict.fromkeys(("hostname", "root", "projects", "homes", "notes", "timezone"), 7)
    found = detect(make_tree(tmp_path, collection([row(PATH, user=[], size=1e999, mtime={})], **odd)))
    assert (found["host"], files_of(found)) == ("", [("", "claude-code", PATH)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\r\n", "\r\n\r\n", "\r"])
def test_as_windows_saves_them(tmp_path, encoding, ending):
    rows = [row(PATH, user="zoë"), row("/home/alice/.claude/b")]
    files = collection(rows)
    files["manifest.jsonl"] = "".join(json.dumps(r, ensure_ascii=False) + ending for r in rows).encode(encoding)
    files["collection.json"] = files["collection.json"].encode(encoding)
    found = detect(make_tree(tmp_path, files))
    assert (found["host"], found["notes"], found["problems"]) == ("ws7", [], [])
    assert [file["user"] for file in found["files"]] == ["alice", "zoë"]


def test_a_damaged_line_is_reported_and_its_file_inferred(tmp_path):
    files = collection([row("/home/bob/.codex/a", "/home/bob", "codex-cli"), row(PATH)])
    files["manifest.jsonl"] = files["manifest.jsonl"][9:] + "[1]\n" + "x" * 2_000_000 + "\n"
    found = detect(make_tree(tmp_path, files))
    assert [problem[:23] for problem in found["problems"]] == [f"manifest.jsonl: line {n}:" for n in (1, 3, 4)]
    assert [(home["user"], home["inferred"]) for home in found["homes"]] == [("alice", False), ("bob", True)]
    assert said(found["notes"], "WARNING attributed by path", "/home/bob/.codex/a")


@pytest.mark.parametrize("kept", [0, 1])
def test_a_manifest_cut_between_rows(tmp_path, kept):
    files = collection([row(PATH), row(PATH + ".1")], counts={"collected": 2} if kept else None)
    files["manifest.jsonl"] = "".join(files["manifest.jsonl"].splitlines(True)[:kept])
    found = detect(make_tree(tmp_path, files))
    assert (paths_of(found), homes_of(found)) == ([PATH, PATH + ".1"], [("alice", "/home/alice")])
    assert said(found["problems"], "manifest.jsonl: it is cut short")


def test_a_manifest_saved_as_one_array(tmp_path):
    found = detect(
        make_tree(tmp_path, {**collection([row(PATH)]), "manifest.jsonl": json.dumps([row(PATH, user="x")])})
    )
    assert (files_of(found), found["problems"]) == ([("x", "claude-code", PATH)], [])


@pytest.mark.parametrize("is_array", [False, True])
def test_a_manifest_with_a_line_for_each_field(tmp_path, is_array):
    rows = [row(PATH, user="a.smith"), row("/home/alice/.claude/b", user="b.smith")]
    text = "\n".join(json.dumps(value, indent=2) for value in ([rows] if is_array else rows))
    found = detect(make_tree(tmp_path, {**collection(rows), "manifest.jsonl": text}))
    assert (sorted(user for user, _, _ in files_of(found)), found["problems"]) == (["a.smith", "b.smith"], [])


def test_a_row_cut_after_its_brace_costs_only_itself(tmp_path):
    rows = [row(PATH, user="a.smith")]
    found = detect(make_tree(tmp_path, {**collection(rows), "manifest.jsonl": "{\n" + json.dumps(rows[0])}))
    assert files_of(found) == [("a.smith", "claude-code", PATH)]
    assert found["problems"] == ["manifest.jsonl: line 1: damaged, not a JSON object"]


@pytest.mark.parametrize("kind", ["directory", "tar"])
@pytest.mark.parametrize("listed, stored", [("\u00eb", "e\u0308"), ("e\u0308", "\u00eb")])
def test_a_disk_that_respelled_the_accents_of_a_name(tmp_path, kind, listed, stored):
    files = collection([row(f"/home/alice/.claude/{listed}")], {f"fs/home/alice/.claude/{stored}": "kept"})
    read, evidence = contents(make(kind, tmp_path, files))
    assert (read, evidence.problem_lines(), evidence.notes) == ({f"/home/alice/.claude/{listed}": b"kept"}, [], [])


def test_a_file_that_a_sound_manifest_does_not_name_is_not_read(tmp_path):
    found = detect(make_tree(tmp_path, {**collection([row(PATH), row(PATH)]), "fs/home/alice/.claude/planted": "x"}))
    assert paths_of(found) == [PATH]
    assert said(found["notes"], "WARNING not in the manifest", "planted")


@pytest.mark.parametrize("kind", ["directory", "tar"])
def test_no_row_leads_out_of_the_collection(tmp_path, kind):
    outside = support.write(tmp_path / "outside", "private")
    places = [str(outside), "../outside", "fs/../../outside", "fs/link", "fs/up/outside", "fs/d", "collection.json"]
    places += ["fs\\..\\..\\outside", "fs/\0", "fs/\ud800", "fs/d/x/y"]
    rows = [row(f"/home/alice/.claude/{n}", archive_path=place) for n, place in enumerate(places)]
    stored = {"fs/link": Link(str(outside)), "fs/up": Link(str(tmp_path)), "fs/d/x": ""}
    found = detect(make(kind, tmp_path, collection(rows, stored)))
    assert found["files"] == []
    assert found["problems"] == [f"{r['path']}: missing from the collection" for r in rows]


def test_fs_without_a_manifest_is_a_loose_tree(tmp_path):
    found = detect(make_tree(tmp_path, {"fs" + PATH: "{}", "collector.log": "", "other/x": ""}))
    assert (found["kind"], files_of(found)) == ("loose", [("alice", "claude-code", PATH)])
    assert said(found["notes"], "no manifest.jsonl", "not read: other/")


def test_a_home_may_have_a_folder_called_fs(tmp_path):
    assert paths_of(detect(make_tree(tmp_path, {"fs/ext4.c": "", ".codex/a": ""}))) == [".codex/a"]


def test_a_manifest_without_fs_is_a_loose_tree(tmp_path):
    assert detect(make("tar", tmp_path, {**collection([]), HISTORY: "{}"}))["kind"] == "loose"


def test_the_collection_of_a_clean_host_still_names_it(tmp_path):
    found = detect(make("tar", tmp_path, collection([])))
    assert (found["kind"], found["host"], found["homes"]) == ("archive", "ws7", [])


def test_our_own_collection_gives_what_its_image_gives(tmp_path):
    image = make_tree(
        tmp_path / "image",
        {
            "etc/passwd": PASSWD,
            "etc/hostname": "ws7\n",
            "etc/timezone": "UTC\n",
            HISTORY: names_project("/srv/app"),
            "home/bob/.bashrc": "export CODEX_HOME=/data/codex\n",
            "data/codex/history.jsonl": "{}",
            "srv/app/.aider.input.history": "",
            "srv/app/.git/config": REMOTE,
            "var/lib/docker/volumes/stack_n8n_data/_data/config": "",
        },
    )
    assert support.run("collect", "-q", "--deep", "-r", image, "-o", tmp_path / "out").code == 0
    (packed,) = (tmp_path / "out").glob("*.tar.gz")

    def facts(path):
        read, evidence = contents(path)
        files = [(file.base[:3], file.agent, file.path, file.relative, file.mtime) for file in evidence.files]
        return read, files, evidence.host, evidence.zone.name, [project["remotes"] for project in evidence.projects]

    assert facts(packed) == facts(image)
    assert len(facts(packed)[0]) == 5
    assert detect(packed)["notes"][0].startswith("archive sha256 verified")
