"""Each container gives back the bytes that went in, and names what it has lost."""

import zlib

import disk_kit as kit
import pytest
from disk_kit import MIB

import support

real_tools = pytest.mark.posix("runs qemu-img or ewfacquire")
DATA = kit.patchy(4 * MIB)
A, B, C = (letter * 512 for letter in (b"a", b"b", b"c"))
ONE, TWO = b"1" * 16, b"2" * 16


@pytest.fixture
def raw(tmp_path):
    return support.write(tmp_path / "source", DATA)


def gaps(path):
    with kit.opened(path) as found:
        return [(gap.kind, gap.why) for gap in found.gaps("image")]


def readable(path, step=32 << 10):
    """The offsets at which the content can be read. None may be wrong."""
    offsets = []
    with kit.opened(path) as found:
        for offset in range(0, len(DATA), step):
            try:
                assert found.container.medium.read(offset, step) == DATA[offset : offset + step]
                offsets.append(offset)
            except OSError:
                pass
    return offsets


@real_tools
@pytest.mark.parametrize(
    "options",
    [
        "qcow2",
        "qcow2 -o compat=0.10,cluster_size=512",
        "qcow2 -c",
        "qcow2 -c -o compression_type=zstd",
        "qcow2 -c -o cluster_size=2M",
        "qcow2 -o extended_l2=on",
        "vpc -o force_size=on",
        "vpc -o force_size=on,subformat=fixed",
        "vhdx -o block_size=1M",
        "vhdx -o subformat=fixed",
        "vmdk",
        "vmdk -o subformat=streamOptimized",
        "vmdk -o subformat=monolithicFlat",
        "vmdk -o subformat=twoGbMaxExtentSparse",
        "vmdk -o subformat=twoGbMaxExtentFlat",
    ],
)
def test_what_qemu_wrote_is_read_back_under_any_name(raw, tmp_path, options):
    image = kit.converted(raw, tmp_path / "disk.vmdk", *options.split())
    image.rename(tmp_path / "exhibit 7")
    assert kit.content(tmp_path / "exhibit 7") == DATA


@real_tools
@pytest.mark.parametrize("kind, options", [("vhdx", "block_size=1M"), ("vmdk", "subformat=twoGbMaxExtentSparse")])
def test_bytes_past_the_first_bitmap_or_extent(tmp_path, kind, options):
    image = tmp_path / "large"
    kit.run("qemu-img", "create", "-f", kind, "-o", options, image, "6G")
    kit.run("qemu-io", "-f", kind, "-c", "write -P 0x61 5G 512", image)
    with kit.opened(image) as found:
        assert found.container.medium.read((5 << 30) - 512, 1536) == bytes(512) + A + bytes(512)


@real_tools
@pytest.mark.parametrize(
    "options", ["-c best", "-c none -S 1MiB", "-f encase5", "-f ftk", "-f smart", "-f linen6 -b 16", "-P 4096"]
)
def test_what_ewfacquire_wrote_is_read_back(raw, tmp_path, options):
    assert kit.content(kit.acquired(raw, tmp_path / "disk", *options.split())) == DATA


@real_tools
@pytest.mark.parametrize("compression", ["none", "fast"])
def test_a_chunk_that_fails_its_checksum_costs_only_itself(raw, tmp_path, compression):
    image = kit.acquired(raw, tmp_path / "disk", "-c", compression)
    kit.patch(image, image.read_bytes().index(DATA[40_000:40_032]), b"changed")
    assert set(range(0, len(DATA), 32 << 10)) - set(readable(image)) == {32 << 10}


@real_tools
@pytest.mark.parametrize("offset", [76, 76 + 24])
def test_a_damaged_table_gives_way_to_its_copy(raw, tmp_path, offset):
    image = kit.acquired(raw, tmp_path / "disk")
    kit.patch(image, image.read_bytes().index(b"table" + bytes(11)) + offset, b"\xff")
    assert kit.content(image) == DATA


@real_tools
@pytest.mark.parametrize("number", [1, 2, 5])
def test_a_missing_segment_is_named_and_the_others_are_read(raw, tmp_path, number):
    kit.acquired(raw, tmp_path / "disk", "-c", "none", "-S", "1MiB")
    (tmp_path / f"disk.E0{number}").unlink()
    assert gaps(tmp_path / "disk.E03") == [("missing_segment", f"segment {number} (disk.E0{number}) is missing")]
    assert 96 <= len(readable(tmp_path / "disk.E03")) < 128


@real_tools
def test_a_segment_of_another_image_is_not_mixed_in(raw, tmp_path):
    image = kit.acquired(raw, tmp_path / "disk", "-c", "none", "-S", "1MiB")
    second = (tmp_path / "disk.E02").read_bytes()
    start = second.index(b"data" + bytes(12)) + 76
    section = second[start : start + 64] + b"another set's id" + second[start + 80 : start + 1048]
    kit.patch(tmp_path / "disk.E02", start, section + zlib.adler32(section).to_bytes(4, "little"))
    assert gaps(image) == [("missing_segment", "segment disk.E02 is damaged: it belongs to another image")]
    assert 96 <= len(readable(image)) < 128


@pytest.mark.parametrize("suffixes", ["001 002 003 004", "000 001 002 003", "aa ab ac ad"])
def test_split_raw(tmp_path, suffixes):
    data = DATA[:1080] + b"\x53\xef" + bytes(30) + DATA[1112:]
    data = data[:1048] + bytes(4) + data[1052:]
    for number, suffix in enumerate(suffixes.split()):
        support.write(tmp_path / f"d.{suffix}", data[number * MIB :][:MIB])
    support.write(tmp_path / "d.md", "notes")
    assert kit.content(min(tmp_path.iterdir())) == data


def test_a_missing_raw_segment_does_not_shift_the_rest(tmp_path):
    for number, data in ((1, b"XFSB".ljust(512)), (3, C)):
        support.write(tmp_path / f"d.00{number}", data)
    assert gaps(tmp_path / "d.001") == [("missing_segment", "the segment after d.001 is missing")]
    with kit.opened(tmp_path / "d.003") as found:
        assert found.container.medium.read(1024, 512) == C


@real_tools
@pytest.mark.parametrize(
    "kind, parent_kind, options",
    [
        ("qcow2", "raw", "compat=1.1"),
        ("qcow2", "qcow2", "extended_l2=on"),
        ("vmdk", "vmdk", "zeroed_grain=on"),
        ("vmdk", "vmdk", "subformat=twoGbMaxExtentSparse"),
    ],
)
def test_a_child_is_read_over_the_parent_beside_it_and_no_other(raw, tmp_path, kind, parent_kind, options):
    parent, child = kit.converted(raw, tmp_path / "elsewhere/base", parent_kind), tmp_path / "child"
    kit.run("qemu-img", "create", "-f", kind, "-o", options, "-b", parent, "-F", parent_kind, child)
    kit.run("qemu-io", "-f", kind, "-c", "write -P 0x61 1024 512", "-c", "write -z 64k 64k", child)
    assert gaps(child) == [("missing_parent", "its parent disk base does not lie beside it")]
    (tmp_path / "base").symlink_to(parent)
    assert gaps(child) == [("missing_parent", "its parent disk base does not lie beside it")]
    parent.replace(tmp_path / "base")
    assert kit.content(child) == DATA[:1024] + A + DATA[1536 : 64 << 10] + bytes(64 << 10) + DATA[128 << 10 :]


@pytest.mark.parametrize("make", [kit.vhd, kit.vhdx_file])
def test_a_differencing_disk_has_only_the_sectors_in_its_bitmap(tmp_path, make):
    child = make(tmp_path / "child", TWO, {1: C, 9: C}, ("Base.vhd", ONE))
    make(tmp_path / "base.VHD", ONE, {0: A, 1: B, 2: B})
    assert kit.content(child) == (A + C + B + bytes(6 * 512) + C).ljust(2 * MIB, b"\0")
    make(tmp_path / "base.VHD", b"3" * 16, {0: A})
    why = "its parent disk Base.vhd cannot be used: it is another disk, or was changed since"
    assert gaps(child) == [("missing_parent", why)]


@pytest.mark.parametrize("make", [kit.vhd, kit.vhdx_file])
def test_parents_in_a_circle(tmp_path, make):
    make(tmp_path / "b", TWO, {}, ("a", ONE))
    ((kind, why),) = gaps(make(tmp_path / "a", ONE, {}, ("b", TWO)))
    assert kind == "missing_parent" and "circle" in why


def test_a_vhdx_with_large_sectors_and_a_log(tmp_path):
    kit.vhdx_file(tmp_path / "base", ONE, {0: A * 8}, sector_size=4096)
    child = kit.vhdx_file(tmp_path / "child", TWO, {1: B * 8}, ("base", ONE), sector_size=4096, has_log=True)
    assert kit.content(child)[:12288] == A * 8 + B * 8 + bytes(4096)
    with kit.opened(child) as found, kit.opened(tmp_path / "base") as base:
        assert "WARNING c: its VHDX log was not replayed, so the last writes may be missing" in found.notes("c")
        assert base.notes("b") == []


def test_a_vhd_with_a_wrong_checksum_is_read_with_a_warning(tmp_path):
    image = kit.vhd(tmp_path / "old", ONE, {0: A})
    for offset in (30, image.stat().st_size - 482):
        kit.patch(image, offset, b"x")
    assert kit.content(image)[:512] == A
    with kit.opened(image) as found:
        assert found.notes("old") == ["WARNING old: its VHD footer fails its checksum"]


@real_tools
@pytest.mark.parametrize("start, newline", [(b"", b"\r\n"), (b"\xef\xbb\xbf", b"\n"), (b"\n", b"\n")])
def test_a_descriptor_as_an_editor_saves_it(raw, tmp_path, start, newline):
    image = kit.converted(raw, tmp_path / "d.vmdk", "vmdk", "-o", "subformat=monolithicFlat")
    image.write_bytes(start + image.read_bytes().replace(b"\n", newline))
    assert kit.content(image) == DATA


@real_tools
def test_what_is_not_read_is_named(raw, tmp_path):
    image = kit.converted(raw, tmp_path / "a", "qcow2")
    kit.run("qemu-img", "snapshot", "-c", "before", image)
    assert gaps(image) == [("disk_snapshots", "it holds 1 internal snapshot, and only the present state is read")]
    assert gaps(kit.converted(raw, tmp_path / "b", "vdi")) == [
        ("disk_format", "an image in the VDI format, which is not read")
    ]
    image = kit.converted(raw, tmp_path / "c.vmdk", "vmdk", "-o", "subformat=monolithicFlat")
    (tmp_path / "c-flat.vmdk").unlink()
    assert gaps(image) == [("missing_segment", "its extent c-flat.vmdk does not lie beside it")]
