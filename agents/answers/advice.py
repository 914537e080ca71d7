"""What the programmer adds to its code, with the examples in it really run."""

from agentcoder.agents.answers.samples import Samples, Tried
from agentcoder.agents.languages import LANGUAGES, fences, named
from agentcoder.agents.languages.language import Language
from agentcoder.agents.obstacles import Workshop
from agentcoder.agents.reading import Answer
from agentcoder.agents.result import Result, Showing


async def with_advice_tried(result: Result, workshop: Workshop) -> Result:
    """An example may go on from the delivered code. Advice whose example fails is not given."""
    if not (result.advice and result.work):
        return result
    files, brief = result.work.files, result.work.spec.brief
    language = LANGUAGES[brief.language]
    samples = Samples(
        workshop, Answer(), {path: text for path, text in files.texts.items() if path != files.main}
    )
    is_library = result.diff is None and brief.interface.shape != "script"
    joined = await _joined(samples, result.advice, files.code, language) if is_library else None
    tried = joined or await samples.of(result.advice, after=(language, files.code))
    if tried.failed:
        return result.model_copy(update={"advice": None})
    drawn = Showing(pictures=tried.pictures) if tried.pictures else None
    update = {"advice": tried.text, "samples": tried.samples, "showing": result.showing or drawn}
    return result.model_copy(update=update)


async def _joined(samples: Samples, advice: str, code: str, language: Language) -> Tried | None:
    """The code and the example that opens the advice, as one program to paste, if they run as one."""
    first = next(iter(fences.blocks(advice)), None)
    if first is None or advice[: first.start].strip() or named(first.tag) is not language:
        return None
    program = fences.fenced(f"{code.rstrip()}\n\n\n{first.code}", first.tag)
    tried = await samples.of(f"{program}\n{advice[first.end :]}")
    return tried if tried.samples[0].status == "ran" else None
