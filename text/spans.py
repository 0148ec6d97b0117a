"""Check what a caller gives as a text or its sentences, and place each sentence in the text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real


@dataclass(frozen=True)
class Sentence:
    """A span of a document's text, with the caller's id for it and its known role, if any."""

    start: int
    end: int
    id: object = None
    role: str | None = None


def checked_span(span: Mapping, length: int, what: str) -> tuple[int, int]:
    start, end = span.get("start", -1), span.get("end", -1)
    whole = all(isinstance(offset, Real) and offset % 1 == 0 for offset in (start, end))  # pandas writes 9 as 9.0
    if not (whole and 0 <= start <= end <= length):
        raise ValueError(f"{what} runs from {start!r} to {end!r}, which is not a span of its {length} characters")
    return int(start), int(end)


def place_sentences(sentences: Sequence, text: str | None = None) -> tuple[str, list[Sentence]]:
    """Give each sentence its offsets in `text`, which defaults to the sentences, one to a line.

    A sentence is a string, or a mapping with `text` or with `start` and `end`, and perhaps `id` and `role`.
    """
    if isinstance(sentences, str) or not isinstance(sentences, Sequence):
        raise ValueError(f"sentences must be a list, not {type(sentences).__name__}")
    items = [item if isinstance(item, Mapping) else {"text": item} for item in sentences]
    for number, item in enumerate(items, 1):
        if not isinstance(item.get("text"), str) and (text is None or "start" not in item):
            raise ValueError(f"sentence {number} has no text")
    joined = text is None
    text = "\n".join(item["text"] for item in items) if text is None else text
    placed, position = [], 0
    for number, item in enumerate(items, 1):
        if "start" in item and not joined:
            start, end = checked_span(item, len(text), f"sentence {number}")
        elif (start := text.find(item["text"], position)) >= 0:
            end = start + len(item["text"])
        else:
            raise ValueError(f"sentence {number} is not in the text, or is out of order")
        placed.append(Sentence(start, end, item.get("id"), item.get("role")))
        position = end + joined
    return text, placed


def read_document(item: object) -> tuple[str, list[Sentence] | None]:
    """The text and the given sentences of a string, or of a mapping with `text`, `sentences` or both."""
    fields = {"text": item} if isinstance(item, str) else item
    if isinstance(fields, Mapping) and isinstance(text := fields.get("text"), str | None):
        if fields.get("sentences") is not None:
            return place_sentences(fields["sentences"], text)
        if text is not None:
            return text, None
    raise TypeError(f"a document is a string, or a mapping with `text` or `sentences`; got {item!r:.60}")
