"""Paragraph numbers and quotations."""

import pytest

from gnnrr.migrations.checkpoints import quotations
from gnnrr.text.sentences import split_sentences


def locate(*arguments):
    return zip(*quotations.locate(*arguments), strict=True)


# Each line is a sentence, after its paragraph's number and a Q if it is quoted.
LAYOUTS = {
    "quoted numbers that would fit": """
        1  | 1. The appeal is against a decree.
        2  | 2. In an earlier case this Court held:
        2Q | “3. The suit is barred.
        2Q | 4. The appeal is allowed.”
        3  | 3. We do not agree.
        4  | 4. The appeal is dismissed.""",
    "a list that runs past its paragraph": """
        1  | 1. The appeal is against a decree.
        2  | 2. The grounds are these:
        2  | 1. He was absent.
        2  | 2. He was ill.
        2  | 3. He was not heard.
        2  | 4. He was a minor.
        3  | 3. None has merit.
        4  | 4. Nor has the cross-appeal.
        5  | 5. The appeal is dismissed.""",
    "a list that ends on its paragraph's number": """
        1  | 1. The appeal is against a decree.
        2  | 2. The grounds are these:
        2  | 1. He was absent.
        2  | 2. He was ill.
        3  | 3. The appeal is dismissed.""",
    "numbered parties": """
        -  | 1. RAM LAL
        -  | 2. SHYAM LAL
        -  | JUDGMENT
        1  | 1. The appeal is against a decree.
        2  | 2. We have heard counsel.
        3  | 3. We see no error.
        4  | 4. The appeal is dismissed.""",
    "sub-paragraphs, after an unnumbered first": """
        -  | Leave granted.
        2  | 2. The facts are short.
        2.1| 2.1 The suit was filed in time.
        2.2| 2.2 It was decreed.
        3  | 3. The appeal is dismissed.""",
    "a quotation that is never closed": """
        1  | 1. The trial court said this:
        1Q | "The suit is decreed.
        2  | 2. That was wrong.
        3  | 3. The word "shall" binds.
        4  | 4. The appeal is allowed.""",
    "a mark on each quoted paragraph": """
        -  | The trial court said this:
        -Q | "The suit is in time.
        -Q | "It is decreed."
        -  | We disagree.""",
    "a quotation inside a quotation": """
        -  | The High Court said this:
        -Q | “The word “may” confers a choice.
        -Q | The petition is allowed.”
        -  | We disagree.""",
    "a quotation without marks": """
        1  | 1. In an earlier case it was observed as under:
        1Q | Delay defeats equity.
        2  | 2. We hold as follows:
        2  | The appeal is dismissed.""",
    "a second opinion": """
        1  | 1. The appeal is against a decree.
        2  | 2. We have heard counsel.
        3  | 3. It is dismissed.
        3  | RAO, J.
        1  | 1. I agree with the result.
        2  | 2. My reasons differ.
        3  | 3. They are short.""",
    "a lone section number": """
        -  | The charge is murder.
        -  | 302. Punishment for murder is death.
        -  | The appeal is dismissed.""",
    "an extract": """
        12 | 12. We have heard counsel.
        13 | 13. The appeal is dismissed.""",
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(layout):
    marks, sentences = zip(*(map(str.strip, line.split("|")) for line in layout.strip().splitlines()), strict=True)
    text = "\n\n".join(sentences)
    assert tuple(f"{number or '-'}{'Q' * quoted}" for number, quoted in locate(text, split_sentences(text))) == marks


def test_a_list_does_not_number_a_judgment_that_has_no_numbers():
    text = (
        "The grounds are these:\n1. He was absent.\n2. He was ill.\n3. He was a minor.\n"
        + "We disagree with it. " * 200
    )
    assert {number for number, _ in locate(text, split_sentences(text))} == {None}


@pytest.mark.parametrize(("lead", "quoted"), [("The section reads as under:", True), ("We direct as under:", False)])
def test_an_indented_block_is_a_quotation_only_if_introduced_as_one(lead, quoted):
    block = "No suit shall lie.\n\nNo appeal shall lie."
    text = f"{lead}\n\n{block}\n\nThat is all."
    flags = [flag for _, flag in locate(text, split_sentences(text), [(text.index(block), text.index("\n\nThat"))])]
    assert flags == [False, quoted, quoted, False]
