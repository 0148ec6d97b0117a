"""The pages' templates. A page is one file that fetches nothing, and its one script is allowed by its hash."""

import base64
import hashlib
from collections.abc import Sequence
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
def _environment(folder: Path) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _FOLDER]),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def template(name: str, folder: Path = _FOLDER) -> jinja2.Template:
    """One of another `folder` may use ours."""
    return _environment(folder).get_template(name)


@cache
def _asset(name: str | Path) -> Markup:
    return Markup((_FOLDER / name).read_text(encoding="utf-8"))


def head(styles: Sequence[str | Path], scripts: Sequence[str], has_forms: bool = False) -> dict[str, Markup]:
    """Return what `head.html` needs."""
    script = Markup().join(map(_asset, scripts))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = Markup(f"{POLICY}; script-src 'sha256-{digest}'; form-action '{'self' if has_forms else 'none'}'")
    return {"policy": policy, "script": script, "style": Markup().join(map(_asset, ["common.css", *styles]))}
