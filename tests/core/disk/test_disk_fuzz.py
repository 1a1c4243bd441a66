"""Seeded damage to every container, partition table and LVM: only OSError comes of it, and only from a read."""

import contextlib
import random
import zlib

import disk_kit as kit
import pytest
from disk_kit import MIB
from doubleagent.core.disk import lvm
from doubleagent.core.disk.medium import InMemory

import support

ROUNDS = 60
PATCHES = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff" * 8, b"\x01", b"\x80", b"\x7f")
VOLUMES = {"root": [kit.linear(0, 1, (0, 0)), kit.linear(1, 1, (0, 1))], "home": [kit.linear(0, 2, (0, 0), (0, 1))]}
MAKERS = {
    "qcow2": lambda raw, path: kit.converted(raw, path, "qcow2", "-c"),
    "qcow2 zstd": lambda raw, path: kit.converted(raw, path, "qcow2", "-c", "-o", "compression_type=zstd"),
    "qcow2 subclusters": lambda raw, path: kit.converted(raw, path, "qcow2", "-o", "extended_l2=on"),
    "vmdk": lambda raw, path: kit.converted(raw, path, "vmdk"),
    "vmdk stream": lambda raw, path: kit.converted(raw, path, "vmdk", "-o", "subformat=streamOptimized"),
    "vmdk descriptor": lambda raw, path: kit.converted(raw, path, "vmdk", "-o", "subformat=twoGbMaxExtentSparse"),
    "e01": lambda raw, path: kit.acquired(raw, path),
    "vhd": lambda raw, path: kit.vhd(path, b"2" * 16, {0: b"a" * 512}, ("base", b"1" * 16)),
    "vhdx": lambda raw, path: kit.vhdx_file(path, b"2" * 16, {0: b"a" * 512}, ("base", b"1" * 16)),
    "gpt": lambda raw, path: kit.partitioned(path, [b"XFSB".ljust(MIB, b"\0")] * 2),
    "mbr": lambda raw, path: kit.partitioned(path, [b"XFSB".ljust(MIB, b"\0")] * 3, "dos"),
    "lvm": lambda raw, path: support.write(path, kit.physical_volume(0, VOLUMES, bytes(2 * MIB))),
}


class AnyChecksum(int):
    """Lets damage through to the code that a checksum guards."""

    __hash__ = int.__hash__

    def __eq__(self, other):
        return True

    def __ne__(self, other):
        return False

    def __xor__(self, other):
        return self


def exercise(path):
    """What came of it, to show that the damage reached something."""
    with kit.opened(path) as found:
        if not found:
            return "no disk"
        volumes, errors = found.find_volumes(), 0
        for medium in [volume.medium for volume in volumes] + ([found.container.medium] if found.container else []):
            for offset in (0, 4096, MIB, medium.size // 2, medium.size - 512):
                try:
                    assert len(medium.peek(offset, 70_000)) == (
                        min(70_000, medium.size - offset) if 0 <= offset < medium.size else 0
                    )
                except OSError:
                    errors += 1
        return errors, len(volumes), tuple(gap.why for gap in found.gaps(""))


@pytest.mark.posix("runs the programs that make images")
@pytest.mark.parametrize("kind", sorted(MAKERS))
def test_damage_to_a_disk_never_crashes(tmp_path, monkeypatch, kind):
    raw = support.write(tmp_path / "raw", (b"XFSB" + b"text " * 30_000).ljust(2 * MIB, b"\0"))
    image, rng = MAKERS[kind](raw, tmp_path / "image"), random.Random(kind)
    data, outcomes = image.read_bytes(), set()
    used = [
        at for at in range(0, len(data), 64) if len(set(data[at : at + 64])) > 1 and b"text" not in data[at : at + 64]
    ]
    for round_ in range(ROUNDS):
        if round_ == ROUNDS // 3:
            for name in ("adler32", "crc32"):
                monkeypatch.setattr(zlib, name, lambda *_: AnyChecksum())
        image.write_bytes(data[: rng.choice(used) + 30] if rng.random() < 0.1 else data)
        for _ in range(rng.choice((1, 2, 6))):
            kit.patch(image, rng.choice(used) + rng.randrange(64), rng.choice(PATCHES))
        outcomes.add(exercise(image))
    assert len(outcomes) > 1


def test_changed_lvm_text_never_crashes(monkeypatch):
    monkeypatch.setattr(zlib, "crc32", lambda *_: 0)
    data, rng, unread = kit.physical_volume(0, VOLUMES, b"")[:8192], random.Random(1), []
    monkeypatch.setattr(zlib, "crc32", lambda *_: AnyChecksum())
    for _ in range(1500):
        at, word = (
            rng.randrange(4608, data.index(b"contents")),
            rng.choice((b"{", b"}", b"[", b"]", b'"', b"0", b" x ", b"9" * 18)),
        )
        for volume in lvm.read({"p1": InMemory(data[:at] + word + data[at + rng.randrange(3) :])}, unread.append):
            with contextlib.suppress(OSError):
                volume.medium.peek(volume.medium.size // 2, 512)
    assert len({one.why for one in unread}) > 2
