"""ShellGPT keeps named chats in the temporary folder, with no times, project or model. Outside a chat only the reply is
cached, without its prompt.

A turn is dated by a file: the chat's for the last turn, and for earlier ones the cached reply's. Functions run without
asking. Whether the person ran a command that `--shell` suggested is not recorded. A reboot may clear all of this.
"""

import re
from typing import Any, Dict, List, Optional, Tuple

from . import _settings
from ._chat import openai_message
from ._content import dig, maybe_json, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool, Unreadable
from ._settings import script_store
from ._time import borrowed

_CACHE = "cache/" + "[0-9a-f]" * 32
_EXIT = re.compile(r"Exit code: (-?\d{1,10}), Output:")
_STOCK_ROLE = re.compile(r"You are (?:ShellGPT|Shell Command (?:Generator|Descriptor)|Code Generator)\n")


def is_reply(message: Any) -> bool:
    return dig(message, "role") == "assistant" and not function_of(message)


def function_of(message: Any) -> Any:
    return dig(message, "tool_calls", 0, "function") or dig(message, "function_call")


def echo_of(function: Any) -> str:
    arguments = maybe_json(dig(function, "arguments"))
    listed = ", ".join(f'{name}="{value}"' for name, value in arguments.items()) if isinstance(arguments, dict) else ""
    return f"> @FunctionCall `{dig(function, 'name')}({listed})` \n\n"


def spread_replies(messages: List[Any]) -> Dict[int, str]:
    """What was said at each message. A turn's last message holds all of its text, with an echo where each call was."""
    said: Dict[int, str] = {}
    calls: List[int] = []
    for index, message in enumerate(messages):
        if function_of(message):
            calls.append(index)
        elif is_reply(message):
            rest = text_of(message.get("content"))
            for call in calls:
                before, echo, after = rest.partition(echo_of(function_of(messages[call])))
                if echo:
                    shown = f"```text\n{dig(messages, call + 1, 'content')}\n```\n"  # with SHOW_FUNCTIONS_OUTPUT
                    said[call], rest = before.strip(), after[len(shown) :] if after.startswith(shown) else after
            said[index], calls = rest.strip(), []
    return said


def cached_times(source: Source) -> Dict[str, Any]:
    """When each cached reply was written. A reply that was given twice has no single time."""
    times: Dict[str, Any] = {}
    for cached in source.find(_CACHE):
        try:
            text = cached.peek().text().strip()
        except (OSError, Unreadable, ValueError):
            continue  # its own reader reports that
        times[text] = None if text in times else cached.mtime
    return times


def turn_times(source: Source, messages: List[Any], said: Dict[int, str]) -> List[Any]:
    """For each message, the end of its turn or of a later one. None stands for the time of the chat file."""
    endings = [index for index in said if is_reply(messages[index])]
    cached = cached_times(source) if len(endings) > 1 else {}
    seen: Dict[str, int] = {}
    for index in endings:
        seen[said[index]] = seen.get(said[index], 0) + 1
    dated = {index: cached.get(said[index]) for index in endings[:-1] if seen[said[index]] == 1}
    times: List[Any] = []
    time = None
    for index in reversed(range(len(messages))):
        found = dated.get(index)
        time = found if found and found <= (time or source.mtime) else time
        times.append(time)
    return times[::-1]


def read_chat(source: Source) -> Events:
    messages = source.json()
    if not isinstance(messages, list):
        raise TypeError("not a list of messages")
    said = spread_replies(messages)
    times = turn_times(source, messages, said)
    # A second session, so that the undated end of the chat does not borrow an earlier turn's time.
    sessions = {True: Session(source, source.name), False: Session(source, source.name)}

    def on_message(numbered: Tuple[int, Any]) -> Events:
        index, message = numbered
        session, time = sessions[times[index] is None], borrowed(times[index])
        if index in said:
            yield session.assistant(said[index], time, twin=said[index])
            message = {**message, "content": None}
        if not (message["role"] == "system" and _STOCK_ROLE.match(message["content"])):
            yield from openai_message(session, message, time, judge=judge)

    return source.each(enumerate(messages), on_message, ref="messages")


def judge(_tool: str, text: str) -> Tuple[str, Optional[int]]:
    found = _EXIT.match(text)
    return "", int(found.group(1)) if found else None


def read_cached_reply(source: Source) -> Events:
    text = source.text().strip()
    yield Session(source).assistant(text, twin=text)


def read_settings(source: Source) -> Events:
    session = Session(source)

    def on_line(line: str) -> Events:
        name, _, value = line.strip().partition("=")
        if name == "API_BASE_URL" and value != "default":
            yield _settings.model_endpoint(session, name, value)
        elif name == "DEFAULT_EXECUTE_SHELL_CMD" and value == "true":
            yield _settings.standing_permission(session, name, True, "")  # it still asks, but Enter means yes

    return source.each(source.lines(), on_line)


PARSER = Parser(
    agent="shellgpt",
    validated="capture",
    checked_version="1.5.1",
    stores=[
        Store("chat_cache/*", read_chat),
        Store(_CACHE, read_cached_reply, secondary=True),
        Store(".sgptrc", read_settings),
        script_store("shell_gpt/functions/*.py", "start"),
    ],
    tools={
        "execute_shell_command": Tool("shell", "shell_command"),
        "execute_apple_script": Tool("code", "apple_script"),
    },
)
