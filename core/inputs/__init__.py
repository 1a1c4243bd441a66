"""Opening an archive, a collection or a loose tree as evidence."""
