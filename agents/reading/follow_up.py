"""What a later message takes over from the last result."""

from collections.abc import Sequence

from agentcoder.agents.languages import LANGUAGES, suites
from agentcoder.agents.languages.calls import arguments, call_of, callee, calls_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.mutation import renamed
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.reading.conversation import Conversation, bare
from agentcoder.agents.reading.reading import Reading
from agentcoder.agents.request import Request
from agentcoder.agents.result import Question, Work
from agentcoder.agents.spec import Case, Claim, Example, Interface, Spec

MOST_EXAMPLES = 30

_TELLING_LINE = 16  # characters; two programs may share a shorter one by chance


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


def is_unrelated(conversation: Conversation, before: Work, reading: Reading) -> bool:
    """Whether it asks for other code, or brings other code, with no name or line of the last result."""
    whole = reading.goal != "change" and (reading.goal != "fix" or bool(reading.interface))
    brought = [paste.code for paste in conversation.new_pastes if paste.defined or whole]
    brought += conversation.attached_code.values()
    if not brought and reading.goal != "write":
        return False
    tests = (example.test or "" for example in reading.examples)
    request = conversation.messages[conversation.request_start :]
    text = "\n".join([*request, *brought, *conversation.attached, reading.interface, reading.name, *tests])
    old = before.spec.brief.interface
    lines = {line.strip() for line in before.files.code.split("\n") if old.shape == "script"}
    return not (
        {old.name, *old.names} & words(text)
        or any(path in text for path in before.files.texts)
        or any(len(line) >= _TELLING_LINE and line.strip() in lines for line in text.split("\n"))
    )


def kept_examples(
    before: Work,
    later: Sequence[Example | Claim],
    outdated: Sequence[str],
    interface: Interface,
    language: Language,
) -> list[Example | Claim]:
    """Earlier examples hold until a later one overrules them, or they no longer fit the interface."""
    old, overruled = before.spec.brief.interface, _inputs_of_examples(later, interface, language)
    gone = {bare(quote) for quote in (*outdated, *map(str, later))}
    kept = []
    for example in (one for one in before.spec.brief.examples if bare(str(one)) not in gone):
        if _was_renamed(old, interface):
            key = "call" if isinstance(example, Claim) else "test"
            source = getattr(example, key)
            example = example.model_copy(
                update={key: source and renamed(source, old.name, interface.name, language)}
            )
        case = suites.example_case(example, interface, language)
        never_ran = isinstance(example, Example) and not example.test  # and is still named as such
        if never_ran or (case and _still_holds(case, overruled, interface, language)):
            kept.append(example)
    return kept[-MOST_EXAMPLES:]


def inherited_tests(request: Request, spec: Spec) -> tuple[Case, ...]:
    """The last result's tests that are still about this code."""
    before = request.parent.work if request.parent else None
    if before is None or not _continues(spec, before):
        return ()
    old, interface, language = (
        before.spec.brief.interface,
        spec.brief.interface,
        LANGUAGES[spec.brief.language],
    )
    cases = [case for case in before.cases if case.kind != "example"]
    if _was_renamed(old, interface):
        cases = [_renamed_test(case, old, interface, language) for case in cases]
    overruled = _inputs_of_examples(spec.brief.examples, interface, language)
    return tuple(case for case in cases if _still_holds(case, overruled, interface, language))


def _continues(spec: Spec, before: Work) -> bool:
    """An unrelated request keeps neither the earlier files nor the first message."""
    same_thread = all(first in spec.said[:-1] for first in before.spec.said[:1])
    same_code = before.files.main in spec.given.texts and spec.brief.language == before.spec.brief.language
    return spec.goal != "write" and same_thread and same_code


def _still_holds(case: Case, overruled: set[str], interface: Interface, language: Language) -> bool:
    """A test of several inputs is left to the review, if an example overrules one of them."""
    inputs = _inputs(case, interface, language)
    reaches = words(case.text) & {*interface.names, *interface.packages, language.script_runner}
    return bool(reaches) and None not in inputs and not (len(inputs) == 1 and inputs <= overruled)


def _inputs_of_examples(
    examples: Sequence[Example | Claim], interface: Interface, language: Language
) -> set[str]:
    cases = filter(None, (suites.example_case(example, interface, language) for example in examples))
    return {call for case in cases for call in _inputs(case, interface, language) if call}


def _inputs(case: Case, interface: Interface, language: Language) -> set[str | None]:
    """Its calls, all spelled in one way. None for one whose arguments the function no longer takes."""

    def spelled(call: str) -> str | None:
        name = callee(interface, language) if "()." in call else call.partition("(")[0]
        values = arguments(call, language)
        return call if values is None else call_of(name, values, interface, language)

    return set(map(spelled, [case.claim.call] if case.claim else calls_in(case, interface, language)))


def _was_renamed(old: Interface, new: Interface) -> bool:
    return bool(old.names and new.names) and old.name not in new.names and new.name not in old.names


def _renamed_test(case: Case, old: Interface, new: Interface, language: Language) -> Case:
    found = suites.cases_in(renamed(f"{case.text}\n", old.name, new.name, language), new, language)
    return found[0].model_copy(update={"kind": case.kind}) if found else case
