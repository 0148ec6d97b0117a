"""The provisions and precedents that a judgment cites, with where and in which role it cites each."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

from gnnrr.results.types import Result
from gnnrr.writers.base import Row, View

# A footnote's mark may follow a case's name after "& Ors." or a comma.
_MARK_REACH = 12
_PROVISION = re.compile(r"(?:Section|Article|Order|Rule|Regulation) [^#]+")


@dataclass
class Authority:
    name: str
    citing: dict[int, Row] = field(default_factory=dict)  # the sentences, by their number
    footnotes: list[str] = field(default_factory=list)


def find_authorities(result: Result, kind: str, view: View) -> list[Authority]:
    """Those of one entity type, in the order of their first mention in a sentence that `view` shows."""
    sentences, found = result["sentences"], dict[str, Authority]()
    starts = [row["start"] for row in sentences]
    notes = sorted(
        (note for note in result["footnotes"] if note["anchor"] is not None), key=lambda note: note["anchor"]
    )
    anchors, entities = [note["anchor"] for note in notes], result["entities"]
    for index, entity in enumerate(entities):
        number = bisect_right(starts, entity["start"])
        if entity["type"] != kind or not number or not view.shows(sentences[number - 1]["role"]):
            continue
        following = entities[index + 1]["start"] if index + 1 < len(entities) else len(result["text"])
        reach = min(entity["end"] + _MARK_REACH, following)
        for key in entity["keys"] if kind == "PRECEDENT" else filter(_PROVISION.fullmatch, entity["keys"]):
            authority = found.setdefault(key, Authority(key))
            authority.citing[number] = sentences[number - 1]
            if kind == "PRECEDENT":
                authority.name = max(authority.name, " ".join(entity["text"].split()), key=len)
                marked = notes[bisect_right(anchors, entity["start"]) : bisect_left(anchors, reach + 1)]
                authority.footnotes += [note["text"] for note in marked if note["text"] not in authority.footnotes]
    return list(found.values())
