"""The runner for any compiled language: it builds one program for a job, then asks it for each case."""

import io
import json
import zipfile
from collections.abc import Callable, Sequence

from agentcoder.sandbox.runners.compiled.build import Build, BuildError, numbered
from agentcoder.sandbox.runners.compiled.compiler import OUT, PROGRAM, Compiler
from agentcoder.sandbox.runners.compiled.server import Server
from agentcoder.sandbox.runners.harness import fail_to_load, relay
from agentcoder.sandbox.runners.job import Job, Reporter

LEFT_OUT = "left-out.json"


class CompiledRunner:
    """A `Runner` and a `Builder`."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self.warm_up = compiler.warm_up
        self.reserves_memory = compiler.reserves_memory

    def build(self, job: Job, reporter: Reporter) -> bytes:
        if job.traced and not self._compiler.measures_reach:
            fail_to_load(reporter, "Coverage is not measured in this language.")
        OUT.mkdir(parents=True)
        build = Build(self._compiler, job, reporter.limits)
        try:
            build.run()
        except BuildError as error:
            fail_to_load(reporter, error, error.package)
        product = io.BytesIO()
        with zipfile.ZipFile(product, "w") as archive:
            archive.writestr(LEFT_OUT, json.dumps(build.left_out))
            for path in OUT.rglob("*"):
                archive.write(path, path.relative_to(OUT))
        return product.getvalue()

    def prepare(self, job: Job) -> Callable[[Job, Reporter], None]:
        numbers = numbered(job)  # of the whole job, since a later worker is given only the rest

        def work(job: Job, reporter: Reporter) -> None:
            with zipfile.ZipFile(io.BytesIO(job.built)) as archive:
                archive.extractall(OUT)
            if PROGRAM.is_file():
                PROGRAM.chmod(0o500)
            left_out = json.loads((OUT / LEFT_OUT).read_text())

            def case(text: str) -> tuple[str, str | None]:
                if job.kind == "call":
                    return str(numbers[text]), left_out.get(str(numbers[text]))
                return self._compiler.selector(job, text), left_out.get(text.rpartition("::")[2])

            def start(cases: Sequence[str]) -> Server:
                return Server(self._compiler, job, list(map(case, cases)), reporter)

            relay(job, reporter, start)

        return work
