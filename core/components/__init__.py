"""What is installed on each host, and when it was used."""
