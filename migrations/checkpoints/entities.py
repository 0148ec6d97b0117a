"""From a tagger's spans to the mentions that the released word graph joined."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

from gnnrr.law.mentions import Mention, to_normal, to_original, without_overlaps
from gnnrr.law.names import with_keys
from gnnrr.law.sides import find_links
from gnnrr.migrations.checkpoints.patterns import VERSUS, legislation, match_patterns
from gnnrr.migrations.checkpoints.precedents import link_precedents, separate_cases
from gnnrr.migrations.checkpoints.statutes import legislation_keys
from gnnrr.text.normalising import normalise


def _overlay(
    mentions: list[Mention], others: Sequence[Mention], yields: Callable[[Mention, Mention], bool]
) -> list[Mention]:
    """Add each of `others` for which every mention that it overlaps `yields`. Both are in order."""
    starts, ends = [mention.start for mention in mentions], [mention.end for mention in mentions]
    added, dropped = [], set[int]()
    for other in others:
        overlapped = range(bisect_right(ends, other.start), bisect_left(starts, other.end))
        if all(yields(mentions[index], other) for index in overlapped):
            added.append(other)
            dropped.update(overlapped)
    return without_overlaps([*(m for index, m in enumerate(mentions) if index not in dropped), *added])


def find_mentions(text: str, tagged: Sequence[Mention] | None, rules_version: int) -> list[Mention]:
    """Return the entities, from a tagger's spans or else from patterns; and from version 2, the links of the sides."""
    normal = normalise(text)
    flat = normal.flat
    if tagged is None:
        mentions = match_patterns(normal)
    else:
        spans = (replace(m, start=m.start + flat.startswith(" ", m.start)) for m in to_normal(normal, tagged))
        mentions = without_overlaps(m for span in spans for m in separate_cases(flat, span) if m.start < m.end)
        mentions = _overlay(mentions, legislation(flat), lambda old, new: new.start <= old.start and old.end <= new.end)
    mentions, references = link_precedents(flat, mentions)
    mentions = _overlay(mentions, references, lambda old, _: not VERSUS.search(flat, old.start, old.end))
    for index, keys in legislation_keys(flat, mentions).items():
        mention = mentions[index]
        mentions[index] = replace(mention, keys=keys or (f"{flat[mention.start : mention.end]} #{index}",))
    linked = with_keys(flat, mentions)
    return to_original(normal, linked + find_links(normal, linked) if rules_version >= 2 else linked)
