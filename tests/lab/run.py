"""Capture real agents, score the timeline against what happened, and list what the parsers did not know."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
import capture  # noqa: E402
import packages  # noqa: E402
import recipe_book  # noqa: E402
import score  # noqa: E402

PROGRAMS = ("unshare", "flock", "ip", "hostname", "git", "micromamba")
ON_REQUEST = {"edits"}  # long, and made for `restore`


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, epilog="recipes: " + ", ".join(recipe_book.names()))
    parser.add_argument("recipes", nargs="+", metavar="RECIPE", choices=recipe_book.names())
    parser.add_argument("--newest", action="store_true", help="take the newest release, not the pinned one")
    parser.add_argument("--scenario", action="append", help="play only this one; repeatable")
    parser.add_argument("-o", "--output", type=Path, default=score.ROOT / "out/lab", help="default: out/lab")
    options = parser.parse_args()
    for name in options.recipes:
        known = recipe_book.load(name).SCENARIOS
        for scenario in set(options.scenario or ()) - set(known):
            parser.error(f"{name} cannot play {scenario}, only {', '.join(known)}")
    if sys.platform != "linux" or os.geteuid() != 0:
        parser.error("the lab needs root on Linux, to make the namespaces that isolate an agent")
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    if missing:
        parser.error(f"the lab needs {', '.join(missing)} on the PATH")
    return options


def check(name, options):
    """Say whether every scenario of one recipe was captured and read right."""
    recipe = recipe_book.load(name)
    try:
        packages.install_runtime()
        version = recipe.PACKAGE.newest() if options.newest else recipe.VERSION
        prefix = packages.install(name, recipe.PACKAGE, version)
    except subprocess.CalledProcessError as error:
        print(f"{name}: FAILED to install: exit code {error.returncode}, for the reason above", flush=True)
        return False
    passed = True
    for scenario in options.scenario or [one for one in recipe.SCENARIOS if one not in ON_REQUEST]:
        stem = options.output.resolve() / f"{name}-{version}-{scenario}"
        if capture.capture(name, version, prefix, scenario, stem):
            passed &= score.report(stem)
        else:
            last_line = Path(f"{stem}.log").read_text(errors="replace").strip().rpartition("\n")[2]
            print(f"{stem.name}: FAILED to capture: {last_line} (see {stem}.log)", flush=True)
            passed = False
    return passed


def main():
    options = arguments()
    options.output.mkdir(parents=True, exist_ok=True)
    failed = [name for name in options.recipes if not check(name, options)]
    return f"failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
