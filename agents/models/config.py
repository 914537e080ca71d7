"""Which model to use, and how its preparation is reported."""

from collections.abc import Callable
from urllib.parse import urlsplit

from pydantic import BaseModel, SecretStr

from agentcoder.agents.models.protocol import Role

OLLAMA_PORT = 11434
OPENAI_URL = "https://api.openai.com/v1"
OPENAI_MODEL = "gpt-6-luna"
FEW_CORES = 4  # up to here, the embedded model gives all of them to one call


class ModelConfig(BaseModel, frozen=True):
    api_key: SecretStr | None = None
    base_url: str | None = None
    model: str | None = None
    programmer_model: str | None = None
    tester_model: str | None = None
    witness_model: str | None = None
    vision_model: str | None = None  # reads screenshots; by default `model`
    local_model: str | None = None  # a Hugging Face repository or a GGUF file
    deadline_seconds: float = 600.0  # for one call, with its retries, from when it has its turn
    stall_seconds: float = 60.0  # of silence in the middle of a reply
    calls: int | None = None  # at once
    effort: str | None = None  # of a reasoning model
    reply_tokens: int | None = None  # reasoning included

    @property
    def embedded(self) -> bool:
        return not self.api_key and not self.base_url

    @property
    def url(self) -> str:
        return self.base_url or OPENAI_URL

    @property
    def host(self) -> str:
        """Where prompts go, without any credentials that the URL holds."""
        return "this machine" if self.embedded else urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def parallel_calls(self) -> int | None:
        """Ollama serves one call at a time, and is as silent to the others as if it had stalled."""
        return self.calls or (1 if self.host.endswith(f":{OLLAMA_PORT}") else None)

    @property
    def name(self) -> str:
        """The model, for people."""
        if self.embedded:
            return self.local_model or "the embedded model"
        names = [self.model_for(role) or "the endpoint's model" for role in ("programmer", "tester")]
        return " and ".join(dict.fromkeys(names))

    def model_for(self, role: Role, *, witness: bool = False) -> str | None:
        """None where only the endpoint can tell."""
        if witness:
            return self.witness_model or self.model_for("programmer")
        own = {"programmer": self.programmer_model, "tester": self.tester_model}.get(role)
        default = OPENAI_MODEL if self.host == "api.openai.com" else None
        return own or self.model or default or self.programmer_model or self.tester_model


class Preparing(BaseModel, frozen=True):
    """A step towards a running embedded model. One with a total repeats as it advances."""

    message: str
    done: int = 0
    total: int | None = None  # bytes


Progress = Callable[[Preparing], None]
