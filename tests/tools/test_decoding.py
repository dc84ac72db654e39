import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.decoding import decode_text

SIMPLIFIED = "崀山的门票是一百二十元，早上八点开门，老人可以坐缆车上山。"
TRADITIONAL = "這座山的門票是一百二十元，早上八點開門，長者可以搭纜車上山。"
WESTERN = "Ärger im Café: it’s 25°C, and a crème brûlée costs €5."
RUSSIAN = "Музей открыт каждый день с девяти часов утра, а по понедельникам он закрыт для уборки."
JAPANESE = "この博物館は毎日九時から開いています。月曜日はお休みですので、ご注意ください。"


@pytest.mark.parametrize("declared", [None, "utf-8", "ISO-8859-1", "gb2312", "big5", "hex", "\0?"])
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
def test_text_is_read_whatever_is_declared(text, encoding, declared):
    assert decode_text(text.encode(encoding), declared) == text


@pytest.mark.parametrize("text", ["25°C", "Ärger", "café", "Größe", "AÇÃO", "£5 – “cheap”"])
def test_a_few_accents_are_not_taken_for_chinese(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize(("text", "encoding"), [(RUSSIAN, "windows-1251"), (JAPANESE, "shift_jis")])
@pytest.mark.parametrize("is_declared", [True, False])
def test_other_scripts_are_read(text, encoding, is_declared):
    assert decode_text(text.encode(encoding), encoding if is_declared else None) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_stray_byte_or_a_cut_end_spoils_only_itself(encoding):
    data = SIMPLIFIED.encode(encoding)
    assert decode_text(data + b"\xff " + data[:-1]).startswith(f"{SIMPLIFIED}� {SIMPLIFIED[:-1]}")


def test_chinese_is_found_after_a_long_run_of_ascii():
    assert decode_text(b"x" * 300_001 + SIMPLIFIED.encode("gbk")).endswith(SIMPLIFIED)


@given(st.binary(), st.none() | st.text())
def test_any_bytes_give_text_that_can_be_stored(data, declared):
    text = decode_text(data, declared)
    assert text.encode().decode() == text
