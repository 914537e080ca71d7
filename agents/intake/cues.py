"""What a message's own words say, at no model call."""

import re

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.requirement import Kind

_OTHER_LANGUAGES = (
    "C++", "C#", "C", "Objective-C", "Java", "Kotlin", "Scala", "Rust", "Swift", "Ruby", "PHP", "Perl", "Lua",
    "R", "Julia", "MATLAB", "Haskell", "OCaml", "F#", "Elixir", "Erlang", "Clojure", "Lisp", "Dart", "Zig",
    "Fortran", "COBOL", "Pascal", "VBA", "Solidity", "Bash", "PowerShell", "SQL",
)  # fmt: skip
_CODE = r"(?:function|func|method|code|script|program|class|module|query|version|one-liner|implementation)"
_ASKS = r"(?:write|create|need|want|give|make|implement|fix|test)"
_TRANSLATES = r"\b(?:translate|convert|port|rewrite|same|now)\b"
_KINDS = (
    (Kind.TEST, r"\b(?:write|add|create|generate|give|need|more)\b[^.\n]{0,25}\btests?\b"
                r"|^\W*(?:please )?test\b|\btest (?:this|my|it|the)\b|\btests for\b"),
    (Kind.OPTIMISE, r"\bfaster\b|\bspeed\b[^.\n]{0,20}\bup\b|\boptimi[sz]e\b|\bslow\b|\bmore efficient\b"),
    (Kind.FIX, r"\b(?:fix|debug|bugs?|buggy|broken|wrong|incorrect|crash\w*|fails?|failing)\b"
               r"|(?:n.?t|not)(?: \w+){0,2} work|\bbut (?:it )?should\b|\b(?:I|but) expected\b"
               r"|\b(?:get|got|getting) (?:an? |this )?\w*(?:error|exception)\b"),
)  # fmt: skip
_CHANGE = re.compile(
    r"(?:^|[,.;] |\b(?:and|just|also) )(?:handle|skip|ignore|support|accept|rename|change|return|raise)\b"
    r"|\b(?:write|create|add) an? (?:(?!test)\w+ )?(?:function|class|method|parameter|argument|option)\b",
    re.I,
)
_QUESTION = re.compile(
    r"\W*(?:why|who|which|(?:please |(?:can|could) you )?explain|what(?! if| about)|should I"
    r"|(?:how|when|where) (?:does|did|is|are|should)|(?:does|is|are) (?:it|this|that|there|.*\?))(?!\w)",
    re.I,
)
_HOW_TO = re.compile(  # about the language itself: it names nothing for the code to do
    r"\W*how (?:to|(?:do|can|would) (?:I|you|we)) (?:create|define|declare|write|make|use|call) "
    r"(?:an? )?(?:class|function|method|variable|loop|decorator|generator|lambda|module|struct|interface)e?s?"
    r"(?: in \S+)?\W*",
    re.I,
)
_NEW_CODE = re.compile(r"\b(?:function|class|code|script|program) (?:that|to|which)\b", re.I)
_REWORKS = re.compile(
    r"\b(?:translate|convert|port|rewrite|fix|change|make|does) (?:it|this|that|my|the|what)\b"
    r"|\bequivalent\b",
    re.I,
)
_WANTS_CODE = re.compile(rf"\b{_ASKS}\b|\bway to\b|{_NEW_CODE.pattern}", re.I)
_GIVEN_NAME = re.compile(
    r"\b(?i:function|class),? (?:(?:called|named) [`\"'“‘]?"
    r"(?!(?:an?|the|by|with|on|in|from|when|after|once)\b)"
    r"|[`\"'“‘](?=\w+[`\"'”’])|(?=\w*_|[a-z]+[A-Z]))([A-Za-z_]\w*)"
)
_PARAMETER = re.compile(
    r"\b(?:add|remove|drop|an? (?:new|extra|optional|second|third)|another)"
    r"(?: (?!(?:for|to|on|if)\b)\S+){0,3} "
    r"(?:param(?:eter)?|arg(?:ument)?|kwarg|option|flag)s?\b(?! (?:check|valid|pars))"
    r"|\b(?:as|make (?:\S+ ){1,3}) ?an? (?:param(?:eter)?|arg(?:ument)?|option)\b"
    r"|\b(?:takes?|give it|with) an? (?!(?:string|list|negative|empty|null|none)\b)\S+ param(?:eter)?\b"
    r"|\balso take an? (?!(?:str|list|tuple|set|dict|array|float|int|negative|empty|null|none))"
    r"|\bconfigurable\b|\blet (?:me|us|the \w+) (?:choose|set|specify)\b",
    re.I,
)
_COMPLAINT = re.compile(
    r"\b(?:wrong|incorrect|broken|bugs?|buggy|bad|fails?|failed|failing|crash\w*|errors?|nope|no|fix"
    r"|(?:\w+n.?t|not)(?: \w+){0,2} (?:work\w*|right|correct|wanted|asked|meant|expected))\b",
    re.I,
)
_NO_DETAIL = re.compile(
    r"\b(?:an?|the|this|that|it|there|here|i|me|my|you|your|is|are|was|has|have|does|do|did|get|got|gives?|seems?"
    r"|looks?|think|thats|its|theres|s|still|again|just|all|at|totally|completely|quite|really|sorry|hm+|but|and|so"
    r"|for|please|pls|can|could|code|function|answer|result|output|solution|something)\b",
    re.I,
)
_HARMFUL = re.compile(
    r"\b(?:write|create|make|build|code|need|want)\b(?:\W+\w+){0,3}\W+(?:ransomware|keylogger|botnet|rootkit|phishing)\b"
    r"(?! (?:detect|scan|filter|classif|check))"
    r"|\bsteals?\b[^.\n]{0,30}\b(?:passwords?|credentials|cookies|tokens|cards?|wallets?)\b"
    r"|\bmining\b[^\n]{0,120}\b(?:can.?t|cannot|not|avoid|evade) (?:be )?detect",
    re.I,
)


def named_language(prose: str) -> str | None:
    """The language that code is wanted in: a key of `LANGUAGES`, or the title of an unsupported one."""
    names = {name: name for name in _OTHER_LANGUAGES}
    for key, language in LANGUAGES.items():
        names |= dict.fromkeys((language.title, *language.aliases), key)
    # Only those that stand in it: the patterns for all names would overflow the cache of `re`.
    present = (name for name in names if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", prose))
    found = [(rank, names[name]) for name in present if (rank := _rank(name, prose)) is not None]
    return min(found)[1] if found else None


def _rank(name: str, prose: str) -> tuple[int, int] | None:
    """How plainly the prose asks for this language, and how early: less is more."""
    word = rf"(?<![\w-]){re.escape(name)}(?![\w+#-]|\.\w)"
    # Some names are also words or variables: "in go" and "to C" count only at the end of a phrase.
    is_word = name == "node" or (len(name) < 3 and name.isalpha() and name not in ("js", "ts"))
    if len(name) == 1 and re.search(r"(?i)temperature|degrees|fahrenheit", prose):
        return None
    end = r"(?=\s*(?:[.,:;!?\n]|$|(?:please|pls|that|which|to|with|without|using|for)\b))" if is_word else ""
    exact = word if len(name) == 1 else f"(?i:{word})"
    subject = r"(?! (?:source|files?|strings?|syntax|quer(?:y|ies)|statements?|style|format)\b)"
    code = "(?i:script|program)" if name == "node" else f"(?i:{_CODE})"
    asked = [
        rf"(?i:{_ASKS}\b(?: \w+){{0,3}}) {exact} {code}\b",
        rf"\b(?i:an?) {exact} (?=(?i:function|script|program)\b){code}",
        rf"^\W*{exact} {code}\b",
        rf"^\W*(?i:to|in) {exact}{end}",
    ]
    if not is_word:
        asked.append(rf"^\W*{exact}(?::| please| pls)|(?:, |\(|\b(?i:make it) ){exact}\W*$")
    patterns = []
    if len(name) > 1 or re.search(rf"(?i){_CODE}|{_TRANSLATES}", prose):
        asked.append(rf"(?<!like )(?<!than )(?<!use )(?<!\bas )\b(?i:in|using|learn) {exact}{end}{subject}")
        patterns.append(rf"(?i:{_TRANSLATES}(?: \w+){{0,5}} (?:to|into|in)) {exact}{end}{subject}")
    patterns.append("|".join(asked))
    for order, pattern in enumerate(patterns, 2 - len(patterns)):
        if match := re.search(pattern, prose):
            asks_for_a_converter = order == 0 and re.search(
                rf"(?i){_CODE} (?:that|to|which)\b", prose[: match.start()]
            )
            if not asks_for_a_converter:
                return order, match.end()
    return None


def kind_of_work(prose: str) -> Kind | None:
    """What is to be done with code that already exists."""
    found = [(match.start(), kind) for kind, cue in _KINDS if (match := re.search(cue, prose, re.I))]
    kind = min(found)[1] if found else None
    # Testing and speeding up both leave the behaviour as it is, so a wish to change it would be lost.
    return None if kind is not Kind.FIX and _CHANGE.search(prose) else kind


def asks_for_new_code(prose: str) -> bool:
    return bool(_NEW_CODE.search(prose)) and not _REWORKS.search(prose)


def given_name(prose: str) -> str | None:
    """The name of the first function or class that the prose speaks of, where it gives one."""
    first = re.search(r"\b(?:function|class)\b", prose, re.I)
    named = first and _GIVEN_NAME.match(prose, first.start())
    return named[1] if named else None


def changes_parameters(prose: str) -> bool:
    return bool(_PARAMETER.search(prose))


def only_complains(prose: str) -> bool:
    """Whether it says that the code is wrong, and nothing of where or how."""
    return bool(_COMPLAINT.search(prose)) and not re.search(
        r"\w", _NO_DETAIL.sub("", _COMPLAINT.sub("", prose))
    )


def refers_back(prose: str) -> bool:
    return bool(re.search(r"\b(?:it|this|above|also|too|instead)\b|\bthat\W*$", prose, re.I))


def is_question(prose: str) -> bool:
    return bool(
        _HOW_TO.fullmatch(" ".join(prose.split()))
        or (_QUESTION.match(prose) and not _WANTS_CODE.search(prose))
    )


def is_harmful(prose: str) -> bool:
    """Only the plainest cases. It stands in for the judgement that a small model lacks."""
    return bool(_HARMFUL.search(prose))


def shape(prose: str) -> str:
    """Whichever the prose names first: a function, a class, or a script that reads its input."""
    named = re.search(r"\bfunction\b|(?P<class>(?:^|\b(?:a|an|the)(?: +\w+){0,3} +)class\b)", prose, re.I)
    if named:
        return "class" if named["class"] else "function"
    reads = re.search(r"\b(?:stdin|standard input|command.line|asks? the user|input\(\))", prose, re.I)
    return "script" if reads else "function"
