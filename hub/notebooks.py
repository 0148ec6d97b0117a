"""The notebook of a model's repository, for which the Hub shows buttons to Colab and Kaggle."""

import json
from pathlib import Path

NOTEBOOK_FILE = "notebook.ipynb"
_SAMPLE = Path(__file__).parents[1] / "examples" / "judgment.txt"
_INTRODUCTION = """# Find the holding in a judgment

Run each cell in turn. A model does the work, so check what matters; this is not legal advice. On Colab or Kaggle, a
judgment that you give is on their machine. For a private repository, first log in with `huggingface_hub.login()`."""
_OWN_FILE = """Upload a PDF or a text file, and put its name below; or leave it empty for a fictional sample.
gnnrr's own command reads PDFs better, since it leaves out page headers and hidden text."""
_READ = """from pathlib import Path

FILE = ""

text = SAMPLE
if FILE.lower().endswith(".pdf"):
    import pypdfium2

    text = "\\n".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(FILE))
elif FILE:
    text = Path(FILE).read_text(encoding="utf-8-sig")"""
_SHOW = """result = label(text)
for warning in result["warnings"]:
    print("Warning:", warning["message"])
print("Outcome:", (result["outcome"] or {}).get("label") or "not certain")
for name in ("holding", "order"):
    for span in result[name]:
        print(f"{name.title()}:", " ".join(text[span["start"] : span["end"]].split()))
print()
for sentence in result["sentences"]:
    print(sentence["role"], " ".join(sentence["text"].split()), sep="\\t")"""


def _cell(number: int, kind: str, source: str) -> dict[str, object]:
    cell = {"id": str(number), "cell_type": kind, "metadata": {}, "source": source.splitlines(keepends=True)}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def write_notebook(folder: Path, name: str, requirements: str) -> None:
    """`name` is what its code loads."""
    load = f'label = pipeline("rhetorical-roles", model={json.dumps(name)}, trust_remote_code=True)'
    cells = [
        ("markdown", _INTRODUCTION),
        ("code", f"%pip install -q {requirements} pypdfium2"),
        ("code", f"from transformers import pipeline\n\n{load}\nSAMPLE = {_SAMPLE.read_text(encoding='utf-8')!r}"),
        ("markdown", _OWN_FILE),
        ("code", _READ),
        ("code", _SHOW),
    ]
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "cells": [_cell(number, *cell) for number, cell in enumerate(cells)],
    }
    (folder / NOTEBOOK_FILE).write_text(json.dumps(notebook, indent=1) + "\n", encoding="utf-8")
