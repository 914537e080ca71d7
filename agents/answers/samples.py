"""The fenced code in an answer: run where it can be, and otherwise parsed."""

from dataclasses import dataclass, field, replace

from agentcoder.agents import languages
from agentcoder.agents.answers.showing import as_printed, show
from agentcoder.agents.files import DATA, NOTES, Files
from agentcoder.agents.languages import effects, fences
from agentcoder.agents.languages.language import Language
from agentcoder.agents.obstacles import Obstacle, Workshop, lacking
from agentcoder.agents.reading import Answer, tracebacks
from agentcoder.agents.result import Sample
from agentcoder.sandbox.protocol import Display, Picture

MOST_RUNS = 6
_NO_PROGRAM = (*DATA, *NOTES, "text", "plaintext", "output", "console", "diff", "gitignore", "env", "conf")
_OUT_OF_REACH = {effects.NETWORK: "the network", effects.WINDOW: "a window"}


@dataclass(frozen=True)
class Tried:
    text: str
    samples: tuple[Sample, ...] = ()
    pictures: tuple[Picture, ...] = ()
    obstacle: Obstacle | None = None

    @property
    def failed(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.status == "failed"]

    def excused(self) -> "Tried":
        """The failures only show that the sandbox is not the asker's machine."""
        samples = (
            Sample(code=one.code, status="parsed") if one in self.failed else one for one in self.samples
        )
        needs = Obstacle("It needs files or services that only you have. Attach the files, and I can run it.")
        return replace(self, samples=tuple(samples), obstacle=self.obstacle or needs)


@dataclass
class Samples:
    workshop: Workshop
    wish: Answer
    data: dict[str, str]  # the asker's files
    _runs: dict[Files, Display] = field(default_factory=dict)

    async def of(self, text: str, after: tuple[Language, str] | None = None) -> Tried:
        """`after` is code that stands above the first block."""
        tried, above = Tried(text), dict[Language | None, tuple[str, str]]()
        if after and any(languages.named(block.tag) is after[0] for block in fences.blocks(text)):
            alone = await self._run(after[1], after[0])
            above |= {after[0]: (f"{after[1]}\n", as_printed(alone.seen))} if alone else {}
        for block in (one for one in fences.blocks(text) if one.tag not in _NO_PROGRAM):
            language = languages.named(block.tag)
            parses = language and not language.parse(language.pasted(block.code + "\n")[0]).has_error
            sample = Sample(code=block.code, status="parsed" if parses else "unchecked")
            obstacle = await self._obstacle(block, language)
            if language and parses and not obstacle and len(tried.samples) < MOST_RUNS:
                # A block may go on from those above it, as the cells of a notebook do.
                for start, printed in dict.fromkeys([("", ""), above.get(language, ("", ""))]):
                    code = f"{start}{block.code}\n"
                    if shown := await self._run(code, language):
                        output = as_printed(shown.seen)
                        sample = _ran(sample, shown, output.removeprefix(printed))
                        above |= {language: (code, output)} if sample.status != "failed" else {}
                        tried = replace(tried, pictures=tried.pictures or shown.pictures)
                        break
            if sample.status == "failed" and self.wish.not_run:
                sample, obstacle = Sample(code=block.code, status="parsed"), _needs(*self.wish.not_run)
            tried = replace(tried, samples=(*tried.samples, sample), obstacle=tried.obstacle or obstacle)
            if language and language.name == "python" and block.path.removesuffix(".py").isidentifier():
                self.data |= {block.path: f"{block.code}\n"}  # a later block may import it
        return tried

    async def _obstacle(self, block: fences.Block, language: Language | None) -> Obstacle | None:
        if language is None:
            return self.workshop.other_language(block.tag)
        if obstacle := await self.workshop.toolchain(language):
            return obstacle
        named = (name for name in self.wish.packages if language.name != "python" and name in block.code)
        if missing := await self.workshop.missing(language, self._files(block.code, language), named):
            return lacking(missing, language)
        found = effects.effects(block.code, language)
        parts = [part for effect, part in _OUT_OF_REACH.items() if effect in found]
        return _needs(*parts) if parts else None

    async def _run(self, code: str, language: Language) -> Display | None:
        """None for what is no whole program, or waits for input."""
        if language.reads_input.search(code):
            return None
        files = self._files(language.pasted(code)[0], language)
        if files not in self._runs:
            executor = self.workshop.for_scripts(language, files.main)
            self._runs[files] = await show(executor, files, language.script_call)
        shown = self._runs[files]
        errors = tracebacks.error_lines(as_printed(shown.seen))
        return None if shown.seen.status == "not_run" or any(map(language.slips.search, errors)) else shown

    def _files(self, code: str, language: Language) -> Files:
        path = language.required_name(code) or language.file_name("main")
        return Files(main=path, texts=self.data | {path: code})


def _ran(sample: Sample, shown: Display, output: str) -> Sample:
    """Code that only defines things has not been seen to work."""
    if shown.seen.status != "returned" or tracebacks.error_lines(output):
        return Sample(code=sample.code, status="failed", output=output)
    return (
        Sample(code=sample.code, status="ran", output=output) if output.strip() or shown.pictures else sample
    )


def _needs(*parts: str) -> Obstacle:
    return Obstacle(f"The sandbox cannot give it {' or '.join(parts)}, so try it on your own machine.")
