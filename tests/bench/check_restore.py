"""Whether `restore` gives from an image's `collect --deep` archive all that it gives from the image.

Usage: check_restore.py IMAGES [ARCHIVES]. IMAGES holds NAME.tar.gz files. With ARCHIVES, each collection is left there
as NAME.tar.gz, beside a copy of any NAME.*.json, so that whatever scores the images can score the collections too.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import TOOL


def versions(evidence, out):
    subprocess.run([*TOOL, "restore", str(evidence), "-o", str(out)], stdout=subprocess.DEVNULL, check=False)
    lines = (out / "restored.jsonl").read_bytes().splitlines()
    return {(version["path"], version["sha256"]) for version in map(json.loads, lines)}


def check(image, work, archives):
    (work / "root").mkdir()
    subprocess.run(["tar", "-xf", str(image), "-C", str(work / "root")], check=True)
    subprocess.run([*TOOL, "collect", "-q", "--deep", "-r", str(work / "root"), "-o", str(work)], check=True)
    (archive,) = work.glob("*.tar.gz")
    wanted, got = versions(image, work / "of-image"), versions(archive, work / "of-archive")
    print(
        f"{image.name}: {len(wanted)} versions, {len(wanted - got)} lost and {len(got - wanted)} gained by collecting"
    )
    if archives:
        shutil.copy(str(archive), str(archives / image.name))
        for beside in image.parent.glob(image.name.split(".")[0] + ".*.json"):
            shutil.copy(str(beside), str(archives))
    return bool(wanted) and wanted == got


def main(images, archives=None):
    results = []
    if archives:
        Path(archives).mkdir(parents=True, exist_ok=True)
    for image in sorted(Path(images).glob("*.tar.gz")):
        with tempfile.TemporaryDirectory() as work:
            results.append(check(image, Path(work), archives and Path(archives)))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
