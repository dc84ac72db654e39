"""Small PDFs, made on the spot."""

from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def pdf_of(*pages, password=None):
    """One line of Latin text on each page; an empty one is as a scan would be."""
    writer = PdfWriter()
    font = _named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for text in pages:
        page = writer.add_blank_page(400, 200)
        page[NameObject("/Resources")] = _named(Font=_named(F1=font))
        content = DecodedStreamObject()
        content.set_data(f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET".encode("latin-1"))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    file = BytesIO()
    writer.write(file)
    return file.getvalue()


def _named(**entries):
    return DictionaryObject(
        {NameObject(f"/{k}"): NameObject(v) if type(v) is str else v for k, v in entries.items()}
    )
