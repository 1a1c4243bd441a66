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
_KEEPS_PROJECTS = (
    r"(?:documents|desktop|downloads|onedrive[^/]{0,60}|dropbox|\w{0,20}projects?|code|src|source|work|workspaces?|repos"
    r"|repositories|dev|develop(?:er|ment)|git|github|gitlab|sites|www|apps)"
)
_NOT_FOR_WORK = r"\.|(?:library|appdata|pictures|photos|videos|movies|music|mail|backups?|snap)(?:/|$)"
_WORKING_FOLDER = re.compile(rf"~/(?!{_NOT_FOR_WORK})(?:{_KEEPS_PROJECTS}/){{0,3}}[^/]+")
_SOURCE_FILE = re.compile(
    r"(?i)\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|cs|c|cpp|h|php|vue|svelte|s?css|html|md|json|ya?ml|toml)$"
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
        if extent == "file" and _is_a_working_file(path, project):
            extent = "working file"
        facts.append(Fact(reach, path, extent, program))
    return facts


def _is_a_project(project: str) -> bool:
    """An agent that was started in a home or a root has no project to keep to."""
    return bool(project) and not _ROOT.fullmatch(paths.fold_home(project).rstrip("/"))


def _working_folder(path: str) -> str:
    """The folder of a home that would be the project of this path, such as `~/code/shop`, or nothing."""
    folder = _WORKING_FOLDER.match(paths.fold_home(path))
    return folder.group() if folder else ""


def _is_below_starting_home(path: str, project: str) -> bool:
    return paths.fold_home(project) == "~" and paths.is_within(path, project)


def _is_a_working_file(path: str, project: str) -> bool:
    """One in the home that the agent started in, or a source file of a neighbouring project."""
    return bool(_working_folder(path)) and (_is_below_starting_home(path, project) or bool(_SOURCE_FILE.search(path)))


def _is_in_project(path: str, project: str) -> bool:
    if not re.match(r"[/~$%]|\.\.(?:/|$)|[A-Za-z]{1,4}:", path):
        return True
    if not _is_below_starting_home(path, project):
        return _is_a_project(project) and paths.is_within(path, project)
    # An agent started in the home works within the folders below it. A whole one, or its repository, is not within.
    folder = _working_folder(path)
    rest = _EVERYTHING.sub("", paths.fold_home(path)[len(folder) :][-300:], count=1)
    return bool(folder) and "*" not in folder and rest not in ("", "/.git")


def _belongs_to_project(path: str, project: str) -> bool:
    """An agent that works in one package of a repository finds its `.env` higher up."""
    folder, _, name = path.rpartition("/")
    is_above = name.startswith(".env") and _is_a_project(folder) and paths.is_within(project, folder)
    is_at_start = paths.fold_home(folder) == "~" and _is_below_starting_home(path, project)
    return is_above or is_at_start or _is_in_project(path, project)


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
