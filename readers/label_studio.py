"""Read Label Studio's JSON, which is also the BUILD corpus's format."""

from collections.abc import Mapping

from gnnrr.readers.errors import InputError
from gnnrr.text.spans import Sentence, checked_span


def is_task(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("data"), dict)


def task_sentences(task: Mapping, text: str, kind: str = "annotations") -> list[Sentence]:
    """The spans of the task's first annotation (or prediction) that is not cancelled, in the order of the text."""
    try:
        # An export lists predictions by number only, unless it was asked to include them.
        live = (item for item in task.get(kind) or () if isinstance(item, dict) and not item.get("was_cancelled"))
        sentences = []
        for number, region in enumerate(next(live, {}).get("result") or (), 1):
            value = region.get("value") or {}
            if "start" not in value or region.get("type", "labels") != "labels":
                continue  # a relation, a comment or a choice for the whole task
            name = f"span {region.get('id', number)}"
            labels = value.get("labels") or [None]
            if not isinstance(labels, list) or len(labels) > 1 or not isinstance(labels[0], str | None):
                raise ValueError(f"{name} has the labels {labels!r}, but a sentence takes one")
            sentences.append(Sentence(*checked_span(value, len(text), name), region.get("id"), labels[0]))
    except (AttributeError, TypeError):
        raise InputError("bad_annotation", f"its {kind} are not in Label Studio's form; export them as JSON") from None
    except ValueError as error:
        raise InputError("bad_annotation", str(error)) from None
    return sorted(sentences, key=lambda sentence: (sentence.start, sentence.end))
