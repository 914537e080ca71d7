"""A JavaScript or TypeScript project with no outside dependencies, tested by `node --test`."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import resources

from agentcoder.agents.feedback import shortened
from agentcoder.agents.files import Files
from agentcoder.agents.languages.javascript import compiler
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.projects.drivers import SuiteDriver
from agentcoder.agents.projects.layout import Layout, SuiteRun, with_bundle
from agentcoder.agents.projects.tree import (
    Texts,
    folder_of,
    folders_of,
    inside,
    is_test,
    nearest_test,
    subject_of,
)
from agentcoder.agents.roles.executor import Bench
from agentcoder.agents.spec import Brief, Interface
from agentcoder.sandbox.protocol import Bundle

_DRIVER = SuiteDriver(
    "own-tests-driver.mjs", resources.files(__name__).joinpath("driver.mjs").read_text(), 60
)
_SOURCE = re.compile(r"\.[cm]?[jt]s$")
_QUOTED = re.compile(r"""['"`]([\w@./-]{1,200})['"`]""")
_ENDINGS = ("", ".js", ".mjs", ".cjs", ".ts", ".mts", ".json", "/index.js", "/index.ts")
_NO_MODULE = re.compile(r"Cannot find (?:package|module) '([@\w][^']*)'")


class NodeLayout(Layout):
    def language(self, brief: Brief, taken: Sequence[str]) -> Language:
        path, plain = self._test_path(brief.path, taken), self.plain
        imported = self._needed_by({brief.path: self.texts.get(brief.path, "")})

        def bundle(files: Files, interface: Interface, suite: Suite | None) -> Bundle:
            """The plain layout is told where the files lie as seen from the test file."""
            entry = path if suite else free_path("calls", ".mts" if path.endswith("ts") else ".mjs", imported)
            seen = {
                one: posixpath.relpath(one, folder_of(entry) or ".") for one in (files.main, *files.texts)
            }
            moved = Files(main=seen[files.main], texts={seen[one]: text for one, text in files.texts.items()})
            made = plain.bundle(moved, interface, suite)
            texts = files.texts | {entry: made.files[made.test_file].replace('"./../', '"../')}
            if plain.name == "typescript" and compiler.is_needed(plain, imported | texts):
                texts[compiler.HOOK] = compiler.source(compiler.HOOK)
            return Bundle(files=texts, code_file=files.main if suite else entry, test_file=entry)

        return with_bundle(plain, bundle)

    def beneath(self, bundle: Bundle, calls: Sequence[str] = ()) -> Bundle:
        return bundle.model_copy(update={"files": self._needed_by(bundle.files)})

    async def run_tests(self, bench: Bench, changed: Texts, seconds: float) -> SuiteRun:
        words = self._test_command
        if words[0] != "node" or "--test" not in words or {"&&", "||", "|", ";"} & {*words}:
            return SuiteRun(
                problem=f"which need `{shortened(shlex.join(words), 60)}`, and only `node --test` runs here"
            )
        session, call = await bench.session(self.plain.name), f"run({json.dumps(words[1:])})"
        report = await _DRIVER.report(session, {**self.texts, **changed}, call, seconds)
        if isinstance(report, str):
            return SuiteRun(problem=report)
        if report.status not in (0, 1) or not report.having("finished"):
            return SuiteRun(problem=f"which Node could not run ({shortened(report.output.strip())})")
        missing = tuple(sorted(set(_NO_MODULE.findall("\n".join(report.failures.values())))))
        left_out = [f"those of your project's own tests that need {', '.join(missing)}"] * bool(missing)
        return SuiteRun(report.passed, report.failures, "", tuple(left_out), missing, seconds=report.seconds)

    def _test_path(self, main: str, taken: Sequence[str]) -> str:
        """New tests are modules, which a plain ending makes them only where the project says so."""
        tests = (path for path in self.texts if _SOURCE.search(path) and is_test(path))
        model = nearest_test(main, (path for path in tests if "node:test" in self.texts[path]), self.texts)
        mark = re.search(r"[._-](?:test|spec)(?=\.\w+$)", model or "")
        ending = self.plain.extensions[0 if self._package.get("type") == "module" else 1]
        stem = inside("test" if model is None else folder_of(model), subject_of(main))
        return free_path(stem, (mark[0] if mark else ".test") + ending, {*self.texts, *taken})

    def _needed_by(self, own: Texts) -> dict[str, str]:
        """The files that these name by a relative path, at any depth, and the settings above them."""
        found, queue = dict(own), list(own)
        for path in queue:
            for other in self._mentioned(path, found[path]) if _SOURCE.search(path) else ():
                if other in self.texts and other not in found:
                    found[other] = self.texts[other]
                    queue.append(other)
        # The plain layout makes one up where it sees none.
        return found | {path: self.texts[path] for path in ["package.json"] if path in self.texts}

    def _mentioned(self, path: str, text: str) -> Iterator[str]:
        yield from (
            inside(one, name) for one in folders_of(path) for name in ("package.json", "tsconfig.json")
        )
        for name in _QUOTED.findall(text):
            target = posixpath.normpath(inside(folder_of(path), name))
            yield from (posixpath.normpath(target + ending) for ending in _ENDINGS)
            yield from (name, re.sub(r"js$", "ts", target))

    @cached_property
    def _package(self) -> dict[str, object]:
        with suppress(ValueError, TypeError, RecursionError):
            return dict(json.loads(self.texts.get("package.json", "{}")))
        return {}

    @cached_property
    def _test_command(self) -> list[str]:
        """A project without tests has often kept the script that npm made up."""
        scripts, has_tests = (
            self._package.get("scripts"),
            any(map(is_test, filter(_SOURCE.search, self.texts))),
        )
        script = str(scripts.get("test", "")) if isinstance(scripts, dict) and has_tests else ""
        with suppress(ValueError):
            return shlex.split(script) or ["node", "--test"]
        return [script]
