"""Builds and starts compose.yaml, and has the bot in it answer a mention from the local Slack server.

    python -m benchmarks.container [--workers N]

With workers, it uses the PostgreSQL profile. BASE and POSTGRES_IMAGE choose the images.
"""

import argparse
import asyncio
import ipaddress
import shutil
import subprocess
import tempfile
from pathlib import Path

import docker
from aiohttp import web

from benchmarks.rig import SteadyModel
from tests.bot.processes import until
from tests.scripted import REQUEST
from tests.servers.model import ModelServer
from tests.servers.slack import SlackServer

ROOT = Path(__file__).parents[1]
PROJECT = "agentcoder-check"
# Or `serve` would run every task itself, and a broken worker would go unnoticed.
ONLY_WORKERS = "services: {bot: {environment: {AGENTCODER_WORKER_SLOTS: '0'}}}"


async def check(folder, workers):
    client = docker.from_env()
    bridge = client.networks.get("bridge").attrs["IPAM"]["Config"][0]
    # Until its first restart, Docker names only the subnet, whose first address is the host's.
    host = bridge.get("Gateway") or str(ipaddress.ip_network(bridge["Subnet"])[1])
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    program += ["--project-name", PROJECT, *(["--profile", "postgres"] if workers else [])]

    async def compose(*arguments):
        await asyncio.to_thread(subprocess.run, [*program, *arguments], cwd=folder, check=True)

    async def healthy():
        await asyncio.sleep(1)
        found = client.containers.list(all=True, filters={"label": f"com.docker.compose.project={PROJECT}"})
        return {container.health for container in found} == {"healthy"}

    async with SlackServer(host=host) as slack, ModelServer(SteadyModel(0)) as model:
        await web.TCPSite(model._runner, host, 0).start()
        env = slack.env | model.env | {"OPENAI_BASE_URL": f"http://{host}:{model._runner.addresses[1][1]}/v1"}
        env["DOCKER_GID"] = _socket_group()
        if workers:
            env["POSTGRES_PASSWORD"] = "only4thischeck"
            env["AGENTCODER_DATABASE_URL"] = "postgresql://agentcoder:only4thischeck@postgres/agentcoder"
            (folder / "compose.override.yaml").write_text(ONLY_WORKERS)
        (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in env.items()))
        await compose("build")
        try:
            await compose("up", "--detach", *(["--scale", f"worker={workers}"] if workers else []))
            await until(lambda: slack.sockets, 600)
            await until(healthy, 600)
            for user in range(1 + 2 * workers):
                request = await slack.mention(REQUEST, user=f"user{user}")
                card = await slack.card("Verified", under=request, files=True)
                print(card.text.partition("\n")[0], *card.files, flush=True)
        finally:
            await compose("stop")
            await compose("logs", "--no-color", "--tail", "12")
            await compose("down", "--volumes", "--rmi", "local")


def _socket_group():
    return Path("/var/run/docker.sock").stat().st_gid


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--workers", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        # A copy, so that the checkout's own .env is neither read nor replaced.
        folder = shutil.copytree(
            ROOT,
            Path(temporary, "copy"),
            ignore=shutil.ignore_patterns(".env", ".venv", ".git", ".src", "*_cache"),
        )
        asyncio.run(check(folder, options.workers))


if __name__ == "__main__":
    main()
