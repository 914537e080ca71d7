"""What a later message takes over from the last result."""

import re
from collections.abc import Sequence

from agentcoder.agents.languages import LANGUAGES, suites
from agentcoder.agents.languages.calls import arguments, call_of, callee, calls_in
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.mutation import renamed
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.request import Request
from agentcoder.agents.result import Question, Work
from agentcoder.agents.spec import Case, Claim, Example, Interface, Spec

MOST_EXAMPLES = 30


def chosen_option(question: Question, message: str) -> str | None:
    """The option that the message is, or whose number it is."""
    text = message.strip().strip("`")
    numbered = {str(number): option for number, option in enumerate(question.options, 1)}
    return text if text in question.options else numbered.get(text.strip("#.) "))


def as_claim(question: Question, option: str, language: Language) -> Claim | None:
    """None where the option is not source text, as that of a table is not."""
    if option.startswith("raises "):
        return Claim(call=question.input, raises=option.removeprefix("raises "))
    is_literal = arguments(f"f({option})", language) is not None
    return Claim(call=question.input, expected=option) if is_literal else None


def only_examples(message: str, interface: Interface, language: Language) -> tuple[Claim, ...]:
    """The examples of a message that says nothing else."""
    claims = examples_in(message, interface, language, stated=False) or examples_in(
        message, interface, language, stated=True
    )
    quoted = words(" ".join(f"{claim} should assert" for claim in claims).lower())
    return claims if set(re.findall(r"[^\W\d]\w*", message.lower())) <= quoted else ()


def kept_examples(
    before: Work,
    later: Sequence[Example | Claim],
    outdated: Sequence[str],
    interface: Interface,
    language: Language,
) -> list[Example | Claim]:
    """Earlier examples hold until a later one overrules them, or they no longer fit the interface."""
    old = before.spec.brief.interface
    newer = [case for example in later if (case := suites.example_case(example, interface, language))]
    gone = {"".join(quote.split()) for quote in (*outdated, *map(str, later))}
    kept = []
    for example in before.spec.brief.examples:
        if "".join(str(example).split()) not in gone:
            example = _renamed_example(example, old, interface, language)
            case = suites.example_case(example, interface, language)
            kept += [example] * (case is not None and _still_holds(case, newer, interface, language))
    return kept[-MOST_EXAMPLES:]


def inherited_tests(request: Request, spec: Spec) -> tuple[Case, ...]:
    """The last result's tests that are still about this code."""
    before = request.parent.work if request.parent else None
    if before is None or spec.goal == "write" or before.spec.brief.language != spec.brief.language:
        return ()
    interface, language, old = (
        spec.brief.interface,
        LANGUAGES[spec.brief.language],
        before.spec.brief.interface,
    )
    examples = [
        case for one in spec.brief.examples if (case := suites.example_case(one, interface, language))
    ]
    cases = []
    for case in (case for case in before.cases if case.kind != "example"):
        if _was_renamed(old, interface):
            source = renamed(f"{case.text}\n", old.name, interface.name, language)
            case = next(iter(suites.cases_in(source, interface, language)), case)
        reaches = words(case.text) & {*interface.names, language.script_runner}
        cases += [case] * bool(reaches and _still_holds(case, examples, interface, language))
    return tuple(cases)


def _still_holds(case: Case, newer: Sequence[Case], interface: Interface, language: Language) -> bool:
    def spelled_alike(call: str) -> str | None:
        """None where the function no longer takes such arguments."""
        values = arguments(call, language)
        return (
            call
            if values is None
            else call_of(
                callee(interface, language) if "()." in call else call.partition("(")[0],
                values,
                interface,
                language,
            )
        )

    def inputs(one: Case) -> set[str | None]:
        return set(map(spelled_alike, [one.claim.call] if one.claim else calls_in(one, interface, language)))

    own = inputs(case)
    return None not in own and not (len(own) == 1 and any(own == inputs(other) for other in newer))


def _was_renamed(old: Interface, new: Interface) -> bool:
    return bool(old.names and new.names) and old.name not in new.names and new.name not in old.names


def _renamed_example(
    example: Example | Claim, old: Interface, new: Interface, language: Language
) -> Example | Claim:
    if not _was_renamed(old, new):
        return example
    key = "call" if isinstance(example, Claim) else "test"
    return example.model_copy(
        update={key: renamed(getattr(example, key) or "", old.name, new.name, language)}
    )
