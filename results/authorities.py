"""A result's entities: the tagger's, with provisions, statutes and cases resolved over the whole judgment."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gnnrr.law.authorities.cases import CitedCase, find_cases
from gnnrr.law.authorities.legislation import find_legislation
from gnnrr.law.links.sides import LINK_TYPES
from gnnrr.law.mentions import Mention, without_overlaps
from gnnrr.results.types import Entity, Footnote, Precedent, ResultSentence
from gnnrr.text.normalising import NormalText, normalise

_RESOLVED = ("PROVISION", "STATUTE", "PRECEDENT", *LINK_TYPES)


def _beneath(upper: Sequence[Mention], lower: Sequence[Mention]) -> list[Mention]:
    """All of `upper`, and those of `lower` that touch none of them."""
    starts, ends = [mention.start for mention in upper], [mention.end for mention in upper]
    free = (mention for mention in lower if bisect_right(ends, mention.start) >= bisect_left(starts, mention.end))
    return without_overlaps([*upper, *free])


def _widened(resolved: Sequence[Mention], tagged: Sequence[Mention], flat: str) -> Iterator[Mention]:
    """The rules know better what a mention names, and the tagger how far it reaches. An open bracket is closed."""
    starts, floor = [mention.start for mention in tagged], 0
    for index, mention in enumerate(resolved):
        ceiling = resolved[index + 1].start if index + 1 < len(resolved) else len(flat)
        near = tagged[max(bisect_right(starts, mention.start) - 1, 0) : bisect_left(starts, mention.end)]
        touching = [other for other in near if other.end > mention.start]
        if len(touching) == 1 and (own := touching[0]).type == mention.type and floor <= own.start < own.end <= ceiling:
            mention = replace(mention, start=min(own.start, mention.start), end=max(own.end, mention.end))
        words, following = flat[mention.start : mention.end], flat[mention.end : min(mention.end + 1, ceiling)]
        unclosed = any(following == b and words.count(a) > words.count(b) for a, b in (("(", ")"), ("[", "]")))
        floor = mention.end + 1 if unclosed else mention.end
        yield replace(mention, end=floor)


def resolve_authorities(
    normal: NormalText,
    mentions: Sequence[Mention],
    sentences: Sequence[ResultSentence],
    footnotes: Sequence[Footnote],
    title: str | None,
    heading_end: int,
) -> tuple[list[Mention], list[CitedCase]]:
    """The entities in order, and the cases cited. All offsets, given and returned, are the user's."""
    bounds = normal.from_original([(mention.start, mention.end) for mention in mentions]).tolist()
    tagged = sorted(
        (Mention(a, b, m.type, m.keys) for m, (a, b) in zip(mentions, bounds, strict=True) if a < b),
        key=lambda m: m.start,
    )
    starts = normal.from_original([row["start"] for row in sentences]).tolist()
    anchored = (note for note in footnotes if note["anchor"] is not None)
    notes = [(int(normal.from_original(note["anchor"] or 0)), normalise(note["text"]).flat) for note in anchored]
    notes += [(len(normal.text), normalise(note["text"]).flat) for note in footnotes if note["anchor"] is None]

    def quoted(place: int) -> bool:
        return sentences[max(bisect_right(starts, place) - 1, 0)]["quoted"]

    cases, named = find_cases(normal, tagged, title, int(normal.from_original(heading_end)), notes)
    legislation = without_overlaps(find_legislation(normal.flat, tagged, quoted, notes))
    resolved = list(_widened(_beneath(named, legislation), tagged, normal.flat))
    entities = _beneath(resolved, [mention for mention in tagged if mention.type not in _RESOLVED])
    offsets = normal.to_original([(mention.start, mention.end) for mention in entities]).tolist()
    # A footnote's place is the character before its mark, which is in the sentence that it belongs to.
    placed = [
        replace(
            case, places=[(a, b) for a, b in normal.to_original([(min(a, b - 1), b) for a, b in case.places]).tolist()]
        )
        for case in cases
    ]
    return [Mention(a, b, m.type, m.keys) for m, (a, b) in zip(entities, offsets, strict=True)], placed


def as_entities(mentions: Sequence[Mention], text: str) -> list[Entity]:
    return [
        {"start": m.start, "end": m.end, "text": text[m.start : m.end], "type": m.type, "keys": list(m.keys)}
        for m in mentions
    ]


def sentences_citing(cases: Sequence[CitedCase], sentences: Sequence[ResultSentence]) -> list[list[int]]:
    starts = [row["start"] for row in sentences]
    return [sorted({max(bisect_right(starts, start) - 1, 0) for start, _ in case.places}) for case in cases]


def listed(cases: Sequence[CitedCase], rows: Sequence[ResultSentence]) -> list[Precedent]:
    """With no treatment, each at the sentence that first cites it."""
    return [
        {
            "name": case.name,
            "citations": list(case.citations.values()),
            "key": case.key,
            "treatment": None,
            "confidence": None,
            "start": rows[places[0]]["start"],
            "end": rows[places[0]]["end"],
        }
        for case, places in zip(cases, sentences_citing(cases, rows), strict=True)
    ]
