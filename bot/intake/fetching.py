"""The only place that opens a link: over HTTPS, to listed hosts, as nobody, and within limits."""

import asyncio
import ssl
from collections.abc import Collection

import aiohttp
from yarl import URL

from agentcoder.bot.core.incoming import MAX_UPLOAD_BYTES

SECONDS = 10  # for one link, with its redirects
MAX_REDIRECTS = 3
_REDIRECTS = (301, 302, 303, 307, 308)


class Unread(Exception):
    """Why a link was not read, as a clause."""


class TooLarge(Unread):
    pass


def check(url: URL, hosts: Collection[str]) -> None:
    """Raises unless the bot may connect to it."""
    if url.user is not None or url.password is not None:
        raise Unread("it holds a user name or a password")
    if url.scheme != "https":
        raise Unread("it leads away from HTTPS")
    port = "" if url.port == 443 else f":{url.port}"
    host = f"{url.host_subcomponent}{port}"
    if host not in hosts and f"{host}:443" not in hosts:
        raise Unread(f"{host} is not among the sites that I may open")


async def fetch(url: URL, hosts: Collection[str]) -> bytes:
    try:
        async with asyncio.timeout(SECONDS), _session() as session:
            for _ in range(MAX_REDIRECTS + 1):
                check(url, hosts)
                async with session.get(url, allow_redirects=False) as response:
                    if response.status not in _REDIRECTS:
                        return await _body(response)
                    url = url.join(URL(response.headers.get("Location", "")))
    except TimeoutError:
        raise Unread(f"it took over {SECONDS} seconds") from None
    except aiohttp.ClientSSLError:
        raise Unread("its certificate is not trusted") from None
    except (aiohttp.ClientError, ValueError):
        raise Unread("the site could not be reached") from None
    raise Unread("it redirects too often")


def _session() -> aiohttp.ClientSession:
    """No cookies, no `.netrc`, and nothing compressed, which could swell past the limit."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=ssl.create_default_context()),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": "agentcoder", "Accept-Encoding": "identity"},
        auto_decompress=False,
    )


async def _body(response: aiohttp.ClientResponse) -> bytes:
    if response.status in (401, 404, 410):
        raise Unread("it is private, or is gone")
    if response.status != 200:
        raise Unread(f"the site answered with status {response.status}")
    if response.content_type == "text/html":
        raise Unread("it is a web page, not a file")
    if (response.content_length or 0) > MAX_UPLOAD_BYTES:
        raise TooLarge
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > MAX_UPLOAD_BYTES:
            raise TooLarge
    return bytes(data)
