"""Ways to get from a spec to a program with its tests."""

from collections.abc import Awaitable, Callable

from agentcoder.agents.strategies import ablations, baselines
from agentcoder.agents.strategies.careful import careful
from agentcoder.agents.strategies.paper import paper
from agentcoder.agents.task import Proposal, Task

STRATEGIES: dict[str, Callable[[Task], Awaitable[Proposal]]] = {
    "careful": careful,
    "paper": paper,
    "programmer": ablations.programmer,
    "with-tests": ablations.with_tests,
    "with-executor": ablations.with_executor,
    "single-agent": ablations.single_agent,
    "retry": baselines.retry,
    "codet": baselines.codet,
    "reflect": baselines.reflect,
}
