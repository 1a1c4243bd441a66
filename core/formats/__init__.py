"""Bytes to values: JSON, TOML, YAML, zstd, protobuf and the like."""
