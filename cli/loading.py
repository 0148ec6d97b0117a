"""Load the model that a command's options name."""

import gc
import os
from argparse import Namespace
from typing import TYPE_CHECKING

import gnnrr

if TYPE_CHECKING:
    from gnnrr.runtime.labeller import Labeller

_OPTIONS = ("device", "precision", "convention", "ocr")


def load_labeller(arguments: Namespace) -> "Labeller":
    """The imports make millions of objects that live to the end. Searching them for garbage costs seconds."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # read as torch is imported: its idle threads then sleep
    gc.disable()
    try:
        return gnnrr.load(arguments.model, **{name: getattr(arguments, name) for name in _OPTIONS})
    finally:
        gc.freeze()
        gc.enable()
