"""Secrets that only their surroundings give away: assignments, options, headers and URLs."""

import functools
import re
from typing import Iterator, List, Match, Optional
from urllib.parse import unquote

from .by_shape import Secret
from .extent import value_at
from .in_json import in_strings, is_json
from .plausible import is_generated, is_plausible, is_stand_in

# A gate finds a word such as `key` or `pass` before something like a value. It starts with a literal, for speed.
_THEN_VALUE = (
    rb"[\w.-]{0,30}(?![\w.-])"
    rb"(?=[\\\"'\]*`]{0,9}(?:[ \t]{0,24}[=:>]|, ?\\{0,3}[\"']| (?:is|to) |\s{1,24}value:|\\n {1,24}value:"
    rb"|,\s|,\\n| value=|(?<=-password) "
    rb"|[ \t]{1,4}(?:\\{0,3}[\"']|[^\s\d]{0,40}\d)))"
)
_GATES = (
    re.compile(rb"k(?:ey(?<![ (.\n]key)|(?<=tok)en|(?<=cook)ie)" + _THEN_VALUE),
    re.compile(rb"p(?:ass|wd|at(?<=_pat)(?![a-z]))" + _THEN_VALUE),
    re.compile(rb"cre(?:(?<=secre)t|dential)" + _THEN_VALUE),
    re.compile(rb"uth(?<=auth)(?:orization)?(?![\w.-])"),
)
_NAME_BEFORE = re.compile(rb"[\w.-]{0,60}")  # matched on reversed bytes
_SEPARATOR = re.compile(
    r"""(?P<closed>\\{0,3}["'`])?[\]*]{0,2}(?:
        (?P<assigned>,?(?:\\n|\s){0,40}(?:\\{0,3}["'])?(?<!\w)(?:[Pp]arameter)?[Vv]alue(?:\\{0,3}["'])?\ ?[:=]\ ?
            |(?::\ ?[A-Za-z]{3,9}(?=\ =\ ))?[ \t]{1,24}(?:=>|:=|=(?![=~])|:(?!:))[ \t]{0,24}
            |(?:=>|:=)(?=[ "'])\ ?|=(?![=~]\ )[ \t]{0,24}|:(?!:)(?:\*\*(?=\ ))?[ \t]{0,24}|>)
        |(?<=["']),\ ?(?=\\{0,3}["'])|\ (?:is|to):?\ |[ \t]{1,4})""",
    re.VERBOSE,
)
_SCHEME = re.compile(r"""(?:\\{0,3}["'])?(?:Bearer|Basic|Token|Bot|ApiKey|Key|Negotiate|NTLM) {1,4}""", re.IGNORECASE)
_SHORT_VALUE = 100
_COOKIE = re.compile(r"(?i)(?:sess|sid|auth|token|jwt)[\w.-]{0,24}=([\w%+/=.:-]{16,4096})")
_REST_OF_HEADER = re.compile(r"""["'\\: ]{1,8}[^\n"'\\]{0,4096}""")

_WORDS = re.compile(r"[A-Z]{2,60}(?![a-z])|[A-Za-z][a-z]{0,60}")
_PASSWORD_NAME = re.compile(r"pass(?:w(?:or)?d|phrase|code)\b|(?:\b|db|ssh|smtp)pass$|\w pwd|^pwd$")
_SECRET_NAME = re.compile(
    r"secret\b|secretkey|token\b|credentials?\b|\bauth$|authorization|(?:api|access|private|account|auth|master|app"
    r"|signing|encryption|license|subscription|service|client|admin|shared|session|deploy|write|role) ?key\b"
)
_DESCRIBES_A_SECRET = re.compile(
    r"\b(?:ids?|file|filename|path|dir|url|uri|endpoint|name|type|env|var|hash|digest|sha|count|length|len|size|field"
    r"|label|prompt|regex|re|pattern|header|prefix|ref|arn|policy|error|message|format|version|expiry|expires|at|ttl"
    r"|method|mode|class|helper|provider|command|cmd|stdin|address|chars|input|manager|mgr|algorithm|encoder"
    r"|date|time|timestamp|module|package|branch|limit|usage|text|hint|title|description|placeholder|c|h|py|js|ts|go|rs)$"
    r"|\b(?:used|required|needed|changed|allowed|enabled|reset|askpass|mgr|attributes)\b"
    r"|\b(?:public|pub|publishable|page|next|continuation|cursor|sync|cancel|cancellation|eos|bos|pad|hashed|no|gpg"
    r"|cache|idempotency|partition|primary|sort|foreign|host|lock|object|row|site)\b"
    r"|\b(?:request|change|starting|input|output) token"
)
_WORD_AND_MORE = re.compile(r"(?=.*[A-Za-z])(?!\(|[A-Za-z]+ |[A-Za-z]+v?\d+ )[ -~]*[\d!@#$%^&*+?~][ -~]*$")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z-]*[.,:)]?")
_ONLY_A_SECRET = re.compile(r"(?:SECRET|SECRET_KEY|API_KEY|TOKEN)$")

_URL_USER = re.compile(r"://([^\s/:@\"'\\]{0,200})(?::([^\s/\"'\\]{1,400}))?@(?=[\w\[])")
# People paste a password into an address without encoding it. A port and a path before an @ are not one.
_URL_RAW_PASSWORD = re.compile(
    r"://[\w.%+-]{0,80}:(?!\d{1,5}[/\"'\s,])((?:(?!://).){8,128})@(?=[a-z\d][\w.-]{1,200}(?:[:/?\s\"'\\]|$))"
)
_PAST_THE_HOST = re.compile(r"@[a-z\d.-]{2,200}[:/ ]")
_OPTION = re.compile(rb"-(?:(?<= -)(?:[upaw]|-user )|(?<=to-)securestring |(?<=sudo -)s)")
_OPTION_VALUES = (
    ("curl ", re.compile(r"""(?:-u ?|--user )(?:\\?["'])?(?P<user>)[^\s:"']{0,80}:""")),
    ("mysql", re.compile(r"-p(?! )")),
    ("mariadb", re.compile(r"-p(?! )")),
    ("sshpass ", re.compile(r"(?<=sshpass )-p ?")),
    (" login ", re.compile(r"-p ")),
    ("mongo", re.compile(r"-p ")),
    ("sqlcmd ", re.compile(r"-P ?")),
    ("redis-cli ", re.compile(r"-a ")),
    ("openssl ", re.compile(r"-pass(?:in|out|word)? pass:")),
    ("ldap", re.compile(r"-w ")),
    ("ConvertTo", re.compile(r"""-SecureString (?:-String )?(?=\\?["'])""")),
)
_ECHOED_TO_SUDO = re.compile(r"echo (\S.{0,200}?) ?\| ?sudo $")
_SIGNED_URL = re.compile(r"&(?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{40,600})")
_PHRASE = re.compile(rb"""b(?:earer (?=\S{8})|y (?<=identified by )(?=\\?["']))""")


def _value_at(text: str, at: int, name_start: int, kind: str, how: str) -> Optional[Secret]:
    """`how` it is given: as a `literal`, in `code`, where it may be an expression, or in `prose`, where most are words.

    A long value that is no secret is returned with no kind, so that it is not read again for each name in it.
    """
    value = value_at(text, at, name_start)
    if not value:
        return None
    is_password = kind.endswith("password") or (
        how == "literal" and bool(_ONLY_A_SECRET.search(text, name_start, at - 1))
    )
    is_word = how == "prose" and not _WORD_AND_MORE.match(value.text)
    if not is_word and is_plausible(value.text, is_password, how == "literal" or value.is_quoted):
        return Secret(value.start, value.end, kind, value.text)
    word = value.text.partition(" ")[0]
    if not value.is_quoted and word != value.text and not is_word and is_plausible(word, is_password, how == "literal"):
        return Secret(at, at + len(word), kind, word)
    return Secret(at, at + len(word), "", "") if len(word) > _SHORT_VALUE else None


@functools.lru_cache(maxsize=1024)
def _kind_of(name: str) -> str:
    words = " ".join(_WORDS.findall(name.rpartition(".")[2] if name.count(".") > 2 else name)).lower()
    if _DESCRIBES_A_SECRET.search(words) or name in ("PWD", "OLDPWD") or name.endswith("."):
        return ""
    if _PASSWORD_NAME.search(words):
        return "password"
    if "secret access key" in words or "aws secret" in words:
        return "aws_secret_key"
    if words.endswith("authorization"):
        return "authorization"
    return "secret" if _SECRET_NAME.search(words) or name.endswith(("_KEY", "_PAT")) or name in ("?key", "&key") else ""


def _named(text: str, data: bytes, end: int, only_keys: bool) -> Optional[Secret]:
    """The secret that is given to the name which ends at `end`."""
    separator = _SEPARATOR.match(text, end)
    before = _NAME_BEFORE.match(data[max(0, end - 60) : end][::-1])
    if not separator or not before or (only_keys and separator.group("closed") != '"'):
        return None
    start = end - before.end()
    lead = text[start - 1 : start]
    start += lead == "\\"
    name, given = text[start:end], separator.group("assigned")
    kind = _kind_of(lead + name if name == "key" else name)
    is_option = name.startswith("-")
    # As in `etc/passwd:root:x` from grep, an ARN, `Authentications=password admin@host` and `Foo<Token>bar`.
    is_no_name = (
        (lead in ("/", ":") and given == ":")
        or (lead == "/" and given in (None, ">"))
        or (lead == "=" and not given and not is_option)
    )
    if not kind or is_no_name or (given == ">" and "</" not in text[end : end + 4096]):
        return None
    scheme = _SCHEME.match(text, separator.end())
    if scheme:
        return _value_at(text, scheme.end(), start, "authorization", "literal")
    is_literal = is_option or given == ">" or (given == "=" and (name.isupper() or lead in ("?", "&", ";")))
    secret = _value_at(text, separator.end(), start, kind, "literal" if is_literal else "code" if given else "prose")
    is_verdict = name.lower() == "pass" and not (
        given == "=" or (name == "pass" and given and secret and is_generated(secret.value))
    )
    is_about_option = is_option and not given and secret and _PLAIN_WORD.fullmatch(secret.value)
    return None if is_verdict or (is_about_option and text[separator.end()] not in "'\"") else secret


def _assignments(text: str, data: bytes, names: Iterator[Match[bytes]], only_keys: bool) -> Iterator[Optional[Secret]]:
    done = 0
    for match in names:
        if match.start() < done:
            continue
        header = _REST_OF_HEADER.match(text, match.end()) if match.group() == b"kie" else None
        if header:
            done = header.end()
            yield from (_token(cookie, "cookie") for cookie in _COOKIE.finditer(text, header.start(), done))
        else:
            secret = _named(text, data, match.end(), only_keys)
            done = secret.end if secret else done
            yield secret


def _token(match: Match[str], kind: str) -> Optional[Secret]:
    value = match.group(1)
    return Secret(match.start(1), match.end(1), kind, value) if is_plausible(value, False, True) else None


def _urls(text: str) -> Iterator[Optional[Secret]]:
    for match in _URL_USER.finditer(text):
        user, password = match.group(1), match.group(2)
        if password and password != "x-oauth-basic":
            if password != user and not is_stand_in(unquote(password)):
                yield Secret(match.start(2), match.end(2), "url_password", password)
        elif len(user) >= 20:
            yield _token(match, "url_password")
    for match in _URL_RAW_PASSWORD.finditer(text):
        if (
            is_generated(match.group(1))
            and not is_stand_in(match.group(1))
            and not _PAST_THE_HOST.search(match.group(1))
        ):
            yield Secret(match.start(1), match.end(1), "url_password", match.group(1))


def _options(text: str, data: bytes) -> Iterator[Optional[Secret]]:
    for match in _OPTION.finditer(data):
        at = match.start()
        line = text[max(0, at - 300) : at].replace("\\\n", " ").rpartition("\n")[2]
        echoed = _ECHOED_TO_SUDO.search(text, max(0, at - 300), at) if match.group() == b"-s" else None
        if echoed:
            yield _value_at(text[: echoed.end(1)], echoed.start(1), echoed.start(), "password", "literal")
        for program, option in _OPTION_VALUES:
            found = option.match(text, at) if program in line else None
            if found:
                yield _value_at(text, found.end(), found.start(found.lastindex or 0), "password", "literal")


def in_context(text: str, data: bytes) -> List[Secret]:
    """`data` is the text in lower case, with one byte for each character."""
    names = [(gate, first.start()) for gate, first in zip(_GATES, [gate.search(data) for gate in _GATES]) if first]
    has_address = "@" in text and "://" in text
    has_option, has_phrase = _OPTION.search(data), _PHRASE.search(data)
    found: List[Optional[Secret]] = []
    if "&" in text:  # one character is found much faster than a word
        found += (_token(match, "secret") for match in _SIGNED_URL.finditer(text))
    is_escaped = bool(names or has_address or has_option or has_phrase) and is_json(text)
    for gate, start in names:
        found += _assignments(text, data, gate.finditer(data, start), is_escaped)
    if is_escaped:
        found += in_strings(text, lambda string: in_context(string, string.encode("ascii", "replace").lower()))
    else:
        found += _urls(text) if has_address else ()
        found += _options(text, data) if has_option else ()
        for match in _PHRASE.finditer(data) if has_phrase else ():
            kind = "password" if match.group() == b"by " else "authorization"
            found.append(_value_at(text, match.end(), match.start(), kind, "code"))
    return [secret for secret in found if secret and secret.kind]
