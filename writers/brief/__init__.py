"""The brief: what goes into it, and the formats in which it is laid out."""
