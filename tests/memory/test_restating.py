"""A record's status is changed, and no other byte of its file."""

import pytest

from moot.decision_graph.adr.restate import adr_in, restated

DECISION = "## Decision\n\nWe accepted the café's queue.\n"
MARKDOWN = "[0002-x](0002-x.md)"
PAGES = [
    (".md", "---\nstatus: @\n---\n# Accepted queues\n\n" + DECISION, MARKDOWN),
    (".md", '---\nstatus: "@"\n---\n# Queues\n\n## Status\n\n@\n\n' + DECISION, MARKDOWN),
    (".md", "# Accepted queues\n\n## Status\n\n@. Supersedes 0000\n\n" + DECISION, MARKDOWN),
    (".md", "# Queues\n\n* **Status:** @  \n* Date: 2024-01-02\n\n" + DECISION, MARKDOWN),
    (".md", "# Queues\n\n|Status|Date|\n|-|-|\n|@|2024-01-02|\n\n" + DECISION, MARKDOWN),
    (
        ".rst",
        "Queues\n======\n\nStatus\n------\n\n@\n\nDecision\n--------\n\nOne.\n",
        "`0002-x <0002-x.md>`_",
    ),
    (".adoc", "= Queues\n\n== Status\n\n@\n\n== Decision\n\nOne.\n", "link:0002-x.md[0002-x]"),
]
SAVED = [
    ("", "utf-8"),
    ("\ufeff", "utf-8"),
    ("\ufeff", "utf-16-le"),
    ("\ufeff", "utf-16-be"),
    ("", "cp1252"),
]


@pytest.mark.parametrize(("suffix", "page", "link"), PAGES)
@pytest.mark.parametrize(("mark", "encoding"), SAVED)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_there_and_back(suffix, page, link, mark, encoding, newline):
    def saved(status):
        return (mark + page.replace("@", status).replace("\n", newline)).encode(encoding)

    superseded = restated(saved("Accepted"), suffix, "superseded", "0002-x.md")
    assert superseded == saved(f"Superseded by {link}")
    assert restated(superseded, suffix, "accepted") == saved("Accepted")


def test_a_record_with_no_status_gets_a_line():
    new = restated(f"# Queues\n\n{DECISION}".encode(), ".md", "superseded", "0002-x.md")
    assert new.decode() == f"# Queues\n\nStatus: superseded by {MARKDOWN}\n\n{DECISION}"
    assert adr_in(new, ".md").superseded_by == ["0002-x.md"]


def test_a_stray_byte_is_kept():
    page = "# Café\n\nIt#s due.\n\n## Status\n\nAccepted\n\n" + DECISION
    data = page.encode().replace(b"#s", b"\x92s")
    assert restated(data, ".md", "deprecated") == data.replace(b"Accepted", b"Deprecated")
