"""ext volumes that mke2fs and debugfs wrote."""

import os
import struct

import pytest
from doubleagent.core.disk import ext, ntfs
from volume_kit import everything, mutants, noise, opened, sh

import support

pytestmark = pytest.mark.posix("needs mke2fs")
KINDS = [
    "-t ext2 -b 1024 -I 128 -O ^filetype",
    "-t ext3 -b 2048",
    "-t ext4 -b 4096 -O 64bit",
    "-t ext4 -b 1024 -O inline_data",
    "-t ext4 -b 1024 -g 256 -O meta_bg,^resize_inode,^flex_bg,64bit,^has_journal",
    "-t ext4 -b 1024 -O bigalloc -C 4096",
    "-t ext4 -b 65536 -O ^has_journal,^metadata_csum",
]
SMALL = {"/a/b/file": noise(30_000), "/a/tiny": b"tiny", "/other/kept": b"kept"}


def volume(tmp_path, contents, options="-t ext4 -b 1024 -O ^has_journal,^metadata_csum", size="1M"):
    for path, content in contents.items():
        local = f"{tmp_path}/tree{path}"
        if isinstance(content, str):
            os.symlink(content, local)
        else:
            support.write(local, content, mtime=1767225600)
    sh(support.need("mkfs.ext4"), "-q", "-F", *options.split(), "-d", tmp_path / "tree", tmp_path / "volume", size)
    return tmp_path / "volume"


def change(image, *commands):
    for command in commands:
        sh(support.need("debugfs"), "-w", "-R", command, image)
    return opened(ext.Ext, image.read_bytes())


@pytest.mark.parametrize("options", KINDS)
def test_a_tree_reads_back(tmp_path, options):
    holes = b"".join(noise(1024, number) + bytes(7168) for number in range(400)) + b"end"
    wanted = {**SMALL, "/empty": b"", "/Größe": noise(100), "/large": noise(400_000), "/holes": holes}
    wanted.update({f"/many/a-rather-long-name-{number}": b"" for number in range(600)})
    wanted.update({"/fast": "a/tiny", "/just-slow": "x" * 60, "/slow": "long/" * 60})
    image = volume(tmp_path, wanted, options + " -N 700", "12M")
    sh("sh", "-c", 'e2fsck -fyD "$0"; [ $? -le 1 ]', image)  # indexes the large folder
    files = opened(ext.Ext, image.read_bytes())
    assert everything(files) == wanted
    assert sorted(files.scan("/")[1]) == ["/a", "/lost+found", "/many", "/other"]
    assert files.problems == files.warnings == []
    head = image.read_bytes()[:65536]
    assert ext.recognises(head) and not ntfs.recognises(head) and not ext.recognises(bytes(65536))


def test_owners_and_times(tmp_path):
    fields = ("uid 100000", "mtime_extra 2000000001", "crtime @1700000000")
    files = change(volume(tmp_path, SMALL), *(f"sif /a/tiny {field}" for field in fields))
    status = files.lstat("/a/tiny")
    assert (status.st_uid, status.st_size, status.st_mtime) == (100000, 4, 1767225600.5 + 2**32)
    assert files.birth_time("/a/tiny", status) == 1700000000


def test_blocks_that_were_reserved_and_never_written_are_zeros(tmp_path):
    files = change(volume(tmp_path, SMALL), "rm /a/b/file", "fallocate /a/tiny 1 40", "sif /a/tiny size 41000")
    assert files.read("/a/tiny", 1 << 20) == b"tiny".ljust(41000, b"\0")


def test_an_encrypted_folder_and_an_open_journal_are_told(tmp_path):
    files = change(volume(tmp_path, SMALL), "sif /a flags 0x80800", "feature needs_recovery")
    found = everything(files)
    assert "encrypted" in found["/a"].strerror and found["/other/kept"] == b"kept"
    assert "journal was not replayed" in files.warnings[0]


def test_a_folder_is_read_only_where_it_belongs(tmp_path):
    found = everything(change(volume(tmp_path, SMALL), "ln /a /a/b/loop", "ln /a /other/twin", "ln /other /a/twin"))
    assert all("lies elsewhere" in found.pop(path).strerror for path in ("/a/b/loop", "/other/twin", "/a/twin"))
    assert found == SMALL


def test_damage_costs_only_what_it_holds(tmp_path):
    many = {f"/many/a-rather-long-name-{number}": b"" for number in range(60)}
    files = change(
        volume(tmp_path, {**SMALL, **many}), "zap_block -f /many 0", "sif /a/b/file block[0] 0", "clri /a/tiny"
    )
    found = everything(files)
    assert "map of the file is damaged" in found["/a/b/file"].strerror and "not in use" in found["/a/tiny"].strerror
    assert found["/other/kept"] == b"kept" and 20 < len(set(found) & set(many)) < 60
    assert files.problems == ["/many: a block of the folder is damaged, so names may be missing"]


def test_a_cut_file_gives_its_start_and_then_fails(tmp_path):
    data = volume(tmp_path, {"/file": noise(300_000)}).read_bytes()
    with opened(ext.Ext, data[: data.index(noise(300_000)[204_800:204_900])]).open("/file", 0) as file:
        assert file.read(300_000) == noise(300_000)[:204_800]
        with pytest.raises(OSError, match="cut"):
            file.read(1)


def test_an_absurd_size_is_not_read_for_ever(tmp_path):
    with change(volume(tmp_path, SMALL), "sif /a/tiny size_hi 4000").open("/a/tiny", 0) as file:
        buffer = bytearray(1 << 20)
        with pytest.raises(OSError, match="never written"):
            for _ in range(1100):
                file.readinto(buffer)


def test_a_map_that_points_to_itself_ends(tmp_path):
    image = volume(tmp_path, SMALL, "-t ext2 -b 1024")
    data = bytearray(image.read_bytes())
    data[900 * 1024 : 901 * 1024] = struct.pack("<I", 900) * 256
    image.write_bytes(data)
    with change(image, "sif /a/tiny block[TIND] 900", "sif /a/tiny size 0x100000000").open("/a/tiny") as file:
        file.seek(100 << 20)
        with pytest.raises(OSError, match="damaged"):
            file.read(1)


@pytest.mark.parametrize("options", [KINDS[0], KINDS[3] + ",^has_journal"])
def test_mutated_volumes_raise_only_os_errors(tmp_path, options):
    wanted = {"/a/b/holes": (b"x" * 1024 + bytes(2048)) * 20 + b"x", "/a/small": b"x" * 90, "/slow": "long/" * 60}
    data, noticed = volume(tmp_path, wanted, options + " -N 24", "256K").read_bytes(), 0
    for mutant in mutants(data, int(os.environ.get("FUZZ_ROUNDS", 300)), seed=14):
        try:
            noticed += everything(opened(ext.Ext, mutant), 1 << 17) != wanted
        except OSError:
            noticed += 1
    assert everything(opened(ext.Ext, data)) == wanted and noticed > 30
