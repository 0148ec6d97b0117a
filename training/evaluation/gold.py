"""Score a model, or a file of predictions, against labelled judgments."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from gnnrr.readers.document import Content, Document
from gnnrr.readers.errors import UserError
from gnnrr.results.types import Result
from gnnrr.text.spans import Sentence
from gnnrr.training.corpora.entities import EntityText, read_entity_texts
from gnnrr.training.corpora.labelled import LabelledDocument, read_labelled
from gnnrr.training.evaluation.scoring import calibration_error, score, score_entities

if TYPE_CHECKING:
    from gnnrr.runtime.labeller import Labeller

NO_ROLE = "(none)"


def covering_roles(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[str]:
    """For each gold sentence, the predicted role that covers most of its characters. `predicted` is sorted."""
    starts, reach = [s.start for s in predicted], list(accumulate((s.end for s in predicted), max))
    roles = []
    for sentence in gold:
        cover: Counter[str] = Counter()
        for other in predicted[bisect_right(reach, sentence.start) : bisect_left(starts, sentence.end)]:
            cover[other.role or NO_ROLE] += max(0, min(other.end, sentence.end) - max(other.start, sentence.start))
        roles.append(max(cover, key=cover.__getitem__, default=NO_ROLE))
    return roles


def _scores(gold: Sequence[LabelledDocument], predicted: Sequence[str]) -> dict[str, Any]:
    spelling = {role.casefold(): role for role in predicted}
    references = [spelling.get(role.casefold(), role) for document in gold for role in document.roles]
    return score(predicted, references) | {"documents": len(gold)}


def _words(document: LabelledDocument) -> list[list[str]]:
    return [document.text[sentence.start : sentence.end].split() for sentence in document.sentences]


def _aligned(gold: Sequence[LabelledDocument], path: Path) -> Iterator[str]:
    """Documents are matched by id, or else by their text; those alike in both, in their order."""
    predictions = read_labelled(path, predicted=True)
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


def score_predictions(gold: Sequence[LabelledDocument], path: Path) -> dict[str, Any]:
    return _scores(gold, list(_aligned(gold, path)))


def _label(labeller: "Labeller", content: Content, name: str, path: Path) -> Result:
    result = labeller.label(Document(name, str(path), None, content.itself, place=f"document {name}"))
    if "error" in result:
        raise UserError(result["error"]["message"])
    return result


def score_tagging(gold: Sequence[EntityText], path: Path, labeller: "Labeller") -> dict[str, Any]:
    """Score the entities of the results, as `gnnrr label` would write them."""
    found = []
    for source in tqdm(gold, unit=" texts", disable=None, leave=False):
        entities = _label(labeller, Content(source.text), source.id, path)["entities"] if source.text.strip() else []
        found.append([(entity["start"], entity["end"], entity["type"]) for entity in entities])
    return score_entities(found, [source.entities for source in gold]) | {
        "documents": len(gold),
        "model": labeller.name,
    }


def score_tagged(gold: Sequence[EntityText], path: Path) -> dict[str, Any]:
    """Score a file of predicted entities. Texts are matched by their words, since the offsets must fit."""
    found = {source.text: source.entities for source in read_entity_texts(path)}
    if missing := next((source for source in gold if source.text.strip() and source.text not in found), None):
        raise UserError(f"{path}: it has no predictions for document {missing.id}")
    predicted = [found.get(source.text, []) for source in gold]
    return score_entities(predicted, [source.entities for source in gold]) | {"documents": len(gold)}


def score_model(gold: Sequence[LabelledDocument], path: Path, labeller: "Labeller", from_text: bool) -> dict[str, Any]:
    """With `from_text` the model splits the raw text itself."""
    for document in gold:
        document.checked_roles(labeller.roles, path)
    predicted: list[str] = []
    confidences: list[float] = []
    for document in tqdm(gold, unit=" judgments", disable=None, leave=False):
        content = Content(document.text, None if from_text else document.sentences)
        result = _label(labeller, content, document.id, path)
        sentences = [Sentence(row["start"], row["end"], role=row["role"]) for row in result["sentences"]]
        predicted += covering_roles(document.sentences, sentences) if from_text else [s.role or "" for s in sentences]
        confidences += [row["confidence"] for row in result["sentences"]]
    scores = _scores(gold, predicted) | {"model": labeller.name}
    if from_text:
        return scores
    references = (role for document in gold for role in document.checked_roles(labeller.roles, path))
    correct = [role == reference for role, reference in zip(predicted, references, strict=True)]
    return scores | {"calibration_error": calibration_error(confidences, correct)}
