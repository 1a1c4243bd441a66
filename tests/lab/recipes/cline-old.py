import packages

AGENT = "cline"
VERSION = "1.0.10"
NOT_STORED = ["outcome"]
# better-sqlite3 is compiled here, against the headers of the Node that will run it.
PACKAGE = packages.npm("cline", command='npm_config_nodedir="$RUNTIME" npm install --prefix "$PREFIX" "cline@$VERSION"')
# Left to itself the client gives its core 12 seconds to start, which a busy machine misses; so start the core here.
RUN = r"""pkg="$1/node_modules/cline"; mkdir -p ~/.cline/logs
log=~/.cline/logs/cline-core-$(date +%F-%H-%M-%S)-localhost-50052.log
"$pkg/bin/cline-host" --port 51052 >/dev/null 2>&1 & host=$!
NODE_PATH="$pkg/node_modules:$pkg/fake_node_modules" node "$pkg/cline-core.js" --port 50052 --host-bridge-port 51052 \
    --config ~/.cline >$log 2>&1 & core=$!
until grep -qs "All services started" $log; do sleep 1; done
cline --address 127.0.0.1:50052 --yolo --mode act --output-format plain "$2"
sleep 2; kill $core; wait $core; kill $host 2>/dev/null; wait"""


def setup(lab):
    lab.write(".cline/data/secrets.json", {"openAiApiKey": "lab-key"})
    lab.write(
        ".cline/data/globalState.json",
        {
            "welcomeViewCompleted": True,
            "openAiBaseUrl": lab.url + "/v1",
            "planModeApiProvider": "openai",
            "actModeApiProvider": "openai",
            "planModeOpenAiModelId": "lab-model",
            "actModeOpenAiModelId": "lab-model",
        },
    )


def is_main(request):
    return "attempt_completion" in str(request.get("messages"))


def steps(steps):  # one tool a message
    split = []
    for step in steps:
        first, *rest = [[call] for call in step.get("calls", [])] or [[]]
        split += [{**step, "calls": first}, *({"say": "Next.", "calls": calls} for calls in rest)]
    return split


def tool(call, lab):
    if call["action"] == "shell":
        return "execute_command", {"command": call["command"], "requires_approval": "false"}
    return "write_to_file", {"path": call["path"], "content": call["content"]}


def shape(reply, request):  # tools are called as XML inside the text, and the last word is a tool too
    say, (_, name, arguments) = (
        (reply.say, reply.calls[0]) if reply.calls else ("", (0, "attempt_completion", {"result": reply.say}))
    )
    body = "".join(f"<{key}>{value}</{key}>\n" for key, value in arguments.items())
    return type(reply)(f"{say}\n\n<{name}>\n{body}</{name}>".lstrip(), reply.think)


def turn(lab, prompt, index):  # one task a turn
    lab.run(["sh", "-c", RUN, "sh", lab.prefix, prompt])
