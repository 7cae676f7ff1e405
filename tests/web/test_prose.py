from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.service.web.prose import PARSED_CHARS, document, phrase, prose

TAGS = "bdi div p a em strong s code pre ul ol li blockquote hr br table thead tbody tr th td"
PIECES = [
    *"\n`*_[]()<>!#|\\\"'&:~ -",
    *("\n\n", "```", "](", "![a](", "[a]: ", "> ", "1. ", "| a |\n|--:|\n", "===", "&#58;", "x"),
    *("http://127.0.0.1/", "javascript:x", "data:text/html,x", "//x", "/health?deep", "onload="),
    *("<script>", "</div>", "<img src=x>", "<!--", "<style>", "שלום", "rate_limit"),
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
@pytest.mark.parametrize("render", [prose, document, phrase])
def test_nothing_that_a_model_writes_can_act(render, text):
    tags = Tags(render(text))
    for tag, attributes in tags.opened:
        assert tag in TAGS.split()
        assert set(attributes) <= {"class", "href", "rel", "title", "start", "value", "dir"}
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
        ("one\ntwo", "one<br>\ntwo"),
        ("| a | b |\n|-|-|\n| `str | None` | c |", "<td><code>str | None</code></td>\n<td>c</td>"),
        ("| a |\n|-|\n| str | None |", "| str | None |</pre>"),
        ("3. a\n7. b", '<li value="7">b'),
        ("Redis הוא מהיר מאוד\n\nNo.", '<p dir="rtl">Redis הוא מהיר מאוד</p>\n<p dir="ltr">'),
        ("שלום is a greeting", '<p dir="ltr">'),
        pytest.param("<b>*" * PARSED_CHARS, "\n&lt;b&gt;*", id="too long to parse"),
    ],
)
def test_markdown_is_rendered_and_the_rest_stays_text(text, html):
    assert html in prose(text)


@pytest.mark.parametrize("render", [prose, phrase])
@pytest.mark.parametrize(
    "text",
    ["__init__.py", r"C:\Users\me\.ssh\_old", "2*3*4", "src/*.py and tests/*.py", "a &lt; b"],
)
def test_code_that_is_not_marked_as_such_keeps_its_signs(render, text):
    assert render(text).striptags() == text


@pytest.mark.parametrize("depth", [12, 60])
def test_a_deep_list_keeps_every_item(depth):
    page = prose("\n".join(f"{'  ' * n}- item{n}" for n in range(depth)))
    assert all(f"item{n}" in page for n in range(depth))


def test_a_file_is_read_as_plain_markdown():
    assert "<p><em>a</em> *\n&lt;b</p>" in document("_a_ \\*\n&lt;b")


def test_a_sentence_sets_a_quoted_option_apart():
    assert phrase('For "תור לכל לקוח `q`": 2 of 3.') == (
        '<bdi dir="ltr">For &#34;'
        '<bdi dir="rtl">תור לכל לקוח <code>q</code></bdi>&#34;: 2 of 3.</bdi>'
    )
