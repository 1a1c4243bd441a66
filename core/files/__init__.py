"""Which files the agents read, changed and deleted, and what those files held."""
