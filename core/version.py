"""The version of the tool, which the collectors and every output record."""

VERSION = "2.1.0"
