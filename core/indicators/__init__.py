"""Indicators of compromise: reading lists of them, and finding them in text and in the results."""
