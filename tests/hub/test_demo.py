"""The demo in Chromium, as `gnnrr demo` and as the exported Space."""

import csv
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from gnnrr.hub.demo import MAX_CHARACTERS, Demo
from gnnrr.law.roles import ROLE_GUIDE
from support.files import Pdf, judgment_pdf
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
def served(browser, command, cwd):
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
            page, outside = browser.new_page(), []

            def only_local(route):
                if route.request.url.startswith(f"http://127.0.0.1:{port}/"):
                    return route.continue_()
                outside.append(route.request.url)
                return route.abort()

            page.route("**/*", only_local)
            page.goto(f"http://127.0.0.1:{port}/")
            yield page
            assert outside == []
        finally:
            app.kill()


def test_upload_filter_and_download(browser, model_dir, tmp_path):
    import gnnrr

    (tmp_path / "case.pdf").write_bytes(judgment_pdf())
    (tmp_path / "scan.pdf").write_bytes(Pdf().scan().bytes())
    rows = gnnrr.load(model_dir)(tmp_path / "case.pdf")["sentences"]
    kept = [row["text"] for row in rows if row["role"] == rows[0]["role"]]
    assert len(kept) < len(rows)

    with served(browser, ["-m", "gnnrr", "demo", "--model", model_dir, "--port", "{port}"], tmp_path) as page:
        sentences = page.frame_locator("#judgment iframe").locator(".sentence")
        page.locator("input[type=file]").set_input_files(tmp_path / "case.pdf")
        expect(sentences).to_have_count(len(rows))
        page.locator("#roles").get_by_label(ROLE_GUIDE[rows[0]["role"]][0], exact=True).check()
        expect(sentences).to_have_text(kept)
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV for Excel").click()
        assert download.value.suggested_filename == "case.pdf.csv"
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            assert [row["text"] for row in csv.DictReader(file)] == kept

        page.locator("input[type=file]").set_input_files(tmp_path / "scan.pdf")
        expect(page.locator("#problem")).to_contain_text("scan.pdf: the PDF is scanned")
        expect(page.locator("#judgment iframe")).to_be_hidden()
        assert not [file for file in (tmp_path / "uploads").rglob("*") if file.is_file() and file.stat().st_size]

        page.get_by_label("Or paste the judgment").fill(HOSTILE)
        page.get_by_role("button", name="Label the text").click()
        expect(sentences.first).to_contain_text("<script>")
        page.get_by_role("tab", name="Brief").click()
        expect(page.locator("#brief")).to_contain_text("[click](https://example.com)")
        assert page.locator("#brief").locator("a[href^=http], img, script").count() == 0
        assert page.title() == "gnnrr"


def test_the_exported_space_starts_by_itself(cli, browser, model_dir, tmp_path):
    assert cli("export", "space", tmp_path / "space", "--model", model_dir).status == 0
    with served(browser, ["-c", START_SPACE], tmp_path / "space") as page:
        page.get_by_role("button", name="Try a fictional example").click()
        expect(
            page.frame_locator("#judgment iframe").get_by_text("In the result, the appeal is allowed.")
        ).to_be_attached()


def test_limits_and_empty_input_get_plain_words(label):
    demo = Demo(label)
    assert "400,000 characters" in demo.label_text("a" * (MAX_CHARACTERS + 1))["error"]["message"]
    assert "paste a judgment" in demo.label_text(" ")["error"]["message"]
