"""The user's examples: those that the reader quoted, and the plain ones that it missed."""

from collections.abc import Sequence

from agentcoder.agents.feedback import shortened
from agentcoder.agents.languages import suites
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.reading.conversation import Conversation, bare
from agentcoder.agents.spec import Claim, Example, Interface


def faults_of(
    read: Sequence[Example], conversation: Conversation, interface: Interface, language: Language
) -> list[str]:
    """In words for the reader."""
    faults = []
    for example in read:
        if not conversation.holds(example.quote):
            faults.append(
                f"This quote is not in what the user sent, letter for letter: {shortened(example.quote)}"
            )
        elif example.test and not suites.example_case(example, interface, language):
            faults.append(
                f"This test does not parse, or does not call the interface: {shortened(example.test)}"
            )
    return faults


def plain_examples(
    texts: Sequence[str], interface: Interface, language: Language, *, stated: bool
) -> list[Claim]:
    """Where two texts speak of the same call, the later holds."""
    found: list[Claim] = []
    for text in texts:
        new = examples_in(text, interface, language, stated=stated)
        calls = {claim.call for claim in new}
        found = [*(claim for claim in found if claim.call not in calls), *new]
    return found


def combined(
    read: Sequence[Example], plain: Sequence[Claim], interface: Interface, language: Language
) -> list[Example | Claim]:
    """Each example once. The reader's version is preferred, if it has a test that can run."""
    cases = {example: suites.example_case(example, interface, language) for example in read}
    tested = bare("".join(f"{example.quote}{example.test}" for example in read if cases[example]))
    missed = [claim for claim in plain if bare(claim.call) not in tested]
    kept = [
        one for one in read if cases[one] or not any(bare(claim.call) in bare(one.quote) for claim in missed)
    ]
    return [*kept, *missed]
