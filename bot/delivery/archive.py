"""Files as one upload, for those that a platform would rename, flatten or refuse."""

import io
import re
import zipfile
from collections.abc import Mapping

from agentcoder.bot.core.paths import stays_inside

ARCHIVE = "files.zip"


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def archived(files: Mapping[str, str]) -> dict[str, bytes]:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name if stays_inside(name) else re.sub(r"\W", "_", name), encoded(text))
    return {ARCHIVE: buffer.getvalue()}
