"""Drives a server: the job's program, which runs one case for each line "SEAL CASE" in RUNNER_IN.

To RUNNER_OUT it writes facts, each a line "SEAL KEY JSON". It begins with "ended", under the seal "ready".
A case has "finished" if it ran to its end, and last "ended", with a status as `wait` gives it. A call also
has "value", and "before" and "after" for each argument. "cpu" is in seconds.
"""

import json
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from agentcoder.sandbox.runners.compiled.compiler import Compiler, Ending
from agentcoder.sandbox.runners.forms import deep_recursion
from agentcoder.sandbox.runners.harness import connect, fail_to_load, limit_in
from agentcoder.sandbox.runners.job import Job, Json, Reporter, clip

READ = 200_000  # bytes of what a case printed, in which to look for why it failed


class Server:
    """Is what `relay` needs of a harness. A case is its selector, or the errors that kept it out."""

    def __init__(
        self, compiler: Compiler, job: Job, cases: Sequence[tuple[str, str | None]], reporter: Reporter
    ) -> None:
        self._compiler = compiler
        self._job = job
        self._cases = iter(cases)
        self._reporter = reporter
        self.spent = False
        self._process, self._requests, self._replies = connect(compiler.command(job, reporter.limits))
        ending = self._ending("ready")
        if self.spent:
            failure = compiler.failure(job, ending) or {"message": _exit(ending.status)}
            said = (f"While loading: {failure['message']}", failure.get("detail", ""), ending.printed)
            fail_to_load(reporter, "\n".join(filter(None, said)))

    def next_result(self) -> tuple[Json, str]:
        selector, errors = next(self._cases)
        if errors:
            headline = errors.partition("\n")[0]
            if self._job.kind == "call":
                return {"status": "not_run", "shown": headline.partition(": ")[2] or headline}, ""
            return {"status": "failed", "message": headline, "detail": errors, "loaded": False}, ""
        seal = os.urandom(8).hex()
        with suppress(BrokenPipeError):
            self._requests.write(f"{seal} {' '.join(selector.split())[:1000]}\n".encode(errors="replace"))
            self._requests.flush()
        ending = self._ending(seal)
        failure = self._compiler.failure(self._job, ending)
        result = self._observation(ending, failure) if self._job.kind == "call" else _outcome(ending, failure)
        return result | {"cpu_seconds": ending.facts.get("cpu", [0])[0]}, clip(ending.printed, 2000)

    def reach(self) -> Json:
        return self._compiler.reach(self._job)

    def close(self) -> int:
        self.spent = True
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        return self._process.wait()

    def _ending(self, seal: str) -> Ending:
        facts: dict[str, list[Any]] = {}
        while "ended" not in facts and (line := self._replies.readline()):
            with suppress(ValueError, RecursionError), deep_recursion():
                its_seal, key, text = line.decode(errors="surrogateescape").split(" ", 2)
                if its_seal == seal:
                    fact = json.loads(text)
                    facts.setdefault(key, []).append(fact)
        status = os.waitstatus_to_exitcode(facts["ended"][0]) if "ended" in facts else self.close()
        if status == -signal.SIGKILL:  # only the supervisor can tell whether memory ran out
            os.kill(os.getpid(), signal.SIGKILL)
        return Ending(facts, status, self._reporter.printed(READ))

    def _observation(self, ending: Ending, failure: Json | None) -> Json:
        facts = ending.facts
        if failure and failure.get("limit"):
            return {"status": "limit", "limit": failure["limit"], "shown": failure["message"]}
        if failure:
            return {
                "status": "raised",
                "raised": failure.get("raised", "assertion"),
                "shown": failure["message"],
            }
        if "finished" not in facts or "value" not in facts:
            raised = "exit" if ending.status >= 0 else "signal"
            return {"status": "raised", "raised": raised, "shown": _exit(ending.status)}
        with deep_recursion():
            value = self._compiler.form(self._job, facts["value"][0])
            before, after = (
                [self._compiler.form(self._job, fact) for fact in facts.get(key, ())]
                for key in ("before", "after")
            )
            shown = facts["shown"][0] if "shown" in facts else _shown(value)
            return {"status": "returned", "value": value, "shown": shown} | (
                {"arguments": after} if after != before else {}
            )


def _outcome(ending: Ending, failure: Json | None) -> Json:
    if failure:
        return {"status": "limit" if failure.get("limit") else "failed"} | failure
    if "finished" in ending.facts and ending.status == 0:
        return {"status": "passed"}
    message = f"{_exit(ending.status)[:-1]} before the test had finished."
    return {"status": "limit", "limit": limit_in(ending.printed) or "crash", "message": message}


def _exit(status: int) -> str:
    if status < 0:
        return f"The program was killed ({signal.strsignal(-status)})."
    return f"The program exited with status {status}."


def _shown(form: Any) -> str:
    """As a list of initial values."""
    match form:
        case list(items) | {"set": list(items)} | {"map": list(items)}:
            return f"{{{', '.join(map(_shown, items[:500]))}}}"
        case {"opaque": name}:
            return f"<{name}>"
        case {"float": text} | {"object": str(text)}:
            return str(text)
    return json.dumps(form, ensure_ascii=False)
