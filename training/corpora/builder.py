"""The loading script of the rhetorical roles data set: one row a judgment.

The data set on the Hub ships this file as it is, so it imports nothing of gnnrr.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import datasets

HUB_CORPUS = "opennyaiorg/InRhetoricalRoles"
BUILD_FILES = {"train": "train.json", "validation": "dev.json"}
BUILD_ROLES = (
    "PREAMBLE FAC RLC ISSUE ARG_PETITIONER ARG_RESPONDENT ANALYSIS STA PRE_RELIED PRE_NOT_RELIED RATIO RPC NONE"
).split()

# id, field of law, text, and each sentence's start, end and role
Judgment = tuple[str, str, str, list[tuple[int, int, str]]]


def read_build(path: str) -> Iterator[Judgment]:
    """Read a file of the BUILD release, leaving out the judgments that have no labels."""
    for task in json.loads(Path(path).read_bytes()):
        values = [region["value"] for region in task["annotations"][0]["result"]]
        if values:
            spans = [(value["start"], value["end"], value["labels"][0]) for value in values]
            yield str(task["id"]), task["meta"]["group"], task["data"]["text"], spans


class RhetoricalRoles(datasets.GeneratorBasedBuilder):
    """Builds from `data_files`, or else from BUILD's home on the Hub. `roles` and `read` admit other corpora."""

    VERSION = datasets.Version("1.0.0")

    def __init__(
        self,
        *args: object,
        roles: Sequence[str] = BUILD_ROLES,
        read: Callable[[str], Iterable[Judgment]] = read_build,
        **kwargs: object,
    ) -> None:
        self.roles, self.read = list(roles), read
        super().__init__(*args, **kwargs)

    def _info(self) -> datasets.DatasetInfo:
        string, offsets = datasets.Value("string"), datasets.Sequence(datasets.Value("int32"))
        features = {
            "id": string,
            "group": string,
            "text": string,
            "sentences": datasets.Sequence(string),
            "starts": offsets,
            "ends": offsets,
            "labels": datasets.Sequence(datasets.ClassLabel(names=self.roles)),
        }
        return datasets.DatasetInfo(
            description="Indian court judgments, with the rhetorical role of each sentence.",
            features=datasets.Features(features),
        )

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        files = self.config.data_files or dl_manager.download(
            {split: [f"hf://datasets/{HUB_CORPUS}/{name}"] for split, name in BUILD_FILES.items()}
        )
        return [datasets.SplitGenerator(str(split), {"paths": list(paths)}) for split, paths in files.items()]

    def _generate_examples(self, paths: list[str]) -> Iterator[tuple[int, dict[str, object]]]:
        judgments = (judgment for path in paths for judgment in self.read(str(path)))
        for number, (name, group, text, spans) in enumerate(judgments):
            starts, ends, labels = map(list, zip(*spans, strict=True))
            sentences = [text[start:end] for start, end, _ in spans]
            row = {"id": name, "group": group, "text": text, "sentences": sentences}
            yield number, row | {"starts": starts, "ends": ends, "labels": labels}
