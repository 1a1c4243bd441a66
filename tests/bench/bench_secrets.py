"""How many generated passwords and keys keep six or more characters after redaction, by the form that they are in."""

import collections
import random
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "tests" / "core" / "secrets")]


def main():
    from doubleagent.core.secrets.scan import redact
    from generated_secrets import cases, pieces_left

    planted = list(cases(random.Random(2026), 1000))
    left = collections.Counter(name for name, text, value in planted if pieces_left(value, redact(text)))
    print(f"{sum(left.values())} of {len(planted):,}:", ", ".join(f"{name} {n}" for name, n in left.most_common()))


if __name__ == "__main__":
    main()
