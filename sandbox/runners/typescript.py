"""TypeScript runs as JavaScript does: Node strips the types, or a hook among the files compiles them."""

from agentcoder.sandbox.runners.javascript import prepare, warm_up

__all__ = ["prepare", "warm_up"]
