"""A folder's index, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from gnnrr.writers.index import HtmlIndex, row_of
from support.browsing import DESKTOP, PHONE, fits, serious_faults
from support.results import HOSTILE, answered_result


@pytest.fixture
def index(cli, tmp_path):
    results = [answered_result(), answered_result(id="b.txt"), answered_result(id=HOSTILE, case={}, outcome=None)]
    results[1]["case"] |= {"title": "Abdul Rahim v. Union of India", "court": "Supreme Court", "date": "2019-01-05"}
    results[1]["outcome"]["label"] = "dismissed"
    results.append({"format_version": 1, "id": "<i>", "source": "c", "error": {"code": "x", "message": "c: <b>torn"}})
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(result) + "\n" for result in results))
    cli("render", tmp_path / "a.jsonl", "-o", f"{tmp_path}/out/", "--format", "html")
    return tmp_path / "out" / "index.html"


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_it_is_searched_filtered_and_sorted(opened, index, viewport):
    page = opened(index, viewport=viewport)
    rows, dates = page.locator("tbody tr:visible"), page.locator("tbody tr:visible td:nth-child(3)")
    expect(rows.first.locator("td")).to_contain_text(["Meera", "High Court", "2024-03-12", "Allowed", "We hold that"])
    page.get_by_label("Search").fill("union ABDUL")
    expect(rows).to_have_count(1)
    expect(page.get_by_role("status")).to_have_text("1 of 3 judgments.")
    page.get_by_label("Search").fill("")
    for menu, choice in {"Outcome": "Dismissed", "Court": "Supreme Court", "Year": "2019"}.items():
        page.get_by_label(menu).select_option(choice)
        expect(dates).to_have_text(["2019-01-05"])
        page.get_by_label(menu).select_option("")
    for order in (["2019-01-05", "2024-03-12", ""], ["2024-03-12", "2019-01-05", ""]):
        page.get_by_role("button", name="Date").click()
        expect(dates).to_have_text(order)
    expect(page.locator(".unread li")).to_have_text(["<i> (failed): <b>torn"])
    assert (page.title(), page.locator("body script, img").count(), fits(page)) == ("Judgments", 0, True)
    rows.last.locator("a").click()
    expect(page.locator("h1")).to_contain_text("<script>")


def test_a_date_or_a_number_is_found_however_it_is_written(opened, index):
    page = opened(index)
    for words in ("12 March 2024", "12.03.2024", "March 12, 2024", "Nair vs State", "WA 8/2023 Meera"):
        page.get_by_label("Search").fill(words)
        expect(page.locator("tbody tr:visible td:first-child")).to_contain_text(["Meera"])
        expect(page.get_by_role("status")).to_have_text("1 of 3 judgments.")


def test_a_filter_names_itself_and_counts_what_it_could_not_test(opened, index):
    page = opened(index)
    page.get_by_label("Outcome").select_option("Dismissed")
    doubt = "1 more could not be tested, having no certain outcome."
    expect(page.locator(".asked")).to_have_text(f"Only outcome: Dismissed. {doubt}")
    page.get_by_label("Outcome").select_option("Not certain")
    expect(page.locator("tbody tr:visible")).to_have_count(1)


def test_a_page_links_to_the_index_and_going_back_keeps_the_sort(opened, index):
    page = opened(index)
    page.get_by_role("button", name="Date").click()
    page.locator("tbody a").first.click()
    expect(page.get_by_role("link", name="All judgments")).to_have_attribute("href", "index.html")
    page.go_back()
    expect(page.locator("tbody td:nth-child(3)")).to_have_text(["2019-01-05", "2024-03-12", ""])


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(opened, index, theme):
    assert serious_faults(opened(index, color_scheme=theme)) == []


def test_it_lists_what_was_skipped_or_failed_even_if_that_is_all(opened, label_cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.pdf").write_bytes(b"%PDF-1.4 torn")
    (tmp_path / "in" / "photo.jpg").write_bytes(b"")
    assert label_cli(tmp_path / "in", "-o", f"{tmp_path}/out/", "--format", "html").status == 1
    unread = opened(tmp_path / "out" / "index.html").locator(".unread li")
    expect(unread).to_contain_text(["a.pdf (failed): the PDF is cut off", "photo.jpg (skipped): passed over"])


def test_5000_rows(opened, tmp_path):
    entry = row_of(answered_result(), "a.html")
    entries = [entry | {"case": entry["case"] | {"title": f"Party{number} v. State"}} for number in range(5000)]
    (tmp_path / "index.html").write_text("".join(HtmlIndex().write(lambda: iter(entries))), encoding="utf-8")
    page = opened(tmp_path / "index.html")
    page.locator("th").first.dblclick()
    expect(page.locator("tbody tr").first).to_contain_text("Party4999")
    page.locator("input").fill("party432")
    expect(page.locator("[role=status]")).to_have_text("11 of 5000 judgments.")
