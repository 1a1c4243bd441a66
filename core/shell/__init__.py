"""Shell analysis: what a command line would do, worked out from its text. Nothing is run."""
