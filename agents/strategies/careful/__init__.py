"""The default strategy: independent programs, tests that can be challenged, and agreement."""

from collections.abc import Sequence

from agentcoder.agents import feedback
from agentcoder.agents.concurrency import both, together
from agentcoder.agents.events import Compared, Reproduced
from agentcoder.agents.programmer import Program
from agentcoder.agents.requirement import Case, Kind
from agentcoder.agents.result import Question
from agentcoder.agents.strategies.careful import disputes, questions
from agentcoder.agents.strategies.careful.consensus import (
    Consensus,
    find_consensus,
    settle_difference,
    smallest_difference,
)
from agentcoder.agents.strategies.careful.original import against_original
from agentcoder.agents.strategies.careful.patches import void_patches
from agentcoder.agents.strategies.careful.proposal import doubt, propose, wants_more_opinions
from agentcoder.agents.strategies.careful.trial import Trial
from agentcoder.agents.task import Proposal, Task

SUITES = 2
MOST_SUITES = 4
SETTLEMENTS = 3  # differences put to the designer in one round


async def careful(task: Task) -> Proposal:
    if task.requirement.kind in (Kind.OPTIMISE, Kind.TRANSLATE):
        return await against_original(task)
    trial = await _open(task)
    if not trial.candidates:
        return Proposal(None)
    for _ in task.budget.rounds():
        consensus = await _weigh(trial)
        await _report(trial, consensus)
        question = await _question(trial, consensus)
        if question or _is_over(trial, consensus):
            break
        await _write_more(trial, consensus.best)
    return await propose(trial, consensus, question)


async def _open(task: Task) -> Trial:
    """One wave of calls: two programs and the blind tests, unless a parent already paid for them."""
    trial = Trial(task)
    trial.add_cases(*task.examples, *task.inheritance.cases)
    programs: list[Program | None] = [*task.inheritance.programs]
    if not programs:
        writers = [task.programmer.write_blind]
        if trial.keeps_users_code:
            programs.append(Program(task.requirement.code))
        else:
            writers.insert(0, task.programmer.write)
        written, suites = await both(
            together(write() for write in writers), together(map(task.designer.suite, range(SUITES)))
        )
        programs += written
        trial.suites = SUITES
        trial.add_cases(*(case for suite in suites for case in suite))
    for program in programs:
        trial.add_program(program)
    return trial


async def _weigh(trial: Trial) -> Consensus:
    """Test every program, challenge the doubtful tests, and compare the programs that remain."""
    for settlements in range(SETTLEMENTS, -1, -1):
        await trial.run()
        await disputes.drop_void(trial)
        await void_patches(trial)
        await disputes.settle_disputes(trial)
        consensus = await find_consensus(trial)
        while trial.flawless(consensus.best) and not await disputes.is_steady(trial, consensus.best):
            consensus = await find_consensus(trial)
        if not (settlements and trial.flawless(consensus.best) and consensus.rivals):
            break
        call = await smallest_difference(trial, consensus)
        await trial.task.emit(
            Compared(agreed=len(next(iter(consensus.rivals.values())).agreed), differs_on=call)
        )
        if not await settle_difference(trial, consensus, call):
            break
    return consensus


async def _report(trial: Trial, consensus: Consensus) -> None:
    task, first = trial.task, trial.programs[0]
    if task.budget.round == 1 and first.code == task.requirement.code:
        standing = trial.standing(first)
        await task.emit(Reproduced(total=len(standing), failures=feedback.failures(standing)))
    await task.end_round(consensus.best, trial.standing(consensus.best), set_aside=len(trial.set_aside))
    agreement = consensus.agreement
    if trial.flawless(consensus.best) and agreement and not consensus.split:
        await task.emit(Compared(agreed=agreement.inputs, differs_on=None, independent=agreement.independent))


async def _question(trial: Trial, consensus: Consensus) -> Question | None:
    if not trial.flawless(consensus.best):
        return questions.about_contradiction(trial) or await questions.about_example(trial)
    question = await questions.about_open_case(trial, consensus.best)
    if question is None and consensus.split and trial.task.budget.last_round:
        return await questions.about_call(trial, consensus.best, await smallest_difference(trial, consensus))
    return question


def _is_over(trial: Trial, consensus: Consensus) -> bool:
    if trial.task.budget.last_round:
        return True
    if not trial.flawless(consensus.best):
        return trial.task.requirement.kind is Kind.TEST
    if trial.lacks_tests and trial.suites < MOST_SUITES:
        return False
    return (
        trial.mostly_set_aside
        or consensus.hollow
        or not (doubt(trial, consensus) or wants_more_opinions(trial, consensus))
    )


async def _write_more(trial: Trial, best: Program) -> None:
    """A repair, and a fresh program as its witness. Where a repair was tried in vain, start afresh."""
    task = trial.task
    work = []
    if not trial.flawless(best) and (best not in trial.repaired or trial.keeps_users_code):
        trial.repaired.add(best)
        work.append(task.programmer.repair(best, task.report(trial.standing(best))))
    if not (work and any(program.blind and trial.flawless(program) for program in trial.programs)):
        trial.fresh += 1
        work.append(task.programmer.write_blind())
    programs, cases = await both(together(work), _another_suite(trial))
    trial.add_cases(*cases)
    for program in programs:
        trial.add_program(program)


async def _another_suite(trial: Trial) -> Sequence[Case]:
    if not trial.lacks_tests or trial.suites == MOST_SUITES:
        return ()
    trial.suites += 1
    return await trial.task.designer.suite(trial.suites - 1)
