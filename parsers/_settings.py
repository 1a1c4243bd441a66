"""System rows for what an agent is configured to run or reach, without the credentials that settings hold.

`scrub` withholds the credentials. On it stand the makers of rows, such as `mcp_server` and `hook`, which take a Session
with no id: `Session(source)`. On those stands `settings_store`, which reads a whole file by a table of rules.
"""

import re
from typing import Any, Callable, Iterable, List, Mapping, Optional, Tuple

from ._content import describe_bytes, dig, text_of, to_json
from ._contract import Event, Events, Patterns, Session, Source, Store
from ._tools import command_line

WITHHELD = "[withheld]"
_SECRET_WORD = (
    r"(?:key|token|secret|passw(?:or)?d|passphrase|pwd|credential|auth(?:orization)?|cookie|bearer|signature"
    r"|(?<![a-z])(?:pat|pass)\b)"
)
_SECRET_NAME = re.compile(_SECRET_WORD + r"s?(?![a-z])|(?<![a-z])(?:secret|token)", re.IGNORECASE)
_SECRET_MAPS = re.compile(r"env(?:s|ironment|_?vars)?|.*headers|oauth|query_?params", re.IGNORECASE)
_VALUE = r"""(?!["']?\$)(?:"[^"]{1,2000}"|'[^']{1,2000}'|[^\s"'&;|]{1,2000})"""
_SCHEME = "(?:bearer|basic|token|bot|apikey)"
# Long, with both cases and a digit, and not a name made of short words. A commit's id has one case.
_RANDOM_WORD = r"(?=[\w=-]*[a-z])(?=[\w=-]*[A-Z])(?=[\w=-]*\d)(?=[\w=-]*[A-Za-z\d]{12})[\w=-]{24,}"
_INLINE_SECRETS = (
    re.compile(r"(://)(?:[^/\s?#]{1,500}|[\w.-]{1,100}:(?!\d{1,5}[/?#])[^\s@]{1,500})(?=@)"),
    # Addresses that are their own credential.
    re.compile(r"(hooks\.slack\.com/\w+/\w+/\w+/|/api/webhooks/\d+/|/bot\d+:|zapier\.com/api/mcp/s/)[\w=-]{8,500}"),
    re.compile(rf"(://[^\s?#]{{1,500}}?/){_RANDOM_WORD}"),
    re.compile(rf"([?&](?:sig|code)=){_VALUE}"),
    re.compile(rf"((?<!\S)(?:-u|--user) [\"']?(?!\d+:)[\w.@-]{{1,100}}:){_VALUE}"),
    re.compile(rf"(\b(?:authorization|cookie|api_?key): ?(?:{_SCHEME} |(?!{_SCHEME} |\s))){_VALUE}", re.IGNORECASE),
    re.compile(rf'({_SECRET_WORD}": ?")(?!\$)[^"]{{1,2000}}', re.IGNORECASE),
    re.compile(rf"((?<![A-Z])(?:KEY|TOKEN|SECRET|PASSWORD)_[A-Z0-9_]{{1,40}}=)(?![/~.]){_VALUE}"),
    re.compile(r"(\b(?:Bearer|Basic) )(?!\$)[\w.~+/=-]{8,2000}"),
    re.compile(rf"({_SECRET_WORD}s?=){_VALUE}", re.IGNORECASE),
    re.compile(rf"((?<![\w-])--?[\w-]{{0,40}}{_SECRET_WORD} )(?!-){_VALUE}", re.IGNORECASE),
    re.compile(rf"(-{_SECRET_WORD}: ?){_VALUE}", re.IGNORECASE),
    re.compile(r"()\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{16,2000}"),
)
_SECRET_FLAG = re.compile(rf"--?[\w-]{{0,40}}{_SECRET_WORD}", re.IGNORECASE)
_URL_KEYS = ("url", "httpUrl", "serverUrl", "server_url", "uri", "endpoint")
_HOOK_COMMAND_KEYS = ("command", "bash", "powershell", "url", "prompt")
_ADDRESS_KEYS = ("baseUrl", "baseURL", "base_url", "apiBase", "api_base")

Rule = Callable[[Session, str, Any], Events]  # from a setting's name and value to its rows


def scrub(value: Any) -> Any:
    """A setting with its credentials withheld. The names of variables and headers stay."""
    if isinstance(value, str):
        for pattern in _INLINE_SECRETS:
            value = pattern.sub(r"\1" + WITHHELD, value)
        return value
    if isinstance(value, list):
        flags = [isinstance(word, str) and _SECRET_FLAG.fullmatch(word) for word in (None, *value)]
        return [WITHHELD if after_flag else scrub(item) for item, after_flag in zip(value, flags)]
    if isinstance(value, dict):
        return {key: _scrub_member(str(key), member) for key, member in value.items()}
    return value


def _scrub_member(key: str, value: Any) -> Any:
    if _SECRET_MAPS.fullmatch(key) and value:
        return _names_only(value)
    if _SECRET_NAME.search(key) and isinstance(value, (str, dict, list)) and value:
        return WITHHELD
    return scrub(value)


def _names_only(value: Any) -> Any:
    if isinstance(value, dict):
        return dict.fromkeys(value, WITHHELD)
    if isinstance(value, list):
        names = (item.get("name") or item.get("key") if isinstance(item, dict) else item for item in value)
        return [re.split("[=: ]", text_of(name))[0] for name in names]
    return WITHHELD


def mcp_server(session: Session, name: Any, server: Any, time: Any = None) -> Optional[Event]:
    """One MCP server. The target is its command line or URL."""
    server = scrub(server)
    transport = server["transport"] if isinstance(server.get("transport"), dict) else server
    command = transport.get("command") or transport.get("cmd")
    if isinstance(command, dict):
        transport, command = command, command.get("path")
    argv: List[Any] = list(command) if isinstance(command, list) else [command] if command else []
    if argv and isinstance(transport.get("args"), list):
        argv += transport["args"]
    target = command_line(argv) or next((transport[key] for key in _URL_KEYS if transport.get(key)), "")
    return session.system("mcp_server", to_json({text_of(name): server}), time, target=target, name=name)


def mcp_servers(session: Session, servers: Any, ref: str = "mcpServers") -> Events:
    """The servers of a mapping from names, or of a list in which each has a `name`. `ref` is where it was found."""
    source = session.current_source

    def handle(item: Any) -> Events:
        name, server = item if isinstance(servers, dict) else (item.get("name") or item.get("id"), item)
        source.ref = f"{ref}.{name}"
        yield mcp_server(session, name, server)

    return source.each(servers.items() if isinstance(servers, dict) else servers or (), handle)


def mcp_target(settings: Iterable[Any], name: str) -> str:
    """`server/tool` for a tool named `server_tool`, if one of the settings has that server. Either may hold `_`."""
    servers = (text_of(server) for found in settings for server, _ in members(found, "mcpServers"))
    server = max((server for server in servers if name.startswith(f"{server}_")), key=len, default="")
    return server and f"{server}/{name[len(server) + 1 :]}"


def hook(session: Session, trigger: Any, definition: Any, time: Any = None) -> Optional[Event]:
    """One command that the agent runs by itself on `trigger`: a string, an argv, or a mapping that holds one."""
    command = definition = scrub(definition)
    if isinstance(definition, dict):
        command = next((definition[key] for key in _HOOK_COMMAND_KEYS if definition.get(key)), "")
    if not definition:
        return None
    text = to_json({text_of(trigger): definition})
    return session.system("hook", text, time, target=command_line(command), name=trigger)


def hooks(session: Session, table: Any, ref: str = "hooks") -> Events:
    """The hooks of `{trigger: [hook, ...]}`, where an item may also be `{matcher, hooks: [hook, ...]}`."""
    source = session.current_source

    def handle(pair: Any) -> Events:
        trigger, items = pair
        if isinstance(items, (bool, int, type(None))) or trigger in ("disabled", "version"):
            return
        for index, item in enumerate(items if isinstance(items, list) else [items]):
            source.ref = f"{ref}.{trigger}[{index}]"
            if isinstance(item, dict) and isinstance(item.get("hooks"), list):
                shared = {key: value for key, value in item.items() if key != "hooks"}
                yield from (hook(session, trigger, {**shared, **inner}) for inner in item["hooks"])
            else:
                yield hook(session, trigger, item)

    return source.each((table or {}).items(), handle)


def schedule(session: Session, name: Any, runs: Any, definition: Any, time: Any = None) -> Optional[Event]:
    """A job that starts without a person. `runs` is its command or prompt."""
    return session.system("schedule", to_json(scrub(definition)), time, target=scrub(text_of(runs)), name=name)


def standing_permission(session: Session, setting: str, value: Any, approval: str) -> Optional[Event]:
    """A mode or a rule that a settings file grants. `approval` is as for `Session.permission`."""
    value = scrub(value)
    if value in (None, "", [], {}):
        return None
    target = setting if isinstance(value, (bool, dict)) else value
    event = session.system("permission", to_json({setting: value}), target=target, name=setting)
    if event:
        event.approval = approval
    return event


def model_endpoint(session: Session, setting: str, url: Any) -> Optional[Event]:
    """A setting that sends the agent's model traffic to an address of the user's choosing."""
    if not url or not isinstance(url, str):
        return None
    return session.system("other", to_json({setting: scrub(url)}), target=scrub(url), name="model_endpoint")


def members(settings: Any, *keys: str) -> Iterable[Tuple[Any, Any]]:
    """The items of the mapping at `keys`, or the numbered items of a list there."""
    found = dig(settings, *keys)
    return found.items() if isinstance(found, dict) else enumerate(found) if isinstance(found, list) else ()


def list_of(value: Any) -> List[Any]:
    """An optional list, or nothing if the field holds anything else."""
    return value if isinstance(value, list) else []


def provider_endpoints(session: Session, settings: Any, *keys: str) -> Events:
    """A row for each model provider under `keys` that has an address of its own."""
    for name, provider in members(settings, *keys):
        for key in _ADDRESS_KEYS:
            yield model_endpoint(session, ".".join((*keys, str(name), key)), dig(provider, key))


def script_store(files: Patterns, trigger: str = "") -> Store:
    """A `hook` row for each program that an agent runs because of where it lies, with no entry in its settings.

    With no `trigger`, the file's name is the trigger. The row gives the file's size and hash, not its text, which may
    hold credentials.
    """

    def read(source: Source) -> Events:
        text = f"{source.path} {describe_bytes(source.data(), 'script')}"
        yield Session(source).system("hook", text, target=source.path, name=trigger or source.stem)

    return Store(files, read)


def setting_rows(session: Session, settings: Mapping[str, Any], table: Mapping[str, Rule]) -> Events:
    """Apply each rule whose setting is set. A name with dots is one key, as editors write it, or else a path."""
    source = session.current_source
    where = f"{source.ref}." if source.ref else ""
    found = ((name, settings[name] if name in settings else dig(settings, *name.split("."))) for name in table)

    def handle(pair: Any) -> Events:
        name, value = pair
        source.ref = where + name
        return table[name](session, name, value)

    return source.each([pair for pair in found if pair[1]], handle)


def settings_store(files: Patterns, table: Mapping[str, Rule]) -> Store:
    """JSON settings files, read by `setting_rows`. The functions below are rules for the table, or make one."""

    def read(source: Source) -> Events:
        return setting_rows(Session(source), source.config("json"), table)

    return Store(files, read)


def servers_setting(session: Session, name: str, value: Any) -> Events:
    return mcp_servers(session, value, name)


def hooks_setting(session: Session, name: str, value: Any) -> Events:
    return hooks(session, value, name)


def endpoint_setting(session: Session, name: str, value: Any) -> Events:
    yield model_endpoint(session, name, value)


def providers_setting(session: Session, name: str, value: Any) -> Events:
    return provider_endpoints(session, {name: value}, name)


def grants(approval: str) -> Rule:
    """For a switch or a list that, when set, lets calls go unasked."""

    def rule(session: Session, name: str, value: Any) -> Events:
        if not isinstance(value, dict) or any(value.values()):
            yield standing_permission(session, name, value, approval)

    return rule


def mode(approvals: Mapping[str, str]) -> Rule:
    """For a setting whose value names a permission mode."""

    def rule(session: Session, name: str, value: Any) -> Events:
        yield standing_permission(session, name, value, approvals.get(value, ""))

    return rule
