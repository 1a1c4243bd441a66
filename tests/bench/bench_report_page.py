"""Time report.html in headless Chromium: opening it, searching, and each view.

usage: bench_report_page.py [ROWS]
"""

import pydoc_data.topics
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[:0] = [str(Path(__file__).resolve().parents[1]), str(Path(__file__).resolve().parents[2])]

import made_up  # noqa: E402
from browser import Chromium  # noqa: E402

LOAD_SECONDS = 10
ACTION_SECONDS = 1.5
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def make_rows(count):
    """Half of the rows are one long session, and the rest are sessions of 200."""
    chance, prose = random.Random(1), " ".join(pydoc_data.topics.topics.values())

    def text(median):
        start = chance.randrange(len(prose) - 60000)
        return prose[start : start + min(60000, int(chance.lognormvariate(0, 1.2) * median))]

    for number in range(0, count, 8):
        session = number // 200 if number > count // 2 else 0
        whose = {"session_id": f"s{session}", "agent": f"agent-{session % 5}", "user": f"user{session % 3}"}
        yield made_up.row("user", text(150), **whose)
        yield from made_up.call(
            "shell", f"curl https://h{number % 999}.example/{number}", text(600), f"a{number}", **whose
        )
        yield from made_up.call("read", f"/srv/m{number % 499}.py", text(3000), f"b{number}", **whose)
        yield from made_up.call("write", f"/srv/m{number % 4999}.py", "done", f"c{number}", **whose)
        yield made_up.row("assistant", text(300), **whose)


def main(count="200000"):
    with tempfile.TemporaryDirectory() as work:
        folder = made_up.write_timeline(Path(work, "out"), make_rows(int(count)))
        cited = made_up.row(event_id=f"e{int(count) // 4:023x}", timestamp_utc=made_up.stamp(int(count) // 4))
        made_up.write_page(folder, [made_up.finding([cited])])
        print(f"{int(count):,} rows in a page of {(folder / 'report.html').stat().st_size / 1e6:.0f} MB")
        page = Chromium(shutil.which("chromium") or sys.exit("chromium is not installed"), Path(work, "profile"))
        try:
            return measure(page, folder / "report.html", cited["event_id"])
        finally:
            page.close()


def measure(page, path, event_id):
    def busy():
        """The CPU time of the page's own thread, which other load on the machine hardly changes."""
        metrics = page.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ThreadTime")

    def timed(name, limit, action, *arguments):
        busy_before, start = busy(), time.perf_counter()
        action(*arguments)
        page.run(PAINTED)
        seconds = time.perf_counter() - start
        print(f"{name:40} {seconds:5.2f} s (limit {limit}), {busy() - busy_before:5.2f} s of CPU")
        return seconds <= limit

    page.send("Performance.enable")
    held = [timed("open", LOAD_SECONDS, page.open, path)]
    for route in (
        "findings",
        "event/" + event_id,
        "sessions",
        "commands",
        "files",
        "hosts",
        "components",
        "integrity",
        "guests",
        "coverage",
        "overview",
        "events",
    ):
        held.append(timed(route, ACTION_SECONDS, page.go, route))
    for query in ("no-such-words", "the", "generator yield", "command:curl output:the", "/srv/m12.py"):
        held.append(timed(f"search {query}", ACTION_SECONDS, page.search, query))
    held.append(timed("sort the matches", ACTION_SECONDS, page.click, "th button", "Event"))
    held.append(timed("clear", ACTION_SECONDS, page.click, "#banners button"))
    held.append(timed("a period", ACTION_SECONDS, page.choose, "#from", "2026-10-01 12:00:30"))
    return int(not all(held) or bool(page.complaints()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
