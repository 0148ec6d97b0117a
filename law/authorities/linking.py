"""From a tagger's spans to mentions with keys, which the word graph joins and a result lists."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gnnrr.law.authorities.cases import CitedCase, find_cases
from gnnrr.law.authorities.legislation import find_legislation
from gnnrr.law.heading.case import describe_case, heading_end
from gnnrr.law.mentions import Mention, to_normal, to_original, without_overlaps
from gnnrr.law.names import with_keys
from gnnrr.text.layout import Footnote, Layout
from gnnrr.text.normalising import Span, normalise, without_marks

_RESOLVED = ("PROVISION", "STATUTE", "PRECEDENT")
_BRACKETS = {")": "(", "]": "["}


def _beneath(upper: Sequence[Mention], lower: Sequence[Mention]) -> list[Mention]:
    """Return all of `upper`, and those of `lower` that touch none of them."""
    starts = [mention.start for mention in upper]
    ends = [mention.end for mention in upper]
    free = (mention for mention in lower if bisect_right(ends, mention.start) >= bisect_left(starts, mention.end))
    return without_overlaps([*upper, *free])


def _widened(resolved: Sequence[Mention], tagged: Sequence[Mention], flat: str) -> Iterator[Mention]:
    """The grammar knows better what a mention names, and the tagger how far it reaches. An open bracket is closed."""
    starts = [mention.start for mention in tagged]
    floor = 0
    for index, mention in enumerate(resolved):
        ceiling = resolved[index + 1].start if index + 1 < len(resolved) else len(flat)
        near = tagged[max(bisect_right(starts, mention.start) - 1, 0) : bisect_left(starts, mention.end)]
        touching = [other for other in near if other.end > mention.start]
        if len(touching) == 1 and touching[0].type == mention.type:
            span = touching[0]
            if floor <= span.start < span.end <= ceiling:
                mention = replace(mention, start=min(span.start, mention.start), end=max(span.end, mention.end))
        words = flat[mention.start : mention.end]
        following = flat[mention.end : min(mention.end + 1, ceiling)]
        is_unclosed = following in _BRACKETS and words.count(_BRACKETS[following]) > words.count(following)
        floor = mention.end + is_unclosed
        yield replace(mention, end=floor)


def resolve_authorities(
    text: str,
    mentions: Sequence[Mention],
    quoted: Sequence[tuple[int, bool]],
    footnotes: Sequence[Footnote],
    title: str | None,
    heading_end: int,
    unlisted: Sequence[str] = (),
) -> tuple[list[Mention], list[CitedCase]]:
    """Return the entities in order, and the cases cited. All offsets, given and returned, are the user's.

    `quoted` has each sentence's start, and whether it is in a quotation. Types that are `unlisted` are no entities.
    """
    normal = normalise(without_marks(text))
    tagged = [mention for mention in to_normal(normal, mentions) if mention.start < mention.end]
    tagged.sort(key=lambda mention: mention.start)
    starts = normal.from_original([start for start, _ in quoted]).tolist()
    anchored = (note for note in footnotes if note["anchor"] is not None)
    notes = [(int(normal.from_original(note["anchor"] or 0)), normalise(note["text"]).flat) for note in anchored]
    notes += [(len(normal.text), normalise(note["text"]).flat) for note in footnotes if note["anchor"] is None]

    def is_quoted(place: int) -> bool:
        return quoted[max(bisect_right(starts, place) - 1, 0)][1]

    cases, named = find_cases(normal, tagged, title, int(normal.from_original(heading_end)), notes)
    legislation = without_overlaps(find_legislation(normal.flat, tagged, is_quoted, notes))
    resolved = list(_widened(_beneath(named, legislation), tagged, normal.flat))
    entities = _beneath(resolved, [mention for mention in tagged if mention.type not in (*_RESOLVED, *unlisted)])
    for case in cases:
        # A footnote's place is the character before its mark, which is in the sentence that it belongs to.
        places = normal.to_original([(min(start, end - 1), end) for start, end in case.places])
        case.places = [(start, end) for start, end in places.tolist()]
    return to_original(normal, entities), cases


def link_entities(
    text: str, sentences: Sequence[Span], marked: Sequence[bool], tagged: Sequence[Mention], layout: Layout
) -> tuple[list[Mention], list[CitedCase]]:
    """Return the entities in order, and the cases cited.

    `marked` says which sentences are inside quotation marks. Provisions and cases are found even with no `tagged`.
    """
    normal = normalise(text)
    flat = normal.flat
    # Some tokenisers count the space before a word.
    trimmed = [replace(one, start=one.start + flat.startswith(" ", one.start)) for one in to_normal(normal, tagged)]
    named = to_original(normal, with_keys(flat, [one for one in trimmed if one.start < one.end]))
    end = heading_end(text, sentences)
    title = describe_case(text, end, len(text), named, layout.furniture)["title"]
    quoted = [(start, is_marked) for (start, _), is_marked in zip(sentences, marked, strict=True)]
    return resolve_authorities(text, named, quoted, layout.footnotes, title, end)


def sentences_citing(case: CitedCase, sentence_starts: Sequence[int]) -> list[int]:
    return sorted({max(bisect_right(sentence_starts, start) - 1, 0) for start, _ in case.places})


def listed(cases: Sequence[CitedCase], sentences: Sequence[Span]) -> list:
    """Return the cases as a result's precedents, with no treatment, each at the sentence that first cites it."""
    starts = [start for start, _ in sentences]
    precedents = []
    for case in cases:
        start, end = sentences[sentences_citing(case, starts)[0]]
        names = {"name": case.name, "citations": list(case.citations.values()), "key": case.key}
        precedents.append({**names, "treatment": None, "confidence": None, "start": start, "end": end})
    return precedents
