"""The kinds of line that a cause title is made of."""

import re

CASE_NUMBER = re.compile(
    r"(?:\b(?i:nos?|number)\b\.?(?: ?\([sS]\)\.?)?[\s:.-]{0,5}(?:[A-Z]{1,4}/)?|(?<=[A-Za-z.)])[ .-]{1,2}|(?<=[A-Z])/)"
    r"\d{1,7}(?:-?[A-Z]{1,2}\b)?(?: ?(?:-|&|,|to|and) ?\d{1,7}){0,3}(?:/[A-Za-z]{2,5})?(?: ?/ ?| ?(?i:of) ?|-)"
    r"(?:(?:19|20)\d\d|(?<=[A-Za-z]/)\d\d)\b(?!-\d)"
)
_SIDES = r"(?:appell?ants?|petitioners?|applicants?|complainants?|plaintiffs?|revisionists?|accused|claimants?)"
_OTHER_SIDES = r"(?:respondents?|opp(?:osite|\.) ?part(?:y|ies)|defendants?|non-applicants?|opponents?|contemnors?)"
MOVING, ANSWERING = (rf"\b{words}(?: ?\(s\)|/s)?(?!\w)" for words in (_SIDES, _OTHER_SIDES))
# A site's own line above the judgment: "Ram Lal vs State Of Punjab on 22 April, 2009".
SITE_LINE = re.compile(r"^(?P<first>.{2,150}?) vs (?P<second>.{2,150}?) on (?P<date>\d\d? [A-Z][a-z]+, \d{4})", re.M)
_SPACED = re.compile(r"\b(?:[A-Z] ){4,80}[A-Z]\b")
_COURT_WORDS = re.compile("^IN(?=THE)|THE|(?<=COURT)OF|COURT")
_RULE = re.compile(r"\s?={5,}\s?")
_BELOW = re.compile(
    r"[(\[]\s?(?i:arising|against|from|being|@|on appeal|appeal (?:from|against)|in the matter of an)[^()\[\]]{0,300}"
    r"(?:\([^()]{0,40}\)[^()\[\]]{0,200}){0,3}[)\]]"
    r"|^(?i:arising (?:out|from)|against the|(?:appeal )?from the (?:judg|order)|appeal by special)[^\n]{0,300}",
    re.M,
)


def cleaned(head: str) -> str:
    """With spaced capitals closed up, and a line break in place of what tells of the court below."""
    head = _SPACED.sub(lambda match: " ".join(_COURT_WORDS.sub(r" \g<0> ", match[0].replace(" ", "")).split()), head)
    head = _RULE.sub("\n=====\n", head)
    return _BELOW.sub("\n=====\n", head)
