"""Every setting, and what each part of the bot is given from them."""

import difflib
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import quote, unquote, urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)

from agentcoder.agents.models.config import ModelConfig
from agentcoder.agents.request import Options
from agentcoder.agents.spec import GoalName
from agentcoder.bot.core.environment import USUAL_PREFIXES, default_home, read_environment
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.core.prices import Prices
from agentcoder.bot.core.remotes import Remote, read_remotes

if TYPE_CHECKING:
    from agentcoder.sandbox.factory import SandboxConfig


def variable(field: str) -> str:
    usual = field.upper().startswith(USUAL_PREFIXES) and field != "slack_listen"
    return field.upper() if usual else f"AGENTCODER_{field.upper()}"


def _split(value: Any) -> Any:
    return re.findall(r"""[^\s,;"'\[\]]+""", value) if isinstance(value, str) else value


def _requirements(value: Any) -> Any:
    """A comma also stands inside one requirement, as in `numpy>=2,<3` or `a[b,c]`."""
    return (
        re.split(r"(?:,\s*|(?<![,=<>])\s+)(?=\w)(?![^\[]*\])", value.strip(", "))
        if isinstance(value, str)
        else value
    )


def _remotes(value: Any) -> Any:
    return read_remotes(value) if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _url(value: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(value)
        if parts.scheme in ("http", "https", "ws", "wss") and parts.hostname and parts.port != 0:
            return value
    raise ValueError("it should be a whole address, such as https://example.com/v1")


def _address(value: str) -> str:
    found = re.fullmatch(r"(?:(\S*):)?(\d{1,5})", value, re.ASCII)
    if not found or int(found[2]) > 65535:
        raise ValueError("it should be a host and a port, such as 127.0.0.1:8000")
    return f"{found[1] or '127.0.0.1'}:{found[2]}"


def _token(value: SecretStr) -> SecretStr:
    if not re.fullmatch("[ -~]*", value.get_secret_value()):
        raise ValueError("it holds a character that no token has, so copy it again")
    return value


Names = Annotated[frozenset[str], BeforeValidator(_split)]
Url = Annotated[str, AfterValidator(_url)]
Address = Annotated[str, AfterValidator(_address)]
Token = Annotated[SecretStr, AfterValidator(_token)]
Lower = BeforeValidator(_lower)

_LINK_HOSTS = """github.com raw.githubusercontent.com gist.github.com gist.githubusercontent.com
    api.github.com gitlab.com pastebin.com paste.pythondiscord.com bpa.st dpaste.com dpaste.org hastebin.com
    hst.sh paste.rs paste.debian.net"""
LINK_HOSTS = frozenset(_LINK_HOSTS.split())


class Settings(BaseModel):
    """Field `x` is the variable `AGENTCODER_X`. `.env.example` explains each."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    home: Path = Field(default_factory=default_home)
    database_url: SecretStr | None = None

    openai_api_key: Token | None = None
    openai_base_url: Url | None = None
    model: str | None = None
    programmer_model: str | None = None
    tester_model: str | None = None
    witness_model: str | None = None
    vision_model: str | None = None
    local_model: str | None = None
    model_calls: PositiveInt | None = None
    model_seconds: PositiveInt = int(ModelConfig().deadline_seconds)
    model_stall_seconds: PositiveFloat = ModelConfig().stall_seconds
    reasoning_effort: Annotated[str | None, Lower] = None
    reply_tokens: PositiveInt | None = None
    input_price: NonNegativeFloat = 0  # for a million tokens
    output_price: NonNegativeFloat = 0
    currency: str = "$"

    strategy: Annotated[str, Lower] = Options().strategy
    rounds: PositiveInt = Options().rounds
    task_tokens: PositiveInt = Options().max_tokens
    task_seconds: PositiveInt = int(Options().max_seconds)
    language: Annotated[str, Lower] = "python"
    gather_seconds: NonNegativeFloat = 60
    link_hosts: Annotated[Names, Lower] = LINK_HOSTS
    repositories: Annotated[tuple[Remote, ...], BeforeValidator(_remotes)] = ()

    sandbox: Annotated[Literal["auto", "docker", "bubblewrap"], Lower] = "auto"
    sandbox_packages: Annotated[tuple[str, ...], BeforeValidator(_requirements)] = ()
    sandbox_languages: Annotated[Names, Lower] = frozenset()
    sandbox_runtime: str | None = None
    sandbox_containers: PositiveInt = 16

    slack_bot_token: Token | None = None
    slack_app_token: Token | None = None
    slack_signing_secret: Token | None = None
    slack_api_url: Url | None = None
    slack_listen: Address = "127.0.0.1:3000"
    discord_token: Token | None = None
    discord_api_url: Url | None = None
    discord_gateway_url: Url | None = None

    allow_workspaces: Names = frozenset()
    allow_channels: Names = frozenset()
    allow_users: Names = frozenset()
    allow_roles: Names = frozenset()
    allow_outsiders: bool = False
    moderators: Names = frozenset()
    user_tasks: NonNegativeInt = 3
    workspace_tasks: NonNegativeInt = 0
    user_daily_tokens: NonNegativeInt = 500_000
    workspace_daily_tokens: NonNegativeInt = 0
    save_roles: Names = frozenset()
    share_by_dm: Annotated[Names, Lower] = Policy().share_by_dm

    worker_slots: NonNegativeInt | None = None  # by default, what suits the model
    queue_limit: PositiveInt = 500
    outage_seconds: PositiveInt = 300
    drain_seconds: NonNegativeInt = 25
    retention_days: NonNegativeInt = 90
    health_listen: Address = "127.0.0.1:9464"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Lower] = "info"

    @field_validator("database_url")
    @classmethod
    def _check_database(cls, url: SecretStr | None) -> SecretStr | None:
        from sqlalchemy import exc, make_url

        if url is None:
            return None
        try:
            parts = make_url(url.get_secret_value())
            kind = parts.get_backend_name()
            if kind in ("postgres", "postgresql") or (kind == "sqlite" and parts.database not in _NO_FILE):
                return url
        except (exc.ArgumentError, ValueError):
            pass
        raise ValueError(
            "it should be like postgresql://user:password@host/name or sqlite:///path/to/file.db"
        )

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        from sqlalchemy import URL

        return URL.create("sqlite", database=str(self.home / "agentcoder.db")).render_as_string()

    @property
    def shared(self) -> bool:
        """Whether several processes can work from the database."""
        return self.database.startswith("postgres")

    @property
    def secrets(self) -> tuple[str, ...]:
        """What must never reach a prompt, a log or a message."""
        values = [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
        tokens = [token for remote in self.repositories if (token := remote.token.get_secret_value())]
        values += [*tokens, *(quote(token, safe="=+") for token in tokens)]
        passwords = re.findall(r"://[^:/]*:(\S+)@", f"{self.database}\n{self.openai_base_url}")
        return tuple(dict.fromkeys([*values, *passwords, *map(unquote, passwords)]))

    @property
    def models(self) -> ModelConfig:
        return ModelConfig(
            api_key=self.openai_api_key,
            base_url=self.openai_base_url,
            model=self.model,
            programmer_model=self.programmer_model,
            tester_model=self.tester_model,
            witness_model=self.witness_model,
            vision_model=self.vision_model,
            local_model=self.local_model,
            calls=self.model_calls,
            deadline_seconds=self.model_seconds,
            stall_seconds=self.model_stall_seconds,
            effort=self.reasoning_effort,
            reply_tokens=self.reply_tokens,
        )

    @property
    def prices(self) -> Prices:
        return Prices(input=self.input_price, output=self.output_price, currency=self.currency)

    @property
    def sandbox_config(self) -> "SandboxConfig":
        from agentcoder.sandbox.factory import SandboxConfig

        return SandboxConfig(
            backend=self.sandbox,
            packages=self.sandbox_packages,
            languages=tuple(sorted(map(language_named, self.sandbox_languages))),
            runtime=self.sandbox_runtime,
            containers=self.sandbox_containers,
        )

    def options(self) -> Options:
        from agentcoder.agents.strategies import STRATEGIES

        if self.strategy not in STRATEGIES:
            raise UsageError(f"There is no strategy {self.strategy!r}: choose from {', '.join(STRATEGIES)}.")
        return Options(
            strategy=self.strategy,
            rounds=self.rounds,
            max_tokens=self.task_tokens,
            max_seconds=self.task_seconds,
        )

    def policy(self) -> Policy:
        return Policy(
            workspaces=self.allow_workspaces,
            channels=self.allow_channels,
            users=self.allow_users,
            roles=self.allow_roles,
            outsiders=self.allow_outsiders,
            moderators=self.moderators,
            user_tasks=self.user_tasks,
            workspace_tasks=self.workspace_tasks,
            user_tokens=self.user_daily_tokens,
            workspace_tokens=self.workspace_daily_tokens,
            save_roles=self.save_roles,
            share_by_dm=self.share_by_dm,
            repositories=tuple(remote.name for remote in self.repositories),
            options=self.options(),
            language=language_named(self.language),
            model=self.models.name,
            model_host="" if self.models.embedded else self.models.host,
            gather_seconds=self.gather_seconds,
            prices=self.prices,
            retention_days=self.retention_days,
            secrets=self.secrets,
        )


_NO_FILE = (None, "", ":memory:")
FIELDS = {variable(field): field for field in Settings.model_fields}


def language_named(name: str) -> str:
    from agentcoder.agents.languages import LANGUAGES

    for language in LANGUAGES.values():
        if name.strip().lower() in (language.name, *language.aliases):
            return language.name
    raise UsageError(f"The language {name!r} is not supported: choose from {', '.join(LANGUAGES)}.")


def goal_named(name: str) -> GoalName:
    goals = {goal.value: goal for goal in GoalName if goal is not GoalName.DECLINE}
    if goal := goals.get(name.strip().lower().replace("optimize", "optimise")):
        return goal
    raise UsageError(f"There is no goal {name!r}: choose from {', '.join(goals)}.")


def load_settings(**flags: Any) -> Settings:
    """Flags win over the environment, and are named like fields. A flag that is None was not given."""
    return parse_settings(read_environment(), **flags)


def parse_settings(variables: dict[str, str], /, **flags: Any) -> Settings:
    for name in variables.keys() - FIELDS.keys():
        # A slip in an allow-list's name would leave the bot open to everybody.
        meant = difflib.get_close_matches(name, FIELDS, n=1, cutoff=0.92)
        if meant and name.startswith("AGENTCODER_"):
            raise UsageError(f"There is no setting {name}: did you mean {meant[0]}?")
    given = {field: value for field, value in flags.items() if value is not None}
    values = {field: variables[name] for name, field in FIELDS.items() if name in variables}
    try:
        return Settings.model_validate(values | given)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0])
        cause = re.sub("^Input", "it", first["msg"].removeprefix("Value error, ").partition(", unable")[0])
        name = f"The option {field}" if field in given else variable(field)
        raise UsageError(f"{name} is not valid: {cause}.") from None
