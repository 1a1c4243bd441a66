"""SQLite databases, and their deleted rows. `database` is the way in; `recover` leads the `recover_` files."""
