"""The checks that `doctor` and `setup` run, and how their findings look."""

import asyncio
from collections.abc import Awaitable, Sequence

from sqlalchemy import make_url

from agentcoder.agents.models.factory import check_model
from agentcoder.bot.cli.terminal.packages import SETTING, wanted
from agentcoder.bot.cli.terminal.user import program
from agentcoder.bot.cli.terminal.view import View
from agentcoder.bot.core.card import Step, Tone
from agentcoder.bot.core.errors import explain
from agentcoder.bot.core.finding import Finding
from agentcoder.bot.core.masking import mask
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.core.text import count
from agentcoder.bot.platforms import PLATFORMS
from agentcoder.bot.store import recent
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.soundness import Examiner
from agentcoder.sandbox.factory import try_sandbox

_PATIENCE = 90  # seconds; a local endpoint may first have to load its model
_BUILD_PATIENCE = 900
_TONES: dict[str, Tone] = {"ok": "good", "warning": "unsure", "failed": "bad"}


async def check_all(settings: Settings) -> list[Finding]:
    settings.policy()  # raises for a strategy that does not exist
    serving = any(platform.has_tokens(settings) for platform in PLATFORMS.values())
    groups = await asyncio.gather(
        attempt("Model", model(settings)),
        attempt("Sandbox", _sandbox(settings, serving=serving), _BUILD_PATIENCE),
        attempt("Database", _database(settings)),
        *(attempt(name.title(), _platform(name, settings)) for name in PLATFORMS),
        repositories(settings),
    )
    return [finding for group in groups for finding in group]


async def repositories(settings: Settings) -> list[Finding]:
    from agentcoder.bot.jobs.wiring import repositories_of

    async def read(name: str) -> list[Finding]:
        project = await repositories_of(settings).project(name)
        detail = f"{count(len(project.texts), 'file')} at commit {project.commit:.12}."
        return [Finding(part=f"Repository {name}", status="ok", detail=detail)]

    names = [remote.name for remote in settings.repositories]
    groups = await asyncio.gather(*(attempt(f"Repository {name}", read(name)) for name in names))
    if names and settings.discord_token and not settings.allow_workspaces:
        detail = "No Discord channel can be bound, since anybody who invites the bot moderates their server."
        fix = "List your servers, and any Slack workspace, in AGENTCODER_ALLOW_WORKSPACES."
        groups.append([Finding(part="Repositories", status="warning", detail=detail, fix=fix)])
    return [finding for group in groups for finding in group]


def show(findings: Sequence[Finding], settings: Settings) -> bool:
    """Print the findings, and tell whether none failed."""
    view, width = View(), min(20, max(len(finding.part) for finding in findings))
    for finding in findings:
        text = mask(
            f"{finding.detail}\nFix: {finding.fix}" if finding.fix else finding.detail, settings.secrets
        )
        view.console.print(
            view.step(Step(tone=_TONES[finding.status], label=finding.part.ljust(width), text=text))
        )
    return all(finding.status != "failed" for finding in findings)


async def attempt(part: str, check: Awaitable[list[Finding]], patience: int = _PATIENCE) -> list[Finding]:
    """Whatever goes wrong in one part, the others are still reported."""
    try:
        async with asyncio.timeout(patience):
            return await check
    except TimeoutError:
        detail = f"No answer came in {patience} s: check that it runs and can be reached."
    except Exception as error:
        detail = explain(error)
    return [Finding(part=part, status="failed", detail=detail)]


async def model(settings: Settings) -> list[Finding]:
    detail = await check_model(settings.models)
    if not settings.models.embedded:
        return [Finding(part="Model", status="ok", detail=detail)]
    fix = "For a faster and stronger one, set OPENAI_API_KEY or OPENAI_BASE_URL."
    return [Finding(part="Model", status="warning", detail=f"{detail} It is slow and weak.", fix=fix)]


async def _sandbox(settings: Settings, *, serving: bool) -> list[Finding]:
    """A bot that serves others does not fall back to bubblewrap by itself."""
    config = settings.sandbox_config.model_copy(update={"fallback": not serving})
    return [Finding(part="Sandbox", status="ok", detail=f"Code runs in {await try_sandbox(config)}.")]


async def _database(settings: Settings) -> list[Finding]:
    url = make_url(settings.database)
    async with open_store(url) as store:
        where = (
            f"PostgreSQL, {url.database} on {url.host or 'this machine'}"
            if store.shared
            else f"SQLite, {url.database}"
        )
        await Examiner(store).examine()
        missing = await store.read(recent.missing_packages, SETTING)
    return [Finding(part="Database", status="ok", detail=where), *wanted(missing, settings.sandbox_packages)]


async def _platform(name: str, settings: Settings) -> list[Finding]:
    if PLATFORMS[name].has_tokens(settings):
        return await PLATFORMS[name].check(settings)
    fix = f"To use it, run: {program()} setup {name}"
    return [Finding(part=name.title(), status="warning", detail="Not set up.", fix=fix)]
