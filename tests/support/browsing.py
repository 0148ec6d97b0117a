"""Checks of a page in a real browser."""

import sys
from pathlib import Path

import pytest

AXE = Path(sys.prefix, "axe", "node_modules", "axe-core", "axe.min.js")
PHONE, DESKTOP = {"width": 390, "height": 700}, {"width": 1280, "height": 700}


def serious_faults(page, within="html"):
    """What axe-core finds. It is evaluated, since the page's policy would refuse it as a script."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed; see .ci/run")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    report = page.evaluate("within => axe.run(within, {iframes: false, preload: false})", within)
    assert report["passes"]
    serious = (fault for fault in report["violations"] if fault["impact"] in ("serious", "critical"))
    return [(fault["id"], [node["html"][:150] for node in fault["nodes"][:3]]) for fault in serious]


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
