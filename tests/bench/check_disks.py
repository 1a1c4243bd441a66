"""Compare the files and hashes in whole disk images with what The Sleuth Kit gives.

usage: check_disks.py IMAGE...

Made for images that others made, such as those in dfvfs's `test_data`. Needs `mmls`, `fls` and `icat`, and `qemu-img`
for QCOW2, which they cannot read. Volumes in LVM are left out.
"""

import contextlib
import hashlib
import re
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from doubleagent.core.disk import disk  # noqa: E402


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=False).stdout


def ours(found, work):
    pairs = []
    for mount in found.mount(work, print, False, lambda _: {}).mounts.values():
        pending = ["/"]
        for folder in pending:
            names, below = mount.fs.scan(folder)
            pending += below
            for path in (mount.fs.child(folder, name) for name in names):
                if stat.S_ISREG(mount.fs.lstat(path).st_mode):
                    pairs.append((path, hashlib.sha256(mount.fs.read(path, 1 << 30)).hexdigest()))
    return sorted(pairs)


def theirs(image):
    """Regular files, less NTFS's own and alternate streams."""
    pairs = []
    for start in re.findall(r"(?m)^\d+: +[\d:]+ +(\d+)", output("mmls", image).decode()) or ["0"]:
        listing = output("fls", "-r", "-p", "-u", "-o", str(int(start)), image).decode("utf-8", "surrogateescape")
        for address, path in re.findall(r"(?m)^[r-]/r ([\d-]+):\t(.*)", listing):
            is_own = path.startswith("$") and not path.upper().startswith("$RECYCLE.BIN")
            if not is_own and not ("-" in address and ":" in path):
                data = output("icat", "-o", str(int(start)), image, address)
                pairs.append(("/" + path, hashlib.sha256(data).hexdigest()))
    return sorted(pairs)


def is_same(image):
    with contextlib.ExitStack() as stack:
        work, found = stack.enter_context(tempfile.TemporaryDirectory()), disk.named(image, stack)
        readable = image
        if found.image.format == "QCOW2":
            readable = str(Path(work, "converted.raw"))
            subprocess.run(["qemu-img", "convert", "-O", "raw", image, readable], check=True)
        mine, other = ours(found, work), theirs(readable)
    print(
        f"{Path(image).name}: {len(mine)} files, {len(other)} by The Sleuth Kit, {len(set(mine) ^ set(other))} differ"
    )
    return mine == other != []


if __name__ == "__main__":
    sys.exit(int(not all(list(map(is_same, sys.argv[1:])))) if sys.argv[1:] else __doc__)
