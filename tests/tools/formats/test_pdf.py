import io
import re
from pathlib import Path

import pytest
import typst
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Table

from tests.support.datasets import dataset
from tests.support.pdfs import pdf_of
from tests.support.saved_files import drawn, saved, text_of, workbook
from tools.contract import ToolError
from tools.files.reading import read_sections
from tools.formats.pdf import pdf_pages
from tools.formats.pictures import photo_picture

FARES = [["Ticket", "Summer", "Winter"], ["Adult", "38", "30"], ["Child", "", "12"]]
CHINESE_FONT = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"


def texts(data):
    return [page.text for page in pdf_pages(data)]


def picture(words, font=None, height=300):
    image = Image.new("RGB", (900, height), "white")
    ImageDraw.Draw(image).text((40, 100), words, "black", font or ImageFont.load_default(48))
    return image


def stamped_scan(canvas):
    canvas.drawImage(ImageReader(picture("Rent is 750", height=1050)), 0, 40, 600, 700)
    canvas.drawString(400, 20, "Scanned with a phone")


def test_pages_keep_their_numbers_past_a_blank_one():
    assert texts(pdf_of("Fares", "", "Times")) == ["Fares", "", "Times"]


def test_a_ligature_reads_as_its_letters():
    assert texts(pdf_of("\xaerst train")) == ["first train"]


def test_a_pdf_that_opens_without_asking_for_its_password_is_read():
    assert texts(pdf_of("Fares", password="")) == ["Fares"]


def test_a_form_has_each_value_beside_its_label():
    def form(canvas):
        for y, label in ((700, "Code:"), (650, "Meal:"), (600, "Pets"), (550, "Smoker")):
            canvas.drawString(50, y, label)
        canvas.acroForm.checkbox(name="p", x=150, y=595, checked=True)
        canvas.acroForm.checkbox(name="s", x=150, y=545)
        canvas.acroForm.textfield(name="c", value="QX-1", x=150, y=695, height=18)
        canvas.acroForm.choice(
            name="m", value="Fish", options=["Beef", "Fish"], x=150, y=645, height=18
        )

    assert re.sub(r" \|", "", texts(drawn(form))[0]) == "Code: QX-1\nMeal: Fish\nPets ☑\nSmoker ☐"


@pytest.mark.parametrize("ruled", [True, False])
def test_an_empty_cell_keeps_the_columns_of_a_table_in_place(ruled):
    rows = [*FARES, ["Senior\ncitizen", "20", "15"]] if ruled else FARES

    def page(canvas):
        canvas.drawString(50, 750, "Fares")
        table = Table(rows, style=[("GRID", (0, 0), (-1, -1), 1, "black")] * ruled)
        table.wrapOn(canvas, 500, 500)
        table.drawOn(canvas, 50, 600)
        canvas.drawString(50, 550, "Dogs go free.")

    lines = texts(drawn(page))[0].splitlines()
    assert (lines[0], lines[3], lines[-1]) == (
        "Fares",
        "Ticket: Child | Winter: 12",
        "Dogs go free.",
    )
    assert ("Ticket: Senior citizen | Summer: 20 | Winter: 15" in lines) == ruled


def test_a_superscript_and_the_text_of_a_drawing_are_read():
    def page(canvas):
        text = canvas.beginText(50, 700)
        for words, size, rise in (("It holds 10", 12, 0), ("6", 8, 5), (", or so.", 12, 0)):
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)
        canvas.beginForm("plan")
        canvas.rect(40, 400, 200, 100)
        canvas.drawString(60, 450, "Kitchen 4.2 m")
        canvas.endForm()
        canvas.doForm("plan")

    assert texts(drawn(page)) == ["It holds 10^6, or so.\nKitchen 4.2 m"]


def test_without_ocr_a_stamp_does_not_pass_for_the_text_of_a_scan():
    data = drawn(lambda canvas: canvas.drawString(9, 9, "A"), stamped_scan)
    typed, scanned = read_sections("a.pdf", data, with_ocr=False)
    assert (typed.unread, scanned.is_picture, bool(scanned.unread)) == (None, True, True)


@pytest.mark.slow
def test_with_ocr_a_scan_and_a_photo_are_read():
    assert "Rent is 750" in text_of("a.pdf", drawn(stamped_scan))
    if not Path(CHINESE_FONT).exists():
        pytest.skip("there is no Chinese font to draw the photo with")
    font = ImageFont.truetype(CHINESE_FONT, 48, index=2)  # the first face has Japanese forms
    picture("门票每人120元", font).save(file := io.BytesIO(), "JPEG")
    assert text_of("票.jpg", file.getvalue()) == "门票每人120元"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf_of("", ""), "no text"),
        (pdf_of("Fares", password="secret"), "locked"),
        (pdf_of("Fares")[:150], "damaged"),
        (b"", "damaged"),
    ],
    ids=["blank", "locked", "cut short", "empty"],
)
def test_an_unreadable_pdf_names_the_cause(data, cause):
    with pytest.raises(ToolError, match=cause):
        pdf_pages(data)


@pytest.mark.slow
@pytest.mark.parametrize("tilt", [5, 90, 184])
def test_a_photo_of_a_table_is_read_row_by_row_whichever_way_is_up(tilt):
    image, font = Image.new("RGB", (900, 400), "white"), ImageFont.load_default(40)
    for down, row in enumerate([FARES[0], FARES[1], ["Child", "19", "12"]]):
        for across, cell in enumerate(row):
            ImageDraw.Draw(image).text((40 + 300 * across, 40 + 110 * down), cell, "black", font)
    image.rotate(tilt, Image.BICUBIC, True, fillcolor="white").save(file := io.BytesIO(), "PNG")
    assert "Ticket: Child | Summer: 19 | Winter: 12" in text_of("a.png", file.getvalue())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("scanned-table/rates.png", "Double .* Weekend: 118"),
        ("scanned-table/rates.pdf", "Double .* Weekend: 118"),
        ("menu-photo/menu.jpg", "Bacalhau .* 12,50"),
        ("boxed-invoice/invoice.pdf", r"Hull repair \| Hours: 3 \| Rate: 70 \| Cost: 210\n"),
        ("two-columns/notice.pdf", r"for each\snight the skipper pays a charge of 28 euros"),
        ("two-columns/scan.png", r"for each\snight the skipper pays a charge of 28 euros"),
    ],
)
def test_files_that_were_once_misread_give_their_right_values(name, row):
    assert re.search(row, text_of(name, (dataset("misread") / name).read_bytes()))


@pytest.mark.parametrize(
    ("name", "data", "function"),
    [
        ("a.pdf", pdf_of("Fares"), "tools.formats.pdf.text_pieces"),
        ("a.csv", b"a,b\n1,2", "tools.files.reading.tables_in"),
        ("a.xlsx", saved(workbook(A=FARES)), "tools.formats.workbooks.spread"),
    ],
    ids=["pdf", "csv", "xlsx"],
)
def test_a_fault_of_ours_is_not_blamed_on_the_file(name, data, function, monkeypatch):
    monkeypatch.setattr(function, None)
    with pytest.raises(ToolError, match=r"Plainplan failed.*TypeError, \w+\.py:\d+") as raised:
        read_sections(name, data)
    assert "damaged" not in str(raised.value)


def rent(canvas):
    """Return where "900 a month" begins and ends."""
    canvas.drawString(50, 700, "Rent is $900 a month, now 750.")
    return (50 + canvas.stringWidth(words) for words in ("Rent is ", "Rent is $900 a month"))


@pytest.mark.parametrize("how", ["stroke", "bar", "moved", "comment"])
def test_struck_out_text_says_so(how):
    def page(canvas):
        left, right = rent(canvas)
        if how == "stroke":
            canvas.lines([(left, 703.5, right, 703.5), (0, 100, 600, 100)])
        elif how == "bar":
            canvas.rect(left, 703, right - left, 0.6, stroke=0, fill=1)
        elif how == "moved":
            canvas.translate(left, 703)
            canvas.line(0, 0, right - left, 0)
        else:
            corners = [left, 710, right, 710, left, 697, right, 697]
            canvas.highlightAnnotation("", (left, 697, right, 710), corners)

    data = drawn(page).replace(b"/Highlight", b"/StrikeOut")
    assert texts(data) == ["Rent is [struck out: $900 a month], now 750."]


def test_an_underline_a_rule_or_a_highlight_strikes_nothing():
    def page(canvas):
        left, right = rent(canvas)
        for height in (699, 698, 711):
            canvas.line(left, height, right, height)
        canvas.rect(left, 697, right - left, 13, fill=1)

    assert texts(drawn(page)) == ["Rent is $900 a month, now 750."]


@pytest.mark.parametrize("line_by_line", [True, False])
def test_two_columns_are_read_one_after_the_other(line_by_line):
    lines = [
        (x, n, f"line {n} of the column at {x} goes on for a while")
        for x in (40, 320)
        for n in range(9)
    ]

    def page(canvas):
        for x, n, words in sorted(lines, key=lambda line: line[1] * line_by_line):
            canvas.drawString(x, 700 - 14 * n, words)

    assert texts(drawn(page))[0].splitlines() == [words for *_, words in lines]


def table_page(rows, *style, footer=""):
    def page(canvas):
        table = Table(rows, 90, style=style)
        table.drawOn(canvas, 50, 750 - table.wrapOn(canvas, 500, 700)[1])
        canvas.drawString(300, 30, footer)

    return page


def test_a_table_that_runs_over_a_page_keeps_its_header():
    first = table_page(FARES, ("LINEBELOW", (0, 0), (-1, 0), 1, "black"), footer="Page 1")
    rest = table_page([["Dog", "5", "4"], ["Bike", "", "7"], ["Car", "60", "50"]])
    other = table_page([["Pier", "First", "Last"], ["North", "6", "22"], ["South", "7", "21"]])
    _, second, third = texts(drawn(first, rest, other))
    assert "Ticket: Dog | Summer: 5 | Winter: 4\nTicket: Bike | Winter: 7" in second
    assert "Pier: North | First: 6 | Last: 22" in third


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [
        ["Room", "Season", "Rate"],
        ["Suite", "May", "90"],
        ["", "June", "120"],
        ["Bunk", "May", "9"],
    ]
    page = table_page(rows, ("GRID", (0, 0), (-1, -1), 1, "black"), ("SPAN", (0, 1), (0, 2)))
    assert texts(drawn(page))[0].splitlines()[1:3] == [
        "Room: Suite | Season: May | Rate: 90",
        "Room: Suite | Season: June | Rate: 120",
    ]


def test_rows_that_share_one_ruled_box_stay_apart():
    rows = [["Work", "Hours", "Cost"], ["Timber\nHull\nMast", "1\n3\n2", "840\n210\n120"]]
    [text] = texts(drawn(table_page(rows, ("GRID", (0, 0), (-1, -1), 1, "black"))))
    assert "Work: Hull | Hours: 3 | Cost: 210" in text.splitlines()


@pytest.mark.parametrize("shown_turned", [0, 90])
def test_a_page_that_is_printed_sideways_is_read_upright(shown_turned):
    def page(canvas):
        canvas.setPageRotation(shown_turned)
        canvas.translate(400, 0)
        canvas.rotate(90)
        canvas.translate(0, -500)
        left, right = rent(canvas)
        canvas.line(left, 703.5, right, 703.5)

    assert texts(drawn(page)) == ["Rent is [struck out: $900 a month], now 750."]


def test_a_formula_keeps_its_letters():
    data = typst.compile(b"Solve $x + y = 5$", ignore_system_fonts=True)
    assert texts(data) == ["Solve x + y = 5"]


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_a_scan_of_sixteen_bits_keeps_its_greys(kind):
    Image.new("I;16", (9, 9), 30 * 256).save(file := io.BytesIO(), kind)
    assert photo_picture(file.getvalue()).getpixel((0, 0)) == (30, 30, 30)
