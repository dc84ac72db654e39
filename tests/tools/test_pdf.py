import pytest

from tests.support.pdfs import pdf_of
from tools.contract import ToolError
from tools.pdf import pdf_pages


def test_pages_keep_their_numbers_past_a_blank_one():
    assert pdf_pages(pdf_of("Fares", "", "Times")) == ["Fares", "", "Times"]


def test_a_ligature_reads_as_its_letters():
    assert pdf_pages(pdf_of("\xaerst train")) == ["first train"]


def test_a_pdf_that_opens_without_asking_for_its_password_is_read():
    assert pdf_pages(pdf_of("Fares", password="")) == ["Fares"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf_of("", ""), "scan"),
        (pdf_of("Fares", password="secret"), "locked"),
        (pdf_of("Fares")[:150], "damaged"),
        (b"", "damaged"),
    ],
    ids=["scanned", "locked", "cut short", "empty"],
)
def test_an_unreadable_pdf_names_the_cause(data, cause):
    with pytest.raises(ToolError, match=cause):
        pdf_pages(data)
