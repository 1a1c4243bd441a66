"""A deep collection, the image itself and an archive of the image give the same conversation."""

import json
import tarfile

import pytest

import collecting
import support

AIDER = "\n# aider chat started at 2026-01-02 03:04:05\n\n#### unnamed project  \n"


def transcript(image, config, prompt):
    record = {
        "type": "user",
        "uuid": prompt,
        "sessionId": prompt,
        "timestamp": "2026-01-02T03:04:05.000Z",
        "cwd": "/srv/app",
        "message": {"role": "user", "content": prompt},
    }
    support.write_jsonl(image / config / "projects/-srv-app/s.jsonl", [record])


@pytest.fixture
def image(tmp_path):
    top = tmp_path / "image"
    support.write(top / "etc/passwd", "ann:x:1000:1::/home/ann:/bin/sh\nbob:x:1001:1::/home/bob:/bin/sh\n")
    support.write(top / "home/ann/.zshrc", "alias a='CLAUDE_CONFIG_DIR=/data/cc claude'\nCODEX_HOME=/home/bob/.claude")
    transcript(top, "data/cc", "moved")
    support.write(top / "data/cc/.credentials.json", {"token": "made-up"})
    transcript(top, "home/ann/.claude-b", "second")
    transcript(top, "home/bob/.claude", "usual")
    support.write(top / "srv/app/CLAUDE.md", "Be brief.")
    support.write(top / "home/bob/src/x/.aider.chat.history.md", AIDER)
    return top


def collect(image, *options):
    out = image.parent / "out"
    assert support.run("collect", "-q", "-r", image, "-o", out, *options).code == 0
    rows = support.read_jsonl(next(out.glob("*.manifest.jsonl")))
    return next(out.glob("*.tar.gz")), {row["path"]: row for row in rows}


def archive(image):
    with tarfile.open(str(image) + ".tar", "w") as tar:
        tar.add(str(image), ".")
    return str(image) + ".tar"


def deep_collection(image):
    return collect(image, "--deep")[0]


@pytest.mark.parametrize("form", [str, archive, deep_collection])
def test_each_form_gives_every_prompt_to_its_user(image, form):
    rows = support.Timeline(form(image)).pick("text", "user", "agent", "source_file", turn_type="user")
    assert sorted(rows) == [
        ("moved", "ann", "claude-code", "/data/cc/projects/-srv-app/s.jsonl"),
        ("second", "ann", "claude-code", "/home/ann/.claude-b/projects/-srv-app/s.jsonl"),
        ("unnamed project", "bob", "aider", "/home/bob/src/x/.aider.chat.history.md"),
        ("usual", "bob", "claude-code", "/home/bob/.claude/projects/-srv-app/s.jsonl"),
    ]


@pytest.mark.parametrize("form", [str, archive, deep_collection])
def test_a_moved_databases_sidecar_keeps_its_real_path(image, form):
    support.write(image / "home/ann/.profile", "KILO_DB=/data/k")
    support.write_db(image / "data/k", "CREATE TABLE t(a)")
    support.write(image / "data/k-wal")
    files = json.loads(support.run("detect", form(image), "--json", "--files").out)["files"]
    assert sorted(file["path"] for file in files if file["agent"] == "kilo-code") == ["/data/k", "/data/k-wal"]


def test_a_plain_collection_takes_no_deep_place(image):
    assert [path for path in collect(image)[1] if "/projects/" not in path or path.startswith("/data")] == []


def test_a_moved_credential_is_left_out_on_request(image):
    rows = collect(image, "--deep", "--no-secrets")[1]
    assert rows["/data/cc/.credentials.json"]["status"] == "skipped_secret"
    assert rows["/srv/app/CLAUDE.md"]["status"] == "collected"


def test_windows_service_and_old_profiles_need_deep(tmp_path):
    homes = {
        "/Windows/system32/config/systemprofile": "systemprofile",
        "/Windows/ServiceProfiles/LocalService": "LocalService",
        "/Windows.old/Users/bob": "bob",
        "/Windows.old/Users/Default": "Default",  # nobody's home, but it holds an agent's files
    }
    names = [*homes, "/Users/alice"]
    root = collecting.image(tmp_path, {f"{home[1:]}/.ollama/history": "hi\n" for home in names})
    assert collecting.collect(root).summary["homes"] == ["/Users/alice"]
    assert {row["home"]: row["user"] for row in collecting.collect(root, "--deep").rows.values()} == {
        **homes,
        "/Users/alice": "alice",
    }


@pytest.mark.parametrize(
    "files,wanted",
    [
        ({"home/al/.bashrc": "export XDG_DATA_HOME=/srv/app/.local/share"}, "srv/app/.local/share/amp/history.jsonl"),
        ({"home/al/.config/shell_gpt/.sgptrc": "CACHE_PATH=/tmp/cache\n", "AGENTS.md": ""}, "tmp/cache/answer"),
        ({}, "srv/graph/.langgraph_api/store.pckl"),
        ({"srv/crew/.crewai/last_run.json": "{}"}, "srv/crew/.checkpoints/one.json"),
    ],
)
def test_a_collection_and_a_loose_tree_reach_the_same_place(files, wanted, tmp_path):
    named = {"home/al/.claude/history.jsonl": collecting.history("/srv/app", "/"), "srv/app/AGENTS.md": ""}
    root = collecting.image(tmp_path, {**named, **files, wanted: "{}"}, {"al": "/home/al"})
    assert collecting.collect(root, "--deep").statuses.get("/" + wanted) == "collected"
    found = json.loads(support.run("detect", root, "--json", "--files").out)
    assert "/" + wanted in [file["path"] for file in found["files"]]
