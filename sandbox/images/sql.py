"""The image for SQL: Python with its SQLite, and DuckDB and sqlglot to stand in for other databases."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from agentcoder.sandbox.images.python import python_recipe
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import MissingToolchain, SandboxError

STAND_INS = ("duckdb==2.0.1", "sqlglot==30.41.0")


def sql_recipe(packages: Sequence[str]) -> Recipe:
    python = python_recipe(STAND_INS)
    return replace(python, language="sql", packages=(), copy_from_host=partial(_copy_from_host, python))


def _copy_from_host(python: Recipe, root: Path) -> None:
    try:
        python.copy_from_host(root)
    except SandboxError as error:
        raise MissingToolchain(
            f"SQL needs {' and '.join(STAND_INS)}, which pip could not install: let it reach a package index."
        ) from error
