import csv
import io
import json
import textwrap

import pytest
from doubleagent.core.collect import fleet

import support


def host(name, at="2026-10-04T16:31:54Z"):
    counts = {"users_scanned": 2, "users_unreadable": 0, "docker_volumes": 0}
    return line({"type": "host", "host": name, "collector": "2.0.0", "mode": "live", "at": at, **counts})


def agent(name, user="zoë", which="aider"):
    times = {"first": "2026-09-15T01:02:03Z", "last": "2026-10-04T16:31:11Z"}
    head = {"type": "agent", "host": name, "user": user, "agent": which, "files": 6, "bytes": 318}
    return line({**head, **times, "projects": 1, "evidence": ".aider,.aider*"})


def line(record):
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n"


def table(tmp_path, *contents):
    for number, content in enumerate(contents):
        support.write(tmp_path / "saved" / f"{number}.txt", content)
    result = support.run("inventory", tmp_path / "saved")
    assert result.code == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out, newline=""))), result.err


TWO_HOSTS = host("h2") + host("h1") + agent("h1")
TABLE = (
    "host,user,agent,files,bytes,first,last,projects,evidence,mode,collector,at,users_scanned,users_unreadable,"
    "docker_volumes,gaps\r\n"
    'h1,zoë,aider,6,318,2026-09-15T01:02:03Z,2026-10-04T16:31:11Z,1,".aider,.aider*",live,2.0.0,2026-10-04T16:31:54Z,2,0,0,0\r\n'
    "h2,,,,,,,,,live,2.0.0,2026-10-04T16:31:54Z,2,0,0,0\r\n"
)
SUMMARY = "2 hosts: 1 with agents, 1 with none found\n  aider  1 host, 1 user\n"
SAVED_AS = {
    "plain": TWO_HOSTS,
    "utf-16": TWO_HOSTS.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": TWO_HOSTS.encode("utf-16-be"),
    "marked": TWO_HOSTS.encode("utf-8-sig"),
    "utf-16 appended": host("h2").encode() + (host("h1") + agent("h1")).encode("utf-16"),
    "utf-8 appended": host("h2").encode("utf-16") + (host("h1") + agent("h1")).encode(),
    "console": 'Welcome {guest}\n{"status":"ok"}\nPS C:\\> run\n' + TWO_HOSTS + "home of a: /home/a\nPS C:\\> ",
    "prefixed": "".join(f"\x1b[32m12:00 h | {text} \x1b[0m\r" for text in TWO_HOSTS.splitlines()),
    "glued": TWO_HOSTS.replace("\n", ""),
    "interleaved": host("h1") + host("h2") + agent("h1"),
    "exported": json.dumps({"resources": [{"stdout": TWO_HOSTS, "stderr": ""}]}, indent=2),
    "pretty": json.dumps([json.loads(text) for text in TWO_HOSTS.splitlines()], indent=2, sort_keys=True),
    "csv": 'id,stdout\n1,"' + TWO_HOSTS.replace('"', '""') + '"\n',
    "retyped": TWO_HOSTS.replace("16:31:54Z", "22:01:54+05:30").replace(":6,", ":6.0,").replace(":318", ':"318"'),
    "pasted twice": TWO_HOSTS * 2,
}


@pytest.mark.parametrize("form", sorted(SAVED_AS))
def test_the_same_table_however_it_was_saved(tmp_path, form):
    assert support.run("inventory", support.write(tmp_path / "a.txt", SAVED_AS[form])) == (0, TABLE, SUMMARY)


def test_a_guessed_encoding_is_reported(tmp_path):
    rows, err = table(tmp_path, TWO_HOSTS.encode("cp1252"))
    assert rows[0]["user"] == "zoë" and "read as Windows-1252" in err


@pytest.mark.parametrize("width", [7, 80, 120])
def test_wrapped_lines_are_joined_and_reported(tmp_path, width):
    lines = (part for text in TWO_HOSTS.splitlines() for part in textwrap.wrap(text, width, break_on_hyphens=False))
    result = support.run("inventory", support.write(tmp_path / "a.txt", "\r\n".join(lines)))
    assert (result.out, result.err.count("joined again")) == (TABLE, 3)


def test_a_line_cut_anywhere_is_reported_and_the_host_is_not_called_clean(tmp_path):
    whole = agent("h1").rstrip()
    for piece in [whole[:end] for end in range(1, len(whole))] + [whole[start:] for start in range(1, 150, 10)]:
        rows, err = table(tmp_path, host("h1") + piece + "\n" + host("h2"))
        assert "0.txt:2: line cut off" in err, piece
        assert [(row["host"], row["evidence"]) for row in rows] == [("h1", fleet.INCOMPLETE), ("h2", "")]


def test_the_latest_run_counts_even_if_it_found_less(tmp_path):
    rows, err = table(tmp_path, host("H1", "2026-10-05T00:00:00Z"), host("h1") + agent("h1"))
    assert [(row["agent"], row["at"]) for row in rows] == [("", "2026-10-05T00:00:00Z")]
    assert "counts, not 2026-10-04T16:31:54Z" in err


def test_agent_lines_never_take_another_runs_time(tmp_path):
    rows, err = table(tmp_path, agent("h0"), host("h1") + host("h1")[:60] + "\n" + agent("h1"))
    assert [(row["host"], row["agent"], row["at"]) for row in rows] == [
        ("h0", "aider", ""),
        ("h1", "", "2026-10-04T16:31:54Z"),
    ]
    assert err.count("have no host line") == 2


def test_a_field_of_the_wrong_type_costs_its_line(tmp_path):
    rows, err = table(tmp_path, host("h1") + agent("h1", "a").replace(":6,", ":[6],") + agent("h1", "b"))
    assert [row["user"] for row in rows] == ["b"]
    assert "0.txt:2: agent line not read: files is not a whole number" in err


@pytest.mark.parametrize("change", [('"type":"agent",', ""), ("2026-09-15T01:02:03Z", "09/10/2026 01:02")])
def test_a_line_that_cannot_be_understood_is_not_passed_over(tmp_path, change):
    rows, err = table(tmp_path, host("h1") + agent("h1").replace(*change))
    assert [row["evidence"] for row in rows] == [fleet.INCOMPLETE] and "line not read" in err


def test_no_cell_is_a_formula(tmp_path):
    rows, _ = table(tmp_path, host("=h()") + agent("=h()", "@a\n\x1b"))
    assert (rows[0]["host"], rows[0]["user"]) == ("'=h()", "'@a\n\x1b")


def test_the_output_file_is_not_read_back(tmp_path):
    saved, out = support.write(tmp_path / "a.txt", TWO_HOSTS), tmp_path / "fleet.csv"
    for _ in range(2):
        assert support.run("inventory", tmp_path, "-o", out) == (0, "", SUMMARY)
    assert out.read_bytes() == TABLE.encode()
    assert support.run("inventory", saved, "-o", saved).code == 2


def test_inputs_without_an_inventory(tmp_path):
    result = support.run("inventory", support.write(tmp_path / "a.txt", "timed out\n"))
    assert (result.code, result.out) == (1, "") and "a.txt: no inventory lines" in result.err
    assert support.run("inventory", tmp_path / "x") == (2, "", f"error: {tmp_path / 'x'}: no such file or directory\n")
