"""The runner's own C files, compiled once for each container."""

from importlib.resources import files

from agentcoder.sandbox.runners.compiled.compiler import run
from agentcoder.sandbox.runners.harness import HOME

SERVER = {"server.c": (files(__package__) / "server.c").read_bytes()}


class Objects:
    def __init__(self, sources: dict[str, bytes]) -> None:
        self._files = dict(sources)

    def compile(self) -> None:
        self.lay_out()
        for name in [name for name in self._files if name.endswith(".c")]:
            if errors := run("gcc", "-c", "-fPIC", "-pipe", HOME / name, "-o", HOME / f"{name}.o"):
                raise RuntimeError(errors)
            self._files[f"{name}.o"] = (HOME / f"{name}.o").read_bytes()

    def lay_out(self) -> list[str]:
        """The linker's arguments."""
        HOME.mkdir(exist_ok=True)
        for name, data in self._files.items():
            (HOME / name).write_bytes(data)
        return [*(str(HOME / name) for name in self._files if name.endswith(".o")), "-Wl,--wrap=main"]
