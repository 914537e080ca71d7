"""Other modules: the names that they take, and the imports that people and models leave out."""

import keyword
import pkgutil
import site
import sys
from collections.abc import Iterable
from functools import cache

from agentcoder.agents.languages.naming import file_stem

# The delivered files also run under other versions of Python, beside other packages.
_ELSEWHERE = """
    aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt distutils imghdr imp
    mailcap nis nntplib pipes smtpd sndhdr sunau telnetlib uu xdrlib conftest setup sitecustomize
    usercustomize test tests py pytest pluggy iniconfig packaging pygments coverage hypothesis mock pip
    setuptools numpy pandas scipy sympy sklearn matplotlib torch networkx dateutil pydantic requests yaml six
"""
_MEMBERS = {
    "typing": "Any Callable Dict Generator Iterable Iterator List Mapping Optional Sequence Set Tuple Union",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "dataclasses": "dataclass",
    "datetime": "date datetime timedelta timezone",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "functools": "lru_cache reduce",
    "pathlib": "Path",
    "unittest.mock": "AsyncMock MagicMock Mock mock_open patch",
}
_MODULES = """
    asyncio bisect collections copy csv functools hashlib heapq io itertools json math operator os pytest
    random re statistics string sys tempfile time unittest
"""
_USUAL_IMPORTS = {
    **{name: f"import {name}" for name in _MODULES.split()},
    **{name: f"from {module} import {name}" for module, names in _MEMBERS.items() for name in names.split()},
    "np": "import numpy as np",
    "pd": "import pandas as pd",
}


@cache
def _installed() -> frozenset[str]:
    return frozenset(module.name.lower() for module in pkgutil.iter_modules(site.getsitepackages()))


def importable(module: str) -> bool:
    """Not under another module's name: tests would import that one, and pass on broken code."""
    parts = module.split(".")
    taken = parts[0] in sys.stdlib_module_names or parts[0] in _ELSEWHERE.split() or parts[0] in _installed()
    return not taken and all(part.isidentifier() and not keyword.iskeyword(part) for part in parts)


def module_name(entry_point: str) -> str:
    stem = file_stem(entry_point)
    return stem if importable(stem) else f"my_{stem}"


def usual_imports(names: Iterable[str]) -> dict[str, str]:
    return {name: _USUAL_IMPORTS[name] for name in sorted(names) if name in _USUAL_IMPORTS}
