"""The transcriber copies out a screenshot. It is not shown the question, lest it mend the code."""

from agentcoder.agents import prompts
from agentcoder.agents.languages.fences import Block, blocks
from agentcoder.agents.models.protocol import CallKey, Reply, Unusable
from agentcoder.agents.roles.asking import Asker
from agentcoder.sandbox.protocol import Picture


async def transcribe(asker: Asker, picture: Picture, number: int) -> list[Block]:
    """Empty where the model did not see it."""
    key = CallKey(role="reader", purpose="transcribe", candidate=number)
    return await asker.ask(prompts.prompt(key, {}, picture=picture), _blocks, attempts=2) or []


def _blocks(reply: Reply) -> list[Block]:
    if reply.refused or reply.text.strip("`. \n") in ("", "NO IMAGE"):
        return []
    if reply.cut_off or not (found := blocks(reply.text.replace("\r\n", "\n"))):
        raise Unusable("Put all of it in fenced blocks, or reply NO IMAGE.")
    return found
