"""Switches one rule of `careful` off and runs `agentcoder eval`, to see what the rule earns.

python -m benchmarks.rules RULE EVAL_ARGUMENTS...
"""

import sys
from dataclasses import replace

from agentcoder.agents.evidence import consensus, domain, ledger
from agentcoder.agents.goals import GOALS, tests, witnesses
from agentcoder.agents.spec import GoalName
from agentcoder.agents.strategies import careful
from agentcoder.agents.strategies.careful import guards, review
from agentcoder.bot.cli.app import main


def giving(value):
    async def stand_in(*_):
        return value

    return stand_in


def without_need(need):
    goal = GOALS[GoalName.WRITE]
    GOALS[GoalName.WRITE] = replace(goal, needs=tuple(one for one in goal.needs if one is not need))


RULES = {
    "none": lambda: None,
    "witness": lambda: without_need(witnesses.agrees_with_witness),
    "third-opinion": lambda: without_need(witnesses.hears_others),
    "enough-tests": lambda: without_need(tests.enough_tests),
    "mutants": lambda: without_need(tests.strong_tests),
    "doubted-tests": lambda: setattr(review, "_is_doubtful", lambda *_: False),
    "excused-crashes": lambda: setattr(review, "_excuse", giving(None)),
    "near-witnesses": lambda: setattr(consensus, "_near_witnesses", giving({})),
    "manners": lambda: setattr(consensus, "_bad_manners", giving(())),
    "quick-first": lambda: setattr(consensus, "is_slow", giving(False)),
    "lead-of-two": lambda: setattr(consensus, "LEAD", 1),
    "twins": lambda: setattr(ledger.Ledger, "written_twice", lambda *_: False),
    "domain": lambda: setattr(domain.Domain, "__contains__", lambda *_: True),
    "special-cases": lambda: setattr(guards, "_void_special_cases", giving(None)),
    "steadiness": lambda: setattr(careful, "is_steady", giving(True)),
}

if __name__ == "__main__":
    if sys.argv[1:2] not in ([name] for name in RULES):
        sys.exit(f"{__doc__}\nRULE is one of: {', '.join(RULES)}")
    RULES[sys.argv[1]]()
    sys.argv[1] = "eval"
    main()
