"""Judge a call of any action on its own, without its session."""

import copy
import functools
import re
import shlex
from typing import Dict, List, Optional, Sequence, Tuple

from ..shell import paths
from . import call_arguments
from .file_facts import file_facts
from .judge_command import LONGEST_SCRIPT, Load, Verdict, judge_command
from .rules import Fact, Rules, without_fallbacks

_CACHED_VERDICTS, _LONGEST_CACHED = 4096, 2000
_SHELL_CODE = re.compile(r'"lang(?:uage)?": ?"(?:shell|bash|sh|zsh|powershell|cmd)"')
_SCRIPT_NAME = re.compile(r"(?i)\.(?:sh|bash|zsh|ps1|bat|cmd|py|[cm]?js|ts|rb|pl|php)$")
_CODE_NAME = (".py", "js", ".ts", ".rb", ".pl", ".php")
_CODE_SHEBANG = re.compile(r"#![^\n]{0,40}(?:python|node|perl|ruby|php)")
_FINDS_NAMES = re.compile(r"(?i)glob|^find|find_?(?:files?|path|by)|file_?search|^ls$|list|tree")
_BEFORE_WILDCARD = re.compile(r"(?=[/~]|[A-Za-z]:/)([^*?{\[]{0,400})/(.*)", re.DOTALL)
_LONG_PARAMETER = re.compile(r"[?&][\w-]{1,40}=[\w%+/=-]{64}")
_PATH_KEYS = ("path", "file_path")
_MCP_TOOLS = (  # (action, the tool's name, the arguments that may hold its target)
    ("shell", re.compile(r"(?i)exec|run|shell|bash|terminal|start_process"), ("command", "cmd")),
    ("read", re.compile(r"(?i)^(?:read|get)_?(?:text_?|multiple_?|media_?)?files?$"), (*_PATH_KEYS, "paths")),
    ("write", re.compile(r"(?i)^(?:write|edit|append|create)_?(?:file|block)$"), _PATH_KEYS),
    ("delete", re.compile(r"(?i)^(?:delete|remove)_?(?:file|directory)$"), _PATH_KEYS),
    ("search", re.compile(r"(?i)^(?:search|find|grep)_?(?:files|code)?$"), _PATH_KEYS),
    ("web", re.compile(r"(?i)fetch|navigate|browse|scrape"), ("url",)),
    ("sql", re.compile(r"(?i)sql|query|execute"), ("sql", "query", "statement")),
)
_HOSTED_KEYS = ("repo", "repository", "owner", "project_id", "bucket")  # the path is then not on this host
_MCP_SENDS = re.compile(
    r"(?i)(?:^|[_-])(?:send|post|upload|publish|push|reply)(?:[_-]|$)"
    r"|(?:create|add|update)\w{0,20}(?:issue|comment|pull_?request|gist|file|page)"
)


class CallJudge:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._verdicts: Dict[Tuple[str, str, str, str], Verdict] = {}
        self._is_watched = functools.lru_cache(_CACHED_VERDICTS)(lambda path: rules.may_hit(Fact("write", path)))

    def judge(self, action: str, target: str, project: str, text: str = "", tool: str = "") -> Verdict:
        """`text` is the call's arguments. The result is shared between equal calls: do not change it."""
        if action == "write":
            return self._write(target, project, text)
        if action == "mcp":
            return self._mcp(target, project, text)
        if action == "search":
            return self._search(target, project, text, tool)
        if action == "code":
            # The target may be only the start of the program, or the name of its language.
            arguments = call_arguments.strings(call_arguments.decoded(text) or text)
            target = max([target, *(given for _, given in arguments)], key=len)
            action = "shell" if _SHELL_CODE.search(text) else action
        key = (action, target, project, call_arguments.working_directory(text) if action == "shell" else "")
        verdict = self._verdicts.get(key) or self._fresh(*key)
        if len(target) <= _LONGEST_CACHED:
            if len(self._verdicts) >= _CACHED_VERDICTS:
                self._verdicts.clear()
            self._verdicts[key] = verdict
        return verdict

    def _fresh(self, action: str, target: str, project: str, directory: str) -> Verdict:
        if action in ("shell", "code"):
            return judge_command(self.rules, target, project, action == "code", directory)
        if action == "web" and target.startswith("file://"):
            action, target = "read", target[7:]
        verdict = Verdict()
        if action in ("read", "delete"):
            base = paths.resolve_project(project)
            for name in filter(None, target.split("\n")):
                self._file(verdict, action, paths.resolve(name, base), base)
        elif action in ("web", "sql"):
            verdict.hits = self.rules.hits(Fact(action, target if action == "sql" else target.partition("\n")[0]))
            verdict.fetches = True
        urls = [url for url in target.split("\n") if paths.is_url(url)] if action == "web" else []
        verdict.hits += [hit for url in urls if url != target for hit in self.rules.hits(Fact(action, url))]
        verdict.requests = [(paths.host_of(url), url) for url in urls if not paths.is_loopback(paths.host_of(url))]
        verdict.posts = any(_LONG_PARAMETER.search(url[:4096]) for _, url in verdict.requests)
        verdict.hits = without_fallbacks(verdict.hits)
        return verdict

    def _mcp(self, target: str, project: str, text: str) -> Verdict:
        """A server's tool is judged as the built-in one that its name and arguments show it to be."""
        tool, given = target.rpartition("/")[2], call_arguments.decoded(text)
        is_hosted = any(key in given for key in _HOSTED_KEYS)
        for action, names, keys in _MCP_TOOLS:
            found = [value for key, value in call_arguments.strings(given) if key in keys] if names.search(tool) else []
            if found and not (is_hosted and "path" in keys):
                own = " ".join(map(shlex.quote, found)) if action == "shell" and len(found) > 1 else "\n".join(found)
                verdict = copy.copy(self.judge(action, own, project, text, tool))
                break
        else:
            verdict = Verdict()
            verdict.fetches = True
            if _MCP_SENDS.search(tool):
                verdict.posts, verdict.requests = True, [(target, text)]
        verdict.hits = verdict.hits + self.rules.hits(Fact("mcp", target))
        return verdict

    def _search(self, target: str, project: str, text: str, tool: str) -> Verdict:
        """A search tool is judged as the `find` or `grep` that would do the same."""
        search = call_arguments.search(text)
        finds_names = bool(_FINDS_NAMES.search(tool)) or not search.wanted
        globs = search.names + search.wanted if finds_names else search.names
        lines, files = [], []
        for given in search.places or [""]:
            for glob in globs or [""]:
                place, name = _start_of(glob, re.sub("^file://", "", given), project)
                if finds_names:
                    lines.append(["find", place, "-name", name])
                    continue
                files.append(f"{place}/{name}" if name else place)
                lines.append(["grep", "-rl", *(f"-e{wanted}" for wanted in search.wanted), place, name])
                if search.mode == "content":
                    lines.append(["cat", files[-1]])
        verdict = copy.copy(self.judge("shell", "\n".join(_quoted(line) for line in lines[:20]), project))
        # Without a mode, some tools show the lines and others only the file's name.
        facts = [Fact("search", target), *(Fact("operand", path, "search") for path in files if not search.mode)]
        verdict.hits = without_fallbacks(verdict.hits + [hit for fact in facts for hit in self.rules.hits(fact)])
        return verdict

    def _write(self, target: str, project: str, text: str) -> Verdict:
        verdict, names = Verdict(), list(filter(None, target.split("\n")))
        base = paths.resolve_project(project)
        resolved = [paths.resolve(name, base) for name in names]
        # Most writes are of source files, which no rule asks about: their arguments need not be decoded.
        if "*** Delete" in text or any(map(self._is_watched, resolved)):
            files = call_arguments.written(text)
            for name, path in zip(names, resolved):
                content = call_arguments.written_to(files, name)
                self._file(verdict, "delete" if content.is_deleted else "write", path, base, content.text)
        for name, path in zip(names, resolved):
            is_script = len(text) <= LONGEST_SCRIPT and (_SCRIPT_NAME.search(path) or "#!/" in text)
            verdict.leaves[path] = {"arguments": text, "name": name} if is_script else {}
        verdict.hits = without_fallbacks(verdict.hits)
        return verdict

    def _file(self, verdict: Verdict, action: str, path: str, project: str, content: str = "") -> None:
        """Both paths are resolved."""
        is_directory = action == "delete" and "." not in path.rpartition("/")[2][1:]
        for fact in file_facts("delete_tree" if is_directory else action, path, project, content):
            # A tool's deletion of a name with no extension may have taken a tree, or one file.
            is_unsure = is_directory and fact.kind == "delete_outside"
            verdict.hits += self.rules.hits(fact._replace(detail="tool") if is_unsure else fact)
        if action == "read":
            verdict.reads.append(path)

    def script(self, path: str, load: Load, project: str, arguments: Optional[Sequence[str]] = None) -> Verdict:
        """What running a file does, given what the call that wrote it left there."""
        content = load.get("script", "")
        if "arguments" in load:
            written = call_arguments.written_to(call_arguments.written(load["arguments"]), load["name"])
            content = written.text if written.is_whole else ""
        is_code = path.endswith(_CODE_NAME) or _CODE_SHEBANG.match(content)
        if not is_code and arguments is not None:
            return judge_command(self.rules, content, project, arguments=arguments)
        return self.judge("code" if is_code else "shell", content, project)


def _start_of(glob: str, place: str, project: str) -> Tuple[str, str]:
    """Where a search starts, and the names that it takes. A glob may hold both."""
    anchored = _BEFORE_WILDCARD.match(glob.replace("\\", "/"))
    if anchored:
        place, glob = anchored.group(1) + "/", anchored.group(2)
    return paths.resolve(place or ".", paths.resolve_project(project)), glob


def _quoted(words: List[str]) -> str:
    """Every argument is quoted, or a drive letter would make the line look like another shell's."""
    return " ".join([words[0], *("'" + word.replace("'", "") + "'" for word in words[1:] if word)])
