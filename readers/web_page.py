"""Read the judgment in a saved web page, without the site's menus and scripts."""

import re

from lxml import etree

from gnnrr.readers.decoding import decode_text
from gnnrr.readers.document import Content
from gnnrr.readers.errors import InputError
from gnnrr.readers.flow import Flow, list_number

_UNSEEN = frozenset("head script style template noscript nav aside button select textarea svg iframe dialog".split())
_BLOCKS = frozenset(
    (
        "address article blockquote caption center dd div dl dt figure footer h1 h2 h3 h4 h5 h6 header hr li main ol p "
        "pre section table tr ul"
    ).split()
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")


def _is_site(element: etree._Element) -> bool:
    """A header or footer is the site's, unless it is in the page's main part or holds a heading of the case."""
    if element.tag in ("header", "footer"):
        inside = next(element.iterancestors("main", "article"), None) is not None
        return not inside and not re.search(r"\b(?:versus|vs?\.?)\s", "".join(element.itertext())[:2000], re.IGNORECASE)
    hidden = "hidden" in element.attrib or bool(_HIDDEN.search(element.get("style", "")))
    return hidden or element.tag in _UNSEEN or element.get("role") in ("navigation", "banner", "contentinfo")


def _number(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 7 else default


def _write(root: etree._Element, flow: Flow) -> None:
    lists: list[tuple[str | None, int]] = []  # each open list's style and next number
    quotes: list[int] = []
    preformatted, numbered = 0, False
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, opening = element.tag, event == "start"
        if _is_site(element) and element is not root:
            if opening:
                walk.skip_subtree()
                continue
        else:
            preformatted += (tag == "pre") * (1 if opening else -1)
            if tag in _BLOCKS and not numbered:  # an item's number stays with its first paragraph
                flow.space("\n\n")
            elif tag in ("br", "td", "th"):
                flow.space("\n" if tag == "br" else " ")
            if tag == "blockquote":
                quotes.append(flow.length) if opening else flow.quote_since(quotes.pop())
            elif tag in ("ol", "ul"):
                style = element.get("type", "1") if tag == "ol" else None
                lists.append((style, _number(element.get("start"), 1))) if opening else lists.pop()
            elif tag == "li" and opening and lists and (style := lists[-1][0]):
                number = _number(element.get("value"), lists[-1][1])
                lists[-1], numbered = (style, number + 1), True
                flow.write(f"{list_number(number, style)}. ")
        if (text := element.text if opening else element.tail) and (opening or element is not root):
            flow.write(text if preformatted else _SPACES.sub(" ", text))
            numbered &= text.isspace()
        numbered &= opening or tag != "li"


def read_web_page(data: bytes) -> Content:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(decode_text(data, is_html=True).encode(errors="replace"), parser)
    if any(entry.level == etree.ErrorLevels.FATAL for entry in parser.error_log):
        raise InputError("too_deep", "its HTML nests too deeply to be read whole; save the judgment as text or PDF")
    flow = Flow()
    if root is not None:
        main = root.findall(".//main") or root.findall(".//article")
        mostly = len(main) == 1 and 4 * len("".join(main[0].itertext())) > sum(
            len(p.text or "") for p in root.iter("p")
        )
        _write(main[0] if mostly else root, flow)
    return flow.content()
