"""The demo in Chromium, as `gnnrr demo` and as the exported Space."""

import atexit
import base64
import csv
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import docx
import pytest
from playwright.sync_api import expect

import gnnrr
from gnnrr.hub.demo import MAX_CHARACTERS, Demo
from gnnrr.hub.retention import forget
from gnnrr.law.roles import ROLE_GUIDE
from support import JUDGMENT
from support.browsing import PHONE, fits, serious_faults
from support.files import Pdf, judgment_pdf, scanned
from support.results import HOSTILE

expect.set_options(timeout=30_000)

# The Space must run on its own copy of the package, not on the installed one.
START_SPACE = """
import runpy, sys
sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in repr(finder).lower()]
import gnnrr, os
assert gnnrr.__file__.startswith(os.getcwd())
runpy.run_path("app.py")
"""


@contextmanager
def served(command, cwd):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(cwd / "uploads")}
    with subprocess.Popen(
        [sys.executable, *(str(part).format(port=port) for part in command)], cwd=cwd, env=os.environ | settings
    ) as app:
        try:
            for _ in range(1200):
                assert app.poll() is None
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/"
            assert not [file for file in (cwd / "uploads").rglob("*") if file.is_file() and file.stat().st_size]
        finally:
            app.kill()


@pytest.fixture(scope="module")
def address(model_dir, tmp_path_factory):
    with served(
        ["-m", "gnnrr", "demo", "--model", model_dir, "--port", "{port}"], tmp_path_factory.mktemp("demo")
    ) as url:
        yield url


@pytest.fixture
def visit(browser):
    outside = []

    def visit(url, **options):
        page = browser.new_page(**options)
        page.route(
            lambda asked: not asked.startswith(url), lambda route: outside.append(route.request.url) or route.abort()
        )
        page.goto(url)
        return page

    yield visit
    assert outside == []


def give(page, *files):
    """As files on disk, since Playwright is very slow to send a large buffer."""
    folder = Path(mkdtemp())
    atexit.register(shutil.rmtree, folder)
    for name, data in files:
        (folder / name).write_bytes(data)
    page.locator("input[type=file]").set_input_files([folder / name for name, _ in files])


def sentences(page):
    return page.frame_locator("#judgment iframe").locator(".sentence")


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value


CASE = "case.pdf", judgment_pdf()


def test_upload_filter_and_download(visit, address, model_dir):
    result, page = gnnrr.load(model_dir)(CASE[1]), visit(address)
    rows, title = result["sentences"], result["case"]["title"]
    role = Counter(row["role"] for row in rows).most_common(1)[0][0]
    kept = [row["text"] for row in rows if row["role"] == role]
    assert len(kept) < len(rows)
    give(page, CASE)
    expect(sentences(page)).to_have_count(len(rows))
    expect(page.frame_locator("#judgment iframe").locator(".answer")).to_be_in_viewport()
    page.frame_locator("#judgment iframe").locator(".map a").last.click()
    expect(sentences(page).last).to_be_in_viewport()
    page.locator("#roles").get_by_label(ROLE_GUIDE[role][0], exact=True).check()
    expect(sentences(page)).to_have_text(kept)
    sheet = download(page, "CSV for Excel")
    assert sheet.suggested_filename == f"{title or 'case'}.csv"
    with sheet.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == kept
    word = "\n".join(p.text for p in docx.Document(str(download(page, "Word brief").path())).paragraphs)
    assert all(" ".join(text.split()) in word for text in kept)


def test_an_empty_box_leaves_the_result_and_the_example_leaves_the_box(visit, address):
    page = visit(address)
    give(page, CASE)
    expect(page.locator("#whose")).to_have_text("Result for case.pdf")
    page.get_by_role("button", name="Label the text").click()
    expect(page.get_by_role("alert")).to_contain_text("paste a judgment first")
    expect(sentences(page).first).to_be_visible()
    page.get_by_label("Or paste the judgment").fill("My own words.")
    page.get_by_role("button", name="Try a fictional example").click()
    expect(page.locator("#whose")).to_have_text("Result for the fictional example")
    expect(page.get_by_label("Or paste the judgment")).to_have_value("My own words.")
    page.get_by_role("button", name="Clear the box").click()
    expect(page.get_by_label("Or paste the judgment")).to_have_value("")


SLOW = """
import sys, time
from gnnrr.hub import demo

def slowly(method, seconds):
    return lambda *arguments: (answer := method(*arguments), time.sleep(seconds))[0]

demo.RESULT_SECONDS = 8
demo.keep_roles = slowly(demo.keep_roles, 2)
demo.Demo.label_text = slowly(demo.Demo.label_text, 1)
demo.serve(sys.argv[1])
"""


@pytest.fixture(scope="module")
def slow_address(model_dir, tmp_path_factory):
    """Its filter and its text box answer late, and its results soon expire."""
    with served(["-c", SLOW, model_dir], tmp_path_factory.mktemp("slow")) as url:
        yield url


@pytest.mark.parametrize("content", [b"The Zorvale mill was shut.", b""])
def test_a_late_filter_does_not_show_under_the_next_files_name_or_wipe_its_refusal(visit, slow_address, content):
    page = visit(slow_address)
    give(page, CASE)
    page.locator("#roles input").first.check()
    give(page, ("next.txt", content))
    expect(page.locator("#whose" if content else "#problem")).to_contain_text("next.txt")
    page.wait_for_timeout(3000)
    if content:
        expect(sentences(page)).to_have_text([content.decode()])
        assert download(page, "Word brief").suggested_filename == "next.docx"
    else:
        expect(page.get_by_role("alert")).to_contain_text("it is empty")
        expect(page.locator("#whose")).to_be_hidden()


def test_a_second_text_takes_the_place_of_one_that_is_still_running(visit, slow_address):
    page = visit(slow_address)
    box = page.get_by_label("Or paste the judgment")
    page.get_by_role("button", name="Try a fictional example").click()
    for text in ("The first suit fails.", "The second suit succeeds."):
        box.fill(text)
        page.get_by_role("button", name="Label the text").click()
    expect(page.locator("#whose")).to_be_visible()
    assert sentences(page).first.inner_text() == box.input_value() == "The second suit succeeds."


def test_two_visitors_give_the_same_file(visit, address):
    pages = [visit(address), visit(address)]
    for page in pages:
        page.locator("input[type=file]").wait_for(state="attached")
    for page in pages:
        give(page, CASE)
    for page in pages:
        expect(page.locator("#whose")).to_have_text("Result for case.pdf")


def test_a_refusal_is_in_a_visitors_words_and_takes_the_last_result_away(visit, address):
    page = visit(address)
    for files, words in [
        ([("big.txt", b"a" * (21 << 20))], "big.txt: it is over this demo's limit of 20 MB"),
        ([CASE, ("b.txt", b"Heard.")], "You gave 2 files"),
        ([("<i>.csv", b"text\nHeard.")], "<i>.csv: it is a table or an archive"),
        (
            [("locked.pdf", Pdf(encrypt="secret").put("Heard.").bytes())],
            "needs a password; save a copy without one, and",
        ),
        ([("empty.txt", b"")], "empty.txt: it is empty"),
    ]:
        give(page, CASE)
        expect(page.locator("#whose")).to_be_visible()
        give(page, *files)
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect(page.locator("#whose")).to_be_hidden()


def test_a_dropped_scan_is_read(visit, address, tesseract):
    page = visit(address)
    page.locator(".drop").evaluate(
        """(zone, bytes) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], "scan.pdf"));
            zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
        }""",
        list(scanned(Pdf().put("The appeal is allowed, and the order is set aside.").bytes())),
    )
    expect(sentences(page).first).to_contain_text("The appeal is allowed")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_on_a_phone_the_result_comes_into_view_and_the_brief_is_clean_text(visit, address, theme):
    page = visit(address, viewport=PHONE, color_scheme=theme)
    page.get_by_label("Or paste the judgment").fill(f"1. {HOSTILE}\n\n{JUDGMENT}")
    page.get_by_role("button", name="Label the text").click()
    expect(page.locator("#whose")).to_be_in_viewport()
    expect(sentences(page).first).to_contain_text("<script>")
    page.wait_for_function("scrollY > 0")
    # Both at one instant, since the page may still scroll to the result.
    roles, judgment = page.evaluate(
        "['#roles', '#judgment'].map(id => document.querySelector(id).getBoundingClientRect().y)"
    )
    assert roles < judgment
    for box in page.locator("#roles input").all():
        box.check()
    page.wait_for_function(
        "getComputedStyle(document.querySelector('#roles input')).backgroundColor == 'rgb(29, 78, 216)'"
    )
    page.get_by_role("tab", name="Brief").click()
    expect(page.locator("#brief")).to_contain_text("[click](https://example.com)")
    assert not re.search(r"\\[.\[*]", page.locator("#brief").inner_text())
    assert (page.locator("#brief").locator("a, img, script").count(), page.title(), fits(page)) == (0, "gnnrr", True)
    assert serious_faults(page, "#upload, #problem, #whose, #brief, #roles, #downloads, button.primary") == []


def test_after_a_result_has_expired_it_says_so_and_the_downloads_still_work(visit, slow_address):
    page = visit(slow_address)
    give(page, CASE)
    expect(page.locator("#whose")).to_be_visible()
    page.wait_for_timeout(10_000)
    page.locator("#roles input").first.click()
    expect(page.get_by_role("alert")).to_contain_text("has expired")
    assert download(page, "Markdown brief").path().read_text(encoding="utf-8").startswith("# ")


def test_the_exported_space_starts_by_itself(cli, visit, model_dir, tmp_path):
    assert cli("export", "space", tmp_path / "space", "--model", model_dir).status == 0
    with served(["-c", START_SPACE], tmp_path / "space") as url:
        page = visit(url)
        page.get_by_role("button", name="Try a fictional example").click()
        expect(sentences(page).filter(has_text="In the result, the appeal is allowed.")).to_be_attached()


def test_limits_and_empty_input_get_plain_words(label):
    demo = Demo(label)
    assert "400,000 characters" in demo.label_text("a" * (MAX_CHARACTERS + 1))["error"]["message"]
    assert "paste a judgment" in demo.label_text(" ")["error"]["message"]
    content = base64.b64encode(Pdf().scan().bytes()).decode()
    message = demo.label_upload({"name": "a.pdf", "size": 9, "count": 1, "content": content})["error"]["message"]
    assert "this demo cannot read scanned pages" in message and "--" not in message


def test_nothing_of_a_judgment_outlives_its_hour(label, browser):
    app = Demo(label).build()
    _, url, _ = app.launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True, ssr_mode=False)
    try:
        page = browser.new_page()
        page.route("**/*", lambda route: route.continue_() if route.request.url.startswith(url) else route.abort())
        page.goto(url)
        page.get_by_label("Or paste the judgment").fill("The Zorvale mill was shut.")
        page.get_by_role("button", name="Label the text").click()
        expect(page.locator("#whose h2")).to_be_visible()

        def held():
            return repr([(one.config_values, one.state_data) for one in app.state_holder.session_data.values()])

        forget(app)
        assert "Zorvale" in held()  # the result, which can still be filtered
        page.locator("#roles input").first.check()
        expect(page.frame_locator("#judgment iframe").locator(".holds")).to_contain_text("Only")
        forget(app, idle_seconds=0)
        assert "Zorvale" not in held()
    finally:
        app.close()
