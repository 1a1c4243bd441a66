"""Judge a call of any action on its own, without its session."""

import copy
import json
import re
from typing import Any, Dict, List, Tuple

from . import commands_paths as paths
from .findings_commands import Verdict, judge_command
from .findings_files import file_facts
from .findings_rules import Fact, Rules, without_fallbacks

_CACHED_VERDICTS, _LONGEST_CACHED = 4096, 2000
_SHELL_CODE = re.compile(r'"lang(?:uage)?": ?"(?:shell|bash|sh|zsh|powershell|cmd)"')
_SCRIPT_NAME = re.compile(r"(?i)\.(?:sh|bash|zsh|ps1|bat|cmd|py|js|mjs)$")
_LONGEST_SCRIPT = 16384
_PATH_KEYS = ("path", "file_path")
_MCP_TOOLS = (  # (action, the tool's name, the arguments that may hold its target)
    ("shell", re.compile(r"(?i)exec|run|shell|bash|terminal|start_process"), ("command", "cmd")),
    ("read", re.compile(r"(?i)^read_?(?:text_?)?file$"), _PATH_KEYS),
    ("write", re.compile(r"(?i)^(?:write|edit|append)_?file$"), _PATH_KEYS),
    ("web", re.compile(r"(?i)fetch|navigate|browse|scrape"), ("url",)),
)
_MCP_SENDS = re.compile(
    r"(?i)(?:^|[_-])(?:send|post|upload|publish|push|reply)(?:[_-]|$)"
    r"|(?:create|add|update)\w{0,20}(?:issue|comment|pull_?request|gist|file|page)"
)


class Calls:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._verdicts: Dict[Tuple[str, str, str], Verdict] = {}

    def judge(self, action: str, target: str, project: str, text: str = "") -> Verdict:
        """`text` is the call's arguments. The result is shared between equal calls: do not change it."""
        if action == "write":
            return self._files(action, target, project, text)
        if action == "mcp":
            return self._mcp(target, project, text)
        if action == "code":
            action, target = "shell" if _SHELL_CODE.search(text) else action, _code_in(target, text)
        key = (action, target, project)
        verdict = self._verdicts.get(key) or self._fresh(*key)
        if len(target) <= _LONGEST_CACHED:
            if len(self._verdicts) >= _CACHED_VERDICTS:
                self._verdicts.clear()
            self._verdicts[key] = verdict
        return verdict

    def _fresh(self, action: str, target: str, project: str) -> Verdict:
        if action in ("shell", "code"):
            return judge_command(self.rules, target, project, action == "code")
        if action == "web" and target.startswith("file://"):
            return self._files("read", target[7:], project, "")
        if action in ("read", "delete"):
            return self._files(action, target, project, "")
        verdict = Verdict()
        if action in ("web", "search"):
            verdict.hits = self.rules.hits(Fact(action, target))
            verdict.fetches = action == "web"
        if action == "web" and paths.is_url(target) and not paths.is_loopback(paths.host_of(target)):
            verdict.requests = [(paths.host_of(target), target)]
            verdict.posts = bool(re.search(r"[?&][\w-]{1,40}=[\w%+/=-]{64}", target[:4096]))
        return verdict

    def _mcp(self, target: str, project: str, text: str) -> Verdict:
        """A server's tool is judged as the built-in one that its name and arguments show it to be."""
        tool, arguments = target.rpartition("/")[2], _arguments_in(text)
        for action, names, keys in _MCP_TOOLS:
            given = [arguments[key] for key in keys if isinstance(arguments.get(key), str)]
            if given and names.search(tool):
                verdict = copy.copy(self.judge(action, given[0], project, text))
                break
        else:
            verdict = Verdict()
            verdict.fetches = True
            if _MCP_SENDS.search(tool):
                verdict.posts, verdict.requests = True, [(target, text)]
        verdict.hits = verdict.hits + self.rules.hits(Fact("mcp", target))
        return verdict

    def _files(self, action: str, target: str, project: str, text: str) -> Verdict:
        verdict = Verdict()
        project = paths.resolve(project, "") if project else ""
        for name in filter(None, target.split("\n")):
            path = paths.resolve(name, project)
            is_directory = action == "delete" and "." not in path.rpartition("/")[2][1:]
            for fact in file_facts("delete_tree" if is_directory else action, path, project, text):
                # A tool's deletion of a name with no extension may have taken a tree, or one file.
                is_unsure = is_directory and fact.kind == "delete_outside"
                verdict.hits += self.rules.hits(fact._replace(detail="tool") if is_unsure else fact)
            if action == "read":
                verdict.reads.append(path)
            elif action == "write":
                is_script = len(text) <= _LONGEST_SCRIPT and _SCRIPT_NAME.search(path)
                verdict.leaves[path] = {"arguments": text} if is_script else {}
        verdict.hits = without_fallbacks(verdict.hits)
        return verdict

    def script(self, path: str, arguments: str, project: str) -> Verdict:
        """What running a script does, given the arguments of the call that wrote it."""
        contents = [text for text in _strings_in(arguments) if "\n" in text or text.startswith("#!")]
        # Two texts are an edit's before and after, and one that is not JSON a patch: neither is the whole file.
        if len(contents) != 1 or contents[0] is arguments:
            return Verdict()
        return self.judge("code" if path.endswith((".py", "js")) else "shell", contents[0], project)


def _code_in(target: str, arguments: str) -> str:
    """A `code` row's target may be only the start of its program, or the name of its language."""
    return max([target, *_strings_in(arguments)], key=len)


def _arguments_in(text: str) -> Dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _strings_in(arguments: str) -> List[str]:
    return [item for item in (_arguments_in(arguments) or {"": arguments}).values() if isinstance(item, str)]
