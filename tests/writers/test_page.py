"""The HTML page, in Chromium."""

import pypdfium2
import pytest
from playwright.sync_api import expect

from gnnrr.writers.base import View
from gnnrr.writers.formats import WRITERS
from support.results import HOSTILE, made_result

RESULT = made_result(
    *[(f"Fact {number} is told at some length, to fill the page.", "FAC", {"page": 1}) for number in range(80)],
    ("x" * 400, "NONE", {"confidence": 0.3}),
    ("The suit is decreed.", "PRE_RELIED", {"quoted": True, "page": 2, "paragraph": "7"}),
    (HOSTILE, "RATIO"),
    ("The appeal is allowed.", "RPC", {"page": 3, "paragraph": "8"}),
    id="</title><script>document.title='run'</script>",
    footnotes=[{"marker": "1", "text": HOSTILE, "page": 1, "anchor": 5}],
)


@pytest.fixture(params=[1280, 375], ids=["desktop", "phone"])
def page(browser, tmp_path, request):
    file, requested = tmp_path / "a.html", []
    file.write_text(WRITERS["html"](View()).whole(RESULT), encoding="utf-8")
    page = browser.new_page(viewport={"width": request.param, "height": 700})
    page.on("request", lambda sent: requested.append(sent.url))
    page.goto(file.as_uri())
    yield page
    assert set(requested) == {file.as_uri()}


def test_the_legend_filters_and_the_map_leads_to_a_passage(page):
    sentences, decision = page.locator(".sentence:visible"), page.get_by_text("The appeal is allowed.")
    expect(sentences).to_have_count(84)
    expect(decision).not_to_be_in_viewport()
    page.get_by_role("link", name="Decision, ¶ 8, p. 3").click()
    expect(decision).to_be_in_viewport()

    page.locator("label", has_text="Decision").last.click()
    expect(sentences).to_have_text(["The appeal is allowed."])
    page.locator("label", has_text="Precedent relied on").click()
    expect(sentences).to_have_count(2)
    page.get_by_role("button", name="Show all").click()
    expect(sentences).to_have_count(84)


def test_it_fits_the_screen_and_keeps_markup_as_text(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.title() == RESULT["id"]
    assert page.locator("script, img, a[href^=http]").count() == 0
    expect(page.locator(".notes")).to_contain_text("<script>")
    expect(page.locator(".sentence.doubtful")).to_have_text(["x" * 400])


def test_on_paper_words_say_all_that_colour_does(page):
    printed = " ".join(
        " ".join(sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())).split()
    )
    for words in (
        "FACTS",
        "Fact 79 is told",
        "PRECEDENT RELIED ON",
        "¶ 7",
        "p. 2",
        "quoted",
        "DECISION",
        "The appeal is allowed.",
    ):
        assert words.replace(" ", "") in printed.replace(" ", "")
    assert "Tick roles" not in printed
