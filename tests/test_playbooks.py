"""Every command of the README, the playbooks and the worked example runs, and prints what its page shows."""

import re

import pytest

import live_host
import manual
import playbook_evidence
import support

PLAYBOOKS = dict(part.split("\n", 1) for part in manual.text_of("docs/playbooks.md").split("\n\n## ")[1:])
EVIDENCE = {
    "A laptop image with WSL": playbook_evidence.laptop,
    "A CI runner": playbook_evidence.runner,
    "A fleet sweep for indicators": playbook_evidence.fleet,
    "Getting files back": playbook_evidence.example,
    "An exhibit for counsel": playbook_evidence.judged_example,
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def follow(text):
    steps = manual.steps(text)
    assert steps and not manual.blocks(text, "sh")
    # The shell's commands only read. They come last, so that the rest is checked even where they must be skipped.
    for command, shown in sorted(steps, key=lambda step: manual.needs_shell(step.command)):
        printed = manual.run(command)
        assert manual.fits(shown, printed), f"the page does not show what this prints:\n$ {command}\n{printed}"


def readme_commands():
    """Those of its blocks and its table. `.ci/run` runs the one that starts these tests."""
    text = manual.text_of("README.md")
    lines = [line for block in manual.blocks(text, "sh") for line in block.splitlines() if not line.endswith("/tox")]
    table = text.split(f"`{manual.TOOL.strip()}` with |\n")[1].split("\n\n")[0]
    return lines + [manual.TOOL + words for words in re.findall("`([^`]+)`", table)]


@pytest.mark.parametrize("title", PLAYBOOKS)
def test_a_playbook(title, folder):
    EVIDENCE[title](folder)
    follow(PLAYBOOKS[title])


def test_the_worked_example(folder):
    playbook_evidence.example(folder)
    follow(manual.text_of("docs/example.md"))


def test_the_readme_s_commands(folder):
    playbook_evidence.readme(folder)
    commands = [command.replace(" /mnt/", " mnt/") for command in readme_commands() if not manual.is_live(command)]
    printed = "".join(map(manual.run, commands))
    for sign in ("FI,25.5\n", "\nOK: ", "Invoice totals are off by a cent", "devbox-17,alice,claude-code,"):
        assert sign in printed
    assert [row["text"] for row in support.read_jsonl(folder / "narrow/timeline.jsonl")][:1] == ["hi"]
    assert "carved" in {row["recovered"] for row in support.read_jsonl(folder / "out/timeline.jsonl")}
    assert list(folder.glob("files/files/devbox-17/**/rates.csv.v2"))


@pytest.mark.posix("chroot")
def test_the_readme_s_live_commands(tmp_path):
    host = live_host.build(tmp_path / "host")
    commands = filter(manual.is_live, readme_commands())
    preserved, counted = (live_host.run_live(host, *manual.arguments(command)) for command in commands)
    assert (preserved.code, counted.code) == (0, 0)
    assert support.run("verify", *host.glob("cases/42/*.tar.gz")).code == 0
    live_host.check_inventory(counted)


@pytest.mark.parametrize(
    "shown, fits",
    [("a b c", True), ("... b ...", True), ("a ... b c", True), ("a c", False), ("a b", False), ("... c ... a", False)],
)
def test_only_marked_lines_may_be_left_out(shown, fits):
    assert manual.fits(shown.split(), "a\nb\nc\n") == fits
