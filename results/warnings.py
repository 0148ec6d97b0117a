"""What a result warns of, from its text and the model's findings. A reader adds its own."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from gnnrr.results.types import Opinion, Problem, ResultSentence
from gnnrr.text.normalising import Span
from gnnrr.text.structure import Part

_COMMON_WORDS = frozenset("the of and to in is that was by for it be as with not this has".split())


def language_warnings(text: str) -> list[Problem]:
    """Another script, or Latin letters without English's commonest words, as a legacy Indic font gives."""
    sample = text[:: max(1, len(text) // 4_000)]
    letters = [character for character in sample if character.isalpha()]
    words = re.findall(r"[^\W\d_]{2,}", text[:200_000].lower())
    foreign_script = sum(letter > "\u024f" for letter in letters) > 0.3 * len(letters)
    foreign_words = len(words) >= 30 and sum(word in _COMMON_WORDS for word in words) < 0.05 * len(words)
    if not (foreign_script or foreign_words):
        return []
    message = "much of the text is not English, the only language the model knows; its roles are not to be trusted"
    return [{"code": "not_english", "message": message}]


def legacy_warnings(passages: Sequence[Span], rows: Sequence[ResultSentence], text: str) -> list[Problem]:
    if not (passages and rows):
        return []
    places = []
    for start, _ in passages[:5]:
        row = rows[max(bisect_right(rows, start, key=lambda row: row["start"]) - 1, 0)]
        place = f"¶ {row['paragraph']}" if row["paragraph"] else f"character {start}"
        opening = " ".join(text[start : start + 20].split())
        places.append(f"{place} (“{opening}…”)")
    more = f" and {len(passages) - 5} more" if len(passages) > 5 else ""
    message = f"{', '.join(places)}{more}: this seems to be in a legacy Indian font, such as Kruti Dev"
    return [{"code": "not_english", "message": f"{message}; read it in the original, and do not trust its roles"}]


def part_warnings(parts: Sequence[Part]) -> list[Problem]:
    if (count := sum(part.is_judgment for part in parts)) < 2:
        return []
    message = f"it seems to hold {count} judgments; the case, outcome and holding are the first's, so split the file"
    return [{"code": "several_judgments", "message": message}]


def opinion_warnings(opinions: Sequence[Opinion]) -> list[Problem]:
    if not opinions:
        return []
    has_majority = any(opinion["kind"] == "majority" for opinion in opinions)
    whose = "the outcome, holding and order are the majority's" if has_majority else "no majority was found among them"
    return [{"code": "separate_opinions", "message": f"the judges wrote {len(opinions)} opinions; {whose}"}]


def decision_warnings(is_undecided: bool) -> list[Problem]:
    message = "it does not seem to be a court's decision, or it stops before the order; so it has no outcome or holding"
    return [{"code": "no_decision", "message": message}] if is_undecided else []
