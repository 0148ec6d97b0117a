"""A result."""

from typing import Any

RESULT_VERSION = 1

Result = dict[str, Any]
