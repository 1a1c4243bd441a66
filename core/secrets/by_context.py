"""Secrets that only their surroundings give away: assignments, options, headers and URLs."""

import functools
import re
from typing import Iterator, List, Match, Optional

from .by_shape import Secret, is_placeholder

# A gate finds a word such as `key` or `pass` before something like a value. It starts with a literal, for speed.
_THEN_VALUE = (
    rb"[\w.-]{0,30}(?![\w.-])"
    rb"(?=[\\\"'\]*`]{0,5}(?:[ \t]{0,24}[=:>]|, ?\\{0,3}[\"']| (?:is|to) |\s{1,24}value:|\\n {1,24}value:"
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
    r"""(?:\\{0,3}["'`])?[\]*]{0,2}(?:
        (?P<assigned>(?::\ ?[A-Za-z]{3,9}\ (?==))?[ \t]{0,24}(?:=>|:=|=(?!=)|:(?!:))\*{0,2}[ \t]{0,24}
            |>|(?:\\n|\s)\s{0,24}value:\ )
        |(?<=["']),\ ?(?=\\{0,3}["'])|\ (?:is|to):?\ |[ \t]{1,4})""",
    re.VERBOSE,
)
_SCHEME = re.compile(r"""(?:\\{0,3}["'])?(?:Bearer|Basic|Token|Bot|ApiKey|Key|Negotiate|NTLM) {1,4}""", re.IGNORECASE)
_VALUE = re.compile(
    r"""[bru]?(?P<quote>\\{0,3}["'`])(?P<quoted>(?:[^\s"'`\\]|\\{1,2}[^\s"'`\\nrt]|\ (?=\w)){4,4096})(?P=quote)
    |(?:\\{0,3}["'])?(?P<bare>[^\s"'`\\,;<>(){}\[\]|&]{4,4096}(?:&(?![\w.%-]{1,40}=|&)[^\s"'`\\,;<>(){}&]{1,80})?)""",
    re.VERBOSE,
)
_SHORT_VALUE, _SHORTEST_CUT = 100, 32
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
    r"|method|mode|class|helper|provider|command|cmd|stdin|address|chars|input|manager|mgr|algorithm|encoder)$"
    r"|\b(?:used|required|needed|changed|allowed|enabled|reset|mgr|attributes)\b"
    r"|\b(?:public|pub|publishable|page|next|continuation|cursor|sync|cancel|cancellation|eos|bos|pad|hashed|no|gpg"
    r"|cache|idempotency|partition|primary|sort|foreign|host|lock|object|row|site)\b"
)
_REFERENCE = re.compile(
    r"^(?:\$[A-Za-z_{(]|\$\d$|[<{\[(=]|%[\w(]{1,60}[%)]|%s|~?\.{0,2}/[a-z.]{2,20}/|[A-Za-z]:\\|--?[a-z]|env:|os\.|!Ref)"
    r"|^(?:[\d.]{1,80}\.|-)\d{1,12}$|^AWS4-|\w>|\$\{|\$\(|\{\{|\{\w{0,40}\}|<\w|://|^arn:|\.(?:txt|json|pem|key|ya?ml|py|js|ts|env|html?|md)$"
    r"|\[REDACTED:"
)
_CODE = re.compile(
    r"![a-z]{2,20}[A-Z][A-Za-z]{2,40}|[*&!@:_]{0,2}(?:[A-Za-z]{1,40}(?:\d{1,3}[a-z]{0,12})?(?:\??\._{0,2}|::|->|_{1,2})){1,12}"
    r"[A-Za-z]{1,40}\d{0,3}[!?:]?"
)
_STOCK_WORDS = re.compile(
    r"(?i)(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|api|my|the|new|old|some|test(?:ing)?|fake|mock|dev|user(?:name)?"
    r"|db|admin|root|postgres|mysql|guest|default|foo|bar|baz|none|null|true|false|string|required|optional|hidden|todo"
    r"|undefined|value|wrong|invalid|correct|confirm|current|reset|access|auth|secure|strong|not|set|a|123(?:456?)?|[\W_])"
)
_ABOUT_ITSELF = re.compile(r"(?i)passw|token|credential|api.?key")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")
_LETTER_AND_DIGIT = re.compile(r"[A-Za-z]\d|\d[A-Za-z]")
_NOT_A_WORD = re.compile(r"[\d!@#$%^&*+?~]")

_URL_USER = re.compile(r"://([^\s/:@\"'\\]{0,200})(?::([^\s/\"'\\]{1,400}))?@(?=[\w\[])")
_OPTION = re.compile(rb"-(?:(?<= -)(?:[upaw]|-user )|(?<=to-)securestring |(?<=sudo -)s)")
_OPTION_VALUES = (
    ("curl ", re.compile(r"""(?:-u ?|--user )(?:\\?["'])?[^\s:"']{0,80}:""")),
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
_ECHOED_TO_SUDO = re.compile(r"echo (\S{1,200}) ?\| ?sudo $")
_SIGNED_URL = re.compile(r"&(?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{40,600})")
_PHRASE = re.compile(rb"""b(?:earer (?=[\w.~+/=-]{12})|y (?<=identified by )(?=\\?["']))""")


def _looks_random(value: str) -> bool:
    if len(value) < 12 or " " in value:
        return False
    return len(_LETTER_AND_DIGIT.findall(value)) >= 2 or len(_CASE_CHANGE.findall(value)) * 5 > len(value) >= 20


def _is_plausible(value: str, is_password: bool, is_literal: bool) -> bool:
    """Could this be a real value? `is_literal` says that where it stands it cannot be a name or an expression."""
    if (
        len(value) < (6 if is_password else 12)
        or _REFERENCE.search(value)
        or is_placeholder(value)
        or not _STOCK_WORDS.sub("", value)
    ):
        return False
    if not is_literal and _CODE.fullmatch(value):
        return False
    if _looks_random(value):
        return True
    if not is_password:
        return len(value) >= 16 and " " not in value and sum(map(str.isdigit, value)) >= 3
    if " " in value:
        return is_literal and value.islower() and value.count(" ") >= 3 and not _ABOUT_ITSELF.search(value)
    if _NOT_A_WORD.search(value):
        return is_literal or not (value.isdigit() or _ABOUT_ITSELF.match(value))
    return is_literal and len(value) >= 8 and not _ABOUT_ITSELF.search(value) and not value.isupper()


def _value_at(text: str, at: int, kind: str, is_literal: bool, is_prose: bool = False) -> Optional[Secret]:
    match = _VALUE.match(text, at)
    if not match:
        return None
    group = "quoted" if match.group("quoted") else "bare"
    value, start = match.group(group), match.start(group)
    if group == "bare":
        if text[match.end() : match.end() + 1] in ("(", "[", "{"):
            return _refused(match)
        if value.endswith("...") and len(value) < _SHORTEST_CUT:
            return None  # the start of a value, as documentation shows one
        value = value.rstrip(".:") if not is_literal else value
    is_mere_word = is_prose and not (_NOT_A_WORD.search(value) and any(map(str.isalpha, value)))
    if is_mere_word or not _is_plausible(value, kind.endswith("password"), is_literal or group == "quoted"):
        return _refused(match)
    return Secret(start, start + len(value), kind, value)


def _refused(value: Match[str]) -> Optional[Secret]:
    """A long value that is no secret is returned with no kind, so that it is not read again for each name in it."""
    return Secret(value.start(), value.end(), "", "") if len(value.group()) > _SHORT_VALUE else None


@functools.lru_cache(maxsize=1024)
def _kind_of(name: str) -> str:
    words = " ".join(_WORDS.findall(name.rpartition(".")[2] if name.count(".") > 2 else name)).lower()
    if _DESCRIBES_A_SECRET.search(words) or name in ("PWD", "OLDPWD", "pass", "PASS"):
        return ""
    if _PASSWORD_NAME.search(words):
        return "password"
    if "secret access key" in words or "aws secret" in words:
        return "aws_secret_key"
    if words.endswith("authorization"):
        return "authorization"
    return "secret" if _SECRET_NAME.search(words) or name.endswith(("_KEY", "_PAT")) or name in ("?key", "&key") else ""


def _named(text: str, data: bytes, end: int) -> Optional[Secret]:
    """The secret that is given to the name which ends at `end`."""
    separator = _SEPARATOR.match(text, end)
    before = _NAME_BEFORE.match(data[max(0, end - 60) : end][::-1])
    if not separator or not before:
        return None
    start = end - before.end()
    lead = text[start - 1 : start]
    name = text[start + 1 if lead == "\\" else start : end]
    kind = _kind_of(lead + name if name == "key" else name)
    if not kind:
        return None
    scheme = _SCHEME.match(text, separator.end())
    if scheme:
        return _value_at(text, scheme.end(), "authorization", True)
    is_option = name.startswith("-")
    is_literal = is_option or (separator.group() == "=" and (name.isupper() or lead in ("?", "&", ";")))
    is_prose = not separator.group("assigned") and not is_option
    return _value_at(text, separator.end(), kind, is_literal, is_prose)


def _assignments(text: str, data: bytes, names: Iterator[Match[bytes]]) -> Iterator[Optional[Secret]]:
    done = 0
    for match in names:
        if match.start() < done:
            continue
        header = _REST_OF_HEADER.match(text, match.end()) if match.group() == b"kie" else None
        if header:
            done = header.end()
            for cookie in _COOKIE.finditer(text, header.start(), done):
                yield _value_at(text, cookie.start(1), "cookie", True)
        else:
            secret = _named(text, data, match.end())
            done = secret.end if secret else done
            yield secret


def _urls(text: str) -> Iterator[Secret]:
    for match in _URL_USER.finditer(text):
        user, password = match.group(1), match.group(2)
        if password and password != "x-oauth-basic":
            is_stock = password == user or not _STOCK_WORDS.sub("", password)
            if not (is_stock or _REFERENCE.search(password) or is_placeholder(password)):
                yield Secret(match.start(2), match.end(2), "url_password", password)
        elif len(user) >= 20 and _is_plausible(user, False, True):
            yield Secret(match.start(1), match.end(1), "url_password", user)


def _options(text: str, data: bytes) -> Iterator[Optional[Secret]]:
    for match in _OPTION.finditer(data):
        at = match.start()
        line = text[max(0, at - 300) : at].replace("\\\n", " ").rpartition("\n")[2]
        echoed = _ECHOED_TO_SUDO.search(text, max(0, at - 300), at) if match.group() == b"-s" else None
        if echoed:
            yield _value_at(text, echoed.start(1), "password", True)
        for program, option in _OPTION_VALUES:
            found = option.match(text, at) if program in line else None
            if found:
                yield _value_at(text, found.end(), "password", True)


def in_context(text: str, data: bytes) -> List[Secret]:
    """`data` is the text in lower case, with one byte for each character."""
    found: List[Optional[Secret]] = []
    if "@" in text and "://" in text:
        found += _urls(text)
    if "&" in text:  # one character is found much faster than a word
        found += (_value_at(text, match.start(1), "secret", True) for match in _SIGNED_URL.finditer(text))
    for gate in _GATES:
        first = gate.search(data)
        if first:
            found += _assignments(text, data, gate.finditer(data, first.start()))
    if _OPTION.search(data):
        found += _options(text, data)
    for match in _PHRASE.finditer(data):
        found.append(_value_at(text, match.end(), "password" if match.group() == b"by " else "authorization", False))
    return [secret for secret in found if secret and secret.kind]
