"""What the operator asks of a collection or an inventory."""

from typing import NamedTuple, Optional, Sequence


class CollectOptions(NamedTuple):
    output: Optional[str] = None
    root: Optional[str] = None  # None for this host
    users: Sequence[str] = ()  # each may name several, with commas
    project: Sequence[str] = ()
    full: bool = False
    deep: bool = False
    no_secrets: bool = False
    no_projects: bool = False
    no_docker: bool = False
    max_file_size: int = 256  # MiB; 0 for no limit
    max_seconds: int = 0
    keep: bool = False
    inventory: bool = False
    quiet: bool = False
    host: str = ""
    no_guests: bool = False
    argv: Sequence[str] = ()  # for the log
