"""The goals for which code is tested. `run`, `answer` and `decline` end before any of this."""

from agentcoder.agents.evidence.consensus import by_consensus
from agentcoder.agents.goals.edits import (
    change_is_tested,
    counts_ways_to_run,
    latest_edit,
    only_asked_changes,
    reproduced,
)
from agentcoder.agents.goals.equivalence import closest_edit, faster, reaches_branches, same_as_original
from agentcoder.agents.goals.goal import Goal
from agentcoder.agents.goals.own_tests import keeps_own_tests
from agentcoder.agents.goals.promises import has_specification, reaches_promises
from agentcoder.agents.goals.remarks import passes_checker
from agentcoder.agents.goals.tests import enough_tests, passes_tests, records_behaviour, strong_tests
from agentcoder.agents.goals.witnesses import (
    agrees_with_witness,
    hears_others,
    no_failure_unexplained,
    nothing_left_open,
    states_assumptions,
)
from agentcoder.agents.spec import GoalName

_WITNESSED = (enough_tests, no_failure_unexplained, agrees_with_witness)
_PASSES = (passes_tests, passes_checker, keeps_own_tests)
_EQUIVALENT = (*_PASSES, same_as_original, reaches_branches, records_behaviour)

GOALS: dict[GoalName, Goal] = {
    GoalName.WRITE: Goal(
        "Write the code.",
        programmer="writes",
        reference="witness",
        leader=by_consensus,
        needs=(*_PASSES, states_assumptions, nothing_left_open, *_WITNESSED, hears_others, strong_tests),
    ),
    GoalName.FIX: Goal(
        "Fix the fault that its author means, and nothing else.",
        programmer="edits",
        reference="tests",
        leader=latest_edit,
        needs=(*_PASSES, reproduced, counts_ways_to_run, enough_tests, only_asked_changes),
    ),
    GoalName.CHANGE: Goal(
        "Make the change that the last message asks for, and keep all other behaviour.",
        programmer="edits",
        reference="tests",
        leader=latest_edit,
        needs=(*_PASSES, enough_tests, change_is_tested, only_asked_changes, strong_tests),
    ),
    GoalName.REFACTOR: Goal(
        "Refactor it as asked. Its results, errors and side effects must stay the same, quirks included.",
        programmer="edits",
        reference="original",
        leader=closest_edit,
        needs=_EQUIVALENT,
    ),
    GoalName.OPTIMISE: Goal(
        "Make it faster or leaner, as asked. Its results, their order, its errors and side effects must stay "
        "exactly the same.",
        programmer="edits",
        reference="original",
        leader=closest_edit,
        needs=(*_EQUIVALENT, faster),
    ),
    GoalName.TRANSLATE: Goal(
        "Translate it. Its results must stay exactly the same, also where the two languages' habits differ.",
        programmer="translates",
        reference="original",
        leader=closest_edit,
        needs=_EQUIVALENT,
    ),
    GoalName.TEST: Goal(
        "",
        programmer="rests",
        reference="tests",
        leader=by_consensus,
        needs=(
            passes_tests,
            states_assumptions,
            no_failure_unexplained,
            records_behaviour,
            enough_tests,
            strong_tests,
        ),
    ),
    GoalName.REVIEW: Goal(
        "",
        programmer="rests",
        reference="witness",
        leader=by_consensus,
        needs=(*_PASSES, has_specification, states_assumptions, *_WITNESSED, strong_tests, reaches_promises),
    ),
}
