"""The agents' prompts. A template's first paragraph is the system turn, and the rest the user's.

A template of the same name in `compact/` is the call for a small model, and sets how that is steered.
Where there is none, a small model is not asked.
"""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agentcoder.agents.files import sampled
from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.models.protocol import CallKey, Compact, Prompt, Reply, Turn

_FOLDER = Path(__file__).parent
_STEERING = set(Compact.model_fields) - {"turns"}
_templates = Environment(
    loader=FileSystemLoader(_FOLDER),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters["fenced"] = lambda code, tag="": fenced(
    code.removeprefix("\ufeff").replace("\r\n", "\n"), tag
)
_templates.filters["sampled"] = sampled


def prompt(key: CallKey, values: dict[str, Any], **settings: Any) -> Prompt:
    """The template is named after the call's purpose."""
    values = values | {"candidate": key.candidate}
    compact = None
    if (_FOLDER / "compact" / f"{key.purpose}.j2").exists():
        small = _templates.get_template(f"compact/{key.purpose}.j2").make_module(values)
        steering = {name: value for name, value in vars(small).items() if name in _STEERING}
        compact = Compact(turns=_turns(str(small)), **steering)
    turns = _turns(_templates.get_template(f"{key.purpose}.j2").render(values))
    return Prompt(key=key, turns=turns, compact=compact, **settings)


def again(first: Prompt, reply: Reply, reason: str) -> Prompt:
    """The call once more, with what was wrong. A small model would only repeat a reply that it is shown."""
    said = (
        Turn(role="assistant", content=reply.text),
        Turn(role="user", content=f"{reason}\nReply again, in full."),
    )
    compact = first.compact and first.compact.model_copy(
        update={
            "temperature": 0.7,
            "max_tokens": first.compact.max_tokens and first.compact.max_tokens * (2 if reply.cut_off else 1),
        }
    )
    return first.model_copy(update={"turns": first.turns + said * bool(reply.text), "compact": compact})


def _turns(text: str) -> tuple[Turn, ...]:
    system, _, user = text.strip().partition("\n\n")
    return Turn(role="system", content=system), Turn(role="user", content=user.strip())
