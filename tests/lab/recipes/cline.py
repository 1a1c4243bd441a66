from pathlib import Path

import packages

AGENT = "cline"
VERSION = "3.0.76"
PACKAGE = packages.npm("cline", "--ignore-scripts")
SCENARIOS = ("basic", "edits")

# Resuming works only in the terminal interface. Wait for a word of the last reply, type, wait for the next, quit.
TYPIST = r"""rm -f /run/screen; see() { until grep -qsF -- "$1" /run/screen; do sleep 1; done; sleep 3; }
(see "$2"; printf %s "$3"; sleep 2; printf '\r'
 until grep -qsF -- "$4" ~/.cline/data/sessions/*/*.messages.json; do sleep 1; done
 sleep 4; printf '\003'; sleep 0.3; printf '\003'; sleep 5) |
script -qfec "stty cols 120 rows 50; exec cline --act --auto-approve true --id $1" /run/screen >/dev/null"""


def setup(lab):
    lab.env.update(CLINE_NO_AUTO_UPDATE="1", CLINE_DISABLE_CLINE_PASS_NOTICE="1")
    lab.run(["cline", "auth", "-p", "openai-compatible", "-k", "lab-key", "-m", "lab-model", "-b", lab.url + "/v1"])


def tool(call, lab):
    if call["action"] == "shell":
        return "run_commands", {"commands": [call["command"]]}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "read_files", {"files": [{"path": path}]}
    if call["action"] == "edit":
        return "editor", {"path": path, "old_text": call["old"], "new_text": call["new"]}
    return "editor", {"path": path, "new_text": call["content"]}


def turn(lab, prompt, index):
    if not index:
        lab.run(["cline", "--act", "--auto-approve", "true", prompt])
        return
    session = min(Path(lab.home).glob(".cline/data/sessions/*/")).name
    before, after = (t["steps"][-1]["say"].split()[-1] for t in lab.scenario["turns"][index - 1 : index + 1])
    lab.run(["sh", "-c", TYPIST, "sh", session, before, prompt, after], timeout=120)
