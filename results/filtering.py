"""Keep only the sentences of some roles. Every output is written from what this leaves, so none can show more."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from gnnrr.results.types import Entity, Hidden, Precedent, Result

_OF_SENTENCES = ("holding", "order", "brief", "overruled")
_QUOTED = re.compile(r" \(“.*?…”\)")  # the opening words of a passage that a warning names


def blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Return `text` with spaces in place of all that lies outside `spans`, so that offsets still hold."""
    pieces = []
    reached = 0
    for start, end in [*sorted(spans), (len(text), len(text))]:
        gap = text[reached:start]
        pieces.append(gap if gap.isspace() else " " * len(gap))
        pieces.append(text[max(start, reached) : end])
        reached = max(reached, end)
    return "".join(pieces)


def kept_roles(result: Result) -> list[str] | None:
    """Return the roles that a result was filtered to, or None if it is whole."""
    return result.get("options", {}).get("roles")


def sentence_numbers(result: Result) -> Sequence[int]:
    """Return each sentence's place in the whole judgment, from 1."""
    return result["kept"]["numbers"] if "kept" in result else range(1, len(result["sentences"]) + 1)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _with_own_keys(entities: list[Entity]) -> list[Entity]:
    """A person's key is the fullest form of the name, which only a sentence that was left out may have."""
    shown = " ".join(_letters(entity["text"]) for entity in entities)
    renamed: dict[str, str] = {}
    for entity in entities:
        for key in entity["keys"]:
            kind, _, name = key.partition(":")
            if kind == "name" and _letters(name) not in shown:
                renamed.setdefault(key, f"name:{_letters(entity['text'])}")
    return [entity | {"keys": [renamed.get(key, key) for key in entity["keys"]]} for entity in entities]


def keep_roles(result: Result, roles: Sequence[str]) -> Result:
    """Return the result without the words of any other role. Its `case` and the outcome's label stay."""
    if "error" in result:
        return result
    earlier = kept_roles(result)
    roles = [role for role in roles if earlier is None or role in earlier]
    numbered = zip(sentence_numbers(result), result["sentences"], strict=True)
    kept = {number: row for number, row in numbered if row["role"] in roles}
    spans = sorted((row["start"], row["end"]) for row in kept.values())

    def span_around(start: int, end: int) -> tuple[int, int] | None:
        index = bisect_right(spans, start, key=lambda span: span[0])
        return spans[index - 1] if index and end <= spans[index - 1][1] else None

    entities = [entity for entity in result["entities"] if span_around(entity["start"], entity["end"])]
    first_mentions = {key: entity for entity in reversed(entities) for key in entity["keys"]}

    def cited(precedent: Precedent) -> Precedent | None:
        mention = first_mentions.get(precedent["key"])
        span = span_around(precedent["start"], precedent["end"])
        span = span or (mention and span_around(mention["start"], mention["end"]))
        return precedent | {"start": span[0], "end": span[1]} if span else None

    filtered = result.copy()
    filtered["text"] = blanked(result["text"], spans)
    filtered["sentences"] = list(kept.values())
    filtered["segments"] = [segment for segment in result["segments"] if segment["role"] in roles]
    filtered["entities"] = _with_own_keys(entities)
    filtered["footnotes"] = [
        note for note in result["footnotes"] if note["anchor"] and span_around(note["anchor"] - 1, note["anchor"])
    ]
    for name in filter(result.__contains__, _OF_SENTENCES):
        filtered[name] = [one for one in result[name] if span_around(one["start"], one["end"])]  # type: ignore[literal-required]
    if "precedents" in result:
        filtered["precedents"] = list(filter(None, map(cited, result["precedents"])))
    filtered["warnings"] = [{**one, "message": _QUOTED.sub("", one["message"])} for one in result["warnings"]]
    filtered.pop("answers", None)  # we cannot tell which sentences they give away
    filtered.pop("options", None)
    filtered["options"] = {"roles": roles}
    if result.get("options", {}).get("scores"):
        filtered["options"]["scores"] = True
    # A result that was filtered without `kept` no longer knows how long its judgment was.
    if "kept" in result or earlier is None:
        total = filtered.pop("kept")["of"] if "kept" in result else len(result["sentences"])
        filtered["kept"] = {"numbers": list(kept), "of": total}
        before = result["kept"].get("hidden") if "kept" in result else None
        hidden = before.copy() if before else Hidden(holding=0, order=0)
        hidden["holding"] += len(result.get("holding", ())) - len(filtered.get("holding", ()))
        hidden["order"] += len(result.get("order", ())) - len(filtered.get("order", ()))
        if any(hidden.values()):
            filtered["kept"]["hidden"] = hidden
    return filtered
