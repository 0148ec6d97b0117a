"""Make Gradio forget a visitor's judgment in time.

`State(time_to_live=)` covers only the result. Gradio also copies each session's inputs and outputs, keeps the
answers that a closed tab never collected, and drops neither until it has thousands of sessions.
"""

import threading
import time
from datetime import datetime, timedelta

import gradio as gr

KEPT_SECONDS = 3600
SWEEP_SECONDS = 60
# A sweep may come this much after a result's time is up, and the promise must still hold.
RESULT_SECONDS = KEPT_SECONDS - SWEEP_SECONDS


def forget(app: gr.Blocks, idle_seconds: float = RESULT_SECONDS) -> None:
    """Drop every session's copies, and all of a session that has been idle."""
    sessions = app.state_holder
    for name, session in list(sessions.session_data.items()):
        session.config_values.clear()  # only deep links read them, and the demo has none
        if datetime.now() - sessions.time_last_used.get(name, datetime.now()) >= timedelta(seconds=idle_seconds):
            with sessions.lock:
                sessions.session_data.pop(name, None)
                sessions.time_last_used.pop(name, None)
            app._queue.pending_messages_per_session.pop(name, None)


def keep_forgetting(app: gr.Blocks) -> None:
    def sweep() -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            if app.is_running:
                forget(app)

    threading.Thread(target=sweep, daemon=True).start()
