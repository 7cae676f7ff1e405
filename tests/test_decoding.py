"""A file gives the same text however it was saved."""

import random

import pytest

from moot.models.decoding import text_of
from moot.models.errors import BadRequest
from moot.service.config.user_files import saved_text

WESTERN = [
    "café",
    "Müller",
    "It\u2019s fine",
    "Größe prüfen",
    "año",
    "Is 5 € a lot?",
    "Ação",
    "élève",
]
CODE = "def total(rows):\n    return sum(row.price for row in rows)\n\n" * 100
SAVED = [
    *((text, "cp1252") for text in WESTERN),
    *(("# Règles\r\n规则", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
    ("# レビュー規則\n金額には必ずDecimalを使うこと。\n", "shift_jis"),
    (f"{CODE}# 计算订单总额\n{CODE}", "gbk"),
    (f"{CODE}# Müller prüft die Größe\n{CODE}", "cp1252"),
    ("金額は税込みで計算すること。丸めは切り捨て。", "cp932"),
    ("어떤 데이터베이스를 사용해야 합니까?", "euc_kr"),
    ("Какую базу данных выбрать?", "cp1251"),
    ("# coding: latin-1\nname = 'José'\n", "utf-8"),
    ("", "utf-8"),
    ("", "utf-8-sig"),
    ("", "utf-16"),
]


@pytest.mark.parametrize(("text", "encoding"), SAVED, ids=range(len(SAVED)))
def test_text_comes_back_as_it_was_typed(text, encoding):
    assert text_of(text.encode(encoding)) == text


def test_valid_utf_8_is_never_misread():
    rng = random.Random(1)
    ranges = [(0, 0x80), (0x80, 0x250), (0x250, 0xD800), (0x1F300, 0x1FA00)]
    for _ in range(2_000):
        text = "".join(chr(rng.randrange(*rng.choice(ranges))) for _ in range(rng.randint(1, 12)))
        assert text_of(text.encode()) == text


def test_any_bytes_give_text_that_can_be_stored():
    rng = random.Random(2)
    marks = [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\x84\x31\x95\x33", b"+/v8"]
    for _ in range(2_000):
        assert text_of(rng.choice(marks) + rng.randbytes(rng.randint(3, 30))).encode()


def test_a_stray_zero_in_a_log_is_dropped():
    assert saved_text(b"caf\xc3\xa9\0\r\nend\r", "log", BadRequest) == "café\nend\n"
