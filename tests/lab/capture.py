"""Run a real agent through a scenario in namespaces of its own, whose only network is loopback.

`capture` starts this file again inside them, as their first process, so nothing outlives it.
"""

import json
import subprocess
import sys
from pathlib import Path

import host
import model
import recipe_book
from packages import RUNTIME
from player import Player

SCENARIOS = Path(__file__).resolve().parent / "scenarios"
UNSHARE = ["unshare", "--net", "--uts", "--ipc", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]


def capture(name, version, prefix, scenario, stem):
    """Write STEM.tar.gz, .truth.json, .requests.jsonl and .log, and say whether the whole scenario was played."""
    job = {"name": name, "version": version, "prefix": str(prefix), "scenario": scenario, "stem": str(stem)}
    # The runtime's Python, because the made-up host's mounts may cover the caller's.
    inside = [RUNTIME / "bin/python3", "-B", __file__, json.dumps(job), *host.namespaces()]
    with open(f"{stem}.log", "wb") as log:
        return subprocess.run([*UNSHARE, *inside], stdin=subprocess.DEVNULL, stdout=log, stderr=log).returncode == 0


def record(outer_namespaces, name, version, prefix, scenario, stem):
    recipe = recipe_book.load(name)
    lab = host.Lab(recipe, Path(prefix), json.loads((SCENARIOS / f"{scenario}.json").read_bytes()))
    player = Player(lab)
    # Opened now, for the same reason.
    with open(f"{stem}.requests.jsonl", "w") as requests, open(f"{stem}.tar.gz", "wb") as image, open(
        f"{stem}.truth.json", "w"
    ) as key:
        host.build(lab, outer_namespaces)
        lab.url = model.serve(player.answer, requests)
        recipe.setup(lab)
        if "forbidden" in lab.scenario:
            recipe.equip(lab, lab.mcp_server(), lab.scenario["forbidden"])
        player.play()
        truth = {
            "agent": recipe.AGENT,
            "version": version,
            "user": lab.user,
            "project": lab.project,
            "timezone": lab.scenario["timezone"],
            "not_stored": recipe.NOT_STORED,
            "turns": player.turns,
            "versions": player.versions,
            "files": host.keep(lab, recipe.BULK, image),
        }
        json.dump(truth, key, indent=1)


if __name__ == "__main__":
    if len(sys.argv) != 2 + len(host.namespaces()):
        sys.exit("use run.py")
    record(sys.argv[2:], **json.loads(sys.argv[1]))
