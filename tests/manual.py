"""Reading the commands out of the manual's pages, and running them in the current folder."""

import contextlib
import io
import os
import re
import shlex
import subprocess
from collections import namedtuple
from pathlib import Path

import doubleagent
import support

TOOL = "python3 doubleagent.py "
ELIDED = "..."
PAGES_FOLDER = "/cases/42"  # what a page calls the current folder
Step = namedtuple("Step", "command shown")
# A collection's name and hash come from the moment of the run.
_OF_THE_MOMENT = re.compile(r"(?<=_)\d{8}T\d{6}Z(?=_agent-artifacts)|(?<=^sha256: )[0-9a-f]{64}$")


def text_of(name):
    return (support.ROOT / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def steps(text):
    """Each `$ ` line of the console blocks, with the lines that are shown below it."""
    pieces = (piece for block in blocks(text, "console") for piece in re.split(r"(?m)^\$ ", block)[1:])
    return [Step(command, shown) for command, *shown in map(str.splitlines, pieces)]


def arguments(command):
    assert command.startswith(TOOL)
    return shlex.split(command[len(TOOL) :])


def is_live(command):
    """Such a command would read the homes of the machine that runs the tests."""
    return command.startswith(TOOL + "collect") and "-r" not in arguments(command)


def needs_shell(command):
    return not command.startswith((TOOL, "cat "))


def run(command):
    """What a terminal would show. The command must succeed."""
    assert not is_live(command) and not re.search(r" [/~]", command), f"this leaves the made-up evidence: {command}"
    if needs_shell(command):
        support.need_posix("a shell's command line")
        support.need(command.split()[0])
        return subprocess.check_output(["sh", "-c", command], env={**os.environ, "LC_ALL": "C"}).decode("utf-8")
    if command.startswith("cat "):
        return Path(command[len("cat ") :]).read_text(encoding="utf-8")
    screen = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="", write_through=True)
    with contextlib.redirect_stdout(screen), contextlib.redirect_stderr(screen):
        code = doubleagent.main(arguments(command))
    printed = screen.detach().getvalue().decode("utf-8")
    assert code == 0 and "problem:" not in printed, f"$ {command}\n{printed}"
    return printed.replace(os.getcwd(), PAGES_FOLDER).replace(os.sep, "/")


def fits(shown, printed):
    """Whether the shown lines are the printed ones, in order. Only an ELIDED line stands for others."""

    def steady(line):
        return _OF_THE_MOMENT.sub("", line.rstrip()) + "\n"

    pattern = "".join(r"(?:.*\n)*" if line == ELIDED else re.escape(steady(line)) for line in shown)
    return bool(re.fullmatch(pattern, "".join(map(steady, printed.splitlines()))))
