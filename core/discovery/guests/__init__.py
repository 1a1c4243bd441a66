"""The systems inside a host: containers, WSL distributions and virtual machines."""
