"""From files to text with pages."""
