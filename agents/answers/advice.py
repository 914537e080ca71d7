"""What the programmer adds to its code, with the examples in it really run."""

from agentcoder.agents.answers.samples import Samples
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.obstacles import Workshop
from agentcoder.agents.reading import Answer
from agentcoder.agents.result import Result, Showing


async def with_advice_tried(result: Result, workshop: Workshop) -> Result:
    """An example may go on from the delivered code. Advice whose example fails is not given."""
    if not (result.advice and result.work):
        return result
    files, language = result.work.files, LANGUAGES[result.work.spec.brief.language]
    beside = {path: text for path, text in files.texts.items() if path != files.main}
    tried = await Samples(workshop, Answer(), beside).of(result.advice, after=(language, files.code))
    if tried.failed:
        return result.model_copy(update={"advice": None})
    drawn = Showing(pictures=tried.pictures) if tried.pictures else None
    return result.model_copy(update={"samples": tried.samples, "showing": result.showing or drawn})
