"""A reply applied to a user's file, as the programmer's replies are."""

from agentcoder.agents.edits.replies import files_in
from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.languages.outline import interface_of, script_interface


def replied(old, reply, name="python", *, removes="", script=False, edit=True, others=None, entry=""):
    language = LANGUAGES[name]
    main = "code" + language.extensions[0]
    interface = (not script and interface_of(old, language, entry)) or script_interface("code", "", language)
    start = Files(main=main, texts={main: old, **(others or {})})
    return files_in(reply, start, interface, language, edit=edit, removes=removes)


def edited(old, code, name="python", **how):
    return replied(old, f"Here it is.\n{fenced(code, name)}\nDone.", name, **how).code


def replacement(search, replace):
    return f"<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n"
