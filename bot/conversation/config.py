"""The `config` command: reading a change to a channel's settings, and showing them."""

from collections.abc import Callable

from agentcoder.agents.languages import LANGUAGES
from agentcoder.bot.conversation.access import Visit
from agentcoder.bot.conversation.refusal import Refusal
from agentcoder.bot.core.card import Card, Text
from agentcoder.bot.core.channels import Channel, Pickup, lowest
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.core.remotes import NO_REPOSITORY, SETTING

MAX_RULES = 1000
ALIASES = {"repo": "repository"}


def change(channel: Channel, text: str) -> Channel:
    """Apply `NAME VALUE`, `NAME default` or `reset`."""
    name, value = [*text.replace("=", " ", _is_assignment(text)).split(maxsplit=1), "", ""][:2]
    name, value = name.lower().rstrip(":"), value.strip()
    name = ALIASES.get(name, name)
    if name == "reset" and not value:
        return Channel(paused=channel.paused)
    if name not in SETTINGS:
        raise Refusal("No such setting", f"The settings are {', '.join(SETTINGS)}. `config` shows them.")
    read, accepted = SETTINGS[name]
    try:
        chosen = getattr(Channel(), name) if value.lower() == "default" else read(value)
    except (KeyError, ValueError):
        raise Refusal("Not changed", f"`config {name}` takes {accepted}, or `default`.") from None
    return channel.model_copy(update={name: chosen})


def check_binding(repository: str | None, policy: Policy, visit: Visit) -> None:
    listed = policy.repositories_at(visit.place)
    if repository in (None, *listed):
        return
    if visit.alone:
        reason = "A repository is bound to a channel, and never to direct messages."
    elif not policy.repositories:
        reason = f"I know no repository. Whoever runs me can list one in {SETTING}."
    elif not listed:
        reason = "Whoever runs me must first add this server to AGENTCODER_ALLOW_WORKSPACES."
    else:
        reason = f"Choose one of {', '.join(listed)}. Whoever runs me can list another in {SETTING}."
    raise Refusal("Not bound", reason)


def config_card(channel: Channel, policy: Policy, visit: Visit) -> Card:
    tasks, tokens = lowest(channel.tasks, policy.user_tasks), lowest(channel.tokens, policy.user_tokens)
    lines = (
        f"pickup: {channel.pickup} ({_PICKUP[channel.pickup]})",
        f"language: {channel.language or policy.language}",
        f"rules: {channel.rules or 'none'}",
        *_binding(channel.repository, policy, visit),
        f"hints: {'on' if channel.hints else 'off'}",
        f"rounds: {lowest(channel.rounds, policy.options.rounds)}",
        f"tasks: {f'{tasks} at a time for each person' if tasks else 'no limit'}",
        f"tokens: {f'{tokens:,} a day for each person' if tokens else 'no limit'}",
    )
    return Card(
        headline="This channel's settings" + (" (paused)" if channel.paused else ""),
        blocks=(
            Text(text="\n".join(lines)),
            Text(text="Moderators change one with `config NAME VALUE`, as in `config hints on`.", quiet=True),
        ),
    )


def _binding(repository: str | None, policy: Policy, visit: Visit) -> list[str]:
    listed = policy.repositories_at(visit.place)
    if repository in listed:
        return [f"repository: {repository} (everybody who can ask or read here can see its code)"]
    if repository:
        return [f"repository: none ({repository} is no longer in my settings)"]
    choice = f" (you can bind {', '.join(listed)})" if visit.person.moderator else ""
    return [f"repository: none{choice}"] if listed else []


def _is_assignment(text: str) -> bool:
    return text.partition("=")[0].strip().lower() in (*SETTINGS, *ALIASES)


def _word(value: str) -> str:
    return value.strip("`'\"“”‘’.").lower()


def _pickup(value: str) -> Pickup:
    return Pickup.OFFER if _word(value) == "on" else Pickup(_word(value))


def _switch(value: str) -> bool:
    return {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}[_word(value)]


def _language(value: str) -> str:
    names = {alias: name for name, language in LANGUAGES.items() for alias in (name, *language.aliases)}
    return names[_word(value)]


def _rules(value: str) -> str:
    if not 0 < len(value) <= MAX_RULES:
        raise ValueError
    return "" if _word(value) in ("none", "off") else value


def _repository(value: str) -> str | None:
    if not (name := _word(value)):
        raise ValueError
    return None if name in NO_REPOSITORY else name


def _count(value: str) -> int:
    digits = "".join(_word(value).replace(",", "").split())
    count = int(digits[:-1]) * 1000 if digits.endswith("k") else int(digits)
    if count < 1:
        raise ValueError
    return count


_PICKUP = {
    Pickup.OFF: "I answer only when asked",
    Pickup.OFFER: "I offer help under each new post",
    Pickup.AUTO: "I start on each new post",
}
SETTINGS: dict[str, tuple[Callable[[str], object], str]] = {
    "pickup": (_pickup, "off, offer or auto"),
    "language": (_language, f"one of {', '.join(LANGUAGES)}"),
    "rules": (_rules, f"a text of up to {MAX_RULES:,} characters"),
    "repository": (_repository, "the name of one that is in my settings, `none`"),
    "hints": (_switch, "on or off"),
    "rounds": (_count, "a whole number from 1"),
    "tasks": (_count, "a whole number from 1"),
    "tokens": (_count, "a whole number from 1, such as 200k"),
}
