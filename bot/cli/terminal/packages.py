"""The packages that people asked for and the sandbox lacks, as a finding of `doctor`."""

from collections import Counter
from collections.abc import Iterable, Sequence

from packaging.requirements import Requirement

from agentcoder.bot.core.finding import Finding
from agentcoder.bot.core.text import count
from agentcoder.sandbox.images.python import DATA_SET, requirements

SETTING = "AGENTCODER_SANDBOX_PACKAGES"
MOST_LISTED = 10
_IMPORTED_AS = {"python-dateutil": "dateutil", "pyyaml": "yaml"}


def wanted(missing: Counter[str], configured: Sequence[str]) -> list[Finding]:
    """These are the names that code imports. On PyPI they may be a stranger's, so none is offered."""
    held, ready = _imports(requirements(configured)), _imports(DATA_SET)
    still = Counter({name: times for name, times in missing.items() if name.lower() not in held})
    lacking = still.most_common(MOST_LISTED)
    if not lacking:
        return []
    others = [name for name, _ in lacking if name.lower() not in ready]
    added = ["data"] * (len(others) < len(lacking)) + [f"<the package for {name}>" for name in others]
    fix = f'{SETTING}="{",".join([*configured, *added])}"'
    if others:
        fix += "\nTake each package's name from its own documentation: it can differ from the import's."
    asked = ", ".join(f"{name} ({count(times, 'task')})" for name, times in lacking)
    return [Finding(part="Packages", status="warning", detail=f"Asked for and missing: {asked}.", fix=fix)]


def _imports(packages: Iterable[str]) -> set[str]:
    """A guess, such as `discord` for discord.py."""
    names = {Requirement(package).name.lower() for package in packages}
    return names | {_IMPORTED_AS.get(name, name.removesuffix(".py").replace("-", "_")) for name in names}
