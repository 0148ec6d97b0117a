"""`gnnrr serve`, as a process, in a real browser."""

import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import docx
import psutil
import pytest

from support.browsing import DESKTOP, PHONE, fits, serious_faults
from support.library import SEN, judgment, write_store

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from gnnrr.cli.main import main; sys.exit(main())"


@contextmanager
def serving(store):
    with subprocess.Popen(
        [sys.executable, "-c", WITHOUT_TORCH, "serve", store], stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            yield re.search(r"http://[\d.:]+", run.stderr.readline())[0], run.pid
        finally:
            run.terminate()


@pytest.fixture(scope="module")
def server(library):
    before = library.read_bytes()
    with serving(library) as running:
        yield running
    assert library.read_bytes() == before


def get(url, **headers):
    try:
        with build_opener(ProxyHandler({})).open(Request(url, headers=headers)) as answer:
            return answer.status, answer.read().decode(errors="replace")
    except HTTPError as error:
        return error.code, error.read().decode()


@pytest.fixture
def visit(browser, server):
    problems = []

    def visit(path, **options):
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"], **options)
        page.on("request", lambda sent: sent.url.startswith(server[0]) or problems.append(sent.url))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.goto(server[0] + path)
        return page

    yield visit
    assert problems == []


def test_from_a_question_to_a_paragraph_and_a_history_by_keyboard(visit):
    page = visit("/", viewport=DESKTOP)
    page.get_by_label("Your question").press_sequentially("can a landlord evict a tenant from a shop?\n")
    page.wait_for_url("**/?q=can+a+landlord*")
    page.locator("article h2 a").first.press("Enter")
    page.wait_for_url("**/judgment/*")
    assert page.locator(":target").inner_text().startswith("The tenant must vacate")
    assert "Overruled, according to Mohan Das" in page.locator(".authorities").inner_text()
    page.get_by_role("link", name="Anil Sen v. Uttara Mills Ltd.").press("Enter")
    page.wait_for_url("**/case?*")
    assert f"{SEN} is overruled here." in page.locator("article").inner_text()
    page.get_by_role("link", name="Read its own judgment").press("Enter")
    page.wait_for_url("**/judgment/*")
    assert page.locator("header .alert").inner_text().startswith("Overruled")


def test_filters_count_and_bind(visit):
    page = visit("/")
    assert page.locator("#narrow li", has_text="Madras").inner_text().split()[-1] == "2"
    page.get_by_role("link", name="Madras High Court").click()
    page.get_by_role("link", name="Dismissed").click()
    assert page.locator("article h2").all_inner_texts() == ["Zorvale Limited v. Pia Marsh"]
    page.get_by_role("link", name="Outcome: dismissed").click()
    assert page.locator("article").count() == 2


def test_a_passage_is_copied_with_its_citation_and_chosen_cases_make_a_note(visit):
    page = visit("/?q=probationer+heard")
    copied = "misconduct.” Mohan Das v. State of Dakshina, 2019 INSC 55 (Supreme Court of India, 2019-07-01), ¶ 2, p. 1"
    page.get_by_label("Put in the note").first.check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Make a Word note").click()
    headings = [one.text for one in docx.Document(download.value.path()).paragraphs if one.style.name == "Heading 2"]
    assert headings == ["1. Mohan Das v. State of Dakshina", "Table of authorities"]
    for _ in ("the hit", "its page"):
        page.evaluate("navigator.clipboard.writeText('')")
        page.get_by_role("button", name="Copy").first.click()
        page.get_by_role("button", name="Copied").wait_for()
        assert page.evaluate("navigator.clipboard.readText()").endswith(copied)
        page.goto(page.url if "judgment" in page.url else page.locator("article h2 a").first.evaluate("a => a.href"))


@pytest.mark.parametrize("options", [{"viewport": PHONE, "color_scheme": "dark"}, {"viewport": DESKTOP}])
def test_every_page_fits_passes_axe_and_keeps_html_as_text(visit, options):
    hostile = "%22%3E%3Cscript%3Edocument.title='run'%3C/script%3E"
    for path in [
        "/",
        f"/?q=tenant+{hostile}&judge={hostile}",
        "/?like=3",
        "/judgment/6",
        "/judgment/4",
        "/case?name=Vexley",
    ]:
        page = visit(path, **options)
        assert page.title() != "run" and page.locator("img, main script").count() == 0
        assert fits(page) and serious_faults(page) == [], path
    assert "<script>" in page.locator("article").inner_text()


def test_it_is_for_this_machine_alone(server):
    url, pid = server
    listening = [one.laddr.ip for one in psutil.Process(pid).net_connections() if one.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert [get(url, Host=host)[0] for host in ("localhost:7870", "example.com", "127.0.0.1.example.com")] == [
        200,
        400,
        400,
    ]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/?since=soon", 400),
        ("/?like=/etc/hostname", 400),
        ("/note.docx", 400),
        (f"/judgment/{10**30}", 404),
        ("/x", 404),
    ],
)
def test_a_bad_address_gets_a_page_that_says_so(server, path, status):
    code, text = get(server[0] + path)
    assert (code, "No answer" in text) == (status, True)


def test_it_answers_while_a_run_adds_to_the_store(library, tmp_path):
    store = shutil.copy(library, tmp_path / "a.db")
    more = write_store(
        tmp_path / "b.db", [judgment(f"n{n}", f"The easement over plot {n} is lost.") for n in range(60)]
    )
    with (
        serving(store) as (url, _),
        subprocess.Popen([sys.executable, "-m", "gnnrr", "render", more, "-o", store]) as run,
    ):
        while run.poll() is None:
            assert get(f"{url}/?q=easement+OR+bail")[0] == 200
        assert (run.returncode, "60 judgments." in get(f"{url}/?q=easement")[1]) == (0, True)


def test_a_port_in_use_or_a_missing_store_is_one_line(cli, library):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in cli("serve", library, "--port", taken.getsockname()[1]).refusal()
    assert "no such store" in cli("serve", library.with_name("none.db")).refusal()
