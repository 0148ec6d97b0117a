"""A metric repository. `evaluate` keeps metrics in Spaces; this one is static, with no app to run."""

from pathlib import Path

from huggingface_hub import SpaceCardData

from gnnrr.hub.templates import CARD_FILE, write_card
from gnnrr.network import scoring

_MODULE = Path(__file__).with_name("rhetorical_roles.py")
_IMPORT = "from gnnrr.network.scoring import score\n"
_TITLE = "Rhetorical roles: F1 scores"


def write_metric(folder: Path, name: str) -> None:
    """The scorer's source takes the place of its import, so that the module stands alone."""
    _, _, scorer = Path(scoring.__file__).read_text(encoding="utf-8").split('"""', 2)
    source = _MODULE.read_text(encoding="utf-8").replace(_IMPORT, scorer.lstrip())
    # Given a folder or a repository, `evaluate.load` opens the file that is named after it.
    for file in {_MODULE.name, f"{Path(name).resolve().name}.py"}:
        (folder / file).write_text(source, encoding="utf-8")
    link = f'<a href="{CARD_FILE}">card</a>'
    page = f"<!DOCTYPE html>\n<title>{_TITLE}</title>\n<p>A metric for <code>evaluate.load</code>: see its {link}.\n"
    (folder / "index.html").write_text(page, encoding="utf-8")
    data = SpaceCardData(title=_TITLE, sdk="static", license="apache-2.0", tags=["evaluate", "metric"])
    write_card(folder, "metric", data, name=name)
