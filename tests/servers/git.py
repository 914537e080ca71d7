"""Git remotes: a folder, and that folder behind git's own HTTP backend, which demands a token."""

import asyncio
import os
import subprocess

from aiohttp import BasicAuth, web

TOKEN = "read-only/Token+4tests"
_ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


class Repository:
    def __init__(self, folder, files, *options):
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main", *options)
        self.first = self.commit(files) if files else None

    def git(self, *arguments, given=None):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        ran = subprocess.run(
            command, cwd=self.folder, env=_ENVIRONMENT, input=given, capture_output=True, check=True
        )
        return ran.stdout.decode().strip()

    def commit(self, files, *options):
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(text.encode() if isinstance(text, str) else text)
        self.git("add", "--all", "--force")
        self.git("commit", "--message=Change", *options)
        return self.git("rev-parse", "HEAD")


class GitServer:
    """Serves the repositories in `root`. `instead` is a handler that takes over after the sign-in."""

    def __init__(self, root, token=TOKEN):
        self.root, self.token = root, token
        self.instead, self.passwords, self.packs = None, [], 0

    async def __aenter__(self):
        self._http = web.Server(self._serve, handler_cancellation=True, access_log=None)
        self._server = await asyncio.get_running_loop().create_server(self._http, "127.0.0.1", 0)
        self.host = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        await self._http.shutdown(0.1)

    def url(self, name, token=TOKEN):
        user = f"reader:{token.replace('/', '%2F')}@" if token else ""
        return f"http://{user}{self.host}/{name}"

    async def _serve(self, request):
        sent = request.headers.get("Authorization")
        self.passwords += [BasicAuth.decode(sent).password] if sent else []
        if not sent or self.passwords[-1] != self.token:
            said = f"{self.passwords[-1:]} is wrong"
            return web.Response(status=401, text=said, headers={"WWW-Authenticate": 'Basic realm="git"'})
        if self.instead:
            return await self.instead(request)
        body = await request.read()
        self.packs += b"command=fetch" in body and b"done" in body
        variables = {
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "CONTENT_TYPE": request.content_type,
        }
        ran = await asyncio.to_thread(
            subprocess.run,
            ["git", "http-backend"],
            env=_ENVIRONMENT | variables,
            input=body,
            capture_output=True,
        )
        head, _, content = ran.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return web.Response(status=int(headers.pop("Status", "200")[:3]), headers=headers, body=content)
