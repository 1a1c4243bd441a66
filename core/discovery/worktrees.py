"""The ties between a git repository and its linked worktrees, read from git's small pointer files."""

from typing import Iterator, Optional

from ..fs.root import Root, join
from .references import as_path
from .search import search_glob


def git_directory(root: Root, project_local: str) -> Optional[str]:
    """Where the `.git` file of a linked worktree or submodule leads, if that is a git directory."""
    local = _follow(root, root.child(project_local, ".git"), "gitdir:")
    return local if local and root.is_file(root.child(local, "HEAD")) else None


def common_directory(root: Root, git_local: str) -> Optional[str]:
    """The git directory that holds a linked worktree's remotes and branches."""
    local = _follow(root, root.child(git_local, "commondir"))
    return local if local and root.is_file(root.child(local, "HEAD")) else None


def linked_checkouts(root: Root, project_local: str) -> Iterator[str]:
    """The local directory of each linked worktree of a repository that is still there."""
    for hit in search_glob(root, project_local, ".git/worktrees/*/gitdir"):
        pointer = _follow(root, hit.local)
        if pointer and root.fs.name(pointer) == ".git" and not root.is_directory(pointer):
            yield root.fs.parent(pointer)


def _follow(root: Root, local: str, prefix: str = "") -> Optional[str]:
    if not root.is_file(local):
        return None
    path = root.host_path(local)
    try:
        line = root.read_text(path).partition("\n")[0]
    except OSError:
        return None  # the walk reports it, if it is one of the files that are taken
    text = line[len(prefix) :].strip()
    if not text or not line.startswith(prefix):
        return None
    return root.resolve(as_path(text) or join(path.rpartition("/")[0] or "/", text))
