"""What the analysis says of a row that is no finding: the hosts that it addressed."""

from typing import Dict, List, Tuple

from ..results.saved_rows import Row
from ..shell import paths
from ..shell.interpret import commands_in
from ..shell.network import hosts_of

_MAX_REMEMBERED = 4096
_LONGEST_REMEMBERED = 2000
_hosts_by_line: Dict[str, Tuple[str, ...]] = {}  # commands repeat, and the rules have often just parsed this one
_hosts_of_long_line: Dict[str, Tuple[str, ...]] = {}  # only the latest, to bound the memory


def remember_hosts(line: str, found: Tuple[str, ...]) -> Tuple[str, ...]:
    """Saves `hosts` from parsing a command line again."""
    known, room = (_hosts_by_line, _MAX_REMEMBERED) if len(line) <= _LONGEST_REMEMBERED else (_hosts_of_long_line, 1)
    if len(known) >= room:
        known.clear()
    known[line] = found
    return found


def hosts(call: Row) -> List[str]:
    target = call["target"]
    if call["action"] == "shell":
        found = _hosts_by_line.get(target, _hosts_of_long_line.get(target))
        return list(remember_hosts(target, hosts_of(commands_in(target).commands)) if found is None else found)
    urls = target.splitlines() if call["action"] == "web" else []
    return sorted({paths.host_of(url) for url in urls if paths.is_url(url)} - {""})
