"""Search a store."""
