"""Kilo Code's CLI and newer extension keep OpenCode's database, and add which rule allowed each command. Its older
extension and CLI keep Roo Code's tasks.

`--auto` leaves no mark. On its first start Kilo Code adds a rule that allows `bash` to an existing settings file, so
that rule does not show that a person loosened the settings.
"""

from . import _cline, _cline_tasks, _opencode, _settings
from ._contract import Events, Parser, Session, Source, Store


def read_sandbox_policy(source: Source) -> Events:
    policy = source.config()
    if policy.get("enabled"):
        yield _settings.standing_permission(Session(source), "sandbox", policy, "")


PARSER = Parser(
    agent="kilo-code",
    validated="capture",
    checked_version="7.7.7",
    stores=[
        *_cline_tasks.stores(("kilocode.kilo-code",)),
        *_opencode.stores("kilo"),
        Store(".kilocode/mcp.json", _cline.read_mcp_settings),
        Store("cli/global/global-state.json", _cline.read_state),
        Store("kilo-sandbox-policy/*/*.json", read_sandbox_policy),
    ],
    # Where both have a name, OpenCode's entry also finds the older tool's argument.
    tools={**_cline.TOOLS, **_opencode.TOOLS},
    mcp_names=r"mcp--(.+?)--(.+)",
    skips=(*_opencode.SKIPS, "checkpoints/**"),
)
