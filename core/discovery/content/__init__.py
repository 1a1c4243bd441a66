"""What is known by what it holds rather than by where it lies."""
