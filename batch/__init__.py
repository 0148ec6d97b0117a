"""Many files: destinations, the journal and processes."""
