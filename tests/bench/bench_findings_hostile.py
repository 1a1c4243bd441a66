"""Time secrets and findings on texts made to be slow. Fails if four times the text takes over eight times as long.

usage: bench_findings_hostile.py [MEGABYTES]
"""

import sys
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(TESTS / "core"), str(TESTS.parent)]

OUTPUTS = (
    *(
        "a",
        "a1",
        "eyJ-",
        "eyJa.",
        "sk-",
        "ghp_",
        "A" * 19 + "1 ",
        "password=",
        "password=a1b2",
        "token: 'a ",
        "key",
        "_key=",
    ),
    *("://a:", "://a:b@", " -p", "cookie: sid=", "bearer ", "-----BEGIN PRIVATE KEY-----", "[REDACTED:", "note ai "),
    *(
        "-----END PRIVATE KEY-----",
        "Ab1+" * 12 + "\n-----END PRIVATE KEY-----",
        "echo a | sudo -S ",
        "://?sig=",
        "<system>",
    ),
    *("ignore all ", "<important>", "\u200b ", "\U000e0061"),
)
COMMANDS = (
    *("a ", "a;", "$(", "'", '"', "\\", "<<a ", "cat a|", "x=$x", "{a,", "`", "rm -rf /a ", "git push -f ", "find ~ "),
    *("aws s3 ", "psql ;", "curl -d @a ", "iex(", "python -c 'open(\"a\")' ", "claude find "),
    *("sed -i 's/a s|b s#c' f;", "cat a|wc|", "docker run -v /a:/b i cat /b/c;", "rg a;"),
)


def seconds(action, unit, size):
    from findings_support import Rows

    text = unit * (size // len(unit))
    rows = Rows().call("web", "https://example.com", output=text) if action == "output" else Rows().call(action, text)
    start = time.process_time()
    rows.findings()
    return time.process_time() - start


def main(megabytes="10"):
    size, held = int(float(megabytes) * 10**6), True
    cases = [("output", unit) for unit in OUTPUTS] + [("shell", unit) for unit in COMMANDS]
    for action, unit in [
        *cases,
        ("code", "open('a')"),
        ("code", '"""'),
        ("code", "p='/a';open(p)\n"),
        ("search", "/a"),
        ("read", "/a"),
        ("write", "/.ssh\n"),
    ]:
        small, large = seconds(action, unit, size // 4), seconds(action, unit, size)
        print(f"{action:6} {unit!a:34} {small:6.2f} s {large:6.2f} s", flush=True)
        held = held and large <= max(8 * small, 1)
    return int(not held)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
