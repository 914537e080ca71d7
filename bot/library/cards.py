"""How snippets look, on any platform."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from agentcoder.agents.files import diff
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.effects import effects
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.card import Action, Block, Button, Buttons, Card, Code, Mention, Step, Text, Tone
from agentcoder.bot.core.place import Visibility
from agentcoder.bot.core.text import listed
from agentcoder.bot.delivery.edits import diff_block
from agentcoder.bot.delivery.wording import clip, dotted, evidence_line, never_ran
from agentcoder.bot.store.snippets import Saved, Snippet, SnippetVersion
from agentcoder.bot.store.tasks import TERMINAL

PREFIX = "s:"  # tells a snippet from a task, in a button's target
DISMISS = "dismiss"
VERSIONS_SHOWN = 5

Listed = Sequence[tuple[Snippet, Result]]


def snippet_card(snippet: Snippet, saved: Saved) -> Card:
    result = saved.result
    blocks = [
        *_warnings(snippet),
        *_never_ran(result),
        Text(text=clip(saved.request, 400)),
        Code(code=result.code or "", language=snippet.language),
        *(Text(text=text) for text in (result.explanation, evidence_line(result)) if text),
        *(Step(tone="unsure", label="Assumed", text=clip(text, 400)) for text in result.assumptions),
        *_effects(snippet, result),
        *_origin(snippet, saved),
        Buttons(buttons=tuple(_buttons(snippet, result))),
    ]
    return Card(
        headline=dotted("Snippet", snippet.name, _standing(snippet, result)),
        tone=_tone(snippet, result),
        blocks=tuple(blocks),
        files=result.files,
        footer=dotted(f"Version {snippet.version}", f"last checked {snippet.checked_at:%Y-%m-%d}"),
    )


def saved_card(snippet: Snippet, history: Sequence[SnippetVersion], *, changed: bool) -> Card:
    seen = "Only you can find it until you share it." if snippet.private else "`search` finds it."
    if snippet.repository:
        seen += f" It stays in the channels that are bound to {snippet.repository}."
    changes = list(_changes(history[-2].saved, history[-1].saved)) if changed and len(history) > 1 else []
    return Card(
        headline=dotted("Saved" if changed else "Already saved", snippet.name, f"version {snippet.version}"),
        tone="good",
        blocks=(
            *_never_ran(history[-1].saved.result),
            *changes,
            Text(text=seen),
            Buttons(buttons=(_button(snippet, "Show", Action.SHOW),)),
        ),
    )


def versions_card(snippet: Snippet, history: Sequence[SnippetVersion]) -> Card:
    blocks: list[Block] = []
    for before, version in list(pairwise([None, *history]))[::-1][:VERSIONS_SHOWN]:
        assert version is not None
        saved = version.saved
        said = dotted(
            f"{saved.saved_at:%Y-%m-%d}",
            saved.author_name,
            never_ran(saved.result),
            clip(saved.request.rpartition("\n")[2]),
        )
        blocks.append(Step(tone="neutral", label=f"Version {version.number}", text=said))
        blocks += _changes(before.saved, saved) if before else ()
    return Card(headline=dotted("Versions", snippet.name), blocks=tuple(blocks))


def found_card(query: str, snippets: Listed) -> Card:
    if not snippets:
        advice = "Try other words, or ask me to write it." if query else "Save a verified result to start it."
        return Card(
            headline="No snippet found" if query else "The library is empty", blocks=(Text(text=advice),)
        )
    headline = f"Snippets for “{clip(query, 60)}”" if query else "Latest snippets"
    return Card(headline=headline, blocks=tuple(listing(snippets)))


def listing(snippets: Listed) -> Iterator[Block]:
    for snippet, result in snippets:
        about = dotted(
            snippet.language, _standing(snippet, result), never_ran(result), clip(snippet.summary, 120)
        )
        yield Step(tone=_tone(snippet, result), label=snippet.name, text=about)
    if snippets:
        yield Buttons(buttons=tuple(_button(snippet, snippet.name, Action.SHOW) for snippet, _ in snippets))


def _tone(snippet: Snippet, result: Result) -> Tone:
    if not snippet.trusted:
        return "bad"
    return "unsure" if result.verdict is Verdict.PARTIAL else "good"


def _never_ran(result: Result) -> Iterator[Block]:
    if result.not_run:
        yield Step(tone="unsure", label="Never ran", text=clip(listed(result.not_run), 600))


def _standing(snippet: Snippet, result: Result) -> str:
    return dotted(
        "partly verified" if result.verdict is Verdict.PARTIAL else None,
        "private" if snippet.private else None,
        f"only with {snippet.repository}" if snippet.repository else None,
        "disputed" if snippet.dispute else None,
        "fails its tests" if snippet.failure else None,
    )


def _warnings(snippet: Snippet) -> Iterator[Block]:
    if snippet.dispute:
        yield Step(tone="bad", label="Disputed", text=snippet.dispute)
    if snippet.failure:
        yield Step(tone="bad", label="Last check", text=snippet.failure)


def _effects(snippet: Snippet, result: Result) -> Iterator[Block]:
    language = LANGUAGES[snippet.language]
    sources = language.sources(result.work.files).values() if result.work else ()
    if found := dict.fromkeys(effect for code in sources for effect in effects(code, language)):
        yield Step(tone="unsure", label="Note", text=f"This code {listed(found)}.")


def _origin(snippet: Snippet, saved: Saved) -> Iterator[Block]:
    """An imported snippet's people and channels mean nothing here, and a private channel is not named."""
    if snippet.platform == TERMINAL or saved.place.workspace != snippet.workspace:
        if saved.place.platform != TERMINAL and snippet.author_name:
            yield Text(text=f"Asked for by {snippet.author_name}", quiet=True)
        return
    yield Mention(text="Asked for by", kind="person", id=snippet.author)
    if saved.author != snippet.author:
        yield Mention(text="Changed by", kind="person", id=saved.author)
    if saved.place.visibility is Visibility.PUBLIC:
        yield Mention(text="In", kind="channel", id=saved.place.channel)


def _changes(before: Saved, after: Saved) -> Iterator[Block]:
    old, new = before.result.work, after.result.work
    # The main file may have had another name.
    if old and new and (changed := diff(old.files.having(new.files.main, old.files.code), new.files)):
        yield diff_block(changed)
    else:
        yield Text(text="Only the tests changed.", quiet=True)


def _buttons(snippet: Snippet, result: Result) -> Iterator[Button]:
    if snippet.platform != TERMINAL:
        yield _button(snippet, "Share", Action.SHARE)
    if not result.project:
        yield _button(snippet, "Recheck", Action.RECHECK)
        yield _button(snippet, "That's wrong", Action.DISPUTE)
    if snippet.dispute:
        yield Button(
            label="Dismiss the dispute", action=Action.DISPUTE, target=f"{target(snippet)}:{DISMISS}"
        )
    if snippet.version > 1:
        yield _button(snippet, "Versions", Action.VERSIONS)
    yield _button(snippet, "Rename", Action.RENAME)
    yield _button(snippet, "Delete", Action.REMOVE)


def target(snippet: Snippet) -> str:
    return PREFIX + snippet.id


def _button(snippet: Snippet, label: str, action: Action) -> Button:
    return Button(label=label, action=action, target=target(snippet))
