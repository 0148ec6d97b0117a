"""Plain text: normalising it, and finding its sentences, paragraphs, quotations and dates."""
