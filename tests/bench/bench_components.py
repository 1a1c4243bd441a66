"""How often components raise a medium or high finding: python tests/bench/bench_components.py FOLDER...

Each folder holds real skills, commands or instruction files, such as a clone of a public collection.
"""

import collections
import json
import pathlib
import shutil
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[2]
KINDS = ("skill", "command", "subagent", "instructions")
MOST_RAISED = 0.02


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def measure(folder, work):
    """A skill counts once, whichever of its files raised the finding."""
    shutil.copytree(str(folder), str(work / "image/home/ann/.agents/all"), True, shutil.ignore_patterns(".git"))
    report = [sys.executable, str(ROOT / "doubleagent.py"), "report", str(work / "image"), "-o", str(work / "out")]
    subprocess.run(report, stdout=subprocess.DEVNULL, check=False)
    installed = lines(work / "out/installed.jsonl")
    owner = {one["source_file"]: one["part_of"] or one["source_file"] for one in installed}
    kinds = {one["source_file"]: one["kind"] for one in installed if one["kind"] in KINDS}
    raised = set()
    for finding in lines(work / "out/findings.jsonl"):
        if finding["severity"] != "low" and owner.get(finding.get("source_file")) in kinds:
            raised.add(owner[finding["source_file"]])
            print("   ", finding["rule"], finding["source_file"].partition("/all/")[2], ascii(finding["excerpt"][:260]))
    print(f"{folder.name}: {len(raised)} of {len(kinds)}", dict(collections.Counter(kinds.values())))
    return len(raised), len(kinds)


def main(folders):
    counts = []
    for given in folders:
        with tempfile.TemporaryDirectory() as directory:
            counts.append(measure(pathlib.Path(given), pathlib.Path(directory)))
    raised, total = map(sum, zip(*counts))
    print(f"in all: {raised} of {total}, {raised / max(total, 1):.1%} (limit {MOST_RAISED:.0%})")
    return int(not total or raised > total * MOST_RAISED)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
