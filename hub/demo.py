"""The Gradio app, for `gnnrr demo` and for the Space."""

import base64
import html
from pathlib import Path
from typing import Any

import gradio as gr

import gnnrr
from gnnrr.batch.outputs.folder import file_name
from gnnrr.hub.retention import RESULT_SECONDS, keep_forgetting
from gnnrr.hub.visitors import MAX_CHARACTERS, MAX_UPLOAD_MB, Visitors
from gnnrr.readers.errors import UserError
from gnnrr.readers.pdf.ocr import require_engine
from gnnrr.results.filtering import keep_roles, kept_roles
from gnnrr.results.types import Result
from gnnrr.runtime.labeller import load
from gnnrr.writers.base import View
from gnnrr.writers.brief.outline import outline
from gnnrr.writers.escaping import for_html
from gnnrr.writers.formats import WRITERS
from gnnrr.writers.pages import head, template

QUEUE_LENGTH = 16

_ASSETS = Path(__file__).parent / "assets"
_EXAMPLE = Path(gnnrr.__file__).parent / "examples" / "judgment.txt"
_DOWNLOADS = {
    "docx": "Word brief",
    "html": "Web page",
    "brief": "Markdown brief",
    "csv": "CSV for Excel",
    "jsonl": "JSONL",
    "label-studio": "Label Studio",
    "text": "Plain text",
}
_INTRODUCTION = f"""# Find the holding in an Indian judgment

See who won, what was held, and on what authority. A model does it, so check what matters; this is not legal advice.
English only, up to {MAX_UPLOAD_MB} MB and {MAX_CHARACTERS:,} characters. Uploads are not kept."""
_EXPIRED = "This result has expired, so it cannot be filtered. What is shown can still be downloaded"
# In the app, its own filter does the work of the legend and the script. Without the base, links would leave the frame.
_EMBEDDED = """<base href="about:srcdoc"><style>
article { display: block } .legend > :not(.keys) { display: none } .legend { position: static; margin-bottom: .6rem }
</style>"""
_INTO_VIEW = """() => setTimeout(() => (document.querySelector("#problem p") ?? document.querySelector("#whose"))
    ?.scrollIntoView({block: document.querySelector("#problem p") ? "center" : "start"}), 200)"""

Updates = dict  # the new value of each component that changes


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _alert(message: str) -> str:
    return f'<p role="alert">{for_html(message)}.</p>'


def _downloads(result: Result, view: View) -> str:
    """The files are inside the links, so the server stores none, and they never expire."""
    links = []
    for name, title in _DOWNLOADS.items():
        if name == "label-studio" and kept_roles(result) is not None:
            continue  # every sentence must be there to correct
        writer = WRITERS[name](view)
        file, content = for_html(file_name(result, writer.extension)), base64.b64encode(writer.file(result)).decode()
        links.append(f'<a download="{file}" href="data:application/octet-stream;base64,{content}">{title}</a>')
    return f"<b>Download:</b> {' '.join(links)}"


class Demo(Visitors):
    """Each handler returns the components that change."""

    def render(self, result: Result | None, keep: list[str]) -> Updates:
        """With only the ticked roles, if any are."""
        if not result:
            return {self.problem: _alert(_EXPIRED)}
        view = View(self.labeller.roles)
        if roles := [role for role in self.labeller.roles if role in keep]:
            result = keep_roles(result, roles)
        page = WRITERS["html"](view).whole(result).replace(f"<script>{head('page')['script']}</script>", _EMBEDDED, 1)
        frame = f'<iframe title="The judgment" sandbox="allow-same-origin" srcdoc="{html.escape(page)}"></iframe>'
        brief = template("brief.html").render(brief=outline(result, view))
        return {self.problem: "", self.judgment: frame, self.brief: brief, self.downloads: _downloads(result, view)}

    def show(self, result: Result, name: str) -> Updates:
        """A refusal takes the last result away, so that it cannot pass for the new judgment's."""
        if error := result.get("error"):
            gone = {self.result: None, self.shown: gr.update(visible=False), self.judgment: "", self.downloads: ""}
            return {self.problem: _alert(error["message"])} | ({} if error["code"] == "nothing" else gone)
        view, found = View(self.labeller.roles), {row["role"] for row in result["sentences"]}
        choices = [(view.title(role), role) for role in view.roles if role in found]
        return self.render(result, []) | {
            self.result: result,
            self.shown: gr.update(visible=True),
            self.whose: f"<h2>Result for {for_html(name)}</h2>",
            self.roles: gr.update(choices=choices, value=[]),
        }

    def _on_upload(self, event: gr.EventData) -> Updates:
        upload = {name: getattr(event, name) for name in ("name", "size", "count", "content")}
        return self.show(self.label_upload(upload), str(upload["name"])[:255])

    def _on_text(self, text: str | None) -> Updates:
        return self.show(self.label_text(text), "the text that you pasted")

    def _on_example(self, typed: str | None) -> Updates:
        """It goes into the box only if that is empty."""
        sample = _EXAMPLE.read_text(encoding="utf-8")
        return self.show(self.label_text(sample), "the fictional example") | ({} if typed else {self.text: sample})

    def build(self) -> gr.Blocks:
        with gr.Blocks(title="gnnrr", analytics_enabled=False, delete_cache=(60, 600)) as app:
            gr.Markdown(_INTRODUCTION + (" Scans can be read." if self.labeller.ocr else ""))
            with gr.Row(equal_height=True):
                with gr.Column(min_width=280):
                    script, most = _asset("upload.js"), MAX_UPLOAD_MB * 2**20
                    upload = gr.HTML(_asset("upload.html"), js_on_load=script, most_bytes=most, elem_id="upload")
                with gr.Column(min_width=280):
                    self.text = gr.Textbox(label="Or paste the judgment", lines=5, max_lines=5)
            with gr.Row():
                example, submit = gr.Button("Try a fictional example"), gr.Button("Label the text", variant="primary")
            self.problem, self.result = gr.HTML(elem_id="problem"), gr.State(time_to_live=RESULT_SECONDS)
            with gr.Column(visible=False) as self.shown:
                self.whose = gr.HTML(elem_id="whose")
                with gr.Row():
                    with gr.Column(scale=4):
                        with gr.Tab("Judgment"):
                            self.judgment = gr.HTML(elem_id="judgment")
                        with gr.Tab("Brief"):
                            self.brief = gr.HTML(elem_id="brief")
                    with gr.Column(scale=1, min_width=220):
                        self.downloads = gr.HTML(elem_id="downloads")
                        self.roles = gr.CheckboxGroup(label="Show only these roles", elem_id="roles")

            views = [self.problem, self.judgment, self.brief, self.downloads]
            outputs, private = (
                [*views, self.roles, self.result, self.shown, self.whose, self.text],
                {"api_visibility": "private"},
            )
            one_at_a_time: Any = private | {
                "concurrency_id": "model",
                "concurrency_limit": 1,
                "show_progress_on": upload,
            }
            for event in (
                upload.upload(self._on_upload, None, outputs, trigger_mode="multiple", **one_at_a_time),
                submit.click(self._on_text, self.text, outputs, **one_at_a_time),
                example.click(self._on_example, self.text, outputs, **one_at_a_time),
            ):
                event.then(None, js=_INTO_VIEW, api_visibility="private")
            self.roles.input(
                self.render, [self.result, self.roles], views, trigger_mode="always_last", api_visibility="private"
            )
        keep_forgetting(app)
        return app.queue(max_size=QUEUE_LENGTH)


def _has_ocr() -> bool:
    try:
        require_engine()
    except UserError:
        return False
    return True


def serve(model: str | Path, host: str | None = None, port: int | None = None) -> None:
    """On a Space, the host and the port come from the environment."""
    app = Demo(load(model, ocr=_has_ocr())).build()
    theme = gr.themes.Default(
        primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]
    )  # no web fonts
    theme.set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_dark="*primary_700",
        block_title_text_color="*body_text_color",
        block_title_text_color_dark="*body_text_color",
        color_accent="*body_text_color",
    )
    try:
        app.launch(
            server_name=host,
            server_port=port,
            share=False,
            max_file_size=1,  # files come inside events, and Gradio's route for them is not used
            theme=theme,
            css=_asset("demo.css"),
            footer_links=[],
            enable_monitoring=False,
            ssr_mode=False,
        )
    except OSError as error:
        raise UserError(f"the demo cannot listen on port {port or 7860}; choose another with --port") from error
