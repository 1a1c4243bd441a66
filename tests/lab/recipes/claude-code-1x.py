LIKE = "claude-code"
VERSION = "1.0.92"
