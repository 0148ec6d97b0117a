"""Mentions of legal entities."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gnnrr.text.normalising import NormalText
from gnnrr.text.spans import checked_span


@dataclass(frozen=True)
class Mention:
    """A span of a text. Mentions that share a key name the same entity."""

    start: int
    end: int
    type: str
    keys: tuple[str, ...] = ()


def first_words(mentions: Sequence[Mention], word_spans: NDArray[np.int64]) -> Iterator[tuple[Mention, int]]:
    """Each mention with its first word's number. One that touches no word, as between given sentences, is left out."""
    # The running maximum keeps the search sound when the caller's sentences overlap.
    heads = np.maximum.accumulate(word_spans[:, 1]).searchsorted([mention.start for mention in mentions], "right")
    for mention, head in zip(mentions, heads.tolist(), strict=True):
        if head < len(word_spans) and word_spans[head, 0] < mention.end:
            yield mention, head


def entity_key(kind: str, name: str) -> str:
    """A key that ignores case, spacing and punctuation."""
    return f"{kind}:{''.join(filter(str.isalnum, name.casefold()))}"


def read_mentions(mentions: Sequence[object], text: str) -> list[Mention]:
    """A mention is a mapping like a result's entities. Without `keys`, equal words name one entity."""
    read = []
    for number, item in enumerate(mentions, 1):
        fields = vars(item) if isinstance(item, Mention) else item
        if not isinstance(fields, Mapping):
            raise ValueError(f"mention {number} must be a mapping with start and end")
        start, end = checked_span(fields, len(text), f"mention {number}")
        kind = fields.get("type", "ENTITY")
        keys = fields.get("keys") or [entity_key(kind.lower(), text[start:end])]
        read.append(Mention(start, end, kind, (keys,) if isinstance(keys, str) else tuple(keys)))
    return read


def without_overlaps(mentions: Iterable[Mention]) -> list[Mention]:
    """In order. Of two that overlap the earlier stays, and of two that start together the longer."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


def _at(mentions: Sequence[Mention], spans: NDArray[np.int64]) -> list[Mention]:
    return [
        replace(mention, start=start, end=end) for mention, (start, end) in zip(mentions, spans.tolist(), strict=True)
    ]


def to_normal(normal: NormalText, mentions: Sequence[Mention]) -> list[Mention]:
    return _at(mentions, normal.from_original([(mention.start, mention.end) for mention in mentions]))


def to_original(normal: NormalText, mentions: Sequence[Mention]) -> list[Mention]:
    return _at(mentions, normal.to_original([(mention.start, mention.end) for mention in mentions]))


def as_entities(mentions: Sequence[Mention], text: str) -> list:
    """Return them as a result lists them."""
    return [
        {"start": m.start, "end": m.end, "text": text[m.start : m.end], "type": m.type, "keys": list(m.keys)}
        for m in mentions
    ]
