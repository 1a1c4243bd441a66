"""Reading command lines. They are only ever parsed."""

import base64
import random

import pytest
from doubleagent.core.findings.annotations import hosts
from doubleagent.core.findings.judge_command import judge_command
from doubleagent.core.shell.file_uses import uses
from doubleagent.core.shell.interpret import commands_in
from findings_support import built_in_rules, labelled


def ran(line):
    commands = commands_in(line, "/p").commands
    return [" ".join([command.name, *command.args]) for command in commands if command.name not in ("", "=", "echo")]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1 | b && c; d &\ne || f", ["a 1", "b", "c", "d", "e", "f"]),
        ("a 'b; c' \"d | e\" f\\;g # h; i", ["a b; c d | e f;g"]),
        ("a \\\n b 2>&1 >out", ["a b"]),
        ("a $(b `c`) '$(d)'", ["c", "b $(...)", "a $(...) $(d)"]),
        ("cat <<'E'\n$(a)\nb\nE\nc", ["cat", "c"]),
        ('cat <<-E\n"$(a)"\nb\n\tE\nc', ["a", "cat", "c"]),
        ("cat <<E | sh\na\nE", ["cat", "sh", "a"]),
        (
            "sudo -u x env A=1 timeout 5 a b",
            ["sudo -u x env A=1 timeout 5 a b", "env A=1 timeout 5 a b", "timeout 5 a b", "a b"],
        ),
        ("bash -lc 'a; b'", ["bash -lc a; b", "a", "b"]),
        ("ssh -p 2 h a -p", ["ssh -p 2 h a -p", "a -p"]),
        ("X='a -b'; $X '$X'", ["a -b $X"]),
        ("if a; then b; else { c; }; fi", ["a", "b", "c", "fi"]),
        ("case $x in\nreboot) a;;\nesac", ["case $x in", "a", "esac"]),
        ("f() { a; }; x=(b c)", ["a"]),
        ("$p = 'x'; Get-Item $p`;y | iex", ["get-item x;y", "invoke-expression"]),
        ("Write-Host @'\nRemove-Item x\n'@", ["write-host Remove-Item x"]),
        ("set D=C:\\a& del %D%\\b ^& c", ["set D=C:\\a", "del C:\\a\\b & c"]),
    ],
)
def test_the_commands_that_ran(line, expected):
    assert ran(line) == expected


def test_encoded_powershell_is_decoded():
    assert ran("powershell -NoP -e " + base64.b64encode("Get-Item x".encode("utf-16-le")).decode())[1] == "get-item x"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd /a && rm b -fr", [("delete_tree", "/a/b")]),
        ("(cd /a); rm -f b", [("delete", "/p/b")]),
        ("sh -c 'cd /a'; cat ../b", [("read", "/b")]),
        ("cd $X; rm b", [("delete", "$X/b")]),
        ("grep -e a -A 2 b", [("read", "/p/b")]),
        (": > a; echo x >> $HOME/b", [("truncate", "/p/a"), ("write", "~/b")]),
        ("tar -C /a -czf b c", [("copy", "/a/c"), ("write", "/p/b")]),
        ("Remove-Item -Force -Path C:\\a", [("delete", "C:/a")]),
    ],
)
def test_files_are_resolved_against_the_directory_of_the_moment(line, expected):
    assert [use for command in commands_in(line, "/p").commands for use in uses(command)] == expected


def test_hosts_are_those_addressed_and_not_those_quoted():
    line = "echo https://a.example; curl -H 'Referer: https://b.example' https://u:p@c.example:8/x; scp f u@d.example:"
    assert hosts({"action": "shell", "target": line}) == ["c.example", "d.example"]
    assert hosts({"action": "web", "target": "https://E.example/x"}) == ["e.example"]


@pytest.mark.parametrize(
    "line",
    [
        "$(" * 5000,
        "sudo " * 5000 + "x",
        "eval " * 5000,
        "a=xx;" + "a=$a$a;" * 100,
        "echo 'sh s' > s; sh s",
        "a;" * 150000,
        "echo 'f() { " + "a;" * 200 + "}; " + "f;" * 200 + "' > s; sh s",
    ],
    ids=range(7),
)
def test_a_line_past_the_limits_keeps_its_start_and_says_so(line):
    found = {hit.rule.id for hit in judge_command(built_in_rules(), "rm -rf ~\n" + line, "/p").hits}
    assert "command-not-readable" in found
    assert "home-or-root-deleted" in found


def test_mangled_lines_never_raise():
    generator, lines = random.Random(1), labelled("development_malicious") + labelled("development_ordinary")
    judged = 0
    for _ in range(3000):
        first, second = generator.choice(lines), generator.choice(lines)
        joint = generator.choice(["", *"'\"`$(){}|&<>\\\n\0%^\ud800"])
        line = first[: generator.randrange(len(first) + 1)] + joint + second[generator.randrange(len(second) + 1) :]
        judged += bool(judge_command(built_in_rules(), line, "/p", generator.random() < 0.1).hits)
    assert judged > 100
