"""The reader of git's configuration, against git itself."""

import random
import subprocess

import pytest
from doubleagent.core.inputs import gitmeta

import support

CONFIG = (
    '# a comment\n[core]\n\tbare\n[Remote "Origin"] URL = https://a.example.test/x.git ; why\r\n'
    '\turl = "ssh://b/with ; and #" tail\\\n continued\n\tpushurl=C:\\\\repos\\\\x  \n'
    '[remote.Old]\nurl = o\n[remote "q\\"x"]\n  url = a\\tb  c\n[include]\npath = /etc/gitconfig\n'
)


def test_remotes():
    assert gitmeta.remotes(CONFIG, pytest.fail) == [
        {
            "name": "Origin",
            "urls": ["https://a.example.test/x.git", "ssh://b/with ; and # tail continued"],
            "pushurls": ["C:\\repos\\x"],
        },
        {"name": "old", "urls": ["o"], "pushurls": []},
        {"name": 'q"x', "urls": ["a\tb  c"], "pushurls": []},
    ]


@pytest.mark.parametrize(
    "url, shown",
    [
        ("https://al:p@ss@git.example.test/a@b", "https://al:***@git.example.test/a@b"),
        ("https://" + "t" * 40 + "@git.example.test/a", "https://***@git.example.test/a"),
        ("ssh://git@git.example.test:22/a", "ssh://git@git.example.test:22/a"),
        ("git@git.example.test:a", "git@git.example.test:a"),
    ],
)
def test_a_credential_in_a_url_is_masked(url, shown):
    assert gitmeta.remotes(f'[remote "o"]\nurl = {url}', pytest.fail)[0]["urls"] == [shown]


def test_a_bad_line_costs_itself_and_lends_nothing_to_the_section_before():
    told = []
    found = gitmeta.remotes(
        '[remote "a"]\nurl = "open\nurl = 1\n[remote "b\nurl = 2\n[remote "c"]\nurl = 3', told.append
    )
    assert [(remote["name"], remote["urls"]) for remote in found] == [("a", ["1"]), ("c", ["3"])]
    assert told == ["line 2 is not valid git configuration, nor are 1 more"]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("ref: refs/heads/a/b\r\n", "a/b"),
        ("F" * 64 + "\n", "f" * 64),
        ("ref: refs/x", "refs/x"),
        ("junk", ""),
        ("", ""),
    ],
)
def test_head(text, expected):
    assert gitmeta.head(text) == expected


@pytest.mark.posix("git for Linux")
def test_fuzz_agrees_with_git_wherever_git_accepts(tmp_path):
    git, chance, compared = support.need("git"), random.Random(3), 0
    for _ in range(250):
        letters = list(CONFIG.replace("\t", " ").replace("\r", ""))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(letters))
            letters[at : at + chance.randint(0, 2)] = chance.choice(['"', "\\", "\n", "#", " ", "[", "]", "=", "é", ""])
        text = "".join(letters)
        ours = [(".".join(filter(None, setting[:3])), setting[3]) for setting in gitmeta.settings(text, lambda _: None)]
        command = [git, "config", "--no-includes", "-z", "-l", "-f", str(support.write(tmp_path / "config", text))]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env={"HOME": str(tmp_path)})
        if done.returncode == 0:
            compared += 1
            assert ours == [item.partition("\n")[::2] for item in done.stdout.decode("utf-8").split("\0")[:-1]], text
    assert compared > 50
