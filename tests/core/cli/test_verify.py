import hashlib
import io
import json
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

import support
from collecting import collect, image

FOLDER = "/home/a/.claude/"
ONE, TWO = (hashlib.sha256(data).hexdigest() for data in (b"one", b"two"))


@pytest.fixture
def done(tmp_path):
    files = {"one": "one", "two": "two", "noise": os.urandom(300000)}
    if not support.WINDOWS:
        files["link"] = "-> one"
    return collect(image(tmp_path / "image", {FOLDER[1:] + name: content for name, content in files.items()}), "-k")


def faults(path):
    """Each fault's kind and subject."""
    result = support.run("verify", path)
    lines = [line for line in result.out.splitlines() if not line.startswith(("note", "archive sha256 verified"))]
    assert (result.code, lines[-1].split(":")[0]) == ((1, "FAILED") if lines[:-1] else (0, "OK")), result
    return [tuple(line.split(": ")[:2]) for line in lines[:-1]]


def pack(path, members):
    """Members are pairs of a name and bytes, or of a name and (type, link text)."""
    with tarfile.open(str(path), "w:gz") as tar:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (member.type, member.linkname), content = content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path


def test_an_intact_collection(done, tmp_path, temp_root):
    before = os.listdir(str(temp_root))
    assert faults(done.archive) == faults(done.stem) == []
    assert "archive sha256 verified" in support.run("verify", done.archive).out
    assert os.listdir(str(temp_root)) == before
    repacked = shutil.make_archive(str(tmp_path / "x"), "zip", str(done.archive.parent), Path(done.stem).name)
    assert faults(repacked) == []
    assert "no .sha256" in support.run("verify", repacked).out


def test_each_changed_missing_or_extra_file_is_named(done, tmp_path):
    folder = Path(done.stem, "fs" + FOLDER)
    (folder / "two").unlink()
    image(folder, {"one": "eno", "three": "", "../../../../note.txt": ""})
    wanted = [
        ("changed", FOLDER + "one"),
        ("missing", FOLDER + "two"),
        ("extra", f"fs{FOLDER}three"),
        ("extra", "note.txt"),
    ]
    assert faults(done.stem) == faults(shutil.make_archive(str(tmp_path / "x"), "gztar", done.stem)) == wanted


@pytest.mark.posix("a symbolic link on disk")
def test_a_link_to_the_right_bytes_is_not_the_file(done, tmp_path):
    stored = Path(done.stem, "fs" + FOLDER, "one")
    stored.rename(tmp_path / "one")
    stored.symlink_to(tmp_path / "one")
    assert faults(done.stem) == [("changed", FOLDER + "one")]


def test_a_file_changed_together_with_its_row(done):
    manifest = done.members["manifest.jsonl"].replace(ONE.encode(), TWO.encode())
    pack(done.archive, {**done.members, "manifest.jsonl": manifest, f"fs{FOLDER}one": b"two"}.items())
    assert faults(done.archive) == [
        ("WARNING archive sha256 mismatch", *faults(done.archive)[0][1:]),
        ("changed", FOLDER + "one"),
    ]


def test_a_file_removed_together_with_its_row(done, tmp_path):
    rows = b"".join(row for row in done.members["manifest.jsonl"].splitlines(True) if ONE.encode() not in row)
    members = {**done.members, "manifest.jsonl": rows}
    del members[f"fs{FOLDER}one"]
    found = faults(pack(tmp_path / "x.tgz", members.items()))
    assert found == [("changed", "manifest.jsonl lists 2 files, but collection.json counts 3")]


@pytest.mark.parametrize(
    "member, fault",
    [((f"fs{FOLDER}one", b"later"), "changed"), (("../x", b""), "extra"), (("manifest.jsonl", b""), "changed")],
)
def test_a_member_added_at_the_end(done, tmp_path, member, fault):
    assert faults(pack(tmp_path / "x.tgz", [*done.members.items(), member])) == [(fault, member[0])]


def test_a_cut_archive_is_compared_with_the_manifest_beside_it(done):
    os.truncate(str(done.archive), 100000)
    assert {("unreadable", FOLDER + "noise"), ("missing", FOLDER + "one"), ("missing", FOLDER + "two")} < set(
        faults(done.archive)
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_sidecar_and_manifest_saved_again_on_windows(done, encoding):
    for path in map(Path, (done.stem + ".tar.gz.sha256", done.stem + ".manifest.jsonl", done.stem + "/manifest.jsonl")):
        text = path.read_text().replace("\n", "\r\n")
        path.write_bytes((text.upper() if path.suffix == ".sha256" else text).encode(encoding))
    assert faults(done.archive) == faults(done.stem) == []


def test_a_damaged_row_fails_the_check(done):
    with open(done.stem + "/manifest.jsonl", "ab") as file:
        file.write(b'{"user":"a","pa')
    assert faults(done.stem) == [("damaged", "manifest.jsonl")]


def manifest_of(*rows):
    return "".join(json.dumps({"type": "file", "status": "collected", **row}) + "\n" for row in rows).encode()


def test_a_tar_from_a_shell_collector(tmp_path):
    rows = [{"path": f"/mnt/{name}", "archive_path": f"fs/{name}", "sha256": ONE} for name in ("one", "same")]
    rows.append(
        {"path": "/mnt/link", "archive_path": "fs/link", "type": "symlink", "status": "symlink", "target": "one"}
    )
    members = [("./manifest.jsonl", manifest_of(*rows)), ("./fs", (tarfile.DIRTYPE, "")), ("./fs/one", b"one")]
    members += [("./fs/._one", b"\0\5\x16\7"), ("./fs/same", (tarfile.LNKTYPE, "./fs/one"))]
    assert faults(pack(tmp_path / "a.tgz", [*members, ("./fs/link", (tarfile.SYMTYPE, "one"))])) == []
    assert faults(pack(tmp_path / "b.tgz", [*members, ("./fs/link", (tarfile.SYMTYPE, "x"))])) == [
        ("changed", "fs/link")
    ]


def test_a_zip_from_windows(tmp_path):
    rows = [{"path": "C:\\a", "archive_path": "fs\\C\\a", "sha256": ONE.upper()}, {"path": "C:\\b", "sha256": ""}]
    with zipfile.ZipFile(str(tmp_path / "a.zip"), "w") as archive:
        for name, data in (("manifest.jsonl", manifest_of(*rows)), ("fs\\C\\a", b"one"), ("fs\\C\\b", b"")):
            archive.writestr(name, data)
    assert faults(tmp_path / "a.zip") == [("unchecked", "C:\\b")]


def test_a_lost_manifest_fails(tmp_path):
    assert faults(image(tmp_path, {"fs/a": ""})) == [("missing", "manifest.jsonl")]


@pytest.mark.parametrize(
    "name, why", [("gone", "no such file"), ("folder", "not a collection"), ("folder/a", "not a tar")]
)
def test_what_is_no_collection_is_an_error(tmp_path, name, why):
    result = support.run("verify", image(tmp_path, {"folder/a": "text"}) / name)
    assert (result.code, result.out) == (2, "") and why in result.err
