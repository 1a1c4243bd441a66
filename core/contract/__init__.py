"""What a parser is given, and what it gives back."""
