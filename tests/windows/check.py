"""Check the main job on Windows Python and PowerShell, under Wine.

usage: check.py FOLDER [ARCHIVES]

FOLDER is as for wine.py. `report` must write the same bytes as on Linux, for tests/example and, with --recover, for
each `*.tar.gz` in ARCHIVES. A live `collect` by each collector must verify, and hold exactly the made-up agent files.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

sys.dont_write_bytecode = True
import wine  # noqa: E402

COMPARED = ("timeline.jsonl", "sessions.jsonl", "findings.jsonl", "secrets.csv", "timeline.csv")
# One process for all the commands, since each start under Wine costs seconds.
RUN_EACH = """
import contextlib, io, json, sys, doubleagent
for argv in json.load(open(sys.argv[1])):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding="utf-8")):
        if doubleagent.main(argv):
            sys.exit("failed: " + " ".join(argv))
"""
PROFILE_KEY = r"HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\ProfileList\S-1-5-21-1-2-3-1003"
HISTORY = json.dumps({"display": "hello", "timestamp": 1790000000000, "project": "C:\\work\\app"}) + "\n"
# Below C:, each file's user and content. Only the registry knows carol's profile, and only history the project.
AGENT_FILES = {
    "users/alice/.claude/history.jsonl": ("alice", HISTORY),
    "users/alice/.claude/projects/" + "long/" * 55 + "s1.jsonl": ("alice", "{}\n"),
    "users/alice/AppData/Roaming/Claude/claude_desktop_config.json": ("alice", "{}"),
    "users/陈 明/.codex/config.toml": ("陈 明", 'model = "made-up"\r\n'),
    "elsewhere/carol/.gemini/settings.json": ("carol", "{}"),
    "work/app/CLAUDE.md": ("alice", "# Notes\n"),
}
OTHER_FILES = {"users/alice/Documents/diary.txt": ("alice", "private"), "work/app/main.py": ("alice", "")}
POWERSHELL = ("pwsh", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File")
COLLECTORS = {
    "python": ("python", "doubleagent.py", "collect", "-q", "-o"),
    "powershell": (*POWERSHELL, "collectors/Collect-AgentArtifacts.ps1", "-Quiet", "-OutputDir"),
}


def on_linux(machine, *argv):
    return subprocess.run([sys.executable, "-B", *argv], cwd=machine.checkout, stdout=subprocess.DEVNULL).returncode


def differences(machine, name):
    for output in COMPARED:
        linux, windows = (machine.checkout / system / name / output for system in ("linux", "windows"))
        if not (linux.exists() and windows.exists()):
            yield f"{name}: {output} was not written on both systems"
        elif linux.read_bytes() != windows.read_bytes():
            yield f"{name}: {windows} differs from {linux}"


def example_faults(machine):
    """As a user runs it: a process of its own, with workers."""
    command = ("doubleagent.py", "report", "tests/example", "--format", "csv", "--jobs", "2", "-o")
    if on_linux(machine, *command, "linux/example") or machine.run("python", *command, "windows/example"):
        yield "example: report failed"
    yield from differences(machine, "example")


def archive_faults(machine, archives):
    (machine.checkout / "archives").mkdir()
    for archive in archives:
        shutil.copy2(archive, machine.checkout / "archives")
    for system in ("linux", "windows"):
        report = ["report", "--recover", "--format", "csv", "--jobs", "1"]
        commands = [[*report, f"archives/{each.name}", "-o", f"{system}/{each.name}"] for each in archives]
        (machine.checkout / f"{system}.json").write_text(json.dumps(commands))
    if on_linux(machine, "-c", RUN_EACH, "linux.json") or machine.run("python", "-Bc", RUN_EACH, "windows.json"):
        yield "archives: report failed"
    for archive in archives:
        yield from differences(machine, archive.name)


def make_profiles(machine):
    for name, (_, content) in {**AGENT_FILES, **OTHER_FILES}.items():
        (machine.drive / name).parent.mkdir(parents=True, exist_ok=True)
        (machine.drive / name).write_bytes(content.encode())
    if machine.run("reg", "add", PROFILE_KEY, "/v", "ProfileImagePath", "/d", r"C:\elsewhere\carol", "/f"):
        sys.exit("cannot register a profile")


def members(archive):
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as packed:
            return {name: packed.read(name) for name in packed.namelist()}
    with tarfile.open(archive) as packed:
        return {member.name: packed.extractfile(member).read() for member in packed}


def live_faults(machine, collector):
    code = machine.run(*COLLECTORS[collector], f"live-{collector}")
    made = [path for path in machine.checkout.glob(f"live-{collector}/*") if path.suffix in (".gz", ".zip")]
    if code or len(made) != 1:
        yield f"{collector}: exit code {code}, and {len(made)} archives"
        return
    relative = str(made[0].relative_to(machine.checkout))
    verify = ("doubleagent.py", "verify", relative)
    if on_linux(machine, *verify) or machine.run("python", *verify):
        yield f"{collector}: {made[0]} does not verify"
    stored = members(made[0])
    rows = [row for row in map(json.loads, stored["manifest.jsonl"].splitlines()) if row["status"] == "collected"]
    # Wine spells C:\Users in lower case, and a collector may give either.
    found = {(row["path"].lower().replace("\\", "/"), row["user"], stored[row["archive_path"]]) for row in rows}
    expected = {("c:/" + name.lower(), user, content.encode()) for name, (user, content) in AGENT_FILES.items()}
    yield from (f"{collector}: missing {file}" for file in sorted(expected - found))
    yield from (f"{collector}: unexpected {file}" for file in sorted(found - expected))


def main(folder, archive_folder=None):
    archives = sorted(Path(archive_folder).glob("*.tar.gz")) if archive_folder else []
    if archive_folder and not archives:
        return f"{archive_folder} holds no *.tar.gz"
    with wine.running(folder) as machine:
        faults = [*example_faults(machine), *archive_faults(machine, archives)]
        make_profiles(machine)
        for collector in COLLECTORS:
            faults += live_faults(machine, collector)
    for fault in faults:
        print(fault)
    print(f"{len(faults)} faults in the example, {len(archives)} archives and {len(COLLECTORS)} live collections")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
