"""The keys under which a statute is the same in every judgment of a store."""

from gnnrr.law.authorities.acts import KNOWN, name_words, plain_title, signature, year_of


def statute_keys(statute: str) -> tuple[str, str, str | None]:
    """Its name's, without the year; that of its initials, as in "DRC Act"; and its year, if it has one."""
    title = KNOWN.get(signature(statute), plain_title(statute))
    words = name_words(title)
    return signature(title), "".join(word[0] for word in words[:-1]) + "".join(words[-1:]), year_of(statute) or None
