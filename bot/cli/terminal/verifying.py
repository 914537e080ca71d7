"""`verify --since` in the terminal: progress, one summary and one exit code."""

import json
from functools import partial

from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.cli.exits import Exit, exit_for
from agentcoder.bot.cli.terminal.status import StatusLine
from agentcoder.bot.cli.terminal.user import program
from agentcoder.bot.cli.terminal.view import View
from agentcoder.bot.core.errors import explain
from agentcoder.bot.core.masking import mask
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.core.text import count
from agentcoder.bot.jobs.wiring import open_local
from agentcoder.bot.local.attending import attend
from agentcoder.bot.verifying.changes import Changes
from agentcoder.bot.verifying.checking import check_all, summarised
from agentcoder.bot.verifying.summary import Checked, summary_card


async def verify_changes(settings: Settings, changes: Changes, *, strict: bool, as_json: bool) -> Exit:
    status = StatusLine()
    summary = summarised(changes, await _check(settings, changes, status), strict=strict)
    if as_json:
        print(json.dumps(summary.model_dump(mode="json")), flush=True)
    else:
        View().show(summary_card(summary, settings.prices))
        for one in summary.checked:
            if one.id and one.verdict not in (Verdict.VERIFIED, Verdict.ERROR):
                status.notify(f"{program()} ask --continue {one.id}  # see how {one.name} was checked")
    return Exit.ERROR if summary.has_error else Exit.OK if summary.passed else Exit.NOT_VERIFIED


async def _check(settings: Settings, changes: Changes, status: StatusLine) -> list[Checked]:
    """With nothing to check, no model or sandbox is needed."""
    if not changes.targets:
        return []
    try:
        async with open_local(settings, notify=status.notify, progress=status.prepare) as jobs:
            status.notify(f"Checking {count(len(changes.targets), 'function')}.")
            return await check_all(changes, partial(attend, jobs, settings), status.notify)
    except Exception as error:
        sentence, code = explain(error), exit_for(error)
        if code is not Exit.ERROR:
            raise
        result = Result(verdict=Verdict.ERROR, message=mask(sentence, settings.secrets))
        return [Checked.of(target, result) for target in changes.targets]
    finally:
        status.close()
