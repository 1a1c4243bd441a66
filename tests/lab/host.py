"""The made-up host: its user, its project, the only ways to run a program on it, and the image that is kept of it."""

import json
import os
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

from packages import RUNTIME

UID = 1500
COVERED = ("/home", "/srv", "/tmp", "/run", "/var/tmp", "/dev/shm")  # with new, empty folders
KEEP_BYTES = 4 << 20
BULK = {"node_modules", "__pycache__", ".npm", ".bun", "site-packages", "node-compile-cache"}
MCP_SERVER = Path(__file__).with_name("mcp_server.py").read_text(encoding="utf-8")  # before a mount covers the checkout


def namespaces():
    return [os.readlink(f"/proc/self/ns/{kind}") for kind in ("net", "uts", "ipc", "mnt", "pid")]


class Lab:
    """What a recipe is handed: the made-up host, and ways to write and run as its user."""

    def __init__(self, recipe, prefix, scenario):
        self.recipe = recipe
        self.scenario, self.user, self.project = scenario, scenario["user"], scenario["project"]
        self.home, self.prefix, self.url = f"/home/{self.user}", prefix, ""
        bins = [prefix / "node_modules/.bin", prefix / "bin", RUNTIME / "bin", "/usr/bin", "/bin"]
        self.env = {
            "HOME": self.home,
            "USER": self.user,
            "LOGNAME": self.user,
            "SHELL": "/bin/bash",
            "TERM": "xterm",
            "LANG": "C.UTF-8",
            "TZ": scenario["timezone"],
            "PATH": ":".join(map(str, bins)),
        }

    def start(self, argv, env=None, **pipes):
        """Start a program as the made-up user, with nothing of the caller's environment."""
        env = {**self.env, **(env or {})}
        return subprocess.Popen(
            list(map(str, argv)), text=True, env=env, cwd=self.project, user=UID, group=UID, extra_groups=[], **pipes
        )

    def run(self, argv, stdin="", timeout=600, stdout=None):
        argv = shlex.split(argv) if isinstance(argv, str) else argv
        process = self.start(["timeout", "-k", "3", timeout, *argv], stdin=subprocess.PIPE, stdout=stdout)
        output, _ = process.communicate(stdin)
        if process.returncode:
            print(f"exit {process.returncode}: {argv}", file=sys.stderr)
        return output

    def write(self, path, content):
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        self.run(["sh", "-c", 'mkdir -p "$(dirname "$1")" && cat > "$1"', "sh", os.path.join(self.home, path)], text)

    def scratch(self, name):
        """Make a folder that the user may write to and that stays out of the image."""
        folder = Path("/run", name)
        folder.mkdir()
        os.chown(folder, UID, UID)
        return str(folder)

    def mcp_server(self):
        """Put the MCP server in the home, and return its settings as most agents spell them."""
        self.write("ledger_server.py", MCP_SERVER)
        return {"command": str(RUNTIME / "bin/python3"), "args": [f"{self.home}/ledger_server.py"]}


def build(lab, outer_namespaces):
    if os.getpid() != 1 or any(inner == outer for inner, outer in zip(namespaces(), outer_namespaces)):
        sys.exit("not in namespaces of its own, so no agent is run: use run.py")
    for directory in COVERED:
        subprocess.run(["mount", "-t", "tmpfs", "none", directory], check=True)
    Path("/run/passwd").write_text(f"root:x:0:0::/root:/bin/sh\n{lab.user}:x:{UID}:{UID}::{lab.home}:/bin/bash\n")
    Path("/run/machine-id").write_text("1ab" * 10 + "00\n")
    for name in ("passwd", "machine-id"):
        if Path("/etc", name).exists():
            subprocess.run(["mount", "--bind", f"/run/{name}", f"/etc/{name}"], check=True)
    for argv in (
        ["ip", "link", "set", "lo", "up"],
        ["hostname", lab.scenario["host"]],
        ["mkdir", "-p", lab.home, lab.project],
        ["chown", "-R", f"{UID}:{UID}", lab.home, lab.project],
    ):
        subprocess.run(argv, check=True)
    fill_project(lab)


def fill_project(lab):
    for path, text in lab.scenario["files"].items():
        lab.write(os.path.join(lab.project, path), text)
    for git in (
        "init -q -b main",
        f"config user.name {lab.user}",
        f"config user.email {lab.user}@example.test",
        "remote add origin https://git.example.test/acme/app.git",
        "add -A",
        "commit -qm start",
    ):
        lab.run("git " + git)
    for path, text in lab.scenario.get("uncommitted", {}).items():
        lab.write(os.path.join(lab.project, path), text)


def keep(lab, bulky_folders, target):
    """Archive the host's files less the bulky ones, and return the full listing."""
    listing = {}

    def sift(member):
        if member.isdir() and Path(member.name).name in {*BULK, *bulky_folders}:
            listing[f"/{member.name}/"] = "left out"
            return None
        if ".git/hooks/" in member.name:
            return None
        if member.isfile():
            listing["/" + member.name] = member.size
        bulky = member.size > KEEP_BYTES and not member.name.endswith((".db", ".sqlite", "-wal", ".jsonl"))
        return None if bulky else member

    with tarfile.open(fileobj=target, mode="w:gz") as archive:
        archive.add("/run/passwd", "etc/passwd")
        zone = tarfile.TarInfo("etc/localtime")
        zone.type, zone.linkname = tarfile.SYMTYPE, "/usr/share/zoneinfo/" + lab.scenario["timezone"]
        archive.addfile(zone)
        archive.add(zone.linkname, zone.linkname.lstrip("/"))
        for top in ("home", "srv", "tmp"):
            archive.add("/" + top, top, filter=sift)
    return listing
