"""Files as people save them, turned into screenshots, or into text that gives their bytes back."""

import codecs
import re
from collections.abc import Iterable

from agentcoder.agents.request import MAX_REQUEST_BYTES, Attachment
from agentcoder.bot.core.incoming import (
    MAX_IMAGE_BYTES,
    MAX_IMAGES,
    MAX_ZIP_BYTES,
    Upload,
    UploadProblem,
    is_zip,
)
from agentcoder.bot.core.text import normalised
from agentcoder.sandbox.protocol import Picture

# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")  # terminal logs hold bells, backspaces and escapes
# Only an image's first bytes are looked at.
_IMAGE = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<webp>RIFF.{4}WEBPVP8)|(?P<gif>GIF8[79]a.{0,64}[\0-\6])",
    re.DOTALL,
)


class AttachmentError(ValueError):
    """The message is for the user, and names the file, the cause and the fix."""


def read_attachment(name: str, data: bytes) -> Attachment:
    """Line ends and a byte order mark stay in the text, since the file is handed back."""
    file = decoded(name, data)
    if file is None or file.text.startswith("%PDF-"):
        raise _binary(name)
    if len(file.text.encode()) > MAX_REQUEST_BYTES:
        raise _too_large(name)
    return file


def read_text(name: str, data: bytes) -> str:
    """The same text however it was saved, for what is only read."""
    return normalised(read_attachment(name, data).text)


def is_blank(file: Attachment) -> bool:
    return not normalised(file.text).strip()


def read_uploads(uploads: Iterable[Upload]) -> tuple[tuple[Attachment, ...], tuple[Picture, ...]]:
    """The files and the screenshots, where one that cannot be read is an error."""
    files: list[Attachment] = []
    screenshots: list[Picture] = []
    for upload in uploads:
        if picture := as_screenshot(upload, len(screenshots)):
            screenshots.append(picture)
        else:
            files.append(read_upload(upload))
    return tuple(files), tuple(screenshots)


def as_screenshot(upload: Upload, taken: int) -> Picture | None:
    """None unless it is an image, whatever its name says. The request has `taken` of them already."""
    if not (found := _IMAGE.match(upload.data)):
        return None
    if len(upload.data) > MAX_IMAGE_BYTES:
        raise _image_too_large(upload.name)
    if taken >= MAX_IMAGES:
        raise AttachmentError(
            f"{upload.name} is over the limit of {MAX_IMAGES} images in a request. Send it in the next one."
        )
    return Picture(name=upload.name, media_type=f"image/{found.lastgroup}", data=upload.data)


def read_upload(upload: Upload) -> Attachment:
    return read_attachment(upload.name, data_of(upload))


def data_of(upload: Upload) -> bytes:
    if upload.problem is UploadProblem.ZIP_TOO_LARGE or (is_zip(upload.name) and upload.data[MAX_ZIP_BYTES:]):
        raise AttachmentError(
            f"{upload.name} is over the limit of {MAX_ZIP_BYTES // 10**6} MB for a zip. "
            "Zip only the code, without dependencies and history."
        )
    if upload.problem is UploadProblem.IMAGE_TOO_LARGE:
        raise _image_too_large(upload.name)
    if upload.problem is UploadProblem.TOO_LARGE:
        raise _too_large(upload.name)
    if upload.problem is UploadProblem.BINARY:
        raise _binary(upload.name)
    if upload.problem is UploadProblem.UNREACHABLE:
        raise AttachmentError(
            f"I could not download {upload.name}. Paste its text, or ask an admin to check with "
            "`agentcoder doctor` that I may read files."
        )
    return upload.data


def _binary(name: str) -> AttachmentError:
    return AttachmentError(
        f"{name} is a binary file. Send the code or error as text, or as a PNG, JPEG, WebP or GIF screenshot."
    )


def _image_too_large(name: str) -> AttachmentError:
    return AttachmentError(
        f"{name} is over the limit of {MAX_IMAGE_BYTES // 10**6} MB for an image. Crop it, or paste its text."
    )


def _too_large(name: str) -> AttachmentError:
    return AttachmentError(
        f"{name} is over the limit of {MAX_REQUEST_BYTES // 1000} kB. Send only the part that matters."
    )


def decoded(name: str, data: bytes) -> Attachment | None:
    """None unless it is text in UTF-8, UTF-16, UTF-32 or Windows-1252."""
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        return None if _CONTROL.search(text) else Attachment(name=name, text=text, encoding=encoding)
    return None


def _encodings(data: bytes) -> tuple[str, ...]:
    """A fixed order, since statistical detection misreads short files that hold one accent."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Source code in UTF-16 is mostly ASCII, so most of every other byte is zero.
    for encoding, high_bytes in (("utf-16-le", data[1::2]), ("utf-16-be", data[::2])):
        if high_bytes.count(0) * 2 > len(high_bytes):
            return (encoding,)
    return ("utf-8", "cp1252")
