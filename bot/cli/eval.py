"""`agentcoder eval`: benchmarks and the paper's experiments."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from agentcoder.bot.cli.ask import Rounds
from agentcoder.bot.core.errors import UsageError

MAX_SEEDS = 1000


def evaluate(
    dataset: Annotated[
        str,
        typer.Argument(
            metavar="DATASET",
            help="A file, or humaneval, humaneval-plus, humaneval-plus-mini, mbpp or mbpp-plus.",
        ),
    ],
    strategies: Annotated[
        list[str] | None,
        typer.Option("--strategy", metavar="NAMES", help="One strategy, or several with commas between."),
    ] = None,
    seeds: Annotated[str, typer.Option("--seed", metavar="N", help="One seed, or a range like 0-19.")] = "0",
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the first N tasks.")] = None,
    rounds: Rounds = None,
    goal: Annotated[
        Literal["write", "fix", "review"] | None,
        typer.Option(help="Write each task's program, fix its buggy one, or review a recorded one."),
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="The same as --goal fix.")] = False,
    programs: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Samples that hold the programs to review; else those of --replay."
        ),
    ] = None,
    test_quality: Annotated[
        bool, typer.Option("--test-quality", help="Also run the generated tests on the reference solution.")
    ] = False,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answer from this recording, with no model.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save every reply, for --replay.")
    ] = None,
    budget: Annotated[
        int | None, typer.Option(metavar="TOKENS", min=1, help="Stop after this many tokens.")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=64, help="How many tasks run at once.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write records, samples and plots here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each strategy.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only score the data set's own reference and buggy solutions.")
    ] = False,
) -> None:
    """Measure how often a strategy and its verdicts are right.

    A run that was interrupted, or that reached its budget, goes on when the same command is given again.
    The exit code is 0 for a whole run, 1 if some tasks are left, 2 for bad usage and 3 for an error.
    """
    import asyncio

    from agentcoder.agents.evaluation.problem import EvaluationError
    from agentcoder.bot.cli.evaluation.running import Evaluation, check_solutions, problems_of
    from agentcoder.bot.core.settings import load_settings

    if replay and record:
        raise UsageError("--record saves a live run, so it cannot go with --replay: leave one out.")
    if fix and goal not in (None, "fix"):
        raise UsageError(f"--fix cannot go with --goal {goal}: leave one out.")
    if goal == "review":
        programs = programs or replay
    if (goal == "review") != bool(programs):
        raise UsageError("--goal review and --programs FILE go together: give both or neither.")
    settings = load_settings(rounds=rounds)
    names = list(dict.fromkeys(re.findall(r"[^\s,]+", " ".join(strategies or []).lower())))
    for name in names:
        settings.model_copy(update={"strategy": name}).options()
    chosen_seeds = parse_seeds(seeds)
    try:
        problems, recording = problems_of(dataset, replay, limit, fix=fix or goal == "fix", programs=programs)
        if check:
            raise typer.Exit(asyncio.run(check_solutions(settings, problems, as_json=as_json)))
        evaluation = Evaluation(settings, recording, record, budget, concurrency, out, as_json)
        run = evaluation.run(problems, names or [settings.strategy], chosen_seeds, test_quality=test_quality)
        raise typer.Exit(asyncio.run(run))
    except EvaluationError as error:
        raise UsageError(str(error)) from None


def parse_seeds(text: str) -> range:
    found = re.fullmatch(r"\s*(\d{1,18})\s*(?:(?:[-–—]|\.\.)\s*(\d{1,18}))?\s*", text)
    seeds = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
    if not 0 < len(seeds) <= MAX_SEEDS:
        raise UsageError(
            f"--seed {text!r} is not valid: give a number, or a range of up to {MAX_SEEDS} like 0-19."
        )
    return seeds
