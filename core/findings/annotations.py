"""What the analysis says of a row that is no finding: the hosts that it addressed."""

import functools
from typing import List

from ..results.saved_rows import Row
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
