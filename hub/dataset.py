"""A data set repository: Parquet files, the loading script that made them, and a card."""

import logging
import re
import shutil
from dataclasses import replace
from pathlib import Path

from huggingface_hub import DatasetCardData

from gnnrr.hub.anonymous import anonymous_record, name_digest
from gnnrr.hub.templates import write_card
from gnnrr.law.roles import ROLE_GUIDE, ROLES
from gnnrr.results.filtering import blanked
from gnnrr.training.corpora import builder
from gnnrr.training.corpora.labelled import LabelledDocument, read_labelled
from gnnrr.training.corpora.splits import build_dataset, describe, download_build, infer_roles, is_of, known_corpus

logger = logging.getLogger(__name__)

_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,6}(?:$|[:/])")  # an extension, perhaps before a row or a member


def _publishable(documents: list[LabelledDocument]) -> list[LabelledDocument]:
    """Keep only the labelled spans, and no file's name. BUILD is public, and stays as it is."""
    if is_of(corpus := known_corpus(document.text for document in documents), "BUILD"):
        return documents
    if is_of(corpus, "recent"):
        logger.warning("the texts of `recent` are not for publishing; keep this data set private")
    return [
        replace(
            document,
            id=name_digest(document.id) if _FILE_NAME.search(document.id) else document.id,
            text=blanked(document.text, [(sentence.start, sentence.end) for sentence in document.sentences]),
        )
        for document in documents
    ]


def write_dataset(
    train_file: Path | None, validation_file: Path | None, folder: Path, name: str, encoding: str | None = None
) -> None:
    files = {split: path for split, path in (("train", train_file), ("validation", validation_file)) if path}
    files = files or {split: download_build(split) for split in builder.BUILD_FILES}
    sources = {split: (path, _publishable(read_labelled(path, encoding=encoding))) for split, path in files.items()}
    path, documents = next(iter(sources.values()))
    roles = infer_roles(documents, ROLES, path)
    corpus = build_dataset(sources, roles)

    (folder / "data").mkdir()
    for split, rows in corpus.items():
        rows.to_parquet(folder / "data" / f"{split}.parquet")
    # Under the repository's own name, a script would stop `load_dataset` from reading even the Parquet files.
    shutil.copyfile(builder.__file__, folder / ("loading_script.py" if Path(name).name == "builder" else "builder.py"))
    splits = anonymous_record({split: describe(*source) for split, source in sources.items()})
    build = [is_of(about["corpus"], "BUILD") for about in splits.values()]
    data_files = [{"split": split, "path": f"data/{split}.parquet"} for split in splits]
    data = DatasetCardData(
        pretty_name="Rhetorical roles in Indian court judgments",
        language="en",
        license="cc-by-sa-4.0" if any(build) else "unknown",
        task_categories=["text-classification"],
        tags=["legal", "india", "rhetorical-roles"],
        configs=[{"config_name": "default", "data_files": data_files}],
    )
    meanings = {role: meaning for role, (_, meaning) in ROLE_GUIDE.items()}
    write_card(
        folder,
        "dataset",
        data,
        name=name,
        splits=splits,
        roles=roles,
        meanings=meanings,
        build=any(build),
        only_build=all(build),
    )
