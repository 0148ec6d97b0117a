"""Load a checkpoint and run it over texts and files."""
