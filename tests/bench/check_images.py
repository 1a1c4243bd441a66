"""Check the promises that need no answer key on a folder of real, undamaged images (`*.tar.gz`).

usage: check_images.py FOLDER

For each image: no unknown or damaged record, problem or unparsed transcript; no trace of a deleted transcript; the
same conversation with --recover, and from its `collect --deep` archive; no high finding but approvals being off.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[:0] = [str(Path(__file__).resolve().parents[depth]) for depth in (1, 2)]
import support  # noqa: E402

GONE = ("transcript_deleted", "transcript_expired", "transcript_missing", "chain_break")


def conversation(timeline):
    """Without what depends on the host's name, and `sequence`, which also counts system rows."""
    left_out = ("host", "event_id", "sequence")
    rows = (row for row in timeline.rows if row["turn_type"] != "system")
    return sorted(repr([value for name, value in row.items() if name not in left_out]) for row in rows)


def faults(archive, work):
    found = support.Timeline(archive)
    yield from found.problems
    yield from (f"{s['path']}: unknown {s['unknown']}" for s in found.sources if s["unknown"])
    yield from (f"{file['path']}: unparsed" for file in found.inventory["inputs"][0]["unparsed"])
    yield from (f"{row['source_file']}: {row['target']}" for row in found.rows if row["target"] in GONE)
    if conversation(support.Timeline(archive, "--recover")) != conversation(found):
        yield "--recover changes the conversation"
    image = work / "image"
    image.mkdir()
    subprocess.run(["tar", "-xzf", str(archive), "--numeric-owner", "-C", str(image)], check=True)
    support.run("collect", "-q", "--deep", "-r", image, "-o", work / "collected")
    if conversation(support.Timeline(*(work / "collected").glob("*.tar.gz"))) != conversation(support.Timeline(image)):
        yield "its collection has another conversation"
    support.run("report", archive, "-o", work / "report", "--jobs", "1")
    for finding in support.read_jsonl(work / "report/findings.jsonl"):
        if finding["severity"] == "high" and finding["category"] != "permission_bypass":
            yield f"high finding: {finding['title']}"


def main(folder):
    archives, clean = sorted(Path(folder).glob("*.tar.gz")), 0
    for archive in archives:
        with tempfile.TemporaryDirectory() as work:
            found = list(faults(archive, Path(work)))
        for fault in found:
            print(f"{archive.name}: {fault}")
        clean += not found
    print(f"{clean} of {len(archives)} images are clean")
    return int(not archives or clean < len(archives))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
