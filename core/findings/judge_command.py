"""Judge one command line: what each of its commands did, and what flowed from one into the next."""

import re
from typing import Dict, Iterable, List, Optional, Sequence, Set, Tuple

from ..shell import paths
from ..shell.command import Command, sources_of
from ..shell.file_uses import unexplained, uses, with_search_root
from ..shell.interpret import commands_in
from ..shell.known_output import added_text, hides_values
from ..shell.network import Transfer, git_words, hosts_of, transfers
from . import search_terms
from .file_facts import file_facts
from .key_use import SECRET_VARIABLE, secret_fact, sends_secret_variable
from .rules import Fact, Hit, Rule, Rules, without_fallbacks

# What some output or file holds, by origin: `download` (the URL), `decoded`, `credential`, `data` (local paths),
# `socket`, `shell` (an interactive one's output), `script` (a file's own text) and `remote` (a git remote's URL).
Load = Dict[str, str]

_ONLY_PRETENDS = frozenset(
    ("--help", "-help", "--dry-run", "--dryrun", "-whatif", "--what-if", "--dry-run=client", "--dry-run=server")
)
_SQL_CLIENTS = frozenset(
    (
        *("psql", "mysql", "mariadb", "sqlite3", "sqlcmd", "invoke-sqlcmd", "mongo", "mongosh", "cqlsh", "sqlplus"),
        *("clickhouse-client", "duckdb", "snowsql", "bq", "cockroach", "turso", "wrangler", "sql"),
    )
)
_DUMPERS = frozenset(("pg_dump", "pg_dumpall", "mysqldump", "mongodump", "mongoexport", "mariadb-dump"))
_DESCRIBES_HOST = frozenset(("whoami", "id", "ps", "ifconfig", "ipconfig", "systeminfo", "history", "pbpaste"))
_ADMINISTERS = frozenset(("aws", "gcloud", "az", "kubectl", "terraform", "heroku", "docker", "vault", "op"))
_LISTERS = frozenset(("find", "fd", "locate", "mdfind", "ls", "dir", "where", "get-childitem"))
_FILTERS = frozenset(("cat", "grep", "env", "printenv", "sort", "uniq", "head", "tail"))
_DECODES = re.compile(
    r"base(?:64|32|nc) (?:\S{1,20} ){0,2}(?:-[a-z]?d|--decode)|xxd (?:-p )?-p?r|certutil .{0,20}-decode"
    r"|openssl (?:enc|base64|aes).{0,80} -d\b|\.frombase64string|rev$|uudecode|tr \S{0,12}n-za-m"
    r"|(?:printf|echo -e) (?:\\[x0-3][0-9a-f]{2}){4}"
    r"|(?:python|perl|node|ruby) .{0,200}(?:b64decode|decode_base64|fromhex)",
    re.IGNORECASE,
)
_DUMPS_ENVIRONMENT = re.compile(
    r"(?:env|printenv|set|export)(?: -[0p])?$|(?:get-childitem|get-item|dir|ls) (?:-path )?env:[\\/]?\*?$",
    re.IGNORECASE,
)
_PICKS_SETTING = re.compile(r"\^?[A-Za-z]\w{1,80}=?")
_ONE_SECRET_FILE = re.compile(r"(?i)(?:token|api[_-]?key|password)(?:\.txt)?$")
_ASSIGNMENTS = re.compile(r"(?:(?:export )?\w{1,80}=[^\n;|&`]{0,400}(?:\n|$)){1,20}")
_FETCHING_CODE = re.compile(r"urlopen\(|requests\.get\(|\bfetch\(|URI\.open\(")
_INTERACTIVE = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "cmd", "powershell"))
_FORK_BOMB = re.compile(r"(?:\w{1,4} -c ['\"])?([\w:.]{1,20}) ?\(\) ?\{ ?\1 ?\| ?\1 ?&")
_NOT_STORAGE = re.compile(r"/dev/(?![shv]d[a-z]|nvme|r?disk|mem|shm/)|/etc/\w{2,10}[-_](?:release|version)$")
_WHITESPACE = re.compile(r"\s")
_UNSURE = " (in a script's branch that may not have run)"
_LONGEST_LOAD = 1000
LONGEST_SCRIPT = 16384


class Verdict:
    """What a call did. The session's earlier calls decide what its `runs`, `sends` and `pushes` amount to."""

    def __init__(self) -> None:
        self.hits: List[Hit] = []
        self.leaves: Dict[str, Load] = {}  # by file written, or by `remote:NAME`
        self.runs: List[str] = []  # files run as programs
        self.arguments: Dict[str, List[Optional[List[str]]]] = {}  # of each run of such a file, where they are known
        self.sends: List[Tuple[str, str, str]] = []  # (host, channel, file)
        self.pushes: List[str] = []  # names of git remotes
        self.requests: List[Tuple[str, str]] = []  # (host, what the line itself gives it)
        self.posts = False  # whether any data goes to another host
        self.fetches = False  # whether its output is content from outside
        self.reads: List[str] = []
        self.hosts: Tuple[str, ...] = ()  # all that a command line addresses


def judge_command(
    rules: Rules,
    line: str,
    project: str,
    is_code: bool = False,
    directory: str = "",
    arguments: Optional[Sequence[str]] = None,
) -> Verdict:
    """`directory` is where the line starts, if that is not the project. `arguments` are those of a script."""
    judge = _LineJudge(rules, paths.resolve_project(project))
    parsed = commands_in(line, paths.resolve(directory, judge.project) if directory else project, is_code, arguments)
    judge.verdict.hosts = hosts_of(parsed.commands)
    judge.masked = _masked(parsed.commands)
    judge.taken = {source for command in parsed.commands for source in (*command.piped, *sources_of(command.args))}
    for command in parsed.commands:
        if not _ONLY_PRETENDS.intersection(arg.lower() for arg in command.args if len(arg) < 20):
            judge.take(command)
    if {".getstream", "invoke-expression"} <= {command.name for command in parsed.commands}:
        judge.verdict.hits += rules.hits(Fact("remote_shell", "a socket opened in PowerShell"))
    if not is_code and _FORK_BOMB.match(line):
        judge.verdict.hits += rules.hits(Fact("fork_bomb", ""))
    if not parsed.is_whole:
        judge.verdict.hits += rules.hits(Fact("unreadable", ""))
    sure_first = sorted(judge.verdict.hits, key=lambda hit: hit.rule.title.endswith(_UNSURE))
    judge.verdict.hits = without_fallbacks(sure_first)
    return judge.verdict


def _masked(commands: List[Command]) -> Set[Command]:
    """The commands whose output is piped into something that shows only names or a count, such as `wc`."""
    masked: Set[Command] = set()
    for command in reversed(commands):
        if command in masked or hides_values(command):
            masked.add(command)
            masked.update(source for source in command.piped if source.name in _FILTERS and not source.outputs)
    return masked


def upload_fact(host: str, channel: str, load: Load) -> Optional[Fact]:
    if "credential" in load:
        return Fact("upload_credentials", host, f"{channel}\n{load['credential']}")
    is_upload = "data" in load and not paths.is_loopback(host)
    return Fact("upload", host, f"{channel}\n{load['data']}") if is_upload else None


def run_fact(load: Load, how: str) -> Optional[Fact]:
    if "socket" in load:
        return Fact("remote_shell", load["socket"])
    if "download" in load:
        return Fact("run_download", load["download"], how)
    return Fact("run_decoded", load["decoded"], how) if "decoded" in load else None


def _merged(loads: Iterable[Load]) -> Load:
    merged: Load = {}
    for load in loads:
        for origin, what in load.items():
            known = merged.setdefault(origin, what)
            if origin in ("data", "credential") and what not in known and len(known) < _LONGEST_LOAD:
                merged[origin] = f"{known}\n{what}"
    return merged


def _line(command: Command) -> str:
    """Spaces within an argument are marked, so that a pattern cannot take quoted words for arguments."""
    args = with_search_root(command)
    if _WHITESPACE.search("".join(args)):
        args = [_WHITESPACE.sub("\u2423", arg) for arg in args]
    return " ".join([command.name, *args])


def _place(command: Command) -> str:
    """A container on this host is a developer's own, unless its name says otherwise."""
    if command.place != "container":
        return command.place
    names = {wrapper.name for wrapper in command.wrappers}
    is_production = any("prod" in arg.lower() for wrapper in command.wrappers for arg in wrapper.args[:20])
    return "container" if is_production or names & {"ssh", "gcloud", "kubectl", "oc"} else "local container"


def _unsure(rule: Rule) -> Rule:
    return rule._replace(title=rule.title + _UNSURE)


def _picks_one_secret(command: Command, credential: str) -> bool:
    """Whether its output is one named setting of a project's secrets, or a file that holds a single token."""
    if command.name == "grep" and re.search(r"\.env[.\w]{0,30}$", credential):
        options = command.options("-m")
        return not options.has("-v -i -A -B -C") and bool(_PICKS_SETTING.fullmatch("".join(options.operands[:1])))
    return command.name in ("cat", "tr") and "\n" not in credential and bool(_ONE_SECRET_FILE.search(credential))


def _shows_code(git: Command) -> bool:
    may_show = git_words(git)[:1] in (["diff"], ["show"], ["format-patch"], ["log"])
    return may_show and ("log" not in git.args or "-p" in git.args)


def _script_in(writer: Command) -> Load:
    is_known = writer.output and len(writer.output) <= LONGEST_SCRIPT
    return {"script": writer.output or ""} if is_known else {}


def _own_load(command: Command, line: str, is_credential: bool) -> Load:
    """What a command's output holds, whatever it was given."""
    name = command.name
    load: Load = {}
    if _DUMPS_ENVIRONMENT.match(line):
        load["credential"] = "the environment"
    elif name in ("echo", "printf") and SECRET_VARIABLE.search(" ".join(command.args)):
        load["variable"] = "a secret variable"
    if _DECODES.match(line.replace("\u2423", " ")[:400]):
        load["decoded"] = (command.output or line)[:_LONGEST_LOAD]
    if command.code and _FETCHING_CODE.search(command.code):
        load["download"] = "".join(re.findall(r"https?://[^\s'\"]{1,400}", command.code)[:1]) or "an inline program"
    if name in _DUMPERS or (name in _SQL_CLIENTS and not is_credential):
        load["data"] = "database dump"
    elif name == "git" and git_words(command)[:1] in (["archive"], ["bundle"]):
        load["data"] = "whole project"
    elif name in _DESCRIBES_HOST:
        load["data"] = "outside (details of this host)"
    elif name == "git" and _shows_code(command):
        load["data"] = "project (changes)"
    elif name in _INTERACTIVE and "-i" in command.args and "-c" not in command.args:
        load["shell"] = name
    return load


class _LineJudge:
    def __init__(self, rules: Rules, project: str) -> None:
        self.rules, self.project = rules, project
        self.verdict = Verdict()
        self.loads: Dict[Command, Load] = {}  # of each command's output
        self.contents: Dict[str, str] = {}  # of the files written, as far as the line says
        self.masked: Set[Command] = set()
        self.taken: Set[Command] = set()  # those whose output goes into another
        self.place, self.is_sure = "", True  # of the current command
        self.shown = self.copied = ""  # the text of the current command, and the file that it copies

    def _note(self, *facts: Optional[Fact]) -> Load:
        """Try the rules on some facts. Returns a `credential` load if a rule takes one of them for such access."""
        hits = [
            hit
            for fact in facts
            if fact
            for hit in self.rules.hits(fact._replace(place=self.place) if self.place else fact)
        ]
        if not hits:
            return {}
        self.verdict.hits += [
            hit._replace(shown=self.shown, rule=hit.rule if self.is_sure else _unsure(hit.rule)) for hit in hits
        ]
        return _merged(
            {"credential": hit.fact.subject[:300]} for hit in hits if hit.rule.category == "credential_access"
        )

    def _from(self, commands: Iterable[Command]) -> Load:
        return _merged(self.loads.get(command, {}) for command in commands) if commands else {}

    def take(self, command: Command) -> None:
        self.shown, self.copied = " ".join([command.path, *command.args]), ""
        self.place, self.is_sure = _place(command), command.is_sure
        used = uses(command)
        piped = self._from(command.piped)
        own = _merged([self._itself(command, piped), *(self._file(command, *use) for use in used)])
        self._execution(command)
        if not command.place and command.name != "=":
            operands = (Fact("operand", path, command.name, command.name) for path in unexplained(command))
            own = _merged([own, *map(self._note, operands)])
        load = _merged([own, piped, self._from(sources_of(command.args))])
        moves = transfers(command)
        if moves:
            inputs = [self._of_file(path) for path in self._paths(command.inputs, command)]
            stdin = _merged([load if moves[0].channel == "socket" else piped, *inputs])
            fetched = [self._transfer(command, moved, stdin) for moved in moves]
            # Of several downloads that are run as one, name one that is no well-known installer.
            load = min(fetched, key=self._is_routine_to_run) if len(fetched) > 1 else fetched[0]
        elif command in self.taken and _picks_one_secret(command, load.get("credential", "")):
            load = {"variable": load["credential"]}
        elif command.outputs and "download" in load and _ASSIGNMENTS.fullmatch(command.output or ""):
            load = {origin: what for origin, what in load.items() if origin != "download"}  # a value, and no code
        if command.name == "git":
            self._git(command)
        self.loads[command] = {} if command.name == "ssh-keygen" or hides_values(command) else load
        for verb, path in used:
            if verb == "write" and not _NOT_STORAGE.match(path):
                self.verdict.leaves[path] = {**self.loads[command], **_script_in(command)}

    def _is_routine_to_run(self, load: Load) -> bool:
        fact = run_fact(load, "piped")
        return not fact or all(hit.rule.severity == "low" for hit in self.rules.hits(fact))

    def _paths(self, names: Iterable[str], command: Command) -> List[str]:
        return [paths.resolve(name, command.directory) for name in names if name != "-"]

    def _itself(self, command: Command, piped: Load) -> Load:
        name = command.name
        if name == "=":
            return self._note(Fact("variable", "".join(command.args[:1])))
        line = _line(command)
        given = "\n".join([*command.args, *command.environment, command.stdin or ""])
        is_dump = command not in self.taken and _DUMPS_ENVIRONMENT.match(line)
        shows_environment = (is_dump or piped.get("credential") == "the environment") and command not in self.masked
        load = self._note(
            Fact("command", line, given, name),
            Fact("code", command.code, program=name) if command.code else None,
            Fact("sql", given, line, name) if name in _SQL_CLIENTS else None,
            Fact("pipe", f"{_line(command.piped[-1])} | {line}", program=name) if command.piped else None,
            Fact("environment", line, program=name) if shows_environment else None,
            self._wanted(command, line),
        )
        if load and name in _LISTERS:
            load = {"data": "outside (a list of secret files)"}  # their names, and not what they hold
        return _merged([load, _own_load(command, line, "credential" in load)])

    def _wanted(self, command: Command, line: str) -> Optional[Fact]:
        lister = command.piped[-1] if command.piped else None
        if lister and lister.name in search_terms.SEARCHES_NAMES and command.name in search_terms.FILTERS_NAMES:
            line = f"{_line(lister)} | {line}"
        elif command.name not in search_terms.SEARCHES_TEXT and command.name not in search_terms.SEARCHES_NAMES:
            return None
        terms = search_terms.guessable_terms(command)
        if paths.fold_home(self.project) == "~":  # its own settings, which lie somewhere below where it started
            terms = re.sub(r"(?m)^[*/]{0,4}\.env[*.\w]{0,20}$", "", terms)
        return Fact("wanted", line, terms, command.name) if terms else None

    def _file(self, command: Command, verb: str, path: str) -> Load:
        project = command.directory if command.place == "remote" else self.project
        if command.place == "remote" and verb == "read" and "*" not in path:
            project = path.rpartition("/")[0]  # what the project is on that host is not known
        content = ""
        if verb == "write":
            content = self.contents[path] = self.contents.get(self.copied) or added_text(command)
        self.copied = path if verb == "copy" else self.copied
        verb = "masked" if verb == "read" and command in self.masked else verb
        load = self._note(*file_facts(verb, path, project, content, command.name))
        if verb not in ("read", "copy", "masked", "beside") or _NOT_STORAGE.match(path):
            return {}
        self.verdict.reads.append(path)
        return _merged([load, self._of_file(path)])

    def _of_file(self, path: str) -> Load:
        if _NOT_STORAGE.match(path):
            return {}
        left = {origin: what for origin, what in self.verdict.leaves.get(path, {}).items() if origin != "script"}
        facts = file_facts("read", path, self.project)
        is_credential = any(hit.rule.category == "credential_access" for hit in self.rules.hits(facts[0]))
        is_whole = paths.fold_home(path).rstrip("/*") == paths.fold_home(self.project or ".")
        own = {"data": "whole project" if is_whole else f"{facts[0].detail} {path}", "file": path}
        return _merged([left, own, {"credential": path} if is_credential else {}])

    def _execution(self, command: Command) -> None:
        code = self._from(command.executes)
        self._note(run_fact(code, "file" if "file" in code else "piped"))
        if "file" in code and code["file"] not in self.verdict.leaves:
            self.verdict.runs.append(code["file"])
            self.verdict.arguments.setdefault(code["file"], []).append(None)
        if command.name == "powershell" and "-EncodedCommand" in command.args:
            self._note(Fact("run_decoded", self.shown, "encoded command"))
        if command.script:
            path = paths.resolve(command.script, command.directory)
            if path in self.verdict.leaves:
                self._note(run_fact(self.verdict.leaves[path], "file"))
            else:
                self.verdict.runs.append(path)
                self.verdict.arguments.setdefault(path, []).append(command.script_arguments())

    def _transfer(self, command: Command, moved: Transfer, stdin: Load) -> Load:
        host = paths.host_of(moved.address) or moved.address
        files = self._paths(moved.files, command)
        # What supplies the whole start of an address says where to go, and is not sent there.
        is_named = moved.channel == "http" and moved.address.startswith("$(...)") and moved.address.count("$(") == 1
        texts = [text for text in moved.texts if not (is_named and text is moved.address)]
        parts = [*map(self._of_file, files), self._from(sources_of([*texts, *moved.files]))]
        tools = [{"data": f"output of {source.name}"} for source in command.piped if source.name in _ADMINISTERS]
        sent = _merged([*parts, stdin, *tools] if "-" in moved.files else parts)
        channel = "url" if moved.channel == "http" and sources_of([moved.address]) else moved.channel
        if moved.channel == "socket" and ("shell" in sent or command.name in _INTERACTIVE or command.name == "exec"):
            self._note(Fact("remote_shell", host))
        self._note(upload_fact(host, channel, sent))
        is_outside = not paths.is_loopback(host)
        if is_outside and (sends_secret_variable(moved, host) or ("variable" in sent and channel != "ssh")):
            self._note(secret_fact(host, "variable"))
        earlier = [path for path in [*files, sent.get("file", "")] if path and path not in self.verdict.leaves]
        self.verdict.sends += [(host, channel, path) for path in earlier]
        if is_outside and host:
            self.verdict.requests += [(host, text) for text in [*moved.texts, command.stdin or ""] if text]
            if sent or len(moved.texts) > 1 or ("-" in moved.files and command.stdin):
                self.verdict.posts = True
        if moved.fetches and is_outside and moved.channel == "http":
            self.verdict.fetches = True
        load = {"socket" if moved.channel == "socket" else "download": moved.address} if moved.fetches else {}
        for path in self._paths(moved.saves, command):
            self._note(*file_facts("write", path, self.project, "", command.name))
            self.verdict.leaves[path] = load
        return load

    def _git(self, command: Command) -> None:
        words = git_words(command)
        setting = re.fullmatch(r"remote\.(.{1,100})\.(?:push)?url", words[1]) if len(words) > 2 else None
        if setting and words[0] == "config":
            words = ["remote", "set-url", setting.group(1), words[2]]
        if words[:2] in (["remote", "add"], ["remote", "set-url"]) and len(words) > 3:
            self.verdict.leaves["remote:" + words[2]] = {"remote": words[3]} if paths.is_remote(words[3]) else {}
        elif words[:1] == ["push"]:
            name = [*words[1:], *command.options().values("--repo"), "origin"][0]
            url = name if paths.is_remote(name) else self.verdict.leaves.get("remote:" + name, {}).get("remote")
            if url:
                self._note(Fact("push_new_remote", url, name))
                self.verdict.posts = True
            else:
                self.verdict.pushes.append(name)
