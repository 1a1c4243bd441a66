"""The order of a row's fields in the exports that are tables."""

# What a reader scans comes first, and the long text last.
COLUMNS = (
    *("timestamp_utc", "time_basis", "host", "user", "agent", "actor", "turn_type", "action", "target", "outcome"),
    *("exit_code", "approval", "tool_name", "tool_use_id", "model", "project_path", "git_branch", "session_id"),
    *("parent_session_id", "sequence", "event_id", "recovered", "source_file", "source_line", "source_ref", "text"),
    "guest",  # added later, so it moves no column that a script counts on
)
# The report's lists, by the names of their files. Any other field follows these.
LISTS = {
    "findings": (
        *("id", "verdict", "note", "new", "severity", "timestamp_utc", "host", "user", "agent", "title", "excerpt"),
        *("outcome", "actor", "rule", "category", "technique", "why", "incident", "session_id", "events"),
    ),
    "files": (
        *("timestamp_utc", "host", "user", "agent", "operation", "path", "via", "outcome", "model", "session_id"),
        *("event_id", "prompt_event_id", "diff"),
    ),
    "components": (
        *("host", "user", "agent", "kind", "name", "version", "origin", "scope", "project_path", "source_file"),
        *("sha256", "modified_utc", "first_used", "last_used"),
    ),
}
