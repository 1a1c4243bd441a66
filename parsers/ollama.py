"""Ollama's desktop app keeps its chats in SQLite, and `ollama run` the last 100 typed lines, undated and without
replies. Model manifests and the agents launched through Ollama are system rows.

Prompts sent over the API are stored only with request logging on. The CLI's agent mode can run commands and saves no
transcript. A multi-line prompt in the typed history is several rows. A call whose message is gone has no chat.
"""

from typing import Any

from ._content import text_of, to_json
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._history import typed_input
from ._ollama_app import read_database
from ._settings import members
from ._time import utc

_INSTRUCTION_LAYERS = ("application/vnd.ollama.image.system", "application/vnd.ollama.image.messages")


def read_history(source: Source) -> Events:
    session = Session(source)
    return source.each(source.lines(), lambda line: [typed_input(session, line, None)])


def read_manifest(source: Source) -> Events:
    """A model that was pulled or created, and the instructions built into it if their blobs are in the evidence."""
    session, manifest = Session(source), source.json()
    name = f"{'/'.join(source.parts[-4:-1])}:{source.name}"
    yield session.system("other", to_json(manifest["layers"]), target=name, name="model")

    def on_layer(layer: Any) -> Events:
        if layer["mediaType"] in _INSTRUCTION_LAYERS:
            blob = source.near("../../../../blobs/" + layer["digest"].replace(":", "-"))
            if blob:
                yield session.system("context", blob.peek().text(), target=name, name="model_instructions")

    yield from source.each(manifest["layers"], on_layer, ref="layers")


def read_config(source: Source) -> Events:
    def on_integration(pair: Any) -> Events:
        agent, settings = pair
        text = f"set up to launch {agent} with the models {to_json(settings.get('models'))}"
        yield Session(source).system("other", text, target=agent, name="integration")

    return source.each(members(source.config(), "integrations"), on_integration, ref="integrations")


def read_request(source: Source) -> Events:
    """A request repeats its conversation and does not say who sent it, so it is kept whole, as a system row."""
    stamp, _, route = source.name[: -len("_body.json")].partition("_")
    body = source.json()
    session = Session(source, model=text_of(body.get("model")))
    yield session.system("other", to_json(body), utc(stamp.partition("-")[0]), target=route, name="api_request")


PARSER = Parser(
    agent="ollama",
    validated="source",
    stores=[
        Store("models/manifests/*/*/*/*", read_manifest),
        Store(("ollama/db.sqlite", ".ollama/db.sqlite", "/db.sqlite"), read_database),
        Store((".ollama/history", "/history"), read_history),
        Store((".ollama/config.json", ".ollama/config/config.json", "/config.json"), read_config),
        Store("*Z-*_body.json", read_request),
    ],
    tools={
        **dict.fromkeys(("web_search", "browser.search"), Tool("web", "query")),
        "web_fetch": Tool("web", "url"),
        "browser.open": Tool("web", lambda given: given["id"] if isinstance(given["id"], str) else ""),
        "browser.find": Tool("search", "pattern"),
    },
)
