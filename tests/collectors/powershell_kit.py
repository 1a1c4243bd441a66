"""Running the PowerShell script with some of its functions replaced, to stage what is hard to bring about."""

import json
import os
import tempfile
from pathlib import Path

import resident
import scripts

import support

# Lets a stand-in call what it replaces: `Wrap Get-Status` keeps the original as `Real-Get-Status`.
PRELUDE = 'function Wrap($name) { Set-Item "function:script:Real-$name" (Get-Item "function:$name").ScriptBlock }\n'


def file_command(path, *argv):
    return [support.need("pwsh"), "-NoProfile", "-File", str(path), *map(str, argv)], dict(os.environ)


def staged(code, then_run=True):
    """The script with `code` put before its last line, which starts the run."""
    definitions, start = scripts.PS1.read_text(encoding="ascii").rstrip("\n").rsplit("\n", 1)
    text = "\n".join([definitions, PRELUDE, code, start if then_run else ""])
    return support.write(Path(tempfile.mkdtemp(), "staged.ps1"), text)


def command(code, *argv):
    return file_command(staged(code), *argv)


def collect(code, root, *options):
    out = tempfile.mkdtemp()
    return scripts.Collection(out, resident.run(staged(code), "-r", root, "-o", out, *options))


def evaluate(expressions, setup=""):
    """The value of each expression, by its text, with the script's functions defined and no run started."""
    lines = [f"ConvertTo-JsonText $({expression})" for expression in expressions]
    code, out, err = scripts.execute(*file_command(staged("\n".join([setup, *lines]), then_run=False)))
    assert (code, err) == (0, "")
    return dict(zip(expressions, map(json.loads, out.splitlines())))
