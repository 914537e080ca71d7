"""A sandbox that lays the project beneath every bundle, so that imports work."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from agentcoder.agents.projects.layout import Layout
from agentcoder.sandbox.protocol import Bundle, Display, Observation, Reach, Report, Sandbox, Session, Tell


@dataclass(frozen=True)
class ProjectSandbox:
    inner: Sandbox
    layout: Callable[[str], Layout]  # of a language

    @asynccontextmanager
    async def session(self, language: str) -> AsyncIterator[Session]:
        async with self.inner.session(language) as session:
            yield _Session(session, self.layout(language))

    @property
    def languages(self) -> Sequence[str]:
        return self.inner.languages

    async def ready(self, language: str, tell: Tell) -> None:
        await self.inner.ready(language, tell)

    def packages(self, language: str) -> Sequence[str]:
        return self.inner.packages(language)


@dataclass(frozen=True)
class _Session:
    inner: Session
    layout: Layout

    async def test(self, bundle: Bundle, names: Sequence[str], **how: Any) -> Report:
        return await self.inner.test(self._laid(bundle), names, **how)

    async def call(self, bundle: Bundle, calls: Sequence[str], **how: Any) -> tuple[Observation, ...]:
        return await self.inner.call(self._laid(bundle, calls), calls, **how)

    async def show(self, bundle: Bundle, call: str, **how: Any) -> Display:
        return await self.inner.show(self._laid(bundle, [call]), call, **how)

    async def reach(self, bundle: Bundle, calls: Sequence[str], **how: Any) -> dict[str, Reach]:
        return await self.inner.reach(self._laid(bundle, calls), calls, **how)

    def _laid(self, bundle: Bundle, calls: Sequence[str] = ()) -> Bundle:
        """One that names no test file is a tool of the engine's, such as a generator of inputs."""
        return self.layout.beneath(bundle, calls) if bundle.test_file else bundle
