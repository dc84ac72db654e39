"""Word, slides, OpenDocument, rich text, mail and saved pages."""

import io
import json
import re
import zipfile
from email.message import EmailMessage

import docx
import odfdo
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from language.passages import cut
from language.typography import standing_text
from tests.support.datasets import dataset
from tests.support.outlook import outlook_mail
from tests.support.saved_files import edited, pdf, saved, text_of
from tools.contract import ToolError
from tools.files.reading import read_sections

NAMES = nsdecls("w", "m") + ' xmlns:v="urn:schemas-microsoft-com:vml"'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def word(*paragraphs, document=None):
    document = document or docx.Document()
    for xml in paragraphs:
        document.element.body[-1].addprevious(parse_xml(f"<w:p {NAMES}>{xml}</w:p>"))
    return text_of("a.docx", saved(document))


UP, DOWN = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))
BOX = f"<w:r><w:pict><v:textbox><w:txbxContent><w:p>{run('Gate 4')}</w:p></w:txbxContent></v:textbox></w:pict></w:r>"
TICKED = '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r><w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (run("10") + run("-", UP) + run("12", UP) + run(" g"), "10^-12 g"),
        (run("80 m") + run("2", UP) + run(" on the 3") + run("rd", UP), "80 m² on the 3rd"),
        (run("H") + run("2", DOWN) + run("O"), "H2O"),
        (
            run("9", "<w:dstrike/>") + run("00 ", "<w:strike/>") + run("750"),
            "[struck out: 900] 750",
        ),
        (run("kept", '<w:strike w:val="0"/>') + run("hidden", "<w:vanish/>"), "kept"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run("Pets"), "☑Pets"),
        (run("R", '<w:rFonts w:ascii="Wingdings 2"/>') + run("是"), "☑是"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        (TICKED + run(" Pets"), "☑ Pets"),
        (run("Meet ") + BOX + run("at noon."), "Meet at noon.\n\nGate 4"),
        (
            f"<m:oMath><m:f><m:num>{math('a+b')}</m:num><m:den>{math(2)}</m:den></m:f></m:oMath>",
            r"\frac{a+b}{2}",
        ),
        (
            f"<m:oMath><m:rad><m:deg/><m:e><m:sSup><m:e>{math('x')}</m:e><m:sup>{math(3)}</m:sup></m:sSup></m:e></m:rad></m:oMath>",
            r"\sqrt{x^{3}}",
        ),
    ],
)
def test_what_word_shows_by_its_look_is_written_out(xml, expected):
    assert word(xml) == expected


def test_clauses_have_the_numbers_that_word_gives_them():
    document = docx.Document()
    levels = [
        ("chineseCounting", "第%1条", ""),
        ("decimal", "%1.%2", "<w:isLgl/>"),
        ("lowerRoman", "(%3)", ""),
    ]
    rules = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>{legal}<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (kind, text, legal) in enumerate(levels)
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="11"/></w:lvlOverride>'
    document.part.numbering_part.element.extend(
        parse_xml(xml)
        for xml in (
            f'<w:abstractNum {NAMES} w:abstractNumId="90">{rules}</w:abstractNum>',
            f'<w:num {NAMES} w:numId="90"><w:abstractNumId w:val="90"/></w:num>',
            f'<w:num {NAMES} w:numId="91"><w:abstractNumId w:val="90"/>{again}</w:num>',
        )
    )
    clauses = [(90, 0), (90, 1), (90, 1), (90, 2), (90, 2), (90, 0), (90, 1), (91, 0), (91, 0)]
    numbered = '<w:pPr><w:numPr><w:ilvl w:val="{1}"/><w:numId w:val="{0}"/></w:numPr></w:pPr>'
    text = word(*(numbered.format(*clause) + run("x") for clause in clauses), document=document)
    assert " ".join(text.split()[::2]) == "第一条 1.1 1.2 (i) (ii) 第二条 2.1 第十一条 第十二条"


def test_a_footnote_follows_its_paragraph_and_joins_no_number():
    document = docx.Document()
    notes = f'<w:footnotes {NAMES}><w:footnote w:id="7"><w:p>{run("Net of tax.")}</w:p></w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode())
    document.part.relate_to(part, "http://example.com/footnotes")
    mark = '<w:r><w:footnoteReference w:id="7"/></w:r>'
    assert word(run("Rent is 750") + mark, run("End"), document=document) == (
        "Rent is 750 (footnote 1)\nFootnote 1: Net of tax.\n\nEnd"
    )


def test_a_merged_cell_of_a_word_table_holds_for_each_of_its_rows():
    document = docx.Document()
    table = document.add_table(3, 3)
    for at, text in enumerate(["Room", "Season", "Rate", "Suite", "May", "90", "", "June", "120"]):
        table.cell(*divmod(at, 3)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert word(document=document).endswith("Room: Suite | Season: June | Rate: 120")


def test_slides_give_their_text_tables_charts_and_notes():
    show = pptx.Presentation()
    first, second = (show.slides.add_slide(show.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text = "Launch"
    box = (
        first.shapes.add_group_shape().shapes.add_textbox(0, 3000000, 9, 9).text_frame.paragraphs[0]
    )
    for text, look in (("10", {}), ("6", {"baseline": "30000"}), (" May", {"strike": "sngStrike"})):
        (piece := box.add_run()).text = text
        piece.font._element.attrib.update(look)
    first.notes_slide.notes_text_frame.text = "Smile"
    table = second.shapes.add_table(1, 2, 0, 0, 9, 9).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Budget", "40"
    data = CategoryChartData()
    data.categories = ["East", "West"]
    data.add_series("Sales", (3, 4.5))
    second.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 90, 9, 9, data)
    assert [(s.label, s.text) for s in read_sections("a.pptx", saved(show))] == [
        ("1", "## Launch\n10^6 [struck out: May]\nSpeaker's notes: Smile"),
        ("2", "Budget | 40\nSales\nEast | 3\nWest | 4.5"),
    ]


def open_document(kind, body, styles=""):
    with zipfile.ZipFile(io.BytesIO(data := saved(odfdo.Document(kind)))) as package:
        old = re.search(
            rb"(?s)<office:automatic-styles.*</office:body>", package.read("content.xml")
        )
    new = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return edited(data, "content.xml", old[0], new.encode())


def test_an_open_document_has_its_numbers_looks_and_notes():
    looks = {
        "Up": 'style:text-position="super 58%"',
        "Out": 'style:text-line-through-style="solid"',
        "Hidden": 'text:display="none"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    styles += '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="a" style:num-suffix=")"/></text:list-style>'
    note = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Net.</text:p></text:note-body></text:note>"
    items = [
        '10<text:span text:style-name="Up">6</text:span><text:span text:style-name="Hidden">7</text:span>',
        f'<text:span text:style-name="Out">900</text:span><text:s/>750{note}',
    ]
    body = "".join(f"<text:list-item><text:p>{item}</text:p></text:list-item>" for item in items)
    data = open_document("text", f'<text:list text:style-name="L">{body}</text:list>', styles)
    assert (
        text_of("a.odt", data)
        == "a) 10^6\n\nb) [struck out: 900] 750 (footnote 1)\nFootnote 1: Net."
    )


def test_an_open_sheet_has_its_units_and_is_not_filled_to_its_edge():
    def cell(text, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    edge = '<table:table-cell table:number-columns-repeated="16000"/>'
    price = cell("1.234,50 €", 'office:value-type="currency" office:value="1234.5"')
    day = cell("01.03.26", 'office:value-type="date" office:date-value="2026-03-01"')
    rows = [
        (1, cell("Item") + cell("Price") + cell("Day")),
        (2, cell("Tea") + price + day),
        (10**6, ""),
    ]
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{n}">{row}{edge}</table:table-row>'
        for n, row in rows
    )
    data = open_document("spreadsheet", f'<table:table table:name="A">{body}</table:table>')
    assert (
        text_of("a.ods", data).splitlines()[1:]
        == ["Item: Tea | Price: 1234.5€ | Day: 2026-03-01"] * 2
    )
    with pytest.raises(ToolError, match="password"):
        text_of(
            "a.ods",
            edited(data, "META-INF/manifest.xml", b"</manifest:manifest>", b"encryption-data"),
        )


def test_rich_text_keeps_its_language_and_looks_whatever_its_name():
    data = (
        rb"{\rtf1\ansi\ansicpg936 \'d7\'e2\'bd\'f0 {\strike 900} 750, 10\super 6\nosupersub  x\par}"
    )
    assert text_of("a.doc", data) == "租金 [struck out: 900] 750, 10^6 x"


def test_a_mail_is_read_with_its_attachments_and_names_one_that_cannot_be():
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "inn@example.com", "预订确认"
    mail.set_content("Now 900 750")
    mail.add_alternative("<p>现价 <s>900</s> 750</p>", subtype="html", charset="gb2312")
    for name, data in {"票.pdf": pdf("Seat 14"), "a.zip": b"x"}.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    body, ticket, archive = read_sections("a.eml", mail.as_bytes())
    assert "Subject: 预订确认" in body.text
    assert body.text.endswith("现价 [struck out: 900] 750")
    assert (ticket.label, ticket.text) == ("票.pdf", "Seat 14")
    assert archive.unread.en.startswith("a.zip: This kind of file cannot be read")


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>$19<sup>99</sup> for 2<sup>10</sup></p>", "$19.99 for 2^10"),
        (
            "<style>.a, .b {text-decoration: line-through}</style><i class=a>$9</i> $7",
            "[struck out: $9] $7",
        ),
        ("<ol start=3><li>Pay<ul><li>by card</ul><li>Go</ol>", "3. Pay\n  - by card\n4. Go"),
        (
            "<table><tr><th>Day<th>Open<tr><td>Mon<td rowspan=2>9<tr><td>Tue</table>",
            "Day | Open\nDay: Mon | Open: 9\nDay: Tue | Open: 9",
        ),
    ],
)
def test_a_saved_page_keeps_its_looks_and_its_nesting(page, expected):
    assert text_of("a.html", page) == expected


def test_every_ordinary_file_gives_its_right_value():
    folder = dataset("ordinary")
    for case in json.loads((folder / "cases.json").read_text("utf-8")):
        sections = read_sections(case["file"], (folder / case["file"]).read_bytes())
        text = "\n".join(section.text for section in sections)
        assert all(re.search(pattern, text) for pattern in case["must"]), (case, text)
        assert not any(re.search(pattern, text) for pattern in case["must_not"]), (case, text)


def test_no_passage_of_a_long_struck_out_clause_stands():
    document = docx.Document()
    paragraph = document.add_paragraph("Terms follow. " * 20)
    paragraph.add_run("Pets are allowed, even dogs. " * 60).font.strike = True
    passages = cut(text_of("a.docx", saved(document)))
    assert "".join(passages).count("dogs") == 60
    assert not any(re.search("Pets|dogs", standing_text(passage)) for passage in passages)


def test_a_strike_comes_through_an_open_document_s_parent_style_and_its_cell_s_style():
    styles = (
        '<style:style style:name="Gone" style:family="table-cell">'
        '<style:text-properties style:text-line-through-style="solid"/></style:style>'
        '<style:style style:name="Own" style:family="table-cell" style:parent-style-name="Gone"/>'
    )
    body = (
        '<table:table table:name="A"><table:table-row><table:table-cell table:style-name="Own" '
        'office:value-type="float" office:value="9"><text:p>9</text:p></table:table-cell>'
        "</table:table-row></table:table>"
    )
    assert text_of("a.ods", open_document("spreadsheet", body, styles)) == "[struck out: 9]"


def test_a_comment_has_its_author_and_the_words_that_it_is_about():
    document = docx.Document()
    paragraph = document.add_paragraph("The rent is ", "List Number")
    about = [paragraph.add_run("750"), paragraph.add_run(" euros")]
    paragraph.add_run(" a month.")
    document.add_paragraph("Pets need consent.", "List Number")
    note = document.add_comment(about, "We agreed on 700.", author="Tenant")
    assert text_of("a.docx", saved(document)).split("\n\n") == [
        "1. The rent is 750 euros a month.\n"
        f"Comment on “750 euros” (Tenant, {note.timestamp:%Y-%m-%d}): We agreed on 700.",
        "2. Pets need consent.",
    ]
    note = "<office:annotation><dc:creator>Tenant</dc:creator><text:p>Why?</text:p></office:annotation>"
    data = open_document("text", f"<text:p>Rent is {note}750.</text:p>")
    assert text_of("a.odt", data) == "Rent is 750.\nComment (Tenant): Why?"
    data = open_document("text", f'<text:h text:outline-level="1">Rent{note}</text:h>')
    assert text_of("a.odt", data) == "# 1. Rent\nComment (Tenant): Why?"


def test_slides_keep_their_numbers_and_are_read_from_the_top():
    show = pptx.Presentation()
    _, hidden, last = (show.slides.add_slide(show.slide_layouts[6]) for _ in range(3))
    hidden.element.set("show", "0")
    for slide, top, text in ((hidden, 0, "Draft"), (last, 900, "Below"), (last, 100, "Above")):
        slide.shapes.add_textbox(0, top, 9, 9).text = text
    assert [s.text for s in read_sections("a.pptx", saved(show))] == [
        "",
        "(This slide is hidden in the show.)\nDraft",
        "Above\nBelow",
    ]


@pytest.mark.parametrize("name", ["a.msg", "no suffix"])
def test_an_outlook_mail_is_read_with_its_attachments(name):
    about = {0x37: "预订确认", 0xC1A: "Lake Inn", 0xE04: "Guest", 0x42: "Lake Inn"}
    page = {0x1000: "Now 900 750", 0x1013: "<p>Now <s>900</s> 750</p><img src='cid:logo.png'>"}
    files = [
        {0x3707: "票.pdf", 0x3701: pdf("Seat 14")},
        {0x3707: "logo.png", 0x3701: b"x"},
        {0x3001: "Re"},
    ]
    body, ticket, item = read_sections(name, outlook_mail(about | page, files))
    assert body.text.startswith("From: Lake Inn\nTo: Guest\nSubject: 预订确认")
    assert body.text.endswith("Now [struck out: 900] 750")
    assert (ticket.label, ticket.text) == ("票.pdf", "Seat 14")
    assert "attach it by itself" in item.unread.en


@pytest.mark.parametrize(
    ("kind", "shown", "expected"),
    [
        ('"float" office:value="2500000"', "2.5 M", "2500000"),
        ('"currency" office:value="35000"', "¥3.5万", "¥35000"),
        ('"float" office:value="2500"', "2,500 kg", "2500 kg"),
        ('"string"', '<text:span text:style-name="Out">900</text:span> 7', "[struck out: 900] 7"),
    ],
)
def test_an_open_sheet_s_cell_is_neither_scaled_twice_nor_rid_of_a_strike(kind, shown, expected):
    style = '<style:style style:name="Out"><style:text-properties style:text-line-through-style="solid"/></style:style>'
    cell = f"<table:table-cell office:value-type={kind}><text:p>{shown}</text:p></table:table-cell>"
    body = f"<table:table><table:table-row>{cell}</table:table-row></table:table>"
    assert text_of("a.ods", open_document("spreadsheet", body, style)) == expected


def test_a_cell_that_spans_many_rows_keeps_all_of_them_in_their_columns():
    rows = "<tr>".join(f"<td>Stop {n}<td>{n}" for n in range(1, 61))
    page = f"<table><tr><th>Line<th>Stop<th>Fare<tr><td rowspan=60>North{rows}</table>"
    assert text_of("a.html", page).endswith("Line: North | Stop: Stop 60 | Fare: 60")


def test_a_mail_keeps_the_text_after_an_attachment_and_a_photo_that_is_no_logo():
    mail = EmailMessage()
    mail.set_content("Here is the ticket.")
    mail.add_attachment(b"x", "image", "heic", filename="seat.heic", disposition="inline")
    mail.add_attachment(b"x", "image", "png", filename="logo.png", disposition="inline", cid="<a>")
    mail.add_attachment("Pay by Friday.", disposition="inline")
    mail.add_attachment("<html><body></body></html>", subtype="html", disposition="inline")
    body, photo = read_sections("a.eml", mail.as_bytes())
    assert body.text == "Attachments: seat.heic\n\nHere is the ticket.\n\nPay by Friday."
    assert photo.unread.en.startswith("seat.heic")


def test_a_mail_that_is_nothing_but_a_file_gives_that_file():
    mail = EmailMessage()
    mail["Subject"] = "Scan"
    mail.set_content(pdf("Seat 14"), "application", "pdf")
    assert [(s.label, s.text) for s in read_sections("a.eml", mail.as_bytes())[1:]] == [
        ("attachment.pdf", "Seat 14")
    ]


@pytest.mark.parametrize("deleted_end", [0, 1], ids=["the end before it", "its own end"])
def test_a_clause_that_a_tracked_change_deletes_takes_no_number(deleted_end):
    texts = [run("Rent"), "<w:del><w:r><w:delText>Pets</w:delText></w:r></w:del>", run("Keys")]
    ends = ["<w:rPr><w:del/></w:rPr>" * (at == deleted_end) for at in range(3)]
    clause = '<w:pPr><w:pStyle w:val="ListNumber"/>{}</w:pPr>{}'
    assert word(*map(clause.format, ends, texts)) == "1. Rent\n\n2. Keys"


def test_a_template_s_own_data_is_not_taken_for_the_document():
    document = docx.Document()
    data = Part(PackURI("/customXml/item9.xml"), "application/xml", b"<document><id/></document>")
    document.part.relate_to(data, "http://example.com/data")
    document.add_paragraph("Rent", "List Number")
    assert word(document=document) == "1. Rent"
