"""Find an agent's newest release, and install a release into a folder of its own."""

import json
import os
import subprocess
from pathlib import Path
from typing import Callable, NamedTuple

LAB = Path("/opt/lab")  # outside every folder that the made-up host covers
RUNTIME = LAB / "runtime"
CONDA = 'micromamba create -y -p "$PREFIX" -c conda-forge'


class Package(NamedTuple):
    newest: Callable[[], str]
    command: str  # installs $VERSION into $PREFIX

    def then(self, command):
        return self._replace(command=f"{self.command} && {command}")


def shell(command, stdout=None, **variables):
    env = {**os.environ, "PATH": f"{RUNTIME}/bin:{os.environ['PATH']}", **variables}
    return subprocess.run(command, shell=True, check=True, encoding="utf-8", stdout=stdout, env=env).stdout


def ask(command):
    return shell(command, subprocess.PIPE).strip()


def npm(name, options="", command=""):
    usual = f'npm install --no-audit --no-fund --prefix "$PREFIX" {options} "{name}@$VERSION"'
    return Package(lambda: ask(f"npm view --loglevel error {name} version"), command or usual)


def pypi(name, also="", python="3.12"):
    resolve = f"echo {name} | uv pip compile -q --no-deps --no-header --no-annotate --python-version {python} -"
    create = 'python3 -m venv "$PREFIX"' if python == "3.12" else f"{CONDA} python={python}"
    add = f'uv pip install --link-mode copy -p "$PREFIX/bin/python" "{name}==$VERSION" {also}'
    return Package(lambda: ask(resolve).split("==")[1], f"{create} && {add}")


def conda(name):
    def newest():
        plan = json.loads(ask(f"micromamba create -y --dry-run --json --no-deps -p {LAB}/none -c conda-forge {name}"))
        return next(package["version"] for package in plan["actions"]["LINK"] if package["name"] == name)

    return Package(newest, f'{CONDA} "{name}=$VERSION"')


def install_runtime():
    if not (RUNTIME / "bin/node").exists():
        shell(f"{CONDA} nodejs=24 python=3.12 uv ripgrep", PREFIX=str(RUNTIME))


def install(name, package, version):
    """Return the folder that holds this release. Only an installation that reached its end is used again."""
    prefix = LAB / f"{name}-{version}"
    steps = f'[ -e "$PREFIX/installed" ] || (rm -rf "$PREFIX" && ({package.command}) && touch "$PREFIX/installed")'
    # Locked, or a second run would remove what the first is still installing.
    shell('flock "$PREFIX.lock" sh -c "$STEPS"', STEPS=steps, PREFIX=str(prefix), VERSION=version, RUNTIME=str(RUNTIME))
    return prefix
