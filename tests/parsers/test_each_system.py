"""An editor's, app's or platform's files give the same conversation wherever its system keeps them."""

import importlib
import shutil

import pytest

import support

HOMES = {"linux": "home/dana", "macos": "Users/dana", "windows": "C/Users/dana"}
SUPPORT = "Library/Application Support/"


def electron(name):
    return (f".config/{name}", SUPPORT + name, f"AppData/Roaming/{name}")


def everywhere(path):
    return (path,) * 3


# The fixture, its folder, and that folder's place under a home on Linux, macOS and Windows.
LAYOUTS = [
    ("cursor", f"Users/alice/{SUPPORT}Cursor", electron("Cursor")),
    ("cursor", "home/alice/.cursor", everywhere(".cursor")),
    ("cursor", "Users/alice/.cursor", everywhere(".cursor")),
    ("vscode", "Users/alice/AppData/Roaming/Code - Insiders", electron("Code")),
    ("vscode", "Users/alice/AppData/Roaming/Code - Insiders", electron("VSCodium")),
    ("windsurf", "Users/alice/.windsurf", everywhere(".windsurf")),
    ("windsurf", "Users/bob/AppData/Roaming/devin", (".local/share/devin", SUPPORT + "devin", "AppData/Roaming/devin")),
    ("kiro", "Users/bob/AppData/Roaming/Kiro", electron("Kiro")),
    ("kiro", "home/alice/.kiro", everywhere(".kiro")),
    (
        "kiro",
        f"Users/carol/{SUPPORT}amazon-q",
        (".local/share/kiro-cli", SUPPORT + "kiro-cli", "AppData/Local/kiro-cli"),
    ),
    ("zed", f"Users/alice/{SUPPORT}Zed", (".local/share/zed", SUPPORT + "Zed", "AppData/Local/Zed")),
    ("goose", "home/alice/.local/share/goose", (*[".local/share/goose"] * 2, "AppData/Roaming/Block/goose/data")),
    ("goose", "home/alice/.config/Goose", electron("Goose")),
    ("amp", "Users/alice/.local/share/amp", everywhere(".local/share/amp")),
    ("antigravity", "Users/alice/.gemini/antigravity-cli", everywhere(".gemini/antigravity-cli")),
    ("muse_code", "home/alice/.local/share/muse", everywhere(".local/share/muse")),
    ("augment", "home/alice/.augment", everywhere(".augment")),
    ("cody", "Users/alice/AppData/Roaming/Cursor", electron("Code")),
    (
        "cody",
        "home/alice/.local/share/Cody-nodejs",
        (".local/share/Cody-nodejs", SUPPORT + "Cody-nodejs", "AppData/Local/Cody-nodejs/Data"),
    ),
    ("twinny", f"Users/alice/{SUPPORT}VSCodium", electron("Code")),
    ("ollama", f"Users/alice/{SUPPORT}Ollama", (".ollama", SUPPORT + "Ollama", "AppData/Local/Ollama")),
    ("jetbrains_ai", "home/alice/.config/JetBrains", electron("JetBrains")),
    ("junie", "home/alice/.junie", everywhere(".junie")),
    (
        "warp",
        "home/alice/.local/state/warp-terminal",
        (
            ".local/state/warp-terminal",
            f"Library/Group Containers/2BBY89MBSN.dev.warp/{SUPPORT}dev.warp.Warp-Stable",
            "AppData/Local/warp/Warp/data",
        ),
    ),
    ("tabby", "var/lib/docker/volumes/tabby_data/_data", everywhere(".tabby")),
    ("n8n", "var/lib/docker/volumes/n8n_data/_data", everywhere(".n8n")),
    ("flowise", "home/alice/.flowise", everywhere(".flowise")),
    ("langflow", "Users/alice/.langflow", (".langflow", ".langflow", "AppData/Roaming/com.LangflowDesktop")),
    ("autogen_studio", "Users/alice/.autogenstudio", everywhere(".autogenstudio")),
]


def conversation(root, agent):
    found = support.Timeline(root)
    found.assert_clean()
    rows = [row for row in found.where(agent=agent) if row["turn_type"] != "system"]
    return {row["user"] for row in rows}, sorted((row["turn_type"], row["action"], row["text"]) for row in rows)


@pytest.mark.parametrize("name, folder, places", LAYOUTS, ids=[f"{row[0]}-{row[2][0]}" for row in LAYOUTS])
def test_each_system_gives_the_same_rows(tmp_path, name, folder, places):
    importlib.import_module(f"fixtures.{name}").build(tmp_path / "built")
    agent, files = name.replace("_", "-"), str(tmp_path / "built" / folder)
    shutil.copytree(files, str(tmp_path / "alone" / folder))
    _, expected = conversation(tmp_path / "alone", agent)
    assert "user" in {turn_type for turn_type, _, _ in expected}
    for (system, home), place in zip(HOMES.items(), places):
        shutil.copytree(files, str(tmp_path / system / home / place))
        assert conversation(tmp_path / system, agent) == ({"dana"}, expected), system
