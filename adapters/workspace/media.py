"""The files that are not text and can be attached all the same: images and PDFs."""

import base64
from collections.abc import Callable
from io import BytesIO

from ...models.base import storable
from ...models.call import Image
from ...models.evidence import Refused

_MAX_SIDE = 8_000
"""In pixels. Anthropic refuses more."""
_MEDIA_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}


class Unusable(Exception):
    """Its message completes "it is"."""


def image_of(name: str, data: bytes) -> Image:
    """Its type is read from its bytes, since providers refuse one that is named wrongly."""
    import PIL.Image

    try:
        with PIL.Image.open(BytesIO(data), formats=list(_MEDIA_TYPES)) as picture:
            if fits := max(picture.size) <= _MAX_SIDE:
                picture.load()
    except Exception:  # A damaged file fails in many ways.
        raise Unusable("not a sound PNG, JPEG, GIF or WebP image") from None
    if not fits:
        raise Unusable(f"over {_MAX_SIDE:,} pixels on a side")
    return Image.model_validate(
        {
            "name": name,
            # A camera's JPEG with a second picture in it opens as a format of its own.
            "media_type": _MEDIA_TYPES.get(picture.format or "", "image/jpeg"),
            "pixels": picture.width * picture.height,
            "data": base64.b64encode(data).decode(),
        }
    )


def pdf_text(data: bytes, check_time: Callable[[], None]) -> str:
    from pypdf import PdfReader

    pages: list[str] = []
    try:
        for page in PdfReader(BytesIO(data)).pages:
            check_time()
            pages.append(page.extract_text())
    except Refused:
        raise
    except Exception:  # A damaged file fails in many ways.
        raise Unusable("a PDF that is damaged or encrypted") from None
    if not any(page.strip() for page in pages):
        raise Unusable("a PDF with no text, such as a scan")
    return storable("\n".join(pages))
