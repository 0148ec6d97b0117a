"""The pages' templates. A page is one file that fetches nothing, and its one script is allowed by its hash."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from gnnrr.writers.escaping import printable

_FOLDER = Path(__file__).parent / "templates"
POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


@cache
def _asset(name: str) -> Markup:
    return Markup((_FOLDER / name).read_text(encoding="utf-8"))


def head(kind: str) -> dict[str, Markup]:
    """What `head.html` needs for a `page` or an `index`."""
    script = _asset(f"{kind}.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = Markup(f"{POLICY}; script-src 'sha256-{digest}'; form-action 'none'")
    return {"policy": policy, "script": script, "style": _asset("common.css") + _asset(f"{kind}.css")}
