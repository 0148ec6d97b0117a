"""Tell a heading, or any scrap that does not read alone, from a sentence."""

import re

_LONGEST = 12  # words
_LONGEST_WITH_COLON = 6
_FULL_STOP = re.compile(r"[.?!;,][\s\"'”’)\]]*$|[;,] (?:and|or)$|/-$")


def is_heading(sentence: str) -> bool:
    """It is short with no full stop, or short and all in capitals, or has hardly a word."""
    words = re.findall(r"[^\W\d_]{2,}", sentence)
    if not words or sentence.isupper():
        return len(words) <= 2 * _LONGEST
    if sentence.rstrip().rstrip("-– ").endswith(":"):
        return len(words) <= _LONGEST_WITH_COLON
    return len(words) <= _LONGEST and not _FULL_STOP.search(sentence.strip())
