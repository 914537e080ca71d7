"""What each language's image holds. Every image has Python too, which runs the supervisor."""

from collections.abc import Callable, Sequence

from agentcoder.sandbox.images.gcc import GCC
from agentcoder.sandbox.images.go import GO
from agentcoder.sandbox.images.java import JDK
from agentcoder.sandbox.images.node import node_recipe
from agentcoder.sandbox.images.python import python_recipe
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.images.rust import RUST
from agentcoder.sandbox.images.shell import shell_recipe
from agentcoder.sandbox.images.sql import sql_recipe

# Each is given the admin's list of Python packages.
RECIPES: dict[str, Callable[[Sequence[str]], Recipe]] = {
    "python": python_recipe,
    "javascript": node_recipe,
    "typescript": node_recipe,
    "go": GO.recipe,
    "shell": shell_recipe,
    "sql": sql_recipe,
    "c": GCC.recipe,
    "cpp": GCC.recipe,
    "java": JDK.recipe,
    "rust": RUST.recipe,
}
