"""Masking the short texts that the page shows around rows: paths, names, branches and reasons."""

import functools
import re
from typing import Any, List

from ..results.saved_rows import Row
from ..secrets.known import Known

# Hosts, users, agents and ids are not among them: the page joins by those, and two masks may look alike.
_FIELDS = frozenset(
    (
        *("project_path", "git_branch", "source_file", "path", "input", "tool_name", "model", "models", "channel"),
        *("sender", "why", "advice", "text", "version", "scripts", "absent_scripts", "subject"),
    )
)


class Labels:
    """A label was not searched for secrets, but it may repeat one that a row gave away."""

    def __init__(self, known: Known) -> None:
        self._known = known
        self.text = functools.lru_cache(maxsize=4096)(known.mask_learnt)

    def masked(self, record: Row) -> Row:
        if not self._known.kinds:
            return record
        return {name: self._value(value) if name in _FIELDS else value for name, value in record.items()}

    def _value(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._value, value))
        return self.text(value) if isinstance(value, str) else value

    def hosts(self, hosts: List[str], target: str) -> List[str]:
        """A secret can leave in a host's name. Hosts are listed in lower case, so mask the target's spelling."""
        found = (re.search(re.escape(host), target, re.IGNORECASE) for host in hosts)
        spellings = (match.group() if match else host for host, match in zip(hosts, found))
        return list(dict.fromkeys(self.text(spelling).lower() for spelling in spellings))
