"""The settings that point OpenCode, or Kilo Code which is built on it, at the scripted model."""


def write(lab, program):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": lab.url + "/v1"},
        "models": {"lab-model": {}},
    }
    lab.write(f".config/{program}/{program}.json", {"model": "lab/lab-model", "provider": {"lab": provider}})
    lab.write(f".local/share/{program}/auth.json", {"lab": {"type": "api", "key": "lab-key"}})
