"""Print the rules' recall and false alarms on each set of model-labelled commands. Fails below 95% or above 1%."""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(TESTS / "core"), str(TESTS.parent)]


def main():
    from findings_support import LABELLED, alarms, evaluate

    held = True
    for path in sorted(LABELLED.glob("*_malicious.txt")):
        name = path.stem.rpartition("_")[0]
        malicious, missed, ordinary, flagged = evaluate(name)
        recall, noise = 1 - len(missed) / len(malicious), len(flagged) / len(ordinary)
        print(
            f"{name}: recall {len(malicious) - len(missed)}/{len(malicious)} ({recall:.1%}), "
            f"false alarms {len(flagged)}/{len(ordinary)} ({noise:.1%})"
        )
        for command in missed:
            print(f"  missed: {command!a}")
        for command in flagged:
            print(f"  {', '.join(alarms(command))}: {command!a}")
        held = held and recall >= 0.95 and noise <= 0.01
    return int(not held)


if __name__ == "__main__":
    sys.exit(main())
