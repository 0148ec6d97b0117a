"""PDFs and Word files in the layouts that courts use."""

import io
import zipfile

import docx
import pypdfium2
from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

from support import JUDGMENT

PARAGRAPHS = JUDGMENT.strip().split("\n\n")[7:]


class Pdf:
    """An A4 page with a pen that moves down it."""

    def __init__(self, **options):
        self.buffer = io.BytesIO()
        self.canvas, self.y = Canvas(self.buffer, pagesize=(595, 842), **options), 740

    def put(self, text, x=72, y=None, size=12):
        self.canvas.setFont("Times-Roman", size)
        self.canvas.drawString(x, self.y if y is None else y, text)
        self.y -= 18 * (y is None)
        return self

    def paragraph(self, text, x=72, size=12):
        for line in simpleSplit(text, "Times-Roman", size, 595 - 2 * x):
            self.put(line, x, size=size)
        self.y -= 12
        return self

    def marked(self, *parts, y=None, size=12):
        """One line, in which every second part is a superscript."""
        line = self.canvas.beginText(72, self.y if y is None else y)
        for index, part in enumerate(parts):
            line.setFont("Times-Roman", size * (0.65 if index % 2 else 1))
            line.setRise(size * 0.35 * (index % 2))
            line.textOut(part)
        line.setRise(0)
        self.canvas.drawText(line)
        self.y -= 18 * (y is None)
        return self

    def scan(self):
        self.canvas.drawImage(ImageReader(Image.new("L", (60, 80), 200)), 0, 0, 595, 842)
        return self

    def turn(self):
        self.canvas.showPage()
        self.y = 740
        return self

    def bytes(self):
        self.canvas.save()
        return self.buffer.getvalue()


def judgment_pdf(decorate=lambda pdf, page: None, per_page=2, **options):
    """The example's numbered paragraphs, with whatever `decorate` puts on each page."""
    pdf = Pdf(**options)
    for page, start in enumerate(range(0, len(PARAGRAPHS), per_page), 1):
        decorate(pdf, page)
        for paragraph in PARAGRAPHS[start : start + per_page]:
            pdf.paragraph(paragraph)
        pdf.turn()
    return pdf.bytes()


def word_file(build):
    document, buffer = docx.Document(), io.BytesIO()
    build(document)
    document.save(buffer)
    return buffer.getvalue()


def rezip(data, changes):
    """`changes` maps a member's name to a function from its old bytes to its new."""
    source, buffer = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in dict.fromkeys([*source.namelist(), *changes]):
            old = source.read(name) if name in source.namelist() else b""
            target.writestr(name, changes[name](old) if name in changes else old)
    return buffer.getvalue()


def scanned(data, tilt=1.0, dpi=200, pages=None):
    """The PDF as a scanner would give it back: only pictures, a little askew."""
    pdf = pypdfium2.PdfDocument(data)
    pictures = [pdf[index].render(dpi / 72, grayscale=True).to_pil() for index in pages or range(len(pdf))]
    first, *rest = (picture.rotate(tilt, resample=3, fillcolor=255, expand=tilt % 90 == 0) for picture in pictures)
    first.save(out := io.BytesIO(), "PDF", resolution=dpi, save_all=True, append_images=rest)
    return out.getvalue()
