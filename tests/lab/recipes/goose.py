import packages

AGENT = "goose"
VERSION = "1.52.0"
PACKAGE = packages.npm("@aaif/goose-binary-linux-x64", "--ignore-scripts")
SCENARIOS = ("basic", "edits")
NOT_STORED = ["reads"]  # only what `cat` printed, trimmed


def setup(lab):
    lab.env.update(OPENAI_API_KEY="lab-key", GOOSE_DISABLE_KEYRING="1")
    lab.write(
        ".config/goose/config.yaml",
        f"GOOSE_PROVIDER: openai\nGOOSE_MODEL: lab-model\nOPENAI_HOST: {lab.url}\n"
        "GOOSE_MODE: auto\nGOOSE_TELEMETRY_ENABLED: false\n",
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "shell", {"command": call["command"]}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":  # it has no tool for that
        return "shell", {"command": f"cat {path}"}
    if call["action"] == "edit":
        return "edit", {"path": path, "before": call["old"], "after": call["new"]}
    return "write", {"path": path, "content": call["content"]}


def turn(lab, prompt, index):
    goose = lab.prefix / "node_modules/@aaif/goose-binary-linux-x64/bin/goose"
    lab.run([goose, "run", *(["--resume"] if index else []), "--text", prompt])
