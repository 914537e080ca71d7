"""Files as people save them, turned into screenshots, or into text that gives their bytes back."""

import re
from collections.abc import Iterable
from contextlib import suppress

import chardet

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

# Left to choose among all code pages, a detector misreads short files that hold one accent.
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "latin-1",
)
_CONTROLS_AS_TABS = bytes.maketrans(bytes(range(1, 32)), b"\t" * 31)  # a coloured log is no binary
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
    if file is None:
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
    """None for a binary file. The text keeps any byte order mark, so that it encodes to the same bytes."""
    # Detection takes 0.4 ms a file, which a large project would feel.
    is_ascii = data.isascii() and b"\0" not in data
    found = (
        "ascii"
        if is_ascii
        else chardet.detect(
            data.translate(_CONTROLS_AS_TABS),
            max_bytes=len(data) + 1,
            compat_names=False,
            include_encodings=_ENCODINGS,
            no_match_encoding="latin-1",
        )["encoding"]
        or "utf-8"
    )
    order = "le" if data.startswith(b"\xff") else "be"
    exact = {"ascii": "utf-8", "utf-8-sig": "utf-8", "utf-16": f"utf-16-{order}", "utf-32": f"utf-32-{order}"}
    with suppress(UnicodeDecodeError):
        text = data.decode(encoding := exact.get(found, found))
        if "\0" not in text and not text.startswith("%PDF-"):
            return Attachment(name=name, text=text, encoding=encoding)
    return None
