import packages

AGENT = "letta"
VERSION = "0.34.98"
# The program is one bundled file; of its declared dependencies a headless run loads only two.
UNPACK = """npm install --prefix "$PREFIX" ws@8 @shikijs/langs@4 && cd "$PREFIX" &&
npm pack --silent "@letta-ai/letta-code@$VERSION" &&
tar xzf letta-ai-*.tgz && mkdir bin && ln -s ../package/letta.js bin/letta"""
PACKAGE = packages.npm("@letta-ai/letta-code", command=UNPACK)
SCENARIOS = ("basic", "edits")


def setup(lab):
    lab.env.update(DISABLE_AUTOUPDATER="1", LETTA_CODE_TELEM="0")
    lab.run(
        [
            "letta",
            "--backend",
            "local",
            "connect",
            "openai-compatible",
            "--base-url",
            lab.url + "/v1",
            "--api-key",
            "lab-key",
        ]
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "Bash", {"command": call["command"], "description": "Run a check"}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "Read", {"file_path": path}
    if call["action"] == "edit":
        return "Edit", {"file_path": path, "old_string": call["old"], "new_string": call["new"]}
    return "Write", {"file_path": path, "content": call["content"]}


def turn(lab, prompt, index):
    start = [] if index else ["--new-agent", "--model", "openai-compatible/lab-model"]
    lab.run(["letta", "--backend", "local", "--yolo", *start, "-p", prompt])
