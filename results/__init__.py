"""A result's types, and the one path from a text to its result."""
