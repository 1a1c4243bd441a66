"""One value of a list: which kind of indicator it is, and its plain form."""

import contextlib
import ipaddress
import re
from typing import Callable, List, NamedTuple, Optional, Tuple
from urllib.parse import unquote

KINDS = ("domain", "address", "range", "url", "email", "hash", "path", "package")
ALGORITHMS = {32: "md5", 40: "sha1", 56: "sha224", 64: "sha256", 96: "sha384", 128: "sha512"}  # by count of digits
VERSION = r"v?\d[\w.+-]*"
_LONGEST = 2000
# What lists call each kind, in small letters and without punctuation.
_NAMES = {
    "domain": r"(?:c2)?(?:domain|host|fqdn|dns)(?:name)?s?",
    "address": r"(?:c2|src|dst|dest|source|destination)?ip(?:v[46])?(?:addr|address(?:es)?|s|src|dst)?(?:port)?"
    r"|address(?:es)?|cidr|(?:ip)?range|subnet",
    "url": r"(?:c2)?ur[li]s?",
    "email": r"email(?:addr|address|src|dst)?",
    "hash": r"(?:file)?(?:hash(?:es)?(?:md5|sha\d+)?|(?:md5|sha\d+)(?:hash|sum)?)",
    "path": r"(?:file)?paths?|file(?:name)?s?|directory|folder",
    "package": r"(?:npm|pypi|pip|vscode|chrome)?(?:package|extension|skill|plugin)(?:name|id|s)?"
    r"|npm|pypi|pip|purl|software",
}
_DEFANGED = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r" ?[\[({] ?(?:\.|dot) ?[\])}] ?", "."),
        (r" ?[\[({](?:@|at)[\])}] ?", "@"),
        (r"\[(://|:|/)\]", r"\1"),
        (r"\bh(?:xx|\*\*|\[tt\]|\[xx\])p(?=s?:)", "http"),
        ("[\u200b-\u200f\u2060\ufeff\u00ad]", ""),
    )
]
_QUOTES = " \t\u00a0\"'`\u201c\u201d\u2018\u2019"
_HOST = r"(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[a-z0-9-]+)"
_URL = re.compile(
    rf"(?:[a-z][a-z0-9+]*://(?:[^/@\s]*@)?([\w.-]+|\[[0-9a-f:.]+\])|({_HOST}|(?:\d+\.){{3}}\d+)(?=(?::\d+)?/))"
    r"(:\d+)?([/?][^\s#]*)?(?:#\S*)?"
)
_ROOTED = re.compile(r"(?:[a-z]:|~|\.\.?|\*+|%\w+%|\$\{?[\w:]+\}?)?[\\/]")
_FILE_NAME = re.compile(
    r"\.\w[\w.-]*|[\w.*-]+\.(?:[cm]?js|ts|jsonl?|ya?ml|toml|txt|exe|dll|ps1|bat|cmd|vbs|plist|vsix|tgz|gz|dmg|bin|php)"
    r"|[\w.*-]+(?:[\\/][\w.*@-]+)+[\\/]?"
)
_PACKAGE = re.compile(
    r"(?:(?:npm|pypi|pip):|pkg:\w+/)?((?:@[\w.-]+/)?[a-z0-9](?:[\w./-]*[a-z0-9])?)"
    rf"(?:(?: ?(?:@|===?) ?| +(?=v?\d+\.\d)|:(?=\d+\.\d))({VERSION})|@(?:latest|\*))?"
)
_NO_NAME = re.compile(r"[\d.,:/e+-]*|[0-9a-f]{20,}|n/?a|none|null|unknown|tbd|.*\.\..*")
Plain = Optional[Tuple[str, ...]]  # the kind, the value and, for a package, the version


class Indicator(NamedTuple):
    spelling: str  # as the list has it
    label: str
    kind: str
    value: str
    version: str = ""


def kind_named(name: str) -> str:
    """The kind that a column's heading or a type stands for, if any."""
    bare = re.sub(r"[\W_]", "", name.lower())
    return next((kind for kind, names in _NAMES.items() if re.fullmatch(names, bare)), "")


def refanged(text: str) -> str:
    for pattern, plain in _DEFANGED:
        text = pattern.sub(plain, text)
    return text


def parse(spelling: str, label: str = "", kind: str = "") -> Optional[Indicator]:
    """None if it is no indicator. `kind` is what the list says that it is, which settles a doubtful shape."""
    spelling = spelling.strip(_QUOTES)
    text = refanged(spelling).lower()
    if len(text) > _LONGEST or not re.search(r"[^\W_]", text):
        return None
    readers = {"path": [_any_path], "package": [_package]}.get(kind, _STRICT if kind else _BY_SHAPE)
    plain = next(filter(None, (read(text) for read in readers)), None)
    return Indicator(spelling, " ".join(label.split()), *plain) if plain else None


def _hash(text: str) -> Plain:
    found = re.fullmatch(r"(?:(?:md5|sha-?\d+)[:=] ?)?([0-9a-f]+)", text)
    return ("hash", found.group(1)) if found and len(found.group(1)) in ALGORITHMS else None


def _address(text: str) -> Plain:
    if not re.fullmatch(r"[\d.:/a-f\[\] -]+", text) or not re.search("[.:]", text):
        return None
    text = re.sub(r"^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$", r"\1\2", text)  # without its port
    text = re.sub(r"(?<![\w:])0+(?=\d+(?:\.|$))", "", text)  # padded with zeros, so that a sheet sorts it
    with contextlib.suppress(ValueError, TypeError):
        if "-" in text:
            first, last = (ipaddress.ip_address(end.strip()) for end in text.split("-"))
            return "range", " ".join(map(str, ipaddress.summarize_address_range(first, last)))
        network = ipaddress.ip_network(text, strict=False)
        return "range" if network.num_addresses > 1 else "address", str(network)
    return None


def _url(text: str) -> Plain:
    found = _URL.fullmatch(text)
    if not found:
        return None
    host, port, rest = found.group(1) or found.group(2), found.group(3) or "", found.group(4) or ""
    if not found.group(1) and re.fullmatch(r"[\d.]+/\d+", text):
        return None  # a range with a mistake in it
    return "url", host + ("" if port in (":80", ":443") else port) + rest.rstrip("/*")


def _domain(text: str) -> Plain:
    found = re.fullmatch(rf"(?:\*?\.)?({_HOST})\.?(?::\d+)?", text.replace("\\.", "."))
    return ("domain", found.group(1)) if found else None


def _email(text: str) -> Plain:
    return ("email", text) if re.fullmatch(rf"[\w.+-]+@{_HOST}", text) else None


def _path(text: str) -> Plain:
    is_name = _FILE_NAME.fullmatch(text) and not _NO_NAME.fullmatch(text) and not text.startswith("*.")
    is_suffix = re.fullmatch(r"(?:\.[\w-]+)+\.(?:com|net|org)", text)
    return _any_path(text) if (_ROOTED.match(text) or is_name) and not is_suffix else None


def _any_path(text: str) -> Plain:
    return "path", re.sub(r"<\w+>|%username%", "*", re.sub(r"[\\/]+", "/", text)).rstrip("/*")


def _package(text: str) -> Plain:
    found = _PACKAGE.fullmatch(unquote(text.partition("?")[0]) if text.startswith("pkg:") else text)
    if not found or _NO_NAME.fullmatch(found.group(1)):
        return None
    return "package", found.group(1), (found.group(2) or "").lstrip("v")


_STRICT: List[Callable[[str], Plain]] = [_hash, _address, _url, _email, _domain]
_BY_SHAPE: List[Callable[[str], Plain]] = [_hash, _address, _url, _email, _path, _domain, _package]
