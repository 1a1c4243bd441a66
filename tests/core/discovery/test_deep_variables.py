"""Variables read from startup files as text."""

import pytest
from doubleagent.core.discovery.shell_variables import Environment


def values(text):
    environment = Environment("/home/ann", "ann")
    environment.read(text, "/rc")
    return [value for value, _ in environment.values("V")]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("export V=~/a # moved", "/home/ann/a"),
        ('V="$HOME/a b"; export V', "/home/ann/a b"),
        ("declare -x A=1 V=/data/${USER}/a\\ b", "/data/ann/a b"),
        ("V='/a/$HOME'", "/a/$HOME"),
        ('export V="$BASE"/a\nBASE=/data', "/data/a"),
        ('export V="${XDG_CONFIG_HOME:-${HOME}/cfg}/a"', "/home/ann/cfg/a"),
        ('XDG_DATA_HOME=/d\nV="${XDG_DATA_HOME:-$HOME/x}/a"', "/d/a"),
        ("V=$XDG_DATA_HOME/a", "/home/ann/.local/share/a"),
        ('export V="${V:-/a}"', "/a"),
        ("export \\\n  V=/a\r\n", "/a"),
        ("alias w='V=~/.w agent'", "/home/ann/.w"),
        ('alias w="V=\\"$HOME/a b\\" agent"', "/home/ann/a b"),
        ("w() { env V=/a agent; }", "/a"),
        ("set -gx V $HOME/a", "/home/ann/a"),
        ("SETUVAR --export V:/a/\\x2eb", "/a/.b"),
        ("setenv V /a", "/a"),
        ("V DEFAULT=${HOME}/a", "/home/ann/a"),
        ("Environment=V=%h/a", "/home/ann/a"),
        ('$env:V = "$env:USERPROFILE\\x64"', "/home/ann/x64"),
        ("$Env:v='D:\\a b\\'", "D:/a b/"),
        ('$env:V = "$($env:LOCALAPPDATA)\\a"', "/home/ann/AppData/Local/a"),
        ('$env:V = $HOME + "\\a"', "/home/ann/a"),
        ("function w { $env:V = Join-Path $HOME '.w'; agent }", "/home/ann/.w"),
        ("[Environment]::SetEnvironmentVariable('V', 'D:\\a', 'User')", "D:/a"),
    ],
)
def test_a_value_is_read(text, expected):
    assert values(text) == [expected]


@pytest.mark.parametrize(
    "text",
    ["V=$(pwd)/a", 'V="`pwd`"', "V=$UNSET/a", "V=${HOME%/*}", "set -x V (pwd)", "$env:V = Get-Location", "V=$W\nW=$V"],
)
def test_a_value_that_needs_running_is_unknown(text):
    assert values(text) == [None]


@pytest.mark.parametrize("text", ["# export V=/a", "true # V=/a", "MY_V=/a", "agent --V=/a", "echo $V=/a"])
def test_other_text_sets_nothing(text):
    assert values(text) == []


def test_every_value_is_kept():
    assert values("alias a='V=/a x'\nalias b='V=/b x'") == ["/a", "/b"]


def test_variables_that_multiply_each_other_end():
    text = "".join(f"A{n}=" + f"${{A{n + 1}}}" * 30 + "\n" for n in range(12))
    assert values(text + "A12=x\nV=$A0") == [None]


def test_a_flood_of_values_ends_in_an_unknown_one():
    assert values("V=/a\n" * 500)[-2:] == ["/a", None]


def test_sourced_files_are_named():
    text = '[ -f ~/.a ] && . ~/.a\nif true; then source "$HOME/b c"; fi\nsource $(which x)\nls . /etc'
    assert Environment("/home/ann", "ann").read(text, "/rc") == ["/home/ann/.a", "/home/ann/b c"]
