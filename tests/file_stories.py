"""Made-up sessions that work on files, and what `report` and `restore` make of them."""

import os
import subprocess
import time

import support

PROJECT = "/srv/shop"
START = 1790856000  # 2026-10-01T12:00:00Z


def stamp(second):
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(START + second))


class Story:
    """A Claude Code transcript. Each record is a second after the one before."""

    def __init__(self, session="s1", project=PROJECT, second=0, **marks):
        self.records, self.second = [], second
        self.marks = {"sessionId": session, "cwd": project, "entrypoint": "cli", **marks}

    def add(self, kind, **fields):
        self.second += 1
        uuid = f"{self.marks.get('agentId', self.marks['sessionId'])}-{self.second}"
        parent = self.records[-1].get("uuid") if self.records else None
        record = {"parentUuid": parent, "type": kind, "uuid": uuid, "timestamp": stamp(self.second)}
        self.records.append({**record, **self.marks, **fields})
        return self

    def prompt(self, text):
        return self.add("user", message={"role": "user", "content": text})

    def call(self, tool, arguments, text="done", fails=False, detail=None):
        """With `text` None, the call gets no result."""
        call_id = f"call-{self.marks.get('agentId', '')}{self.second}"
        block = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        self.add("assistant", message={"role": "assistant", "model": "model-a", "content": [block]})
        if text is not None:
            result = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": fails}
            self.add("user", message={"role": "user", "content": [result]}, toolUseResult=detail)
        return self

    def write(self, path, content, **how):
        return self.call("Write", {"file_path": path, "content": content}, **how)

    def edit(self, path, old, new, **how):
        return self.call("Edit", {"file_path": path, "old_string": old, "new_string": new}, **how)

    def run(self, command, **how):
        return self.call("Bash", {"command": command}, **how)

    def save(self, root, name=None):
        name = name or self.marks["sessionId"]
        support.write_jsonl(root / f"home/ann/.claude/projects/-srv-shop/{name}.jsonl", self.records)
        return root


class Restored:
    def __init__(self, evidence, out, *options):
        self.code, self.out, self.err = support.run("restore", evidence, "-o", out, "--jobs", "1", *options)
        assert self.code != 2, self.err
        self.index = support.read_jsonl(out / "restored.jsonl")
        self.versions = {}
        for line in self.index:
            self.versions.setdefault(line["path"], []).append((out / line["file"]).read_bytes())

    def of(self, name):
        return [data.decode("utf-8") for data in self.versions.get(f"{PROJECT}/{name}", [])]


def files_of(evidence, out, *options, command="report"):
    done = support.run(command, evidence, "-o", out, "--jobs", "1", *options)
    assert done.code == 0, done.err
    return support.read_jsonl(out / "files.jsonl")


def git(folder, *argv, second=0, data=None):
    """Runs the real one, with no settings but its own."""
    when = f"{START + second} +0000"
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env.update({f"GIT_{role}_NAME": "a", f"GIT_{role}_EMAIL": "a@example.org", f"GIT_{role}_DATE": when})
    command = [support.need("git"), *map(str, argv)]
    return subprocess.run(command, cwd=str(folder), env=env, input=data, stdout=subprocess.PIPE, check=True).stdout
