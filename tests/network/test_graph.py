"""The processor, the collator and the graph that they build."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gnnrr import GraphCollator
from support import JUDGMENT, SENTENCES
from support.tiny import tiny_model

MODEL, PROCESSOR = tiny_model()


def edges_seen(batch, model=MODEL):
    """The edges that reach the graph layers."""
    seen = []
    with model.graph.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[2])):
        model(**batch)
    return sorted(map(tuple, seen[0].T.tolist()))


@given(
    st.lists(
        st.lists(st.lists(st.sampled_from("abc."), min_size=1, max_size=4), min_size=1, max_size=3),
        min_size=1,
        max_size=3,
    )
)
def test_edges_equal_brute_force(documents):
    """Each word "a" or "b" mentions the entity of that name."""
    sentences = [[" ".join(words) for words in document] for document in documents]
    texts = ["\n".join(document) for document in sentences]
    mentions = [[{"start": i, "end": i + 1} for i, letter in enumerate(text) if letter in "ab"] for text in texts]
    words = [(d, s, word) for d, document in enumerate(documents) for s, row in enumerate(document) for word in row]
    plain = [(i, j) for i in range(len(words)) for j in (i, i + 1) if j < len(words) and words[i][:2] == words[j][:2]]
    names = [(d, word) for d, _, word in words]
    clique = [(i, j) for i, a in enumerate(names) for j, b in enumerate(names) if i != j and a == b and a[1] in "ab"]
    star = [(i, j) for i, j in clique if names.index(names[i]) in (i, j)]
    features = [PROCESSOR.encode(None, *document) for document in zip(sentences, mentions, strict=True)]
    assert edges_seen(GraphCollator("star")(features)) == sorted(plain + star)
    assert edges_seen(GraphCollator("clique")(features)) == sorted(plain + clique)
    assert edges_seen(GraphCollator("none")(features)) == sorted(plain)


def test_found_entity_edges_join_mentions_of_one_entity_in_one_document():
    text = JUDGMENT.replace("\n", "\r\n").replace("the ", "the   ")
    batch = PROCESSOR([text, text])
    linked = set(edges_seen(batch)) - set(map(tuple, batch["edges"].T.tolist()))
    keys = {mention.start: set(mention.keys) for mention in MODEL(**batch).mentions[0]}
    starts = torch.cat([document.word_spans[:, 0] for document in batch["documents"]]).tolist()
    half = len(starts) // 2
    assert {key for source, _ in linked for key in keys[starts[source]]} >= {
        "Section 408, Indian Penal Code",
        "Indian Penal Code",
    }
    for source, target in linked:
        assert keys[starts[source]] & keys[starts[target]]
        assert (source < half) == (target < half)


def test_given_and_found_mentions_build_the_same_graph():
    found = PROCESSOR([JUDGMENT, JUDGMENT])
    mixed = PROCESSOR([JUDGMENT, JUDGMENT], mentions=[MODEL(**found).mentions[0], None])
    assert edges_seen(found) == edges_seen(mixed)
    assert len(edges_seen(PROCESSOR(JUDGMENT, mentions=[]))) < len(edges_seen(PROCESSOR(JUDGMENT)))


def test_a_long_sentence_is_windowed_whole_and_nothing_is_padded():
    sentences = ["The appeal is allowed " * 40, "No."]
    batch = PROCESSOR(sentences=sentences)
    expected = sum(PROCESSOR.tokenizer(sentences, add_special_tokens=False)["input_ids"], [])  # noqa: RUF017
    assert batch["input_ids"][batch["word_of_token"] >= 0].tolist() == expected
    assert len(batch["input_ids"]) == len(expected) + 2 * len(batch["tokens_per_window"])
    assert batch["tokens_per_window"].max() <= 24


def test_words_point_at_the_users_text():
    text = "  The\u200b  “ﬁrst”\r\nappeal [SEP]"
    batch = PROCESSOR(text)
    assert [text[a:b] for a, b in batch["documents"][0].word_spans.tolist()] == [
        "The",
        "“",
        "ﬁrst",
        "”",
        "appeal",
        "[",
        "SEP",
        "]",
    ]
    assert (batch["input_ids"] == PROCESSOR.tokenizer.sep_token_id).sum() == len(batch["tokens_per_window"])


@pytest.mark.parametrize("sentences", [["\u200b"], ["", "The appeal.", "\ue000"]])
def test_a_sentence_without_sub_words_still_gets_a_role(sentences):
    logits = MODEL(**PROCESSOR(sentences=sentences)).logits
    assert len(logits) == len(sentences)
    assert torch.isfinite(logits).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": " "}, "empty"),
        ({"text": []}, "at least one document"),
        ({"sentences": SENTENCES[1], "labels": ["FAC"]}, "1 labels for 4 sentences"),
        ({"sentences": ["A."], "labels": ["FACT"]}, "unknown role 'FACT'"),
        ({"sentences": ["A."], "labels": [-100]}, "unknown role -100"),
        ({"text": "Abc.", "mentions": [{"start": 2, "end": 9}]}, "mention 1 runs from 2 to 9"),
        ({"text": "Abc.", "sentences": ["Xyz."]}, "not in the text"),
        ({"sentences": SENTENCES, "labels": [["FAC"] * 6]}, "one item for each document"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        PROCESSOR(**arguments)
