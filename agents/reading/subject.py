"""What a task is about: the goal, the files and the interface, once the reading has met the user's code."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from agentcoder.agents import languages
from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import has_main, script_interface
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.reading import contract, tracebacks
from agentcoder.agents.reading.attachments import new_path
from agentcoder.agents.reading.blinding import is_stub
from agentcoder.agents.reading.conversation import Conversation, bare
from agentcoder.agents.reading.given import Given, code_to_work_on, start_of_new_code
from agentcoder.agents.reading.reading import Answer, Reading
from agentcoder.agents.spec import GoalName, Interface

NO_CODE = "I see no code here. Paste it, attach it, or reply to the message that holds it."
_POINT_AT_IT = (
    'No code was found to start from. Quote its first and last lines in "code", or give another goal.'
)
_GIVE_INTERFACE = "Give the `interface`: the signatures, or the comments that describe a script."


@dataclass(frozen=True)
class Subject:
    goal: GoalName
    language: Language
    interface: Interface
    given: Given
    main: str  # the path of the file to start from
    faults: tuple[str, ...] = ()  # of the reading, which were put right

    @property
    def files(self) -> Files:
        return Files(main=self.main, texts=self.given.files)


def subject_of(conversation: Conversation, reading: Reading, usual: str) -> Subject | None:
    """None where the code is in a language that does not run here. `usual` is for where nothing shows one."""
    goal = _goal(conversation, reading, usual)
    reading = reading.model_copy(update={"goal": goal})
    if goal == "write":
        return _new_code(conversation, reading, usual)
    given = code_to_work_on(conversation, reading)
    if not given.code and goal != "change":
        raise Unusable(_POINT_AT_IT, Answer(reading.answer or NO_CODE))
    if not given.code or (goal in ("fix", "change", "translate") and _only_stubs(given)):
        return _new_code(conversation, reading.model_copy(update={"goal": GoalName.WRITE}), usual)
    if goal != "translate":
        return _their_code(goal, conversation, reading, given, given.language) if given.language else None
    language = languages.named(reading.language or usual)
    if language and language is given.language:
        return _their_code(GoalName.REFACTOR, conversation, reading, given, language)
    return _translation(conversation, reading, given, language) if language else None


def _goal(conversation: Conversation, reading: Reading, usual: str) -> GoalName:
    """To write the last result again is to change it, or to translate it."""
    language, before = languages.named(reading.language or usual), conversation.before
    if reading.goal != "write" or before is None or language is None:
        return reading.goal
    wish = contract.proposed(reading, conversation.messages[-1], language)
    if wish is None or wish.name != before.spec.brief.interface.name or not (wish.names or reading.name):
        return reading.goal
    return GoalName.CHANGE if language.name == before.spec.brief.language else GoalName.TRANSLATE


def _only_stubs(given: Given) -> bool:
    return all(given.language and is_stub(code, given.language) for code in given.code.values())


def _new_code(conversation: Conversation, reading: Reading, usual: str) -> Subject | None:
    prose, pastes = conversation.messages[-1], reversed(conversation.new_pastes)
    of_stubs = (paste.language for paste in pastes if paste.unfinished)
    shown = next(filter(None, (*of_stubs, *map(languages.of_path, conversation.attached))), None)
    language = languages.named(reading.language or (shown.name if shown else usual))
    if language is None:
        return None
    wish = contract.proposed(reading, prose, language)
    given = start_of_new_code(conversation, reading, wish)
    if given.code and given.language:
        language = language if reading.language else given.language
        main = _main_file(given, wish, prose, given.language)
        own = contract.shown_by(main, given.code[main], wish, prose, given.language)
        is_its_place = own.names and (wish is None or wish.name in own.names or given.pastes)
        only_declares = wish and main.endswith(language.headers) and "{}" not in bare(given.code[main])
        if language is given.language and is_its_place and not only_declares:
            return Subject(GoalName.WRITE, language, wish or own, given, main)
    interface = _wanted(wish or contract.in_stub(conversation.new_pastes, prose, language), prose, language)
    return Subject(
        GoalName.WRITE, language, interface, given, new_path(language.file_name(interface.name), given.files)
    )


def _main_file(
    given: Given, wish: Interface | None, prose: str, language: Language, *, runs: bool = False
) -> str:
    """A program starts in a file that has a `main`, and a header only stands in for its source."""
    sources = {path: code for path, code in given.code.items() if not path.endswith(language.headers)}
    if language.is_compiled and (runs or (wish and wish.shape == "script")):
        sources = {path: code for path, code in sources.items() if has_main(code, language)} or sources
    return contract.main_file(sources or given.code, wish, prose, language)


def _translation(conversation: Conversation, reading: Reading, given: Given, language: Language) -> Subject:
    prose = conversation.messages[-1]
    interface = _wanted(contract.proposed(reading, prose, language), prose, language)
    main = (
        contract.main_file(given.code, None, prose, given.language)
        if given.language
        else next(iter(given.code))
    )
    return Subject(GoalName.TRANSLATE, language, interface, given, main)


def _wanted(wish: Interface | None, prose: str, language: Language) -> Interface:
    if interface := wish or contract.in_prose(prose, language):
        return interface
    raise Unusable(_GIVE_INTERFACE)


def _their_code(
    goal: GoalName, conversation: Conversation, reading: Reading, given: Given, language: Language
) -> Subject:
    prose, before = conversation.messages[-1], conversation.before
    wish = contract.proposed(reading, prose, language)
    described = [] if given.pastes else conversation.new_pastes
    wish = wish or contract.in_stub(described, prose, language)
    if wish is None and before and not (given.pastes or conversation.attached_code):
        wish = before.spec.brief.interface
    main = _main_file(given, wish, prose, language, runs=goal == "run")
    if goal == "run":
        setting = wish if wish and wish.shape == "script" else None  # such as the tables of a query
        interface = setting or script_interface(PurePosixPath(main).name, "", language)
        return Subject(goal, language, interface, given, main)
    own = contract.shown_by(main, given.code[main], wish, prose, language)
    interface = wish if wish and (goal == "change" or (wish.names and own.names)) else own
    lacking = contract.undefined(interface, given.code, language) if goal != "change" else []
    misnamed = [name for name in lacking if name in contract.functions_of(interface, language)]
    faults = tuple(
        f"The files define no top-level `{name}`: keep their names in `interface`." for name in misnamed
    )
    interface = own if misnamed else interface
    # A missing import may be the very fault.
    ambient = () if tracebacks.reported_error(prose) == "NameError" else language.pasted(given.code[main])[1]
    names = tuple(name for name in interface.names if name not in lacking)
    # Code is accused only by a test that calls it by name.
    is_open = conversation.in_project and goal not in ("review", "test")
    packages = PurePosixPath(main).parent.parts if is_open else ()
    interface = interface.model_copy(update={"names": names, "ambient": ambient, "packages": packages})
    return Subject(goal, language, interface, given, main, faults)
