from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.service.web.prose import PARSED_CHARS, prose

TAGS = "div p a em strong s code pre ul ol li blockquote hr br table thead tbody tr th td"
PIECES = [
    *"\n`*_[]()<>!#|\\\"'&:~ -",
    *("\n\n", "```", "](", "![a](", "[a]: ", "> ", "1. ", "| a |\n|--:|\n", "===", "&#58;", "x"),
    *("http://127.0.0.1/", "javascript:x", "data:text/html,x", "//x", "/health?deep", "onload="),
    *("<script>", "</div>", "<img src=x>", "<!--", "<style>"),
]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.opened, self.closed = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.opened.append((tag, dict(attrs)))

    def handle_endtag(self, tag):
        self.closed.append(tag)


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_nothing_that_a_model_writes_can_act(text):
    tags = Tags(prose(text))
    for tag, attributes in tags.opened:
        assert tag in TAGS.split()
        assert set(attributes) <= {"class", "href", "rel", "title", "start"}
        assert attributes.get("class") in (None, "prose", "heading")
        assert attributes.get("href", "http://").startswith("http://")
    assert sorted(t for t, _ in tags.opened if t not in ("hr", "br")) == sorted(tags.closed)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**a** `b<c`", "<strong>a</strong> <code>b&lt;c</code>"),
        ("# Verdict", '<p class="heading">Verdict</p>'),
        ("| a |\n|--:|\n| 1 |", "<td>1</td>"),
        ("```verdict\nx", "<pre><code>x"),
        ("[1]: http://127.0.0.1/a", "[1]: http://127.0.0.1/a"),
        ("[a](javascript:x)", "[a](javascript:x)"),
        ('[a](http://127.0.0.1/ "elsewhere")', 'title="http://127.0.0.1/"'),
        ("![a](http://127.0.0.1/a.png)", '!<a href="http://127.0.0.1/a.png"'),
        ("a\u202eb", "ab"),
        pytest.param("<b>*" * PARSED_CHARS, "<pre>&lt;b&gt;*", id="too long to parse"),
    ],
)
def test_markdown_is_rendered_and_the_rest_stays_text(text, html):
    assert html in prose(text)
