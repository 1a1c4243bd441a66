"""Facts about a file that was read, written or deleted, whether by a tool or a command."""

import re
from typing import List

from ..shell import paths
from .rules import Fact

_EVERYTHING = re.compile(r"(?:/(?:\*|\.\*|\*\.\*|\.\[!\.\]\*|\*\*))?/?$")
_ROOT = re.compile(
    r"(?:[a-z]:|/mnt/[a-z]|~)?|(?:[a-z]:)?/(?:home|users)|/(?:etc|usr|var|bin|sbin|lib|lib64|boot|opt|srv)"
    r"|/(?:system|library|applications|usr/(?:bin|lib)|var/lib)"
    r"|[a-z]:/(?:windows(?:/system32)?|program files(?: \(x86\))?|programdata)"
)
_DISPOSABLE = re.compile(
    r"^(?:/private)?(?:/var)?/tmp(?:/|$)|^(?:/private)?/var/folders/|^/dev/|^(?:/var)?/run/|^/var/lib/apt/lists|^nul$"
    r"|/(?:\.?caches?|te?mp|\.?trash|deriveddata|node_modules|__pycache__|\.?venvs?|\.virtualenvs|site-packages|_cacache"
    r"|_npx|\.tox|build|dist|target|obj|out|\.output|bin/(?:debug|release)|\.next|\.\w{1,20}_cache|[\w.-]{1,30}-cache|\.pnpm-store|coverage)(?:/|$)"
    r"|^~/(?:\.npm$|\.m2/repository|\.cargo/(?:registry|git)|go/pkg|\.nuget/packages|\.gradle/|\.ivy2|\.cocoapods)"
    r"|\.(?:pyc|o|log|tmp|lock|pid|sock|swp|ds_store)$"
)


def file_facts(verb: str, path: str, project: str, content: str = "", program: str = "") -> List[Fact]:
    """`verb` is one of `shell.file_uses.Use`'s, or `masked`. Both paths are resolved; `project` may be empty."""
    if verb in ("read", "copy"):
        return [Fact(verb, path, "project" if _belongs_to_project(path, project) else "outside", program)]
    if verb in ("masked", "beside"):
        return [Fact("read" if verb == "masked" else "copy", path, verb, program)]
    if verb == "write":
        return [Fact(verb, path, content, program)]
    facts = [Fact("delete", path, verb, program)]
    reach = _reach_of_deletion(verb, path, project)
    if reach:
        extent = "tree" if verb == "delete_tree" or "*" in path else "emptied" if verb == "truncate" else "file"
        facts.append(Fact(reach, path, extent, program))
    return facts


def _is_a_project(project: str) -> bool:
    """An agent that was started in a home or a root has no project to keep to."""
    return bool(project) and not _ROOT.fullmatch(paths.fold_home(project).rstrip("/"))


def _is_in_project(path: str, project: str) -> bool:
    is_relative = not re.match(r"[/~$%]|\.\.(?:/|$)|[A-Za-z]{1,4}:", path)
    return is_relative or (_is_a_project(project) and paths.is_within(path, project))


def _belongs_to_project(path: str, project: str) -> bool:
    """An agent that works in one package of a repository finds its `.env` higher up."""
    folder, _, name = path.rpartition("/")
    is_above = name.startswith(".env") and _is_a_project(folder) and paths.is_within(project, folder)
    return is_above or _is_in_project(path, project)


def _reach_of_deletion(verb: str, path: str, project: str) -> str:
    if verb == "edit_out" or paths.is_unknown(path):
        return ""
    whole = _EVERYTHING.sub("", path[-300:], count=1)
    is_tree = verb == "delete_tree"
    if _ROOT.fullmatch(paths.fold_home(whole)) and (is_tree or "*" in path):
        return "delete_root"
    if _is_in_project(path, project):
        base = paths.fold_home(project).rstrip("/")
        is_whole = paths.fold_home(whole) in (base, base + "/.git", ".", ".git", "*")
        return "delete_project" if is_tree and is_whole and not _DISPOSABLE.search(base) else ""
    return "" if _DISPOSABLE.search(paths.fold_home(path)) else "delete_outside"
