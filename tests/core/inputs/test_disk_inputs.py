"""Disks as inputs of each command, and disks inside folders, archives and other disks."""

import json
import shutil
import zipfile

import disk_kit as kit
import pytest
from disk_kit import LINUX, said
from doubleagent.core.disk import guest_names
from doubleagent.core.disk.mounts import Mounted
from hive_kit import hive
from input_kit import make_tree, names_project

import crowded
import support

pytestmark = pytest.mark.posix("runs the programs that make images")
WSL = "Users/alice/AppData/Local/Packages/CanonicalGroupLimited.Ubuntu_79rhkp1fndgsc/LocalState/ext4.vhdx"
WHO = ("host", "guest", "user", "text")


@pytest.fixture
def linux(tmp_path):
    return kit.ext(tmp_path / "made/linux", {**LINUX, **said("home/bob", "inside")})


@pytest.fixture
def laptop(tmp_path, linux):
    """An E01 of Windows, with a WSL distribution."""
    wsl = kit.converted(linux, tmp_path / "made/wsl", "vhdx", "-o", "block_size=1M").read_bytes()
    volume = kit.ntfs(tmp_path / "made/c", {WSL: wsl, **said("Users/alice", "outside")}, 20)
    return kit.acquired(kit.partitioned(tmp_path / "made/raw", [volume.read_bytes()], "dos"), tmp_path / "case/laptop")


def rows(*argv, fields=WHO):
    timeline = support.Timeline(*argv)
    assert timeline.problems == []
    return sorted(timeline.pick(*fields, turn_type="user"))


def detect(*argv):
    return json.loads(support.run("detect", "--json", *argv).out)


def zipped(folder, path):
    with zipfile.ZipFile(str(path), "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir(), reverse=True):
            archive.write(str(file), f"case/{file.name}")
    return path


def collected(tmp_path, *argv):
    out = tmp_path / "collected"
    shutil.rmtree(str(out), ignore_errors=True)
    result = support.run("collect", "-q", *argv, "-o", out)
    assert result.code == 0, result.err
    return next(out.glob("*.tar.gz"))


def test_a_disk_gives_the_rows_of_its_tree_and_is_left_as_it_was(tmp_path, linux, temp_root):
    before = linux.read_bytes()
    assert support.Timeline(linux).rows == support.Timeline(f"{linux}.tree").rows != []
    assert support.run("report", linux, "-o", tmp_path / "report").code == 0
    assert rows(collected(tmp_path, "-r", linux)) == [("build-7", "", "bob", "inside")]
    assert linux.read_bytes() == before and list(temp_root.iterdir()) == []


def test_wsl_in_an_e01_is_a_guest_in_the_image_and_in_its_collection(tmp_path, laptop):
    fields = (*WHO, "source_file", "event_id")
    found = rows(laptop, "--host", "pc", fields=fields)
    assert [row[:5] for row in found] == [
        ("pc", "", "alice", "outside", "/Users/alice/.claude/history.jsonl"),
        ("pc", "wsl:Ubuntu", "bob", "inside", f"/{WSL}!/home/bob/.claude/history.jsonl"),
    ]
    assert rows(collected(tmp_path, "--deep", "--host", "pc", "-r", laptop), fields=fields) == found


def test_a_deep_collection_of_wsl_layers_and_volumes_gives_the_timeline_of_its_image(tmp_path):
    docker = kit.ext(tmp_path / "docker", {**LINUX, **crowded.containers(), **crowded.volumes()}, mebibytes=4)
    distribution = kit.converted(docker, tmp_path / "wsl", "vhdx", "-o", "block_size=1M").read_bytes()
    image = crowded.build(tmp_path)
    shutil.rmtree(str(image / crowded.ANN / "Local/wsl"))
    support.write(image / WSL, distribution)
    want, got = (support.Timeline(one) for one in (image, collected(tmp_path, "--deep", "-r", image)))
    assert got.rows == want.rows
    places = {(row["guest"].partition(":")[0], "/_data/" in row["source_file"]) for row in want.rows}
    assert places == {("wsl", False), ("wsl", True), ("container", False), ("", True)}
    assert "wsl:Ubuntu: files in /var/lib/docker/volumes/bare/_data" in got.out
    left, not_collected = (
        [(gap["kind"], gap["path"], gap["size"]) for gap in one.inventory["inputs"][0]["gaps"]] for one in (want, got)
    )
    assert not_collected == left and ("volume", f"/{WSL}!/{crowded.DOCKER}/volumes/pg/_data", 3) in left


def test_no_guests_leaves_a_guest_as_a_gap_but_reads_the_hosts_disk(tmp_path, laptop):
    found = detect("--no-guests", laptop.parent)
    assert [home["user"] for home in found["homes"]] == ["alice"]
    assert [(gap["kind"], gap["path"]) for gap in found["gaps"]] == [("disk", f"/laptop.E01!/{WSL}")]
    found = detect(collected(tmp_path, "--deep", "--no-guests", "-r", laptop))
    assert [(gap["kind"], gap["path"]) for gap in found["gaps"]] == [("disk", f"/{WSL}")]


@pytest.mark.parametrize("form", ["E01", "vmdk", "raw", "child", "unnamed"])
def test_an_image_of_several_files_is_read_once_in_a_folder_or_a_zip(tmp_path, linux, form):
    case = make_tree(tmp_path / "case", {"notes.txt": "seized on Monday"})
    if form == "E01":
        kit.acquired(linux, case / "d", "-c", "none", "-S", "1MiB")
    elif form == "vmdk":
        kit.converted(linux, case / "d.vmdk", "vmdk", "-o", "subformat=twoGbMaxExtentSparse")
    elif form == "raw":
        make_tree(case, {"d.001": linux.read_bytes()[:8192], "d.002": linux.read_bytes()[8192:]})
    elif form == "child":
        parent = kit.converted(linux, case / "base.qcow2", "qcow2")
        kit.run("qemu-img", "create", "-f", "qcow2", "-b", parent, "-F", "qcow2", case / "top.qcow2")
    else:
        kit.converted(linux, case / "exhibit-7.bin", "qcow2")
    for evidence in (case, zipped(case, tmp_path / "case.zip")):
        assert rows(evidence) == [("build-7", "", "bob", "inside")]
        found = detect(evidence)
        assert (found["host"], len(found["homes"]), found["gaps"]) == ("build-7", 1, [])


def test_kapes_vhdx_in_a_zip(tmp_path):
    volume = kit.ntfs(tmp_path / "c", said("C/Users/alice", "one"))
    kit.converted(kit.partitioned(tmp_path / "raw", [volume.read_bytes()], "dos"), tmp_path / "case/kape.vhdx", "vhdx")
    ((guest, user, source),) = rows(
        zipped(tmp_path / "case", tmp_path / "k.zip"), fields=("guest", "user", "source_file")
    )
    assert (guest, user) == ("", "alice") and source.startswith("/case/kape.vhdx!/C:")


def test_many_hosts_images_stay_apart(tmp_path):
    for name in ("a", "b"):
        volume = kit.ext(tmp_path / name, {"etc/hostname": name, **said("home/bob", "same")})
        kit.converted(volume, tmp_path / f"case/{name}.qcow2", "qcow2")
    for evidence in (tmp_path / "case", zipped(tmp_path / "case", tmp_path / "case.zip")):
        assert rows(evidence) == [("a", "", "bob", "same"), ("b", "", "bob", "same")]


def test_nesting_ends_in_a_gap(tmp_path):
    inner = b""
    for level in range(5, -1, -1):
        volume = kit.ext(tmp_path / f"v{level}", {**said("home/bob", str(level)), f"srv/v{level + 1}.qcow2": inner})
        inner = kit.converted(volume, tmp_path / "d", "qcow2", "-c", "-o", "cluster_size=4096").read_bytes()
    for evidence in (tmp_path / "d", collected(tmp_path, "--deep", "-r", tmp_path / "d")):
        assert rows(evidence, fields=("text", "guest")) == [("0", ""), *((str(n), f"vm:v{n}") for n in range(1, 5))]
        (gap,) = detect(evidence)["gaps"]
        assert gap["path"].endswith("v4.qcow2!/srv/v5.qcow2") and "limit" in gap["why"]


@pytest.mark.parametrize(
    "path, name",
    [
        ("/Users/a/AppData/Local/Docker/wsl/disk/docker_data.vhdx", "vm:docker-desktop"),
        ("/Users/a/AppData/Local/Docker/wsl/data/ext4.vhdx", "vm:docker-desktop"),
        ("/Users/a/Library/Containers/com.docker.docker/Data/vms/0/data/Docker.raw", "vm:docker-desktop"),
        ("/Users/a/.lima/default/diffdisk", "vm:lima-default"),
        ("/Users/a/.lima/default/disk", "vm:lima-default"),
        ("/Users/a/.colima/_lima/colima/diffdisk", "vm:colima"),
        (
            "/Users/a/.local/share/containers/podman/machine/applehv/podman-machine-default-arm64.raw",
            "vm:podman-machine-default",
        ),
        ("/wsl/Debian/ext4.vhdx", "wsl:Debian"),
    ],
)
def test_a_guests_disk_is_read_where_its_program_keeps_it(tmp_path, linux, path, name):
    host = make_tree(tmp_path / "host", {path[1:]: linux.read_bytes(), "Users/a/notes.txt": ""})
    for evidence in (host, collected(tmp_path, "--deep", "-r", host)):
        assert rows(evidence, fields=WHO[1:]) == [(name, "bob", "inside")]


def test_the_registry_names_a_distribution():
    names = {"C:/Users/a/AppData/Local/wsl/{1f}": "Ubuntu-24.04", "D:/work": "Work"}
    assert guest_names.of_any("/users/a/AppData/Local/wsl/{1F}/ext4.vhdx", names) == "wsl:Ubuntu-24.04"
    assert guest_names.of_any("/D/work/ext4.vhdx", names) == "wsl:Work"
    assert guest_names.of_any("/D/work/other.qcow2", names) == "vm:other"


def test_an_unreadable_disk_is_never_a_clean_host(tmp_path):
    image = support.write(tmp_path / "case/d.img", b"\xebX\x90-FVE-FS-".ljust(510, b"\0") + b"\x55\xaa" + bytes(4096))
    for evidence in (image, image.parent):
        out = support.run("detect", evidence).out
        assert "BitLocker" in out and "no agent artifacts found" not in out
    result = support.run("collect", "-r", image, "-o", tmp_path / "out")
    assert result.code == 2 and "BitLocker" in result.err
    assert "BitLocker" in support.Timeline("--carve", image).out


def test_a_lost_chunk_costs_only_its_lines(tmp_path):
    prompts = [f"prompt {number:05}" for number in range(3000)]
    volume = kit.ext(tmp_path / "v", said("home/bob", *prompts))
    image = kit.acquired(volume, tmp_path / "d", "-c", "none")
    kit.patch(image, image.read_bytes().index(b"prompt 01500"), b"forged")
    timeline = support.Timeline(image)
    texts = {text for (text,) in timeline.pick("text", turn_type="user")}
    assert {prompts[0], prompts[-1]} < texts < set(prompts) and len(texts) > 2500
    assert any(
        "history.jsonl: 32,768 bytes could not be read" in line and "checksum" in line for line in timeline.problems
    )


def test_carving_looks_into_the_container(tmp_path):
    record = {"parentUuid": None, "isSidechain": False, "type": "user", "uuid": "u1", "sessionId": "s1"}
    record.update(timestamp="2026-09-01T10:00:00Z", message={"role": "user", "content": "deleted"})
    raw = kit.blank(tmp_path / "raw", 8 * kit.MIB)
    kit.patch(raw, 5 * kit.MIB - 3, json.dumps(record, separators=(",", ":")).encode() + b"\n")
    for image in (raw, kit.acquired(raw, tmp_path / "d"), kit.converted(raw, tmp_path / "q", "qcow2", "-c")):
        found = rows("--carve", image, fields=("text", "recovered", "source_ref"))
        assert found == [("deleted", "carved", f"offset {5 * kit.MIB - 3}")]
    kit.patch(tmp_path / "d.E01", (tmp_path / "d.E01").read_bytes().index(b"sectors\0") + 80, b"forged")
    timeline = support.Timeline("--carve", tmp_path / "d.E01")
    assert timeline.one("deleted") and "32,768 bytes could not be read" in timeline.problems[0]


def test_only_what_a_parser_asks_for_is_taken_out_of_a_disk(tmp_path, monkeypatch):
    line = {
        "display": "[Pasted text #1]",
        "timestamp": 1790000000000,
        "pastedContents": {"1": {"id": 1, "type": "text", "contentHash": "ab"}},
    }
    files = {"history.jsonl": json.dumps(line) + "\n", "paste-cache/ab.txt": "asked for", "paste-cache/cd.txt": "not"}
    inner = kit.ext(tmp_path / "v", {f"home/bob/.claude/{name}": text for name, text in files.items()})
    image = kit.ext(
        tmp_path / "d", {**LINUX, "srv/vm.qcow2": kit.converted(inner, tmp_path / "q", "qcow2").read_bytes()}
    )
    assert "asked for" in rows(image, "--jobs", "2")[0][-1]
    taken, real_file = set(), Mounted.real_file
    monkeypatch.setattr(Mounted, "real_file", lambda *given: taken.add(given[1].split("/")[-1]) or real_file(*given))
    assert "asked for" in rows(image)[0][-1]
    assert taken == {"history.jsonl", "ab.txt"}


def test_a_volume_without_a_place_is_collected_or_named(tmp_path, linux):
    data = kit.ext(tmp_path / "data", said("home/carol", "elsewhere")).read_bytes()
    boot = kit.ext(tmp_path / "boot", {"vmlinuz-6.1": "", "grub/grub.cfg": ""}).read_bytes()
    image = kit.partitioned(tmp_path / "d", [linux.read_bytes(), data, boot])
    assert [gap["path"] for gap in detect(collected(tmp_path, "-r", image))["gaps"]] == ["/[p2]"]
    assert rows(collected(tmp_path, "--deep", "-r", image), fields=("text",)) == [("elsewhere",), ("inside",)]


def test_a_project_in_a_disk_is_named_by_its_own_path(tmp_path):
    image = kit.ext(tmp_path / "d", {**LINUX, "srv/app/CLAUDE.md": "rules"})
    assert [one["path"] for one in detect(collected(tmp_path, "-r", image, "-p", "/srv/app"))["projects"]] == [
        "/srv/app"
    ]


@pytest.mark.parametrize("name", ["d.dd", "d.002", "memory.raw"])
def test_what_is_only_named_as_a_disk_is_a_gap(tmp_path, name):
    case = make_tree(tmp_path / "case", {name: b"unknown " * 10_000})
    for evidence in (case, zipped(case, tmp_path / "case.zip")):
        assert [(gap["kind"], gap["size"]) for gap in detect(evidence)["gaps"]] == [("disk_damaged", 80_000)]


@pytest.mark.parametrize("start, kinds", [(b"QED\0", ["disk_format"]), (bytes(4086) + b"SWAPSPACE2", [])])
def test_a_vague_name_inside_a_system_is_judged_by_the_readers_marks(tmp_path, start, kinds):
    host = make_tree(tmp_path / "host", {**LINUX, "srv/x.img": start.ljust(80_000, b"\0")})
    assert [gap["kind"] for gap in detect(host)["gaps"]] == kinds


def test_collect_takes_the_system_drive_of_kapes_vhdx_and_names_the_others(tmp_path):
    archive = collected(tmp_path, "-r", kit.ntfs(tmp_path / "d", {**said("C/Users/alice", "one"), "D/app/x": ""}))
    assert rows(archive, fields=("user", "text")) == [("alice", "one")]
    assert [gap["path"] for gap in detect(archive)["gaps"]] == ["D:"]


def test_the_registry_gives_a_volume_its_letter(tmp_path):
    signature = b"\x11\x22\x33\x44"
    system = hive({"MountedDevices": {"\\DosDevices\\E:": signature + (6 * kit.MIB).to_bytes(8, "little")}})
    files = {"Windows/System32/config/SYSTEM": system, "Users/alice/.claude/history.jsonl": names_project("E:\\app")}
    volumes = [kit.ntfs(tmp_path / "c", files), kit.ntfs(tmp_path / "e", {"app/CLAUDE.md": "rules"})]
    image = kit.partitioned(tmp_path / "d", [volume.read_bytes() for volume in volumes], "dos")
    kit.patch(image, 440, signature)
    for evidence in (image, collected(tmp_path, "-r", image)):
        assert [(one["path"], one["users"]) for one in detect(evidence)["projects"]] == [("/E/app", ["alice"])]
