"""The docs say what the product does."""

import re

import pytest
from doubleagent.core.limits import Limits
from doubleagent.core.results import rowformat

import agents_page
import playbook_evidence
import support
from manual import blocks, run, text_of

PAGES = [support.ROOT / "README.md", *sorted((support.ROOT / "docs").glob("*.md"))]


def test_the_agents_page_is_current():
    assert text_of("docs/agents.md") == agents_page.current(), "run tests/agents_page.py"
    assert text_of("parsers/_index.json") == agents_page.current_index(), "run tests/agents_page.py"


def test_the_readme_s_first_command_tells_the_example_s_story(tmp_path, monkeypatch):
    playbook_evidence.example(tmp_path)
    monkeypatch.chdir(tmp_path)
    run(blocks(text_of("README.md"), "sh")[0].splitlines()[0])
    assert (tmp_path / "out/report.html").exists()
    categories = {finding["category"] for finding in support.read_jsonl(tmp_path / "out/findings.jsonl")}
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
