"""The parts of a request that no test will reach, told from its words."""

import re

from agentcoder.agents.languages import fences
from agentcoder.agents.languages.text import STRING
from agentcoder.agents.requirement import Interface

# "That downloads a page" is something to do. "The download speed" is only a number.
_DOES = r"(?:^|[,.:;] |\b(?:to|that|which|and|then|also|it|will|would|should|can|must|please|for) )"
_FEW = r"(?: [\w'-]+){0,4}"
_GETS = r"(?:fetch|fetches|gets?|pulls?|retrieves?)"
_ADDRESS = r"(?:https?://|www\.|localhost\b|\d{1,3}(?:\.\d{1,3}){3})"
_SERVICE = r"(?:internet|web|web ?site|web ?page|api|endpoint|server|database|broker|bucket)"
_MEDIA = r"(?:audio|sound|music|songs?|videos?|images?|photos?|pictures?|pdfs?|wav|mp[34]|png|jpe?g|gif)"
_READS_OR_WRITES = r"(?:read|load|open|save|store|export|output|write to|write out)s?"

_OUTSIDE = {
    "the live network service": (
        rf"{_DOES}(?:download|upload|scrape|crawl|ping|tweet)s? (?!(?:speed|time|size|count|rate|pong)s?\b)"
        rf"|{_DOES}(?:send|post)s?{_FEW} (?:e-?mails?|sms|requests?|notifications?|webhooks?)\b"
        rf"|{_DOES}{_GETS}{_FEW}{_FEW} from{_FEW} {_SERVICE}\b(?! (?:log|resp))"
        rf"|{_DOES}{_GETS} (?:the )?(?:current|live|today.s)(?: \w+)? (?:prices?|weather|rates?|news)\b"
        rf"|{_DOES}(?:calls?|query|queries|connects? to|logs? in ?to|listens? on){_FEW} (?:{_SERVICE}|port)\b"
        rf"|\b(?:(?<!start )(?<!starting )at|running on|(?:connect|talk|listen)\w* (?:to|on)) <?{_ADDRESS}"
        rf"|{_DOES}fetch(?:es)? (?:an? |the )?(?:url\b|<?{_ADDRESS})"
    ),
    "the window": (
        r"\b(?:an?|the|with|simple|graphical)(?: \w+)? (?:g?ui|user interface|widget|dialog|pop-?up)\b"
        rf"|{_DOES}(?:open|show|display|pop up)s? an?(?: \w+)? window\b"
        r"|\b(?:using|with|in) (?:tkinter|pygame|pyqt\d?|pyside\d?|gradio|streamlit|turtle)\b"
    ),
    "the picture": (
        rf"{_DOES}(?:plot|visuali[sz]e|animate)s?\b(?! (?:of|is|are)\b)|\b(?:drawings|visuali[sz]ation)\b"
        rf"|{_DOES}(?:draw|show|display|make|create)s?{_FEW} (?:chart|plot|picture|diagram)s?\b"
    ),
    "the device": (
        r"\b(?:from|with|using|on|via|through|to) (?:the|an?|my)(?: \w+)? "
        r"(?:webcam|camera|microphone|speakers?|printer|gpu|serial port|arduino|clipboard)\b"
        rf"|{_DOES}(?:play|record)s?{_FEW} (?:audio|sound|music|song|video)\b|\btakes? a screenshot\b"
    ),
}
_USES_MEDIA = re.compile(
    rf"{_DOES}(?:{_READS_OR_WRITES}|(?:create|generate|produce|resize)s?)(?: in)?(?: \w+){{0,2}} {_MEDIA}\b"
    r"(?! (?:name|url|tag|size|title)s?\b)",
    re.I | re.M,
)
_USES_FILES = re.compile(
    rf"{_DOES}{_READS_OR_WRITES}{_FEW} (?:files?|folders?|director(?:y|ies))\b(?! ?(?:name|path|size))",
    re.I | re.M,
)
_PATH = re.compile(r"\(.*(?:path|file|dir|folder|src|dest|source)", re.I)
_PART = re.compile(
    r"(?:^|\b(?:an?|one|the|this|me|write) )(?:[\w-]+ ){0,2}?(?:function|class|method)\b", re.I
)
_WHOLE = re.compile(
    r"(?<!\bmy )(?<!\bour )"  # that only says where the code will be used
    r"\b(?:script|app|application|g?ui|widget|website|server|bot|game|tool|dashboard|simulator|boilerplate"
    r"|(?:complete|whole|full)(?: \w+)? program)\b"
    rf"|{_DOES}(?:train|draw)s?\b|\b(?P<program>program)\b",
    re.I,
)
_MADE_WHOLE = re.compile(
    r"\b(?:into|as|add|make (?:it|this)|wrap (?:it|this) in) an?(?: [\w-]+){0,2} "
    r"(?:script|program|app|cli|tool|server|endpoint|bot)\b",
    re.I,
)
_VALUE = re.compile(
    r"\b(?:string|word|sentence|text|character|letter|vowel|palindrome|number|integer|int|digit|prime|factorial"
    r"|fibonacci|list|array|tuple|dict|dictionary|matrix|year|date)s?\b|\w\(",
    re.I,
)


def outside_the_sandbox(prose: str) -> tuple[str, ...]:
    """A live service, a window, a picture or a device."""
    words = _words(prose)
    return tuple(part for part, pattern in _OUTSIDE.items() if re.search(pattern, words, re.I | re.M))


def beyond_a_function(prose: str, interface: Interface) -> tuple[str, ...]:
    """What is left over when the request is met with this one function or class, tested on plain values."""
    words = _words(prose)
    # "A program that reverses a string" is how many people ask for a function: it names the value to work on.
    whole = any(not (found["program"] and _VALUE.search(words)) for found in _WHOLE.finditer(words))
    return _left_over(words, interface, whole=whole and not asks_for_a_part(prose))


def beyond_a_change(prose: str, interface: Interface) -> tuple[str, ...]:
    """The same for a follow-up, which may mention an app without asking for one."""
    words = _words(prose)
    return _left_over(words, interface, whole=bool(_MADE_WHOLE.search(words)))


def asks_for_a_part(prose: str) -> bool:
    """Whichever comes first counts: "a program to plot a sine function" asks for no function."""
    words = _words(prose)
    part, whole = _PART.search(words), _WHOLE.search(words)
    return part is not None and (whole is None or part.start() <= whole.start())


def _left_over(words: str, interface: Interface, *, whole: bool) -> tuple[str, ...]:
    if interface.shape == "script":
        return ()  # it is run from end to end
    parts = []
    if _USES_MEDIA.search(words):
        parts.append("reading or writing the media")
    elif _USES_FILES.search(words) and not _PATH.search(interface.declaration):
        parts.append("reading or writing the files")
    return (*parts, f"the program around this {interface.shape}") if whole else tuple(parts)


def _words(prose: str) -> str:
    """Samples and quoted values ask for nothing."""
    return re.sub(r"[ \t]+", " ", re.sub(rf"(?<!\w)(?:{STRING})", "''", fences.prose(prose)))
