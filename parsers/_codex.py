"""The stores of a Codex home folder, which Open Interpreter's Rust tool keeps too under another name."""

from typing import List

from . import _codex_config as config
from . import _codex_history as history
from ._codex_rollout import SIGNATURE, is_rollout_line, read_document, read_rollout
from ._contract import Store

SKIPS = (
    "logs_*.sqlite",
    "log/**",
    "sqlite/*",
    "plugins/**",
    "skills/**",
    "vendor_imports/**",
    "cache/**",
    "Documents/Codex/**",
)


def stores(folder: str, carves: bool) -> List[Store]:
    """Nothing in a line says which of the two programs wrote it, so only one of them `carves`."""

    def top(name: str) -> List[str]:
        # The last two are for machine policy and for a Docker volume.
        return [f"{folder}/{name}", f"{folder}/sqlite/{name}", f"etc/{folder[1:]}/{name}", f"/{name}"]

    notes = [pattern for name in ("queue", "goals", "memories") for pattern in top(f"{name}_*.sqlite")]
    return [
        Store(
            ("rollout-*.jsonl", "rollout-*.jsonl.*"),
            read_rollout,
            signature=SIGNATURE if carves else (),
            confirms=is_rollout_line,
        ),
        Store("rollout-*.json", read_document),
        # Rank 1 is for the history that a fork copied.
        Store(top("thread_history_*.sqlite"), history.read_conversations, rank=2, secondary=True),
        Store(top("history.jsonl"), history.read_prompts, rank=3, secondary=True),
        Store(top(".codex-global-state.json"), history.read_desktop_prompts, rank=4, secondary=True),
        Store(top("state_*.sqlite"), history.read_index, rank=5, secondary=True, fallback=True),
        Store(top("session_index.jsonl"), history.read_names, rank=6, secondary=True),
        Store(top("external_agent_session_imports.json"), history.read_imports, rank=1, secondary=True),
        Store(notes, history.read_notes, rank=6, secondary=True),
        Store([*top("config.toml"), *top("*.config.toml"), *top("managed_config.toml")], config.read_config),
        Store(top("hooks.json"), config.read_hooks),
        Store(top("rules/*.rules"), config.read_rules),
    ]
