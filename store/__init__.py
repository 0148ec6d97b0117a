"""The SQLite collection: adding, removing, searching, and the history of cited cases. It needs no torch."""
