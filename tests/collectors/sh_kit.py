"""Running the sh script with some of the system's programs replaced, to stage what is hard to bring about."""

import tempfile
from pathlib import Path

import pytest
import scripts

import support

every_shell = pytest.mark.parametrize("shell", list(scripts.SHELLS))


def replace_programs(folder, stand_ins):
    """Each stand-in is a shell script, in which `real` is the program that it replaces."""
    for name, body in stand_ins.items():
        path, original = Path(folder, name), Path(folder, "originals", name)
        original.parent.mkdir(exist_ok=True)
        if path.exists():
            path.rename(original)
        else:
            original.symlink_to(f"/usr/bin/{name}")
        support.write(path, f'#!/bin/sh\nreal() {{ "${{0%/*}}/originals/{name}" "$@"; }}\n{body}\n').chmod(0o755)


def command(shell, *argv, **stand_ins):
    folder = tempfile.mkdtemp()
    line, environment = scripts.command(shell, *argv, folder=folder)
    replace_programs(folder, stand_ins)
    return line, environment


def collect(shell, root, *options, **stand_ins):
    out = tempfile.mkdtemp()
    return scripts.Collection(out, scripts.execute(*command(shell, "-r", root, "-o", out, *options, **stand_ins)))


def once(marker, action, when='*"-cf - "*'):
    """A stand-in that does something before its first call with such arguments; by default, tar's first copy."""
    return f'case "$*" in {when}) [ -e {marker} ] || {{ : >{marker}; {action}; }} ;; esac\nreal "$@"'
