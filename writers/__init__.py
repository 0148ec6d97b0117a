"""Write results in each of the output formats."""
