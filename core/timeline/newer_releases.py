"""Which sessions were written by a later release of their agent than its parser was checked against."""

import re
from typing import Any, Dict, Iterable, List, Tuple

from .. import catalog
from .plugins import Plugins

_RELEASE = re.compile(r"\d{1,9}(?:\.\d{1,9})+")


def _numbers(version: str) -> Tuple[int, ...]:
    """Without what follows the numbers, as in `1.2.3-beta.4`. Empty, and so never newer, if there are none."""
    release = _RELEASE.search(version)
    return tuple(map(int, release.group().split("."))) if release else ()


def lines(sessions: Iterable[Dict[str, Any]]) -> List[str]:
    newest: Dict[str, str] = {}
    for session in sessions:
        for version in session.get("agent_versions") or ():
            newest[session["agent"]] = max(newest.get(session["agent"], ""), str(version), key=_numbers)
    plugins = Plugins(catalog.load().agents)
    return [
        f"{agent} {version} wrote evidence, and its parser was checked only up to {parser.checked_version}"
        for agent, version in sorted(newest.items())
        for parser in plugins.own(agent).values()
        if parser.checked_version and _numbers(version) > _numbers(parser.checked_version)
    ]
