"""The tool as a process: dropped-in parsers, workers, signals, a full disk, and every way to install it."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fixtures import claude_code as made

import support

if not support.WINDOWS:
    import pty
    import resource

START_METHODS = [pytest.param("fork", marks=pytest.mark.posix("fork")), "spawn"]
RUNTIME = ("doubleagent.py", "catalog.txt", "core", "parsers")
OUTPUTS = ("timeline.jsonl", "sessions.jsonl")


def copy_tool(target, names=RUNTIME):
    target.mkdir(parents=True, exist_ok=True)
    for name in names:
        source = support.ROOT / name
        if source.is_dir():
            shutil.copytree(str(source), str(target / name), ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(str(source), str(target))
    return target / "doubleagent.py"


def outputs(folder):
    return [(folder / name).read_bytes() for name in OUTPUTS]


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """Every parser's fixture as an input of its own, and the timeline of them all."""
    top = tmp_path_factory.mktemp("everything")
    for module in sorted((support.ROOT / "parsers").glob("[a-z]*.py")):
        if (support.ROOT / "tests/parsers/fixtures" / module.name).exists():
            __import__(f"fixtures.{module.stem}", fromlist=["build"]).build(top / "images" / module.stem)
    images = sorted((top / "images").iterdir())[:: 6 if support.WINDOWS else 1]  # files are slow under Wine
    assert support.run("timeline", *images, "-o", top / "out", "--jobs", "1").code == 0
    return images, outputs(top / "out")


def assert_same_timeline(everything, tmp_path, command, *options, **environment):
    images, expected = everything
    argv = [*map(str, command), "timeline", *map(str, images), "-o", str(tmp_path / "out"), *options]
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # or the tool's own restraint would go untested
    done = subprocess.run(argv, env={**os.environ, **environment}, cwd=str(tmp_path), stdout=-1, stderr=-1, timeout=300)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"problem:" not in done.stdout
    assert outputs(tmp_path / "out") == expected


@pytest.mark.posix("finds other Pythons by their Linux names")
@pytest.mark.parametrize("version", ["3.6", "3.14"])
def test_the_oldest_and_newest_python_give_the_same_bytes(everything, tmp_path, version):
    command = [support.need(f"python{version}"), "-I", "-S", support.TOOL]
    assert_same_timeline(everything, tmp_path, command, LANG="C", LC_ALL="C", TZ="Pacific/Auckland")


@pytest.mark.parametrize("method", START_METHODS)
def test_any_number_of_workers_gives_the_same_bytes(everything, tmp_path, method):
    tool = copy_tool(tmp_path / "stick")
    assert_same_timeline(everything, tmp_path, [sys.executable, tool], "--jobs", "3", DOUBLEAGENT_START_METHOD=method)
    assert list(tool.parent.rglob("__pycache__")) == []


@pytest.mark.parametrize("method", START_METHODS)
def test_vendored_in_a_kit_with_its_own_core_and_parsers(everything, tmp_path, method):
    copy_tool(tmp_path / "kit/vendor")
    for name in ("kit/__init__.py", "kit/vendor/__init__.py"):
        support.write(tmp_path / name)
    for name in ("core/__init__.py", "parsers/__init__.py", "kit/core.py", "kit/parsers.py"):
        support.write(tmp_path / name, "raise SystemExit('the kit\\'s own')")
    script = "import sys\nfrom kit.vendor import doubleagent\nif __name__ == '__main__':\n sys.exit(doubleagent.main())"
    command = [sys.executable, support.write(tmp_path / "run.py", script)]
    assert_same_timeline(everything, tmp_path, command, "--jobs", "2", DOUBLEAGENT_START_METHOD=method)
    assert list((tmp_path / "kit/vendor/core").rglob("__pycache__")) == []


@pytest.mark.skipif(sys.version_info < (3, 9), reason="the build back end needs a newer Python than the tool")
@pytest.mark.parametrize("how", ["wheel", pytest.param("git", marks=pytest.mark.posix("runs Linux's git"))])
def test_installed_outside_the_checkout(everything, tmp_path, how):
    source, site = tmp_path / "source", tmp_path / "site"
    copy_tool(source, (*RUNTIME, "collectors", "pyproject.toml", "README.md"))
    pip = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]
    offline = ["--no-build-isolation", "--no-index", "--no-deps"]
    if subprocess.run([sys.executable, "-c", "import hatchling"]).returncode:
        support.unavailable("hatchling is not installed")
    if how == "wheel":
        subprocess.run([*pip, "wheel", *offline, "-w", str(tmp_path), str(source)], check=True)
        package = str(next(tmp_path.glob("*.whl")))
    else:
        git = [support.need("git"), "-C", str(source), "-c", "user.name=test", "-c", "user.email=test@example.test"]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"]):
            subprocess.run([*git, *words], check=True)
        package = f"git+{source.as_uri()}"
    subprocess.run([*pip, "install", *offline, "--target", str(site), package], check=True)
    shutil.rmtree(str(source))
    launcher = [site / "bin/doubleagent.exe"] if support.WINDOWS else [sys.executable, site / "bin/doubleagent"]
    for command in ([sys.executable, "-m", "doubleagent"], launcher):
        assert_same_timeline(everything, tmp_path, command, PYTHONPATH=str(site), DOUBLEAGENT_START_METHOD="spawn")


def test_a_python_without_optional_modules_loses_only_what_needs_them(tmp_path):
    made.build(tmp_path / "image")
    __import__("fixtures.opencode", fromlist=["build"]).build(tmp_path / "image")
    script = (
        "import sys\nsys.modules.update(sqlite3=None, lzma=None, bz2=None)\nimport doubleagent\ndoubleagent.console()"
    )
    argv = ("timeline", tmp_path / "image", "-o", tmp_path / "out", "--jobs", "1")  # a spawned worker would have them
    done = support.spawn(*argv, python=(sys.executable, "-B", "-c"), tool=script, cwd=str(support.ROOT))
    assert (done.code, "claude-code" in done.out) == (0, True)
    assert any(line.startswith("problem:") and "sqlite3" in line for line in done.out.splitlines())


# Dropped-in parsers

MISBEHAVING = """
import os, time
from ._contract import Parser, Session, Store

def read(source):
    yield Session(source, source.stem).user(source.stem, 1790847000)
    if source.stem == "dies":
        os.kill(os.getpid(), 9)  # SIGKILL, or on Windows an exit code
    if source.stem == "stalls":
        open(os.environ["TMPDIR"] + ".stalling", "w").close()
        time.sleep(100)
    if source.stem == "junk":
        yield "not an event"

PARSER = Parser("odd", [Store(".odd/*.log", read)])
"""


@pytest.fixture
def tool(tmp_path):
    made.transcript(tmp_path / "image", [made.prompt("hello")])
    return copy_tool(tmp_path / "stick")


def texts(tmp_path, tool, *options):
    done = support.spawn("timeline", tmp_path / "image", "-o", tmp_path / "out", *options, tool=tool)
    assert (done.code, done.err) == (0, "")
    problems = [line for line in done.out.splitlines() if line.startswith("problem: ")]
    return sorted(row["text"] for row in support.read_jsonl(tmp_path / "out/timeline.jsonl")), problems


def test_the_parser_in_the_docs_works_with_no_other_edit(tmp_path, tool):
    page = (support.ROOT / "docs/writing-a-parser.md").read_text(encoding="utf-8")
    support.write(tool.parent / "parsers/my_agent.py", page.split("```python\n")[1].split("```")[0])
    records = [{"type": "start", "cwd": "/srv/a"}, {"type": "prompt", "id": "1", "at": 1790847000, "text": "new"}]
    support.write_jsonl(tmp_path / "image/home/bob/.my-agent/sessions/s1.jsonl", records)
    assert texts(tmp_path, tool) == (["hello", "new"], [])
    assert "my-agent" in support.spawn("detect", tmp_path / "image", tool=tool).out
    assert "my_agent.py" in support.spawn("catalog", "--agents", tool=tool).out


@pytest.mark.parametrize("source", ["def broken(:", "raise SystemExit(3)", "PARSER = 1"])
def test_a_broken_parser_costs_only_its_own_agent(tmp_path, tool, source):
    support.write(tool.parent / "parsers/aider.py", source)
    support.write(tmp_path / "image/home/alice/.aider.chat.history.md", "#### lost  \n")
    found, (problem,) = texts(tmp_path, tool)
    assert (found, problem.startswith("problem: parsers/aider.py: cannot load")) == (["hello"], True)


def misbehave(tmp_path, tool, *names):
    support.write(tool.parent / "parsers/odd.py", MISBEHAVING)
    for name in names:
        support.write(tmp_path / f"image/home/alice/.odd/{name}.log", "x")


def test_a_worker_that_dies_or_stalls_costs_one_file(tmp_path, tool):
    misbehave(tmp_path, tool, "dies", "fine", "junk", "stalls")
    found, problems = texts(tmp_path, tool, "--jobs", "2", "--max-stall-seconds", "3")
    assert found == ["fine", "hello", "junk"]
    assert [problem.split(".odd/")[1][:41] for problem in problems] == [
        f"dies.log: the worker died ({'exit code' if support.WINDOWS else 'signal'} 9)",
        "junk.log: parser fault: AttributeError: '",
        "stalls.log: no progress in 3 seconds; --m",
    ]


# Ending early


@pytest.mark.posix("signals a process group")
@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_run_that_is_ended_leaves_the_earlier_outputs_intact(tmp_path, tool, temp_root, signal_name, jobs):
    out, marker = tmp_path / "out", temp_root.with_suffix(".stalling")
    texts(tmp_path, tool)
    before = outputs(out)
    misbehave(tmp_path, tool, "stalls")
    argv = [sys.executable, str(tool), "timeline", str(tmp_path / "image"), "-o", str(out), "--jobs", jobs]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  (a background job ignores it)
    process = subprocess.Popen(argv, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=restore)
    while not marker.exists() and process.poll() is None:
        time.sleep(0.02)
    marker.unlink()
    os.killpg(process.pid, getattr(signal, signal_name))
    err = process.communicate(timeout=60)[1]
    assert outputs(out) == before
    if signal_name != "SIGKILL":
        assert (process.returncode, err, os.listdir(str(temp_root))) == (130, b"interrupted\n", [])
    else:
        (tmp_path / "image/home/alice/.odd/stalls.log").unlink()
        texts(tmp_path, tool)
    assert sorted(os.listdir(str(out))) == ["inventory.json", "sessions.jsonl", "timeline.jsonl"]


@pytest.mark.posix("setrlimit")
@pytest.mark.parametrize("limit", [0, 300, 20_000, 70_000, 100_000])
def test_a_failed_write_is_an_error_and_leaves_the_earlier_outputs_intact(tmp_path, temp_root, limit):
    out = tmp_path / "out"
    argv = ("report", support.EXAMPLE, "-o", out, "--jobs", "2", "--format", "csv,sqlite")
    assert support.run(*argv, "--agent", "aider").code == 0
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    done = support.spawn(*argv, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert (done.code, done.err.count("\n"), done.err.startswith("error: "), "internal" in done.err) == (
        2,
        1,
        True,
        False,
    )
    assert ({path.name: path.read_bytes() for path in out.iterdir()}, os.listdir(str(temp_root))) == (before, [])


@pytest.mark.posix("setrlimit")
def test_hostile_sizes_stay_under_a_memory_and_processor_cap(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    good = made.transcript(tmp_path / "image", [made.prompt("kept")])
    hostile = [
        b'{"a":[' + b"{}," * 17_000_000 + b"{}]}",
        b"[" * 5_000_000,
        b'{"a":' * 1_000_000,
        b'{"a":' + b"9" * 5_000_000,
    ]
    hostile.append(b'{"a":[' + b"{}," * 10_000_000 + b"{}]}")  # within the limit, but too large once decoded
    good.write_bytes(b"\n".join(hostile) + b"\n" + good.read_bytes())
    done = support.spawn("timeline", tmp_path / "image", "-o", tmp_path / "out", "--jobs", "1", preexec_fn=cap)
    assert (done.code, "--max-line-mib 32" in done.out, "5 damaged records" in done.out) == (0, True, True)
    assert [row["text"] for row in support.read_jsonl(tmp_path / "out/timeline.jsonl")] == ["kept"]


# The terminal


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    for argv in (["catalog"], ["catalog", "--agents"], ["detect", str(support.EXAMPLE)]):
        done = subprocess.run([sys.executable, support.TOOL, *argv], stdout=writer, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (0, b"")
    os.close(writer)


@pytest.mark.posix("a pseudo-terminal")
def test_progress_shows_on_a_terminal_and_is_cleared(tmp_path):
    ours, theirs = pty.openpty()
    argv = [sys.executable, support.TOOL, "timeline", str(support.EXAMPLE), "-o", str(tmp_path)]
    subprocess.run(argv, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16)
    assert b"\ropening " in shown and shown.endswith(b" \r") and b"\n" not in shown


@pytest.mark.parametrize(
    "command", ["detect", "timeline", "report", "show", "collect", "verify", "inventory", "catalog"]
)
def test_help_has_examples(command):
    done = support.run(command, "--help")
    assert (done.code, f"examples:\n  doubleagent {command}" in done.out) == (0, True)


def test_bad_usage_returns_2():
    assert [support.run(*argv).code for argv in ((), ("timeline",), ("timeline", "-o", "x"), ("unknown",))] == [2] * 4
    assert not Path("x").exists()
