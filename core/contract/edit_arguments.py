"""The edits in a call's arguments. Agents have copied each other's file tools, so a few spellings serve most."""

import re
from typing import Any, Dict, Iterator, List, Optional, Sequence

from ..formats.strict_json import maybe_json
from .edits import Describe, Edit

_OLD_AND_NEW = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("old_str", "new_str"),
    ("oldStr", "newStr"),
    ("old_text", "new_text"),
    ("oldText", "newText"),
)
_EVERY = ("replace_all", "replaceAll", "allow_multiple", "change_all")
_LISTS = ("edits", "replacements")
_PATHS = ("file_path", "filePath", "filepath", "path", "absolute_path", "target_file")
_CONTENTS = ("content", "contents", "file_text", "file_content", "fileText", "text")
_REMARKS = ("description", "display_description", "explanation", "summary", "security_risk", "line_count")
_DIRECTORIES = ("workdir", "cwd", "Cwd", "dir_path", "directory", "working_dir", "working_directory", "cd")
_WRITES_WHOLE = re.compile(r"(?:fs)?_?(?:write|create|save|overwrite)(?:[_-]?(?:to_|new_)?file)?", re.IGNORECASE)
_SECTION = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?$\n?(?:\*\*\* Move to: (.+?)\r?$\n?)?", re.MULTILINE)
_END = re.compile(r"^\*\*\* End Patch", re.MULTILINE)
_BLOCK_MARK = re.compile(r"^(?:[<-]{3,9} SEARCH>?|(={5,9})|[>+]{3,9} REPLACE)[ \r]*$\n?", re.MULTILINE)
_LINE_HINTS = re.compile(r"\A(?::(?:start|end)_line: ?\d+\n){1,2}(?:-{7}\n)?")


def usual_edits(name: str, action: str, arguments: Any) -> List[Edit]:
    """What a tool that declares nothing does, where its arguments leave no doubt."""
    given = arguments if isinstance(arguments, dict) else {"input": arguments}
    if action == "shell":
        directory = _first(given, _DIRECTORIES)
        return [Edit(directory, "run")] if directory else []
    if action != "write":
        return []
    replaced = _replaced(given)
    if replaced:
        return replaced
    content = _first(given, _CONTENTS)
    if content is not None:
        return [Edit(operation="write", after=content)] if _replaces_all_of_it(name, given) else []
    envelopes = (text for text in given.values() if isinstance(text, str) and text.lstrip().startswith("*** Begin"))
    return patch_edits(next(envelopes, ""))


def writes(content: str) -> Describe:
    """For a tool that writes the whole file from the argument `content`."""
    return lambda arguments: [Edit(operation="write", after=arguments[content])]


def replaces(old: str, new: str, every: str = "", each: str = "") -> Describe:
    """For a tool that replaces text. Each names an argument: `every` a flag, and `each` a list of such objects."""

    def describe(arguments: Any) -> List[Edit]:
        steps = maybe_json(arguments[each]) if each else [arguments]
        return [Edit("", "modify", replacements=[(step[old], step[new], bool(step.get(every))) for step in steps])]

    return describe


def block_edits(blocks: str) -> List[Edit]:
    """The edit in a text of SEARCH, =======, REPLACE blocks. With a mark out of place, what changed is not known."""
    pieces = _BLOCK_MARK.split(blocks)[1:]  # for each mark: its text if it is the divider, then what follows it
    if not pieces or [bool(mark) for mark in pieces[::2]] != [False, True, False] * (len(pieces) // 6):
        return [Edit(operation="modify")]
    steps = [(_LINE_HINTS.sub("", old), new, False) for old, new in zip(pieces[1::6], pieces[3::6])]
    return [Edit("", "modify", replacements=steps)]


def patch_edits(envelope: str) -> List[Edit]:
    """The edits in an `*** Begin Patch` envelope."""
    return list(_sections(_SECTION.split(_END.split(envelope)[0])[1:]))


def _sections(pieces: List[str]) -> Iterator[Edit]:
    for start in range(0, len(pieces), 4):
        verb, path, moved_to, body = pieces[start : start + 4]
        if verb == "Update":
            yield Edit(path, "modify", patch=body, moved_to=moved_to or "")
        elif verb == "Delete":
            yield Edit(path, "delete")
        else:
            lines = body.rstrip("\r\n").split("\n") if body.strip() else []
            is_sound = all(line.startswith("+") for line in lines)
            yield Edit(path, "create", after="".join(line[1:] + "\n" for line in lines) if is_sound else None)


def _replaced(given: Dict[str, Any]) -> List[Edit]:
    steps = next((maybe_json(given[name]) for name in _LISTS if given.get(name)), [given])
    edits: Dict[str, List[Any]] = {}
    for step in steps if isinstance(steps, list) else ():
        old, new = next((pair for pair in _OLD_AND_NEW if isinstance(step.get(pair[0]), str)), ("", ""))
        if not isinstance(step.get(new), str):
            return []
        every = any(step.get(name) in (True, "true") for name in _EVERY) or step.get("expected_replacements", 1) != 1
        path = "" if step is given else _first(step, _PATHS) or ""
        edits.setdefault(path, []).append((step[old], step[new], every))
    return [Edit(path, "modify", replacements=replacements) for path, replacements in edits.items()]


def _replaces_all_of_it(name: str, given: Dict[str, Any]) -> bool:
    """Any argument that is not known may mean "append", or "at this line"."""
    verb = "command" if "command" in given else "mode"
    others = (key for key, value in given.items() if value not in (None, False, ""))
    is_known = all(key in (verb, *_PATHS, *_CONTENTS, *_REMARKS) for key in others)
    return is_known and bool(_WRITES_WHOLE.fullmatch(str(given.get(verb) or name)))


def _first(given: Dict[str, Any], names: Sequence[str]) -> Optional[str]:
    return next((given[name] for name in names if isinstance(given.get(name), str)), None)
