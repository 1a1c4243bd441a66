"""Made-up Claude Code transcripts in the shape of a heavy user's.

As in real work, most commands occur once, some carry a script or a commit message, lengths have a long tail, and the
texts are real code and prose (Python's own), so that no cache or fast path is flattered.
"""

import json
import math
import os
import time
import uuid
from pathlib import Path
from pydoc_data.topics import topics

FOLDER = "home/alice/.claude/projects/-srv-app"
CODE = "".join(path.read_text("utf-8", "replace") for path in sorted(Path(os.__file__).parent.glob("*.py")))
PROSE = "\n".join(topics.values())
_REPEATED = ("git status --short", "pytest -q 2>&1 | tail -30", "docker ps")
_ONE_OFF = (
    "git log --oneline -5 -- {file}",
    "cd /srv/app/web && rg -n '{name}' --glob '*.ts' | head -40",
    "sed -n 40,120p {file} && wc -c {file}",
    "rm -r dist/{name}; npm run build -- --target {name}",
    "curl -sS localhost:8080/v1/{name} | python3 -m json.tool",
    'for test in tests/{name}/*.py; do python3 "$test" || echo "failed: $test"; done',
    "git commit {file} -F - <<'MESSAGE'\n{prose}\nMESSAGE",
    "python3 <<'PROGRAM'\n{code}\nPROGRAM",
)


class Author:
    def __init__(self, rng):
        self.rng = rng
        self.rows = 0  # that the transcripts so far should give

    def _text(self, source, median):
        length = min(10 + int(self.rng.lognormvariate(math.log(median), 1.2)), 50000)
        start = self.rng.randrange(len(source) - length)
        return source[start : start + length].strip() or "ok"

    def _id(self):
        return str(uuid.UUID(int=self.rng.getrandbits(128)))

    def _shell(self, file):
        line = self.rng.choice(_REPEATED + _ONE_OFF)
        line = line.format(file=file, name=self._id()[:6], prose=self._text(PROSE, 150), code=self._text(CODE, 250))
        output = self._text(CODE, 400)
        return "Bash", {"command": line}, output, {"stdout": output, "stderr": ""}

    def _read(self, file):
        output = self._text(CODE, 2500)
        second_copy = {"file": {"filePath": file, "content": output}} if self.rng.random() < 0.3 else None
        return "Read", {"file_path": file}, output, second_copy

    def _edit(self, file):
        old, new = self._text(CODE, 300), self._text(CODE, 400)
        original = self._text(CODE, 500) + old + self._text(CODE, 500)
        return "Edit", {"file_path": file, "old_string": old, "new_string": new}, "Done.", {"originalFile": original}

    def _step(self):
        """Each record's role, its one block, and the detail of a result."""
        for role, kind, chance in (("user", "text", 0.12), ("assistant", "thinking", 0.4), ("assistant", "text", 0.6)):
            if self.rng.random() < chance:
                yield role, {"type": kind, kind: self._text(PROSE, 250)}, None
        (tool,) = self.rng.choices((self._shell, self._read, self._edit), (45, 35, 20))
        name, arguments, output, detail = tool(f"/srv/app/lib/part{self.rng.randrange(500)}.py")
        call = f"toolu_{self.rng.getrandbits(96):x}"
        yield "assistant", {"type": "tool_use", "id": call, "name": name, "input": arguments}, None
        yield "user", {"type": "tool_result", "tool_use_id": call, "content": output}, detail

    def write_transcript(self, root, size):
        """Returns how many bytes it came to."""
        session, parent, now = self._id(), None, 1.79e9 + self.rng.randrange(10**6)
        Path(root, FOLDER).mkdir(parents=True, exist_ok=True)
        with open(f"{root}/{FOLDER}/{session}.jsonl", "wb") as file:
            while file.tell() < size:
                for role, block, detail in self._step():
                    now, self.rows = now + self.rng.randrange(9), self.rows + 1
                    record = {"parentUuid": parent, "isSidechain": False, "type": role, "toolUseResult": detail}
                    parent, stamp = self._id(), time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(now))
                    record.update(message={"role": role, "model": "m", "content": [block]}, uuid=parent, cwd="/srv/app")
                    record.update(timestamp=stamp, sessionId=session, version="2.1.0", gitBranch="main")
                    file.write(json.dumps(record, ensure_ascii=False).encode("utf-8") + b"\n")
            return file.tell()

    def write_sessions(self, root, size):
        """Many short ones and a few long, of `size` bytes in all."""
        while size > 0:
            size -= self.write_transcript(root, min(size, int(self.rng.lognormvariate(math.log(150000), 1))))
