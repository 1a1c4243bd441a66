"""What a Mac's disk asks of the collectors: its Data volume, protected folders and dataless files."""

import pytest
import scripts
import sh_kit

from collecting import history, image

DATA = "/System/Volumes/Data"
FILES = {
    "Users/ann/.claude/history.jsonl": history("/Users/ann/Downloads/app", "/tmp/job"),
    "Users/ann/.codex/config.toml": "",
    "Users/ann/Downloads/app/CLAUDE.md": "",
    "private/tmp/job/AGENTS.md": "",
    "private/var/root/.codex/history.jsonl": "",
}


@pytest.mark.parametrize("collector", ["python", *scripts.COLLECTORS])
@pytest.mark.parametrize("data", ["", DATA])
def test_the_data_volume_gives_every_home_and_project(collector, data, tmp_path):
    image(tmp_path / data[1:], {**FILES, "Users/Shared/.codex/history.jsonl": ""})
    done = scripts.collect(collector, image(tmp_path, {"Users": None}))
    assert done.statuses == {f"{data}/{name}": "collected" for name in FILES}
    assert sorted(done.summary["homes"]) == [f"{data}/Users/ann", f"{data}/private/var/root"]
    assert done.rows[f"{data}/private/var/root/.codex/history.jsonl"]["user"] == "root"


@pytest.mark.parametrize("collector", ["python", *scripts.COLLECTORS])
def test_a_home_with_two_paths_is_taken_once(collector, tmp_path):
    done = scripts.collect(collector, image(tmp_path, {**FILES, "var": "-> private/var", DATA[1:]: "-> /"}))
    assert done.summary["homes"] == ["/Users/ann", "/private/var/root"]
    assert len(done.listed) == len(FILES)


def refusing(pattern):
    return f'case "$*" in {pattern}) echo "${{0##*/}}: x: Operation not permitted" >&2; exit 1 ;; esac\nreal "$@"'


@sh_kit.every_shell
@pytest.mark.parametrize(
    "stand_ins,path",
    [
        ({"find": refusing("*/.codex*"), "ls": refusing("*/.codex*")}, "/Users/ann/.codex"),
        ({"stat": refusing("*/Downloads/app*")}, "/Users/ann/Downloads/app"),
    ],
)
@pytest.mark.parametrize("task", ["--no-docker", "--inventory"])
def test_sh_warns_of_a_protected_folder_even_when_quiet(shell, stand_ins, path, task, tmp_path):
    files = {"Users/ann/.codex": None} if "ls" in stand_ins else FILES
    root = image(tmp_path / "image", files)
    done = scripts.execute(*sh_kit.command(shell, "-r", root, "-o", tmp_path / "out", "-q", task, **stand_ins))
    warning = f"WARNING: the home of ann was not read in full: {path}: Operation not permitted; on macOS, give Full"
    assert (done.code, done.err.count(warning)) == (0, 1), done.err


@pytest.mark.parametrize(
    "name,status,lost",
    [
        (
            "Users/ann/.claude/history.jsonl",
            "error_copy",
            ["Users/ann/Downloads/app/CLAUDE.md", "private/tmp/job/AGENTS.md"],
        ),
        ("Users/ann/.codex", "error_read", ["Users/ann/.codex/config.toml"]),
        ("Users/ann/Downloads", None, ["Users/ann/Downloads/app/CLAUDE.md"]),
    ],
)
def test_sh_downloads_nothing(name, status, lost, tmp_path):
    flag = f'sed "s, 0 ./{name}|, 1073741920 ./{name}|,;/^$/d"'
    dataless = f'said=$(real "$@"); code=$?\nprintf "%s\\n" "$said" | {flag}\nexit $code'
    done = sh_kit.collect("bsd", image(tmp_path, FILES), "-q", stat=dataless)
    expected = {"/" + other: "collected" for other in FILES if other not in lost}
    assert done.statuses == {**expected, **({"/" + name: status} if status else {})}
    assert done.err.count("stored in the cloud, not on this disk; nothing was downloaded") == 1
    assert {gap["advice"] for gap in done.summary["gaps"]} == {"download it on the host, and collect again"}
