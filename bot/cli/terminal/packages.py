"""The packages that people asked for and the sandbox lacks, as a finding of `doctor`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agentcoder.bot.delivery.wording import count
from agentcoder.bot.finding import Finding
from agentcoder.sandbox.images.python import DATA_SET, requirements

MOST_LISTED = 10
_NAME = re.compile(r"[A-Za-z0-9]([\w.-]{0,60}[A-Za-z0-9])?", re.ASCII)  # anything else is no setting's value


def wanted(missing: Counter[str], configured: Sequence[str]) -> list[Finding]:
    held = _names(requirements(configured))
    lacking = Counter(
        {n: times for n, times in missing.items() if _NAME.fullmatch(n) and not _names([n]) & held}
    )
    if not (commonest := lacking.most_common(MOST_LISTED)):
        return []
    added = ["data" if _names([name]) & _names(DATA_SET) else name for name, _ in commonest]
    setting = ",".join(dict.fromkeys([*configured, *added]))
    asked = ", ".join(f"{name} ({count(times, 'task')})" for name, times in commonest)
    fix = (
        "These names come from people's code, so check on PyPI that each is the package you mean. Then set:\n"
        f'AGENTCODER_SANDBOX_PACKAGES="{setting}"'
    )
    return [Finding(part="Packages", status="warning", detail=f"Asked for and missing: {asked}.", fix=fix)]


def _names(packages: Iterable[str]) -> set[str]:
    return {canonicalize_name(Requirement(package).name) for package in packages}
