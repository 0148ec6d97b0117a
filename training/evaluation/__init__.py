"""Scores, their intervals, and comparisons of recipes."""
