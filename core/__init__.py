"""The steps from evidence to answers. Private: the public API is in doubleagent.py."""
