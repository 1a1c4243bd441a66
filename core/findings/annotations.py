"""What the analysis says of a row or session that is no finding: the hosts it addressed, its text without secrets."""

import functools
from typing import List

from ..results.saved_rows import Row
from ..secrets.scan import mask_text
from ..shell import paths
from ..shell.network import hosts_in

# Commands repeat. Only short ones are cached, to bound the memory.
_cached_hosts = functools.lru_cache(maxsize=4096)(hosts_in)


def hosts(call: Row) -> List[str]:
    target = call["target"]
    if call["action"] == "shell":
        return list((hosts_in if len(target) > 2000 else _cached_hosts)(target))
    urls = target.splitlines() if call["action"] == "web" else []
    return sorted({paths.host_of(url) for url in urls if paths.is_url(url)} - {""})


def masked_target(row: Row) -> str:
    """What to show in place of a target that holds a secret, or nothing if it holds none."""
    masked = mask_text(row["target"])
    return "" if masked == row["target"] else masked


def masked_title(session: Row) -> str:
    return mask_text(session["title"] or session["first_prompt"])
