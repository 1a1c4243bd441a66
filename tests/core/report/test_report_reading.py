"""The page's state, its search and its conversations, in real browsers."""

import json

import pytest
from doubleagent.core.report import file_uses, row_choice

import made_up
import support
from made_up import call, finding, row

TOKEN = "ghp_" + "k7Qw2Zr9Xb4Nc8Lm1Vt6Hy3Jd5Fs0Pg2Ae9U"
SESSION = "session/h1/alice/agent-a/s1"
BERLIN = {
    "name": "Europe/Berlin",
    "offsets": {"2026-03-29T01:00:00.000Z": 7200, "2026-10-25T01:00:00.000Z": 3600},
    "until": "2027-01-01T00:00:00.000Z",
}
GISTS = "td.wide > code"


def edit(path, call_id, **arguments):
    made, result = call("write", path, "done", call_id, project_path="/srv/app")
    return [{**made, "text": json.dumps({"path": path, **arguments})}, result]


def use(of, **fields):
    """A line of files.jsonl."""
    usual = {"path": of["target"], "operation": "modify", "via": "tool", "prompt_event_id": "", "diff": ""}
    return {**of, **usual, "outcome": "ok", **fields}


def with_uses(tab, folder, rows, uses, route):
    made_up.write_timeline(folder, rows)
    support.write_jsonl(folder / "files.jsonl", uses())
    made_up.write_page(folder)
    return tab.open(folder / "report.html", route)


def banner(page):
    return page.text("#banners")


def scrolled(page):
    return page.run("Math.round(scrollY)")


@pytest.fixture
def page(show):
    box = {"host": "box.corp.example", "user": "bob", "session_id": "s2"}
    rows = [
        row(text="Check the servers"),
        *call("shell", "ping 10.0.0.1", "alive", "c1"),
        *call("shell", "ping 10.0.0.12", "lost: try curl", "c2", outcome="error"),
        *edit("conf/app.ini", "c3", old="a", new='dir = "C:\\Users\\bob"\nzone = caf\u00e9'),
        row(text="\u8bf7\u5220\u9664\u6587\u4ef6", **box),
        *call("shell", "curl https://corp.example/x", "fine", "c1", **box),
        *call("shell", "env", f"{'padding ' * 90}needle GH={TOKEN}", "c2", **box),
    ]
    return show(rows, lambda: [finding([rows[1]], severity="low", title="Minor"), finding([rows[8]], title="Major")])


def test_a_reload_keeps_all_and_the_banner_names_all_and_clear_removes_all(page):
    page.go("commands")
    page.search("ping")
    page.choose("#user", "alice")
    page.choose("#from", "2026-10-01 00:00:02")
    page.choose("[data-control='commands.outcome']", "failed")
    page.click("th button", "Command")
    page.reload()
    assert page.texts(GISTS) == ["ping 10.0.0.12"]
    assert [page.value(each) for each in ("#q", "#user", "#from")] == ["ping", "alice", "2026-10-01 00:00:02"]
    for named in ("ping", "user alice", "from 2026-10-01 00:00:02 in UTC", "outcome failed", "sorted by Command"):
        assert named in banner(page)
    page.click("#banners button", "Clear")
    assert (len(page.texts(GISTS)), banner(page), page.run("location.hash")) == (4, "", "#commands")


def test_a_tiles_filter_stays_with_its_link(page):
    page.click(".tile", "low")
    assert (page.texts(".finding h2"), "severity low" in banner(page)) == (["Minor"], True)
    page.click("#views a", "Overview")
    page.click("#views a", "Findings")
    assert page.texts(".finding h2") == ["Major", "Minor"]


def test_escape_ends_the_search(page):
    page.search("ping")
    page.press("/", "Escape")
    assert (page.value("#q"), banner(page), page.text(".count")) == ("", "", "12 events")


def test_a_sessions_address_holds_in_another_report(show):
    odd = {"session_id": "a/b?c=d&e %41 \ud800"}
    page = show([row(text="Wanted", **odd)], route="sessions")
    page.click("td a")
    address = page.run("location.hash")[1:]
    assert show([row(text="Older", session_id="0"), row(text="Wanted", **odd)], route=address).text("h1") == "Wanted"


def test_back_returns_to_the_place_in_a_long_conversation(show):
    page = show([row(text=f"prompt {number}.") for number in range(500)], route=SESSION)
    page.click(".rest button")
    page.press("j", "j")
    place = scrolled(page)
    assert "prompt 152." in page.focused()
    page.press("2")
    page.until("document.querySelector('h1').textContent === 'Findings'")
    page.back()
    assert scrolled(page) == place > 5000
    page.press("j")
    assert "prompt 153." in page.focused()


def test_back_returns_to_the_place_in_a_files_edits(show):
    page = show([each for number in range(130) for each in edit("a.txt", f"c{number}")], route="files")
    page.click("td a", "a.txt")
    page.click(".pager button", "Next")
    page.press(*"j" * 20)
    place, edit_time = scrolled(page), page.focused()
    page.press("Enter")
    page.until("document.querySelector('.turn.focus')")
    page.run("addEventListener('popstate', () => rememberPlace())")  # as a timer may, before the view is drawn
    page.back()
    assert (page.texts(".count")[0], scrolled(page), page.focused()) == ("101 to 130 of 130 uses", place, edit_time)
    assert place > 0


def test_what_is_searched_and_where_each_hit_shows(page):
    page.go("commands")
    commands = {
        "10.0.0.1": ["ping 10.0.0.1"],
        "corp.example": ["curl https://corp.example/x"],
        "curl": ["ping 10.0.0.12", "curl https://corp.example/x"],
        "command:curl": ["curl https://corp.example/x"],
        'output:"try curl"': ["ping 10.0.0.12"],
        "host:corp.example needle": ["env"],
    }
    for query, found in commands.items():
        page.search(query)
        assert page.texts(GISTS) == found, query
        assert page.run("[...document.querySelectorAll('tbody tr')].every((line) => line.querySelector('mark'))")
    assert page.texts("tbody mark") == ["corp.example", "needle"]
    assert TOKEN[4:] not in page.text()
    page.search("10.0.0.1")
    page.click("#whole")
    assert (len(page.texts(GISTS)), "parts of words" in banner(page)) == (2, True)


def test_search_sees_through_escapes_and_relative_paths(page):
    page.go("events")
    for query in ("C:\\Users\\bob", "zone", "CAF\u00c9", "/srv/app/conf/app.ini", "\u5220\u9664"):
        page.search(query)
        assert [mark.lower() for mark in page.texts("tbody mark")] == [query.lower()]
    page.search("C:\\Users\\bob")
    page.click("td a")
    assert page.texts(".turn.focus mark") == ["C:\\Users\\bob"]


def test_a_search_for_a_secret_finds_it_and_keeps_it_masked(page):
    page.search(TOKEN)
    assert page.text(".hit") == "output: in a value that is masked here"
    assert TOKEN[4:] not in page.text()
    as_listed = f"{TOKEN[:4]}********{TOKEN[-4:]}"
    page.search(as_listed)
    assert page.texts("tbody mark") == [as_listed]


def test_a_failure_counts_once(page):
    page.go("events")
    page.choose("[data-control='events.outcome']", "failed (1)")
    assert page.texts(GISTS) == ["ping 10.0.0.12"]


def test_the_period_goes_to_the_second_and_never_changes_the_view(page):
    page.go(SESSION)
    page.choose("#from", "2026")
    assert page.text("h1") == "Check the servers"
    page.go("events?from=2026-10-01 00:00:02&to=2026-10-01T00:00:04")
    assert page.text(".count") == "3 events"
    page.choose("#to", "2026-02-30")
    assert (page.text(".count"), "is not a time" in banner(page)) == ("11 events", True)


def test_times_are_in_utc_or_the_hosts_zone_and_say_which(show):
    rows = [row(timestamp_utc=f"2026-10-25T0{hour}:30:00.000Z") for hour in (0, 1)]
    page = show([*rows, row(host="h2", timestamp_utc="2026-10-25T01:45:00.000Z")], route="events", timezone=BERLIN)
    assert [time[11:] for time in page.texts("time")] == ["00:30:00 UTC", "01:30:00 UTC", "01:45:00 UTC"]
    page.choose("#zone", "Host")
    assert [time[11:] for time in page.texts("time")] == ["02:30:00 UTC+02:00", "02:30:00 UTC+01:00", "01:45:00 UTC"]
    assert "Europe/Berlin), but UTC on 1 host" in banner(page)
    page.choose("#from", "2026-10-25 02:30")
    assert page.text(".count") == "2 events"


def helpers(*briefs):
    """Subagents that are all started before any has ended."""
    calls = [call("subagent", "helper", "done", f"c{number}") for number in range(len(briefs))]
    rows = [row(text="First wish"), row(text="Second wish")]
    rows += [{**made, "text": json.dumps({"prompt": brief})} for (made, _), brief in zip(calls, briefs)]
    for number, brief in reversed(list(enumerate(briefs))):
        child = {"session_id": f"child{number}", "parent_session_id": "s1"}
        rows += [
            row("system", brief, action="context", actor="agent", **child),
            *call("shell", f"job{number}", **child),
        ]
    return [*rows, *(result for _, result in calls), row(text="Third wish")]


def test_parallel_subagents_have_names_and_lead_to_their_calls_and_prompt(show):
    page = show(helpers('Read the "logs"\nslowly', "Count the files"), route=SESSION)
    assert page.texts(".branch a") == ['Read the "logs" slowly', "Count the files"]
    page.click(".branch a", "logs")
    page.click(".to-starter")
    assert 'Read the "logs"' in page.text(".turn.focus")
    page.back()
    page.click(".to-prompt")
    assert page.texts(".turn.focus .prose") == ["Second wish"]


def test_no_call_is_named_where_several_fit(show):
    page = show(helpers("Same", "Same"), route="session/h1/alice/agent-a/child0")
    assert "no one call can be told" in page.text(".facts")
    assert page.texts(".to-starter, .to-prompt") == []


def test_a_later_call_that_names_a_subagent_did_not_start_it(show):
    rows = [*helpers("Count"), *call("subagent", "child0", "", "later", timestamp_utc=made_up.stamp(60))]
    page = show(rows, route="session/h1/alice/agent-a/child0")
    page.click(".to-starter")
    assert rows[2]["event_id"] in page.text(".turn.focus")


def test_a_prompt_before_missing_rows_is_not_called_the_calls_own(show, monkeypatch):
    monkeypatch.setattr(row_choice, "NEWEST_ROWS", 2)
    monkeypatch.setattr(row_choice, "FINDING_SESSION_ROWS", 0)
    rows = [row(text="Early"), row(text="The true one"), *call("shell", "ls")]
    page = show(rows, lambda: [finding([rows[0]])], SESSION)
    assert "rows between are missing" in page.text(".to-prompt")


def test_one_step_to_the_end_the_prompt_and_the_next_hit(show):
    rows = [row(text="Go on"), *(each for n in range(1600) for each in call("shell", f"step {n % 900}", "", f"c{n}"))]
    page = show(rows, route=SESSION)
    for key, text in (("G", "step 699"), ("p", "Go on")):
        page.press(key)
        page.until(
            f"document.activeElement.matches('.turn.focus') && document.activeElement.textContent.includes('{text}')"
        )
    page.search('"step 400"')
    page.click(".crumb .to-hit", "2 turns found")
    page.click(".turn.focus .to-hit")
    assert rows[2601]["event_id"] in page.text(".turn.focus")


def test_a_cut_edit_is_not_one_line_of_escapes(show, monkeypatch):
    monkeypatch.setattr(row_choice, "TEXT_BUDGET", 0)
    page = show(edit("a.txt", "c1", content="line\n" * 900), route=f"event/e{1:023x}")
    assert "line\nline\n" in page.text(".turn.focus")


def test_files_by_use_and_model_with_masked_diffs(watched, tmp_path, monkeypatch):
    monkeypatch.setattr(file_uses, "DIFF_BUDGET", 0)
    rows = [
        *call("write", "/a", model="m1"),
        *call("read", "/b", TOKEN, "c2", model="m2"),
        *call("write", "/a", "", "c3"),
    ]
    diff = f"--- /a\n+++ /a\n@@\n-old\n+key={TOKEN}\n"

    def uses():
        return [use(rows[0], diff=diff), use(rows[2], operation="read"), use(rows[4], diff="+" + "x" * 299)]

    page = with_uses(watched, tmp_path, rows, uses, "files")
    assert "changed (1)" in page.texts("option")
    page.choose("[data-control='files.model']", "m2")
    assert page.texts("td.wide code") == ["/b"]
    page.go("file/h1//%2Fa")
    assert page.texts(".removed") == ["-old\n"]
    assert page.texts(".added")[0].startswith("+key=")
    assert page.text(".gap").startswith("50 characters left out")
    assert TOKEN[4:] not in page.text()
    page.click(".touch a")
    assert page.texts(".turn.focus .removed") == ["-old\n"]
