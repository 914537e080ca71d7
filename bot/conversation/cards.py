"""What the conversation itself shows: help, the Home tab and forms."""

from collections.abc import Iterator, Sequence

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.result import Result
from agentcoder.bot.conversation.access import Visit
from agentcoder.bot.core.card import Action, Block, Button, Buttons, Card, Field, Form, Mention, Text
from agentcoder.bot.core.place import Visibility
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.store.tasks import TERMINAL, TaskRow

HOME_TASKS = 8
CONFIRMED = "confirmed"

STARTED = Card(headline="On it", tone="working", blocks=(Text(text="The result will come in a thread."),))
ASK_FORM = Form(
    title="Ask for code",
    action=Action.ASK,
    target="new",
    fields=(
        Field(
            name="text",
            label="What should it do?",
            kind="text",
            hint="An example helps, such as slug('A b') -> 'a-b'",
        ),
        Field(name="code", label="Code to start from", kind="text", required=False),
    ),
    submit="Ask",
)


def example_form(action: Action, target: str, result: Result) -> Form:
    hint = f"A call and its right result, as in {result.name}(...) -> 42. It becomes a test."
    field = Field(name="example", label="What should it have given?", kind="text", hint=hint)
    return Form(title="That's wrong", action=action, target=target, fields=(field,))


def confirm_deletion(task: TaskRow) -> Card:
    button = Button(
        label="Yes, delete", action=Action.DELETE, target=f"{task.id}:{CONFIRMED}", style="danger"
    )
    warning = Text(text="Its messages and files go, for everybody. A saved snippet stays.")
    return Card(headline="Delete this result?", tone="unsure", blocks=(warning, Buttons(buttons=(button,))))


def help_card(policy: Policy, visit: Visit) -> Card:
    terminal = visit.place.platform == TERMINAL
    slash = "/" if terminal else "/agentcoder "
    commands = {
        "search WORDS": "find a saved snippet",
        "stop": "stop your tasks here",
        "usage": "what you have used today",
        "config": "this channel's settings",
    }
    if visit.person.moderator and not terminal:
        commands |= {
            "pause": "start nothing in this channel, until resume",
            "block @name": "take no requests from them, until unblock",
        }
    languages = ", ".join(language.title for language in LANGUAGES.values())
    return Card(
        headline="I write code, test it, and say how sure I am",
        blocks=(
            Text(
                text=f"{'Say' if terminal else 'Mention me or message me, and say'} what you need, with an "
                "example if you have one: “a function that makes a slug; slug('A b') -> 'a-b'”. Paste or "
                f"attach code to have it fixed, tested, made faster or translated. I test {languages}. "
                "In other languages I answer too, and say that nothing ran."
            ),
            Text(text="Reply to a result to change it, add an example or ask about it."),
            Text(text=_on_projects(policy, visit)),
            Text(text="\n".join(f"{slash}{name}: {purpose}" for name, purpose in commands.items())),
            Text(text=" ".join(_privacy(policy)), quiet=True),
        ),
    )


def home_card(tasks: Sequence[TaskRow], library: Sequence[Block] = ()) -> Card:
    ask = Button(label="Ask for code", action=Action.ASK, target="new", style="primary")
    blocks: list[Block] = [Buttons(buttons=(ask,))]
    if not tasks:
        blocks.append(Text(text="None yet. Mention me in a channel, or send me a message."))
    for task in tasks:
        words = " ".join(task.request.text.split())
        summary = f"{(task.verdict or task.state).capitalize()} · {words[:80]}{'…' * (len(words) > 80)}"
        if task.visibility is Visibility.DIRECT:
            blocks.append(Text(text=summary))
        else:
            blocks.append(Mention(text=f"{summary} · in", kind="channel", id=task.channel))
        if task.result is None:
            blocks.append(Buttons(buttons=(Button(label="Stop", action=Action.STOP, target=task.id),)))
        elif task.result.code and not task.request.repository:
            blocks.append(Buttons(buttons=(Button(label="Show", action=Action.REVEAL, target=task.id),)))
    return Card(headline="Your tasks", blocks=(*blocks, *library))


def _on_projects(policy: Policy, visit: Visit) -> str:
    if visit.repository:
        return (
            f"This channel is bound to the repository {visit.repository}: say what is wrong in it, and get a "
            "patch. The parts that matter go to the model, and results stay in the channels bound to it."
        )
    may_bind = visit.person.moderator and policy.repositories_at(visit.place)
    binding = " `config repository NAME` binds one of my repositories to this channel." if may_bind else ""
    return f"Attach a zip of a small project, and get a patch for it.{binding}"


def _privacy(policy: Policy) -> Iterator[str]:
    if policy.model_host:
        model = f"the model {policy.model}" if policy.model else "the model"
        yield f"Your request and any code in it go to {model} at {policy.model_host}."
    else:
        yield f"I use the embedded model {policy.model}".strip() + ", so your code stays on my machine."
        yield "That model is slow and weak: an admin can set a better one."
    yield "Code runs in a sandbox with no network."
    days = policy.retention_days
    kept = f"for {days} day{'s' * (days != 1)}" if days else "until an admin erases them"
    yield f"Requests and results are kept {kept}, and saved snippets until they are deleted."
