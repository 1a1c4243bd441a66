"""Judging the timeline by rules."""
