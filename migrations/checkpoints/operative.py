"""The words in which a court disposes of a case."""

import re
from collections.abc import Sequence
from typing import Any

_CASE = (
    r"(?:appeals?|petitions?|applications?|revisions?|suits?|complaints?|references?|objections?|rule|writ|prayer|bail"
    r"|o\.? ?a\.?s?|slps?|same|it|they|which|matters?|[a-z.]{2,8}\s?nos?\.? ?\d+)"
)
_NOW = r"(?:is|are|stands?|shall stand|be|fails?|succeeds?|accordingly|hereby|therefore|thus)"
_WE = r"\b(?:we|i)\b[^.;]{0,50}?\b"


def _is(done: str, do: str) -> str:
    passive = rf"\b{_CASE}\b[^;]{{0,160}}?\b{_NOW}\b[^.;]{{0,45}}?\b(?<!not )(?:{done})"
    return rf"{passive}|{_WE}(?:{do})\b|^\W*(?:\d+\. )?(?:\w+ ){{1,2}}(?:{done})"


# Each is sought in a sentence in lower case. A checkpoint has weights for each, by its place, so none may change.
PHRASES = {
    name: re.compile(pattern)
    for name, pattern in {
        "allowed": _is(r"allowed|accepted|granted|decreed|made absolute", "allow|accept the appeal")
        + r"|\bsucceeds?\b",
        "dismissed": _is(r"dismissed|rejected|declined|refused|discharged with", "dismiss|reject") + r"|\bfails? and\b",
        "disposed": _is("disposed|closed", "dispose of"),
        "partly": r"\b(?:partly|partially|in part\b|allowed (?:only )?(?:to (?:th\w+|a) (?:\w+ )?extent|only))",
        "extent": r"\b(?:to (?:the|that|this) (?:\w+ )?extent|in ?so ?far as|except|subject to the "
        r"(?:\w+ )?modification)",
        "modified": r"\b(?:modifi|modify|reduc(?:e|ed)\b|enhanced?\b|altered|converted|substituted|already undergone)",
        "set aside": r"\b(?:set(?:ting)?.aside|quash(?:ed)?\b|reversed|struck down|restored)",
        "sent back": r"\b(?:remand|remit(?:ted)?\b|afresh|fresh (?:consideration|decision|adjudication))",
        "released": r"\b(?:(?:released|enlarged|admitted) (?:on|to) (?:\w+ )?bail|acquitted|set at liberty"
        r"|bail bonds?)",
        "upheld": r"\b(?:uph[eo]ld|confirm(?:ed)?\b|affirm|maintained|sustained)",
        "no merit": r"\b(?:(?:no|any|devoid of|without|lacks?|sans|bereft of) (?:\w+ )?(?:merits?|substance|force)"
        r"|not inclined|no (?:\w+ )?(?:ground|reason|case) (?:to|for|is)|not a fit case)",
        "withdrawn": r"\b(?:withdrawn|infructuous|not pressed|abated)",
        "goes on": r"\b(?:re-?list|list (?:it|on|the|this|for|after|before|in)|re-?notify|next date"
        r"|issue notice|stand over"
        r"|put up|post (?:it|the|on)|till (?:the next|further)|returnable|in the meantime)",
        "larger bench": r"\b(?:larger bench|placed before (?:the )?(?:hon'ble )?(?:the )?chief justice)",
        "answered": r"\banswer(?:ed)?\b[^.]{0,80}\b(?:affirmative|negative|favour|accordingly|as (?:above|under"
        r"|follows))"
        r"|reference is (?:\w+,? )?answered",
        "settled": r"\b(?:settlement|compromise|consent terms|amicabl|mutual consent|article 142)",
        "liberty": (
            r"\b(?:liberty to|open to the|representation|(?:above|aforesaid|these) (?:directions?"
            r"|observations?))"
        ),
        "directed": r"\b(?:(?:is|are) (?:hereby )?directed|we (?:\w+,? )?direct|shall (?:pay|be paid)|entitled to)",
        "connected": (
            r"\b(?:cross.?(?:objection|appeal)|whereas|while the|(?:filed|preferred) by the|other appeals?"
            r"|rest of the)"
        ),
    }.items()
}
# What ends the side applications says nothing of the case.
_SIDE_MATTERS = re.compile(
    r"\b(?:pending|interlocutory|miscellaneous|connected|interim|stay|exemption|impleadment|intervention|civil)"
    r" (?:\w+ )?(?:applications?|petitions?|i\.?as?\b)(?! no)[^.;]{0,120}|\bi\.? ?a\.? no[^;]{0,100}"
    r"|\b(?:delay|exemption|leave) (?:is )?(?:condoned|allowed|granted)|\bapplications?\b[^.;]{0,25}if any[^.;]{0,80}"
)


def phrases_in(sentence: str) -> list[bool]:
    """For each of the `PHRASES`, whether a sentence says it of the case itself."""
    words = _SIDE_MATTERS.sub(" ", " ".join(sentence[:1500].lower().replace("’", "'").split()))
    return [bool(phrase.search(words)) for phrase in PHRASES.values()]


def disposing(rows: Sequence[Any], outcome: Any) -> list[int]:
    """Return the start of the outcome's sentence, and of each late reason that also disposes of the case."""
    body = [index for index, row in enumerate(rows) if row["role"] not in ("PREAMBLE", "NONE") and not row["quoted"]]
    late = {*body[-12:], *(index - back for index in body if rows[index]["role"] == "RPC" for back in range(1, 5))}
    reasons = [rows[index] for index in late.intersection(body) if rows[index]["role"] in ("RATIO", "ANALYSIS")]
    return [row["start"] for row in reasons if any(phrases_in(row["text"])[:3])] + (
        [outcome["start"]] if outcome else []
    )
