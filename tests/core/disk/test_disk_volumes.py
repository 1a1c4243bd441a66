"""Partition tables and LVM: every volume is read or named, and several make one host."""

import struct

import disk_kit as kit
import pytest
from disk_kit import LINUX, MIB, said
from input_kit import FOLDER

import support

pytestmark = pytest.mark.posix("runs fdisk and mkfs")
HOME_ID = "0b5c3f1e-7a42-4d0b-9c55-3e1d2f6a8b90"


@pytest.fixture
def ext(tmp_path):
    def make(files, *options):
        return kit.ext(tmp_path / f"volume{len(list(tmp_path.iterdir()))}", files, *options).read_bytes()

    return make


def read(path):
    """Who said what and where, and the gaps."""
    timeline = support.Timeline(path)
    assert timeline.problems == []
    rows = sorted(timeline.pick("user", "text", "source_file", turn_type="user"))
    gaps = [(gap["kind"], gap["path"], gap["why"]) for gap in timeline.inventory["inputs"][0]["gaps"]]
    return [(user, text, source.rpartition("/.claude")[0]) for user, text, source in rows], gaps


@pytest.mark.parametrize("sector", [512, 4096])
@pytest.mark.parametrize("label, last", [("gpt", "p3"), ("dos", "p6")])
def test_each_partition_is_read(tmp_path, ext, label, last, sector):
    volumes = [ext({**LINUX, **said("home/alice", "one")}), bytes(MIB), ext(said("home/bob", "two"))]
    image = kit.partitioned(tmp_path / "d", volumes, label, sector)
    assert read(image) == ([("alice", "one", "/home/alice"), ("bob", "two", f"/[{last}]/home/bob")], [])


@pytest.mark.parametrize(
    "device",
    [
        f"UUID={HOME_ID}",
        f'UUID="{HOME_ID.upper()}"',
        "LABEL=my\\040homes",
        f"/dev/disk/by-uuid/{HOME_ID}",
        "/dev/nvme0n1p1",
    ],
)
def test_fstab_says_where_a_volume_belongs(tmp_path, ext, device):
    home = ext(said("alice", "one"), "-U", HOME_ID, "-L", "my homes")
    root = ext(
        {**LINUX, "etc/fstab": f"# made up\r\n{device}\t/home/ ext4 defaults 0 2\r\n", **said("home/bob", "hidden")}
    )
    rows = [("alice", "one", "/home/alice"), ("bob", "hidden", "/[under p1]/home/bob")]
    assert read(kit.partitioned(tmp_path / "d", [home, root])) == (rows, [])


def test_without_fstab_a_volume_goes_where_it_was_last_mounted(tmp_path, ext):
    volumes = [ext({**LINUX, "home": FOLDER}), ext(said("alice", "one"), "-M", "/home")]
    assert read(kit.partitioned(tmp_path / "d", volumes)) == ([("alice", "one", "/home/alice")], [])


def test_a_volume_of_another_disk_is_a_gap_and_lends_its_place_to_none(tmp_path, ext):
    fstab = "/dev/sda1 / ext4 rw\n/dev/sdb2 /home ext4 rw\nUUID=1 /boot ext4 rw\ntmpfs /tmp tmpfs rw\n"
    image = kit.partitioned(tmp_path / "d", [ext({**LINUX, "etc/fstab": fstab}), ext(said("home/bob", "two"))])
    rows, ((kind, path, why),) = read(image)
    assert rows == [("bob", "two", "/[p2]/home/bob")]
    assert (kind, path) == ("missing_volume", "d!/home") and "/dev/sdb2" in why


@pytest.mark.parametrize("start, length", [(512, 512), (1024, 128), (0, 34 * 512)])
def test_a_damaged_gpt_gives_way_to_its_copy(tmp_path, ext, start, length):
    image = kit.partitioned(tmp_path / "d", [ext(said("home/alice", "one"))])
    kit.patch(image, start, bytes(length))
    assert read(image) == ([("alice", "one", "/home/alice")], [])


def test_logical_partitions_in_a_circle(tmp_path, ext):
    image = kit.partitioned(tmp_path / "d", [bytes(MIB), ext(said("home/alice", "one")), bytes(MIB)], "dos")
    kit.patch(image, 2 * MIB + 462 + 8, struct.pack("<II", 0, 2048))
    rows, gaps = read(image)
    assert rows == [("alice", "one", "/home/alice")]
    assert [(kind, "circle" in why) for kind, _, why in gaps] == [("disk_damaged", True)]


def test_a_deleted_partition_and_a_cut_disk_are_gaps(tmp_path, ext):
    image = kit.partitioned(tmp_path / "d", [ext(said("home/bob", "two")), ext(said("home/alice", "one"))])
    kit.run("sfdisk", "--delete", image, 1)
    image.write_bytes(image.read_bytes()[: 5 * MIB])
    rows, gaps = read(image)
    assert rows == [("alice", "one", "/home/alice")]
    assert [gap[:2] for gap in gaps] == [("missing_segment", "d!/p2"), ("disk_volume", "d!/unpartitioned")]


@pytest.mark.parametrize(
    "name, command, mebibytes",
    [
        ("XFS", "mkfs.xfs -q", 300),
        ("Btrfs", "mkfs.btrfs -q", 120),
        ("LUKS", "cryptsetup luksFormat -q --disable-locks --pbkdf pbkdf2 --pbkdf-force-iterations 1000 -d -", 20),
    ],
)
def test_a_real_volume_of_another_kind_is_named(tmp_path, name, command, mebibytes):
    kit.run(*command.split(), kit.blank(tmp_path / "d", mebibytes * MIB), text="made-up")
    rows, ((_, path, why),) = read(tmp_path / "d")
    assert (rows, path) == ([], "d") and name in why


@pytest.mark.parametrize(
    "start, kind, named",
    [
        (b"\xebX\x90-FVE-FS-", "disk_encrypted", "BitLocker"),
        (bytes(32) + b"NXSB", "disk_volume", "APFS"),
        (bytes(82) + b"FAT32   ", "disk_volume", "FAT"),
        (bytes(MIB // 2) + b"what a wiped start left", "disk_volume", "unknown"),
        (b"\xebR\x90NTFS    ", "disk_damaged", "NTFS"),
    ],
    ids=["BitLocker", "APFS", "FAT", "wiped", "NTFS"],
)
def test_only_volumes_that_may_hold_evidence_are_gaps(tmp_path, ext, start, kind, named):
    routine = [bytes(82) + b"FAT32   ", bytes(4086) + b"SWAPSPACE2", b""]
    volumes = [data.ljust(MIB, b"\0") for data in (*routine, start)] + [ext(said("home/alice", "one"))]
    rows, (gap,) = read(kit.partitioned(tmp_path / "d", volumes, kinds=["uefi"]))
    assert rows == [("alice", "one", "/home/alice")]
    assert gap[:2] == (kind, "d!/p4") and named in gap[2]


def test_shadow_copies_are_a_gap(tmp_path):
    mark = "{3808876b-c176-4e48-b7ae-04046e6cc752}"
    files = {f"System Volume Information/{name}": "x" for name in (mark, f"{{{HOME_ID}}}{mark}")}
    rows, (gap,) = read(kit.ntfs(tmp_path / "d", {**files, **said("Users/alice", "one")}))
    assert rows == [("alice", "one", "/Users/alice")]
    assert gap[0] == "disk_snapshots" and "shadow copies (1)" in gap[2]


@pytest.mark.parametrize("device", ["/dev/mapper/data--vg-home", "/dev/data-vg/home"])
def test_lvm_volumes_in_pieces_and_in_stripes(tmp_path, ext, device):
    root, home = ext({**LINUX, "etc/fstab": f"{device} /home ext4 rw\n"}), ext(said("alice", "one " * 50_000 + "end"))
    stripes = [b"".join(home[at : at + 65536] for at in range(first, 2 * MIB, 131072)) for first in (0, 65536)]
    volumes = {
        "root": [kit.linear(1, 1, (0, 0)), kit.linear(0, 1, (1, 1))],
        "home": [kit.linear(0, 2, (0, 1), (1, 0))],
        "pool": ['start_extent = 0\nextent_count = 1\ntype = "thin"'],
        "far": [kit.linear(0, 1, (2, 0))],
    }
    held = [root[MIB:] + stripes[0], stripes[1] + root[:MIB]]
    image = kit.partitioned(tmp_path / "d", [kit.physical_volume(n, volumes, data, 3) for n, data in enumerate(held)])
    rows, gaps = read(image)
    assert rows == [("alice", "one " * 50_000 + "end", "/home/alice")]
    assert {path for _, path, _ in gaps} == {"d!/data-vg-far", "d!/data-vg-pool"}
    assert "not on this disk" in gaps[0][2] and "thin" in gaps[-1][2]


def test_lvm_metadata_that_fails_its_checksum(tmp_path, ext):
    image = support.write(tmp_path / "d", kit.physical_volume(0, {"root": [kit.linear(0, 2, (0, 0))]}, ext(LINUX)))
    assert read(image) == ([], [])
    kit.patch(image, 4700, b"x")
    assert read(image)[1] == [
        ("disk_damaged", "d", "its LVM metadata cannot be read: it is missing or fails its checksum")
    ]
