import pytest

import support

AGENTS = [
    ("camel-ai", ".camel/skills/a/SKILL.md", "no transcript store"),
    ("metagpt", ".metagpt/config2.yaml", "only settings"),
    ("local-deep-research", ".local/share/local-deep-research/encrypted_databases/ldr_user_1.db", "encrypted"),
]


@pytest.mark.parametrize(("agent", "path", "why"), AGENTS)
def test_detect_and_the_catalog_say_why(tmp_path, agent, path, why):
    support.write(tmp_path / "home/alice" / path, "made up")
    for output in (support.run("detect", tmp_path).out, support.run("catalog", "--agents").out):
        assert [line for line in output.splitlines() if agent in line.split() and why in line]
