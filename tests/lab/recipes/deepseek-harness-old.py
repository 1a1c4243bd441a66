LIKE = "deepseek-harness"
VERSION = "0.1.5rc1"
SCENARIOS = ("basic", "edits", "tools")


def turn(lab, prompt, index):
    """Each turn is a new session. This build lacks a module that its maker of titles needs."""
    lab.write("no-titles.yml", "- id: session-title-llm\n  disabled: true\n")
    lab.run(["dsh", "--profile", "headless", "--patch", f"{lab.home}/no-titles.yml", prompt])
