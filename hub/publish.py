"""Put a repository's files into a folder, or on the Hub."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import disable_progress_bars, validate_repo_id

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
}
# The file that makes a loader take the folder for whole.
_MARKERS = {"model": "config.json"}


def export(kind: str, write: Write, folder: Path) -> None:
    """The folder must be new, empty, or an earlier export of the same kind."""
    card = folder / CARD_FILE
    earlier = card.is_file() and card_mark(kind).encode() in card.read_bytes()
    if (
        folder.exists()
        and not earlier
        and (folder.is_file() or any(not f.name.startswith(".") for f in folder.iterdir()))
    ):
        raise UserError(f"{folder}: it holds other files, which an export could overwrite; name a new folder")
    with atomic_folder(folder, _MARKERS.get(kind, CARD_FILE)) as staging:
        write(staging, folder.as_posix())
    logger.info("exported the %s to %s", kind, folder)


def check_can_push(repo_id: str) -> None:
    try:
        validate_repo_id(repo_id)
    except HFValidationError:
        raise UsageError(f"{repo_id!r} is not a repository's id, which looks like your-name/gnnrr") from None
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
            "nothing of it was published; what you pushed before is as it was. Take a plan, or create the Space on "
            "ZeroGPU on huggingface.co and push again, or serve it yourself with `gnnrr demo`"
        )
    reason = cause.server_message or first_line(cause)
    return UserError(f"{repo_id}: the Hub answered {cause.response.status_code} ({reason[:200]}); try again")


def push(kind: str, write: Write, repo_id: str, private: bool = False) -> None:
    """Everything goes up in one commit, so a failure leaves the repository as it was."""
    check_can_push(repo_id)
    (repo_type, sdk), api = _REPOSITORIES[kind], HfApi()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write(folder, repo_id)
        try:
            url = api.create_repo(repo_id, repo_type=repo_type, space_sdk=sdk, private=private or None, exist_ok=True)
            if private and not api.repo_info(url.repo_id, repo_type=repo_type).private:
                raise UserError(
                    f"{url.repo_id}: it exists and is public; make it private first, or leave out --private"
                )
            if url.repo_id != repo_id:  # the Hub has put the user's name in front, and the card's code needs it
                folder = Path(mkdtemp(dir=temporary))
                write(folder, url.repo_id)
            files = sorted(file for file in folder.rglob("*") if file.is_file())
            additions = [CommitOperationAdd(file.relative_to(folder).as_posix(), file) for file in files]
            if not sys.stderr.isatty():  # only now, since loading a model turns the bars on again
                disable_progress_bars()
            api.create_commit(
                url.repo_id, additions, repo_type=repo_type, commit_message=f"Publish the {kind} with gnnrr"
            )
        except UserError:
            raise
        except Exception as error:  # the client wraps a lost connection in several ways
            raise _explain(error, repo_id) from None
    logger.info("published the %s at %s", kind, url)
