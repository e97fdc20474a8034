"""A student's PDF or photograph as plain pictures. Only a confined worker opens such a file."""

import io
from typing import Any

MAX_PIXELS = 1600  # along the longer side of a page
PALE = 220  # of 255
MAX_SCROLL = 10  # a tablet's endless page may be drawn so many times as long
MAX_SOURCE_PIXELS = 64_000_000
_PICTURES = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF")


def pages(content: bytes, most: int) -> list[bytes] | int:
    """Each as a JPEG. If there are more than `most`, only their number."""
    return _of_pdf(content, most) if b"%PDF-" in content[:1024] else _of_picture(content, most)


def _of_pdf(content: bytes, most: int) -> list[bytes] | int:
    import pypdfium2

    with pypdfium2.PdfDocument(content) as document:
        if len(document) > most:
            return len(document)
        document.init_forms()  # or else what was typed into a form would not be drawn
        drawn = (page.render(_scale(*page.get_size())) for page in document)
        return [_as_jpeg(bitmap.to_pil()) for bitmap in drawn]


def _of_picture(content: bytes, most: int) -> list[bytes] | int:
    from PIL import Image, ImageOps

    with Image.open(io.BytesIO(content), formats=_PICTURES) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1  # from a scanner
        if count > most:
            return count
        drawn = []
        for number in range(count):
            image.seek(number)
            image.draft("RGB", (MAX_PIXELS, MAX_PIXELS))
            if image.width * image.height > MAX_SOURCE_PIXELS:
                raise ValueError("too many pixels")
            drawn.append(_as_jpeg(ImageOps.exif_transpose(image)))
        return drawn


def _scale(width: float, height: float) -> float:
    """A page that is much taller than paper keeps paper's width."""
    as_paper = max(width, min(height, 1.5 * width))
    return MAX_PIXELS / max(as_paper, height / MAX_SCROLL)


def _as_jpeg(image: Any) -> bytes:
    """A tablet saves its ink on nothing, so it gets a paper on which the ink shows."""
    from PIL import Image

    if image.mode.startswith("I"):  # 16 bits of grey
        image = image.convert("I").point(lambda value: value / 256)
    image = image.convert("RGBA")
    image.thumbnail([round(side * _scale(*image.size)) or 1 for side in image.size])
    ink = image.convert("L").histogram(mask=image.getchannel("A"))  # from black to white
    is_pale = sum(ink[PALE:]) > 0.05 * sum(ink)  # enough of it to be missed on white
    grey = min((128, 176, 64), key=lambda shade: sum(ink[shade - 32 : shade + 32]))
    paper, file = Image.new("RGB", image.size, (grey if is_pale else 255,) * 3), io.BytesIO()
    paper.paste(image, mask=image)
    paper.save(file, "JPEG", quality=75)
    return file.getvalue()
