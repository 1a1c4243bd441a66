"""Running the endpoint scripts with the options of `collect`, and reading back what any collector wrote."""

import hashlib
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import resident

import support

SH = support.ROOT / "collectors" / "collect-agent-artifacts.sh"
PS1 = support.ROOT / "collectors" / "Collect-AgentArtifacts.ps1"
# Per collector: its shell, and the programs that stand in for the base system's.
SHELLS = {
    "dash": (["dash"], {"awk": "mawk"}),
    "busybox": (["busybox", "sh"], {}),
    "bash": (["bash"], {"awk": "gawk"}),
    "bsd": (["bash", "--posix"], {"awk": "original-awk", "tar": "bsdtar"}),
}
COLLECTORS = [*SHELLS, "pwsh"]
POWERSHELL_NAMES = {
    "--full": "-Full",
    "--no-secrets": "-NoSecrets",
    "--no-projects": "-NoProjects",
    "--no-docker": "-NoDocker",
    "--no-guests": "-NoGuests",
    "--host": "-HostName",
    "--max-file-size": "-MaxFileSizeMB",
    "--max-seconds": "-MaxSeconds",
    "--inventory": "-Inventory",
    "--list": "-List",
    "--version": "-Version",
}


def programs(collector, folder):
    """Fill `folder` with what a collector finds before the system's own programs, and return the PATH."""
    folder = Path(folder)
    if collector == "busybox":
        subprocess.run([support.need("busybox"), "--install", "-s", str(folder)], check=True)
        return str(folder)
    for name, program in SHELLS[collector][1].items():
        (folder / name).symlink_to(support.need(program))
    if collector == "bsd":
        mock = Path(__file__).with_name("bsd_stat.sh").read_text(encoding="ascii")
        support.write(folder / "stat", mock.replace("GNU_STAT", support.need("stat"))).chmod(0o755)
    return f"{folder}:/usr/bin:/bin"


def command(collector, *argv, folder=None):
    """The command line and environment that run a collector. `folder` is an empty one, for stand-ins."""
    words = [str(word) for word in argv]
    if collector == "python":
        return [sys.executable, "-B", support.TOOL, "collect", *words], dict(os.environ)
    if collector == "pwsh":
        words = [POWERSHELL_NAMES.get(word, word) for word in words]
        return [support.need("pwsh"), "-NoProfile", "-File", str(PS1), *words], dict(os.environ)
    shell, *flags = SHELLS[collector][0]
    path = programs(collector, folder or tempfile.mkdtemp())
    return [support.need(shell), *flags, str(SH), *words], {**os.environ, "DOUBLEAGENT_PATH": path}


def execute(line, environment, **options):
    done = subprocess.run(line, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, timeout=300, **options)
    return support.Result(done.returncode, done.stdout.decode("utf-8"), done.stderr.decode("utf-8", "replace"))


def run(collector, *argv, **options):
    if collector == "python":
        return support.run("collect", *argv)
    if collector == "pwsh" and "-r" in argv and not options:
        return resident.run(PS1, *(POWERSHELL_NAMES.get(word, word) for word in argv))
    return execute(*command(collector, *argv), **options)


def members(archive):
    """The bytes of each file in a tar or zip, which may hold nothing else but folders."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(str(archive)) as packed:
            return [(name, packed.read(name)) for name in packed.namelist() if not name.endswith("/")]
    with tarfile.open(str(archive), encoding="utf-8") as tar:
        found = [member for member in tar if not member.isdir()]
        assert all(member.isfile() for member in found)
        return [(m.name[2:] if m.name.startswith("./") else m.name, tar.extractfile(m).read()) for m in found]


class Collection:
    """A finished collection. Reading it checks that the archive holds exactly what the manifest says."""

    def __init__(self, folder, result):
        self.code, self.out, self.err = result
        assert self.code == 0, self.err
        self.archive = max([*Path(folder).glob("*.tar.gz"), *Path(folder).glob("*.zip")])
        packed = members(self.archive)
        self.members = dict(packed)
        assert len(self.members) == len(packed)
        self.listed = [json.loads(line.decode("ascii")) for line in self.members["manifest.jsonl"].splitlines()]
        self.rows = {row["path"]: row for row in self.listed}
        self.statuses = {row["path"]: row["status"] for row in self.listed}
        self.summary = json.loads(self.members["collection.json"].decode("ascii"))
        self.log = self.members["collector.log"].decode("utf-8")
        promised = {r["archive_path"]: (r["sha256"], r["size"]) for r in self.listed if r["status"] == "collected"}
        stored = {name: data for name, data in packed if name.startswith("fs/")}
        assert promised == {name: (hashlib.sha256(data).hexdigest(), len(data)) for name, data in stored.items()}


def collect(collector, root, *options):
    out = tempfile.mkdtemp()
    return Collection(out, run(collector, "-r", root, "-o", out, *options))


def inventory(collector, root, *options):
    """The lines of `--inventory` as lists of pairs, because the order of keys counts; without the time of the run."""
    result = run(collector, "--inventory", "-r", root, *options)
    assert result.code == 0, result.err
    lines = [json.loads(line, object_pairs_hook=list) for line in result.out.splitlines()]
    return [[(key, len(value) if key == "at" else value) for key, value in line] for line in lines]
