"""Secrets that people paste by mistake, hidden before anything is stored or sent."""

import re
from collections.abc import Iterable

from agentcoder.agents.request import Origin, Request

MASK = "MASKED_SECRET"  # a plain word, so code that held a secret in a string still runs
SHORTEST_SECRET = 8  # a placeholder key such as "none" or "ollama" is also an ordinary word

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"  # also after "\n" in a literal, or "%3D"
_TOKENS = (
    r"xox[a-z](?:\.xox[a-z])?-\d[A-Za-z0-9-]{9,}",  # Slack
    r"xapp-\d-[A-Za-z0-9-]{10,}",
    r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",  # Discord
    r"sk-(?:proj|svcacct|admin|ant|or)-[\w-]{20,}",  # OpenAI, Anthropic, OpenRouter
    r"sk-[A-Za-z0-9]{20,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}",  # GitHub
    r"github_pat_\w{30,}",
    r"glpat-[\w-]{20,}",  # GitLab
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS
    r"AIza[\w-]{35}",  # Google
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",  # Stripe
    r"(?:hf|npm|gsk)_[A-Za-z0-9]{30,}",  # Hugging Face, npm, Groq
    r"pypi-AgE[\w-]{40,}",
    r"SG\.[\w-]{22}\.[\w-]{43}",  # SendGrid
    r"(?<![_-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}",  # a signed JSON Web Token
)
# The group `before` stays, so that the reader still sees what kind of thing was there.
_AFTER_A_LABEL = (
    r"(?P<before>hooks\.slack\.com/(?:services|workflows|triggers)/)[\w/]{20,}",
    r"(?P<before>discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d{1,25}/)[\w-]{20,}",
    r"(?P<before>(?i:aws_secret_access_key)[\"']?\s{0,9}[=:]\s{0,9}[\"']?)[A-Za-z0-9/+]{40}",
    # Not http: addresses with made-up passwords are the usual examples for a URL parser.
    r"(?P<before>\b(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?)(?:\+\w{1,20})?://[^\s:/@]{0,64}:)"
    r"(?![$%{<])[^\s/@]{8,200}(?=@)",
    r"(?P<before>-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)"
    r"(?:(?:\s|\\[nr]|[\"']){0,40}(?:(?:Proc-Type|DEK-Info): [\w,-]+|[A-Za-z0-9+/=]{16,}"
    r"|[A-Za-z0-9+/=]+(?=(?:\s|\\[nr]|[\"']){0,40}-----END)))+",
)
_SHAPES = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (*_AFTER_A_LABEL, f"(?P<before>){_START}(?:{'|'.join(_TOKENS)})")
)
# Every secret above holds one of these. Each starts with a fixed sign, so a whole project is soon searched.
_SIGNS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"-(?:(?<=xox[a-z]-)|(?<=xapp-)|(?<=sk-)|(?<=glpat-)|(?<=pypi-)|----BEGIN )",
        r"_(?:(?<=gh[pousr]_)|(?<=github_)|(?<=[sr]k_)|(?<=hf_)|(?<=npm_)|(?i:secret_access))",
        r"\.(?:[\w-]{6}\.[\w-]{27}|eyJ|(?<=SG\.)|slack\.com/|com/api/)",
        r"A(?:KIA|SIA|Iza)",
        r"://[^\s:/@]{0,64}:[^\s/@]{8,200}@",
    )
)

MASKED_NOTICE = (
    f"Your request held what looks like a secret. I replaced it with {MASK} before storing or sending "
    "anything. If it is real, revoke it."
)


def mask(text: str, secrets: Iterable[str] = ()) -> str:
    """`text` without well-known token shapes, and without the given secrets."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    for shape in _SHAPES if any(sign.search(text) for sign in _SIGNS) else ():
        text = shape.sub(rf"\g<before>{MASK}", text)
    return text


def mask_request(request: Request, secrets: Iterable[str] = ()) -> Request:
    """Where the result differs from `request`, show the user `MASKED_NOTICE`."""
    secrets = tuple(secrets)
    return request.model_copy(
        update={
            "text": mask(request.text, secrets),
            "context": tuple(mask(text, secrets) for text in request.context),
            "attachments": tuple(
                file.model_copy(update={"name": mask(file.name, secrets), "text": mask(file.text, secrets)})
                for file in request.attachments
            ),
            "origin": _masked_archive(request.archive, secrets) if request.archive else request.origin,
            "screenshots": tuple(
                shot.model_copy(update={"name": mask(shot.name, secrets)}) for shot in request.screenshots
            ),
        }
    )


def _masked_archive(archive: Origin, secrets: Iterable[str]) -> Origin:
    files = {path: mask(text, secrets) for path, text in archive.files.items()}
    return archive.model_copy(update={"name": mask(archive.name, secrets), "files": files})
