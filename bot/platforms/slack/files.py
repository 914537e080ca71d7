"""Files to and from Slack."""

from collections.abc import Mapping
from pathlib import PurePosixPath

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from agentcoder.bot.core.card import Card, Code, Text
from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.core.incoming import Upload, UploadProblem, upload_limit
from agentcoder.bot.core.place import Place
from agentcoder.bot.delivery.archive import archived, encoded
from agentcoder.bot.platforms.slack.api import Refused, call
from agentcoder.bot.platforms.slack.blocks import MESSAGE, pieces
from agentcoder.bot.platforms.slack.text import Json

DOWNLOAD_TIMEOUT = aiohttp.ClientTimeout(total=10)
_SLACK_HOSTS = (".slack.com", ".slack-gov.com")
_BINARY_TYPES = ("image/", "video/", "audio/", "application/pdf", "application/zip", "application/vnd.")
_LANGUAGES = {".py": "python", ".js": "javascript", ".mjs": "javascript", ".ts": "typescript", ".go": "go"}


async def download(web: AsyncWebClient, file: Json) -> Upload:
    try:
        if file.get("file_access") == "check_file_info":  # shared channels send only the id
            file = (await call(web.files_info(file=file["id"])))["file"]
        outcome = await _fetch(web, file)
    except (ChatError, aiohttp.ClientError, TimeoutError):
        outcome = UploadProblem.UNREACHABLE
    name = file.get("name") or file.get("title") or "the file"
    return (
        Upload(name=name, data=outcome) if isinstance(outcome, bytes) else Upload(name=name, problem=outcome)
    )


def pack(files: Mapping[str, str]) -> dict[str, bytes]:
    """Slack keeps no folders, and refuses an empty file."""
    if any("/" in name for name in files):
        return archived(files)
    return {name: encoded(text) for name, text in files.items() if text}


async def share(web: AsyncWebClient, place: Place, files: Mapping[str, bytes]) -> bool:
    """Post the files as one message. False where the workspace does not allow it."""
    uploads = [{"filename": name, "file": data} for name, data in files.items()]
    try:
        await call(web.files_upload_v2(file_uploads=uploads, channel=place.channel, thread_ts=place.thread))
    except Refused:
        return False
    return True


def inline(name: str, text: str) -> list[Card]:
    """The whole of a file, as messages."""
    if not text.strip():
        return [Card(headline=name, blocks=(Text(text="This file is empty.", quiet=True),))]
    language = _LANGUAGES.get(PurePosixPath(name).suffix, "")
    parts = list(pieces(text, MESSAGE.size))
    return [
        Card(
            headline=name if len(parts) == 1 else f"{name} ({n} of {len(parts)})",
            # Unvalidated, so that its line ends stay: this stands in for the file, and is no preview.
            blocks=(Code.model_construct(code=part, language=language),),
        )
        for n, part in enumerate(parts, 1)
    ]


async def _fetch(web: AsyncWebClient, file: Json) -> bytes | UploadProblem:
    kind = file.get("mimetype") or ""
    limit, too_large = upload_limit(file.get("name") or "", kind)
    if file.get("size", 0) > limit:
        binary = too_large is UploadProblem.TOO_LARGE and kind.startswith(_BINARY_TYPES)
        return UploadProblem.BINARY if binary else too_large
    url = URL(file.get("url_private_download") or file.get("url_private") or "")
    if not _is_slack(url, URL(web.base_url)):
        return UploadProblem.UNREACHABLE
    headers = {"Authorization": f"Bearer {web.token}"}
    async with aiohttp.request(
        "GET", url, headers=headers, proxy=web.proxy, timeout=DOWNLOAD_TIMEOUT
    ) as response:
        response.raise_for_status()
        data = bytearray()
        async for chunk in response.content.iter_any():
            data += chunk
            if len(data) > limit:
                return too_large
    is_sign_in_page = response.content_type == "text/html" and len(data) != file.get("size")
    return UploadProblem.UNREACHABLE if is_sign_in_page else bytes(data)


def _is_slack(url: URL, api: URL) -> bool:
    """A file can be a link to another service, which must never see the bot's token."""
    if url.scheme == "https" and (url.host or "").endswith(_SLACK_HOSTS):
        return True
    return url.absolute and url.origin() == api.origin()
