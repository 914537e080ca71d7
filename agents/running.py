"""The goal `run`: the user's code is run as it is, and the answer is written from what really happened."""

from agentcoder.agents import feedback, prompts
from agentcoder.agents.files import sampled
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.models.protocol import CallKey
from agentcoder.agents.result import Result, Verdict
from agentcoder.agents.roles.asking import Asker
from agentcoder.agents.roles.executor import Bench, Executor
from agentcoder.agents.spec import Spec
from agentcoder.sandbox.protocol import Observation

SECONDS = 5.0


async def run_for_them(spec: Spec, asker: Asker, bench: Bench) -> Result:
    language = LANGUAGES[spec.brief.language]
    executor = Executor(bench, language, spec.brief.interface)
    [seen] = (await executor.observe_again(spec.given, [language.script_call], SECONDS)).values()
    output = _output(seen)
    values = {"said": spec.said, "files": sampled(spec.given.texts), "output": output}
    prompt = prompts.prompt(CallKey(role="reader", purpose="answer"), values)
    answer = await asker.ask(prompt, lambda reply: reply.text.strip(), attempts=1)
    return Result(
        verdict=Verdict.ANSWER, goal=spec.goal, language=language.name, message=answer or None, output=output
    )


def _output(seen: Observation) -> str:
    """What a terminal would have shown. The call gives it, or prints it."""
    if seen.limit:
        return f"{seen.printed}\n[It {feedback.result_of(seen)}.]".strip()
    if seen.status != "returned":
        return seen.printed + ": ".join(filter(None, (seen.raised, seen.shown)))
    if isinstance(seen.value, str):
        return seen.value
    return seen.printed if seen.value is None else seen.shown
