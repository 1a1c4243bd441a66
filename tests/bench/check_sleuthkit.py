"""Compare the files and hashes on NTFS and ext volumes with what The Sleuth Kit gives.

usage: check_sleuthkit.py VOLUME...

Made for images that others made, such as the `.raw` volumes in dfvfs's `test_data`. Needs `fls` and `icat`.
"""

import hashlib
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from doubleagent.core.disk import ext, ntfs  # noqa: E402


def ours(image):
    """Per path, a file's hash, why it was refused, or None for anything but a file."""
    with open(image, "rb") as stream, tempfile.TemporaryDirectory() as work:
        reader = ntfs.Ntfs if ntfs.recognises(stream.read(65536)) else ext.Ext
        files, found, pending = reader(stream, work, print), {}, ["/"]
        while pending:
            folder = pending.pop()
            names, below = files.scan(folder)
            pending += below
            for path in (files.child(folder, name) for name in names):
                try:
                    is_file = stat.S_ISREG(files.lstat(path).st_mode)
                    found[path] = hashlib.sha256(files.open(path).read()).hexdigest() if is_file else None
                except OSError as error:
                    found[path] = error
        return found


def theirs(image):
    """Per path, the address for `icat`. NTFS's own files and alternate streams are left out."""
    lines = subprocess.check_output(["fls", "-r", "-p", "-u", image]).decode("utf-8", "surrogateescape").splitlines()
    found = {}
    for head, path in (line.split(":\t", 1) for line in lines):
        address = head.split()[-1]
        is_own = path.startswith("$") and not path.upper().startswith("$RECYCLE.BIN")
        if not is_own and not ("-" in address and ":" in path):
            found["/" + path] = address
    return found


def differences(image):
    mine, other = ours(image), theirs(image)
    wrong = [f"{path}: listed by only one" for path in sorted(set(mine) ^ set(other))]
    hashed = [path for path in mine if isinstance(mine[path], str) and path in other]
    for path in hashed:
        data = subprocess.run(["icat", image, other[path]], stdout=subprocess.PIPE, check=False).stdout
        if hashlib.sha256(data).hexdigest() != mine[path]:
            wrong.append(f"{path}: the hashes differ")
    refused = [f"{path}: refused: {error.strerror}" for path, error in mine.items() if isinstance(error, OSError)]
    print(
        f"{Path(image).name}: {len(mine)} names, {len(hashed)} hashes, {len(wrong)} differ",
        *wrong,
        *refused,
        sep="\n  ",
    )
    return len(wrong) + (not hashed)


if __name__ == "__main__":
    sys.exit(int(sum(map(differences, sys.argv[1:])) > 0) if sys.argv[1:] else __doc__)
