"""What a judgment names and cites, and the roles of its sentences."""
