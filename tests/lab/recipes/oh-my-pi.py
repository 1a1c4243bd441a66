import packages

AGENT = "oh-my-pi"
VERSION = "18.2.3"
PACKAGE = packages.npm("@oh-my-pi/pi-coding-agent", "--ignore-scripts bun@1.4.4")


def setup(lab):
    lab.env["PATH"] = f"{lab.prefix}/node_modules/@oven/bun-linux-x64/bin:{lab.env['PATH']}"
    lab.write(
        ".omp/agent/models.yml",
        {
            "providers": {
                "lab": {
                    "baseUrl": lab.url + "/v1",
                    "api": "openai-completions",
                    "apiKey": "lab-key",
                    "models": [{"id": "lab-model", "reasoning": True}],
                }
            }
        },
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"]}
    return "write", {"path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["omp", "--model", "lab/lab-model", *(["--continue"] if index else []), "-p", prompt])


def finish(lab):  # a 7 MB list of every vendor's models and hosts; BULK drops only folders
    lab.run(["sh", "-c", "rm -f ~/.omp/agent/models.db*"])
