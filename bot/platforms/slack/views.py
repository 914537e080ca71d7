"""Forms, long cards and the Home tab, as Slack views."""

from collections.abc import Mapping

from pydantic import BaseModel

from agentcoder.bot.core.card import Action, Card, Field, Form
from agentcoder.bot.core.place import Place
from agentcoder.bot.platforms.slack.blocks import TEXT_BYTES, VIEW, clip, plain, render
from agentcoder.bot.platforms.slack.text import Json


class ViewContext(BaseModel, frozen=True):
    """What a view is about. Slack hands it back with each click, so views outlive a restart."""

    place: Place
    action: Action | None = None
    target: str = ""
    depth: int = 1  # a modal's place in its stack


def modal(content: Card | Form, place: Place, names: Mapping[str, str], depth: int = 1) -> Json:
    if isinstance(content, Card):
        about = ViewContext(place=place, depth=depth)
        return {**notice(content, names), "private_metadata": about.model_dump_json()}
    return {
        "type": "modal",
        "callback_id": "form",
        "title": plain(content.title, 24),
        "submit": plain(content.submit, 24),
        "blocks": [_input(field) for field in content.fields],
        "private_metadata": ViewContext(
            place=place, action=content.action, target=content.target, depth=depth
        ).model_dump_json(),
    }


def notice(card: Card, names: Mapping[str, str]) -> Json:
    return {
        "type": "modal",
        "title": plain("agentcoder", 24),
        "close": plain("Close", 24),
        "blocks": render(card, names, VIEW),
    }


def home(card: Card, place: Place, names: Mapping[str, str]) -> Json:
    return {
        "type": "home",
        "blocks": render(card, names, VIEW),
        "private_metadata": ViewContext(place=place).model_dump_json(),
    }


def origin(view: Json) -> ViewContext:
    return ViewContext.model_validate_json(view["private_metadata"])


def values(view: Json) -> dict[str, str]:
    """What was entered in a form. A field left empty gives an empty string."""
    return {
        name: state.get("value") or state.get("selected_conversation") or state.get("selected_user") or ""
        for block in view["state"]["values"].values()
        for name, state in block.items()
    }


def _input(field: Field) -> Json:
    element: Json
    match field.kind:
        case "channel":
            element = {"type": "conversations_select", "filter": {"include": ["public", "private"]}}
            initial = "initial_conversation"
        case "person":
            element, initial = {"type": "users_select"}, "initial_user"
        case _:
            element, initial = (
                {"type": "plain_text_input", "multiline": field.kind == "text"},
                "initial_value",
            )
    if field.initial:
        element[initial] = clip(field.initial, TEXT_BYTES)
    return {
        "type": "input",
        "block_id": field.name,
        "label": plain(field.label, 2000),
        "element": {**element, "action_id": field.name},
        "optional": not field.required,
        **({"hint": plain(field.hint, 2000)} if field.hint.strip() else {}),
    }
