import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.decoding import decode_text

SIMPLIFIED = "崀山的门票是一百二十元，早上八点开门，老人可以坐缆车上山。"
TRADITIONAL = "這座山的門票是一百二十元，早上八點開門，長者可以搭纜車上山。"
WESTERN = "Ärger im Café: it’s 25°C, and a crème brûlée costs €5."
RUSSIAN = "Музей открыт каждый день с девяти часов утра, а по понедельникам он закрыт для уборки."
JAPANESE = "この博物館は毎日九時から開いています。月曜日はお休みですので、ご注意ください。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((SIMPLIFIED, e) for e in ("utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-32")),
        (SIMPLIFIED + "𠮷", "gb18030"),
        ("名称,价格\n门票,120", "gbk"),
        ("名称,价格\n门票,120", "utf-16-be"),
        ("2021年3月4日,120元", "gbk"),
        (TRADITIONAL, "big5"),
        (TRADITIONAL, "gbk"),
        (WESTERN, "cp1252"),
        ("25°C", "utf-8"),
        ("Plain words", "utf-16-le"),
        ("Plain words", "utf-16-be"),
        ("", "ascii"),
    ],
)
def test_text_is_read_whatever_its_encoding(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["25°C", "Ärger", "café", "Größe", "AÇÃO", "£5 – “cheap”"])
def test_a_few_accents_are_not_taken_for_chinese(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize(("text", "encoding"), [(RUSSIAN, "windows-1251"), (JAPANESE, "shift_jis")])
def test_other_scripts_are_read(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_character_cut_off_at_the_end_spoils_only_itself(encoding):
    data = SIMPLIFIED.encode(encoding)
    assert decode_text(data + data[:-1]).startswith(SIMPLIFIED + SIMPLIFIED[:-1])


def test_utf8_is_found_after_a_long_run_of_ascii():
    assert decode_text(b"x" * 300_001 + SIMPLIFIED.encode()).endswith(SIMPLIFIED)


@given(st.binary())
def test_any_bytes_give_text_that_can_be_stored(data):
    text = decode_text(data)
    assert text.encode().decode() == text


SHEET = "地区,金额\n华南,12\n华北,30\n北京,4\n上海,5\n"
BAKERY = "Datum;Empfänger;Betrag\n1.2.2026;Bäckerei Müller;12,50 €\n2.2.2026;Straße;3,00 €\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (BAKERY, "cp1252"),
        (SHEET, "gbk"),
        ("部门,预算\n市场部,38000\n研发部,52000", "gbk"),
        ("name,amount\n张三,5\n", "gbk"),
        ("item,price\ntea,£5\njam,£6\n", "cp1252"),
        ("name,city\nJosé,São Paulo\nZoë,Köln\nFrançois,Orléans", "cp1252"),
        ("nom;ville\nHélène;Genève\nAndré;Sète\nNoël;Nîmes", "cp1252"),
        ("Imię,Miasto\nŁukasz,Łódź\nMałgorzata,Kraków", "cp1250"),
        (
            "Müşteri;Açıklama;Tutar\nAyşe Yılmaz;Kırtasiye ödemesi;120\nÇağrı Doğan;Kira;900",
            "cp1254",
        ),
    ],
)
def test_a_sheet_from_excel_is_read(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("bad", [b"\xff", b"\xe9", b"\x81"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SHEET, "utf-8"),
        (SHEET, "gbk"),
        (SHEET * 300, "gbk"),
        (BAKERY, "utf-8"),
        (BAKERY, "cp1252"),
        (f"{TRADITIONAL}\n" * 3, "big5"),
        (f"{JAPANESE}\n" * 3, "shift_jis"),
    ],
    ids=lambda value: value[:9],
)
def test_a_bad_byte_spoils_only_its_own_line(text, encoding, bad):
    lines = text.encode(encoding).split(b"\n")
    for at in (0, 1, 2):
        spoilt = [*lines[:at], lines[at][:3] + bad + lines[at][3:], *lines[at + 1 :]]
        read, right = decode_text(b"\n".join(spoilt)).split("\n"), text.split("\n")
        assert read[:at] + read[at + 1 :] == right[:at] + right[at + 1 :]


@pytest.mark.parametrize("late", [SHEET, "张三,5\n", "北京分公司,5\n"])
@pytest.mark.parametrize("rows", [3000, 50_000])
def test_chinese_that_first_appears_late_in_a_gbk_file_is_read(late, rows):
    assert decode_text(b"abc,12\n" * rows + late.encode("gbk")).endswith(f"12\n{late}")
