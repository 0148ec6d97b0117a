"""A Space that is free to host: the page and the briefs of each fictional sample, and a button to the notebook."""

from dataclasses import replace
from pathlib import Path

from huggingface_hub import SpaceCardData

import gnnrr
from gnnrr.hub.publish import check_repo_id
from gnnrr.hub.templates import write_card
from gnnrr.writers.base import View, title_of
from gnnrr.writers.brief.outline import outline
from gnnrr.writers.formats import WRITERS
from gnnrr.writers.pages import head, template

_ASSETS = Path(__file__).parent / "assets"
_SAMPLES = Path(gnnrr.__file__).parent / "examples"
_TITLE = "Find the holding in an Indian judgment"


def write_static_space(model: str, model_repo: str, folder: Path, name: str) -> None:
    """`model` labels the samples, and the button opens the notebook of `model_repo`."""
    check_repo_id(model_repo)
    labeller = gnnrr.load(model)
    view, samples = View(labeller.roles), []
    for file in sorted(_SAMPLES.glob("*.txt")):
        result = labeller({"id": file.name, "text": file.read_text(encoding="utf-8")})
        for format in ("html", "docx"):
            writer = WRITERS[format](replace(view, index="index.html"))
            (folder / f"{file.stem}.{format}").write_bytes(writer.file(result))
        samples.append({"stem": file.stem, "title": title_of(result), "brief": outline(result, view)})
    around = head([_ASSETS / "static.css"], []) | {"title": _TITLE, "filters": 0, "skip": "Skip to the samples"}
    page = template("static.html", _ASSETS).render(around, samples=samples, model_repo=model_repo)
    (folder / "index.html").write_text(page, encoding="utf-8")
    data = SpaceCardData(title=_TITLE, sdk="static", app_file="index.html", license="apache-2.0", models=[model_repo])
    write_card(folder, "space", data, is_static=True)
