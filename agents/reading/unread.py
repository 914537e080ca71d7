"""What can be taken as it stands: where a reading could add nothing, or the model gave none."""

import re

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.reading.conversation import Conversation
from agentcoder.agents.reading.pastes import substituted
from agentcoder.agents.result import Work
from agentcoder.agents.spec import Claim, GoalName

_MAY_HOLD_AN_EXAMPLE = re.compile(r"[\d\"'“‘(\[{\n]")


def is_plain(conversation: Conversation, goal: GoalName | None) -> bool:
    """Whether all there is are fully typed functions, and beside a given goal a few words."""
    if (
        conversation.messages[1:]
        or conversation.attached
        or conversation.before
        or len(conversation.pastes) != 1
    ):
        return False
    [paste] = conversation.pastes
    words = substituted(conversation.messages[0], {paste: ""}).strip()
    if not paste.language or not paste.parses or (words and (not goal or _MAY_HOLD_AN_EXAMPLE.search(words))):
        return False
    units, typed = [unit for unit in paste.units if unit.role != "import"], paste.language.typed
    return bool(units) and all(
        unit.role == "function" and typed.match(unit.text.removeprefix("export ")) for unit in units
    )


def only_examples(message: str, before: Work) -> tuple[Claim, ...]:
    """The examples of a message that is nothing else, in the form in which the bot itself writes them."""
    brief = before.spec.brief
    claims = examples_in(message, brief.interface, LANGUAGES[brief.language], stated=True)
    return claims if message == "\n".join(map(str, claims)) else ()


def evident_goal(conversation: Conversation) -> GoalName | None:
    """A stub is to be filled in, words alone ask for new code, and examples for the last result amend it."""
    pastes, before = conversation.new_pastes, conversation.before
    has_stub = any(paste.unfinished for paste in pastes) and not conversation.attached_code
    if has_stub or not (before or conversation.attached_code or any(paste.defined for paste in pastes)):
        return GoalName.WRITE
    if before is None:
        return None
    brief = before.spec.brief
    has_examples = examples_in(
        conversation.messages[-1], brief.interface, LANGUAGES[brief.language], stated=False
    )
    return goal_after(before) if has_examples else None


def goal_after(before: Work) -> GoalName:
    """For a new example. Code that was only tested or reviewed stays untouched."""
    return before.spec.goal if before.spec.goal in ("test", "review") else GoalName.CHANGE
