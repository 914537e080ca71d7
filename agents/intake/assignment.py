"""What reading a request ends in."""

from dataclasses import dataclass, field

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.requirement import Interface, Requirement
from agentcoder.agents.task import Inheritance


@dataclass(frozen=True)
class Assignment:
    requirement: Requirement
    inheritance: Inheritance = field(default_factory=Inheritance)


@dataclass(frozen=True)
class Answer:
    """A reply in words, for which nothing runs."""

    text: str


def unsupported(language: str = "that language") -> Answer:
    *most, last = [one.title for one in LANGUAGES.values()]
    listed = f"{', '.join(most)} and {last}" if most else last
    return Answer(f"I cannot run {language}, so I could not verify it. I write and test {listed}.")


UNCLEAR = Answer(
    "I could not tell what to write. Name the function, what it takes and what it gives, with an example "
    "such as `double(2) -> 4`."
)


def what_is_wrong(interface: Interface) -> Answer:
    example = "the input, and the output that you expected"
    if interface.shape != "script":
        example = f"an input and the result that you expected, as in `{interface.name}(...) -> 42`"
    return Answer(
        f"I changed nothing, since I cannot tell what is wrong. Give me {example}, or the error that you got."
    )


def which_parameters(interface: Interface) -> Answer:
    return Answer(
        f"I changed nothing, since I could not work out the new parameters of `{interface.signature}`. "
        "Write out the signature that you want."
    )
