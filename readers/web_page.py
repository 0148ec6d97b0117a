"""Read the judgment in a saved web page, without the site's menus and scripts."""

import email
import email.policy
import re

from lxml import etree
from w3lib.encoding import html_body_declared_encoding, resolve_encoding

from gnnrr.readers.decoding import decode_text
from gnnrr.readers.document import Content
from gnnrr.readers.errors import InputError
from gnnrr.readers.flow import Flow, list_number

_UNSEEN = frozenset(
    "head title script style template noscript nav aside button select textarea svg iframe dialog del s strike".split()
)
_BLOCKS = frozenset(
    (
        "address article blockquote caption center dd div dl dt figure footer h1 h2 h3 h4 h5 h6 header hr li main ol p "
        "pre section table tr ul"
    ).split()
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|text-decoration[^;]*line-through", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align\s*:\s*(?:super|text-top)", re.IGNORECASE)
_BLACK = r"\s*:\s*(?:black|#0{3}(?:000)?|rgb\(0, ?0, ?0\))(?!\w)"
_ON_BLACK = re.compile(rf"background(?:-color)?{_BLACK}", re.IGNORECASE)
_NOT_BLACK = re.compile(rf"(?<![\w-])color(?!{_BLACK})", re.IGNORECASE)
_RULE = re.compile(r"(?:^|(?<=[{}]))([^{}]{1,500})\{([^{}]*)\}")
_SELECTOR = re.compile(r"\s*(?:[a-z][a-z0-9]*)?\.([\w-]+)\s*")
_CLOSING = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_VERSUS = re.compile(r"\b(?:versus|vs?\.?)\s", re.IGNORECASE)
_OF_A_JUDGMENT = re.compile(
    r"^\d+\. |\b(?:COURT|TRIBUNAL|ORDER|JUDGMENT|[Vv]ersus|VERSUS)\b"
    r"|\b(?:is|are|stands?) (?:\w+ )?(?:allowed|dismissed|disposed)\b",
    re.MULTILINE,
)
_SPACES = re.compile(r"[ \t\r\n\f]+")


def _is_site(element: etree._Element) -> bool:
    """A header or footer is the site's, unless it is in the page's main part or holds a heading of the case."""
    if element.tag in ("header", "footer"):
        inside = next(element.iterancestors("main", "article"), None) is not None
        return not inside and not _VERSUS.search("".join(element.itertext())[:2000])
    hidden = "hidden" in element.attrib or bool(_HIDDEN.search(element.get("style", "")))
    return hidden or element.tag in _UNSEEN or element.get("role") in ("navigation", "banner", "contentinfo")


def _apply_classes(root: etree._Element) -> None:
    """Copy into each element's style what the page's own sheets say of its classes, as word processors export it."""
    sheets = re.sub(r"/\*.*?\*/|<!--|-->", "", "".join(sheet.text or "" for sheet in root.iter("style")), flags=re.S)
    sheets = re.sub(r"@media[^{]*\{(?:[^{}]*\{[^{}]*\})*", "", sheets)  # for another screen, perhaps
    styles = {
        match[1]: style
        for selectors, style in _RULE.findall(sheets)
        if "line-through" in style or _RAISED.search(style) or _ON_BLACK.search(style)
        for selector in selectors.split(",")
        if (match := _SELECTOR.fullmatch(selector))
    }
    for element in root.iterfind(".//*[@class]") if styles else ():
        own = [styles[name] for name in element.get("class", "").split() if name in styles]
        element.set("style", " ".join(";".join([*own, element.get("style", "")]).split()))


def _is_blacked_out(element: etree._Element) -> bool:
    if element.tag not in ("span", "mark", "font") or not _ON_BLACK.search(element.get("style", "")):
        return False
    related = [*element.iter(), *element.iterancestors()]
    own_colours = related[:1] if re.search(r"(?<![\w-])color", element.get("style", "")) else related
    return not any(_NOT_BLACK.search(one.get("style", "")) or one.get("color") for one in own_colours)


def _filled_in(element: etree._Element) -> str | None:
    """Return the value of a field that stands in a sentence. Any other is the site's."""
    parent = element.getparent()
    if element.tag not in ("input", "select", "textarea") or len((parent.text or "").split()) < 3:
        return None
    if element.tag == "select":
        options = element.findall(".//option[@selected]") or element.findall(".//option")[:1]
        return ", ".join(option.text or "" for option in options)
    if element.get("type") in ("checkbox", "radio"):
        return "☒" if "checked" in element.attrib else "☐"
    return element.text or element.get("value") if element.get("type", "text") in ("text", "date", "number") else None


def _write_whole(element: etree._Element, flow: Flow, is_opening: bool) -> bool:
    """Return whether the element is one that is not walked into, and if so write what it shows."""
    is_raised = element.tag == "sup" or (element.tag in ("span", "a") and _RAISED.search(element.get("style", "")))
    is_hidden = "hidden" in element.attrib or _HIDDEN.search(element.get("style", ""))
    if _is_blacked_out(element):
        flow.hide("".join(element.itertext()))
    elif (value := _filled_in(element)) and not is_hidden:
        flow.write(value if is_opening else "")
    elif is_raised and not is_hidden and not any(_is_site(part) for part in element.iter()):
        flow.write_raised(_SPACES.sub(" ", "".join(element.itertext())) if is_opening else "")
    else:
        return _is_site(element)
    return True


def _number(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 7 else default


def _write(root: etree._Element, flow: Flow) -> None:
    lists: list[tuple[str | None, int]] = []  # each open list's style and next number
    quotes: list[int] = []
    preformatted, numbered = 0, False
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, opening = element.tag, event == "start"
        if element is not root and _write_whole(element, flow, opening):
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
            flow.write_lines(text) if preformatted else flow.write(_SPACES.sub(" ", text))
            numbered &= text.isspace()
        numbered &= opening or tag != "li"


def _text_of(element: etree._Element) -> Flow:
    _write(element, flow := Flow())
    return flow


def _side_articles(root: etree._Element, length: int) -> list[etree._Element]:
    """Where the judgment is in no article, the few short ones beside it are the site's, unless they read like it."""
    articles = root.findall(".//article")[:20]
    texts = [_text_of(article).content().text for article in articles]
    if 5 * sum(map(len, texts)) > length:
        return []
    return [one for one, text in zip(articles, texts, strict=True) if not _OF_A_JUDGMENT.search(text)]


def read_markup(markup: str) -> Content:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # A browser reads on past these, as where pages were joined into one file.
    root = etree.fromstring(_CLOSING.sub("<p>", markup).encode(errors="replace"), parser)
    if any(entry.level == etree.ErrorLevels.FATAL for entry in parser.error_log):
        raise InputError("too_deep", "its HTML nests too deeply to be read whole; save the judgment as text or PDF")
    if root is None:
        return Flow().content()
    _apply_classes(root)
    whole = _text_of(root)
    # What a page calls its main part is the judgment only if it has most of the text, and no cause title is outside.
    for main in [*root.findall(".//main")[:3], *root.findall(".//article")[:20]]:
        if 3 * (part := _text_of(main)).length > 2 * whole.length:
            text, content = whole.content().text, part.content()
            if not _VERSUS.search(text[: max(text.find(content.text[:200]), 0)]) or _VERSUS.search(content.text[:1500]):
                return content
    if boxes := _side_articles(root, whole.length):
        for article in boxes:
            article.set("hidden", "")
        return _text_of(root).content()
    return whole.content()


def read_web_page(data: bytes, encoding: str | None = None) -> Content:
    """As in a browser, a byte-order mark counts before `encoding`, and that before the page's own declaration."""
    return read_markup(decode_text(data, encoding or html_body_declared_encoding(data)))


def read_saved_page(data: bytes, encoding: str | None = None) -> Content:
    """MHTML, as a browser saves a page in a single file."""
    if (page := email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))) is None:
        raise InputError("damaged", "it is MHTML with no page in it; save the page again")
    encoding = encoding or resolve_encoding(page.get_content_charset(""))
    return read_web_page(page.get_payload(decode=True), encoding)  # type: ignore[arg-type]
