"""Run Windows Python or PowerShell on this checkout, under Wine.

usage: wine.py FOLDER python|pwsh [ARGUMENT...]
       wine.py FOLDER python -m pytest -q tests/parsers

The first use builds a Windows machine in FOLDER, with wine, micromamba and pip. Each use copies the checkout to
C:\\checkout and starts there. The machine has no network and no drive but its own C:, so a live `collect` meets only
the profiles that a check made up. A folder serves one command at a time.
"""

import contextlib
import fcntl
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PYTHON = "3.11"
_NO_NETWORK = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
_NOT_SOURCE = shutil.ignore_patterns(".git", ".venv", ".tox", ".*_cache", "__pycache__")


class Machine:
    """A Wine prefix and what is installed in it."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.drive = self.folder / "prefix/drive_c"
        self.checkout = self.drive / "checkout"
        self._environment = {
            **{name: os.environ[name] for name in ("CI", "DOUBLEAGENT_FUZZ") if name in os.environ},
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.folder / "home"),
            "TMPDIR": str(self.folder / "tmp"),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "WINEPREFIX": str(self.drive.parent),
            "WINEPATH": r"C:\python;C:\python\Library\bin",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mshtml,winemenubuilder.exe=",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
        }

    def run(self, program, *arguments):
        """Run a Windows program in the copy of the checkout, pass on what it prints, and return its exit code."""
        command = ["wine", program, *map(str, arguments)]
        if program == "pwsh":  # under Wine it does nothing without a terminal
            command[1] = "C:/powershell/pwsh.exe"
            command = ["script", "-qec", " ".join(map(shlex.quote, command)), os.devnull]
        sys.stdout.flush()
        # Always a pipe: Windows Python does not start if its output is a Linux file.
        with self._start(command, self.checkout, subprocess.PIPE) as process:
            for chunk in iter(lambda: os.read(process.stdout.fileno(), 1 << 16), b""):
                sys.stdout.buffer.write(chunk)
                sys.stdout.flush()
        return process.returncode

    def _start(self, command, cwd, output, **variables):
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.STDOUT}
        return subprocess.Popen(_NO_NETWORK + command, cwd=cwd, env={**self._environment, **variables}, **streams)

    def _quietly(self, *command, **variables):
        """For what leaves services behind, which would hold a pipe open."""
        if self._start(list(command), self.drive, subprocess.DEVNULL, **variables).wait():
            sys.exit(f"failed: {' '.join(_NO_NETWORK + list(command))}")

    @contextlib.contextmanager
    def switched_on(self):
        """Keep one wineserver for all commands, since booting costs seconds. Its end ends this machine's programs."""
        self._quietly("wineserver", "--persistent")
        try:
            # Without mscoree, Wine does not offer to download its .NET. PowerShell needs it on again.
            self._quietly("wine", "wineboot", WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=")
            self._cut_links()
            yield
        finally:
            self._quietly("wineserver", "--kill")
            self._quietly("wineserver", "--wait")

    def _cut_links(self):
        """Wine links a profile's folders to the home, and device names to the host's devices."""
        self._quietly("find", "users", "../dosdevices", "-type", "l", "!", "-name", "c:", "-delete")

    def build(self):
        for folder in (self.drive, self.folder / "home", self.folder / "tmp", self.folder / "prefix/dosdevices"):
            folder.mkdir(parents=True)
        # Wine maps Z: to the host's root only if it has to make `dosdevices` itself.
        (self.folder / "prefix/dosdevices/c:").symlink_to("../drive_c")
        with self.switched_on():
            self._quietly("wine", "winecfg", "-v", "win10")
        self._install()

    def _install(self):
        packages, python = self.folder / "packages", self.drive / "python"
        create = ["micromamba", "create", "-qy", "--platform", "win-64", "-c", "conda-forge", "-p", str(packages)]
        subprocess.run([*create, f"python={PYTHON}", "powershell", "zstd"], check=True)
        # On Linux, micromamba puts some packages in `lib`, which would hide Python's own `Lib`.
        for name in ("lib", "bin"):
            shutil.rmtree(packages / name, ignore_errors=True)
        shutil.copytree(packages / "powershell", self.drive / "powershell")
        shutil.copytree(packages, python, ignore=shutil.ignore_patterns("powershell"))
        shutil.rmtree(packages)
        pip = [sys.executable, "-m", "pip", "install", "-q", "--target", str(python / "Lib/site-packages")]
        for_windows = ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:"]
        subprocess.run([*pip, *for_windows, "pip", "pytest", "colorama", "hatchling"], check=True)


@contextlib.contextmanager
def running(folder):
    """The machine in `folder`, built if need be, switched on, with a fresh copy of the checkout."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or the machine would outlive this process
    machine = Machine(folder)
    if ROOT in (machine.folder, *machine.folder.parents):
        sys.exit(f"{folder} is inside the checkout, which is copied into it: choose another folder")
    built = machine.folder / "built"
    if not built.exists():
        if any(machine.folder.glob("*")):
            sys.exit(f"{folder} is not empty and holds no finished machine: choose a new folder")
        machine.build()
        built.touch()
    with built.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(machine.checkout, ignore_errors=True)
        shutil.copytree(ROOT, machine.checkout, ignore=_NOT_SOURCE)
        with machine.switched_on():
            yield machine


def main(folder, *command):
    with running(folder) as machine:
        return machine.run(*command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
