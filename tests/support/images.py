"""A real image, as a Prompt holds it."""

import base64
import struct
import zlib


def _chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


_RED_SQUARE = (
    b"\x89PNG\r\n\x1a\n"
    + _chunk(b"IHDR", struct.pack(">IIBBBBB", 32, 32, 8, 2, 0, 0, 0))
    + _chunk(b"IDAT", zlib.compress((b"\0" + b"\xff\0\0" * 32) * 32))
    + _chunk(b"IEND", b"")
)
PNG = {"name": "red.png", "media_type": "image/png", "data": base64.b64encode(_RED_SQUARE).decode()}
