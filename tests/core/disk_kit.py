"""Making disk images: with the real tools where one can, and by the formats' layouts where none does."""

import contextlib
import json
import random
import struct
import subprocess
import uuid
import zlib
from pathlib import Path

from doubleagent.core.disk import disk, vhdx
from input_kit import PASSWD, make_tree

import support

MIB = 1 << 20
LINUX = {"etc/passwd": PASSWD, "etc/hostname": "build-7\n"}


def run(program, *arguments, text=""):
    command = [support.need(program), *map(str, arguments)]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, check=True)


def history(*prompts):
    lines = ({"display": text, "timestamp": 1790000000000 + at, "project": "/w"} for at, text in enumerate(prompts))
    return "".join(json.dumps(line) + "\n" for line in lines)


def said(home, *prompts):
    return {f"{home}/.claude/history.jsonl": history(*prompts)}


def patchy(size, seed=1):
    """Noise, text and zeros in turn, so that a container has stored, compressed and absent blocks."""
    rng, data = random.Random(seed), bytearray(size)
    for start in range(0, size - 200_000, 700_000):
        data[start : start + 70_000] = rng.getrandbits(8 * 70_000).to_bytes(70_000, "big")
        data[start + 70_000 : start + 190_000] = b"".join(b"%09d\n" % (start + n) for n in range(12_000))
    data[-3:] = b"end"
    return bytes(data)


def blank(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)
    return path


def patch(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def ext(path, files, *options, mebibytes=2):
    tree = make_tree(Path(f"{path}.tree"), files)
    run("mkfs.ext4", "-q", "-F", "-O", "^has_journal", *options, "-d", tree, blank(path, mebibytes * MIB))
    return path


def ntfs(path, files, mebibytes=4):
    tree = make_tree(Path(f"{path}.tree"), files)
    run("mkntfs", "-q", "-F", "-Q", blank(path, mebibytes * MIB))
    run(
        "wimlib-imagex",
        "capture",
        tree,
        f"{path}.wim",
        "--compress=none",
        f"--config={support.write(Path(f'{path}.ini'))}",
    )
    run("wimlib-imagex", "apply", f"{path}.wim", path)
    return path


def partitioned(path, volumes, label="gpt", sector=512, kinds=()):
    """Each volume's bytes in a partition. In an MBR, all but the first lie in an extended one."""
    starts, end = [], MIB
    for data in volumes:
        starts.append(end)
        end += -(-len(data) // MIB) * MIB + MIB
    lines = [f"start={at // sector},size={len(data) // sector}" for at, data in zip(starts, volumes)]
    lines[: len(kinds)] = [f"{line},type={kind}" for line, kind in zip(lines, kinds)]
    if label == "dos" and len(volumes) > 1:
        lines.insert(1, f"start={(starts[1] - MIB) // sector},type=5")
    script = support.write(Path(f"{path}.script"), "\n".join([f"label: {label}", *lines, ""]))
    run("fdisk", "-b", sector, blank(path, end), text=f"I\n{script}\nw\n")
    script.unlink()
    for at, data in zip(starts, volumes):
        patch(path, at, data)
    return path


def converted(raw, path, kind, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    run("qemu-img", "convert", "-f", "raw", "-O", kind, *options, raw, path)
    return path


def acquired(raw, stem, *options):
    stem.parent.mkdir(parents=True, exist_ok=True)
    run("ewfacquire", "-u", "-q", "-c", "fast", *options, "-t", stem, raw)
    return min(stem.parent.glob(f"{stem.name}.?01"))


@contextlib.contextmanager
def opened(path):
    with contextlib.ExitStack() as stack:
        yield disk.named(str(path), stack)


def content(path):
    with opened(path) as found:
        assert found.gaps("") == []
        return found.container.medium.read(0, found.container.medium.size)


def vhd(path, own_id, sectors, parent=None):
    """One block of 2 MiB, holding `sectors` by their numbers. `parent` is a name and an id."""
    footer = struct.pack(
        ">8sIIQ16xQQ4xII16s", b"conectix", 2, 1 << 16, 512, 2 * MIB, 2 * MIB, 3 + bool(parent), 0, own_id
    )
    footer = (footer[:64] + struct.pack(">I", ~sum(footer) & 0xFFFFFFFF) + footer[68:]).ljust(512, b"\0")
    name, parent_id = parent or ("", b"")
    header = struct.pack(
        ">8s8xQIII4x16s8x512s", b"cxsparse", 1536, 1 << 16, 1, 2 * MIB, parent_id, name.encode("utf-16-be")
    )
    bitmap = sum(1 << (4095 - number) for number in sectors).to_bytes(512, "big")
    block = b"".join(sectors.get(number, b"\xee" * 512 if parent else bytes(512)) for number in range(4096))
    table = struct.pack(">I", 4).ljust(512, b"\xff")
    return support.write(path, footer + header.ljust(1024, b"\0") + table + bitmap + block + footer)


def vhdx_file(path, own_id, sectors, parent=None, sector_size=512, has_log=False):
    """Two blocks of 1 MiB. The first holds `sectors` by their numbers, and the second is absent."""

    def guid(text):
        return uuid.UUID(text).bytes_le

    def checked(data, size):
        data = data.ljust(size, b"\0")
        return data[:4] + vhdx.crc32c(data) + data[8:]

    items = {
        "caa16737-fa36-4d43-b3b6-33f0aa44e76b": struct.pack("<II", MIB, 2 * bool(parent)),
        "2fa54224-cd1b-4876-b211-5dbed83bf4b8": struct.pack("<Q", 2 * MIB),
        "8141bf1d-a96f-4709-ba47-f233a8faab5f": struct.pack("<I", sector_size),
    }
    if parent:
        texts = ["parent_linkage", f"{{{uuid.UUID(bytes_le=parent[1])}}}".upper(), "relative_path", f".\\{parent[0]}"]
        sizes = [2 * len(text) for text in texts]
        entries = [
            struct.pack("<IIHH", 44 + sum(sizes[:at]), 44 + sum(sizes[: at + 1]), *sizes[at : at + 2]) for at in (0, 2)
        ]
        items["a8d35f2d-b30b-454d-abf7-d3d84834ab0c"] = b"".join(
            [struct.pack("<18xH", 2), *entries, "".join(texts).encode("utf-16-le")]
        )
    regions = struct.pack("<4s4xI4x", b"regi", 2)
    regions += struct.pack("<16sQII", guid("8b7ca206-4790-4b9a-b8fe-575f050f886e"), MIB, MIB, 1)
    regions += struct.pack("<16sQII", guid("2dc27766-f623-4200-9d64-115e9bfd4a08"), 2 * MIB, MIB, 1)
    parts = {
        0: b"vhdxfile",
        64 << 10: checked(struct.pack("<4s4xQ16x16s16s", b"head", 1, own_id, b"\1" * has_log), 4096),
        192 << 10: checked(regions, 64 << 10),
        MIB: struct.pack("<8s2xH", b"metadata", len(items)),
        2 * MIB: struct.pack("<Q", 3 * MIB | (7 if parent else 6)),
        2 * MIB + 8 * 8 * sector_size: struct.pack("<Q", 4 * MIB | 6),
        3 * MIB: b"\xee" * MIB if parent else b"",
        4 * MIB: sum(1 << number for number in sectors).to_bytes(256, "little"),
    }
    for number, (key, value) in enumerate(items.items()):
        parts[MIB + 32 + 32 * number] = struct.pack("<16sII", guid(key), (64 + number) << 10, len(value))
        parts[MIB + ((64 + number) << 10)] = value
    blank(path, 5 * MIB)
    for offset, data in [*parts.items(), *((3 * MIB + at * sector_size, data) for at, data in sectors.items())]:
        patch(path, offset, data)
    return path


def physical_volume(number, volumes, data, count=1):
    """One of `count` in the group `data-vg`, with extents of 1 MiB. `volumes` has the text of each one's segments."""

    def crc(data):
        return struct.pack("<I", zlib.crc32(data, 0x0A685930) ^ 0xFFFFFFFF)

    def spelled(letter):
        return "-".join(letter * width for width in (6, 4, 4, 4, 4, 4, 6))

    text = f'data-vg {{\nid = "{spelled("G")}"\nseqno = 3\nextent_size = 2048\nphysical_volumes {{\n'
    text += "".join(f'pv{n} {{\nid = "{spelled(str(n))}"\npe_start = 2048\n}}\n' for n in range(count))
    text += "}\nlogical_volumes {\n"
    for name, segments in volumes.items():
        text += f'{name} {{\nid = "{spelled(name[0])}"\nstatus = ["READ", "VISIBLE"] # a {{ comment\n'
        text += "".join(f"segment{n} {{\n{body}\n}}\n" for n, body in enumerate(segments, 1)) + "}\n"
    text = (text + '}\n}\ncontents = "Text Format Volume Group"\n\0').encode()
    label = struct.pack(
        "<I8s32s9Q", 32, b"LVM2 001", b"%d" % number * 32, MIB + len(data), MIB, 0, 0, 0, 4096, MIB - 4096, 0, 0
    )
    label = label.ljust(492, b"\0")
    area = (struct.pack("<16sIQQQQ", b" LVM2 x[5A%r0N*>", 1, 4096, MIB - 4096, 512, len(text)) + crc(text)).ljust(
        508, b"\0"
    )
    start = bytes(512) + b"LABELONE" + struct.pack("<Q", 1) + crc(label) + label
    return (start.ljust(4096, b"\0") + crc(area) + area + text).ljust(MIB, b"\0") + data


def linear(start, count, *stripes):
    listed = ", ".join(f'"pv{physical}", {first}' for physical, first in stripes)
    return (
        f'start_extent = {start}\nextent_count = {count}\ntype = "striped"\nstripe_size = 128\nstripes = [\n{listed}\n]'
    )
