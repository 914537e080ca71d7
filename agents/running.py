"""The goal `run`: the user's code is run as it is, and the answer is written from what really happened."""

from agentcoder.agents import feedback, prompts
from agentcoder.agents.files import sampled
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.models.protocol import CallKey
from agentcoder.agents.result import Result, Verdict
from agentcoder.agents.roles.asking import Asker
from agentcoder.agents.roles.executor import Bench, Executor
from agentcoder.agents.spec import Spec

SECONDS = 5.0


async def run_for_them(spec: Spec, asker: Asker, bench: Bench) -> Result:
    language = LANGUAGES[spec.brief.language]
    call = language.script_call
    seen = (await Executor(bench, language, spec.brief.interface).observe_again(spec.given, [call], SECONDS))[
        call
    ]
    output = seen.value if isinstance(seen.value, str) else seen.printed or seen.shown
    if seen.limit:
        output = f"{seen.printed}\n[It {feedback.result_of(seen)}.]".strip()
    key = CallKey(role="reader", purpose="answer")
    prompt = prompts.prompt(key, {"said": spec.said, "files": sampled(spec.given.texts), "output": output})
    answer = await asker.ask(prompt, lambda reply: reply.text.strip(), attempts=1)
    return Result(
        verdict=Verdict.ANSWER, goal=spec.goal, language=language.name, message=answer or None, output=output
    )
