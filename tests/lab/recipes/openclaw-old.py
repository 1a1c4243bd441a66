import packages

LIKE = "openclaw"
VERSION = "2026.6.11"
PACKAGE = packages.npm("openclaw", "--ignore-scripts")


steps = list  # this release compresses nothing
