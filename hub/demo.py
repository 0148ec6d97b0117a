"""The Gradio app, for `gnnrr demo` and for the Space."""

import base64
import html
import re
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import gradio as gr

import gnnrr
from gnnrr.hub.retention import RESULT_SECONDS, keep_forgetting
from gnnrr.hub.visitors import MAX_CHARACTERS, MAX_UPLOAD_MB, Visitors
from gnnrr.readers.errors import UserError
from gnnrr.readers.pdf.ocr import require_engine
from gnnrr.results.filtering import keep_roles, kept_roles
from gnnrr.results.types import Result
from gnnrr.runtime.labeller import load
from gnnrr.writers.base import View, name_of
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

Answer = dict[str, object]  # a request's number, and what `assets/answers.js` should show for it


@dataclass(frozen=True)
class Labelled:
    """A visitor's latest result."""

    request: int
    result: Result


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _alert(message: str) -> str:
    return f'<p role="alert">{for_html(message)}.</p>'


def _download_name(result: Result) -> str:
    """Return the case's name, or else that of its file without the extension."""
    name = result["case"].get("title") or PurePath(name_of(result)).stem
    return " ".join(re.sub(r'[\\/:*?"<>|]', " ", name).split())[:100].strip(". ") or "judgment"


def _downloads(result: Result, view: View) -> str:
    """The files are inside the links, so the server stores none, and they never expire."""
    links = []
    for name, title in _DOWNLOADS.items():
        if name == "label-studio" and kept_roles(result) is not None:
            continue  # every sentence must be there to correct
        writer = WRITERS[name](view)
        file, content = (
            for_html(f"{_download_name(result)}.{writer.extension}"),
            base64.b64encode(writer.file(result)).decode(),
        )
        links.append(f'<a download="{file}" href="data:application/octet-stream;base64,{content}">{title}</a>')
    return f"<b>Download:</b> {' '.join(links)}"


class Demo(Visitors):
    def _views(self, result: Result) -> Answer:
        view = View(self.labeller.roles)
        page = (
            WRITERS["html"](view)
            .whole(result)
            .replace(f"<script>{head([], ['page.js'])['script']}</script>", _EMBEDDED, 1)
        )
        frame = f'<iframe title="The judgment" sandbox="allow-same-origin" srcdoc="{html.escape(page)}"></iframe>'
        brief = template("brief.html").render(brief=outline(result, view))
        return {"judgment": frame, "brief": brief, "downloads": _downloads(result, view)}

    def _on_filter(self, request: int, kept: Labelled | None, ticked: list[str]) -> Answer:
        """Answer for the result of that `request` alone, with only the ticked roles, if any are."""
        if not kept:
            return {"request": request, "problem": _alert(_EXPIRED)}
        roles = [role for role in self.labeller.roles if role in ticked]
        return {"request": kept.request, **self._views(keep_roles(kept.result, roles) if roles else kept.result)}

    def _answer(self, request: int, result: Result, name: str) -> tuple[Answer, object]:
        """Return it, and what to keep. A refusal takes the last result away, so that it cannot pass for the new one."""
        if error := result.get("error"):
            refusal: Answer = {"request": request, "problem": _alert(error["message"])}
            if error["code"] == "nothing":
                return refusal, gr.skip()
            return refusal | {"whose": "", "roles": [], "judgment": "", "brief": "", "downloads": ""}, None
        view, found = View(self.labeller.roles), {row["role"] for row in result["sentences"]}
        roles = [(view.title(role), role) for role in view.roles if role in found]
        about = {"request": request, "problem": "", "whose": f"<h2>Result for {for_html(name)}</h2>", "roles": roles}
        return about | self._views(result), Labelled(request, result)

    def _on_upload(self, event: gr.EventData) -> tuple[Answer, object]:
        upload = {name: getattr(event, name) for name in ("name", "size", "count", "content")}
        return self._answer(event.request, self.label_upload(upload), str(upload["name"])[:255])

    def _on_text(self, request: int, text: str | None) -> tuple[Answer, object]:
        return self._answer(request, self.label_text(text), "the text that you pasted")

    def _on_example(self, request: int) -> tuple[Answer, object]:
        return self._answer(request, self.label_text(_EXAMPLE.read_text(encoding="utf-8")), "the fictional example")

    def build(self) -> gr.Blocks:
        with gr.Blocks(title="gnnrr", analytics_enabled=False, delete_cache=(60, 600)) as app:
            gr.Markdown(_INTRODUCTION + (" Scans can be read." if self.labeller.ocr else ""))
            with gr.Row(equal_height=True):
                with gr.Column(min_width=280):
                    script, most = _asset("answers.js") + _asset("upload.js"), MAX_UPLOAD_MB * 2**20
                    upload = gr.HTML(_asset("upload.html"), js_on_load=script, most_bytes=most, elem_id="upload")
                with gr.Column(min_width=280):
                    text = gr.Textbox(label="Or paste the judgment", lines=5, max_lines=5)
            with gr.Row():
                example = gr.Button("Try a fictional example")
                gr.ClearButton(text, value="Clear the box", api_visibility="private")
                submit = gr.Button("Label the text", variant="primary")
            problem = gr.HTML(elem_id="problem")
            with gr.Column(visible=False) as shown:
                whose = gr.HTML(elem_id="whose")
                with gr.Row(elem_id="result"):
                    with gr.Column(scale=1, min_width=220):
                        downloads = gr.HTML(elem_id="downloads")
                        roles = gr.CheckboxGroup(self.labeller.roles, label="Show only these roles", elem_id="roles")
                    with gr.Column(scale=4):
                        with gr.Tab("Judgment"):
                            judgment = gr.HTML(elem_id="judgment")
                        with gr.Tab("Brief"):
                            brief = gr.HTML(elem_id="brief")
            views, panel = [problem, judgment, brief, downloads], [whose, roles, shown]
            request, labelled, filtered = gr.Number(visible=False), gr.JSON(visible=False), gr.JSON(visible=False)
            kept = gr.State(time_to_live=RESULT_SECONDS)

            private: Any = {"api_visibility": "private"}
            in_turn = private | {"concurrency_id": "model", "concurrency_limit": 1, "trigger_mode": "multiple"}
            in_turn |= {"outputs": [labelled, kept], "show_progress_on": upload}
            ask_with_text = "(_, text) => [text?.trim() ? gnnrr.ask() : gnnrr.latest, text]"
            for event in (
                upload.upload(self._on_upload, **in_turn),
                submit.click(self._on_text, [request, text], js=ask_with_text, **in_turn),
                example.click(self._on_example, request, js="() => gnnrr.ask()", **in_turn),
            ):
                event.then(None, labelled, views + panel, js="answer => gnnrr.labelled(answer)", **private)
            of_shown = "(_, kept, ticked) => [gnnrr.shown, kept, ticked]"
            roles.input(
                self._on_filter, [request, kept, roles], filtered, js=of_shown, trigger_mode="always_last", **private
            ).then(None, filtered, views, js="answer => gnnrr.filtered(answer)", **private)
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
        checkbox_background_color_selected="*primary_700",
        checkbox_background_color_selected_dark="*primary_700",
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
