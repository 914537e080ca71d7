"""One line of `agentcoder doctor`."""

from typing import Literal

from pydantic import BaseModel


class Finding(BaseModel, frozen=True):
    part: str  # what was checked, such as "Slack scopes"
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""
