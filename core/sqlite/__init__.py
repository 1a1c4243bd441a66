"""SQLite databases, and their deleted rows."""
