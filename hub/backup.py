"""Keep a run's training state on the Hub, so that another machine can go on from it."""

import logging
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi
from huggingface_hub.errors import RemoteEntryNotFoundError

from gnnrr.hub.publish import explained
from gnnrr.readers.errors import UserError, first_line
from gnnrr.training.state import STATE_FILE

logger = logging.getLogger(__name__)


class Backup:
    """A private repository that holds the latest training state, and no earlier one."""

    def __init__(self, repo_id: str, state: Path) -> None:
        self.api, self.state = HfApi(), state
        self._sent: int | None = None
        with explained(repo_id):
            self.repo_id = self.api.create_repo(repo_id, private=True, exist_ok=True).repo_id
            info = self.api.model_info(self.repo_id)
        if not info.private or {file.rfilename for file in info.siblings or ()} - {STATE_FILE, ".gitattributes"}:
            raise UserError(f"{self.repo_id}: the training state goes there, but it is public or holds other files")

    def fetch(self) -> None:
        """A state on this machine is the newer."""
        if not self.state.exists():
            with explained(self.repo_id), suppress(RemoteEntryNotFoundError):
                self.api.hf_hub_download(self.repo_id, STATE_FILE, local_dir=self.state.parent)
                self._sent = self.state.stat().st_mtime_ns

    def send(self) -> None:
        """It sends a copy, since training replaces the file. A failure costs only this turn."""
        if not self.state.exists() or (written := self.state.stat().st_mtime_ns) == self._sent:
            return
        try:
            with TemporaryDirectory() as folder:
                copy = shutil.copy(self.state, folder)
                self.api.upload_file(path_or_fileobj=copy, path_in_repo=STATE_FILE, repo_id=self.repo_id)
            self._sent = written
            self.api.super_squash_history(self.repo_id)
        except Exception as error:
            logger.warning("%s: the state could not be saved there this time (%s)", self.repo_id, first_line(error))

    @contextmanager
    def kept(self, seconds: float) -> Iterator[None]:
        """Send it that often, and at the end."""
        stop = threading.Event()

        def keep() -> None:
            while not stop.wait(seconds):
                self.send()

        sender = threading.Thread(target=keep, daemon=True)
        sender.start()
        try:
            yield
        finally:
            stop.set()
            sender.join()
            self.send()
