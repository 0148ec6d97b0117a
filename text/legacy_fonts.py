"""Find passages typed in a legacy Indian font, such as Kruti Dev, which stores its letters as Latin ones.

They are told by their look, since a text file or a PDF seldom says which font they had.
"""

import re

from gnnrr.text.normalising import Span

_ENGLISH = frozenset("the of and to in that was by for with not this has at on or from under vs v versus".split())
# What English words do not have: a capital after a small letter, a sign between letters, or no vowel.
_ODD = re.compile(r"[a-z][A-Z]|[a-zA-Z][;\]\[{}|~^<>][a-zA-Z]|^;[a-z]|^[b-df-hj-np-tv-xz]{2,}[,\]]?$|[¡-þ]{2}")
_ODD_ENGLISH = re.compile(r"Ma?c[A-Z]|(?:kms?|kgs?|hrs|mtrs?|gms?|sq|ft|mm|cm|ml|mg|pp|nd|th|st|rd)\b")
_FEWEST_ODD = 4
_LEAST_SHARE = 0.3


def legacy_passages(text: str) -> list[Span]:
    """Return each run of words, with none of English's commonest among them, of which many are odd."""
    runs: list[list[tuple[Span, bool]]] = [[]]
    for word in re.finditer(r"\S+|\n\s*\n", text):
        if word[0].isspace() or word[0].lower().strip(".,") in _ENGLISH:
            runs += [[]] if runs[-1] else []
        else:
            runs[-1].append((word.span(), bool(_ODD.search(word[0])) and not _ODD_ENGLISH.match(word[0])))
    passages = []
    for run in (run for run in runs if len(run) >= _FEWEST_ODD):
        odd = [index for index, (_, is_odd) in enumerate(run) if is_odd]
        spellings = {text[slice(*run[index][0])] for index in odd}
        if len(spellings) >= _FEWEST_ODD and len(odd) >= _LEAST_SHARE * (odd[-1] - odd[0] + 1):
            passages.append((run[odd[0]][0][0], run[odd[-1]][0][1]))
    return passages
