"""An answer in the model's words, with what became of each block of code in it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentcoder.agents.result import Result, Sample
from agentcoder.bot.core.card import Block, Code, Text
from agentcoder.bot.core.text import listed
from agentcoder.bot.delivery.markdown import blocks_of, markdown_of
from agentcoder.bot.delivery.showing import Page, output_blocks, showing_blocks, transcribed_blocks
from agentcoder.bot.delivery.tables import PHONE
from agentcoder.bot.delivery.wording import dotted


class AnswerBlocks(NamedTuple):
    blocks: list[Block]
    markdown: str  # all of it, for a file


def answer_of(result: Result, page: Page) -> AnswerBlocks:
    message = result.message or ""
    before = _printed(result, page)
    after = [*showing_blocks(result.showing, page), *_caveats(result), *transcribed_blocks(result)]
    body = _with_outcomes(message, result, page)
    outputs = [
        block for sample in result.samples if sample.output for block in _outcome(sample, result, page)
    ]
    parts = [*_as_markdown(before), message.strip(), *_as_markdown([*outputs, *after])]
    return AnswerBlocks([*before, *body, *after], "\n\n".join(parts) + "\n")


def advice_of(result: Result, page: Page) -> tuple[list[Block], list[Block]]:
    """The delivered code with an example and its output, where the advice opens with that, and the rest."""
    blocks = _with_outcomes(result.advice or "", result, page)
    whole = result.samples[0] if result.samples else None
    if not (whole and whole.status == "ran" and result.code and whole.code.startswith(result.code.strip())):
        return [], blocks
    size = 1 + len(_outcome(whole, result, page))
    return blocks[:size], blocks[size:]


def _with_outcomes(markdown: str, result: Result, page: Page) -> list[Block]:
    samples = {_key(sample.code): sample for sample in result.samples}
    body: list[Block] = []
    for block in blocks_of(markdown, page.width):
        body.append(block)
        if isinstance(block, Code) and (sample := samples.get(_key(block.code))):
            body += _outcome(sample, result, page)
    return body


def answer_headline(result: Result) -> str:
    if result.output is not None:
        return "Answer · I ran your code"
    ran, total = len(_ran(result)), len(result.samples)
    if not ran:
        blocks = blocks_of(result.message or "", PHONE)
        has_code = total or any(isinstance(block, Code) and block.language != "text" for block in blocks)
        return "Answer · code not run" if has_code else "Answer"
    which = (
        f"{ran} of {total} examples"
        if ran < total
        else f"the {total} examples"
        if total > 1
        else "the example"
    )
    failed = sum(sample.status == "failed" for sample in result.samples)
    errors = "it gave an error" if ran == 1 else f"{failed} gave an error"
    return dotted("Answer", f"I ran {which}", errors if failed else None)


def not_run_note(result: Result) -> Iterator[Block]:
    """Why code was not run, what would let it run, and what was checked all the same."""
    why = result.obstacle or (result.message if result.was_not_run and result.code is not None else None)
    if note := " ".join(filter(None, (why, _syntax(result.samples) if result.was_not_run else None))):
        yield Text(text=note, quiet=True)


def _caveats(result: Result) -> Iterator[Block]:
    yield from (Text(text=said, quiet=True) for said in result.assumptions)
    if result.not_run and not result.was_not_run:
        yield Text(text=f"Never ran: {listed(result.not_run)}.", quiet=True)


def _syntax(samples: Sequence[Sample]) -> str:
    statuses = {sample.status for sample in samples}
    if "failed" in statuses:
        return "The code has a syntax error."
    if "parsed" not in statuses:
        return ""
    return (
        "The code's syntax was checked." if len(statuses) == 1 else "Some of the code had its syntax checked."
    )


def _ran(result: Result) -> list[Sample]:
    return [sample for sample in result.samples if sample.status in ("ran", "failed")]


def _printed(result: Result, page: Page) -> list[Block]:
    if result.output is None:
        return []
    drew = result.showing and result.showing.pictures
    return output_blocks("Output", result.output, page) or [Text(text="It printed nothing.")] * (not drew)


def _outcome(sample: Sample, result: Result, page: Page) -> list[Block]:
    match sample.status:
        case "ran":
            return output_blocks("I ran it, and it printed", sample.output, page) or _note("I ran it.")
        case "failed":
            label = "It has an error" if result.was_not_run else "I ran it, and it failed"
            return output_blocks(label, sample.output, page) or _note(f"{label}.")
        case _ if result.was_not_run or not (_ran(result) or result.output is not None or result.code):
            return []  # the headline says it for all of them
        case "parsed":
            return _note("Only the syntax of this was checked.")
        case _:
            return _note("This was not run.")


def _note(text: str) -> list[Block]:
    return [Text(text=text, quiet=True)]


def _key(code: str) -> str:
    """Two readers of one fence may differ on its margin."""
    return "".join(code.split())


def _as_markdown(blocks: Sequence[Block]) -> list[str]:
    return [markdown_of(b) if isinstance(b, Code) else b.text for b in blocks if isinstance(b, Code | Text)]
