"""Have an earlier checkpoint label what the training files do not, so that a new model keeps or gains those heads."""

import logging
from collections.abc import Collection
from dataclasses import replace

from tqdm.auto import tqdm

import gnnrr
from gnnrr.results.types import Result
from gnnrr.training.corpora.gathering import Corpus
from gnnrr.training.corpora.labelled import LabelledDocument

logger = logging.getLogger(__name__)

TAUGHT_FIELDS = ("quoted", "holding", "brief", "outcome", "precedents", "overruled")
_SURE = 0.3  # of a sentence that the teacher would put in a brief


def as_labels(result: Result) -> dict[str, dict[str, object]]:
    """Return, for each field, the part of a training row that says what the result does. A doubt teaches nothing."""
    numbers = {row["start"]: number for number, row in enumerate(result["sentences"])}
    labels: dict[str, dict[str, object]] = {"entities": {"entities": result["entities"]}}
    if result["holding"]:
        labels["holding"] = {"holding": [numbers[held["start"]] for held in result["holding"]]}
        labels["quoted"] = {"quoted": [number for number, row in enumerate(result["sentences"]) if row["quoted"]]}
    if result["brief"]:
        labels["brief"] = {"brief": [numbers[line["start"]] for line in result["brief"] if line["confidence"] >= _SURE]}
        labels["overruled"] = {
            "overruled": [{**item, "sentence": numbers[item["start"]]} for item in result["overruled"]]
        }
    if (outcome := result["outcome"]) and outcome["label"]:
        labels["outcome"] = {"outcome": outcome["label"], "decision": [numbers[outcome["start"]]]}
    if treated := [{**item, "sentence": numbers[item["start"]]} for item in result["precedents"] if item["treatment"]]:
        labels["precedents"] = {"precedents": treated}
    return labels


def with_teachers_labels(corpus: Corpus, teacher: str, fields: Collection[str]) -> tuple[Corpus, list[str]]:
    """Add those of `fields` that no training document has. Return the corpus, and the fields that it has gained."""
    lacking = [name for name in fields if name not in corpus.fields]
    if not lacking:
        return corpus, []
    label = gnnrr.load(teacher)

    def taught(document: LabelledDocument) -> LabelledDocument:
        if not any(document.roles):
            return document
        spans = [(sentence.start, sentence.end) for sentence in document.sentences]
        result = label({"text": document.text, "sentences": [{"start": start, "end": end} for start, end in spans]})
        if "error" in result or (document.fields and list(document.numbered) != spans):
            return document
        added = {
            key: value for name, part in as_labels(result).items() if name in lacking for key, value in part.items()
        }
        return replace(document, fields={**document.fields, **added}, numbered=spans)

    train = [taught(document) for document in tqdm(corpus.train, "labelling", unit="document", disable=None)]
    corpus = replace(corpus, train=train, held_out=list(map(taught, corpus.held_out)))
    if gained := [name for name in lacking if name in corpus.fields]:
        logger.info("your files have no %s, so those are learnt from the labels of %s", ", ".join(gained), teacher)
    return corpus, gained
