import model

LIKE = "gemini-cli"
VERSION = "0.16.0"
steps = list  # this release allows `$(`


def thought_apart(reply, name, stream):
    """This release ignores the tool calls of a chunk that opens with a thought."""
    thought = {"candidates": [{"content": {"role": "model", "parts": [{"text": reply.think, "thought": True}]}}]}
    return [thought] * bool(reply.think) + model.gemini(model.Reply(reply.say, "", reply.calls), name, stream)


def setup(lab):
    model.PROTOCOLS[":streamGenerateContent"] = thought_apart
    lab.env.update(GOOGLE_GEMINI_BASE_URL=lab.url, GEMINI_API_KEY="lab-key")
    lab.write(
        ".gemini/settings.json",
        {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}},
    )
