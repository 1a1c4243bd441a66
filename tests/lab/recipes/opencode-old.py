LIKE = "opencode"
VERSION = "1.0.185"


def setup(lab):
    lab.env.update(
        {f"OPENCODE_DISABLE_{what}": "1" for what in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")}
    )
    lab.write(
        ".config/opencode/opencode.json",
        {
            "model": "lab/lab-model",
            "provider": {
                "lab": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": lab.url + "/v1"},
                    "models": {"lab-model": {}},
                }
            },
        },
    )
    lab.write(".local/share/opencode/auth.json", {"lab": {"type": "api", "key": "lab-key"}})


def finish(lab):  # native libraries that the binary unpacks at every start
    lab.run(["sh", "-c", "rm -f /tmp/.*.so"])
