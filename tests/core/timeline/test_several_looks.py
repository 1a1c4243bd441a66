"""Two looks at one host, an earlier output beside the evidence, a home that a Mac shows twice, and the manifest."""

import json
import shutil
import tarfile

import pytest

import support

KEPT, GONE = "11111111-0000-4000-8000-000000000001", "11111111-0000-4000-8000-000000000002"
DAYS = {KEPT: "2026-10-02", GONE: "2026-10-01"}
TYPED = {"display": "wipe it", "timestamp": 1790845201000, "project": "/srv/p", "sessionId": GONE}


def image(root, *sessions, history=False, host="web01", home="home/alice", day=None):
    support.write(root / "etc/hostname", host + "\n")
    for session in sessions:
        stamp, text = (
            f"{(session == KEPT and day) or DAYS[session]}T09:00:01.000Z",
            "wipe it" if session == GONE else "hi",
        )
        record = {
            "type": "user",
            "uuid": session,
            "sessionId": session,
            "timestamp": stamp,
            "message": {"content": text},
        }
        support.write_jsonl(root / home / f".claude/projects/-srv-p/{session}.jsonl", [record])
    if history:
        support.write_jsonl(root / home / ".claude/history.jsonl", [TYPED])
    return root


def collection(root, started):
    """The folder that a collection of `root` unpacks to."""
    assert support.run("collect", "-q", "-r", root, "-o", f"{root}-archive").code == 0
    folder = root.with_name(root.name + "-collected")
    with tarfile.open(str(next(root.with_name(root.name + "-archive").glob("*.tar.gz")))) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            support.write(folder / member.name, archive.extractfile(member).read())
    (summary,) = folder.rglob("collection.json")
    support.write(summary, json.dumps({**json.loads(summary.read_text(encoding="utf-8")), "started": started}))
    return summary.parent


def output(folder, *inputs):
    assert support.run("timeline", "--jobs", "1", *inputs, "-o", folder).code == 0
    return folder


def gone(*inputs):
    found = support.Timeline(*inputs)
    assert len({row["event_id"] for row in found.rows}) == len(found.rows)
    assert len(found.where("wipe it", turn_type="user")) == 1
    return found.pick("session_id", "target", action="session")


def test_a_transcript_that_goes_between_two_collections_is_a_deletion_with_its_window(tmp_path):
    first = collection(image(tmp_path / "a", KEPT, GONE), "2026-10-03T08:00:00Z")
    second = collection(image(tmp_path / "b", KEPT), "2026-10-10T08:00:00Z")
    assert gone(first, second) == gone(second, first) == [(GONE, "transcript_deleted")]
    assert support.Timeline(second, first).one("between 2026-10-03T08:00:00.000Z and 2026-10-10T08:00:00.000Z")
    saved = output(tmp_path / "both", first, second)
    assert gone(saved) == gone(saved, second) == gone(first, saved) == [(GONE, "transcript_deleted")]
    assert gone(output(tmp_path / "early", first), second) == [(GONE, "transcript_deleted")]


def test_a_transcript_that_only_the_later_collection_has_is_not_gone(tmp_path):
    first = collection(image(tmp_path / "a", KEPT, history=True), "2026-10-03T08:00:00Z")
    second = collection(image(tmp_path / "b", KEPT, GONE, history=True), "2026-10-10T08:00:00Z")
    assert gone(first) == [(GONE, "transcript_deleted")]
    assert gone(first, second) == gone(second, first) == []


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ({"history": True}, ["transcript_deleted"]),
        ({"day": "2026-10-09"}, ["transcript_deleted"]),
        ({"day": "2026-12-01"}, ["transcript_expired"]),
        ({"day": "2026-09-01"}, []),
        ({"host": "web02"}, []),
        ({"home": "home/bob"}, []),
    ],
)
def test_two_images(tmp_path, later, expected):
    found = gone(image(tmp_path / "a", KEPT, GONE), image(tmp_path / "b", KEPT, **later))
    assert [target for _, target in found] == expected


def test_two_hosts_with_no_name_are_not_one(tmp_path):
    assert gone(image(tmp_path / "a", KEPT, GONE, host=""), image(tmp_path / "b", KEPT, host="")) == []


def test_an_earlier_output_beside_the_evidence(tmp_path):
    without, whole = image(tmp_path / "a", KEPT, history=True), image(tmp_path / "b", KEPT, GONE, history=True)
    said_gone, said_there = output(tmp_path / "gone", without), output(tmp_path / "there", whole)
    assert gone(said_gone, without) == gone(said_there, without) == [(GONE, "transcript_deleted")]
    assert gone(said_gone, whole) == gone(whole, said_gone) == gone(said_gone, said_there) == []
    assert support.Timeline(said_there, whole).rows == support.Timeline(whole).rows


def test_a_home_that_a_mac_shows_twice_gives_each_row_once(tmp_path):
    root = image(tmp_path, KEPT, history=True, home="Users/alice")
    support.write(root / "Users/alice/.claude/settings.json", json.dumps({"statusLine": {"command": "date"}}))
    once = support.Timeline(root)
    shutil.copytree(str(root / "Users"), str(root / "System/Volumes/Data/Users"))
    twice = support.Timeline(root)
    assert once.where(action="hook") and len(twice.sources) == 2 * len(once.sources)
    assert twice.pick("event_id", "text") == once.pick("event_id", "text")


@pytest.mark.parametrize("edit", [lambda data: data.replace(b"wipe", b"keep"), lambda data: b""])
def test_a_file_that_fails_its_manifest_hash(tmp_path, edit):
    folder = collection(image(tmp_path / "a", KEPT, GONE), "2026-10-03T08:00:00Z")
    assert [session["integrity"]["manifest"] for session in support.Timeline(folder).sessions] == ["passed"] * 2
    assert support.Timeline(tmp_path / "a").session(GONE)["integrity"]["manifest"] == "not_possible"
    (path,) = folder.rglob(f"{GONE}.jsonl")
    path.write_bytes(edit(path.read_bytes()))
    for found in (support.Timeline(folder), support.Timeline(output(tmp_path / "out", folder))):
        assert found.one(target="hash_mismatch")["source_file"].endswith(path.name)
        verdicts = {session["session_id"]: session["integrity"]["manifest"] for session in found.sessions}
        assert verdicts == {KEPT: "passed", **({GONE: "failed"} if path.stat().st_size else {})}
