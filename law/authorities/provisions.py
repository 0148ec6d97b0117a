"""Read the numbers of provisions: "Section(s) 147, 323 and 302", "ss. 135 to 138", "80-IA/80- IB", "O. VII R. 10"."""

import re

# Every repetition is bounded, which keeps each search linear.
_LETTERS = r"(?:-?[A-Z]{1,3}\b|- [A-Z]{1,2}\b| -[A-Z]\b| [A-H]\b(?![.']?[A-Za-z]|\.? [A-Z]\.)|-?[a-h]\b)"
_CODE = r"(?!-? ?(?:IPC|CPC|BNS|BSA|IBC|NI|MV|PC|ID|DP|IT|I\.P|C\.P)\b)"
_NUMBER = (
    rf"\d{{1,4}}(?:{_CODE}{_LETTERS})?(?: ?\( ?[\w-]{{1,5}} ?\)){{0,4}}(?!\d|[./]\d\d?[./]\d{{2}}|\.\d|(?:st|nd|rd"
    r"|th)\b)"
)
_JOINT = r"(?: ?[,/] ?|,? (?:and|&|or|to|read with|r/w\.?|and/or) |-(?=\d))"
_NUMBERS = rf"{_NUMBER}(?:{_JOINT}(?!(?:18|19|20)\d\d\b){_NUMBER}){{0,20}}"
_PLURAL = r"(?:s|\(s\)|/s)?"
_ORDER_LETTER = r" ?-? ?A"
_OF_THE_CODE = r"(?=,? (?:of )?(?:the )?(?i:C\.? ?P\.? ?C|Code\b|Civil Procedure))"  # or it may be a court's order
PROVISION = re.compile(
    rf"(?<![\w.'])(?=[SsUuAaRrOo])(?:(?i:order|o\.) ?(?P<order>\d{{1,2}}|(?i:[ivxl]{{1,7}}))"
    rf"(?P<order_letter>{_ORDER_LETTER})?,? "
    rf"(?i:rule{_PLURAL}|rr?\.?)|(?P<Section>(?i:section{_PLURAL}|secs?\.?|(?<=u/)ss?\.?|ss?\.))"
    rf"|(?P<Article>(?i:article{_PLURAL}|arts?\.))|(?P<Rule>(?i:rule{_PLURAL}))"
    rf"|(?P<Regulation>(?i:regulation{_PLURAL})))(?<![-a-z]section)(?<!sub section)(?<!-rule)"
    rf"[ -]{{0,2}}(?P<numbers>{_NUMBERS})"
    rf"|\b(?i:order) (?P<whole_order>\d\d?|(?i:[ivxl]{{1,7}}))(?P<whole_letter>{_ORDER_LETTER})?{_OF_THE_CODE}"
)
_ONE = re.compile(rf"(?P<joint> to |-)?(?P<digits>\d+)(?P<letters>{_CODE}{_LETTERS})?(?P<clauses>(?: ?\([^)]*\))*)")
_I_AS_ONE = re.compile(r"(?<=\d\d)-1(?!\d)")  # no range ends at 1, so "80-1" is "80-I"
_LETTER_AS_CLAUSE = re.compile(r"(?<=\d\d) ?\(([A-H])\)")  # clauses are in lower case, so "304(B)" is "304B"
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_LONGEST_RANGE = 30
# Most Acts put all their definitions here, so the number alone would say nothing.
_DEFINITIONS = "Section 2"


def _arabic(numeral: str) -> int:
    if numeral.isdecimal():
        return int(numeral)
    values = [_ROMAN.get(letter, 1) for letter in numeral.lower()]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def _order(numeral: str, letter: str | None) -> str:
    return f"Order {_arabic(numeral)}{'A' if letter else ''}"


def provision_names(match: re.Match[str]) -> list[str]:
    """Such as "Section 498A" or "Order 7 Rule 10". A sub-section counts as its section, but a definition by itself."""
    if match["whole_order"]:
        return [_order(match["whole_order"], match["whole_letter"])]
    unit = next((unit for unit in ("Section", "Article", "Rule", "Regulation") if match[unit]), None)
    unit = unit or f"{_order(match['order'], match['order_letter'])} Rule"
    names, last = [], 0
    for one in _ONE.finditer(_LETTER_AS_CLAUSE.sub(r"\1", _I_AS_ONE.sub("-I", match["numbers"]))):
        number = int(one["digits"])
        if one["joint"] and number - last <= _LONGEST_RANGE:
            names += [f"{unit} {between}" for between in range(last + 1, number)]
        name, last = f"{unit} {number}{(one['letters'] or '').strip(' -').upper()}", number
        clauses = one["clauses"].replace(" ", "").lower()
        if name == _DEFINITIONS and (clause := re.match(r"(?:\(1\)(?=\([a-z]))?\(\w+\)", clauses)):
            name += clause[0]
        if unit.endswith(("Rule", "Regulation")) and number > 1800:  # "the Rules 1965"
            continue
        names.append(name)
    return list(dict.fromkeys(names))
