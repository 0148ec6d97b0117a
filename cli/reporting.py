"""How a command ends: one line on standard error, and an exit status."""

import logging
import os
import sys
from collections.abc import Callable

from gnnrr.readers.errors import UserError
from gnnrr.writers.escaping import for_terminal


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return for_terminal(f"gnnrr: {prefix}{record.getMessage()}")


def run_reporting(action: Callable[[], int]) -> int:
    """Run `action` with our messages on standard error, and turn the errors that a user can mend into one line."""
    logger, handler = logging.getLogger("gnnrr"), logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        status = action()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain of the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except UserError as error:
        logger.error("%s", error)
        return error.exit_status
    except OSError as error:
        logger.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
        return 1
    finally:
        logger.removeHandler(handler)
