"""The places that --deep and loose inputs reach, and whose they are."""

import os

import pytest
from doubleagent.core import catalog
from doubleagent.core.catalog import Entry, Table
from doubleagent.core.discovery import deep, homes, volumes, walk
from doubleagent.core.discovery.bases import Site
from doubleagent.core.fs.root import Root
from doubleagent.core.survey import project_scan

import support

CATALOG = catalog.load()
UUID = "00000000-0000-4000-8000-000000000000"
VOLUMES = "var/lib/docker/volumes/"
FIXED = {
    "tmp/claude-1000/-srv/s/scratchpad/a.txt": "claude-code",
    "private/tmp/claude-501/-srv/s/tasks/a.output": "claude-code",
    "private/var/folders/ab/cd/T/cursor-agent-logs-501/session-1.log": "cursor",
    "var/folders/ab/cd/T/zed-agent-terminal-x/a": "zed",
    "home/ann/AppData/Local/Temp/cursor-inno-updater-1.log": "cursor",
    "home/ann/AppData/Local/Temp/kilo/remote-attachments/s/a.png": "kilo-code",
    "tmp/_a0_connector/computer_use/c/1.png": "agent-zero",
    "tmp/chat_cache/work": "shellgpt",
    "tmp/opencode/a.py": "opencode",
    "tmp/openclaw/openclaw-2026-01-02.log": "openclaw",
    "tmp/roo-cli-1700000000000-x/tasks/t/ui_messages.json": "roo-code",
    "etc/claude-code/managed-settings.d/a.json": "claude-code",
    "Library/Application Support/muse/enterprise-policy.json": "muse-code",
    "ProgramData/Cursor/hooks.json": "cursor",
    "home/ann/.config/Claude/vm_bundles/claudevm.bundle/sessiondata.img": "claude-desktop",
    "home/ann/.copilot/repos/app/.git/refs/copilot/checkpoints/s/1/e": "copilot-desktop",
    "home/ann/.hermes/backups/pre-update.zip": "hermes",
    "home/ann/.ollama/models/blobs/sha256-1": "ollama",
    "home/ann/.openclaw/workspace/tools/a/tmp/run.sh": "openclaw",
    "home/ann/.openclaw-b/skills/s/dev/run.sh": "openclaw",
    "home/ann/Documents/20260102T030405_session.md": "continue",
    "home/ann/venvs/lf/lib/python3.12/site-packages/langflow/langflow.db": "langflow",
    "opt/lf/lib/python3.12/site-packages/langflow/langflow.db": "langflow",
    "opt/dify/docker/volumes/db/data/PG_VERSION": "dify",
    "home/ann/src/dify/docker/.env": "dify",
    "srv/app/gemini-conversation-1700000000000.json": "gemini-cli",
    "srv/app/.langgraph_api/.langgraph_checkpoint.1.pckl": "project",
    VOLUMES + "ollama/_data/models/manifests/r/library/m/latest": "ollama",
}
OUT_OF_REACH = [
    "tmp/unrelated/a",
    "tmp/cache/" + "0" * 32,
    "home/ann/.claude-mem/settings.json",
    "home/ann/.config/git/ignore",
    "home/ann/.ipython/profile_default/history.sqlite",
    "home/ann/.local/share/app/memory/a",
    "home/ann/.openclaw/npm/a",
    "home/ann/.openclaw/workspace/node_modules/m/tools/a",
    "home/ann/.config/Claude/vm_bundles/claudevm.bundle/rootfs.img",
    "srv/app/error.log",
    "srv/app/.checkpoints/a.json",
    "srv/app/triggers/inbox/a.json",
    VOLUMES + "tabby/_data/models/manifests/a",
]


class Image:
    def __init__(self, top):
        self.top, self.owners, self.problems = top, {}, []
        self.write("etc/passwd", "ann:x:1000:1::/home/ann:/bin/sh\nbob:x:1001:1::/home/bob:/bin/sh\n")
        for directory in ("home/ann", "home/bob", "srv/app"):
            (top / directory).mkdir(parents=True)

    def write(self, path, content="x", owner=None):
        self.owners[Root(str(self.top)).local("/" + path)] = owner
        return support.write(self.top / path, content)

    def files(self):
        """By host path: the agent, the user, and the path that it stands for."""
        root = Root(str(self.top), owners=self.owners)
        project = Site("ann", "/srv/app", root.local("/srv/app"))
        self.places = list(
            deep.places(
                root,
                homes.find(root).homes,
                [project],
                CATALOG,
                volumes=volumes.find(root, [], CATALOG).volumes,
                problem=lambda *said: self.problems.append(said),
            )
        )
        return {
            place.host_path(found.relative): (found.entry.agent, place.user, found.relative)
            for place in self.places
            for found in deep.walk(root, place, CATALOG, full=False)
            if found.kind == walk.FILE
        }


@pytest.fixture
def image(tmp_path):
    return Image(tmp_path / "image")


@pytest.mark.parametrize("path", FIXED)
def test_a_fixed_place_is_reached_and_wanted_from_an_archive(image, path):
    image.write(path)
    assert {name: found[0] for name, found in image.files().items()} == {"/" + path: FIXED[path]}
    wanted, names = Table(Entry("", glob, 0) for glob in deep.wanted(CATALOG)), path.split("/")
    tails = ["/".join(names[start:]) for start in range(len(names))]
    assert path.startswith(VOLUMES) or any(wanted.attribute(tail) or CATALOG.home.attribute(tail) for tail in tails)


def test_look_alikes_and_bulk_are_left(image):
    for path in OUT_OF_REACH:
        image.write(path)
    image.write("home/ann/.ollama/models/blobs/sha256-2", "x" * 70000)
    assert image.files() == {}


@pytest.mark.parametrize(
    "path, sign, content",
    [
        ("tmp/cache/" + "0" * 32, "tmp/chat_cache/work", ""),
        ("home/ann/.config/git/ignore", "home/ann/.config/git/ignore", "**/.claude/settings.local.json"),
        ("home/ann/.ipython/profile_default/history.sqlite-wal", "home/ann/.config/open-interpreter/a", ""),
        ("home/ann/.local/share/app/memory/a", "home/ann/.local/share/app/latest_kickoff_task_outputs.db", ""),
        ("home/ann/.claude-b/todos/a.json", f"home/ann/.claude-b/projects/-a/{UUID}.jsonl", ""),
        ("home/ann/.claude-b/plans/a.md", "home/ann/.claude-b/history.jsonl", ""),
        ("srv/app/error.log", "srv/app/error.log", "[t] new_task: created id=1"),
        ("srv/app/.checkpoints/a.json", "srv/app/.crewai/last_run.json", ""),
        ("srv/app/triggers/inbox/a.json", "srv/app/triggers/triggers.json", ""),
        ("srv/app/workspace/sessions/s/s.json", "srv/app/taskweaver_config.json", ""),
    ],
)
def test_a_general_name_is_taken_with_a_sign_of_its_agent(image, path, sign, content):
    image.write(path.replace("-wal", ""))
    image.write(path)
    assert "/" + path not in image.files()
    image.write(sign, content)
    assert "/" + path in image.files()


def test_a_second_claude_home_stands_for_the_first(image):
    for name in (".claude.json", "settings.json", "plugins/marketplaces/m/a"):
        image.write("home/ann/.claude-b/" + name)
    files = image.files()
    assert files["/home/ann/.claude-b/settings.json"] == ("claude-code", "ann", ".claude/settings.json")
    assert len(files) == 2
    assert all(CATALOG.secret(relative) for _, _, relative in files.values())


@pytest.mark.parametrize("path", ["tmp/ollama-codex-models-1/auth.json", "tmp/ann-cursor-zsh/.zshrc"])
def test_credentials_in_a_temp_directory_are_flagged(image, path):
    image.write(path)
    assert CATALOG.secret(image.files()["/" + path][2])


@pytest.mark.parametrize(
    "startup, line, path, agent, relative",
    [
        (".bashrc", "export CLAUDE_CONFIG_DIR=/data", "history.jsonl", "claude-code", ".claude/history.jsonl"),
        (".zshenv", "XDG_CACHE_HOME=/data", "claude-cli-nodejs/a", "claude-code", ".cache/claude-cli-nodejs/a"),
        (".config/fish/conf.d/a.fish", "set -gx CODEX_HOME /data", "auth.json", "codex-cli", ".codex/auth.json"),
        (".config/environment.d/a.conf", "MUSE_INSTALL_DIR=/data", ".muse-v", "muse-code", ".local/bin/.muse-v"),
        (".profile", "GEMINI_CLI_HOME=/data", ".gemini/config/a", "antigravity", ".gemini/config/a"),
        (".profile", "OPENCODE_DB=/data/a", "a", "opencode", ".local/share/opencode/opencode.db"),
        (".profile", "CLAUDE_USER_DATA_DIR=/data", "config.json", "claude-desktop", ".config/Claude/config.json"),
        (".codex/config.toml", 'sqlite_home = "/data"', "state_5.sqlite", "codex-cli", ".codex/state_5.sqlite"),
        (".config/shell_gpt/.sgptrc", "CHAT_CACHE_PATH=/data", "work", "shellgpt", "tmp/chat_cache/work"),
        (".local/share/crush/projects.json", '{"data_dir":"/data"}', "crush.db", "crush", ".crush/crush.db"),
        (".config/Claude/git-shadow/cli-temp-roots.json", '["/data"]', "a", "claude-desktop", "tmp/data/a"),
        (
            "Documents/PowerShell/Microsoft.PowerShell_profile.ps1",
            "$env:COPILOT_HOME = 'C:\\Data'".encode("utf-16"),
            "data.db",
            "copilot-desktop",
            ".copilot/data.db",
        ),
    ],
)
def test_a_moved_place_stands_for_its_default(image, startup, line, path, agent, relative):
    image.write("home/ann/" + startup, line)
    image.write("data/" + path, owner=1001)
    assert image.files() == {"/data/" + path: (agent, "ann", relative)}


def test_a_moved_general_directory_gives_only_what_the_catalog_names(image):
    image.write("home/ann/.profile", "XDG_CONFIG_HOME=/data\nXDG_DATA_HOME=/data\nTMPDIR=~/t\nTMP=$(mktemp)")
    for path in ("data/github-copilot/a", "data/kiro-cli/a", "data/vim/a", "home/ann/t/opencode/a", "home/ann/t/b"):
        image.write(path)
    assert sorted(image.files()) == ["/data/github-copilot/a", "/data/kiro-cli/a", "/home/ann/t/opencode/a"]
    assert image.problems == []


def test_a_moved_database_brings_its_sidecars(image):
    image.write("home/ann/.profile", "KILO_DB=/data/k")
    image.write("data/k"), image.write("data/k-wal")
    assert image.files()["/data/k-wal"][2] == ".local/share/kilo/kilo.db-wal"


def test_two_moved_homes_have_bases_of_their_own(image):
    image.write("home/ann/.bashrc", "source ~/dot/aliases")
    image.write("home/ann/dot/aliases", ". ~/.bashrc\nalias a='CODEX_HOME=/d/a codex'\nalias b='CODEX_HOME=/d/b codex'")
    image.write("d/a/history.jsonl"), image.write("d/b/history.jsonl")
    assert len(image.files()) == 2
    assert [place.base for place in image.places] == ["/d/a", "/d/b"]


def test_a_backup_is_found_through_the_database(image):
    runs = [{"archive_path": "/mnt/b/state.tar.gz"}, {"archive_path": "/mnt/gone"}]
    database = image.top / "home/ann/.openclaw/state/openclaw.sqlite"
    support.write_db(database, "CREATE TABLE backup_runs(archive_path)", backup_runs=runs)
    image.write("mnt/b/state.tar.gz")
    assert image.files() == {"/mnt/b/state.tar.gz": ("openclaw", "ann", ".openclaw/backups/state.tar.gz")}


def test_nothing_is_run_and_an_unknown_value_is_reported(image, tmp_path):
    image.write("home/ann/.bashrc", f"export CODEX_HOME=$(touch {tmp_path}/ran)")
    assert image.files() == {}
    assert [(path, "CODEX_HOME" in why) for path, why in image.problems] == [("/home/ann/.bashrc", True)]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("value", ["/", "/etc", "~", "/home", "/home/bob", "/../.."])
def test_a_general_directory_is_not_taken_for_an_agents(image, value):
    image.write("home/ann/.bashrc", "CODEX_HOME=" + value)
    image.write("home/bob/diary")
    assert image.files() == {}
    assert "too general" in image.problems[0][1]


def test_naming_another_users_agent_directory_does_not_claim_it(image):
    image.write("home/ann/.bashrc", "CODEX_HOME=/home/bob/.codex")
    image.write("home/bob/.codex/history.jsonl")
    assert image.files() == {}


def test_a_store_at_its_usual_place_in_a_project_is_left_to_that_project(image):
    image.write("home/ann/.local/share/crush/projects.json", {"data_dir": "/data/.crush"})
    image.write("data/.crush/crush.db")
    assert image.files() == {}


@pytest.mark.posix("symbolic links and a FIFO")
def test_no_link_or_value_leads_out_of_the_image(image, tmp_path):
    outside = support.write(tmp_path / "outside/a", "CODEX_HOME=/srv/app").parent
    image.write("home/ann/.profile", f"CODEX_HOME={outside}\nQWEN_HOME=/../outside\nKIRO_HOME=/link")
    image.write("srv/app/a"), image.write("tmp/a")
    for link in ("link", "tmp/opencode", "tmp/chat_cache", "etc/codex", "var"):
        (image.top / link).symlink_to(outside)
    (image.top / "tmp/claude-1").symlink_to("/srv/app")
    (image.top / "home/ann/.bashrc").symlink_to(outside / "a")
    os.mkfifo(str(image.top / "home/ann/.zshrc"))
    assert image.files() == {}


def test_a_temp_file_is_its_owners_or_nobodys(image):
    for name, uid in (("a", 1000), ("b", 1001), ("c", 4242)):
        image.write("tmp/chat_cache/" + name, owner=uid)
    assert [user for _, user, _ in image.files().values()] == ["ann", "bob", ""]


def test_a_place_that_several_users_name_is_its_owners(image):
    for user in ("ann", "bob"):
        image.write(f"home/{user}/.config/shell_gpt/.sgptrc", "CHAT_CACHE_PATH=/tmp/chat_cache\n")
    image.write("tmp/chat_cache/b", owner=1001), image.write("tmp/chat_cache/c")
    assert [user for _, user, _ in image.files().values()] == ["bob", ""]


def test_a_variable_set_for_everyone_names_no_user(image):
    image.write("etc/profile.d/a.sh", "export CODEX_HOME=/data\nexport QWEN_HOME=$HOME/q")
    image.write("data/a"), image.write("home/bob/q/a")
    assert {path: found[1] for path, found in image.files().items()} == {"/data/a": "", "/home/bob/q/a": "bob"}


@pytest.mark.posix("a symbolic link on disk")
def test_a_macos_temp_file_is_found_once_and_owned_by_way_of_a_home(image):
    image.write("private/tmp/chat_cache/a", owner=501), image.write("Users/cy/a")
    image.owners[str(image.top / "Users/cy")] = 501
    (image.top / "tmp").symlink_to("private/tmp")
    assert image.files() == {"/private/tmp/chat_cache/a": ("shellgpt", "cy", "tmp/chat_cache/a")}


def test_a_repository_leads_to_its_linked_worktrees(image):
    image.write("srv/app/.git/worktrees/w/gitdir", "/srv/worktrees/w/app/.git\n")
    image.write("srv/worktrees/w/app/.git", "gitdir: /srv/app/.git/worktrees/w\n")
    image.write("srv/worktrees/w/app/CLAUDE.md"), image.write("srv/worktrees/w/app/main.py")
    assert image.files() == {"/srv/worktrees/w/app/CLAUDE.md": ("claude-code", "ann", "CLAUDE.md")}


def test_a_linked_worktree_leads_to_its_repository(image):
    image.write("srv/app/.git", "gitdir: ../main/.git/worktrees/app\n")
    image.write("srv/main/.git/worktrees/app/commondir", "../..\n")
    for name in ("HEAD", "config", "objects/a", "worktrees/app/HEAD", "worktrees/app/index"):
        image.write("srv/main/.git/" + name)
    taken = ["HEAD", "config", "worktrees/app/HEAD", "worktrees/app/commondir"]
    assert sorted(image.files()) == ["/srv/main/.git/" + name for name in taken]


def test_a_submodules_metadata_stands_for_its_own(image):
    image.write("srv/app/.git", "gitdir: ../.git/modules/app\n")
    for name in ("HEAD", "index"):
        image.write("srv/.git/modules/app/" + name)
    assert image.files() == {"/srv/.git/modules/app/HEAD": ("project", "ann", ".git/HEAD")}


def test_a_chat_in_a_volume_names_a_project(image):
    image.write(VOLUMES + "a0_usr/_data/chats/c/chat.json", {"data": {"acp_cwd": "/home/bob/app"}})
    image.write("home/bob/app/AGENTS.md")
    assert image.files() == {"/home/bob/app/AGENTS.md": ("project", "bob", "AGENTS.md")}


def test_the_disk_is_searched_for_projects_that_nothing_names(image):
    marked = ["data/a/.crush/crush.db", "home/ann/.config/nvim/.aider.chat.history.md", "srv/app/.crewai/a"]
    skipped = ["proc/1/.crush/a", "srv/app/node_modules/m/.crush/a", "out/manifest.jsonl", "out/fs/a/.crush/a"]
    for path in marked + skipped:
        image.write(path)
    if not support.WINDOWS:
        (image.top / "loop").symlink_to(".")
    root = Root(str(image.top))
    found = [root.host_path(local) for local in project_scan.marked(root, CATALOG)]
    assert found == ["/data/a", "/home/ann/.config/nvim", "/srv/app"]


def test_a_repository_is_a_project_if_it_holds_agent_files(image):
    for path in ("a/.git/HEAD", "a/.mcp.json", "b/.git/HEAD", "b/.github/workflows/ci.yml", "c/AGENTS.md"):
        image.write("data/" + path)
    root = Root(str(image.top))
    assert list(project_scan.marked(root, CATALOG)) == [root.local("/data/a")]


@pytest.mark.posix("/proc/mounts of a live host")
def test_the_search_names_the_network_mounts_that_it_leaves_out(image):
    image.write("proc/mounts", "h:/x /mnt/a\\040b nfs4 rw 0 0\n/dev/a /data ext4 rw 0 0\n")
    image.write("mnt/a b/.crush/a"), image.write("data/.crush/a")
    root = Root(str(image.top), live=True)
    found = project_scan.marked(root, CATALOG, problem=lambda *said: image.problems.append(said))
    assert list(found) == [str(image.top / "data")]
    assert [path for path, _ in image.problems] == ["/mnt/a b"]


def test_the_search_says_when_time_ran_out(image):
    image.write("data/.crush/a")
    root, say = Root(str(image.top)), lambda *said: image.problems.append(said)
    assert list(project_scan.marked(root, CATALOG, problem=say, is_late=lambda: True)) == []
    assert "time ran out" in image.problems[0][1]
