"""Sheets as offices lay them out."""

import io
import re
import zipfile

import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from tests.support.saved_files import saved, text_of, workbook

ROOMS = "Room,Beds,Rate\nNorth,2,80\nSouth,3,95\n"
DISHES = "Dish,Price,Kcal\nRidge,71,300\nValley,58,450\n"


@pytest.mark.parametrize("between", ["\n", "\n\n\n", ",,\n", "\nMenu\n", "Menu\n"])
def test_a_second_table_has_its_own_header(between):
    text = text_of("a.csv", ROOMS + between + DISHES)
    assert "Room: South | Beds: 3" in text
    assert "Dish: Ridge | Price: 71" in text


def test_with_no_gap_only_a_table_of_another_shape_is_a_second_one():
    assert "Dish: Ridge" in text_of("a.csv", f"Room,Beds\nNorth,2\nSouth,3\n{DISHES}")
    assert "Room: West | Beds: 1" in text_of("a.csv", f"{ROOMS}East,TBD,pending\nWest,1,50")


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("Name,1,2,3,4\nLi,8,8,0,7", "Name: Li | 1: 8"),
        ("Name,2026-01-01,2026-01-02\nLi,4,8", "Name: Li | 2026-01-01: 4"),
        ("Name:,Dept:,Pay:\nLi,Sales,90", "Name: Li | Dept: Sales"),
        (
            'Item,Size,Price\n"Big" box,L,5\n#1003,,',
            "Item: Big box | Size: L | Price: 5\nItem: #1003",
        ),
    ],
)
def test_an_unusual_heading_or_cell_costs_no_header_and_no_row(text, row):
    assert row in text_of("a.csv", text)


def test_tables_side_by_side_are_read_one_after_the_other():
    rows = (f"{a},,{b}" for a, b in zip(ROOMS.split(), DISHES.split(), strict=True))
    assert text_of("a.csv", "\n".join(rows)) == text_of("a.csv", f"{ROOMS}\n{DISHES}")


@pytest.mark.parametrize("more", ["\nEast,4,99\nWest,1,50\n", "Room,Beds,Rate\nEast,4,99\n"])
def test_a_gap_or_a_repeated_header_does_not_end_a_table(more):
    text = text_of("a.csv", ROOMS + more)
    assert "Room: East | Beds: 4" in text
    assert text.count("Room | Beds") == 1


@pytest.mark.parametrize("merged", [True, False])
def test_a_header_of_two_rows_names_each_column_by_both(merged):
    rows = [["Region", 2025, None, 2026], [None, "Q1", "Q2", "Q1", "Q2"], ["North", 1, 2, 3, 4]]
    book = workbook(A=[["Sales"], *rows, ["South", 5, 6, 7, 8]])
    for cells in ("A1:E1", "A2:A3", "B2:C2", "D2:E2") if merged else ():
        book["A"].merge_cells(cells)
    assert text_of("a.xlsx", saved(book)).splitlines()[::3] == [
        "Sales",
        "Region: South | 2025 Q1: 5 | 2025 Q2: 6 | 2026 Q1: 7 | 2026 Q2: 8",
    ]


def test_a_label_merged_down_belongs_to_each_row_and_a_struck_cell_says_so():
    book = workbook(A=[["Region", "Town", "Sales"], ["North", "Brill", 4], [None, "Corve", 9]])
    book["A"].merge_cells("A2:A3")
    book["A"]["C3"].font = Font(strike=True)
    assert "North | Corve | [struck out: 9]" in text_of("a.xlsx", saved(book))


@pytest.mark.parametrize(
    "text",
    [
        "Ash,2014,3\nElm,15,4\nOak,16,5",
        "Ash,2026-03-01,x\nElm,2026-03-02,y",
        "Ash,tree,tall\nElm,tree,short",
        "\n".join(f"Label {c},Word {c}" for c in "abcdefghijklmnopq"),
        "Tenant,Li\nRent,3200\nDeposit,6400",
        "姓名,张三,性别,男\n年龄,30,籍贯,湖南\n身高,170,民族,汉",
        "Name,Li\n"
        + "\n".join(f"Field {c},{'7' if c < 'j' else 'word ' + c}" for c in "abcdefghijklmnopq"),
    ],
)
def test_a_first_row_that_names_nothing_labels_nothing(text):
    assert text_of("a.csv", text) == text.replace(",", " | ")


def test_cells_without_addresses_keep_their_formats():
    book = workbook(A=[["Tea", 12]])
    book["A"]["B1"].number_format = '0" kg"'
    with (
        zipfile.ZipFile(io.BytesIO(saved(book))) as old,
        zipfile.ZipFile(new := io.BytesIO(), "w") as copy,
    ):
        for name in old.namelist():
            copy.writestr(name, re.sub(rb' r="\w+"', b"", old.read(name)))
    assert text_of("a.xlsx", new.getvalue()) == "Tea | 12 kg"


def test_an_old_workbook_reads_like_a_new_one():
    book = xlwt.Workbook()
    sheet = book.add_sheet("A")
    for column, name in enumerate(["Item", "Price", "Day"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, "茶")
    for row in (1, 2):
        sheet.write(row, 1, 40 * row, xlwt.easyxf(num_format_str='"HK$"0'))
        sheet.write(row, 2, 46082, xlwt.easyxf(num_format_str="d/m/yy"))
    assert text_of("a.xls", saved(book)).endswith("Item: 茶 | Price: HK$80 | Day: 2026-03-01")


def test_struck_out_words_within_a_cell_say_so():
    rent = CellRichText(["Rent ", TextBlock(InlineFont(strike=True, sz=11), "900"), " now 750"])
    assert text_of("a.xlsx", saved(workbook(A=[[rent]]))) == "Rent [struck out: 900] now 750"
