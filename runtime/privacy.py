"""Stop the libraries that we load from reporting to their makers: our users label confidential files."""

import os
import sys

# Each is read when its library is imported, and worker processes inherit them.
_SILENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "GRADIO_ANALYTICS_ENABLED": "False",
}


def disable_telemetry() -> None:
    """Importing gnnrr calls this. A library that the program imported earlier is told directly."""
    os.environ.update(_SILENT)
    if hub := sys.modules.get("huggingface_hub.constants"):
        vars(hub)["HF_HUB_DISABLE_TELEMETRY"] = True
    if onnxruntime := sys.modules.get("onnxruntime"):
        onnxruntime.disable_telemetry_events()
