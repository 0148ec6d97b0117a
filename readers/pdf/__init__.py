"""Read a PDF: its lines, less the page furniture and footnotes, joined into paragraphs."""
