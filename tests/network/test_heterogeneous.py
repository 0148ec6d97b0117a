import torch
from sklearn.feature_extraction.text import TfidfVectorizer

from gnnrr.network.heterogeneous import STOP_WORDS, number_terms, tf_idf_edges
from support import SENTENCES
from support.tiny import tiny_model


def test_the_edges_carry_scikit_learns_tf_idf_of_each_document_alone():
    _, processor = tiny_model()
    cases = [[*SENTENCES[0], "The charge is a charge.", "It is so."], SENTENCES[1]]
    documents = [processor.encode(sentences=sentences) for sentences in cases]
    batch = processor.collator(documents)
    terms = number_terms([document.text for document in documents], [document.word_spans for document in documents])
    edges, weights = tf_idf_edges(terms, batch["words_per_sentence"], batch["sentences_per_document"])

    words = [d.text[start:end].lower() for d in documents for start, end in d.word_spans.tolist()]
    names = dict(zip(terms.tolist(), words, strict=True))
    ours = {(names[term], sentence): weight for (term, sentence), weight in zip(edges.T.tolist(), weights, strict=True)}
    theirs, first = {}, 0
    for sentences in cases:
        vectoriser = TfidfVectorizer(token_pattern="[a-z]{2,}", stop_words=list(STOP_WORDS))
        for (row, column), weight in vectoriser.fit_transform(sentences).todok().items():
            theirs[vectoriser.get_feature_names_out()[column], first + row] = torch.tensor(weight).float()
        first += len(sentences)
    torch.testing.assert_close(ours, theirs)


def test_a_document_without_a_content_word_is_labelled():
    model, processor = tiny_model(graph="heterogeneous")
    assert model(**processor("It is so.")).logits.isfinite().all()
