"""The tar and zip readers, against what the standard library and GNU tar write."""

import gzip
import io
import random
import struct
import subprocess
import tarfile
import zipfile
import zlib

import pytest
from doubleagent.core.archive import archive_reader
from doubleagent.core.errors import Fatal
from doubleagent.core.limits import Limits
from input_kit import FOLDER, MTIME, HardLink, Link, Owned, tar_bytes, zip_bytes

import support


def noise(seed, size):
    return random.Random(seed).getrandbits(8 * size).to_bytes(size, "big")


FILES = {f"d/file{n}": noise(n, 3000 + n).hex().encode() for n in range(8)}


@pytest.fixture
def read(tmp_path):
    """The whole members, the partial ones, and what was said of damage and oddities."""

    def read(data, salvage=False, **limits):
        whole, partial, told = {}, {}, []
        path = str(support.write(tmp_path / "a", data))
        for member in archive_reader.members(path, Limits(**limits), told.append if salvage else None, told.append):
            chunks = []
            try:
                chunks.extend(member.chunks())
                whole[member.path] = b"".join(chunks)
            except (archive_reader.Damaged, archive_reader.Unsupported) as error:
                partial[member.path] = b"".join(chunks)
                told.append(str(error))
        return whole, partial, told

    return read


def describe(tmp_path, data):
    return [member[:7] for member in archive_reader.members(str(support.write(tmp_path / "a", data)), Limits())]


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_every_compression(read, compression):
    assert read(tar_bytes(FILES, compression)) == (FILES, {}, [])


@pytest.mark.parametrize("command", [["zstd", "-c"], ["xz", "--format=lzma", "-c"]])
@pytest.mark.posix("the zstd and xz programs")
def test_compressions_that_tarfile_cannot_write(read, command):
    packed = subprocess.check_output([support.need(command[0]), *command[1:]], input=tar_bytes(FILES))
    assert read(packed) == (FILES, {}, [])
    with pytest.raises(Fatal, match="cannot extract"):
        read(packed[:-100])


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_every_zip_method(read, method, streamed):
    files = {**FILES, "empty": b"", "large": bytes(700_000)}
    assert read(zip_bytes(files, method, streamed)) == (files, {}, [])


def test_zip64(read, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    data = zip_bytes(FILES)
    assert b"PK\x06\x06" in data
    assert read(data) == (FILES, {}, [])


@pytest.mark.parametrize("tar_format", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_tar_metadata(tmp_path, tar_format):
    long = "é/" * 90 + "n" * 300
    files = [("./d", FOLDER), (long, Owned("abc", 3_000_000)), ("l", Link(long)), ("h", HardLink(long))]
    assert describe(tmp_path, tar_bytes(files, "", tar_format)) == [
        ("./d/", "dir", 0, MTIME, 0, "", ""),
        (long, "file", 3, MTIME, 3_000_000, "", ""),
        ("l", "symlink", 0, MTIME, 0, "", long),
        ("h", "hardlink", 0, MTIME, 0, "", long),
    ]


def test_ustar_prefix(read):
    files = {"p" * 120 + "/" + "n" * 90: b"x"}
    assert read(tar_bytes(files, "", tarfile.USTAR_FORMAT))[0] == files


@pytest.mark.parametrize(
    "form", ["--format=gnu", "--sparse-version=0.0", "--sparse-version=0.1", "--sparse-version=1.0"]
)
@pytest.mark.posix("GNU tar")
def test_sparse_members(read, tmp_path, form):
    with open(str(tmp_path / "holes"), "wb") as file:
        for n in range(40):
            file.seek(n * 70_000 + 9000)
            file.write(b"run %d" % n)
        file.truncate(4_000_000)
    support.write(tmp_path / "after", "next")
    options = [form] if "format" in form else ["--format=pax", form]
    data = subprocess.check_output([support.need("tar"), "-cS", *options, "holes", "after"], cwd=str(tmp_path))
    assert len(data) < 1_000_000
    assert read(data)[0] == {"holes": (tmp_path / "holes").read_bytes(), "after": b"next"}
    whole, partial, told = read(data, max_decompressed_mib=1)
    assert (whole, partial) == ({"after": b"next"}, {"holes": b""})
    assert "--max-decompressed-mib 1" in told[0]


def test_later_gzip_members_padding_and_trailing_bytes(read):
    tar = tar_bytes(FILES)
    parts = b"".join(gzip.compress(tar[at : at + 5000]) for at in range(0, len(tar), 5000))
    for trailer in (b"", bytes(2000), b"signed by the courier"):
        assert read(parts + trailer) == (FILES, {}, [])


def test_joined_tars_are_read_and_remarked(read):
    whole, _, told = read(tar_bytes({"a": "1"}) + tar_bytes({"b": "2"}))
    assert whole == {"a": b"1", "b": b"2"}
    assert len(told) == 1 and "zero bytes" in told[0]


def test_kind_is_told_by_leading_bytes(read):
    inner = zip_bytes({"inner": "x"})
    assert read(tar_bytes({"PK\x03\x04": inner}))[0] == {"PK\x03\x04": inner}
    assert read(tar_bytes({"a": "1"}) + inner)[0] == {"a": b"1"}


@pytest.mark.parametrize("salvage", [False, True])
@pytest.mark.parametrize("data", [b"", bytes(10240), b"just words\n" * 500], ids=["empty", "zeros", "text"])
def test_what_is_no_archive(read, data, salvage):
    with pytest.raises(Fatal, match="a: cannot extract: not a tar or zip archive"):
        read(data, salvage)


def test_other_formats_get_advice(read):
    with pytest.raises(Fatal, match="gzip data that holds no tar"):
        read(gzip.compress(b"just words\n" * 500))
    with pytest.raises(Fatal, match="disk image; mount it"):
        read(b"EVF\t\r\n\xff\0" + bytes(3000))


def overwrite(data, at, new):
    return data[:at] + new + data[at + len(new) :]


TAR = tar_bytes(FILES)
THIRD = TAR.index(b"d/file2")
GZIP = gzip.compress(TAR)
DAMAGED = {
    "cut in a member": (TAR[: THIRD + 1000], 2),
    "cut in a header": (TAR[: THIRD + 100], 2),
    "cut between members": (TAR[:THIRD], 2),
    "bad header": (overwrite(TAR, THIRD, b"junk"), 7),
    "zeroed header": (overwrite(TAR, THIRD, bytes(512)), 7),
    "wiped run": (overwrite(TAR, THIRD, bytes(2048)), 7),
    "bytes added": (TAR[:THIRD] + b"seven.." + TAR[THIRD:], 8),
    "gzip crc": (overwrite(GZIP, len(GZIP) - 8, b"\0\0\0\0"), 8),
    "gzip trailer lost": (GZIP[:-4], 8),
    "gzip cut": (GZIP[: len(GZIP) * 9 // 16], 4),
    "one of several gzip members": (
        gzip.compress(TAR[:THIRD]) + b"\x1f\x8b\x08" + b"\0" * 7 + b"\xff" * 99 + gzip.compress(TAR[THIRD + 900 :]),
        7,
    ),
    "zip without directory": (zip_bytes(FILES)[:-300], 8),
    "zip cut": (zip_bytes(FILES)[: len(zip_bytes(FILES)) * 9 // 16], 4),
    "streamed zip cut": (zip_bytes(FILES, streamed=True)[: len(zip_bytes(FILES)) * 9 // 16], 4),
    "streamed stored zip cut": (zip_bytes(FILES, zipfile.ZIP_STORED, True)[:27_000], 4),
    "zip member corrupt": (overwrite(zip_bytes(FILES, zipfile.ZIP_STORED), 7000, b"!"), 7),
    "zip directory corrupt": (zip_bytes(FILES).replace(b"PK\x01\x02", b"PK??"), 8),
}


@pytest.mark.parametrize("name", sorted(DAMAGED))
def test_damage_is_fatal_unless_salvaged(read, name):
    data, survivors = DAMAGED[name]
    with pytest.raises(Fatal, match="a: cannot extract: .*--salvage"):
        read(data)
    whole, partial, told = read(data, salvage=True)
    assert len(whole) == survivors and all(FILES[path] == content for path, content in whole.items())
    assert told
    if "cut" in name:
        assert all(content and FILES[path].startswith(content) for path, content in partial.items())


def test_salvage_finds_a_tar_whose_first_header_is_gone(read):
    assert len(read(overwrite(TAR, 0, b"junk"), salvage=True)[0]) == 7


def test_salvage_keeps_what_decodes_before_corruption(read):
    packer = zlib.compressobj(wbits=31)
    data = packer.compress(TAR[: THIRD + 600]) + packer.flush(zlib.Z_SYNC_FLUSH) + b"\xff" * 50
    whole, partial, _ = read(data, salvage=True)
    assert (len(whole), partial) == (2, {"d/file2": FILES["d/file2"][:88]})


def test_a_zip_inside_a_cut_zip_is_not_taken_apart(read):
    files = {"first": b"1", "inner.zip": zip_bytes({"stranger": "x"})}
    data = zip_bytes(files, zipfile.ZIP_STORED)
    assert read(data[: data.rindex(b"PK\x01\x02", 0, data.rindex(b"first"))], salvage=True)[0] == files


def test_zips_from_windows(read):
    data = zip_bytes({"a|b|cafXX": "1", "a|Y": "2"})  # on Windows, zipfile would turn a backslash into a slash
    data = data.replace(b"a|b|cafXX", "a\\b\\café".encode()).replace(b"a|Y", b"a\\\x81")
    assert read(data)[0] == {"a/b/café": b"1", "a/ü": b"2"}


@pytest.mark.parametrize("offset, value, word", [(8, 1, "encrypted"), (10, 9, "Deflate64")])
def test_unreadable_zip_members_cost_only_themselves(read, offset, value, word):
    data = zip_bytes({"a": "1", "b": "2"})
    whole, partial, told = read(overwrite(data, data.index(b"PK\x01\x02") + offset, bytes([value])))
    assert (whole, partial) == ({"b": b"2"}, {"a": b""})
    assert word in told[0]


def test_zip_times_and_owners(tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        for name, extra in (
            (
                "unix",
                struct.pack("<HHBI", 0x5455, 5, 1, 1234567890) + struct.pack("<HHBBIBI", 0x7875, 11, 1, 4, 7, 4, 7),
            ),
            ("ntfs", struct.pack("<HHIHHQQQ", 10, 32, 0, 1, 24, (1234567890 + 11644473600) * 10**7, 0, 0)),
            ("dos", b""),
        ):
            info = zipfile.ZipInfo(name, (2026, 9, 21, 14, 13, 20))
            info.extra = extra
            packed.writestr(info, "")
    assert [m[3:5] for m in describe(tmp_path, buffer.getvalue())] == [(1234567890, 7), (1234567890, -1), (MTIME, -1)]


@pytest.mark.parametrize("name", ["/etc/x", "../x", "a/../../x", "a\\..\\x", "C:/x", "./c:x", "\\\\server\\x", "a\0"])
def test_unsafe_names(name):
    assert archive_reader.safe_path(name) is None


def test_safe_names():
    assert [archive_reader.safe_path(n) for n in ("./a//b/", "a..b/..c", "a/C:", ".")] == [
        "a/b",
        "a..b/..c",
        "a/C:",
        "",
    ]


@pytest.mark.parametrize("pack", [tar_bytes, zip_bytes])
def test_member_limit(read, pack):
    assert len(read(pack(FILES), max_members=8)[0]) == 8
    with pytest.raises(Fatal, match="--max-members 7"):
        read(pack(FILES), max_members=7)


def test_a_name_of_endless_depth_counts_as_many_members(read):
    with pytest.raises(Fatal, match="--max-members"):
        read(tar_bytes({"d/" * 100_000 + "x": ""}))
    assert len(read(tar_bytes({"d/" * depth: FOLDER for depth in range(1, 1500)}))[0]) == 1499


def test_expansion_limit_is_met_before_the_data_is(read):
    info = tarfile.TarInfo("huge")
    info.size = 3 << 30
    with pytest.raises(Fatal, match="--max-expanded-gib 2"):
        read(gzip.compress(info.tobuf() + bytes(5000)), max_expanded_gib=2)
    data = zip_bytes({"huge": "x"})
    with pytest.raises(Fatal, match="--max-expanded-gib 2"):
        read(overwrite(data, data.index(b"PK\x01\x02") + 24, struct.pack("<I", 3 << 30)), max_expanded_gib=2)


def mutate(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at, size = chance.randrange(len(data) + 1), chance.choice((1, 1, 2, 8, 512))
        data[at : at + chance.choice((0, size, size, size))] = chance.choice(
            (b"", bytes(size), b"\xff" * size, noise(chance.random(), size))
        )
    return bytes(data)


def with_checksums(data):
    """Repair the headers' checksums, or no mutation of a field would get past them."""
    blocks = [data[at : at + 512] for at in range(0, len(data), 512)]
    sums = (b"%06o\0 " % (sum(block) - sum(block[148:156]) + 256) for block in blocks)
    return b"".join(overwrite(block, 148, total) if b"ustar" in block else block for block, total in zip(blocks, sums))


@pytest.mark.parametrize("seed", range(4))
def test_fuzz(read, seed):
    files = {"a" * 120: b"one" * 50, "é": noise(0, 200), "c/d": b""}
    checked = [zip_bytes(files, method, streamed) for method in (0, 8, 12, 14) for streamed in (False, True)]
    checked += [tar_bytes(files, compression) for compression in ("gz", "bz2", "xz")]
    plain = [tar_bytes(files, "", form)[:5632] for form in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT)]
    chance = random.Random(seed)
    for _ in range(250):
        original = chance.choice(checked + plain * 3)
        data = with_checksums(mutate(original, chance)) if original in plain else mutate(original, chance)
        try:
            whole, _, told = read(data, salvage=chance.random() < 0.6)
        except Fatal:
            continue
        assert told or original in plain or whole == files, "a change passed in silence"
