import random
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from gnnrr.text.spans import Sentence
from gnnrr.training.corpora.labelled import LabelledDocument, read_labelled
from gnnrr.training.data import TrainingData
from gnnrr.training.recipe import VarietySettings
from gnnrr.training.reformatting import reformatted
from gnnrr.training.splicing import excerpt, join
from support import EXTRA_PARTS, LABELS, SENTENCES
from support.tiny import tiny_model


@pytest.fixture(scope="module")
def tiny():
    return tiny_model(**EXTRA_PARTS)


@pytest.fixture(scope="module")
def documents(tiny):
    model, processor = tiny
    made = [processor.encode(sentences=s, labels=roles) for s, roles in zip(SENTENCES, LABELS, strict=True)]
    return [
        replace(
            document,
            mentions=model(**processor.collator([document])).mentions[0],
            encoder_states=model.encode(document.input_ids, document.tokens_per_window),
        )
        for document in made
    ]


@pytest.mark.parametrize("seed", range(8))
def test_a_spliced_document_is_what_its_sentences_would_give_afresh(tiny, documents, seed):
    (model, processor), chance = tiny, random.Random(seed)
    runs = [(case, *sorted(chance.sample(range(len(LABELS[case]) + 1), 2))) for case in chance.choices((0, 1), k=3)]
    spliced = join([excerpt(documents[case], start, stop) for case, start, stop in runs])
    sentences, labels = ([x for case, a, b in runs for x in source[case][a:b]] for source in (SENTENCES, LABELS))
    fresh = processor.encode(sentences=sentences, labels=labels)
    for name, tensor in vars(fresh).items():
        if isinstance(tensor, torch.Tensor) and name not in ("word_spans", "placement"):
            torch.testing.assert_close(getattr(spliced, name), tensor, msg=name)
    assert [spliced.text[a:b] for a, b in spliced.word_spans] == [fresh.text[a:b] for a, b in fresh.word_spans]
    found = sorted(model(**processor.collator([fresh])).mentions[0], key=lambda mention: mention.start)
    spliced = replace(spliced, mentions=sorted(spliced.mentions, key=lambda mention: mention.start))
    assert [spliced.text[m.start : m.end] for m in spliced.mentions] == [fresh.text[m.start : m.end] for m in found]
    # A mention keeps the keys that its own judgment gave it.
    fresh = replace(fresh, mentions=[replace(m, keys=old.keys) for m, old in zip(found, spliced.mentions, strict=True)])
    ours, theirs = (model(**processor.collator([document])) for document in (spliced, fresh))
    torch.testing.assert_close(ours.logits, theirs.logits)


def versions(tiny, documents, **variety):
    """The roles of the first document, as many steps see it."""
    data = TrainingData(documents, [], tiny[1].collator, None, VarietySettings(**variety))
    seen = (data.varied(0, random.Random(seed)) for seed in range(60))
    return {(document.text, tuple(tiny[1].roles[label] for label in document.targets["role"])) for document in seen}


def test_each_kind_of_variety_changes_only_what_it_should(tiny, documents):
    roles = tuple(LABELS[0])
    assert versions(tiny, documents) == {(documents[0].text, roles)}
    assert {labels for _, labels in versions(tiny, documents, cut=0.5)} == {roles, roles[1:]}
    assert {labels for _, labels in versions(tiny, documents, extract=0.5)} == {roles, roles[1:], roles[:-1]}
    swapped = versions(tiny, documents, swapped=0.9)
    assert {labels for _, labels in swapped} == {roles}
    assert {text.splitlines()[-1] for text, _ in swapped} == {"The appeal is allowed.", "The appeal is dismissed."}


def test_reformatting_unwraps_and_numbers_paragraphs():
    parts = [("IN THE\nHIGH COURT", "PREAMBLE"), ("7. He was   charged\nwith theft. 8.", "FAC"), ("9.", "NONE")]
    parts += [("The appeal\nis allowed.", "RPC")]
    text = " ".join(part for part, _ in parts)
    sentences = [Sentence(text.index(part), text.index(part) + len(part), role=role) for part, role in parts]
    result = reformatted(LabelledDocument("a", text, sentences), random.Random(0))
    assert result.text.strip() == "IN THE\nHIGH COURT\n\n1. He was charged with theft.\n\n2. The appeal is allowed."
    assert result.roles[-3:] == ["PREAMBLE", "FAC", "RPC"]


def test_reformatting_keeps_the_words_of_each_role_in_real_judgments(data):
    def letters(document, role):
        return sum(sum(map(str.isalpha, document.text[s.start : s.end])) for s in document.sentences if s.role == role)

    before = read_labelled(Path(data, "build", "train.json"))[:20]
    after = [reformatted(document, random.Random(0)) for document in before]
    for role in ("PREAMBLE", "FAC", "ANALYSIS", "RATIO", "RPC"):
        assert sum(letters(d, role) for d in after) == pytest.approx(sum(letters(d, role) for d in before), rel=0.02)
