"""The saved outputs, each format with one encoder and one decoder."""
