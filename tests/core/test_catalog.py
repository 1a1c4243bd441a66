"""What catalog.txt says of a path, and the rules that its text must keep."""

import re

import pytest
from doubleagent.core import catalog
from doubleagent.core.discovery import references
from doubleagent.core.errors import Fatal

import support

CATALOG = catalog.load()
EDITORS = [".config/Code", "Library/Application Support/Cursor", "AppData/Roaming/Some Fork", ".kiro-server/data"]
CODEX_PROFILE = "AppData/Local/Packages/OpenAI.Codex_x/LocalCache/Roaming/Codex/web/Codex"
SOURCE_SECTIONS = [catalog.SOURCES, catalog.DEEP_SOURCES, catalog.VOLUME_SOURCES, catalog.SETTINGS]


def verdict(table, path, fold=False):
    """None, `excluded`, the agent, or the agent and `!` for a credential."""
    names = path.split("/")
    matched = [above for above in ("/".join(names[: n + 1]) for n in range(len(names))) if table.attribute(above)]
    if any(CATALOG.excluded(above, fold) for above in matched):
        return "excluded"
    return table.attribute(path).agent + "!" * CATALOG.secret(path, fold) if matched else None


@pytest.mark.parametrize("fold", [False, True])
@pytest.mark.parametrize(
    "path, expected",
    [
        (".gemini/tmp/app/chats/s.jsonl", "gemini-cli"),
        (".gemini/antigravity-acp/conversations/c.db", "antigravity"),
        (".gemini/antigravity/cache/onboarding.json", "antigravity"),
        (".local/share/claude/versions/2.1.0", "excluded"),
        (".dsh/.credentials.yaml", "deepseek-harness!"),
        (".dsh/settings.yaml.imported", "deepseek-harness!"),
        (".dsh/cordis.patch.yml", "deepseek-harness!"),
        (".dsh/profiles/web/cordis.patch.yml", "deepseek-harness!"),
        (".grok/auth.json", "grok-build!"),
        (".qoder/.auth/user", "qoder!"),
        (".config/manicode/credentials.json", "codebuff!"),
        ("AppData/Local/warp/Warp/data/warp.sqlite-wal", "warp!"),
        (".config/JetBrains/GoLand2026.1/aia-task-history/a.events", "jetbrains-ai"),
        (".config/JetBrains/GoLand2026.1/workspace/a.xml", "shared"),
        (".kimi/config.toml", "kimi-cli!"),
        (".kimi-code/config.toml", "kimi-code!"),
        (".vibe/.env", "mistral-vibe!"),
        (".omp/profiles/work/agent/agent.db-wal", "oh-my-pi!"),
        (".deepagents/.state/auth.json", "deepagents-code!"),
        ("AppData/Local/gptme/gptme/credentials.toml", "gptme!"),
        ("AppData/Local/mini-swe-agent/mini-swe-agent/.env", "mini-swe-agent!"),
        ("Library/Application Support/io.datasette.llm/keys.json", "llm!"),
        (".copilot/data.db-wal", "copilot-desktop"),
        (".copilot/logs/github-app.7.log", "copilot-desktop"),
        (".copilot/logs/process-1-2.log", "copilot-cli"),
        (".copilot/run/ws.token", "copilot-desktop!"),
        (".claude-b/projects/-x/s.jsonl", "claude-code"),
        (".claude-b/.claude.json.backup.1", "claude-code!"),
        (".config/Code/User/profiles/p/globalStorage/saoudrizwan.claude-dev/tasks/1/ui_messages.json", "cline"),
        (".claude-b/settings.json", None),
        (".claude/plugins/marketplaces/m/x", "excluded"),
        (".claude/plugins/cache/m/p/hooks/hooks.json", "claude-code"),
        ("AppData/Local/claude-cli-nodejs/Cache/C--x/mcp-logs-a/1.jsonl", "claude-code"),
        (".config/Claude/local-agent-mode-sessions/a/b/local_1/.claude/.claude.json", "claude-desktop!"),
        (".config/Claude/local-agent-mode-sessions/a/b/local_1/.audit-key", "claude-desktop!"),
        (".config/Antigravity/Cookies", "antigravity"),
        (CODEX_PROFILE + "/Local State", "chatgpt-desktop!"),
        (CODEX_PROFILE + "/Default/Partitions/p/Extensions/e/m.json", "excluded"),
        (CODEX_PROFILE + "/Crashpad/x", None),
        (".hermes/hermes-agent/.env", "hermes!"),
        (".hermes/hermes-agent/venv/x", "excluded"),
        (".hermes/profiles/p/skills/models/SKILL.md", "hermes"),
        (".local/bin/.muse-update.1", "excluded"),
        (".local/bin/other", None),
        (".local/share/kilo/kilo.db-wal", "kilo-code!"),
        (".local/share/app/latest_kickoff_task_outputs.db-wal", "crewai"),
        (".openclaw-b/workspace/a/tools/x", "excluded"),
        (".openclaw/projects/00112233aabbccdd/app/x", "excluded"),
        (".openclaw/projects/plans/app/x", "openclaw"),
        (".cursor/extensions/extensions.json", "cursor"),
        (".cursor/extensions/a.b-1.0/x", "excluded"),
        (".cline/data/cache/user_input_history.jsonl", "cline"),
        (".factory/cache/session-discovery-index.json", "factory-droid"),
        (".camel/runtimes/x", None),
        (".agents/skills/a/SKILL.md", "shared"),
        (".bash_history", None),
        (".env", None),
    ],
)
def test_a_path_in_a_home(path, expected, fold):
    assert verdict(CATALOG.home, path, fold) == expected


@pytest.mark.parametrize(
    "path, expected",
    [
        (".pi/approved-plan.md", "little-coder"),
        (".pi/extensions/a.ts", "pi"),
        (".claude/settings.json", "claude-code!"),
        (".gemini/worktrees/w/a.py", "excluded"),
        (".kiro/settings/mcp.json", "kiro!"),
        (".github/mcp.json", "copilot-cli!"),
        (".aider.tags.cache.v4/cache.db", "excluded"),
        (".git/config", "project"),
        (".git/worktrees/w/index.lock", "excluded"),
        (".git/index", None),
        ("cron/runs/r.json", "nanobot"),
        ("triggers/inbox/t.json", None),
        (".env", None),
    ],
)
def test_a_path_in_a_project(path, expected):
    assert verdict(CATALOG.project, path) == expected


@pytest.mark.parametrize("editor", EDITORS)
@pytest.mark.parametrize(
    "storage, agent",
    [
        ("globalStorage/saoudrizwan.claude-dev", "cline"),
        ("globalStorage/rooveterinaryinc.roo-code-nightly", "roo-code"),
        ("globalStorage/kilocode.kilo-code", "kilo-code"),
        ("globalStorage/continue.continue", "continue"),
        ("globalStorage/sourcegraph.cody-ai", "cody"),
        ("workspaceStorage/1f/rjmacarthy.twinny", "twinny"),
    ],
)
def test_an_extensions_storage_is_its_own_in_any_editor(editor, storage, agent):
    assert verdict(CATALOG.home, f"{editor}/User/{storage}/tasks/1/a.json") == agent


@pytest.mark.parametrize(
    "name, agent",
    [("x_a0_usr", "agent-zero"), ("n8n_ollama_data", "ollama"), ("ollama_n8n_data", "n8n"), ("n8n_postgres", None)],
)
def test_the_first_volume_line_wins(name, agent):
    entry = CATALOG.volume(name)
    assert (entry and entry.agent) == agent


def test_every_line_names_a_known_agent():
    sections = [catalog.HOME, catalog.PROJECT, catalog.VOLUMES, catalog.PLACES, catalog.VARIABLES, *SOURCE_SECTIONS]
    named = {row[0] for section in sections for row in CATALOG.rows(section)}
    assert named - {"", "shared", "project"} == set(CATALOG.agents)
    assert len(CATALOG.agents) >= 70


def test_the_text_can_be_embedded_in_the_scripts():
    assert CATALOG.text == (support.ROOT / "catalog.txt").read_bytes()
    assert re.findall(rb"""[^\n -~]|["'\\`$]| \n""", CATALOG.text) == []


def test_one_hash_opens_only_known_sections_and_no_line_repeats():
    _, *sections = re.split(r"(?m)^# ", CATALOG.text.decode("ascii"))
    for header, *lines in (section.splitlines() for section in sections):
        rows = ["|".join(row) for row in CATALOG.rows(header.partition(" (")[0])]
        assert rows == [line for line in lines if line and not line.startswith("##")]
        assert len(set(rows)) == len(rows)


def test_sources_use_known_methods_and_the_scripts_need_no_database():
    assert {row[2] for section in SOURCE_SECTIONS for row in CATALOG.rows(section)} == set(references.METHODS)
    assert {row[2] for row in CATALOG.rows(catalog.SOURCES)}.isdisjoint({"sqlite", "tag"})


def test_a_collection_holds_every_file_that_names_a_project():
    globs = [row[1] for section in (catalog.SOURCES, catalog.DEEP_SOURCES) for row in CATALOG.rows(section)]
    examples = [glob.replace(".*-server*", ".vscode-server").replace("/*/User", "/Code/User") for glob in globs]
    missed = [
        path for path in examples if not CATALOG.home.attribute(path.replace("*", "")) and "/*/config" not in path
    ]
    assert missed == []


def test_no_credential_named_in_full_lies_in_an_exclusion():
    named = [row[0] for row in CATALOG.rows(catalog.CREDENTIALS) if "*" not in row[0]]
    assert [path for path in named if verdict(CATALOG.home, path) == "excluded"] == []


def test_added_entries_leave_the_loaded_catalog_alone():
    wider = CATALOG.with_home_entries([("newcomer", ".config/newcomer")])
    assert wider.home.attribute(".config/newcomer/a").agent == "newcomer"
    assert "newcomer" in wider.agents
    assert CATALOG.home.attribute(".config/newcomer/a") is None


@pytest.mark.parametrize(
    "text, message",
    [
        (b"a|b\n", "line 1: an entry comes before the first section header"),
        (b"# home artifacts\n\n.claude\n", "line 3: 1 fields, but 'home artifacts' takes 2"),
    ],
)
def test_a_bad_line_is_named(text, message):
    with pytest.raises(Fatal, match=message):
        catalog.Catalog(text)


def test_a_catalog_saved_on_windows_still_reads():
    saved = catalog.Catalog(b"\xef\xbb\xbf" + CATALOG.text.replace(b"\n", b"\r\n"))
    assert saved.home.entries == CATALOG.home.entries
