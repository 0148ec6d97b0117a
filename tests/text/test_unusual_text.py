"""Lost spaces, clauses that look like items, page marks in citations, and legacy fonts."""

import pytest

from gnnrr.law.authorities.citations import find_citations
from gnnrr.text.legacy_fonts import legacy_passages
from gnnrr.text.normalising import normalise
from gnnrr.text.sentences import split_sentences
from support import JUDGMENT


@pytest.mark.parametrize(
    "marked",
    [
        "No notice was given.|Learned counsel agrees.|We have perused the record.",
        "He was paid in 2019.|The rest is due from the bank.|Kishan never got it.",
        "Mr.Rao and Smt.Devi of Dist.Pune wrote to Orvale.Mills@example.org under Cr.P.C. about Exh.No.4.",
        "1.The appeal is dismissed.",
        "He urged two grounds: (i) that there was no notice, and (ii) that there was no hearing.",
        "It falls under Section 149(2)\n\n(a) of the Act.",
        "We direct as follows:|\n\n(i) The bank shall pay.|\n\n(ii) The appeal is allowed.",
    ],
)
def test_where_sentences_end(marked):
    text = marked.replace("|", "")
    assert [text[start:end] for start, end in split_sentences(text)] == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("mark", [" *413 ", "\n\n412\n\n", "\nPage 3 of 9\n", " [*413] "])
@pytest.mark.parametrize(
    ("first", "second"), [("(2011) 14 SCC", "902"), ("AIR 1987", "SC 2981"), ("(2011)", "14 SCC 902")]
)
def test_a_page_mark_breaks_no_citation(first, second, mark):
    text = normalise(f"See *7 also {first}{mark}{second}, where it was held.").text
    ((start, end, words),) = find_citations(text)
    assert (words, text[:start], text[end:]) == (f"{first} {second}", "See *7 also ", ", where it was held.")


def test_a_citation_belongs_to_its_case_or_stands_alone(label):
    text = (
        "We rely on Orvale v. Tessik, (2007) 15 SCC 547 at p. 558 : AIR 2007 SC 9. We have also seen (1999) 2 SCC 11."
    )
    cited = {one["name"]: one["citations"] for one in label(text)["precedents"]}
    assert cited == {"Orvale v. Tessik": ["(2007) 15 SCC 547", "AIR 2007 SC 9"], "(1999) 2 SCC 11": ["(1999) 2 SCC 11"]}


def test_a_legacy_font_is_named_by_its_paragraph_and_a_filter_keeps_its_words_back(label):
    from gnnrr.results.filtering import keep_roles

    hindi = "eSaus ml fnu cSad esa dksbZ iSlk ugha fy;k FkkA"
    assert legacy_passages(JUDGMENT + " McDowell, MacKinnon, iPhone, 5 kms, 3 hrs and 2 mtrs.") == []
    result = label(JUDGMENT.replace("\n\n5. ", f" {hindi}\n\n5. "))
    (warning,) = result["warnings"]
    assert warning["code"] == "not_english" and warning["message"].startswith("¶ 4 (“eSaus")
    assert "eSaus" not in keep_roles(result, ["RPC"])["warnings"][0]["message"]


@pytest.mark.parametrize("model", ["label", "bundled"])
def test_a_typed_footnote_mark_joins_no_number(request, model):
    result = request.getfixturevalue(model)(
        "We rely on Section 30² of the IPC, and Orvale v. Tessik, (2001) 3 SCC 99³."
    )
    assert "Section 30, Indian Penal Code" in [key for entity in result["entities"] for key in entity["keys"]]
    assert result["precedents"][0]["citations"] == ["(2001) 3 SCC 99"]
