"""A site with pastes and files, over TLS on loopback, which counts every connection that is made to it."""

import asyncio
import ssl
import subprocess

from aiohttp import web


def certificate(folder):
    """A file with a key and a certificate for 127.0.0.1. `SSL_CERT_FILE` makes a client trust it."""
    path = folder / "loopback.pem"
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=local"
    )
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    path.write_bytes(
        subprocess.run([*request.split(), *names, "-keyout", "-"], capture_output=True, check=True).stdout
    )
    return path


class Site:
    """`pages` maps a path to its text or bytes, or to an `async` handler."""

    def __init__(self, certificate):
        self.pages, self.requests, self.connections = {}, [], 0
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._tls.load_cert_chain(certificate)

    async def __aenter__(self):
        self._http = web.Server(self._serve, handler_cancellation=True, access_log=None)
        self._server = await asyncio.get_running_loop().create_server(
            self._connected, "127.0.0.1", 0, ssl=self._tls
        )
        self.host = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.url = f"https://{self.host}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        await self._http.shutdown(0.1)

    def _connected(self):
        self.connections += 1
        return self._http()

    async def _serve(self, request):
        self.requests.append(request)
        page = self.pages.get(request.path)
        if callable(page):
            return await page(request)
        if page is None:
            return web.Response(status=404)
        return web.Response(body=page.encode() if isinstance(page, str) else page, content_type="text/plain")


def redirect(location):
    async def respond(request):
        return web.Response(status=302, headers={"Location": location, "Set-Cookie": "visitor=1"})

    return respond
