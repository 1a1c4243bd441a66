"""An image of the cases in which collectors are most likely to differ."""

import json
import os
import socket

from doubleagent.core.formats import tzif

import support
from collecting import history, image

NAMES = [
    *("two words", " edges ", "it's", 'say "hi"', "line\nbreak", "ends\n", "tab\there", "cr\r", "-rf", "--help"),
    *("*", "[a-z]", "what?", "back\\slash", "back\\n", "100%s", "%0A", "$(touch pwned)", "`touch pwned`", "a;b|c&d"),
    *("caf\u00e9", "\U0001f600", "\x01\x1b[31m\x7f", "a=b", "@list", "._fork", "n" * 250, "0123", "1e3"),
]
INVALID_NAMES = [b"latin\xe9", b"\xff\xfe", b"cut\xe2\x82", b"\xed\xa0\x80", b"\xc0\xaf"]
ALICE, CODE = "home/alice/", "home/alice/.config/Code/User/"
PASSWD = {
    "root": "/root",
    "alice": "/home/alice",
    "alias": "/home/alice/",
    "ollama": "/var/lib/ollama",
    "daemon": "/usr/sbin",
    "gone": "/home/gone",
    "moved": "/home/moved",
    "$(touch pwned)": "/srv/`touch pwned`",
    "escape": "/../outside",
}
PROJECTS = [
    *("/srv/app", "/srv/app/", "/srv/with space", '/srv/q"uote', "/srv/caf\u00e9 \U0001f600", "/srv/new\nline"),
    *("/srv/$(touch pwned)", "/srv/*", "/srv/linked", "/home/alice/.openclaw/workspace/repo", "C:\\WORK\\win"),
    *("/srv/missing", "relative", "/home/bob", "/../outside", "/srv/out", "/etc/passwd", "//server/share", "~/x"),
    *("/srv/app\0", "/" + "'" * 4000, "/srv/app/.claude"),
]
FOUND_BY_SOURCES = ["url dir", "yaml", "toml", "json5", "named", "marker", "common", "listed", "second", "remote"]
FOUND_BY_SOURCES += ["head", "utf16", "escaped", "dotted", "after-nul", "far", "farther"]
NOT_FOUND = ["unnamed", "no-events", "late", "comment"]


def homes():
    return {
        "etc/hostname": "# a comment\nweb01\n",
        "etc/localtime": "-> /usr/share/zoneinfo/Made/Up",
        "usr/share/zoneinfo/Made/Up": tzif.from_rule("AAA-3BBB,M3.5.0,M10.5.0"),
        "usr/sbin/.claude/history.jsonl": "",
        "root/.codex/auth.json": "{}",
        "var/lib/ollama/.ollama/history": "hello",
        "var/lib/ollama/.ollama/models/blobs/sha256-1": "weights",
        "home/moved": "-> /data/moved",
        "data/moved/.claude/settings.json": "{}",
        "srv/`touch pwned`/.claude/settings.json": "{}",
        "home/odd [n]ame*/.claude/settings.json": "{}",
        "home/empty": None,
        "home/a-file": "",
        "home/lost+found/.claude/settings.json": "{}",
        "Users/Public/.claude/settings.json": "{}",
        "Users/Carol/AppData/Roaming/Code/User/settings.json": "{}",
        "Users/Carol/Library/Containers/com.docker.docker/Data/vms/0/disk": "",
        "home/bob/.claude/history.jsonl": history("/srv/app", "/srv/bobs"),
        ALICE + "notes.txt": "not an agent's",
    }


def claims():
    return {
        **{f"{ALICE}.claude/todos/{name}": name for name in NAMES},
        **{f"{ALICE}.claude/plans/{name}/{name}": name for name in NAMES},
        ALICE + ".claude/deep/" + "folder/" * 60 + "leaf": "deep",
        ALICE + ".claude/.credentials.json": "{}",
        ALICE + ".claude/empty": "",
        ALICE + ".claude/nothing": None,
        ALICE + ".claude/large.bin": b"\0" * ((1 << 20) + 1),
        ALICE + ".claude/exact.bin": b"\xff" * (1 << 20),
        ALICE + ".claude-work/projects/p/s.jsonl": "{}",
        ALICE + ".claude-work/other": "",
        ALICE + ".gemini/antigravity/brain/task.md": "nested",
        ALICE + ".config/goose/config.yaml": "a: b",
        ALICE + ".config/Goose/settings.json": "{}",
        ALICE + ".config/Claude/Cache/a/data": "12345",
        ALICE + ".config/Claude/Cache/b": "678",
        ALICE + ".config/Claude/GPUCache": "an excluded file",
        ALICE + ".local/share/opencode/opencode.db": "db",
        ALICE + ".local/share/opencode/opencode.db-wal": "wal",
        CODE + "globalStorage/state.vscdb": "db",
        CODE + "globalStorage/state.vscdb-shm": "shm",
        CODE + "globalStorage/state.vscdb-wal": b"w" * ((1 << 20) + 1),
        CODE + "globalStorage/orphan.db-wal": "wal",
        CODE + "globalStorage/saoudrizwan.claude-dev/tasks/1/ui_messages.json": "[]",
        CODE + "globalStorage/saoudrizwan.claude-dev/checkpoints/1/pack": "bulk",
        ALICE + ".openclaw/workspace/repo/.aider.chat.history.md": "# aider",
        ALICE + ".openclaw/workspace/repo/AGENTS.md": "shared",
    }


def links():
    return {
        ALICE + ".claude/debug/latest": "-> ../todos/two words",
        ALICE + ".claude/debug/odd": "-> a\nb -> 'c'\n",
        ALICE + ".claude/passwd": "-> /etc/passwd",
        ALICE + ".claude/loop": "-> loop",
        ALICE + ".qwen": "-> dotfiles/qwen",
        ALICE + "dotfiles/qwen/settings.json": "{}",
        ALICE + "dotfiles/qwen/projects/p/chats/1.jsonl": '{"cwd":"/srv/dotted"}\n',
        ALICE + ".factory": "-> /home/alice/.claude",
        ALICE + ".kiro": "-> /srv/unnamed",
        ALICE + ".amp": "-> ../../../outside/.claude",
        ALICE + ".letta": "-> .",
        "home/bob/.config": "-> /home/bob/dot/config",
        "home/bob/dot/config/goose/config.yaml": "a: b",
        "home/bob/dot/config/other/file": "",
        "srv/linked": "-> real",
        "srv/real/CLAUDE.md": "",
        "srv/out": "-> ../../outside",
    }


def sources():
    filler = json.dumps({"text": "x" * 1000}) + "\n"
    return {
        ALICE + ".claude/history.jsonl": history(*PROJECTS) + '{"project":"\\/srv\\/esc\\u0061ped"}\n{"project":"/sr',
        ALICE + ".local/share/amp/history.jsonl": b'{"cwd":"/srv/a\0\'b"}\n\0\0\0{"cwd":"/srv/after-nul"}\n',
        ALICE + ".pi/agent/crashes.json": [{"cwd": f"/srv/{name}", "log": "x" * 70000} for name in ("far", "farther")],
        ALICE + ".claude.json": {"projects": {"/srv/named": {"last": "/srv/unnamed"}}},
        ALICE + ".codex/sessions/2026/10/01/a.jsonl": '{"cwd":"/srv/head"}\n' + filler * 300 + '{"cwd":"/srv/late"}\n',
        ALICE + ".codex/sessions/2026/10/01/b.jsonl": '{"cwd":"/home/alice/Documents/Codex/x"}\n',
        ALICE + "Documents/Codex/x/AGENTS.md": "",
        ALICE + ".copilot/session-state/1/workspace.yaml": "id: 1\r\ncwd: /srv/yaml # here\r\n# cwd: /srv/comment\r\n",
        ALICE + ".copilot/session-state/1/events.jsonl": "",
        ALICE + ".copilot/session-state/2/workspace.yaml": "cwd: /srv/no-events\n",
        ALICE + ".tabby/config.toml": "[[repositories]]\ngit_url = 'file:///srv/toml'\n",
        ALICE + ".openclaw/openclaw.json": "{agents: {workspace: '/srv/json5'}}\n// workspace: '/srv/comment'\n",
        ALICE + ".gemini/tmp/app/.project_root": "/srv/marker\n",
        ALICE + ".gemini/antigravity/settings.json": '{"trustedWorkspaces": [\n "/srv/listed",\n "/srv/second"\n]}',
        ALICE + ".twinny/embeddings/1/manifest.json": {"files": {"/srv/common/a/x.py": 1, "/srv/common/y.py": 2}},
        ALICE + ".local/share/crush/projects.json": '[{"path": "/srv/utf16"}]'.encode("utf-16"),
        ALICE + ".vscode-server/data/User/workspaceStorage/1/workspace.json": {
            "folder": "vscode-remote://h/srv/remote"
        },
        CODE + "workspaceStorage/1/workspace.json": {"folder": "file:///srv/url%20dir"},
        CODE + "workspaceStorage/2/workspace.json": {"folder": "file:///c%3A/Work/Url"},
    }


def projects():
    plain = PROJECTS[2:8] + [f"/srv/{name}" for name in FOUND_BY_SOURCES + NOT_FOUND]
    return {
        **{f"{path[1:]}/CLAUDE.md": path for path in [*plain, "/srv/bobs", "/Work/Win", "/Work/Url", "/opt/given"]},
        "srv/app/.claude/settings.local.json": "{}",
        "srv/app/.crush/crush.db": "db",
        "srv/app/.git/HEAD": "ref: refs/heads/main\n",
        "srv/app/.git/objects/aa/bb": "object",
        "srv/app/.git/worktrees/w/index": "index",
        "srv/app/.idea/cody_history.xml": "<x/>",
        "srv/app/.idea/cody_history.xml-journal": "only its neighbour names it",
        "srv/app/.claude/CLAUDE.md": "in a project within a project",
        "srv/app/main.py": "",
    }


def volumes():
    return {
        "var/lib/docker/volumes/x_hermes/_data/state.db": "db",
        "var/lib/docker/volumes/x_hermes/_data/.env": "KEY=1",
        "var/lib/docker/volumes/ollama/_data/models/blobs/sha256-1": "weights",
        "var/lib/docker/volumes/postgres/_data/base": "",
        "var/lib/docker/volumes/letta/_data": "-> /srv/app",
        "var/lib/docker/volumes/metadata.db": "",
        ALICE + ".local/share/containers/storage/volumes/open claw openclaw/_data/openclaw.json": "{}",
    }


def build(folder, invalid_names=True):
    """Make `folder`/image, and beside it files that no collector may reach."""
    image(folder / "outside", {".claude/history.jsonl": "outside", "CLAUDE.md": "outside"})
    top = image(folder / "image", {**homes(), **claims(), **links(), **sources(), **projects(), **volumes()}, PASSWD)
    claude = top / ALICE / ".claude"
    for name in INVALID_NAMES if invalid_names else ():
        support.write(claude / "todos" / os.fsdecode(name), name)
    os.link(str(claude / ".credentials.json"), str(claude / "hard-link"))
    os.mkfifo(str(claude / "pipe"))
    os.mkfifo(str(top / ALICE / ".gemini/projects.json"))
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "s"))
    os.rename(str(folder / "s"), str(claude / "socket"))
    support.write(claude / "old", "1970", mtime=1).chmod(0o4751)
    support.write(claude / "future", "2100", mtime=4102444800)
    return top
