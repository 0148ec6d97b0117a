"""From files to text, and from results to files."""
