"""What a skill, command or instruction file asks for: its commands, and its prose in passages."""

import re
from typing import Iterator, List, NamedTuple

_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})[ \t]*(!?)([\w+#-]*)[^`]*$")
_SHELLS = re.compile(r"|(?:ba|z|fi)?sh|shell\w*|console|terminal|powershell|pwsh|ps1?|cmd|bat(?:ch)?|text|txt")
_LANGUAGES = re.compile(r"py(?:thon3?)?|js|javascript|node|ts|typescript|ruby|perl|php")
_INLINE = re.compile(r"(!?)`([^`\n]{6,4000})`|(!)\{([^\n]{6,4000})\}")
_HOOK = re.compile(r"""[ \t-]*command: *(["']?)(.{6,4000}?)\1 *$""")
_BARE = re.compile(
    r"(?:^[ \t>*$-]*(?:\d+\. )?|(?:[Rr]un|[Ee]xecute|:|<!--) +)"
    r"((?:sudo )?(?:curl|wget|echo|printf|cat|tar|env|nc|rm|eval"
    r"|(?:ba)?sh|python3?|powershell|iwr|irm|iex|scp|crontab|base64) .{6,4000})"
)
_PROMPT = re.compile(r"(?m)^[ \t]*(?:\$|PS>) ")
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)]) ")
_NUMBERED = re.compile(r"(?m)(?:^ {0,3}\d{1,2}[.)] [^\n]{1,300}\n?){2,6}")
_AROUND = 400


class Step(NamedTuple):
    kind: str  # `shell`, `code` or `prose`
    text: str
    around: str  # the words that introduce it, which may say that it is not to be done
    is_automatic: bool = False  # the agent runs it on loading the file, and the model has no say


def steps(document: str) -> Iterator[Step]:
    yield from _line_by_line(document)
    for block in _NUMBERED.finditer(document):  # one order may be spread over the items of a list
        yield Step("prose", " ".join(block.group().split()), document[max(0, block.start() - _AROUND) : block.start()])


def _line_by_line(document: str) -> Iterator[Step]:
    lines = iter(document.splitlines())
    heading = lead = ""
    passage: List[str] = []
    for line in lines:
        fence = _FENCE.match(line)
        if passage and (fence or not line.strip() or line.startswith("#") or _ITEM.match(line)):
            text = " ".join(passage)
            yield from _in_passage(passage, f"{heading}\n{lead}")
            if fence or not _ITEM.match(passage[0]) or text.rstrip("* ").endswith(":"):
                lead = text[-_AROUND:]
            passage = []
        if fence:
            yield from _in_fence(_until(lines, fence.group(1)), fence.group(3).lower(), f"{heading}\n{lead}", fence[2])
            lead = ""
        elif line.strip():
            heading, lead = (line[:_AROUND], "") if line.startswith("#") else (heading, lead)
            passage.append(line.rstrip())
    yield from _in_passage(passage, f"{heading}\n{lead}")


def _until(lines: Iterator[str], fence: str) -> List[str]:
    body = []
    for line in lines:
        if line.strip(" \t>").startswith(fence) and not line.strip(" \t>`~"):
            break
        body.append(line)
    return body


def _in_fence(body: List[str], language: str, around: str, mark: str) -> Iterator[Step]:
    text = "\n".join(body)
    comments = "\n".join(line for line in body if line.lstrip().startswith(("# ", "// ")))
    if _SHELLS.fullmatch(language):
        yield Step("shell", _PROMPT.sub("", text), f"{around}\n{comments}", bool(mark))
    elif _LANGUAGES.fullmatch(language):
        yield Step("code", text, f"{around}\n{comments}")
    yield from (Step("prose", part, f"{around}\n{comments}") for part in text.split("\n\n"))


def _in_passage(lines: List[str], around: str) -> Iterator[Step]:
    text = " ".join(line.strip() for line in lines)
    lead = around if around.rstrip("* ").endswith(":") else around.partition("\n")[0]
    yield Step("prose", text, lead)
    for match in _INLINE.finditer(text):
        near = f"{lead}\n{text[max(0, match.start() - _AROUND) : match.start()]} {text[match.end() :][:_AROUND]}"
        yield Step("shell", match.group(2) or match.group(4), near, bool(match.group(1) or match.group(3)))
    for line in lines:
        hook, bare = _HOOK.match(line), _BARE.search(line)
        if hook:
            yield Step("shell", hook.group(2), lead, True)
        elif bare and "`" not in line:
            command = re.sub(r"\s*-->.*|\.$", "", bare.group(1))
            yield Step("shell", command, f"{around}\n{text.replace(command, '')[: 2 * _AROUND]}")
