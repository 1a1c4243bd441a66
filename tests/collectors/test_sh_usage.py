"""The sh script as its operator meets it: ways to start it, its options, and the files that it leaves."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import scripts
import sh_kit
from doubleagent.core import catalog
from sh_kit import every_shell

import support
from collecting import TRANSCRIPT, history, image


@pytest.fixture
def root(tmp_path):
    files = {"etc/hostname": "../web 01", "home/alice/" + TRANSCRIPT: "{}\n", "srv/app/CLAUDE.md": "", "a-file": ""}
    return image(tmp_path / "image", {**files, "home/alice/.claude/history.jsonl": history("/srv/app")})


def test_shellcheck_is_clean():
    paths = [scripts.SH, *(support.ROOT / "tests/collectors").glob("*.sh")]
    assert scripts.execute([support.need("shellcheck"), *map(str, paths)], None) == (0, "", "")


def test_its_logic_names_no_agent():
    logic = scripts.SH.read_text(encoding="ascii").partition("# BEGIN generated")[0]
    words = set(re.findall(r"[a-z0-9-]+", logic.lower()))
    assert words.intersection(catalog.load().agents) == {"continue"}  # the statement


@every_shell
@pytest.mark.parametrize("is_piped", [False, True])
def test_it_runs_alone(shell, is_piped, root, tmp_path):
    line, environment = scripts.command(shell, "-r", "image", "-o", "new/out")
    line[line.index(str(scripts.SH)) :] = [*(["-s", "--"] if is_piped else ["uploaded"]), *line[-4:]]
    shutil.copy(str(scripts.SH), str(tmp_path / "uploaded"))
    result = scripts.execute(line, environment, cwd=str(tmp_path), input=scripts.SH.read_bytes() if is_piped else b"")
    assert list(scripts.Collection(tmp_path / "new/out", result).statuses.values()) == ["collected"] * 3


@every_shell
def test_the_files_that_it_leaves(shell, root):
    done = scripts.collect(shell, root, "-qk", "--max-file-size=010", "-ualice")
    stem, digest = str(done.archive)[: -len(".tar.gz")], hashlib.sha256(done.archive.read_bytes()).hexdigest()
    left = {str(path)[len(stem) :]: path for path in done.archive.parent.iterdir()}
    assert re.fullmatch(r"_web_\d{8}T\d{6}Z_agent-artifacts", os.path.basename(stem))
    assert sorted(left) == ["", ".collection.json", ".log", ".manifest.jsonl", ".tar.gz", ".tar.gz.sha256"]
    assert [path for path in done.archive.parent.rglob("*") if path.stat().st_mode & 0o077] == []
    assert left[".tar.gz.sha256"].read_text() == f"{digest}  {done.archive.name}\n"
    assert left[".manifest.jsonl"].read_bytes() == done.members["manifest.jsonl"]
    assert support.run("verify", stem).code == 0
    assert (done.summary["options"]["max_file_size"], done.summary["options"]["users"], done.err) == (10, ["alice"], "")
    assert done.out.splitlines() == [
        "examined: 1 home, 1 project and 0 volumes of ../web",
        f"collected: 3 files, {len(history('/srv/app')) + 3} B",
        "agents: claude-code 3",
        f"archive: {done.archive}",
        f"sha256: {digest}",
        f"unpacked: {stem}",
    ]


@pytest.mark.parametrize("shell", ["dash", "busybox"])
@pytest.mark.parametrize(
    "options,message",
    [
        (["--frobnicate"], "--frobnicate: no such option"),
        (["--deep"], "--deep needs Python"),
        (["-u"], "-u: a value must follow"),
        (["-o", "-q"], "-o: a value must follow"),
        (["-u", " , "], "-u: no user is named"),
        (["--max-seconds", "1.5"], "'1.5' is not a whole number"),
        (["-r", ""], "-r: no directory is named"),
        (["-p", ""], "-p: no directory is named"),
        (["-r", "missing"], "missing: No such file or directory"),
        (["-r", "image/a-file"], "image/a-file: not a directory; mount or unpack"),
        (["-o", "image/a-file"], "image/a-file: not a directory"),
        (["-p", "/srv/app"], "/srv/app: not inside image"),
        (["-p", "image/gone"], "image/gone: No such file or directory"),
        (["-p", "image/a-file"], "image/a-file: not a directory"),
    ],
)
def test_bad_usage_names_the_cause_and_writes_nothing(shell, options, message, root, tmp_path):
    code, out, err = scripts.run(shell, "-r", "image", "-o", "out", *options, cwd=str(tmp_path))
    assert (code, out, os.listdir(str(tmp_path))) == (2, "", ["image"])
    assert err.startswith("error: ") and message in err and err.count("\n") == 1


@every_shell
def test_an_empty_image_gives_an_empty_collection_and_a_warning(shell, tmp_path):
    done = scripts.collect(shell, tmp_path, "-q", "-u", "nobody")
    assert done.listed == [] and support.run("verify", done.archive).code == 0
    assert "WARNING: no home was found under" in done.err and "WARNING: -u nobody: no home" in done.err


@every_shell
def test_its_list_is_quiet_on_a_closed_pipe(shell):
    line, environment = scripts.command(shell, "--list")
    code, out, err = scripts.execute(["sh", "-c", '"$@" | head -n 1', "sh", *line], environment)
    assert (code, out[:2], err) == (0, "##", "")


def test_an_inventory_writes_nothing(root, tmp_path, temp_root):
    line, environment = scripts.command("bash", "--inventory", "-r", root, "-o", "out", "-k")
    before = sorted([*tmp_path.rglob("*"), *temp_root.rglob("*")])
    code, out, err = scripts.execute(line, environment, cwd=str(tmp_path))
    assert (code, [json.loads(line)["type"] for line in out.splitlines()]) == (0, ["host", "agent"])
    assert "NOTE: --inventory writes nothing; -o out ignored\n" in err
    assert sorted([*tmp_path.rglob("*"), *temp_root.rglob("*")]) == before


def test_its_own_output_is_never_taken(root):
    out = root / "home/alice/.claude/cases"
    for _ in range(2):
        done = scripts.Collection(out, scripts.run("dash", "-r", root, "-o", out))
        assert len(done.listed) == 3
    assert done.summary["notes"] == [f"left out 5 files of earlier collections in {out}"]


@every_shell
def test_evidence_cannot_write_to_the_terminal(shell, tmp_path):
    done = scripts.collect(shell, image(tmp_path, {"home/a\x1b[2J\nb\u202e\u00e9/.claude/x": ""}))
    for text in (done.err, done.log):
        assert "home of a\\x1b[2J\\x0ab\\u202e\u00e9: " in text


def test_it_starts_no_process_for_each_file_or_folder(tmp_path):
    programs = ["stat", "find", "tar", "cat", "sha256sum", "mkdir", "readlink"]
    counted = dict.fromkeys(programs, f'echo >>{tmp_path}/calls; real "$@"')
    files = {f"home/a/.codex/sessions/1/2/{n}/s.jsonl": f'{{"cwd":"/srv/{n}"}}' for n in range(200)}
    files.update({f"srv/{n}/.claude/link": "-> x" for n in range(200)})
    files.update({f"srv/{n}/.git/worktrees/w/modules/x": "x" for n in range(200)})
    assert len(sh_kit.collect("dash", image(tmp_path / "image", files), **counted).listed) == 600
    assert len((tmp_path / "calls").read_bytes()) < 150


@pytest.mark.parametrize("program", ["shasum", "openssl"])
def test_other_programs_can_hash(program, tmp_path):
    support.need(program)
    absent = {name: "exit 127" for name in ("sha256sum", "shasum") if name != program}
    root = image(tmp_path, {f"home/a/.claude/{name}": name for name in ("plain", "back\\slash", "line\nbreak")})
    assert list(sh_kit.collect("dash", root, **absent).statuses.values()) == ["collected"] * 3


def test_refresh_updates_a_stale_copy_and_refuses_what_it_cannot_embed(tmp_path):
    for name in ("collectors/refresh.py", "collectors/" + scripts.SH.name, "core/version.py"):
        support.write(tmp_path / name, (support.ROOT / name).read_bytes())
    refresh = [sys.executable, "-B", str(tmp_path / "collectors/refresh.py"), "--only", scripts.SH.name]
    text = b"# home artifacts\nmade-up|.made-up\n"
    support.write(tmp_path / "catalog.txt", text)
    assert [subprocess.call(refresh + flags) for flags in (["--check"], [], ["--check"])] == [1, 0, 0]
    assert subprocess.check_output(["sh", str(tmp_path / "collectors" / scripts.SH.name), "--list"]) == text
    support.write(tmp_path / "catalog.txt", text + b"made-up|it's\n")
    code, _, err = scripts.execute(refresh, None)
    assert code == 2 and "catalog.txt line 3" in err
