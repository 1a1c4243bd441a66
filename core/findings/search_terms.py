"""What a search asks for, less the identifiers and titles that only happen to hold a word such as `password`."""

import re
from typing import List

from ..shell.command import Command

SEARCHES_TEXT = frozenset(("grep", "rg", "ag", "ack", "findstr", "select-string"))
SEARCHES_NAMES = frozenset(("find", "fd", "get-childitem", "dir", "where", "ls"))
FILTERS_NAMES = frozenset(("grep", "select-string", "findstr", "xargs", "where-object"))

_VALUED = "-e -f -A -B -C -m -g -t --regexp --include --exclude --exclude-dir --glob --type -pattern -path"
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-regex", "-iregex")
_SOURCE_FILES = re.compile(r"(?i)\*\.\{?(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|cs|c|cpp|h|vue|svelte|sql)\b")
_REGEX_SYNTAX = re.compile(r"\\[sSwWdb]|\[[^\]]{0,80}\]|\{[\d,]{1,9}\}|\(\?[a-z:]{1,4}")
_WORD = re.compile(r"[A-Z]{2,40}(?![a-z])|[A-Z]?[a-z]{1,40}")
# The words of a secret's name as anyone could guess it, without knowing the code that uses it.
_GUESSABLE = re.compile(
    r"(?i)(?:secret|pass|passw(?:or)?d|passphrase|pwd|cred|credential|key|token|api|private|access|auth|bearer|client"
    r"|wallet|keystore|mnemonic|seed|phrase|begin|rsa|dsa|ecdsa|ed|openssh|ec|id|ssh|env|db|database|admin|root"
    r"|aws|azure|gcp|google|github|gitlab|gh|npm|openai|anthropic|stripe|slack|akia|ghp|sk|ant|live|proj|prod|local"
    r"|pem|kdbx|p|pfx|ppk|dat|json|txt|csv|ya?ml|xlsx?|docx?|conf|config|ini){1,4}s?"
)


def guessable_terms(command: Command) -> str:
    """The alternatives in its patterns that name no more than a kind of secret, one a line."""
    patterns = _patterns(command)
    kinds = _names(command) if command.name == "find" else command.options(_VALUED).values("--include -g --glob")
    if kinds and all(map(_SOURCE_FILES.search, kinds)):
        return ""  # it reads only source files
    terms = [term for pattern in patterns[:100] for term in pattern[:2000].split("|")]
    return "\n".join(term for term in terms if all(map(_GUESSABLE.fullmatch, _words(term))))


def _words(term: str) -> List[str]:
    return _WORD.findall(_REGEX_SYNTAX.sub(" ", term))


def _names(find: Command) -> List[str]:
    tests = zip(["", *find.args], find.args, find.args[1:])
    return [name for before, test, name in tests if test in _NAME_TESTS and before not in ("!", "-not")]


def _patterns(command: Command) -> List[str]:
    args = command.args
    if command.name == "find":
        return _names(command) + (args[args.index("-exec") + 2 :] if "-exec" in args else [])
    if command.name in ("grep", "rg", "ag", "ack"):
        options = command.options(_VALUED)
        return (options.values("-e --regexp") or options.operands[:1]) + options.values("--include -g --glob")
    # Where the pattern's place is not fixed, any word may be it. findstr takes a space for "or".
    words = [re.split(r"[/\\]", arg)[-1] for arg in args]
    return " ".join(words).split() if command.name == "findstr" else words
