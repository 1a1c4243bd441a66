"""Disk images, read-only: a container, then partitions, then a file system, each over a seekable stream."""
