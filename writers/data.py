"""The formats for programs: JSON Lines, and tasks for Label Studio."""

import json
import re

from gnnrr.results.types import RESULT_VERSION, Result, ResultSentence
from gnnrr.writers.base import Writer, messages_of, place_of

# JSON lets these stand, but terminals obey them, and some readers take them for line ends.
_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def to_json(value: object) -> str:
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


class JsonLinesWriter(Writer):
    extension = "jsonl"
    is_verbatim = True

    def document(self, result: Result, number: int) -> str:
        return to_json(result) + "\n"


class LabelStudioWriter(Writer):
    """The roles are predictions, not annotations: Label Studio offers them to be corrected."""

    extension = "json"
    is_verbatim = True
    separator = ",\n"

    def opening(self, title: str | None = None) -> str:
        return "[\n"

    def _region(self, row: ResultSentence, number: int) -> dict[str, object]:
        meta: dict = {name: row.get(name) for name in ("page", "paragraph", "quoted")}
        if note := ", ".join(filter(None, [place_of(row), "quoted" if row["quoted"] else ""])):
            meta["text"] = [note]  # the one field of a region's meta that Label Studio shows
        if self.view.scores and "scores" in row:
            meta["scores"] = row["scores"]
        return {
            "id": str(row.get("id", f"s{number}")),
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": row["start"], "end": row["end"], "text": row["text"], "labels": [row["role"]]},
            "score": row["confidence"],
            "meta": meta,
        }

    def document(self, result: Result, number: int) -> str:
        task: dict = {"id": result["id"]} if isinstance(result["id"], int) else {}
        # Label Studio numbers its tasks anew, so the judgment's own id travels in the data.
        task["data"] = {"text": result.get("text", ""), "id": result["id"], "source": result["source"]}
        task["meta"] = result.get("meta", {}) | {"format_version": RESULT_VERSION, "messages": messages_of(result)}
        if "error" not in result:
            task["meta"] |= {"case": result["case"], "entities": result["entities"]}
            regions = [self._region(row, index) for index, row in enumerate(result["sentences"], 1)]
            score = round(sum(row["confidence"] for row in result["sentences"]) / max(len(regions), 1), 6)
            task["predictions"] = [{"model_version": result["model"], "score": score, "result": regions}]
        return to_json(task)

    def closing(self) -> str:
        return "\n]\n"
