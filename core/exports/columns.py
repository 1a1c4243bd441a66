"""The order of a row's fields in the exports that are tables."""

# What a reader scans comes first, and the long text last.
COLUMNS = (
    *("timestamp_utc", "time_basis", "host", "user", "agent", "actor", "turn_type", "action", "target", "outcome"),
    *("exit_code", "approval", "tool_name", "tool_use_id", "model", "project_path", "git_branch", "session_id"),
    *("parent_session_id", "sequence", "event_id", "recovered", "source_file", "source_line", "source_ref", "text"),
    "guest",  # added later, so it moves no column that a script counts on
)
