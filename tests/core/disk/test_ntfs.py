"""NTFS volumes that mkntfs, wimlib and the library of ntfs-3g wrote."""

import io
import itertools
import os
import stat
import struct

import pytest
from doubleagent.core.disk import ext, ntfs, ntfs_compression
from doubleagent.core.fs.root import Root
from volume_kit import NtfsDriver, blank_ntfs, everything, mutants, noise, opened, reparse, reparse_link, sh, xpress

import support

pytestmark = pytest.mark.posix("needs mkntfs")
TEXT = b"".join(b'{"line": %d}\n' % number for number in range(9000))
COMPRESSED = struct.pack("<I", 0x800)


@pytest.fixture
def image(tmp_path):
    return blank_ntfs(tmp_path / "volume")


def read(image, recover=False):
    return opened(ntfs.Ntfs, image.read_bytes(), recover)


def record_at(data, name):
    """Where the MFT record lies that holds a name."""
    wide = name.encode("utf-16-le")
    starts = (at for at in range(0, len(data), 1024) if data[at : at + 4] == b"FILE")
    return next(at for at in starts if wide in data[at : at + 330])


@pytest.mark.parametrize("options", ["-c 512", "-c 4096", "-c 65536", "-c 262144", "-s 4096 -c 8192"])
def test_a_tree_reads_back_at_any_cluster_size(tmp_path, options):
    wanted = {"/empty": b"", "/a/small": b"resident", "/a/b/Größe 😀": noise(300_000)}
    wanted.update({f"/many/file-{number}": b"%d" % number for number in range(400)})
    for path, data in wanted.items():
        support.write(f"{tmp_path}/tree{path}", data, mtime=1767225600.5)
    for number in range(40):  # more names than one record holds
        wanted[f"/a/hard-link-{number}"] = wanted["/a/b/Größe 😀"]
        os.link(f"{tmp_path}/tree/a/b/Größe 😀", f"{tmp_path}/tree/a/hard-link-{number}")
    image = blank_ntfs(tmp_path / "volume", 24, *options.split())
    sh(support.need("wimlib-imagex"), "capture", tmp_path / "tree", tmp_path / "wim", "--compress=none")
    sh("wimlib-imagex", "apply", tmp_path / "wim", image)
    files = read(image)
    assert everything(files) == wanted
    assert (files.lstat("/a/small").st_mtime, files.lstat("/a/hard-link-7").st_nlink) == (1767225600.5, 41)
    assert files.problems == files.warnings == []
    head = image.read_bytes()[:65536]
    assert ntfs.recognises(head) and not ext.recognises(head)


def test_sparse_and_compressed_files(image):
    mixed = TEXT + noise(70_000) + bytes(200_000) + b"end"
    with NtfsDriver(image) as driver:
        driver.write("/sparse", b"start")
        driver.write("/sparse", b"end", at=5_000_000)
        driver.create("/packed", stat.S_IFDIR)
        driver.set("/packed", "attrib", COMPRESSED)
        driver.write("/packed/mixed", mixed)
        driver.write("/packed/tiny", b"resident")
    assert TEXT[:200] not in image.read_bytes()
    files = read(image)
    sparse = b"start".ljust(5_000_000, b"\0") + b"end"
    assert everything(files) == {"/sparse": sparse, "/packed/mixed": mixed, "/packed/tiny": b"resident"}
    with files.open("/packed/mixed") as file:
        file.seek(65_000)
        assert file.read(2000) == mixed[65_000:67_000]


def test_a_copy_from_before_the_start_of_compressed_data_is_damage():
    with pytest.raises(OSError, match="compressed data is damaged"):
        ntfs_compression.lznt1(b"\x02\xb0\x01\x00\x00", 4096)


def test_a_table_and_a_file_in_more_pieces_than_a_record_holds(tmp_path):
    image, wanted = blank_ntfs(tmp_path / "volume", 36, "-c", 1024), {"/pieces": b""}
    with NtfsDriver(image) as driver:
        count = 0
        with pytest.raises(OSError):
            for count in range(2000):
                driver.write(f"/fill/{count}", bytes(20_000))
        driver.delete(*(f"/fill/{number}" for number in range(0, count, 3)))  # all free space is now in small pieces
    with NtfsDriver(image) as driver:
        driver.create("/pieces")
        for number in range(6500):
            wanted[f"/late/{number}"] = b"%d" % number
            driver.write(f"/late/{number}", wanted[f"/late/{number}"])
        for number in range(400):
            driver.write("/pieces", noise(1024, number), number * 3072 + 2048)
            wanted["/pieces"] += bytes(2048) + noise(1024, number)
    for which in (["-i", 0], ["-F", "/pieces"]):
        assert sh("ntfsinfo", *which, image).count(b"attribute $DATA") > 1
    found = everything(read(image))
    assert {path: found[path] for path in found if not path.startswith("/fill/")} == wanted


def test_links_and_short_names_lead_to_the_one_true_path(image):
    with NtfsDriver(image) as driver:
        driver.write("/Users/alice.example/notes", b"mine")
        driver.shorten("/Users/alice.example", "ALICE~1.EXA")
        driver.create("/Documents and Settings", stat.S_IFDIR)
        driver.set("/Documents and Settings", "reparse_data", reparse_link("\\??\\C:\\Users"))
        driver.create("/Users/near")
        driver.set("/Users/near", "reparse_data", reparse_link("alice.example\\notes", is_junction=False))
        driver.create("/Users/wsl")
        driver.set("/Users/wsl", "reparse_data", reparse(0xA000001D, b"\2\0\0\0near"))
    files = read(image)
    root = Root("/", fs=files)
    for path in ("/Documents and Settings/near", "/Users/wsl", "C:\\USERS\\alice~1.exa\\NOTES"):
        assert root.resolve(path) == "/Users/alice.example/notes"
    assert sorted(files.listdir("/Users")) == ["alice.example", "near", "wsl"]
    assert files.scan("/")[1] == ["/Users"]


@pytest.mark.parametrize(("tag", "word"), [(0x80000017, "WOF"), (0x80000013, "dedup"), (0x9000301A, "cloud")])
def test_contents_that_lie_elsewhere_are_refused(image, tag, word):
    with NtfsDriver(image) as driver:
        driver.create("/absent")
        driver.write("/absent", b"\0", at=100_000)
        driver.set("/absent", "reparse_data", reparse(tag))
        driver.write("/fetched", TEXT)
        driver.set("/fetched", "reparse_data", reparse(0x9000301A))
    found = everything(read(image))
    assert word in found["/absent"].strerror
    assert found["/fetched"] == TEXT


@pytest.mark.parametrize(("algorithm", "unit"), [(0, 4096), (2, 8192), (3, 16384)])
def test_a_file_that_compact_packed_with_xpress(image, tmp_path, algorithm, unit):
    wanted = TEXT + noise(40_000) + bytes(50_000) + (b"a" * 100 + b"b") * 99
    chunks = [xpress(wanted[at : at + unit]) for at in range(0, len(wanted), unit)]
    ends = b"".join(struct.pack("<I", end) for end in itertools.accumulate(map(len, chunks[:-1])))
    with NtfsDriver(image) as driver:
        driver.create("/packed")
        driver.write("/packed", b"\0", at=len(wanted) - 1)
        driver.set("/packed", "reparse_data", reparse(0x80000017, struct.pack("<4I", 1, 2, 1, algorithm)))
    stream = support.write(tmp_path / "stream", ends + b"".join(chunks))
    sh("ntfscp", "-N", "WofCompressedData", image, stream, "/packed")
    assert everything(read(image)) == {"/packed": wanted}


def test_mutated_xpress_raises_only_os_errors():
    refused = 0
    for mutant in mutants(xpress(TEXT[:16384]).ljust(4096, b"\0"), 60, seed=14):
        try:
            assert len(ntfs_compression.xpress(mutant or b"x", 16384)) == 16384
        except OSError:
            refused += 1
    assert refused > 10


def test_an_encrypted_file_is_refused(image):
    with NtfsDriver(image) as driver:
        driver.write("/secret", TEXT)
    data = bytearray(image.read_bytes())
    data[record_at(data, "secret") + 56 + 24 + 33] |= 0x40  # the flags of its standard information
    assert "EFS" in everything(opened(ntfs.Ntfs, data))["/secret"].strerror


def test_a_volume_that_was_in_use_gets_a_warning(image):
    sh("ntfsfix", image)  # marks it for checking
    assert "journal was not replayed" in read(image).warnings[0]


def test_deleted_files_come_back_in_their_folders(image):
    with NtfsDriver(image) as driver:
        for path in ("/u/kept", "/u/gone/deep/large", "/u/again/old", "/u/db", "/u/db-wal"):
            driver.write(path, TEXT + path.encode())
        driver.write("/u/small", b"resident")
        driver.delete("/u/gone/deep/large", "/u/gone/deep", "/u/gone", "/u/small", "/u/db-wal")
    assert sorted(everything(read(image))) == ["/u/again/old", "/u/db", "/u/kept"]
    files = read(image, recover=True)
    found = everything(files)
    assert (found["/u/gone/deep/large"], found["/u/small"]) == (TEXT + b"/u/gone/deep/large", b"resident")
    assert "/u/db-wal" not in found and TEXT + b"/u/db-wal" in found.values()
    assert [files.is_recovered(path) for path in ("/u/kept", "/u/small", "/u/gone/deep/large")] == [False, True, True]


def test_the_rows_of_a_deleted_file_are_marked_and_keep_their_user(image):
    with NtfsDriver(image) as driver:
        for user in ("ann", "bo"):
            driver.write(f"/Users/{user}/.codex/history.jsonl", b'{"session_id":"s","ts":1790848800,"text":"hi"}\n')
        driver.delete("/Users/bo/.codex/history.jsonl", "/Users/bo/.codex", "/Users/bo")
    assert support.Timeline(image).pick("user", turn_type="user") == [("ann",)]
    rows = support.Timeline(image, "--recover").pick("user", "recovered", turn_type="user")
    assert sorted(rows) == [("ann", "secondary"), ("bo", "deleted")]


def test_a_deleted_transcript_adds_only_what_its_live_namesake_lacks(image):
    path, line = "/Users/ann/.codex/history.jsonl", b'{"session_id":"s","ts":179084880%d,"text":"prompt %d"}\n'
    with NtfsDriver(image) as driver:
        driver.create("/spare")
        driver.write(path, line % (1, 1) + line % (2, 2))
        driver.delete("/spare", path)
    with NtfsDriver(image) as driver:
        driver.write(path, line % (1, 1))
    rows = support.Timeline(image, "--recover").pick("text", "recovered", turn_type="user")
    assert rows == [("prompt 1", "secondary"), ("prompt 2", "deleted")]


def test_a_folder_that_was_made_again_holds_the_deleted_one_s_files(image):
    with NtfsDriver(image) as driver:
        for path in ("/spare-1", "/spare-2", "/spare-3", "/state/old", "/state/same"):
            driver.write(path, b"before")
        driver.delete("/spare-1", "/spare-2", "/spare-3", "/state/old", "/state/same", "/state")
    with NtfsDriver(image) as driver:  # takes the spare records
        driver.write("/state/same", b"after")
    found = everything(read(image, recover=True))
    assert (found["/state/old"], found["/state/same"]) == (b"before", b"after")
    assert [found[path] for path in found if path.startswith("/state/same.superseded-")] == [b"before"]


@pytest.mark.parametrize("is_rival_deleted", [False, True])
def test_a_deleted_file_whose_clusters_were_reused_stays_away(image, is_rival_deleted):
    with NtfsDriver(image) as driver:
        driver.create("/rival")
        driver.write("/victim", TEXT)
        driver.delete("/victim")
    assert everything(read(image, recover=True))["/victim"] == TEXT
    with NtfsDriver(image) as driver:
        with pytest.raises(OSError, match="full"):
            for at in range(0, 3 << 20, 4096):
                driver.write("/rival", b"r" * 4096, at)
        if is_rival_deleted:
            driver.delete("/rival")
    data = bytearray(image.read_bytes())
    assert "victim" not in opened(ntfs.Ntfs, data, recover=True).listdir("/")
    for logged, name in enumerate(("victim", "rival"), 1):  # as Windows numbers its changes
        struct.pack_into("<Q", data, record_at(data, name) + 8, logged)
    assert opened(ntfs.Ntfs, data, recover=True).listdir("/") == ["rival"]


def test_a_deleted_file_that_the_disk_trimmed_stays_away(image):
    with NtfsDriver(image) as driver:
        driver.write("/trimmed", TEXT[:4096])
        driver.delete("/trimmed")
    data = image.read_bytes().replace(TEXT[:4096], bytes(4096))
    assert everything(opened(ntfs.Ntfs, data, recover=True)) == {}


def test_damage_costs_only_what_it_holds(image):
    wanted = {f"/many/file-{number}": b"%d" % number for number in range(100)}
    with NtfsDriver(image) as driver:
        for path, content in {**wanted, "/torn": b"x"}.items():
            driver.write(path, content)
    data = bytearray(image.read_bytes().replace(b"INDX", b"BAAD"))
    files = opened(ntfs.Ntfs, data)
    assert everything(files) == {**wanted, "/torn": b"x"}
    assert any(line.startswith("/many: the folder's index is damaged") for line in files.problems)
    data = bytearray(image.read_bytes())
    data[record_at(data, "torn") + 510] ^= 1
    data[record_at(data, "$MFT")] = 0  # the mirror stands in
    found = everything(opened(ntfs.Ntfs, data))
    assert "partly written" in found.pop("/torn").strerror
    assert found == wanted


def test_a_lost_stretch_of_the_table_does_not_hide_later_deleted_files(image):
    with NtfsDriver(image) as driver:
        for number in range(100):
            driver.write(f"/file-{number}", b"x")
        driver.delete("/file-99")
    data, problems = image.read_bytes(), []
    bad = record_at(data, "file-1")

    class Scratched(io.BytesIO):
        def read(self, size):
            if self.tell() <= bad < self.tell() + size:
                raise OSError(5, "a bad sector")
            return super().read(size)

    assert ntfs.Ntfs(Scratched(data), "", problems.append, True).read("/file-99", 9) == b"x"
    assert problems == ["parts of the MFT cannot be read, so files may be missing"]


def test_mutated_volumes_raise_only_os_errors(tmp_path):
    image = blank_ntfs(tmp_path / "volume", 2)
    with NtfsDriver(image) as driver:
        for number in range(40):
            driver.write(f"/a/b/file-{number}", b"x" * number * 30)
        driver.set("/a", "attrib", COMPRESSED)
        driver.write("/a/packed", TEXT[:9000])
        driver.create("/link", stat.S_IFDIR)
        driver.set("/link", "reparse_data", reparse_link("\\??\\C:\\a"))
        driver.delete("/a/b/file-39", "/a/b/file-3")
    data = image.read_bytes()
    upcase = data.index("abc".upper().encode("utf-16-le") + b"D\0E\0F\0") // 4096 * 4096
    data = data[:upcase] + bytes(1 << 17) + data[upcase + (1 << 17) :]  # never read, so not worth mutating
    whole, noticed = everything(opened(ntfs.Ntfs, data, recover=True)), 0
    for mutant in mutants(data, int(os.environ.get("FUZZ_ROUNDS", 150)), seed=14):
        try:
            noticed += everything(opened(ntfs.Ntfs, mutant, recover=True), 1 << 16) != whole
        except OSError:
            noticed += 1
    assert len(whole) == 42 and noticed > 30
