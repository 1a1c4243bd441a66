"""Running the parsers, and merging and sorting their events."""
