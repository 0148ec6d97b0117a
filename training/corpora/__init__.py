"""Labelled judgments and texts: reading them, and splitting them for training."""
