"""The SQLite collection: adding, removing and searching. It needs no torch."""
