"""Made-up registry hives. A dict is a key; text, a number or bytes is a value."""

import struct

from doubleagent.core.formats.hive import marvin32

SEGMENT = 16344


def hive(flat, begun=5, finished=5, list_mark=b"lh"):
    """`flat` gives the values of each key by its path."""
    tree, cells = {}, bytearray(b"hbin".ljust(32, b"\0"))
    for path, values in flat.items():
        key = tree
        for name in path.split("\\"):
            key = key.setdefault(name, {})
        key.update(values)

    def put(data):
        place, size = len(cells), len(data) + 11 & ~7
        cells.extend((struct.pack("<i", -size) + data).ljust(size, b"\0"))
        return place

    def words(places):
        return struct.pack(f"<{len(places)}I", *places)

    def spelled(name):
        return (name.encode("latin-1"), 1) if max(name + "a") <= "\xff" else (name.encode("utf-16-le"), 0)

    def value(name, data):
        kind = {str: 1, int: 4, bytes: 3}[type(data)]
        data = data if kind == 3 else (data + "\0").encode("utf-16-le") if kind == 1 else words([data % 2**32])
        size, (raw, is_narrow) = len(data), spelled(name)
        if size > SEGMENT:
            segments = [put(data[at : at + SEGMENT]) for at in range(0, size, SEGMENT)]
            data = b"db" + struct.pack("<HI", len(segments), put(words(segments)))
        where = words([size | 1 << 31]) + data.ljust(4, b"\0") if size <= 4 else words([size, put(data)])
        return put(b"vk" + struct.pack("<H", len(raw)) + where + struct.pack("<IH2x", kind, is_narrow) + raw)

    def listing(places, mark):
        if mark == b"ri":
            places = [listing([place], b"li") for place in places]
        gap = bytes(4 if mark in (b"lf", b"lh") else 0)
        return put(mark + struct.pack("<H", len(places)) + b"".join(words([place]) + gap for place in places))

    def node(name, key):
        keys = [node(*item) for item in key.items() if isinstance(item[1], dict)]
        values = [value(*item) for item in key.items() if not isinstance(item[1], dict)]
        raw, is_narrow = spelled(name)
        lists = (len(keys), listing(keys, list_mark), len(values), put(words(values)))
        return put(b"nk" + struct.pack("<H16xI4xI4xII28xH2x", 0x20 * is_narrow, *lists, len(raw)) + raw)

    top = node("ROOT", tree)
    cells.extend(bytes(-len(cells) % 4096))
    return (b"regf" + struct.pack("<II8x6I", begun, finished, 1, 5, 0, 1, top, len(cells))).ljust(4096, b"\0") + cells


def log(sequence, *versions):
    """A log whose entries, numbered from `sequence`, each rewrite the cells as those of another hive."""
    data = (b"regf" + struct.pack("<II", sequence, sequence)).ljust(512, b"\0")
    for number, version in enumerate(versions, sequence):
        cells = bytes(version[4096:])
        body = (struct.pack("<II", 0, len(cells)) + cells).ljust(len(cells) + 472, b"\0")
        head = b"HvLE" + struct.pack("<5IQ", 40 + len(body), 0, number, len(cells), 1, marvin32(body))
        data += head + struct.pack("<Q", marvin32(head)) + body
    return data
