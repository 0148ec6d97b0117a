"""A judgment's page, in Chromium."""

import pypdfium2
import pytest
from playwright.sync_api import expect

from gnnrr.results.filtering import keep_roles
from gnnrr.writers.base import View
from gnnrr.writers.formats import WRITERS
from support.browsing import DESKTOP, PHONE, fits, serious_faults
from support.results import HOSTILE, answered_result, shown_result

RESULT = answered_result(80, footnotes=[{"marker": "1", "text": "A note.", "page": 1, "anchor": 5}])


@pytest.fixture
def show(opened, tmp_path):
    def show(result=RESULT, keep=None, **options):
        (tmp_path / "a.html").write_bytes(WRITERS["html"](View()).file(keep_roles(result, keep) if keep else result))
        return opened(tmp_path / "a.html", **options)

    return show


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def page(show, request):
    return show(viewport=request.param)


def sentence(page, words):
    return page.locator(".sentence", has_text=words)


def printed(page):
    return "".join("".join(s.get_textpage().get_text_range() for s in pypdfium2.PdfDocument(page.pdf())).split())


def test_it_opens_with_the_answer_and_each_line_leads_to_its_place(page):
    assert page.title() == "Meera Nair v. State of Uttara"
    expect(page.locator(".answer h2")).to_have_text(["Outcome", "Holding", "Decision"])
    expect(page.locator(".verdict")).to_be_in_viewport()
    for index, words in enumerate(["We hold", "appeal is allowed"]):
        page.locator(".answer a").nth(index).click()
        expect(sentence(page, words)).to_be_in_viewport()
    assert fits(page)


def test_an_authority_links_to_every_mention_even_through_the_filter(page):
    expect(page.locator(".authorities h3")).to_have_text(["Followed", "Distinguished"])
    for name, mentions in {"Kavya": ["State relies", "not apply"], "25F": ["She was dismissed", "not apply"]}.items():
        for link, words in zip(
            page.locator(".authorities li", has_text=name).locator("a").all(), mentions, strict=True
        ):
            page.locator(".legend").get_by_text("Issue", exact=True).click()
            link.click()
            expect(sentence(page, words)).to_be_in_viewport()


def test_a_quoted_ruling_does_not_look_like_this_courts(page):
    quoted, own = (page.locator("section", has_text=words) for words in ("suit is dismissed", "We hold"))
    expect(quoted.locator("h2")).to_have_text("Quotation, not this court's own words")
    expect(quoted.locator("blockquote")).to_have_css("font-style", "italic")
    colours = [one.evaluate("section => getComputedStyle(section).borderLeftColor") for one in (quoted, own)]
    assert colours[0] != colours[1]


def test_a_filtered_sentence_leads_back_to_its_context_and_then_to_the_filter(page):
    visible = page.locator(".sentence:visible")
    page.locator(".legend").get_by_text("Issue", exact=True).click()
    expect(visible).to_have_text(["The question is whether notice was due."])
    page.get_by_role("link", name="Show in context").click()
    expect(visible).to_have_count(90)
    expect(sentence(page, "The question")).to_be_in_viewport()
    expect(sentence(page, "State relies")).to_be_in_viewport()
    page.get_by_role("button", name="Filter again").click()
    expect(visible).to_have_count(1)
    page.get_by_role("button", name="Show all").click()
    expect(visible).to_have_count(90)
    expect(page.get_by_role("status")).to_have_text("90 sentences.")


def test_the_filter_and_the_links_work_without_the_script(show):
    page = show(java_script_enabled=False)
    page.locator(".legend").get_by_text("Issue", exact=True).click()
    expect(page.locator(".sentence:visible")).to_have_count(1)
    page.locator(".answer a").last.click()
    expect(sentence(page, "appeal is allowed")).to_be_in_viewport()


def test_a_link_that_was_followed_does_not_defeat_a_later_filter(page):
    page.locator(".authorities li", has_text="25F").locator("a").first.click()
    page.locator(".legend").get_by_text("Issue", exact=True).click()
    expect(page.locator(".sentence:visible")).to_have_count(1)
    expect(page.locator(".hides")).to_have_text("It hides 1 of the holding and 1 of the order.")
    assert "Fact79" not in printed(page)


def test_it_filters_to_the_holding_or_to_this_courts_own_words(show):
    page = show(answered_result())
    visible = page.locator(".sentence:visible")
    page.get_by_label("This court's own words").check()
    page.locator(".legend").get_by_text("Ratio", exact=True).click()
    expect(visible).to_contain_text(["We hold"])
    expect(visible).to_have_count(1)
    page.get_by_role("button", name="Show all").click()
    page.locator(".legend").get_by_text("Holding", exact=True).click()
    expect(visible).to_contain_text(["We hold"])
    expect(visible).to_have_count(1)


def test_a_filtered_print_keeps_the_footnotes(show):
    page = show()
    page.locator(".legend").get_by_text("Facts", exact=True).click()
    assert "Anote." in printed(page)


def test_a_sentence_that_crosses_pages_shows_both(page):
    expect(page.locator("section", has_text="We hold").locator(".place")).to_contain_text("pp. 2–3")
    assert "void,[p.3]asshe" in printed(page)


def test_the_map_leads_to_a_passage_and_fits_a_finger(page):
    link = page.get_by_role("link", name="Decision, ¶ 9, p. 3")
    if page.viewport_size == PHONE:
        assert min(link.bounding_box()["width"], link.bounding_box()["height"]) >= 44
    link.click()
    expect(sentence(page, "appeal is allowed")).to_be_in_viewport()


def test_the_first_tab_skips_to_the_text(page):
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the text")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("#text")).to_be_focused()


def test_the_second_skips_to_the_filter(page):
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".legend")).to_be_focused()


def test_on_paper_words_say_all_that_colour_does_and_what_was_filtered(show):
    page = show()
    whole = printed(page)
    assert all(words in whole for words in ("FACTS", "Fact79is", "PRECEDENTRELIEDON", "¶7", "quoted", "90sentences"))
    assert "Tickroles" not in whole
    page.locator(".legend").get_by_text("Decision", exact=True).click()
    for filtered in (printed(page), printed(show(keep=["RPC"]))):
        assert "OnlyDecision:1of90sentences" in filtered
        assert "Fact79" not in filtered and "Wehold" not in filtered


@pytest.mark.parametrize(("theme", "paper"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(21, 24, 28)")])
@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_axe_finds_nothing_serious(show, theme, paper, viewport):
    page = show(answered_result(3, footnotes=RESULT["footnotes"]), color_scheme=theme, viewport=viewport)
    expect(page.locator("body")).to_have_css("background-color", paper)
    assert serious_faults(page) == []


def test_markup_stays_text(show):
    name, note = "</title><script>document.title='run'</script>", {"marker": "<b>", "page": 1, "anchor": 5}
    rows = ("x" * 400, "NONE", {"confidence": 0.3}), (HOSTILE, "RATIO", {"paragraph": '"><img>'})
    warnings = [{"code": "x", "message": HOSTILE}]
    page = show(shown_result(*rows, id=name, footnotes=[note | {"text": HOSTILE}], warnings=warnings), viewport=PHONE)
    assert (page.title(), fits(page)) == (name, True)
    assert page.locator("body script, img, a[href^=http]").count() == 0
    expect(page.locator(".notes")).to_contain_text("<script>")
    expect(page.locator(".sentence.doubtful")).to_have_text(["x" * 400])
