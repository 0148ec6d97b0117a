"""A head from outside the package, as `docs/model.md` writes it."""

import json

import pytest

import gnnrr
from gnnrr.network.heads.base import HEAD_CLASSES
from gnnrr.runtime.checkpoints import load_checkpoint
from support import LABELS, ROOT, SENTENCES, python_blocks, write_recipe


def test_it_is_trained_saved_reloaded_and_scored(train, encoder_dir, tmp_path, request):
    request.addfinalizer(lambda: HEAD_CLASSES.pop("bail", None))
    exec(python_blocks((ROOT / "docs" / "model.md").read_text(encoding="utf-8"))[0], {})
    rows = [
        {"sentences": [f"{text} ({n})" for text in SENTENCES[n % 2]], "labels": LABELS[n % 2], "bail": bool(n % 2)}
        for n in range(20)
    ]
    del rows[0]["bail"]  # a document teaches only the heads that it has labels for
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    recipe = write_recipe(tmp_path / "r.toml", epochs=3)
    recipe.write_text(recipe.read_text().replace("[model]\n", "[model]\nheads = { bail = 0.5 }\n"))
    options = ["--train-file", tmp_path / "a.jsonl", "--output-dir", tmp_path / "out"]
    assert train("--recipe", recipe, "--encoder", encoder_dir, *options).status == 0

    assert load_checkpoint(tmp_path / "out").record["heads"]["bail"]["held_out"] == {"accuracy": 1.0}
    results = gnnrr.load(tmp_path / "out")([{"sentences": sentences} for sentences in SENTENCES])
    assert [result["answers"] for result in results] == [{"bail": False}, {"bail": True}]
    del HEAD_CLASSES["bail"]
    with pytest.raises(ValueError, match="no head called 'bail'"):
        load_checkpoint(tmp_path / "out")
