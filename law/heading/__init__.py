"""What the first and last lines of a judgment say of the case."""
