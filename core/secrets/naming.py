"""The variable, key or option that a secret is given to."""

import re

_NAME = r"(?:\\n|(?<![\w.\\-]))(-{0,2}[A-Za-z_][\w.-]{1,60})"
_QUOTE = r"""\\{0,7}["'`]"""
_SCHEME = r"(?:(?i:Bearer|Basic|Token|Bot) )?"
_GIVES = r"""(?:=>|:=|[=>]|:(?=[ \t\\"']))"""
_FORMS = (  # the first that fits; each ends where the value starts
    rf"{_NAME}(?:{_QUOTE})?,?(?:\s|\\n){{1,40}}(?:{_QUOTE})?[Vv]alue(?:{_QUOTE})? ?[:=] ?(?:{_QUOTE})?",
    rf"{_NAME}{_QUOTE},{_QUOTE}[Vv]alue{_QUOTE}:{_QUOTE}",
    rf"{_NAME}(?:{_QUOTE})?[ =:]{{1,3}}(?:{_QUOTE})?[a-z+]{{2,20}}://[^\s:/]{{0,80}}:",
    rf"(?<!//){_NAME}(?:{_QUOTE})?\]?(?:: \w{{3,9}})?[ \t]{{0,24}}{_GIVES}[ \t]{{0,24}}(?:{_QUOTE})?{_SCHEME}",
    rf" (--[a-z-]{{2,40}}) (?:{_QUOTE})?",
)
_PATTERNS = [re.compile(form + r"\Z") for form in _FORMS]
_OF_A_TOOL = ("command", "cmd", "content", "text", "input", "old_string", "new_string", "pattern", "query", "value")


def name_before(text: str, start: int) -> str:
    """Empty if the value at `start` stands bare."""
    for pattern in _PATTERNS:
        match = pattern.search(text, max(0, start - 160), start)
        if match:
            return "" if match.group(1) in _OF_A_TOOL else match.group(1)
    return ""
