"""Images and PDFs among a call's files."""

import base64
import random
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from moot.models.evidence import Refused
from moot.service import BadRequest, Council
from support.billing import debater
from support.doors import QUESTION, deliberate
from support.journalled import journalled
from support.panel import vote
from support.project import TOKEN, Project

PRICED = {"price": {"input": 5, "output": 0}}


def picture(kind="PNG", size=(40, 30), noise=False):
    data = random.Random(0).randbytes(size[0] * size[1]) if noise else bytes(size[0] * size[1])
    Image.frombytes("L", size, data).save(saved := BytesIO(), kind)
    return saved.getvalue()


def pdf(*pages, password=None):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{k}"): v for k, v in entries.items()})

    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(600, 800)
        font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        content = ContentStream(None, writer)
        content.set_data(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(saved := BytesIO())
    return saved.getvalue()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project").write({"shot.png": picture()})


def attaching(project, *files):
    return {
        "working_directory": str(project.root),
        "files": list(files),
        "options": ["Queue", "Poll"],
    }


async def test_an_image_goes_to_each_seat_in_each_round_even_after_it_is_deleted(
    vendor_of, project, tmp_path
):
    vendor, sent = vendor_of(debater()), base64.b64encode(picture()).decode()
    async with Council(vendor.config(tmp_path, "anthropic", **PRICED)) as council:
        arguments = attaching(project, "shot.png") | {"rounds": 2}
        stopped = await council.deliberate(QUESTION, max_usd=0, **arguments)
        (project.root / "shot.png").unlink()
        result = await council.resume(stopped.run_id, max_usd=5)
    *turns, summary = vendor.bills
    assert (result.status, len(turns)) == ("complete", 6)
    for bill in turns:
        source = bill.body["messages"][0]["content"][0]["source"]
        assert (source["media_type"], source["data"]) == ("image/png", sent)
    assert sent not in str(summary.body)
    assert journalled(result.run_id).started.brief.project.attached.images[0].data == sent
    assert "shot.png" in Path(result.transcript_path).read_text(encoding="utf-8")


async def test_the_cap_counts_an_image_by_its_area(vendor_of, project, tmp_path):
    vendor = vendor_of(debater())
    project.write({"large.png": picture(size=(4000, 3000))})
    async with Council(vendor.config(tmp_path, "anthropic", **PRICED)) as council:
        stopped = await council.deliberate(QUESTION, max_usd=0.3, **attaching(project, "large.png"))
        assert (stopped.status, vendor.bills) == ("stopped", [])
        arguments = attaching(project, "shot.png") | {"rounds": 1}
        assert (await council.deliberate(QUESTION, max_usd=0.3, **arguments)).status == "complete"


@pytest.mark.parametrize("kind", ["deliberate", "review"])
async def test_a_seat_that_takes_no_images_is_named_before_any_spend(panel, project, kind):
    panel.script(ada="x", bo="x")
    project.write({"a.py": "a = 1\n"})
    arguments = {"working_directory": str(project.root), "files": ["a.py", "shot.png"]}
    async with Council(panel.config(adapter={"images": False})) as council:
        with pytest.raises(BadRequest, match=r"shot\.png cannot reach ada, bo"):
            await getattr(council, kind)(QUESTION, **arguments)
        priced = await getattr(council, kind)(QUESTION, dry_run=True, **arguments)
        assert "cannot reach" in priced.warnings[0]
    assert not panel.seen


async def test_a_pdf_goes_as_its_text_and_can_be_cited(panel, project):
    project.write({"Spec.PDF": pdf("Retries stop after three tries.", "Jobs keep their order.")})
    panel.script(ada=vote("Queue", '[Spec.PDF:2 "Jobs keep their order"]'), bo="Queue")
    result = await deliberate(panel.config(), **attaching(project, "Spec.PDF"))
    assert all("Retries stop after three tries." in seen.prompt for seen in panel.calls("turn"))
    events = [entry.event for entry in journalled(result.run_id).entries]
    assert [c.mark for e in events if e.kind == "spoke" for c in e.citations] == ["verified"]


def test_a_pdf_is_screened_like_any_text(project):
    project.write({"a.pdf": pdf(f"The key is {TOKEN} today")})
    (attachment,) = project.workspace(keys=[TOKEN]).attach(["a.pdf"], None).attachments
    assert "today" in attachment.text and TOKEN not in attachment.text


@pytest.mark.parametrize(
    ("name", "kind", "media_type"),
    [
        ("a.JPG", "JPEG", "image/jpeg"),
        ("misnamed.png", "JPEG", "image/jpeg"),
        ("a.webp", "WEBP", "image/webp"),
        ("a.gif", "GIF", "image/gif"),
    ],
)
def test_an_images_type_is_that_of_its_bytes(project, name, kind, media_type):
    project.write({name: picture(kind)})
    (image,) = project.workspace().attach([name, name], None).images
    assert (image.media_type, image.pixels) == (media_type, 1200)


def test_a_glob_for_images_finds_them_and_a_folder_does_not(project):
    project.write({"b.png": picture(), "built.png": picture(), ".gitignore": "built.png\n"})
    assert [i.name for i in project.workspace().attach(["*.png"], None).images] == [
        "b.png",
        "shot.png",
    ]
    assert project.workspace().attach(["."], None).images == ()


@pytest.mark.parametrize(
    ("name", "make", "why"),
    [
        ("a.png", lambda: b"", "not a sound"),
        ("a.png", lambda: picture(noise=True)[:-400], "not a sound"),
        ("a.png", lambda: b"password = 1", "not a sound"),
        ("a.png", lambda: picture(size=(8001, 1)), "8,000 pixels"),
        ("a.png", lambda: picture(size=(1100, 1100), noise=True), "max_file_size_bytes"),
        ("built.png", picture, "ignored"),
        ("a.pdf", lambda: pdf(""), "no text"),
        ("a.pdf", lambda: b"", "damaged"),
        ("a.pdf", lambda: pdf("Words")[:200], "damaged"),
        ("a.pdf", lambda: pdf("Words", password="x"), "encrypted"),
        ("a.pdf", lambda: pdf("-----BEGIN PRIVATE KEY-----", "M" * 64), "private key"),
        ("a.docx", lambda: b"PK\0\0", "binary"),
    ],
)
def test_a_named_file_that_no_seat_could_be_sent_is_refused(project, name, make, why):
    project.write({name: make(), ".gitignore": "built.png\n"})
    with pytest.raises(Refused, match=f"{name} cannot be attached.*{why}"):
        project.attach(name)


def test_an_image_outside_the_project_is_not_read(project):
    (outside := project.root.parent / "private.png").write_bytes(picture())
    (project.root / "link.png").symlink_to(outside)
    for name, why in (("link.png", "symbolic link"), ("../private.png", "outside")):
        with pytest.raises(Refused, match=why):
            project.attach(name)


@pytest.mark.parametrize(("count", "side"), [(11, 10), (4, 990)])
def test_images_past_the_limit_are_refused(project, count, side):
    image = picture(size=(side, side), noise=True)
    project.write({f"many/{n}.png": image for n in range(count)})
    with pytest.raises(Refused, match=r"10 images at most, of 3\.5 MB"):
        project.attach("many/*.png")
