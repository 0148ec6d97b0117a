import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnnrr.text.sentences import split_sentences


def sentences_of(text):
    return [text[start:end] for start, end in split_sentences(text)]


# A bar marks each boundary.
@pytest.mark.parametrize(
    "marked",
    [
        "He was convicted u/s. 302 r/w. Sec. 34 I.P.C.| The appeal failed.",
        "M/s. Sunrise Traders Pvt. Ltd. is the assessee.| It paid Rs. 4,000/- w.e.f. 1.4.1999.",
        "The Ld. Counsel relied on P.W. 3 and Ex. P-4.| P.W. 3 turned hostile.",
        "See K.M. Nanavati v. State of Maharashtra, A.I.R. 1962 S.C. 605.| That case differs.",
        "Mr. A. K. Sen and Smt. Devi appeared in Crl. A. No. 5 of 2001.| They were heard.",
        "Kishan Lal ... Appellant|\n\nVersus",
        '"No court shall act." (para 4)| Further, it held so.',
        "It was sold to Tata & Co.| The sale stands.",
        "Tag with SLP [Crl.] No. 7725/2024.| List it.",
        "1. Leave granted.|\n2. The facts are these.| 3. We agree.",
        "It is entered in Register No.\n47.| This shows an intention.",
        "He was charged under Section\n302.| He pleaded not guilty.",
        'Section 19 reads as under:| "19. Previous sanction.- No court shall act."| We agree.',
        "The grounds are:|\n(a) that he was absent;|\n(b) that he was ill; and|\n(c) that he was not heard.",
        "IN THE SUPREME COURT OF INDIA|\n\nRAM ...APPELLANT|\n\nJ U D G M E N T|\nThe appeal is by special leave.",
        "It ended there.|\nFacts of the case|\nThe appellant was a clerk in the office of the Collector.",
        "The appellant was a clerk in the office of the\n\nCollector of Pune, and was dismissed in\n\n1998.",
        "The Judgment of the Court was delivered by BOSE J.--|The question is short.",
        "Was he there?| Never.| He was not.",
        "वाद खारिज है।| आदेश हुआ।",
    ],
)
def test_boundaries(marked):
    assert sentences_of(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


PIECES = [
    "Mr.",
    "The",
    "appeal",
    "failed.",
    "No.",
    "12.",
    "(a)",
    '"',
    "held:",
    "ORDER",
    "\n",
    "\n\n",
    "J.",
    "-",
    "it's",
]
legal_texts = st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join)


@given(st.text(st.characters()) | legal_texts)
def test_sentences_are_in_order_and_cover_all_but_white_space(text):
    spans = split_sentences(text)
    assert [offset for span in spans for offset in span] == sorted(offset for span in spans for offset in span)
    assert "".join("".join(sentences_of(text)).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in sentences_of(text))


@given(legal_texts)
def test_line_ends_spaces_and_curly_quotes_move_no_boundary(text):
    retyped = text.replace("\n", "\r\n").replace(" ", " \u00a0 ").replace('"', "“").replace("'", "’")
    assert [len(s.split()) for s in sentences_of(retyped)] == [len(s.split()) for s in sentences_of(text)]


def test_few_role_changes_in_builds_training_text_fall_inside_a_sentence(data):
    inside = changes = 0
    for task in json.loads((data / "build" / "train.json").read_bytes()):
        text, values = task["data"]["text"], [region["value"] for region in task["annotations"][0]["result"]]
        spans = split_sentences(text)
        for before, after in zip(values, values[1:], strict=False):  # noqa: RUF007
            if before["labels"] != after["labels"]:
                cut, changes = after["start"], changes + 1
                inside += any(
                    a < cut < b and min(len(text[a:cut].split()), len(text[cut:b].split())) > 2 for a, b in spans
                )
    assert inside / changes < 0.05
