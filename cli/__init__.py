"""The `gnnrr` command."""
