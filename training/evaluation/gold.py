"""Score a model, or a file of predictions, against labelled judgments."""

import logging
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tqdm import tqdm

from gnnrr.network.scoring import Scores, calibration_error, score, score_entities
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.document import Content, Document
from gnnrr.readers.errors import UserError
from gnnrr.readers.inputs import read_path
from gnnrr.results.types import Result
from gnnrr.text.normalising import Span
from gnnrr.text.spans import Sentence
from gnnrr.training.corpora.entities import EntityText, read_entity_texts
from gnnrr.training.corpora.labelled import LabelledDocument, read_labelled
from gnnrr.training.evaluation.alignment import Alignment
from gnnrr.training.evaluation.brief import Briefed, score_briefs

if TYPE_CHECKING:
    from gnnrr.runtime.labeller import Labeller

logger = logging.getLogger(__name__)

NO_ROLE = "(none)"
# What the model is given: the original files, the labelled text to split itself, or its sentences.
Source = Literal["files", "text", "sentences"]


def covering(gold: Sequence[Span | None], predicted: Sequence[Sentence]) -> list[int | None]:
    """For each gold span, the longest predicted sentence of the role that covers most of it. `predicted` is sorted."""
    starts, reach = [s.start for s in predicted], list(accumulate((s.end for s in predicted), max))
    chosen: list[int | None] = []
    for start, end in (span or (0, 0) for span in gold):
        near = range(bisect_right(reach, start), bisect_left(starts, end))
        shared = {i: max(0, min(predicted[i].end, end) - max(predicted[i].start, start)) for i in near}
        cover: Counter[str | None] = Counter()
        for index, size in shared.items():
            cover[predicted[index].role] += size
        role = max(cover, key=cover.__getitem__, default=None)
        chosen.append(max((i for i in near if predicted[i].role == role), key=shared.__getitem__, default=None))
    return chosen


def covering_roles(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[str]:
    places = covering([(sentence.start, sentence.end) for sentence in gold], predicted)
    return [NO_ROLE if index is None else predicted[index].role or NO_ROLE for index in places]


def _scores(gold: Sequence[LabelledDocument], predicted: Sequence[str]) -> Scores:
    spelling = {role.casefold(): role for role in predicted}
    references = [spelling.get(role.casefold(), role) for document in gold for role in document.roles]
    return score(predicted, references) | {"documents": len(gold)}


def _words(document: LabelledDocument) -> list[list[str]]:
    return [document.text[sentence.start : sentence.end].split() for sentence in document.sentences]


def _aligned(gold: Sequence[LabelledDocument], path: Path, encoding: str | None) -> Iterator[str]:
    """Documents are matched by id, or else by their text; those alike in both, in their order."""
    predictions = read_labelled(path, predicted=True, encoding=encoding)
    by_id: dict[str, deque[LabelledDocument]] = defaultdict(deque)
    for document in predictions:
        by_id[document.id].append(document)
    by_text = {document.text: document for document in predictions}
    for document in gold:
        match = by_id[document.id].popleft() if by_id[document.id] else by_text.get(document.text)
        if match is None:
            raise UserError(f"{path}: it has no predictions for document {document.id}")
        if _words(match) == _words(document):
            yield from match.roles
        elif match.text == document.text:
            yield from covering_roles(document.sentences, match.sentences)
        elif len(match.sentences) == len(document.sentences):
            yield from match.roles
        else:
            counts = f"{len(match.sentences)} sentences, but {len(document.sentences)} in the gold file"
            raise UserError(f"{path}: document {document.id} has another text and {counts}")


def score_predictions(gold: Sequence[LabelledDocument], path: Path, encoding: str | None = None) -> Scores:
    return _scores(gold, list(_aligned(gold, path, encoding)))


def _label(labeller: "Labeller", content: Content, name: str, path: Path) -> Result:
    result = labeller.label(Document(name, str(path), None, content.itself, place=f"document {name}"))
    if "error" in result:
        raise UserError(result["error"]["message"])
    return result


def score_tagging(gold: Sequence[EntityText], path: Path, labeller: "Labeller") -> Scores:
    """Score the entities of the results, as `gnnrr label` would write them."""
    found = []
    for source in tqdm(gold, unit=" texts", disable=None, leave=False):
        entities = _label(labeller, Content(source.text), source.id, path)["entities"] if source.text.strip() else []
        found.append([(entity["start"], entity["end"], entity["type"]) for entity in entities])
    scores = score_entities(found, [source.entities for source in gold])
    return scores | {"documents": len(gold), "model": labeller.name}


def score_tagged(gold: Sequence[EntityText], path: Path, encoding: str | None = None) -> Scores:
    """Score a file of predicted entities. Texts are matched by their words, since the offsets must fit."""
    found = {source.text: source.entities for source in read_entity_texts(path, encoding)}
    if missing := next((source for source in gold if source.text.strip() and source.text not in found), None):
        raise UserError(f"{path}: it has no predictions for document {missing.id}")
    predicted = [found.get(source.text, []) for source in gold]
    return score_entities(predicted, [source.entities for source in gold]) | {"documents": len(gold)}


def _from_file(labeller: "Labeller", file: Path) -> Result:
    result = labeller.label(next(read_path(file, InputOptions(ocr=labeller.ocr))))
    if "error" in result:
        raise UserError(f"{result['error']['message']}, or score with --given-sentences")
    return result


def usual_source(gold: Sequence[LabelledDocument], path: Path) -> Source:
    """The original files, where the labelled file names them all and they are beside it."""
    if not all(document.file for document in gold):
        return "sentences"
    if not any((path.parent / str(document.file)).exists() for document in gold):
        logger.warning("%s: the files that it names are not there, so its own sentences are scored", path)
        return "sentences"
    return "files"


@dataclass(frozen=True)
class Scored:
    """A result, and for each gold sentence the role that it gives and its confidence."""

    document: LabelledDocument
    result: Result
    alignment: Alignment
    roles: list[str]
    confidences: list[float]


def label_gold(document: LabelledDocument, path: Path, labeller: "Labeller", source: Source) -> Scored:
    """A gold sentence that the reader left out, such as a page's header, is taken to be called NONE."""
    if source == "files":
        result = _from_file(labeller, path.parent / str(document.file))
    else:
        given = document.sentences if source == "sentences" else None
        content = Content(document.text, given, footnotes=list(document.layout.footnotes))
        result = _label(labeller, content, document.id, path)
    alignment, rows = Alignment(document.text, result["text"]), result["sentences"]
    places: Sequence[int | None] = range(len(rows))
    if source != "sentences":
        sentences = [Sentence(row["start"], row["end"], role=row["role"]) for row in rows]
        places = covering([alignment(sentence.start, sentence.end) for sentence in document.sentences], sentences)
    dropped = "NONE" if source == "files" and "NONE" in labeller.roles else NO_ROLE
    roles = [dropped if index is None else rows[index]["role"] for index in places]
    confidences = [1.0 if index is None else rows[index]["confidence"] for index in places]
    return Scored(document, result, alignment, roles, confidences)


def label_all(gold: Sequence[LabelledDocument], path: Path, labeller: "Labeller", source: Source) -> list[Scored]:
    for document in (document for document in gold if any(document.roles)):
        document.checked_roles(labeller.roles, path)
    return [label_gold(one, path, labeller, source) for one in tqdm(gold, unit=" judgments", disable=None, leave=False)]


def score_labelled(scored: Sequence[Scored]) -> Scores:
    """Score the roles and their calibration, and the brief, as far as each has labels."""
    scores: Scores = {"documents": len(scored)}
    if with_roles := [one for one in scored if any(one.document.roles)]:
        predicted = [role for one in with_roles for role in one.roles]
        references = [role for one in with_roles for role in one.document.roles]
        correct = [ours.casefold() == theirs.casefold() for ours, theirs in zip(predicted, references, strict=True)]
        scores = _scores([one.document for one in with_roles], predicted)
        confidences = [confidence for one in with_roles for confidence in one.confidences]
        scores["calibration_error"] = calibration_error(confidences, correct)
    briefed = [
        Briefed(one.document.brief, one.document.sentences, one.result, one.alignment)
        for one in scored
        if one.document.brief
    ]
    return scores | score_briefs(briefed)


def score_model(gold: Sequence[LabelledDocument], path: Path, labeller: "Labeller", source: Source) -> Scores:
    return score_labelled(label_all(gold, path, labeller, source)) | {"model": labeller.name, "from": source}
