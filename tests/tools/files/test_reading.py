import codecs
import io
import struct
import tracemalloc
import zipfile
from datetime import datetime, time, timedelta

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from tests.support.saved_files import edited, pdf, saved, text_of, workbook
from tools.contract import ToolError
from tools.files.reading import preview, read_sections

NOTE = "# 行程\n\n三月一日早上从长沙出发，中午到达邵阳。\nBring a coat.\n"
ROWS = [["项目", "价格", "备注"], ["门票", "120", "老人半价"], ["Bus, return", "30", ""]]
CSV = '项目,价格,备注\n门票,120,老人半价\n"Bus, return",30,\n'
TABLE = "项目 | 价格 | 备注\n项目: 门票 | 价格: 120 | 备注: 老人半价\n项目: Bus, return | 价格: 30"
SHEET = "xl/worksheets/sheet1.xml"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)

SAVED_AS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "gbk": lambda text: text.encode("gbk"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "dos-end": lambda text: text.encode() + b"\x1a",
}


def joined(separator):
    return "".join(separator.join(row) + "\n" for row in ROWS)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_text_and_tables_read_the_same_however_they_were_saved(save):
    assert text_of("我的 笔记.TXT", save(NOTE)) == NOTE
    assert text_of("Price List.CSV", save(CSV)) == TABLE


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(joined(";"), id="semicolons"),
        pytest.param(joined("\t"), id="tabs"),
        pytest.param(joined("|"), id="pipes"),
        pytest.param("sep=;\n" + joined(";"), id="excel-hint"),
        pytest.param("\n\n" + CSV.replace("\n", "\n,,\n\n"), id="empty-rows"),
        pytest.param("".join(f",{line},,\n" for line in CSV.splitlines()), id="empty-columns"),
        pytest.param('项目, 价格, 备注\n门票 , 120, 老人半价\n "Bus, return", 30', id="spaces"),
        pytest.param("".join('"' + '";"'.join(row) + '" \n' for row in ROWS), id="all-quoted"),
        pytest.param(CSV.replace("Bus, return", "Bus,\nreturn"), id="break-in-a-cell"),
    ],
)
def test_a_table_reads_the_same_however_it_is_laid_out(text):
    assert text_of("prices.csv", text) == TABLE


@pytest.mark.parametrize(
    ("above", "kept"),
    [
        ("价目表\n\n", "价目表"),
        ("价目表,,\n,,\n", "价目表"),
        ("Details,,More\n", "Details | More"),
        ("Exported,2027-03-01\n", "Exported | 2027-03-01"),
    ],
)
def test_a_title_above_the_header_is_kept_and_names_no_column(above, kept):
    assert text_of("prices.csv", above + CSV) == f"{kept}\n{TABLE}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Item;Price\nTea;3,50\n", "Item | Price\nTea | 3,50"),
        ("Tea;3,50\nCake;4,20\n", "Tea | 3,50\nCake | 4,20"),
        ("Tea,,¥3\nCake,big,¥4\n", "Tea |  | ¥3\nCake | big | ¥4"),
        (",2026,2027\nTea,3,4\n", "2026 | 2027\nTea | 2026: 3 | 2027: 4"),
        ("Name\nTea\nCake\n", "Name\nTea\nCake"),
    ],
)
def test_an_unusual_table_loses_nothing_and_gains_no_false_label(text, expected):
    assert text_of("a.csv", text) == expected


def test_a_very_long_cell_is_not_taken_for_an_open_quotation_mark():
    assert text_of("a.csv", f"Item;Note\nTea;{'x' * 150_000}\nJam;y").endswith("x\nJam | y")


def test_long_column_names_cannot_multiply_the_size_of_a_table():
    text = ",".join(f"{'name ' * 15}{n}" for n in range(50)) + "\n" + ("1," * 50 + "\n") * 1500
    assert len(text_of("a.csv", text)) < 3 * len(text)


def test_each_visible_sheet_reads_like_the_same_csv():
    book = workbook(Prices=[["价目表"], [], *([None, *row] for row in ROWS)], Old=ROWS, 二月=ROWS)
    book["Old"].sheet_state = "hidden"
    sections = read_sections("prices.XLSX", saved(book))
    assert [(s.label, s.text) for s in sections] == [
        ("Prices", f"价目表\n{TABLE}"),
        ("二月", TABLE),
    ]


def test_a_sheet_that_states_the_wrong_size_is_read_whole():
    data = edited(saved(workbook(Prices=ROWS)), SHEET, b'ref="A1:C3"', b'ref="A1"')
    assert text_of("a.xlsx", data) == TABLE


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (13800138000, "General", "13800138000"),
        (0.07, "0%", "7%"),
        (7, '0"%"', "7%"),
        (501, "00000", "00501"),
        (120, '"¥"#,##0.00', "¥120"),
        (9.5, "#,##0.00 [$€-407]", "9.5€"),
        (12, "[$-409]0", "12"),
        (1.5, '0.0"亿元"', "1.5亿元"),
        (-80, "[$NT$-404]#,##0;[Red]-[$NT$-404]#,##0", "-NT$80"),
        (40, '_("US$"* #,##0_);_("US$"* \\(#,##0\\)', "US$40"),
        (3, "0\\ \\m\\l", "3 ml"),
        (2500000, '0.0,,"M"', "2.5 M"),
        (35000, '0\\.0,"万"', "3.5万"),
        (1200.5, "#,##0.00_);(#,##0.00)", "1200.5"),
        (5, '[>=1000]0.0,"K";"$"0', "$5"),
        (5, '"INV-"0000', "INV-0005"),
        (1200.5, "0.00E+00", "1200.5"),
        ("#DIV/0!", "General", "#DIV/0!"),
        (datetime(2027, 3, 1), "yyyy/m/d", "2027-03-01"),
        (datetime(2027, 3, 1, 9, 30), "yyyy/m/d h:mm", "2027-03-01 09:30"),
        (time(9, 0), "h:mm", "09:00"),
        (timedelta(hours=26), "[h]:mm", "26:00"),
        (timedelta(minutes=-30), "[h]:mm", "-0:30"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_keeps_the_meaning_that_its_format_gave_it(value, pattern, shown):
    book = workbook(A=[[value]])
    book["A"]["A1"].number_format = pattern
    assert text_of("a.xlsx", saved(book)) == shown


def test_a_formula_gives_its_saved_result_or_else_itself():
    data = saved(workbook(A=[[2], [], ["=A1*2"], [5], ["=A1*3"]]))
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        unworked = b"<v/>" if b"<v/>" in package.read(SHEET) else b"<v></v>"
    data = edited(data, SHEET, b"A1*3</f>" + unworked, b"A1*3</f><v>6</v>")
    assert text_of("a.xlsx", data) == "2\n=A1*2\n5\n6"


def test_word_text_is_read_in_order_wherever_it_is_kept():
    document = docx.Document()
    document.add_heading("Booking", 1)
    table = document.add_table(0, 3)
    for row in ROWS:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.add_paragraph("Breakfast", "List Bullet")
    changed = document.add_paragraph("Arrive on ")
    for xml in (
        "<w:del %s><w:r><w:delText>Monday</w:delText></w:r></w:del>",
        "<w:ins %s><w:r><w:t>Friday</w:t><w:tab/></w:r></w:ins>",
        "<w:sdt %s><w:sdtContent><w:r><w:t>by noon</w:t></w:r></w:sdtContent></w:sdt>",
    ):
        changed._p.append(parse_xml(xml % nsdecls("w")))
    document.sections[0].footer.paragraphs[0].text = "Reference QX-4471"
    assert text_of("booking.docx", saved(document)).split("\n\n") == [
        "# Booking",
        TABLE,
        "- Breakfast",
        "Arrive on Friday by noon",
        "Reference QX-4471",
    ]


def test_a_saved_page_keeps_what_lies_outside_its_article():
    rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in ROWS)
    page = f"""<meta charset="gbk"><style>p {{color: red}}</style>
        <header><h1>Lake <b>Inn</b></h1>Reference QX-4471</header><!-- draft -->
        <table><tr><td><table>{rows}</table></td></tr></table><script>track()</script>
        <footer>Tea &amp; cake<br>at four</footer>"""
    assert text_of("booking.htm", page.encode("gbk")).replace("\n\n", "\n") == (
        f"# Lake Inn\nReference QX-4471\n{TABLE}\nTea & cake\nat four"
    )


@pytest.mark.parametrize("page", ["<script>start()</script>", "<div>" * 3000 + "deep</div>end"])
def test_a_page_whose_text_cannot_be_taken_out_is_given_as_written(page):
    assert text_of("index.html", page) == page


def test_a_file_is_read_as_what_it_is_whatever_its_name_says():
    page = "<table>" + "".join(f"<tr><td>{'<td>'.join(row)}" for row in ROWS)
    assert text_of("export.xls", page) == TABLE
    assert text_of("export.xls", joined("\t").encode("utf-16")) == TABLE
    assert text_of("export.csv", saved(workbook(A=ROWS))) == TABLE
    assert text_of("ticket", pdf("Seat 14")) == "Seat 14"


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for folder, data in members.items():
            archive.writestr(f"{folder}/a.xml", data)
    return file.getvalue()


UNREADABLE = {
    "blank.pdf": (pdf("", ""), "no text"),
    "locked.pdf": (pdf("Seat 14", password="x"), "password"),
    "cut.pdf": (pdf("Seat 14")[:90], "damaged"),
    "locked.xlsx": (OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
    "old.doc": (OLE, "Save it as .docx"),
    "cut.xlsx": (saved(workbook(A=ROWS))[:900], "damaged"),
    "bad sheet.xlsx": (edited(saved(workbook(A=ROWS)), SHEET, b"</row>", b"</"), "damaged"),
    "hollow.docx": (zipped(word=b"<a/>"), "damaged"),
    "text.docx": (b"Not really Word", "damaged"),
    "archive": (zipped(photos=b"<a/>"), "kind of file"),
    "program": (bytes(range(256)) * 4, "kind of file"),
    "open quote.csv": (b'Item,Size\n"Pizza,12\nCake,8\n', "quotation mark"),
    "cut.xls": (OLE, "damaged"),
    "cut.pptx": (zipped(ppt=b"<a/>"), "damaged"),
    "cut.msg": (OLE, "damaged"),
    "cut.png": (b"\x89PNG", "damaged"),
    "empty.txt": (b"", "no text"),
    "blank.xlsx": (saved(workbook(A=[])), "no text"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_named_with_the_cause(name):
    data, cause = UNREADABLE[name]
    with pytest.raises(ToolError, match=cause) as refusal:
        read_sections(name, data)
    assert refusal.value.phrase.en.startswith(name)
    assert refusal.value.phrase.zh.startswith(name)


def test_a_package_that_unpacks_past_the_limit_is_refused_without_unpacking_it():
    honest = zipped(word=bytes(30_000_000))
    lying = honest.replace(struct.pack("<I", 30_000_000), struct.pack("<I", 100))
    tracemalloc.start()
    try:
        with pytest.raises(ToolError, match="unpacks to more than the limit of 20 MB"):
            read_sections("a.docx", honest)
        with pytest.raises(ToolError, match="damaged"):
            read_sections("a.docx", lying)
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


def test_a_small_sheet_that_spreads_over_millions_of_cells_is_refused():
    book = workbook(A=[])
    for row in range(1, 200):
        book["A"].cell(row, 16_000, "x")
    with pytest.raises(ToolError, match="more than 20,000 cells"):
        read_sections("a.xlsx", saved(book), max_bytes=100_000)


@given(
    st.sampled_from(["a.csv", "a.html", "a.txt", "a.xls"]),
    st.binary() | st.text('a1,;"\n\t <>/=sep').map(str.encode),
)
def test_any_bytes_give_text_or_a_plain_refusal(name, data):
    try:
        assert "\x00" not in text_of(name, data)
    except ToolError as refusal:
        assert refusal.phrase.en.startswith(name)


def test_a_preview_shows_a_file_as_it_was_written():
    assert preview("a.html", b"<p>Hi</p>") == "<p>Hi</p>"
    assert preview("a.csv", CSV.encode("utf-8-sig")) == CSV
    assert preview("a.docx", b"broken") == ""
