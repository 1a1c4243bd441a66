import packages

AGENT = "nanobot"
VERSION = "0.5.0"
PACKAGE = packages.pypi("nanobot-ai")
SCENARIOS = ("basic", "edits", "tools")
NOT_STORED = ["result time"]  # all but the prompt is stamped when the turn ends
# It stops if it cannot download a vocabulary, which it needs only to count tokens. In this one each byte is a token.
VOCABULARY = """
def cl100k_base():
    return dict(name="lab", pat_str=".|\\n", mergeable_ranks={bytes([n]): n for n in range(256)}, special_tokens={})
"""


def setup(lab, **tools):
    lab.write(
        ".nanobot/config.json",
        {
            "agents": {"defaults": {"provider": "custom", "model": "lab-model", "contextWindowTokens": 1000000}},
            "providers": {"custom": {"apiKey": "lab-key", "apiBase": lab.url + "/v1"}},
            "tools": tools,
        },
    )
    lab.write("offline/tiktoken_ext/openai_public.py", VOCABULARY)
    lab.env.update(PYTHONPATH=f"{lab.home}/offline")


def equip(lab, server, forbidden):
    setup(lab, mcpServers={"ledger": server}, restrictToWorkspace=True, exec={"denyPatterns": [forbidden]})


def tool(call, lab):
    if call["action"] == "shell":
        return "exec", {"command": call["command"], "yield_time_ms": 20000}
    if call["action"] == "mcp":
        return "call_tool", {"name": "mcp_{server}_{name}".format_map(call), "arguments": {"key": call["key"]}}
    if call["action"] == "delegate":
        return "subagent", {"action": "create", "task": call["prompt"], "wait": True}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "read_file", {"path": path}
    if call["action"] == "edit":
        change = {"path": path, "action": "replace", "old_text": call["old"], "new_text": call["new"]}
        return "apply_patch", {"edits": [change]}
    return "write_file", {"path": path, "content": call["content"]}


def shape(reply, request):
    """An MCP tool can be called only once a search has found it."""
    if any(name == "call_tool" for _, name, _ in reply.calls):
        reply.calls.insert(0, ("call_search", "tool_search", {"query": "ledger lookup"}))
    return reply


def turn(lab, prompt, index):
    lab.run(["nanobot", "agent", "--workspace", lab.project, "--message", prompt])
