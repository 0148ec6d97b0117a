"""From labelled files to a `datasets.DatasetDict`, and the choice of held-out documents."""

import difflib
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
from huggingface_hub import hf_hub_download

from gnnrr.readers.document import sha256_of
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import Record
from gnnrr.runtime.encoders import quiet_libraries
from gnnrr.training.corpora.builder import BUILD_FILES, HUB_CORPUS, Judgment, RhetoricalRoles
from gnnrr.training.corpora.labelled import LabelledDocument

_DIGESTS = {
    "8ec0843d649e9e23e38f0900cd24a4ffc0d2710e7006fc407665001bc420587c": "BUILD train",
    "adfea9d0d74548c9247ea659d3b951ae982838ad61568241673b92396946809e": "BUILD dev",
    "599d2b578f07f9bf42676bfc4622f6470d5c2b6577b0d840eb0485c4e63527bf": "recent train",
    "14f62a4bb4d14e85bc63ffb950918b9c732261b606fec69a83138c92f74a7853": "recent train",
    "dd5c863572d81015557953f902993a493afd31bc906575d6117f290730542d8a": "forums dev",
    "79b06e58d881f7e80c256e74df3900bfade27be09bd55eafa25d7a642e3dcf85": "invented train",
    "2c65c990dff9013f11d6d9e71519e0114287bc0d5b44dfc75582a5bc220f26fe": "treatments train",
    "15ed5cc5bfdb8ddd679930105f10a4bec925c8968e978b8443a9652fa9749092": "reported train",
    "da1ce7817e49593a99e71d3e120a42c867da4b7c04bcda27a0363c90d6dd5cb6": "recent dev",
}

# Two documents are duplicates when they share this much of the shorter one's long sentences.
_LONG_SENTENCE = 60
_DUPLICATE_SHARE = 0.2


def download_build(split: str) -> Path:
    try:
        with quiet_libraries(bars=True):
            return Path(hf_hub_download(HUB_CORPUS, BUILD_FILES[split], repo_type="dataset"))
    except Exception as error:
        raise UserError(
            f"could not download {BUILD_FILES[split]} from the Hub data set {HUB_CORPUS} ({type(error).__name__}); "
            f"accept its terms on huggingface.co and log in with `hf auth login`, or give a file with --{split}-file"
        ) from None


def infer_roles(documents: Sequence[LabelledDocument], known: Sequence[str], path: Path) -> list[str]:
    """The label set for fine-tuning: the checkpoint's if it covers the file, else the file's own."""
    spelling = {role.casefold(): role for role in known}
    used = Counter(role for document in documents for role in document.roles)
    if all(role.casefold() in spelling for role in used):
        return list(known)
    kept = [role for role in known if role in used]
    own: dict[str, str] = {role.casefold(): role for role in kept}
    for role, _ in used.most_common():
        if role.casefold() not in own and (close := difflib.get_close_matches(role.upper(), kept, 1, cutoff=0.75)):
            place = next(d.place(d.roles.index(role)) for d in documents if role in d.roles)
            raise UserError(
                f"{path}: {place}: unknown role {role!r} looks like a slip for {close[0]}; "
                "mend it, or list your label set as `roles` in a recipe"
            )
        own.setdefault(role.casefold(), role)
    return kept + sorted(set(own.values()) - set(kept))


def build_dataset(
    splits: Mapping[str, tuple[Path, Sequence[LabelledDocument]]], roles: Sequence[str]
) -> datasets.DatasetDict:
    """Run the data set's builder over documents that have been read."""

    def judgments(path: Path, documents: Sequence[LabelledDocument]) -> Iterator[Judgment]:
        for document in documents:
            labelled = zip(document.sentences, document.checked_roles(roles, path), strict=True)
            spans = [(sentence.start, sentence.end, role) for sentence, role in labelled]
            # Arrow cannot hold half a surrogate pair; "?" keeps the offsets.
            yield document.id, document.group, document.text.encode(errors="replace").decode(), spans

    rows = {split: list(judgments(*source)) for split, source in splits.items()}
    datasets.disable_progress_bars()
    with TemporaryDirectory() as cache:
        files = datasets.data_files.DataFilesDict(
            {split: datasets.data_files.DataFilesList([split], [()]) for split in rows}
        )
        builder = RhetoricalRoles(cache_dir=cache, data_files=files, roles=roles, read=rows.__getitem__)
        builder.download_and_prepare()
        return builder.as_dataset(in_memory=True)


def known_corpus(texts: Iterable[str]) -> str | None:
    """The bundled model's corpora are known by their text, so that a card credits them whatever they were named."""
    return _DIGESTS.get(sha256_of("".join(texts)))


def is_of(corpus: str | None, name: str) -> bool:
    """Whether what `known_corpus` gave is a part of the corpus of that name, such as "BUILD"."""
    return (corpus or "").partition(" ")[0] == name


def describe(path: Path, documents: Sequence[LabelledDocument]) -> Record:
    """What a card says of a file."""
    corpus = known_corpus(document.text for document in documents)
    sentences = sum(len(document.sentences) for document in documents)
    return {"file": path.name, "corpus": corpus, "documents": len(documents), "sentences": sentences}


def duplicate_groups(documents: Sequence[Sequence[str]]) -> list[list[int]]:
    """Group the indices of documents, given as their sentences, that repeat or overlap each other."""
    holders: dict[str, list[int]] = defaultdict(list)
    sizes = []
    for index, sentences in enumerate(documents):
        letters = ["".join(filter(str.isalnum, sentence.casefold())) for sentence in sentences]
        long = {sentence for sentence in letters if len(sentence) >= _LONG_SENTENCE} or {"".join(letters)}
        sizes.append(len(long))
        for sentence in long:
            holders[sentence].append(index)
    shared = Counter(pair for indices in holders.values() for pair in combinations(indices, 2))
    group_of = {index: [index] for index in range(len(documents))}
    for (first, second), count in shared.items():
        if count >= _DUPLICATE_SHARE * min(sizes[first], sizes[second]) and group_of[first] is not group_of[second]:
            merged = sorted(group_of[first] + group_of[second])
            group_of.update(dict.fromkeys(merged, merged))
    return [group for index, group in group_of.items() if group[0] == index]


def hold_out(documents: Sequence[Sequence[str]], share: float, required: Collection[int] = ()) -> list[int]:
    """About `share` of the documents, duplicates together, with all those `required`. Every seed gets the same."""
    groups = duplicate_groups(documents)
    held = [index for group in groups if set(group) & set(required) for index in group]
    groups = [group for group in groups if group[0] not in held]
    random.Random(0).shuffle(groups)
    for group in groups[1:]:  # one is always left to train on
        if len(held) + len(group) <= round(share * len(documents)):
            held += group
    return sorted(held)
