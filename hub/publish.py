"""Put a repository's files into a folder, or on the Hub."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import cast

from huggingface_hub import (
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    ModelInfo,
    get_token,
    hf_hub_download,
)
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import disable_progress_bars, validate_repo_id

from gnnrr.hub.manifest import DIGITS, Digests, add_manifest, digest_of, read_manifest, stale_files
from gnnrr.hub.templates import CARD_FILE, card_mark
from gnnrr.readers.errors import UsageError, UserError, first_line
from gnnrr.writers.atomic import atomic_folder

logger = logging.getLogger(__name__)

# Fills an empty folder. The string is what the card's code will load.
Write = Callable[[Path, str], None]

# kind: the type of its repository, and its SDK if that is a Space
_REPOSITORIES = {
    "model": ("model", None),
    "dataset": ("dataset", None),
    "metric": ("space", "static"),
    "space": ("space", "gradio"),
    "static Space": ("space", "static"),
}
# The file that makes a loader take the folder for whole.
_MARKERS = {"model": "config.json"}


def export(kind: str, write: Write, folder: Path, force: bool = False) -> None:
    """The folder must be new, empty, or an earlier export of the same kind whose files are as we wrote them."""
    if folder.is_file():
        raise UserError(f"{folder}: it is a file; name a new folder")
    card = (folder / CARD_FILE).read_bytes() if (folder / CARD_FILE).is_file() else b""
    others = [file for file in folder.glob("*") if not file.name.startswith(".")]
    if others and not force and card_mark(kind).encode() not in card:
        raise UserError(
            f"{folder}: it holds other files, which an export could overwrite; name a new folder, or add --force"
        )
    earlier = read_manifest(card)
    with atomic_folder(folder, _MARKERS.get(kind, CARD_FILE)) as staging:
        write(staging, folder.as_posix())
        new = add_manifest(staging)
        present = [name for name in {*new, *earlier} if (folder / name).exists()]
        for name in stale_files(str(folder), new, earlier, present, lambda name: digest_of(folder / name, name), force):
            (folder / name).unlink()
    logger.info("exported the %s to %s", kind, folder)


def check_repo_id(repo_id: str) -> None:
    try:
        validate_repo_id(repo_id)
    except HFValidationError:
        raise UsageError(f"{repo_id!r} is not a repository's id, which looks like your-name/gnnrr") from None


def check_can_push(repo_id: str) -> None:
    check_repo_id(repo_id)
    if not get_token():
        raise UserError("you are not logged in to the Hub; run `hf auth login`, or set HF_TOKEN to a write token")


def _explain(error: BaseException, repo_id: str) -> UserError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, HfHubHTTPError):
        cause = cause.__cause__
    if not isinstance(cause, HfHubHTTPError):
        return UserError(
            f"{repo_id}: the connection to the Hub failed ({first_line(error)[:120]}); "
            "no half-made version was published, so run the command again"
        )
    if cause.response.status_code in (401, 403):
        return UserError(f"{repo_id}: the Hub refused your token; run `hf auth login` with one that may write there")
    if cause.response.status_code == 402:
        return UserError(
            f"{repo_id}: the Hub wants a paid plan for this (402), as it does for a Gradio Space on CPU hardware, so "
            "nothing of it was published; what you pushed before is as it was. For a static Space, which is free, add "
            "--static and your model's repository; or serve the demo yourself with `gnnrr demo`"
        )
    reason = cause.server_message or first_line(cause)
    return UserError(f"{repo_id}: the Hub answered {cause.response.status_code} ({reason[:200]}); try again")


@contextmanager
def explained(repo_id: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the client wraps a lost connection in several ways
        raise _explain(error, repo_id) from None


def _check_visibility(repo_id: str, is_private: bool | None, public: bool) -> None:
    if not is_private and not public:
        raise UserError(f"{repo_id}: it exists and is public; add --public to publish there, or make it private first")


def check_target(kind: str, repo_id: str, public: bool, force: bool) -> None:
    """Refuse now what a push after hours of work would refuse, as far as the repository alone can tell."""
    check_can_push(repo_id)
    with explained(repo_id), suppress(RepositoryNotFoundError), TemporaryDirectory() as temporary:
        remote = _Remote(repo_id, _REPOSITORIES[kind][0], Path(temporary))
        _check_visibility(repo_id, remote.info.private, public)
        # A file whose digest is not yet known stands for the one that will be written.
        remote.stale_files(dict.fromkeys([CARD_FILE, *remote.manifest], ""), force)


class _Remote:
    """A repository as it is now. `scratch` takes the files that must be read to be compared."""

    def __init__(self, repo_id: str, repo_type: str, scratch: Path) -> None:
        self.info = cast(ModelInfo, HfApi().repo_info(repo_id, repo_type=repo_type, files_metadata=True))
        if not sys.stderr.isatty():  # only now, since loading a model turns the bars on again
            disable_progress_bars()
        self.files = {file.rfilename: file for file in self.info.siblings or ()}
        self._download = partial(
            hf_hub_download, repo_id, repo_type=repo_type, revision=self.info.sha, cache_dir=scratch
        )
        self.manifest = read_manifest(Path(self._download(CARD_FILE)).read_bytes()) if CARD_FILE in self.files else {}

    def _digest(self, name: str) -> str | None:
        large = self.files[name].lfs
        return large.sha256[:DIGITS] if large else digest_of(Path(self._download(name)), name)

    def stale_files(self, new: Digests, force: bool) -> list[str]:
        return stale_files(self.info.id, new, self.manifest, self.files, self._digest, force)


def push(kind: str, write: Write, repo_id: str, public: bool = False, force: bool = False) -> None:
    """Everything goes up in one commit, so a failure leaves the repository as it was."""
    check_can_push(repo_id)
    repo_type, sdk = _REPOSITORIES[kind]
    api = HfApi()
    with TemporaryDirectory() as temporary:
        folder = Path(mkdtemp(dir=temporary))
        write(folder, repo_id)
        with explained(repo_id):
            is_new = "/" in repo_id and not api.repo_exists(repo_id, repo_type=repo_type)
            url = api.create_repo(repo_id, repo_type=repo_type, space_sdk=sdk, private=not public, exist_ok=True)
            if url.repo_id != repo_id:  # the Hub has put the user's name in front, and the card's code needs it
                folder = Path(mkdtemp(dir=temporary))
                write(folder, url.repo_id)
            remote = _Remote(url.repo_id, repo_type, Path(mkdtemp(dir=temporary)))
            _check_visibility(url.repo_id, remote.info.private, public)
            new = add_manifest(folder)
            stale = remote.stale_files(new, force or is_new)  # a new Space comes with files of the Hub's
            changes: list[CommitOperation] = [CommitOperationAdd(name, folder / name) for name in new]
            changes += map(CommitOperationDelete, stale)
            message = f"Publish the {kind} with gnnrr"
            api.create_commit(
                url.repo_id, changes, repo_type=repo_type, commit_message=message, parent_commit=remote.info.sha
            )
    logger.info("published the %s at %s, which is %s", kind, url, "private" if remote.info.private else "public")
