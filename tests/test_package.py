"""What gets installed."""

import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections import Counter
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PACKAGES = ("agents", "bot", "sandbox")


def built_wheel(folder):
    """From a copy of the checkout in `folder/source`, with a stale file in it."""
    source = folder / "source"
    for name in (*PACKAGES, "tests"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    (source / "bot/__pycache__").mkdir()
    (source / "bot/__pycache__/stale.pyc").touch()

    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, stdout=subprocess.DEVNULL)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_the_three_folders_and_nothing_else(tmp_path):
    built, source = built_wheel(tmp_path), tmp_path / "source"
    files = [path for name in PACKAGES for path in (source / name).rglob("*") if path.is_file()]
    files.remove(source / "bot/__pycache__/stale.pyc")
    with zipfile.ZipFile(built) as wheel:
        packed = {name: wheel.read(name) for name in wheel.namelist() if ".dist-info/" not in name}
        assert any(name.endswith("/LICENSE") for name in wheel.namelist())
    assert packed == {
        f"agentcoder/{path.relative_to(source).as_posix()}": path.read_bytes() for path in files
    }


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = [
        line.partition(";")[0]
        for line in (ROOT / "constraints.txt").read_text().splitlines()
        if not line.startswith("#")
    ]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    extras = [line for extra in project["optional-dependencies"].values() for line in extra]
    for requirement in map(Requirement, [*project["dependencies"], *extras]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier


def test_no_two_classes_share_a_name():
    sources = (path.read_text() for name in PACKAGES for path in (ROOT / name).rglob("*.py"))
    names = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert [name for name, count in names.items() if count > 1] == []


def test_help_loads_no_heavy_library():
    ran = subprocess.run(
        [
            sys.executable,
            "-X",
            "importtime",
            "-c",
            "from agentcoder.bot.cli.app import main; main()",
            "--help",
        ],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = set(re.findall(r"\| +(\w+)$", ran.stderr, re.MULTILINE))
    assert "typer" in loaded
    assert not loaded & {"aiohttp", "dbos", "discord", "docker", "openai", "pydantic", "rich", "sqlalchemy"}


def test_on_macos_the_chat_clients_trust_what_the_system_trusts():
    script = """
import sys, truststore
from agentcoder.bot.cli import app
app.sys = type("macOS", (), vars(sys) | {"platform": "darwin"})
app.app = lambda **_: None
app.main()
from aiohttp.connector import _SSL_CONTEXT_VERIFIED
assert isinstance(_SSL_CONTEXT_VERIFIED, truststore.SSLContext)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
