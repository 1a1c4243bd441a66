"""What the tests share: building made-up evidence, and running the tool on it."""

import contextlib
import functools
import io
import json
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

import pytest

import doubleagent

ROOT = Path(__file__).resolve().parent.parent
TOOL = str(ROOT / "doubleagent.py")
EXAMPLE = ROOT / "tests" / "example"
NOBODY = 65534
WINDOWS = os.name == "nt"
Result = namedtuple("Result", "code out err")


# How to make a program succeed at nothing, where `--version` does not.
_TRIAL_ARGUMENTS = {
    **dict.fromkeys(["mkfs.ext4", "debugfs", "mactime", "ewfacquire", "mkfs.xfs"], ["-V"]),
    "busybox": ["true"],
    "dash": ["-c", ":"],
    "mawk": ["BEGIN {}"],
    "openssl": ["version"],
    "pdftotext": ["-v"],
}


def need(program):
    """The path of a program that runs. Without it the test skips, except in CI, which must install it."""
    path = shutil.which(program)
    if not path:
        unavailable(f"{program} is not installed")
    if not _runs(path, *_TRIAL_ARGUMENTS.get(program, ["--version"])):
        unavailable(f"{path} does not run")
    return path


@functools.lru_cache(maxsize=None)
def _runs(*command):
    """Being on PATH is not enough: a version manager leaves a stand-in there for each Python that is not active."""
    try:
        return not subprocess.run(command, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT).returncode
    except OSError:
        return False


def need_posix(reason):
    """Skip on Windows, in CI too. This is `@pytest.mark.posix(reason)` for helpers and fixtures."""
    if WINDOWS:
        pytest.skip(f"needs POSIX: {reason}")


def unavailable(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def write(path, content="", mtime=None):
    """Write bytes, text or a JSON value, making the folders on the way."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, (bytes, str)):
        content = json.dumps(content, ensure_ascii=False)
    path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
    if mtime is not None:
        os.utime(str(path), (mtime, mtime))
    return path


def write_jsonl(path, records, mtime=None):
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)
    return write(path, "".join(lines), mtime)


def read_jsonl(path):
    return [json.loads(line.decode("utf-8")) for line in Path(path).read_bytes().splitlines()]


def write_db(path, schema, **tables):
    """Make a SQLite file from its DDL and, per table, a list of dicts. A dict or list value is stored as JSON."""
    write(path)
    with contextlib.closing(sqlite3.connect(str(path))) as db:
        db.executescript("PRAGMA synchronous=OFF;" + schema)
        for table, rows in tables.items():
            for row in rows:
                values = [json.dumps(v) if isinstance(v, (dict, list)) else v for v in row.values()]
                columns = ",".join(f'"{column}"' for column in row)
                db.execute(f'INSERT INTO "{table}" ({columns}) VALUES ({",".join("?" * len(row))})', values)
        db.commit()
    return Path(path)


def run(*argv):
    """Run a command in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="") for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = doubleagent.main([str(word) for word in argv])
    return Result(code, *(stream.detach().getvalue().decode("utf-8") for stream in (out, err)))


def spawn(*argv, python=(sys.executable,), tool=TOOL, **options):
    """Run a command as a process of its own."""
    command = [*python, str(tool), *map(str, argv)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, timeout=300, **options)
    return Result(done.returncode, done.stdout.decode("utf-8"), done.stderr.decode("utf-8"))


@contextlib.contextmanager
def public_folder():
    """A folder that `run_unprivileged` can reach and write, which pytest's own are not."""
    need_posix("permission bits and another user")
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    folder.chmod(0o777)
    try:
        yield folder
    finally:
        subprocess.run(["chmod", "-R", "u+rwx", str(folder)], check=True)
        shutil.rmtree(str(folder))


def run_unprivileged(folder, *argv):
    """Run a command without root, which reads everything. `folder` is from `public_folder`."""
    if os.geteuid():
        return run(*argv)
    _import_everything()
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        try:
            tempfile.tempdir = str(folder)
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
            with open(writer, "wb") as pipe:
                pickle.dump(tuple(run(*argv)), pipe)
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return Result(*pickle.loads(answer))


def _import_everything():
    """Load all that a command may need while that is still allowed: Python or the checkout may be root's alone."""
    with tempfile.TemporaryDirectory() as folder:
        write_jsonl(Path(folder, "image/home/a/.claude/history.jsonl"), [{"display": "hello", "timestamp": 1e12}])
        run("collect", "-q", "-r", Path(folder, "image"), "-o", Path(folder, "packed"))
        run("timeline", *Path(folder).glob("packed/*.tar.gz"), "-o", Path(folder, "out"))
    for package in ("core", "parsers"):
        for path in (ROOT / package).rglob("*.py"):
            __import__(".".join(("doubleagent", *path.relative_to(ROOT).with_suffix("").parts)))


class Timeline:
    """The outputs of `timeline` for some evidence."""

    def __init__(self, *argv):
        with tempfile.TemporaryDirectory() as out:
            self.code, self.out, self.err = run("timeline", "--jobs", "1", *argv, "-o", out)
            assert self.code != 2, self.err
            self.rows = read_jsonl(Path(out, "timeline.jsonl"))
            self.sessions = read_jsonl(Path(out, "sessions.jsonl"))
            self.inventory = json.loads(Path(out, "inventory.json").read_text(encoding="utf-8"))
        self.sources = [source for found in self.inventory["inputs"] for source in found["sources"]]
        self.problems = [problem for found in self.inventory["inputs"] for problem in found["problems"]]

    def where(self, contains="", **fields):
        """The rows with these field values whose text holds `contains`."""
        return [r for r in self.rows if contains in r["text"] and all(r[name] == v for name, v in fields.items())]

    def one(self, contains="", **fields):
        found = self.where(contains, **fields)
        assert len(found) == 1, f"{len(found)} rows match {contains!r} {fields}"
        return found[0]

    def pick(self, *names, **fields):
        """The named fields of each matching row, as tuples."""
        return [tuple(row[name] for name in names) for row in self.where(**fields)]

    def result_of(self, call):
        return self.one(turn_type="tool_result", session_id=call["session_id"], tool_use_id=call["tool_use_id"])

    def session(self, session_id):
        (found,) = [session for session in self.sessions if session["session_id"] == session_id]
        return found

    def assert_clean(self):
        assert self.problems == []
        assert [(s["path"], s["unknown"], s["damaged"]) for s in self.sources if s["unknown"] or s["damaged"]] == []
