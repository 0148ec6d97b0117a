"""The Gradio app, for `gnnrr demo` and for the Space."""

import base64
import html
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

import gnnrr
from gnnrr.batch.sinks import file_name
from gnnrr.readers.corpora import CORPUS_SUFFIXES, Columns, row_document
from gnnrr.readers.document import Document, unreadable
from gnnrr.readers.errors import InputError, UserError
from gnnrr.readers.inputs import read_path
from gnnrr.results.types import Result
from gnnrr.runtime.labeller import Labeller, load
from gnnrr.writers.base import View
from gnnrr.writers.escaping import for_html
from gnnrr.writers.formats import WRITERS

MAX_UPLOAD_MB = 20
MAX_CHARACTERS = 400_000
QUEUE_LENGTH = 16
RESULT_SECONDS = 3600

_EXAMPLE = Path(gnnrr.__file__).parent / "examples" / "judgment.txt"
_DOWNLOADS = {
    "html": "Web page",
    "brief": "Brief",
    "csv": "CSV for Excel",
    "jsonl": "JSONL",
    "label-studio": "Label Studio",
    "text": "Plain text",
}
_INTRODUCTION = f"""# Find the holding in an Indian judgment

Each sentence is marked as facts, issue, argument, precedent, ratio or ruling. A model does it, so check what matters;
this is not legal advice.
English only, up to {MAX_UPLOAD_MB} MB and {MAX_CHARACTERS:,} characters. Uploads are not kept."""
_STYLE = """
#judgment iframe { width: 100%; height: 78vh; border: 1px solid #d4d4d4; }
#downloads a { display: inline-block; margin: 0 .3rem .3rem 0; padding: .35rem .7rem; border: 1px solid #888;
  border-radius: 6px; color: inherit; text-decoration: none; }
#problem p { padding: .6rem .9rem; border: 2px solid #b34700; border-radius: 6px; overflow-wrap: anywhere; }
"""
# Inside the app, its own filter does the legend's work. Without the base, the map's links would leave the frame.
_EMBEDDED = """<base href="about:srcdoc"><style>
article { display: block } .legend > :not(.keys) { display: none } .legend { position: static; margin-bottom: .6rem }
</style></head>"""


def _downloads(result: Result, view: View) -> str:
    """The files are inside the links, so the server stores none."""
    links = []
    for name, title in _DOWNLOADS.items():
        writer = WRITERS[name](view)
        content = base64.b64encode(writer.whole(result).encode(errors="backslashreplace")).decode()
        file = for_html(file_name(result, writer.extension))
        links.append(f'<a download="{file}" href="data:application/octet-stream;base64,{content}">{title}</a>')
    return f"<b>Download:</b> {' '.join(links)}"


class Demo:
    def __init__(self, labeller: Labeller) -> None:
        self.labeller = labeller

    def _label(self, document: Document) -> Result:
        try:
            content = document.read()
            if len(content.text) > MAX_CHARACTERS:
                limit = f"it is over this demo's limit of {MAX_CHARACTERS:,} characters; use the `gnnrr label` command"
                raise InputError("too_large", limit)
        except InputError as error:
            return document.failure(error)
        return self.labeller.label(replace(document, read=content.itself), scores=True)

    def label_text(self, text: str) -> Result:
        if not text or text.isspace():
            return {"error": {"code": "empty", "message": "Drop a file, or paste a judgment first"}}
        return self._label(row_document(text, Columns(), default_id="judgment"))

    def label_upload(self, upload: str) -> Result:
        path = Path(upload)
        try:
            if path.suffix.lower() in CORPUS_SUFFIXES:
                error = InputError(
                    "unsupported", "the demo takes one judgment; give a corpus to the `gnnrr label` command"
                )
                document = unreadable(path.name, path.name, error)
            else:
                document = replace(next(read_path(path, Columns())), source=path.name)
        finally:
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
        return self._label(document)

    def render(self, result: Result | None, keep: list[str]) -> tuple[str, str, str]:
        """The judgment, the brief and the downloads, with only the ticked roles if any are."""
        if not result or "error" in result:
            raise gr.Error("This result has expired. Please give the judgment again.", print_exception=False)
        view = View(self.labeller.roles, [role for role in self.labeller.roles if role in keep] or None)
        page = WRITERS["html"](view).whole(result).replace("</head>", _EMBEDDED, 1)
        frame = f'<iframe title="The judgment" sandbox="allow-same-origin" srcdoc="{html.escape(page)}"></iframe>'
        return frame, WRITERS["brief"](view).whole(result), _downloads(result, view)

    def show(self, result: Result) -> tuple[Any, ...]:
        if "error" in result:
            return (
                None,
                f'<p role="alert">{for_html(result["error"]["message"])}.</p>',
                gr.update(visible=False),
                gr.skip(),
                "",
                "",
                "",
            )
        view, found = View(self.labeller.roles), {row["role"] for row in result["sentences"]}
        choices = [(view.title(role), role) for role in view.roles if role in found]
        return result, "", gr.update(visible=True), gr.update(choices=choices, value=[]), *self.render(result, [])

    def build(self) -> gr.Blocks:
        # `delete_cache` sweeps up an upload whose event never came.
        with gr.Blocks(title="gnnrr", analytics_enabled=False, delete_cache=(60, 600)) as app:
            gr.Markdown(_INTRODUCTION)
            with gr.Row(equal_height=True):
                upload = gr.File(label="A PDF, Word, HTML or text file", height=170)
                text = gr.Textbox(label="Or paste the judgment", lines=5, max_lines=5)
            with gr.Row():
                example, submit = gr.Button("Try a fictional example"), gr.Button("Label the text", variant="primary")
            problem, result = gr.HTML(elem_id="problem"), gr.State(time_to_live=RESULT_SECONDS)
            with gr.Column(visible=False) as shown:
                roles = gr.CheckboxGroup(label="Show only these roles", elem_id="roles")
                downloads = gr.HTML(elem_id="downloads")
                with gr.Tab("Judgment"):
                    judgment = gr.HTML(elem_id="judgment")
                with gr.Tab("Brief"):
                    brief = gr.Markdown(elem_id="brief", latex_delimiters=[])

            views = [judgment, brief, downloads]
            outputs = [result, problem, shown, roles, *views]
            one_at_a_time: dict[str, Any] = {
                "concurrency_id": "model",
                "concurrency_limit": 1,
                "api_visibility": "private",
            }
            sample = _EXAMPLE.read_text(encoding="utf-8")
            upload.upload(
                lambda file: (*self.show(self.label_upload(file)), None), upload, [*outputs, upload], **one_at_a_time
            )
            submit.click(lambda pasted: self.show(self.label_text(pasted)), text, outputs, **one_at_a_time)
            example.click(
                lambda: (*self.show(self.label_text(sample)), sample), None, [*outputs, text], **one_at_a_time
            )
            roles.input(self.render, [result, roles], views, trigger_mode="always_last", api_visibility="private")
        return app.queue(max_size=QUEUE_LENGTH)


def serve(model: str | Path, host: str | None = None, port: int | None = None) -> None:
    """On a Space, the host and the port come from the environment."""
    app = Demo(load(model)).build()
    try:
        app.launch(
            server_name=host,
            server_port=port,
            share=False,
            max_file_size=f"{MAX_UPLOAD_MB}mb",
            theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),  # no web fonts
            css=_STYLE,
            footer_links=[],
            enable_monitoring=False,
            ssr_mode=False,
        )
    except OSError as error:
        raise UserError(f"the demo cannot listen on port {port or 7860}; choose another with --port") from error
