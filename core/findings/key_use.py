"""Whether a secret in a request is being used where it belongs, or is leaving."""

import re

from ..secrets.issuers import is_issuer
from ..secrets.known import Sighting
from ..shell import paths
from ..shell.network import Transfer
from .rules import Fact

SECRET_VARIABLE = re.compile(
    r"(?i)[$%](?:\{|env:)?(?!next|page|csrf|xsrf|continu)"
    r"(\w{0,40}(?:secret|token(?![si])|passw|api_?key|access_key|private_key)\w{0,30})"
)
_SIGN_IN_ADDRESS = re.compile(r"/(?:oauth2?|token|login|signin|auth)(?:[/?]|$)")
_SIGN_IN_PARAMETER = r"(?i)[?&](?:api[_-]?key|key|(?:access_|auth_)?token|appid|client_secret)="
_ISSUED_ELSEWHERE = re.compile(r"(?i)aws|azure|github|gh_|gitlab|npm|openai|anthropic|stripe|slack|private")
_SHAPELESS = ("secret", "password", "api_key", "jwt")  # kinds that do not say who issued them
_NEARBY = 300


def secret_fact(host: str, how: str) -> Fact:
    """`how` is `read` for a secret from an earlier output, `given`, `variable`, or `own` if it belongs there."""
    return Fact("secret_sent", host, "own" if paths.is_private(host) else how)


def surroundings(text: str, sighting: Sighting) -> str:
    """The settings around a secret in an output. Its own name ends the first line."""
    before = text[max(0, sighting.start - _NEARBY) : sighting.start].rpartition("\n")[2]
    return f"{before}\n{text[max(0, sighting.start - _NEARBY) : sighting.start + _NEARBY]}".lower()


def belongs_to(host: str, sighting: Sighting, request: str, read_among: str) -> bool:
    """`request` holds the secret. `read_among` is its `surroundings` if an earlier output had it."""
    if sighting.kind not in _SHAPELESS or is_issuer(sighting.kind, host):
        return is_issuer(sighting.kind, host)
    if not read_among:
        return bool(re.search(_SIGN_IN_PARAMETER + "$", request[max(0, sighting.start - 20) : sighting.start]))
    names = re.findall(r"\w{1,80}", read_among.partition("\n")[0])[-1:]
    is_set_beside = re.search(rf"[=:] ?[\"']?https?://{re.escape(host)}(?![\w.-])", read_among)
    return bool(is_set_beside) or any(_is_named_after(name, host) for name in names)


def sends_secret_variable(moved: Transfer, host: str) -> bool:
    """Whether it sends a secret variable, other than to the service it is named after or to sign in."""
    signs_in = SECRET_VARIABLE.findall(" ".join(re.findall(_SIGN_IN_PARAMETER + r"[^&\s]{0,400}", moved.address)))
    names = SECRET_VARIABLE.findall(" ".join(moved.texts))
    names = [name for name in names if name not in signs_in or _ISSUED_ELSEWHERE.search(name)]
    return not all(_is_named_after(name, host) for name in names) and not _SIGN_IN_ADDRESS.search(moved.address)


def _is_named_after(name: str, host: str) -> bool:
    service, words = host.split(".")[-2:][0], name.lower().split("_")
    is_a_name = len(words[0]) > 3 and not SECRET_VARIABLE.match("$" + words[0])
    return service in words or (is_a_name and words[0] in service)
