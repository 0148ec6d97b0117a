"""Errors that the user can mend, and the limits on one document."""

MAX_BYTES = 100_000_000
MAX_PAGES = 2_000
MAX_CHARACTERS = 5_000_000

OCR_ADVICE = "add --ocr to read it (in Python, `load(ocr=True)`), or run `ocrmypdf` on it first"


class UserError(ValueError):
    """Something wrong with an input, a model or a setting. The message says what, and what to do, in one line."""

    exit_status = 1


class UsageError(UserError):
    """The options contradict each other."""

    exit_status = 2


class InputError(UserError):
    """A document cannot be read. `code` goes into its result; the caller adds the file's name."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        """So that it can go to another process."""
        return type(self), (self.code, str(self))


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        advice = "split it, or give a corpus as JSONL, CSV or Parquet"
        raise InputError("too_large", f"it is over the limit of {MAX_BYTES // 10**6} MB; {advice}")


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError("too_large", f"it is over the limit of {MAX_CHARACTERS:,} characters; split it into parts")
