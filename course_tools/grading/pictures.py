"""Makes a picture that somebody handed in fit to be embedded in a page."""

import base64
import io

from PIL import Image, ImageOps

MAX_BYTES = 300_000  # a larger picture is scaled down
MAX_PIXELS = 80_000_000
LONG_SIDE = 1_600  # enough to read a photographed page
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def decoded(text: str) -> bytes:
    """The bytes of a picture as a notebook or a data URI holds it. Damaged text gives none."""
    if text.lstrip().startswith("<"):  # notebooks keep SVG as it is
        return text.encode(errors="replace")
    try:
        return base64.b64decode(text + "==")
    except ValueError:
        return b""


def data_uri(content: bytes) -> str | None:
    """None if it is no picture that browsers show."""
    if content.lstrip().startswith(b"<") and b"<svg" in content[:2_000]:
        # Within <img>, an SVG runs no script and loads nothing.
        return _uri("image/svg+xml", content) if len(content) <= 10 * MAX_BYTES else None
    try:
        picture = Image.open(io.BytesIO(content), formats=_FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            return None
        if len(content) <= MAX_BYTES:
            return _uri(Image.MIME[picture.format or ""], content)
        picture.thumbnail((LONG_SIDE, LONG_SIDE))
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    page, smaller = Image.new("RGB", upright.size, "white"), io.BytesIO()
    page.paste(upright, mask=upright)
    page.save(smaller, "JPEG", quality=85)
    return _uri("image/jpeg", smaller.getvalue())


def _uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
