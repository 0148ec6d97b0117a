"""Fill the cards' templates. Each card names its kind in a comment, by which an earlier export is known."""

import json
from pathlib import Path

import jinja2
from huggingface_hub import CardData

from gnnrr.writers.escaping import for_markdown

CARD_FILE = "README.md"

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "cards"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["percent"] = lambda share: f"{100 * share:.2f}"
_TEMPLATES.filters["plain"] = lambda text: for_markdown(str(text))
_TEMPLATES.filters["literal"] = lambda text: json.dumps(text).replace("`", "\\x60")


def card_mark(kind: str) -> str:
    return f"<!-- gnnrr export {kind} -->"


def write_card(folder: Path, kind: str, data: CardData, **values: object) -> None:
    body = _TEMPLATES.get_template(f"{kind}.md").render(**values)
    (folder / CARD_FILE).write_text(f"---\n{data.to_yaml()}\n---\n{card_mark(kind)}\n\n{body}", encoding="utf-8")
