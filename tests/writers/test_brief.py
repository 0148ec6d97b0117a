"""The brief, in Markdown and for Word."""

import io
import re

import docx
import pytest
from markdown_it import MarkdownIt

from gnnrr.results.filtering import keep_roles
from gnnrr.writers.base import View
from gnnrr.writers.formats import WRITERS
from support.results import HOSTILE, answered_result, shown_result


def brief(*rows, keep=None, **view):
    result = shown_result(*rows)
    return WRITERS["brief"](View(**view)).whole(keep_roles(result, keep) if keep else result)


def sections(text):
    parts = re.split(r"^###? (.*)\n", text.partition("\n---\n")[0], flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def test_it_makes_no_link_tag_or_list_of_a_judgments_words():
    texts = [HOSTILE, "1. See www.example.com or a@example.com", "# ![x](y) `z` <b>*a*</b> &amp; \\"]
    text = WRITERS["brief"](View()).whole(shown_result(*((text, "RPC") for text in texts), id="[a](b) <i>"))
    page = MarkdownIt().render(text)
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "h2", "ul", "li", "em", "p", "hr"}
    assert "<li># ![x](y) `z` &lt;b&gt;*a*&lt;/b&gt; &amp;amp; \\ " in page
    assert not re.search(r"https://|www\.|\w@", text)


ORDER = ["Outcome", "Holding", "Decision", "Issues", "The court below", "Petitioner's arguments"]
ORDER += ["Respondent's arguments", "Facts", "Provisions cited", "Precedents cited", "Followed", "Distinguished"]


def test_it_answers_first_and_gives_every_line_its_place():
    text = WRITERS["brief"](View()).whole(answered_result())
    found = sections(text)
    assert text.startswith("# Meera Nair v. State of Uttara\n")
    assert list(found) == ORDER
    assert "**Allowed**\n\n- The appeal is allowed. *(¶ 9, p. 3)*" in found["Outcome"]
    assert "given no notice. *(¶ 8, pp. 2–3)*" in found["Holding"]
    assert found["Distinguished"].strip() == "- Kavya Rao v. Union of India, (2020) 7 SCC 903 *(¶ 7, p. 2; ¶ 4, p. 1)*"
    assert "The suit is dismissed" not in text


def test_the_word_file_has_the_same_words_under_real_headings():
    result = answered_result(id=HOSTILE + "\0\uffff")
    data = WRITERS["docx"](View()).file(result)
    paragraphs = docx.Document(io.BytesIO(data)).paragraphs
    assert [p.text for p in paragraphs if p.style.name in ("Heading 2", "Heading 3")] == ORDER
    assert (paragraphs[0].style.name, paragraphs[0].text) == ("Heading 1", "Meera Nair v. State of Uttara")
    lines = re.findall(r"^- (.*) \*(\(.*\))\*$", WRITERS["brief"](View()).whole(result), re.MULTILINE)
    assert [p.text for p in paragraphs if p.style.name == "List Bullet"] == [" ".join(line) for line in lines]
    assert data == WRITERS["docx"](View()).file(result)


def test_an_unsure_outcome_is_not_guessed():
    result = answered_result()
    result["outcome"]["label"] = None
    assert "**Not certain: read the order**" in WRITERS["brief"](View()).whole(result)


def test_it_counts_what_it_leaves_out_unless_roles_asks_for_all():
    rows = [(f"Fact number {number} is told.", "FAC", {"paragraph": str(number)}) for number in range(1, 11)]
    assert "- Fact number 6 is told. *(¶ 6)*\n\n*4 more" in brief(*rows)
    assert "6 of the judgment's 10 sentences; 4 are left out" in brief(*rows)
    assert brief(*rows, keep=["FAC"]).count("Fact number") == 10


def test_the_order_is_whole_with_its_directions_and_a_dismissal_in_the_reasons():
    directions = [(f"({number}) Direction {number} shall be obeyed.", "RPC") for number in range(1, 40)]
    directions[20] = (directions[20][0], "FAC")
    text = brief(("There is no merit, and the petition is dismissed.", "RATIO"), *directions)
    assert sections(text)["Decision"].count("\n- ") == 40


def test_a_quoted_ruling_is_never_the_decision():
    rows = ("The suit is decreed.", "RPC", {"quoted": True}), ("The decree is set aside.", "RPC")
    assert "The suit is decreed" not in brief(*rows)
    asked = sections(brief(*rows, keep=["RPC"]))
    assert asked["Decision"].strip() == "- The decree is set aside. *(sentence 2)*"
    assert "The suit is decreed" in asked["Quoted, and not this court's own words"]


@pytest.mark.parametrize(
    "rows",
    [
        [("He was a clerk.", "FAC")],
        [("The following table summarizes the dues.", "ISSUE")],
        [("Whether reportable?", "ISSUE")],
        [("The Tribunal framed these issues:", "ISSUE"), ("(i) Whether the driver was rash? OPM", "ISSUE")],
    ],
)
def test_no_filler_is_offered_as_an_issue(rows):
    assert sections(brief(*rows))["Issues"].strip() == "*No issue framed.*"


def test_a_result_of_the_first_release_gets_a_brief_from_its_roles():
    result = shown_result(
        (
            "He cites Ram Oberoi v. State and Section 3 of the Arms Act, which is penal.",
            "ARG_PETITIONER",
            {"paragraph": "2"},
        ),
        ("Ram Oberoi (supra) binds us.", "PRE_RELIED", {"paragraph": "5"}),
        ("We hold that he had a licence.", "ANALYSIS", {"paragraph": "6"}),
        footnotes=[{"marker": "1", "text": "AIR 1960 SC 5", "page": 1, "anchor": 28}],
    )
    found = sections(WRITERS["brief"](View()).whole(result))
    assert "We hold that he had a licence" in found["Holding"]
    assert found["Provisions cited"].strip() == "- Section 3, Arms Act *(¶ 2)*"
    assert found["Precedents cited"].strip() == "- Ram Oberoi v. State, AIR 1960 SC 5 *(¶ 2; ¶ 5)*"
    assert not {"Outcome", "Followed"} & set(found)


def test_an_order_that_is_all_directions_is_given_from_its_heading():
    rows = [("UPON hearing the counsel, the Court made the following", "NONE"), ("O R D E R", "NONE")]
    text = brief(*rows, ("Issue notice, returnable in four weeks.", "NONE"), ("There shall be a stay.", "RPC"))
    assert [words in text for words in ("UPON", "Issue notice", "a stay")] == [False, True, True]
