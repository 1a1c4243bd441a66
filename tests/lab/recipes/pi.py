import packages

LIKE = "pi-earendil"
VERSION = "0.73.1"
PACKAGE = packages.npm("@mariozechner/pi-coding-agent", "--ignore-scripts")
