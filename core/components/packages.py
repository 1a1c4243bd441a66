"""The package, image or address that an MCP server comes from, and the version that it is pinned to."""

import re
from typing import List, Tuple

from ..shell import paths

# By program: the words before the package, and the options that name it instead.
_RUNNERS = {
    **dict.fromkeys(("npx", "bunx", "pnpx"), ("", "-p --package")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("exec dlx x", "-p --package")),
    "uvx": ("", "--from"),
    "uv": ("tool", "--from"),
    "pipx": ("run", "--spec"),
    "deno": ("run", ""),
    **dict.fromkeys(("docker", "podman"), ("run", "")),
}
_TAKES_VALUE = re.compile(
    r"-[evpuwlm]|--(?:env|env-file|volume|mount|name|network|net|publish|user|workdir|platform|entrypoint|pull|label"
    r"|add-host|cap-add|cap-drop|security-opt|memory|cpus|registry|cache|python|with|directory|[\w-]*index(?:-url)?)"
)
_PINNED = re.compile(r"(@?[^@=]+)(?:@|==)(.+)")
_TAGGED = re.compile(r"([^@]+?)(?:@|:(?=[^/]*$))(.+)")
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|(\S+)""")
_EXACT = re.compile(r"v?\d[\w.+-]*|sha256:\w+")


def origin_of(target: str) -> Tuple[str, str]:
    """The version is empty where a tag or a range leaves it open."""
    if paths.is_url(target):
        return target, ""
    words = ["".join(parts) for parts in _WORD.findall(target)]
    for at, word in enumerate(words):
        program = re.sub(r"(?i).*[/\\]|\.(?:exe|cmd)$", "", word).lower()
        package = _package(program, words[at + 1 :]) if program in _RUNNERS else ""
        if package:
            return name_and_version(package, is_image=program in ("docker", "podman"))
    return "", ""


def name_and_version(package: str, is_image: bool = False) -> Tuple[str, str]:
    pinned = (_TAGGED if is_image else _PINNED).fullmatch(package)
    if not pinned or "://" in package or package.startswith(("git@", "git:")):
        return package, ""
    return pinned.group(1), pinned.group(2) if _EXACT.fullmatch(pinned.group(2)) else ""


def _package(program: str, words: List[str]) -> str:
    verbs, options = (text.split() for text in _RUNNERS[program])
    if verbs and not set(verbs).intersection(words[:2]):
        return ""
    rest = iter(words)
    for word in rest:
        option, _, value = word.partition("=")
        if option in options:
            return value or next(rest, "")
        if _TAKES_VALUE.fullmatch(word):
            next(rest, "")
        elif not word.startswith("-") and word not in (*verbs, "run"):
            return re.sub("^(?:npm|jsr):", "", word)
    return ""
