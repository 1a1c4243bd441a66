"""Whether a value that stands under a telling name could be a real one."""

import re
from typing import List

from .by_shape import is_placeholder

_SMALL_WORD = r"(?:Id|To|By|Or|Is|In|On|Of|At|As|No|Up)(?![a-z])"
_WORD = re.compile(_SMALL_WORD + r"|[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_FOLLOWERS = (  # each letter, and those that often come after it in English and in code
    "a:bcdgiklmnprstuvwxy b:aeijlouy c:aehiklortu d:adeiorsu e:acdeflmnpqrstvwxy f:aefiloru g:aehilrs h:aeiot "
    "i:abcdefglmnoprstvxz j:aeosu k:eis l:adefilostuy m:abeimopuy n:acdefgikostuvy o:abcdfgklmnoprstuvw p:aehiloprstuy "
    "q:lu r:acdegikmnorstuvy s:acehikopqstuwy t:aehiloprstuy u:abcdegilmnprst v:aeio w:adehino x:ept y:ps z:e"
)
_COMMON_PAIRS = frozenset(entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:])
_COMMON_PAIRS |= {letter * 2 for letter in "cdeflmnoprst"}
# The whole value stands for another, or is of some other kind.
_STANDS_FOR = re.compile(
    r"""\$(?:[A-Z_\d]+|[a-z_\d]+|\{\w+(?:[:#%/\[-].*)?\}|env:\w+)|%\w+%
    |[\#$]?\{+\ ?[\w. |-]*\}+|(?:<|&lt;)[\w -]*(?:>|&gt;?)|\$\([a-z]+(?:\ .*)?\)?
    |(?:%(?:\(\w+\))?[sdr]|\\[nrt]|\{\w*\}|\$\{?[A-Z_]+\}?|\\x\w\w|\\u\w{4}|\W)+
    |\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?
    |(?:[\d.]{1,80}\.|-|0x)\d{1,12}|[a-z][\w.+-]*@(?:[\d.]{7,15}|[a-z][a-z.-]*\.[a-z]{2,6})
    |(?:ssh-(?:rsa|ed25519|dss)|ecdsa-sha2-\w+)\ .*|AAAA[BCE][23]\S+
    |(?:pk_(?:live|test)|sb_publishable|phc)_\w+|age1\w{58}
    |--[a-z][a-z-]+(?:[\ =].*)?
    |-----BEGIN.*|.*\[.*(?:a-z|A-Z|0-9|\\x\w\w-).*|AWS4-.*|arn:.*|[a-z][a-z\d+]{1,20}://.*|.*\[REDACTED:.*""",
    re.VERBOSE,
)
# It has a part that a generated value may have by chance, and any other has because it is code, a path or a template.
_REFERENCE = re.compile(
    r"^(?:\$[A-Za-z_{(]|[<{\[(=`]|%[\w(]{1,60}[%)]|~?\.{0,2}/[\w.-]{2,20}/|[A-Za-z]:\\|--?[a-z]|env:|os\.|!Ref|\\)"
    r"|\w>|\$\{|\$\(|\{\{|\{[\w.]{0,40}\}|<\w|://|%s|\.(?:txt|json|pem|key|ya?ml|py|[jt]sx?|env|html?|md|[ch])(?::\d+)*$"
)
_CALL = re.compile(r"""[a-z_][a-z_\d]+(?:(?:\.|::|->)\w+)*[(\[][\w\s.,:'"=()\[\]-]*(?<=[()\]])""")
_EXPRESSION = re.compile(r"""[(\[{<`"']|->|::|[a-z]\.[a-z_]{2}|[a-z]\|[a-z]| [=|?+*/-]{1,3} |, """)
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
_FILLER = re.compile(r"\b(?:the|an?|is|to|of|for|if|or|and|not|in|be|with|your|must|no|from|that|this|as|by|on|use)\b")
_SENTENCE = re.compile(
    r"(?:^| )(?:[A-Za-z][a-z]{3,}|the|and?|i[sn]|to|o[fr]|for|use)(?: |$)| (?:=|->) "
    r"|, [A-Z][a-z]{2}|^[A-Za-z][a-z]+ [A-Za-z][a-z]+$"
)
_ODD_CASE = re.compile(
    rf"[a-z](?!{_SMALL_WORD})[A-Z](?![a-z]{{2}}|[A-Z])"
    r"|(?<![A-Za-z])[a-z][A-Z]{2}|(?<![A-Z])[A-Z]{2}[a-z](?![a-z])|[a-z][A-Z]{2,}[a-z](?![a-z])"
)
_PLAIN_WORDS = re.compile(r"[a-z]{2,20}(?: [a-z]{2,20}){3,11}")
_WORDS_AND_NUMBER = re.compile(r"(?=.*\d)[A-Z][a-z]+\d*[!?]?(?: [A-Za-z\d!@#$%&*?]+){1,5}")
_LABEL = re.compile(  # "password" in other languages, as a file of translations has it
    r"(?i)contrase|senha|kennwort|wachtwoord|l.senord|adgangskode|salasana|passord|parola|has\u0142o|heslo|jelsz|lozinka"
)


def words_in(value: str) -> List[str]:
    """The runs of letters that read as words: most of their pairs of letters are common ones."""

    def is_word(run: str) -> bool:
        return sum(run[at : at + 2] in _COMMON_PAIRS for at in range(len(run) - 1)) * 3 >= (len(run) - 1) * 2

    return [run for run in _WORD.findall(value[:200]) if is_word(run.lower())]


def is_generated(value: str, shortest: int = 8) -> bool:
    """Whether it mixes kinds of characters and is mostly not words, unlike code, a path or a label."""
    if len(value) < shortest or value.count(" ") * 4 > len(value) or max(value) > "~":
        return False
    is_one_case = value in (value.lower(), value.upper())
    if is_one_case and len(set(value)) * 4 < min(len(value), 24) * 3:
        return False
    if value.isdigit() or (" " in value and _SENTENCE.search(value)):
        return False
    # Code and names change case only where a word starts.
    most_in_words = 0.35 if is_one_case else 0.9 if _ODD_CASE.search(value) else 0.5
    return sum(map(len, words_in(value))) < most_in_words * sum(map(str.isalnum, value[:200]))


def is_passphrase(value: str) -> bool:
    """Several words that make no sentence."""
    is_phrase = _PLAIN_WORDS.fullmatch(value) or _WORDS_AND_NUMBER.fullmatch(value)
    return bool(is_phrase) and not _FILLER.search(value) and not _ABOUT_ITSELF.search(value)


def is_stock(value: str) -> bool:
    return not _STOCK_WORDS.sub("", value)


def is_stand_in(value: str) -> bool:
    """A variable, a template, a path, a date, a public key or a placeholder."""
    if _STANDS_FOR.fullmatch(value) or is_stock(value):
        return True
    return is_placeholder(value) or (
        bool(_REFERENCE.search(value)) and not is_generated(value) and not _is_tangled(value)
    )


def _is_tangled(value: str) -> bool:
    """Code, paths and templates close the brackets that they open."""
    is_unbalanced = any(value.count(opening) != value.count(closing) for opening, closing in ("()", "[]", "{}", "<>"))
    return (
        is_unbalanced
        and len(value) >= 12
        and sum(map(len, words_in(value))) < 0.6 * len(value)
        and value[0] not in "$%"
    )


def is_plausible(value: str, is_password: bool, is_literal: bool) -> bool:
    """`is_literal` says that where it stands it cannot be a name or an expression."""
    if len(value) < (6 if is_password else 12) or is_stand_in(value):
        return False
    if not is_literal and _CALL.fullmatch(value):
        return False
    if not is_literal and _CODE.fullmatch(value) and not (is_generated(value) and _CASE_CHANGE.search(value)):
        return False
    if is_generated(value) and (is_password or not value.isalpha() or _CASE_CHANGE.search(value)):
        return True
    has_many_signs = len(set(value) & set("!#%&*+/;?@\\^`|~")) >= 2
    if is_password and (is_literal or has_many_signs) and _is_tangled(value) and not _SENTENCE.search(value):
        return True
    if not is_literal and _EXPRESSION.search(value):
        return False
    if (_looks_random(value) and not _is_slug(value)) or _is_letter_salad(value):
        return True
    if not is_password:
        return len(value) >= 16 and " " not in value and sum(map(str.isdigit, value)) >= 3 and not _is_slug(value)
    if " " in value:
        return is_passphrase(value)
    if _NOT_A_WORD.search(value):
        return is_literal or not (value.isdigit() or _ABOUT_ITSELF.match(value))
    is_label = _ABOUT_ITSELF.search(value) or _LABEL.match(value) or value.isupper() or max(value) > "~"
    return is_literal and len(value) >= 8 and not is_label


def _looks_random(value: str) -> bool:
    if len(value) < 12 or " " in value:
        return False
    return len(_LETTER_AND_DIGIT.findall(value)) >= 2 or len(_CASE_CHANGE.findall(value)) * 5 > len(value) >= 20


def _is_letter_salad(value: str) -> bool:
    """A key may have no digit, and runs that happen to read as words."""
    is_mixed = len(value) >= 16 and re.fullmatch(r"[\w+/=-]+", value) and _CASE_CHANGE.search(value)
    return bool(is_mixed) and sum(map(len, words_in(value))) < 0.7 * len(value)


def _is_slug(value: str) -> bool:
    """Words and small numbers joined by hyphens or slashes, as a branch, a package or a file is named."""
    return bool(re.fullmatch(r"(?:(?:[a-z]{1,20}\d?|\d{1,3})[-_/.]){3,20}[a-z]{0,20}\d{0,3}", value))
