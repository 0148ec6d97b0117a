"""Tell what kind of file a single judgment is in, by its content before its name, and read it."""

import re
from dataclasses import replace

from gnnrr.readers.completeness import missing_pages
from gnnrr.readers.decoding import decode, decode_text
from gnnrr.readers.document import Content
from gnnrr.readers.errors import OCR_ADVICE, InputError, check_length

_OFFICE_97 = b"\xd0\xcf\x11\xe0"
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")
_WEB_PAGE = re.compile(
    rb"\W{0,4}?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_WORD_XML = re.compile(r"\A\s*<(?:\?xml.*(?:progid=.Word\.Document|<w:wordDocument)|w:wordDocument)", re.DOTALL)
_SAVED_PAGE = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*){1,12}Content-Type: ?multipart/related", re.I)


def _refusal(data: bytes, suffix: str, web_page: bool) -> InputError | None:
    if not data.strip():
        return InputError("empty", "it is empty; give a file with text in it")
    if data.startswith(_OFFICE_97) and "EncryptedPackage".encode("utf-16-le") in data:
        return InputError("password", "the Word file needs a password; save a copy without one")
    if suffix in (".xls", ".xlsx", ".ods"):
        return InputError("unsupported", "it is a workbook; save its sheet as CSV")
    if data.startswith((_OFFICE_97, b"{\\rtf")) or suffix == ".odt":
        return InputError(
            "old_doc", "it is an old .doc, RTF or ODT file; save it as .docx or PDF from Word or LibreOffice"
        )
    if _WORD_XML.search(decode(data[:2048])):
        return InputError("old_doc", "it is Word's old XML; save it as .docx or PDF from Word or LibreOffice")
    if data.startswith(_PICTURES):
        return InputError("scanned", f"it is a picture; {OCR_ADVICE}")
    if data.startswith((b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")):
        return InputError("unsupported", "it is a 7z, RAR or Zstandard archive; unpack it, or pack it as zip or tar")
    if suffix == ".zip":
        return InputError("damaged", "it is not a zip file; download it again, or mend its extension")
    if suffix == ".pdf" and (web_page or data.lstrip().startswith(b"<")):
        return InputError(
            "web_page", "it is a web page (HTML) saved as .pdf; download the PDF again, or rename it .html"
        )
    if suffix in (".pdf", ".docx", ".docm") and not data.startswith(b"PK"):
        return InputError("damaged", f"it is not a {suffix[1:].upper()} file; download it again, or mend its extension")
    return None


def read_content(data: bytes, suffix: str, most_scanned: int = 0, encoding: str | None = None) -> Content:
    """OCR may read up to `most_scanned` pages. Each reader is imported when it is needed, for a short start."""
    if data.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from gnnrr.readers.pdf.reader import read_pdf

        return read_pdf(data, most_scanned)
    if most_scanned and data.startswith(_PICTURES):
        from gnnrr.readers.pdf.reader import read_picture

        return read_picture(data, most_scanned)
    if suffix in (".mhtml", ".mht") or _SAVED_PAGE.match(data[:2048]):
        from gnnrr.readers.web_page import read_saved_page

        return replace(read_saved_page(data, encoding), encoding=encoding)
    web_page = bool(_WEB_PAGE.match(data[:2048]))
    if refusal := _refusal(data, suffix, web_page):
        raise refusal
    if data.startswith(b"PK\x03\x04"):
        from gnnrr.readers.word import read_word

        return read_word(data)
    if suffix in (".html", ".htm", ".xhtml") or (web_page and suffix != ".txt"):
        from gnnrr.readers.web_page import read_web_page

        return replace(read_web_page(data, encoding), encoding=encoding)
    text = decode_text(data, encoding)
    check_length(len(text))
    missing = missing_pages([text[-300:].strip().splitlines()[-1:]], is_whole_file=False)
    return Content(text, warnings=[missing.warning] if missing else [], is_cut_short=bool(missing), encoding=encoding)
