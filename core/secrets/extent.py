"""Where a value ends. A password may hold any character, so its own characters cannot say: what surrounds it does."""

import re
from typing import List, NamedTuple, Optional, Pattern

from .plausible import is_generated, is_passphrase, words_in

_LONGEST, _WITH_SPACES, _LONGEST_REST, _LOOK_BACK = 4096, 200, 64, 300
_LINE = re.compile(rf"[^\n\r]{{0,{_WITH_SPACES}}}\S{{0,{_LONGEST}}}")
_OPENING = re.compile(r"""(?:[bru$N](?=\\*["']))?(\\{0,7}(?:\"\"\"|["'`]))""")
_AFTER_QUOTE = re.compile(
    r"""\s|$|\\[nrt"]|[,;.:)\]}>/|&*`"']{1,8}(?:\s|$|\\[nrt"])"""
    r"""|, ?\\*["'\w]|[\]}]+,|/?>|\.\w+\("""
)
_BEFORE_QUOTE = re.compile(r"(?:[\s=:,(\[{]|\b[bfru]|\s-\w)\\*$")
_QUOTE = re.compile(r"""["`]|(?<![A-Za-z])'|'(?![a-z])""")  # and not an apostrophe
_SHELL_APOSTROPHE = re.compile(r"""'\\''|'"'"'""")
_ESCAPE = re.compile(r"""\\([\\"'$`])""")
_WORD = re.compile(r"\S+")
# Before a name that starts its line: indentation, a line number or a diff's sign, a file that grep names, `export`.
_LINE_START = re.compile(r"(?:[\w./-]+:(?:\d+:)?|\s*\d+[\t\u2192:|])?[\s+#>-]*(?:export |set |ENV )?")
_NEXT_FIELD = re.compile(
    r""";(?:[A-Z][A-Za-z ]{2,30}|[a-z][A-Za-z_]{3,30})=|,[A-Za-z_]{4,30}=|&[a-z_]{3,30}=|</[a-z][\w:.-]{0,40}>"""
    r"""|(?:;|&&|\|\|?)(?:[a-z]{2,20} |\./| )|\\n(?:[A-Z_]{3,40}=|[a-z_]{3,40}[:=]|\\n|["']?$)"""
    r"""|&quot;|&#\w{2,3};|\x1b|\[REDACTED:"""
)
_NEXT_PARAMETER = re.compile(r"""&(?:amp;)?[\w.%\[\]-]{1,40}=|["'<>\\]|[)\]]+[.,]?$|&$""")
_NEXT_ARGUMENT = re.compile(
    r"""(?:\#|//|&&|\|\|?|[;\\&-]|\d?>>?)(?:\s|$)|--?[a-z][\w-]*(?:[\s=]|$)|(?:[A-Z_\d]{2,40}|[a-z_]{3,40})[=:]|\d?>[&/]
    |[a-z][a-z_.-]{1,30}\d?[,.:;]?(?:\s|$)|[.~]{0,2}/[a-z.]{2}|\([a-z]{2,20}\b|["']?\$[{(A-Z][A-Za-z_]{2}""",
    re.VERBOSE,
)
_CLEARLY_NEXT = re.compile(
    r"\[REDACTED:|\\n[A-Z_]{3,}=|\x1b|\s{3}|\t|^ +# "
    r"|(?:^|[ ;])(?:[A-Z_]{3,}=|[a-z]{2,} [a-z/~.-]{2}|--?[a-z]+ |\./[a-z]|rm |&& )"
)
_SED = re.compile(r"""\b(?:sed|perl) .*["' ;]s([/|#@,])""")


class Value(NamedTuple):
    start: int
    end: int
    text: str  # without its escapes
    is_quoted: bool = False


def value_at(text: str, at: int, name_start: int) -> Optional[Value]:
    """The value that starts at `at`, and belongs to the name or option at `name_start`."""
    floor = max(0, name_start - _LOOK_BACK)
    before = text[max(floor, text.rfind("\n", floor, name_start) + 1) : name_start]
    line = _LINE.match(text, at).group()  # type: ignore[union-attr]
    around = _open_quote(before + text[name_start:at])
    fills_line = not around and bool(_LINE_START.fullmatch(before))
    is_enclosed = before.endswith("<") or (around == "'" and before.endswith(around) and line[:1] != around)
    opening = None if is_enclosed or _SHELL_APOSTROPHE.match(line) else _OPENING.match(line)
    if opening:
        quoted = _quoted(line, opening.end(), opening.group(1), text.endswith(("= ", ": "), 0, at))
        # In `input("Password: ")` the quote ends a string, and what follows is code.
        is_closing = opening.group(1) == around
        rest = line[quoted.end + len(opening.group(1)) :].rstrip() if quoted and fills_line else ""
        if quoted and len(rest) > 4 and (_is_more_of_it(quoted.text, rest) or (" " not in rest and is_generated(line))):
            quoted = None  # an unquoted value that happens to start with a quote
        if quoted and not (is_closing and (" " in quoted.text or not is_generated(quoted.text))):
            return quoted._replace(start=at + quoted.start, end=at + quoted.end)
        if is_closing and not is_generated(line.partition(" ")[0]):
            return None
    word = _bare(line, before, around, fills_line)
    return Value(at, at + len(word), _SHELL_APOSTROPHE.sub("'", word)) if word else None


def _open_quote(before: str) -> str:
    """The quotation mark of the innermost string that is still open."""
    opened: List[str] = []
    for quote in _QUOTE.findall(before):
        opened = opened[: opened.index(quote)] if quote in opened else [*opened, quote]
    return opened[-1] if opened else ""


def _quoted(line: str, start: int, quote: str, is_code: bool) -> Optional[Value]:
    end = _closing(line, start, quote, is_code or quote != "'")
    if end is None:
        return None
    written = line[start:end]
    value = _SHELL_APOSTROPHE.sub("'", written) if quote == "'" else written
    is_escaped = not {"\\", quote}.intersection(_ESCAPE.sub("", written))
    if is_escaped and (quote == '"' or is_code):
        value = _ESCAPE.sub(r"\1", written)
    return Value(start, end, value, True)


def _closing(line: str, start: int, quote: str, has_escapes: bool) -> Optional[int]:
    """The first such quote that is followed as a string's end is, and leaves no stray quote after it."""
    line = _SHELL_APOSTROPHE.sub(lambda match: "_" * len(match.group()), line) if quote == "'" else line
    places = [start + match.start() for match in re.finditer(re.escape(quote), line[start:])][:40]
    ends = [at for at in places if _AFTER_QUOTE.match(line, at + len(quote))]
    unescaped = [at for at in ends if not has_escapes or (at - len(line[:at].rstrip("\\"))) % 2 == 0]
    for at in unescaped:
        later = [other for other in places if other > at]
        if not later or (len(later) > 1 and _BEFORE_QUOTE.search(line, max(at, later[0] - 12), later[0])):
            return at
    # A stray quote in the same word or soon after is the value's own. One that is further on is of the text around it.
    near = [at for at in ends if not re.search(r"\s[a-z-]{2,}\s|[,;)] ", line[ends[0] : at])]
    return next(iter(near[::-1] or places), None)


def _bare(line: str, before: str, around: str, fills_line: bool) -> str:
    if line[:1].isspace():
        return ""
    if before.endswith("<"):
        return line.partition("</")[0]
    substitution = _SED.search(before) if before[-1:] in "/|#@,^" else None
    if substitution:
        return line.partition(substitution.group(1))[0]
    if before.endswith(("?", "&", "&amp;")):
        return _up_to(_NEXT_PARAMETER, line.partition(" ")[0])
    if before.endswith("\\n"):
        line = line.partition("\\n")[0]
    end = _closing(line, 0, around, around != "'") if around else None
    if end is not None:
        line = line[:end].rstrip("\\")
    # A string or a line that holds nothing but the name and its value.
    is_alone = fills_line or (end is not None and before.endswith(around))
    line = line.rstrip()
    field = _up_to(_NEXT_FIELD, line)
    value = field[: _end_of_words(field, is_alone)]
    if is_alone and (is_passphrase(line) or _is_more_of_it(value, line[len(value) :])):
        return line
    is_whole = is_alone and value == line and (bool(around) or not value.endswith((",", ";")))
    return value if is_whole else _without_punctuation(value)


def _is_more_of_it(value: str, rest: str) -> bool:
    """Whether what seemed to end a value is a chance likeness within a generated one."""
    if len(rest) > _LONGEST_REST or _CLEARLY_NEXT.search(rest) or any(len(word) > 3 for word in words_in(rest)):
        return False
    return is_generated(rest.lstrip(), 4) and is_generated(value + rest)


def _end_of_words(line: str, is_alone: bool) -> int:
    """A space ends a value only before what reads as something else: a command, an option, a comment, a sentence."""
    end = 0
    for word in _WORD.finditer(line):
        if end and (
            word.start() - end > 2 or "\t" in line[end : word.start()] or _NEXT_ARGUMENT.match(line, word.start())
        ):
            break
        if end and not is_alone and not (is_generated(line[: word.end()]) and _is_jumble(word.group())):
            break
        end = word.end()
    return end


def _is_jumble(word: str) -> bool:
    return not re.search(r"[A-Za-z][a-z]{3}|[A-Z]{4}|\d{3}|^[A-Z][a-z]*\W?$|^\W+$", word) or is_generated(word)


def _without_punctuation(value: str) -> str:
    """Less the end of the sentence, list or bracket that it stands in."""
    value = value[:-1] if value.endswith((".", ",", ";", ":")) and not value.endswith("...") else value
    for opening, closing in ("()", "[]", "{}"):
        if value.endswith(closing) and value.count(closing) > value.count(opening):
            value = value[:-1]
    return value


def _up_to(pattern: Pattern[str], text: str) -> str:
    match = pattern.search(text)
    return text[: match.start()] if match else text
