"""One file per agent, loaded by name. Files that start with an underscore are what they share."""
