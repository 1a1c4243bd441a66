"""Reading what is installed, so that the steps after the timeline need no evidence to list and judge it."""
