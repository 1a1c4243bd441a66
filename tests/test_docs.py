"""The docs say what the product does."""

import re
import shlex

import pytest
from doubleagent.core.limits import Limits
from doubleagent.core.results import rowformat

import agents_page
import support

PAGES = [support.ROOT / "README.md", *sorted((support.ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (support.ROOT / name).read_text(encoding="utf-8")


def test_the_agents_page_is_current():
    assert text_of("docs/agents.md") == agents_page.current(), "run tests/agents_page.py"


def test_the_readme_s_first_command_tells_the_example_s_story(tmp_path, monkeypatch):
    command = shlex.split(text_of("README.md").split("```sh\n")[1].splitlines()[0])
    monkeypatch.chdir(support.ROOT)
    assert (command[:3], command[-2]) == (["python3", "doubleagent.py", "report"], "-o")
    done = support.run(*command[2:-1], tmp_path)
    assert (done.code, "problem:" in done.out, (tmp_path / "report.html").exists()) == (0, False, True)
    categories = {finding["category"] for finding in support.read_jsonl(tmp_path / "findings.jsonl")}
    assert {"prompt_injection", "exfiltration", "persistence", "permission_bypass", "anti_forensics"} <= categories


def test_ci_runs_the_readme_s_test_command():
    (command,) = [line for line in text_of("README.md").splitlines() if line.endswith("/tox")]
    assert command in map(str.strip, text_of(".ci/run").splitlines())


def test_every_field_and_limit_is_described():
    page = text_of("docs/timeline.md")
    assert [name for name in rowformat.FIELDS if f"`{name}`" not in page] == []
    for name, value in Limits()._asdict().items():
        assert f"| `--{name.replace('_', '-')}` | {value:,} |" in page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in text_of("README.md")
