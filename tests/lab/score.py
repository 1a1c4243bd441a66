"""Score captures again, without running an agent, and list what their parsers did not know."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
from facts import Facts, calls_in, restored_facts, text_hash  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
KEY = ".truth.json"
COUNTED = {"unknown": "unknown record", "drift": "changed format", "other_tools": "unknown tool"}


def run(command, image, out):
    argv = [sys.executable, "-B", str(ROOT / "doubleagent.py"), command, image, "-o", out]
    return subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def restored(image, not_stored):
    """The path and hash of each version that comes back."""
    with tempfile.TemporaryDirectory() as out:
        run("restore", image, out)
        lines = (line for index in Path(out).glob("restored.jsonl") for line in index.read_bytes().splitlines())
        return {
            (version["path"], text_hash(Path(out, version["file"]).read_bytes(), not_stored))
            for version in map(json.loads, lines)
        }


def read_image(image):
    """Return the image's rows, and what the tool did not know in it."""
    with tempfile.TemporaryDirectory() as out:
        done = run("timeline", image, out)
        if done.returncode:
            return [], [f"timeline exited with {done.returncode}: {done.stdout.decode(errors='replace').strip()}"]
        rows = [json.loads(line) for line in Path(out, "timeline.jsonl").read_bytes().splitlines()]
        (found,) = json.loads(Path(out, "inventory.json").read_bytes())["inputs"]
        return rows, list(unknowns(found))


def unknowns(found):
    for source in found["sources"]:
        for key, label in COUNTED.items():
            for name, count in source[key].items():
                yield f"{label} {name} ({count}) in {source['path']}"
        if source["damaged"]:
            yield f"damaged record ({source['damaged']}) in {source['path']}"
    for key, label in (("unparsed", "unparsed file"), ("gaps", "gap"), ("problems", "problem")):
        for item in found[key]:
            yield f"{label} {item}"


def report(stem):
    """Print each wrong fact and each unknown thing of one capture, and say whether there was none."""
    truth = Path(f"{stem}{KEY}").read_bytes()
    if not truth:
        print(f"{stem.name}: FAILED: the capture did not reach its end")
        return False
    rows, unknown = read_image(f"{stem}.tar.gz")
    truth = json.loads(truth)
    facts = list(Facts(truth, rows))
    if any(call["action"] == "edit" for call in calls_in(truth)):
        facts += restored_facts(truth, restored(f"{stem}.tar.gz", truth["not_stored"]))
    wrong = [f"{fact}: {why}" for fact, why in facts if why]
    verdict = "FAILED" if wrong or unknown else "passed"
    total = f"{stem.name}: {verdict}: {len(facts) - len(wrong)} of {len(facts)} facts right, {len(unknown)} not known"
    print(total, *wrong, *unknown, sep="\n  ", flush=True)
    return verdict == "passed"


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds NAME.tar.gz and NAME{KEY}")
    parser.add_argument("names", nargs="*", metavar="NAME")
    options = parser.parse_args(argv)
    present = sorted(key.name[: -len(KEY)] for key in options.folder.glob("*" + KEY))
    missing = sorted(set(options.names) - set(present))
    if missing or not present:
        parser.error(f"no capture in {options.folder}" + "".join(f", no {name}{KEY}" for name in missing))
    verdicts = [report(options.folder / name) for name in options.names or present]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
