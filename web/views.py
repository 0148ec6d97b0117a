"""The pages. Each request opens the store for itself, read-only, and holds no lock between its reads."""

import re
from contextlib import AbstractContextManager, closing
from functools import partial
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from gnnrr.law.roles import ROLE_GUIDE
from gnnrr.migrations.results import upgraded
from gnnrr.readers.errors import UserError
from gnnrr.results.types import Precedent
from gnnrr.store.cited import Citator
from gnnrr.store.database import Database, open_to_read
from gnnrr.store.research import flagged_results, note_on, standing_of
from gnnrr.store.search import Search
from gnnrr.web.asking import filters, link, query_of, whole_number
from gnnrr.writers import history as told
from gnnrr.writers.base import OUTCOME_TITLES, Standing, View, encoded, verdict_of
from gnnrr.writers.brief.outline import Outline
from gnnrr.writers.brief.word import as_word
from gnnrr.writers.page import HtmlWriter
from gnnrr.writers.pages import head, template
from gnnrr.writers.research import history_note

_FOLDER = Path(__file__).parent / "templates"
_HITS, _MOST_HITS, _CASES, _CITING = 10, 200, 10, 100
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _opened(request: Request) -> AbstractContextManager[Database]:
    return closing(open_to_read(request.app.state.store, read_only=True))


def _html(text: str, status: int = 200) -> Response:
    return Response(encoded(text), status, _HEADERS, "text/html")


def _page(request: Request, name: str, title: str, status: int = 200, /, **values: object) -> Response:
    shared = {"title": title, "filters": 0, "skip": "Skip to the answer", "asked": request.query_params, "told": told}
    around = (
        head([_FOLDER / "research.css"], ["copy.js"], has_forms=True) | shared | {"store": request.app.state.store.name}
    )
    return _html(template(name, _FOLDER).render(around, **values), status)


def _word(note: Outline, name: str) -> Response:
    return Response(as_word(note), 200, _HEADERS | {"Content-Disposition": f'attachment; filename="{name}"'}, _WORD)


def _for_a_page(message: str) -> str:
    """Name a filter as the page does, and not as the command line does."""
    message = re.sub(r"--(provision|cites|court|outcome|judge|party|since|until|like)\b", r"the filter \1", message)
    return message[:1].upper() + message[1:]


def _limit(request: Request, default: int) -> int:
    return whole_number(request.query_params.get("limit") or str(default)) or default


def search(request: Request) -> Response:
    asked, limit = request.query_params, min(_limit(request, _HITS), _MOST_HITS)
    with _opened(request) as store:
        found = Search(store, query := query_of(asked), may_download=False)
        like = store.value("SELECT coalesce(title, id) FROM judgments WHERE key = ?", (query.like_key,))
        return _page(
            request,
            "search.html",
            query.words or "Search",
            search=found,
            hits=list(islice(found.hits(), limit)),
            more=link(asked, limit=2 * limit) + f"#hit{limit + 1}"
            if limit < min(len(found.keys), _MOST_HITS)
            else None,
            counts=filters(found, asked),
            notes=list(map(_for_a_page, found.notes)),
            like=like,
            link=partial(link, asked),
            outcomes=OUTCOME_TITLES,
            roles=ROLE_GUIDE,
            verdict_of=verdict_of,
        )


def _standing(citator: Citator, precedent: Precedent) -> Standing:
    name = ", ".join(dict.fromkeys([precedent["name"], *precedent["citations"]]))
    key = citator.stored_authority(precedent["name"], precedent["citations"])
    page = None if key is None else f"/judgment/{key}"
    return Standing(standing_of(citator, precedent).flag, "/case?" + urlencode({"name": name}, errors="replace"), page)


def judgment(request: Request) -> Response:
    with _opened(request) as store:
        citator, key = Citator(store), min(request.path_params["key"], 2**62)
        for result in flagged_results(citator, [key]):
            view = View(standing=partial(_standing, citator), served_as=key)
            return _html(HtmlWriter(view).whole(upgraded(result)))
    raise HTTPException(404, "This store has no such judgment.")


def case(request: Request) -> Response:
    name = request.query_params.get("name", "").strip()
    with _opened(request) as store:
        citator = Citator(store)
        histories = list(islice(citator.histories(name), _CASES + 1)) if name else []
        values = {"histories": histories[:_CASES], "has_more": bool(histories[_CASES:]), "scope": citator.scope}
        return _page(
            request, "case.html", name or "Check a case", name_asked=name, limit=_limit(request, _CITING), **values
        )


def note(request: Request) -> Response:
    keys = list(dict.fromkeys(map(whole_number, request.query_params.getlist("key"))))[:_MOST_HITS]
    if not keys:
        raise UserError("Go back, and tick the cases that the note should have.")
    with _opened(request) as store:
        return _word(note_on(Citator(store), query_of(request.query_params), keys), "research-note.docx")


def history(request: Request) -> Response:
    name = request.query_params.get("name", "")
    with _opened(request) as store:
        citator = Citator(store)
        if not (histories := list(islice(citator.histories(name), _CASES))):
            raise HTTPException(404, told.not_in_store(name))
        return _word(history_note(name, histories, citator.scope), "case-history.docx")


def problem(request: Request, error: Exception) -> Response:
    status, message = (error.status_code, error.detail) if isinstance(error, HTTPException) else (400, str(error))
    return _page(request, "problem.html", "No answer", status, message=_for_a_page(message))
