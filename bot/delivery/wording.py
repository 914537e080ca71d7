"""Phrases that several cards share."""

from collections.abc import Sequence

from agentcoder.agents.goals import GOALS
from agentcoder.agents.result import Failure, Result, Usage, Verdict
from agentcoder.agents.spec import GoalName
from agentcoder.bot.core.card import Tone
from agentcoder.bot.core.prices import Prices
from agentcoder.bot.core.text import count, listed

LINE = 200  # characters; a failure on a large input must not push the code off the screen

_TONES: dict[Verdict, Tone] = {
    Verdict.VERIFIED: "good",
    Verdict.PARTIAL: "unsure",
    Verdict.QUESTION: "unsure",
    Verdict.UNVERIFIED: "bad",
    Verdict.ANSWER: "neutral",
    Verdict.DECLINED: "neutral",
    Verdict.STOPPED: "neutral",
    Verdict.ERROR: "bad",
}


def clip(text: str, limit: int = LINE) -> str:
    """One line of at most `limit` characters. The middle goes: a failure ends with what was expected."""
    line = " ".join(part.strip() for part in text.strip().splitlines())
    if len(line) <= limit:
        return line
    tail = limit // 3
    return f"{line[: limit - tail - 1]}…{line[-tail:]}"


def dotted(*parts: str | None) -> str:
    return " · ".join(part for part in parts if part)


def first_few(lines: Sequence[str], limit: int) -> list[str]:
    rest = len(lines) - limit
    return [*lines[:limit], f"and {rest} more"] if rest > 1 else list(lines)


def failure_line(failure: Failure) -> str:
    return clip(failure.message or failure.test)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{max(1, round(seconds * 1000))} ms"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def cost(usage: Usage, prices: Prices) -> str:
    tokens = usage.prompt_tokens + usage.completion_tokens
    spent = f"{tokens / 1000:.1f}k tokens" if tokens >= 1000 else count(tokens, "token")
    money = prices.of(usage.prompt_tokens, usage.completion_tokens)
    return dotted(duration(usage.seconds) if usage.seconds else None, spent if tokens else None, money)


def passes(result: Result) -> bool:
    """Every test passes, though a part may never have run. Such a result can be kept."""
    return result.verdict in (Verdict.VERIFIED, Verdict.PARTIAL)


def never_ran(result: Result, limit: int = 80) -> str:
    return f"never ran: {clip(listed(result.not_run), limit)}" if result.not_run else ""


def running_tests(result: Result) -> str | None:
    return f"Run the tests with `{result.command}`" if result.command and result.tests else None


def only_checks(goal: GoalName | None) -> bool:
    return goal in GOALS and GOALS[goal].only_checks


def found_bug(result: Result) -> bool:
    return only_checks(result.goal) and result.verdict is Verdict.UNVERIFIED and bool(result.failures)


def tone_of(result: Result) -> Tone:
    return "neutral" if result.was_not_run else _TONES[result.verdict]


def speed(speedup: float) -> str:
    """A difference within a tenth is noise."""
    if 1 / 1.1 < speedup < 1.1:
        return "no faster"
    ratio, word = (speedup, "faster") if speedup > 1 else (1 / max(speedup, 0.001), "slower")
    return f"{ratio:,.0f}× {word}" if ratio >= 10 else f"{ratio:.1f}× {word}"


def evidence_line(result: Result) -> str:
    """What passed and what agreed, in a sentence each. Empty where nothing was measured."""
    doubted = result.verdict in (Verdict.QUESTION, Verdict.UNVERIFIED)  # agreement would read as all is well
    sentences = (_passes(result), _records(result), "" if doubted else agreement(result), _stand_ins(result))
    return " ".join(filter(None, sentences))


def _passes(result: Result) -> str:
    examples = result.evidence.passed.get("example", 0)
    tests = sum(result.evidence.passed.values()) - examples - result.evidence.passed.get("recorded", 0)
    parts = []
    if examples:
        # With one of them failing, "your 2 examples" would read as all of them.
        failing = any(failure.kind == "example" for failure in result.failures)
        whole = "Your example" if examples == 1 else f"Your {examples} examples"
        parts.append(f"{examples} of your examples" if failing else whole)
    if tests:
        parts.append(count(tests, "other test" if result.failures else "test"))
    return f"{listed(parts)} {'passes' if examples + tests == 1 else 'pass'}." if parts else ""


def _records(result: Result) -> str:
    """Such tests pass by construction, so they are never counted with the others."""
    if not (number := result.evidence.passed.get("recorded")):
        return ""
    tests = count(number, "more test" if _passes(result) else "test")
    return f"{tests} only {'records' if number == 1 else 'record'} today's behaviour."


def agreement(result: Result) -> str:
    found = result.evidence.agreement
    if found is None or not found.inputs:
        return ""
    inputs = count(found.inputs, "input")
    if result.goal in GOALS and GOALS[result.goal].reference == "original":
        return f"It agrees with your original on {inputs}."
    if not found.independent:
        return "A second attempt gave the same code."
    return f"An independent solution agrees on {inputs}."


def _stand_ins(result: Result) -> str:
    names = result.evidence.stand_ins
    return f"Some tests use stand-ins for {clip(listed(names))}, not the real thing." if names else ""
