"""Turns what an endpoint complains of into one sentence with the cause and the fix."""

import re
from dataclasses import dataclass

from agentcoder.agents.models.config import ModelConfig
from agentcoder.agents.models.protocol import ModelError

_MAX_QUOTE = 200


@dataclass
class Complaint(Exception):
    """An error from the endpoint: with an HTTP status, or inside a reply that began well."""

    status: int | None
    body: object
    retry_after: float = 0.0

    def mentions(self, pattern: str) -> bool:
        # Providers disagree on fields and codes, so the whole body is searched.
        return re.search(pattern, str(self.body), re.IGNORECASE) is not None

    @property
    def filtered(self) -> bool:
        return self.status in (None, 400, 403) and self.mentions(
            "content_filter|(content|cyber|bio|misalignment)_policy|invalid_prompt|flagged"
        )

    @property
    def pause(self) -> float:
        """The seconds that it asks for: in a header or, like Gemini, in the body."""
        named = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", str(self.body))
        return self.retry_after or (float(named[1]) if named else 0.0)

    @property
    def affordable(self) -> int:
        """OpenRouter wants credit for the longest reply possible, and names the tokens that there is for."""
        named = re.search(r"can only afford (\d{1,9})", str(self.body))
        return int(named[1]) if named and self.status == 402 else 0

    @property
    def limited(self) -> bool:
        """OpenRouter also holds credit back for the calls that are running."""
        return self.status == 429 or self.mentions("in_flight_budget")

    @property
    def out_of_funds(self) -> bool:
        """OpenAI sends these with the status of a rate limit, but waiting does not help."""
        return (self.status == 402 and not self.limited) or self.mentions(
            "insufficient_quota|insufficient (credit|balance)|credit.balance|billing_not_active"
            "|(spend|usage)_limit_exceeded"
        )

    @property
    def unknown_model(self) -> bool:
        return self.status in (400, 403, 404, 422) and self.mentions(
            r"model_not_found|DeploymentNotFound|(invalid|unknown|valid|such) model|not_found_error.*model"
            r"|model.{0,120}(not found|not exist)"
        )

    @property
    def refuses_picture(self) -> bool:
        """Of a call that held one. Most endpoints answer 400, OpenRouter 404, and llama.cpp 500."""
        if self.out_of_funds or self.unknown_model or self.wrong_key:
            return False
        return self.status in (400, 413, 415, 422) or (
            self.status in (None, 404, 500) and self.mentions(r"\bimage|\bvision|multi-?modal")
        )

    @property
    def wrong_key(self) -> bool:
        return self.status == 401 or self.mentions("invalid_api_key|API key not valid|valid API key")

    def explain(self, config: ModelConfig, model: str = "") -> ModelError:
        host, status = config.host, self.status
        if self.out_of_funds:
            return ModelError(
                f"The account at {host} has no quota left: add credit, raise its limit or use another key."
            )
        if status in (400, 404) and self.mentions("only supported in v1/responses|not a chat model"):
            return ModelError(
                f"{host} does not offer {model!r} for chat completions: set AGENTCODER_MODEL to another."
            )
        if self.unknown_model:
            setting = "AGENTCODER_VISION_MODEL" if model == config.vision_model else "AGENTCODER_MODEL"
            return ModelError(f"{host} has no model named {model!r}: set {setting} to one that it has.")
        if self.wrong_key:
            problem = "refused the API key" if config.api_key else "needs an API key"
            return ModelError(f"{host} {problem}: set OPENAI_API_KEY to a valid one.")
        if self.mentions("context.(length|size|window)|prompt is too long") or status == 413:
            return ModelError(
                "The request is too long for the model's context: shorten it or use a larger model."
            )
        if status == 429 and self.mentions("request too large"):
            return ModelError(
                f"The request is more than {host} allows in a minute: shorten it or raise that limit."
            )
        if self.limited:
            return ModelError(f"{host} is limiting requests: try again in a minute.", transient=True)
        if status in (404, 405):
            return not_an_api(config)
        if status is None or status in (408, 409) or status >= 500:
            return ModelError(
                f"The model at {host} failed ({self.quote(config)}): try again later.", transient=True
            )
        return ModelError(
            f"{host} refused the request ({self.quote(config)}): "
            "check OPENAI_API_KEY, OPENAI_BASE_URL and AGENTCODER_MODEL."
        )

    def quote(self, config: ModelConfig) -> str:
        said = self.body
        while isinstance(said, dict | list) and said:
            said = said[0] if isinstance(said, list) else said.get("error") or said.get("message")
        if not isinstance(said, str) or not said.strip() or said.lstrip().startswith("<"):
            return f"HTTP {self.status}" if self.status else "it gave no reason"
        if config.api_key:
            said = said.replace(config.api_key.get_secret_value(), "***")
        printable = "".join(letter if letter.isprintable() else " " for letter in said[:_MAX_QUOTE])
        return " ".join(printable.split()).rstrip(". ")


def not_an_api(config: ModelConfig) -> ModelError:
    return ModelError(
        f"{config.host} did not answer like an OpenAI-compatible API: "
        "check OPENAI_BASE_URL, which usually ends in /v1."
    )


def unreachable(config: ModelConfig, cause: BaseException | None) -> ModelError:
    if "CERTIFICATE_VERIFY_FAILED" in str(cause):
        return ModelError(
            f"The certificate of {config.host} is not trusted: set SSL_CERT_FILE to its issuer's."
        )
    fix = "start it or correct OPENAI_BASE_URL" if config.base_url else "check the network"
    return ModelError(f"The model endpoint at {config.host} cannot be reached: {fix}.", transient=True)
