"""A project's remotes and head, from `.git/config` and `.git/HEAD`. Git is never run, and no include is followed."""

import re
from typing import Any, Callable, Dict, Iterable, Iterator, List, Optional, Tuple

from ..formats.text import decode
from ..real_files import reason
from .evidence import File, Problem

CONFIG, HEAD = ".git/config", ".git/HEAD"
_MOST_BYTES = 4 << 20
_SHORTEST_TOKEN = 20  # hosts take a token in place of the user name
_BLANK = re.compile(r"(?:\s+|[#;][^\n]*)+")
_SECTION = re.compile(r'\[([A-Za-z0-9.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]')
_KEY = re.compile(r"([A-Za-z][A-Za-z0-9-]*)[ \t]*(=|(?=[\n#;])|$)")
_VALUE_PART = re.compile(r'\\[\s\S]|[ \t]+|[^\\"#; \t\n]+|[\s\S]')
_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "b": "\b", "\\": "\\", '"': '"'}
_LISTS = {"url": "urls", "pushurl": "pushurls"}


def describe_projects(
    users: Dict[str, List[str]], files: Iterable[File], inferred: bool, problem: Callable[[Problem], None]
) -> List[Dict[str, Any]]:
    """`Evidence.projects`, given the users of each project by its path."""
    git: Dict[str, Dict[str, File]] = {}
    for file in files:
        if file.base.kind == "project" and file.relative in (CONFIG, HEAD):
            git.setdefault(file.base.path, {})[file.relative] = file
    return [
        {"path": path, "users": sorted(set(names) - {""}), "inferred": inferred, **read(git.get(path, {}), problem)}
        for path, names in sorted(users.items())
    ]


def read(files: Dict[str, File], problem: Callable[[Problem], None]) -> Dict[str, Any]:
    """`remotes` and `head`, given whichever of CONFIG and HEAD a project has."""
    texts: Dict[str, Optional[str]] = {}
    for relative, file in sorted(files.items()):
        try:
            texts[relative] = decode(file.fs.read(file.local, _MOST_BYTES))
        except OSError as error:
            problem(Problem(file.path, reason(error), file.path))
            texts[relative] = None
    config = "" if None in texts.values() else texts.get(CONFIG) or ""
    found = remotes(config, lambda why: problem(Problem(files[CONFIG].path, why, files[CONFIG].path)))
    return {"remotes": found, "head": head(texts.get(HEAD) or "")}


def head(text: str) -> str:
    """The branch that is checked out, or the commit; empty if the text is neither."""
    line = text.strip().partition("\n")[0].strip()
    if line.startswith("ref:"):
        return re.sub("^refs/heads/", "", line[4:].strip())
    return line.lower() if re.fullmatch("[0-9a-fA-F]{40}|[0-9a-fA-F]{64}", line) else ""


def remotes(config: str, problem: Callable[[str], None]) -> List[Dict[str, Any]]:
    found: Dict[str, Dict[str, Any]] = {}
    for section, name, key, value in settings(config, problem):
        if section == "remote" and name and key in _LISTS and value:
            found.setdefault(name, {"name": name, "urls": [], "pushurls": []})[_LISTS[key]].append(
                _without_password(value)
            )
    return list(found.values())


def _without_password(url: str) -> str:
    """A remote's URL may hold a stored credential, which no output may copy."""
    match = re.match(r"(?i)([a-z][a-z0-9+.-]{0,20}://)([^/:@]*)(:[^/]*)?@", url)
    if not match:
        return url
    scheme, user, password = match.groups()
    is_token = scheme.lower().startswith("http") and len(user) >= _SHORTEST_TOKEN
    return f"{scheme}{'***' if is_token else user}{':***' if password else ''}@{url[match.end() :]}"


def settings(config: str, problem: Callable[[str], None]) -> Iterator[Tuple[str, str, str, str]]:
    """Section, subsection, key and value of each setting. A line that git would refuse costs that line alone."""
    text = config.replace("\r\n", "\n")
    section, name, at = "", "", 0
    refused: List[int] = []
    while at < len(text):
        blank, header, key = _BLANK.match(text, at), _SECTION.match(text, at), _KEY.match(text, at)
        if blank:
            at = blank.end()
        elif header:
            section, _, name = header.group(1).lower().partition(".")
            name, at = re.sub(r"\\(.)", r"\1", header.group(2) or "") or name, header.end()
        else:
            value, end = _value(text, key.end()) if key else (None, at)
            if key and value is not None:
                yield section, name, key.group(1).lower(), value
            else:
                refused.append(at)
                section = "" if text[at] == "[" else section  # what follows is not the earlier section's
            at = text.find("\n", end) + 1 or len(text)
    if refused:
        first = text.count("\n", 0, refused[0]) + 1
        more = f", nor are {len(refused) - 1} more" if len(refused) > 1 else ""
        problem(f"line {first} is not valid git configuration{more}")


def _value(text: str, at: int) -> Tuple[Optional[str], int]:
    """The value that starts at an offset, None if it is malformed, and where it ends."""
    parts: List[str] = []
    space, quoted = "", False
    for match in _VALUE_PART.finditer(text, at):
        part = match.group()
        if part == "\n" or (part in "#;" and not quoted):
            return None if quoted else "".join(parts), match.start()
        if part[0] in " \t" and not quoted:
            space += part if parts else ""
            continue
        if part[0] == "\\" and part[1:] not in _ESCAPES:
            return None, match.start()
        quoted ^= part == '"'
        parts += filter(None, (space, _ESCAPES[part[1:]] if part[0] == "\\" else part.strip('"')))
        space = ""
    return None if quoted else "".join(parts), len(text)
