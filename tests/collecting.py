"""Running `collect` on a made-up image, and reading back what it wrote."""

import hashlib
import json
import tarfile
import tempfile
from pathlib import Path

import support

TRANSCRIPT = ".claude/projects/-srv-app/s1.jsonl"


def image(top, files, passwd=None):
    """Write {path: content} under `top`. A content that starts with `-> ` makes a link, and None a directory."""
    top = Path(top)
    top.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = top / name
        if content is None:
            path.mkdir(parents=True, exist_ok=True)
        elif isinstance(content, str) and content.startswith("-> "):
            support.need_posix("makes a symbolic link")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(content[3:])
        else:
            support.write(path, content)
    if passwd:
        lines = (f"{user}:x:{uid}:{uid}::{home}:/bin/sh\n" for uid, (user, home) in enumerate(passwd.items(), 1500))
        support.write(top / "etc/passwd", "".join(lines))
    return top


def history(*projects):
    """Claude Code's prompt history, naming these projects."""
    return "".join(json.dumps({"display": "hi", "timestamp": 1790000000000, "project": p}) + "\n" for p in projects)


class Collection:
    """A finished collection. Reading it checks that the archive holds exactly what the manifest says."""

    def __init__(self, folder, result):
        self.code, self.out, self.err = result
        assert self.code == 0, self.err
        self.archive = max(Path(folder).glob("*.tar.gz"))
        self.stem = str(self.archive)[: -len(".tar.gz")]
        with tarfile.open(str(self.archive), encoding="utf-8") as tar:
            members = tar.getmembers()
            assert all(member.isfile() for member in members)
            self.members = {member.name: tar.extractfile(member).read() for member in members}
        assert len(self.members) == len(members)
        rows = [json.loads(line.decode("ascii")) for line in self.members["manifest.jsonl"].splitlines()]
        self.order = [row["path"] for row in rows]
        self.rows = {row["path"]: row for row in rows}
        self.statuses = {row["path"]: row["status"] for row in rows}
        self.summary = json.loads(self.members["collection.json"].decode("ascii"))
        self.log = self.members["collector.log"].decode("utf-8")
        listed = {row["archive_path"]: (row["sha256"], row["size"]) for row in rows if row["status"] == "collected"}
        stored = {name: data for name, data in self.members.items() if name.startswith("fs/")}
        assert listed == {name: (hashlib.sha256(data).hexdigest(), len(data)) for name, data in stored.items()}

    def pick(self, path, *keys):
        return tuple(self.rows[path][key] for key in keys)


def collect(root, *options, run=support.run, out=None):
    out = out or tempfile.mkdtemp()
    return Collection(out, run("collect", "-r", root, "-o", out, *options))


def inventory(root, *options, run=support.run):
    """The lines of `--inventory`, and what went to stderr."""
    result = run("collect", "--inventory", "-r", root, *options)
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()], result.err
