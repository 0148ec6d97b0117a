"""Results in one SQLite file, which can be searched."""
