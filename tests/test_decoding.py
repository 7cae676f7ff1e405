"""A file gives the same text however it was saved."""

import random

import pytest

from moot.models.decoding import doubt_of, text_of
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
    (f"{CODE}x = 1  # 檢查使用者是否有權限\n{CODE}", "big5"),
    (f"{CODE}x = 1  # 检查用户是否有权限\n{CODE}", "gbk"),
    (f"{CODE}x = 1  # 合計\n{CODE}", "shift_jis"),
    ("%PDF-1 é\n+/v8 ~{<:Ky~} \x1b$B12\x1b(B", "utf-8"),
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
        assert (text_of(text.encode()), doubt_of(text.encode(), "a")) == (text, None)


def test_text_comes_back_exactly_or_with_a_warning():
    rng = random.Random(3)
    letters = "ab \n\\éß€合計測試注意設定설정тест"
    for encoding in ("utf-8", "utf-16", "utf-32", "cp1252", "cp932", "big5", "gbk", "koi8_r") * 40:
        data = "".join(rng.choices(letters, k=rng.randint(2, 20))).encode(encoding, "ignore")
        text = data.decode(encoding)
        # A few bytes of another encoding may be valid UTF-8, which nothing can tell apart.
        exact = text_of(data) == text or text_of(data).encode() == data
        assert exact or doubt_of(data, "a"), (text, encoding)


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("stray", [b"it\x92s\n", b"\xc3"])
def test_a_stray_byte_in_a_users_file_is_named_by_its_line(mark, stray, monkeypatch):
    said = []
    monkeypatch.setattr("moot.models.decoding.log.warning", lambda _, text: said.append(text))
    saved_text(mark + "Größe\n\n".encode() + stray, "notes.md", BadRequest)
    assert [text.split(". ")[0] for text in said] == ["notes.md is not valid UTF-8 at line 3"]


def test_any_bytes_give_text_that_can_be_stored():
    rng = random.Random(2)
    marks = [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\x84\x31\x95\x33", b"+/v8"]
    for _ in range(2_000):
        assert text_of(rng.choice(marks) + rng.randbytes(rng.randint(3, 30))).encode()


def test_a_stray_zero_in_a_log_is_dropped():
    assert saved_text(b"caf\xc3\xa9\0\r\nend\r", "log", BadRequest) == "café\nend\n"


@pytest.mark.parametrize("text", ["café", "Größe prüfen", "计算订单总额", "Какую базу выбрать?"])
@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\xff"])
def test_a_stray_byte_in_utf_8_spoils_only_itself(text, stray):
    assert text_of(f"{text}\nit".encode() + stray + b"s\n") == f"{text}\nit\ufffds\n"
