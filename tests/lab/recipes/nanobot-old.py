"""The last release that keeps each session in a file of its own."""

LIKE = "nanobot"
VERSION = "0.3.5"
