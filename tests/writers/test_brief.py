"""The brief, in Markdown and for Word."""

import io
import re

import docx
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
    texts = [HOSTILE, "1. See www.example.com or a@example.com.", "# ![x](y) `z` <b>*a*</b> &amp; \\ ."]
    text = WRITERS["brief"](View()).whole(shown_result(*((text, "RPC") for text in texts), id="[a](b) <i>"))
    page = MarkdownIt().render(text)
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "h2", "ul", "li", "em", "p", "hr"}
    assert "<li># ![x](y) `z` &lt;b&gt;*a*&lt;/b&gt; &amp;amp; \\ " in page
    assert not re.search(r"https://|www\.|\w@", text)


ORDER = ["Outcome", "Facts", "The court below", "Issues", "Petitioner's arguments", "Respondent's arguments"]
ORDER += ["Holding", "Decision", "Precedents cited", "Followed", "Distinguished", "Provisions cited"]


def test_it_answers_first_and_gives_every_line_its_place():
    text = WRITERS["brief"](View()).whole(answered_result())
    found = sections(text)
    assert text.startswith("# Meera Nair v. State of Uttara\n")
    assert list(found) == ORDER
    assert found["Outcome"].strip() == "**Allowed**"
    assert found["Decision"].strip() == "- The appeal is allowed. *(¶ 9, p. 3)*"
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


def test_it_gives_the_best_lines_that_fit_a_page_unless_roles_asks_for_all():
    result = shown_result(*[(f"Fact {number} is {'told ' * 56}here.", "FAC") for number in range(10)])
    result["brief"] = [
        {"start": row["start"], "end": row["end"], "confidence": 0.9} for row in result["sentences"][::-1]
    ]
    text = WRITERS["brief"](View()).whole(result)
    assert re.findall(r"Fact (\d)", text) == list("3456789")
    assert "7 of the judgment's 10 sentences; 3 are left out" in text
    assert WRITERS["brief"](View()).whole(keep_roles(result, ["FAC"])).count("Fact ") == 10


def test_a_filter_says_that_it_hides_the_order():
    found = sections(WRITERS["brief"](View()).whole(keep_roles(answered_result(), ["RATIO"])))
    assert found["Decision"].strip() == "*The filter hides the order.*"


def test_it_names_a_dissent_and_what_is_no_longer_good_law():
    result = answered_result()
    rows = result["sentences"]
    result["opinions"] = [{"judge": "A. Sen", "kind": "dissent", "start": rows[1]["start"], "end": rows[3]["end"]}]
    result["overruled"] = [result["precedents"][0] | {"by": "this court"}]
    text = WRITERS["brief"](View()).whole(result)
    assert re.search(r"Dissent\W+A. Sen, ¶¶ 2–4, p. 1", text)
    assert "Kavya Rao v. Union of India, by this court" in sections(text)["Said to be no longer good law"]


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


def test_no_filler_is_offered_as_an_issue():
    assert sections(brief(("He was a clerk.", "FAC")))["Issues"].strip().startswith("*No issue framed")


def test_a_heading_is_never_a_line():
    text = brief(("Submissions made by the Appellant", "ARG_PETITIONER"), ("Conclusion", "RPC"), ("It fails.", "RPC"))
    assert [words in text for words in ("Submissions", "Conclusion", "It fails")] == [False, False, True]


def test_a_result_of_the_first_release_gets_a_brief_from_its_roles():
    result = shown_result(
        (
            "He cites Ram Oberoi v. State and Section 3 of the Arms Act, which is penal.",
            "ARG_PETITIONER",
            {"paragraph": "2"},
        ),
        ("Ram Oberoi (supra) binds us.", "PRE_RELIED", {"paragraph": "5"}),
        ("We hold that he had a licence.", "RATIO", {"paragraph": "6"}),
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
