import asyncio
import re

import pytest
from sqlmodel import select

from agentcoder.bot.store.tasks import TaskRow
from tests.scripted import RIGHT, TESTS, WRONG, ScriptedModel, reading, rulings


def only_on(platform):
    return pytest.mark.parametrize("chat", [platform], indirect=True)


# Where a scenario is about who may start what, a question will do, and runs no code.
QUESTION, ANSWER = "what is a list in Python?", "A list keeps its items in order"
THANKS = "Thanks, works great!"
CHATTER = "Anyone watching the game tonight"
BUGGY = WRONG.replace("python\n", "\n")
BUGGY_BODY = "len(items) or 1"


def last_message(prompt):
    return prompt.rpartition("<message>")[2].partition("</message>")[0].strip()


def _read(prompt):
    """A signature in the last message asks for new code, and `BUGGY` anywhere asks for a fix."""
    message = last_message(prompt)
    if message in (THANKS, CHATTER):
        return reading("answer", for_bot=False)
    if signature := re.search(r"Write `(def .*?)`", message):
        return reading("write", interface=f"{signature[1]}: ...")
    if BUGGY_BODY in prompt:
        return reading("fix")
    return reading("answer", answer=ANSWER)


class Model(ScriptedModel):
    """Answers `QUESTION` and `REQUEST`. While `going` is clear, each call waits."""

    def __init__(self, *, held=False, **script):
        review = rulings({"batches([], 3)": {"result": "[]", "grounds": "batches"}})
        super().__init__(
            **{"read": [_read], "write": [RIGHT], "design": [TESTS], "review": [review]} | script
        )
        self.going, self.called, self.cut_off = asyncio.Event(), asyncio.Event(), asyncio.Event()
        if not held:
            self.going.set()

    async def complete(self, prompt):
        self.called.set()
        try:
            await self.going.wait()
        except asyncio.CancelledError:
            self.cut_off.set()
            raise
        return await super().complete(prompt)


async def tasks_of(bot):
    return await bot.store.read(
        lambda session: list(session.exec(select(TaskRow).order_by(TaskRow.created_at)))
    )


async def requests_to(bot):
    return [task.request.text for task in await tasks_of(bot)]
