"""Searching the files of open evidence, with a search that the caller brings."""
