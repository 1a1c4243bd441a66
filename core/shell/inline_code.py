"""What a small program in Python, JavaScript, Perl, Ruby or PHP does with the strings that it spells out."""

import re
from typing import List, Match, Tuple

from .wrappers import Inner

_STRING_OR_COMMENT = re.compile(
    r'''"""[\s\S]{0,200000}?(?:"""|\Z)|\'\'\'[\s\S]{0,200000}?(?:\'\'\'|\Z)|`[^`]{0,200000}`?'''
    r"""|"(?:[^"\\\n]|\\[\s\S]){0,20000}"?|'(?:[^'\\\n]|\\[\s\S]){0,20000}'?|(?:^|(?<=\s))(?:#|//)[^\n]{0,20000}"""
)
_WRAPPED = r"\((?:[\w.]{0,30}(?:expanduser|expandvars|expand_path|resolve|Path|join)\()?[rfb]?$"
_FROM_HOME = re.compile(
    r"""(?:(?:pathlib\.)?Path\.home\(\)|(?:os|require\(.(?:node:)?os.\))\.homedir\(\)|Dir\.home|process\.env\.HOME"""
    r"""|(?:os\.environ|ENV)\[.HOME.\]|os\.getenv\(.HOME.\))"""
    r"""( ?\+ ?{0}|(?:, ?{0}){{1,8}}|(?: ?/ ?{0}){{1,8}})""".format(r"""['"][\w./ -]{1,80}['"]""")
)
_PATH_METHOD = re.compile(r"\){1,2}(?:\.expanduser\(\))?\.(read|write)_(?:text|bytes)\(")
_RUNS = re.compile(
    r"(?:(?:\bsystem|popen|Popen|execSync|\bexec|shell_exec|getoutput|subprocess\.\w{1,12})\(\s{0,20}(\[)?"
    r"|do shell script )[rf]?$"
)
_LEADS_TO_A_CALL = re.compile(r"(?:\(\s*\[?|script )[rfb]?$")
_QUERIES = re.compile(r"\.(?:execute(?:script)?|query|\$executeRaw\w{0,6})\(\s{0,20}(?:text\()?[rf]?$")
_NAMED_PATH = re.compile(
    r"""\b(\w{1,30}) ?= ?(?:[\w.]{0,30}(?:expanduser|Path|join|resolve)\(){0,2}(['"][~/.][\w./ -]{1,120}['"])"""
    r"""\){0,2}(?:\.expanduser\(\))?(?=[;\n])"""
)
_PATH_START = re.compile(r"""['"][~/.]""")
_REMOVES = re.compile(r"\.(?:replace|pop|sub|filter|remove)\(|\bdel(?:ete)? |\bnot in\b")
_MOST_NAMES, _CONTEXT = 8, 4000
_DELETES = re.compile(r"(?:rmtree|rmSync|rm_rf|rimraf|rmdirSync)" + _WRAPPED)
_OPENS = re.compile(
    r"(?:\bopen|readFileSync|readFile|File\.read|file_get_contents|(?:write|append)FileSync)" + _WRAPPED
)
_FOR_WRITING = re.compile(r"""\)?, ?(?:mode=)?['"][wa]""")
_HOME_TREE = re.compile(
    r"(?:rmtree|rmSync|rm_rf)\((?:str\()?[\w.\"()\[${]{0,30}(?:home(?:dir)?\(\)|HOME[\"\]})]{0,3}) ?[,)]"
)
_LIST_ITEM = re.compile(r"""['"]([^'"]{0,400})['"]""")


def calls_in(code: str) -> Tuple[str, List[Inner]]:
    """The code with its prose blanked out, and the shell commands that stand for what it runs, reads and deletes.

    A string with a space in it is prose. One without may be a URL, a path or a module, which rules need to see.
    """
    skeleton: List[str] = []
    calls: List[Inner] = []
    done = 0
    code = _with_paths_in_place(_FROM_HOME.sub(_home_path, code) if "home" in code.lower() else code)
    for match in _STRING_OR_COMMENT.finditer(code):
        before, literal = code[max(0, match.start() - 100) : match.start()], match.group()
        is_string = literal[0] in "'\"`"
        is_word = is_string and len(literal) < 200 and len(literal.split()) == 1 and "(" not in literal
        blank = '""' if is_string else ""
        skeleton += [code[done : match.start()], literal if is_word else blank]
        done = match.end()
        if is_string:
            calls += _calls(before, literal.strip(literal[0]), code[done : done + 1000])
    bare = "".join(skeleton) + code[done:]
    # What it writes is somewhere in its source, unless that may be what it takes out.
    source = "" if _REMOVES.search(code) else code[:_CONTEXT]
    calls = [call._replace(stdin=_input_of(call, code, source)) for call in calls]
    if _HOME_TREE.search(bare.replace("'", '"')):
        calls.append(Inner(["rm", "-r", "~"]))
    return bare, calls


def _input_of(call: Inner, code: str, source: str) -> str:
    """A statement is given the program too, which says what database it is for."""
    return {"tee": source, "sql": code[:_CONTEXT]}.get(call.words[0], "") if call.words else ""


def _with_paths_in_place(code: str) -> str:
    """Put a path that was given a name where that name is opened, read, written or deleted."""
    for name, path in _NAMED_PATH.findall(code)[:_MOST_NAMES] if _PATH_START.search(code) else ():
        if len(re.findall(rf"\b{name} ?=(?!=)", code)) == 1:
            code = re.sub(rf"(open|rmtree|Sync)\({name}(?=[,)])", rf"\g<1>({path}", code)
            code = re.sub(rf"(?<![\w.]){name}(?=\.(?:read|write)_(?:text|bytes)\()", f"({path})", code)
    return code


def _calls(before: str, text: str, after: str) -> List[Inner]:
    if not _LEADS_TO_A_CALL.search(before[-30:]):  # most strings are no argument, and the patterns below are slow
        return []
    runs = _RUNS.search(before)
    if runs:
        return [Inner([text, *_LIST_ITEM.findall(after.partition("]")[0])]) if runs.group(1) else Inner(text=text)]
    if _QUERIES.search(before):
        return [Inner(["sql", text])]
    if before.endswith("urlretrieve("):
        return [Inner(["curl", text, "-o", *_LIST_ITEM.findall(after.partition(")")[0])[:1]])]
    method = _PATH_METHOD.match(after)
    if method and before.endswith("("):
        return [_file_use(text, method.group(1) == "write")]
    found = _DELETES.search(before) or _OPENS.search(before)
    if not found or after.lstrip()[:1] in ("+", "/") or (after[:1] == "," and "join(" in found.group()):
        return []  # only part of a path
    if found.re is _DELETES:
        return [Inner(["rm", "-r", "--", text])]
    return [_file_use(text, bool(_FOR_WRITING.match(after)) or found.group().startswith(("write", "append")))]


def _file_use(path: str, is_write: bool) -> Inner:
    return Inner(["tee", "-a", "--", path] if is_write else ["cat", "--", path])


def _home_path(joined: Match[str]) -> str:
    """One string for a path that is built from the home directory and some names."""
    quote = joined.group()[-1]
    return quote + "/".join(["~", *(name.strip("/") for name in _LIST_ITEM.findall(joined.group(1)))]) + quote
