"""What a large project costs before the first model call, and how long the prompts about it get.

    python -m benchmarks.projects [--files 5000 50000]

Each project is a git repository: a small shop with one bug, and the modules of this Python's standard
library, cut into pieces of about 4 kB and repeated. A real `ask --project` process is pointed at a scripted
model. Its CPU time, with that of git, is read when the first call arrives, and the model then looks at
files, picks the most that it may, and mends the bug. As after an installation and one earlier
request, the bytecode is compiled and the database exists. Linux only.
"""

import argparse
import ast
import compileall
import os
import sys
import sysconfig
import tempfile
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path
from subprocess import PIPE, Popen

from agentcoder.agents.projects.excerpts import CHARACTERS_PER_TOKEN
from agentcoder.agents.projects.finding import MOST_PICKED
from tests.agents.projects.shop import REQUEST, SHOP, fixer, picks
from tests.bot.projects.folders import committed
from tests.scripted import text_of
from tests.servers.model import ModelServer

PIECE = 4000  # characters


def pieces():
    for module in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py")):
        source, start = module.read_text(encoding="utf-8"), 0
        lines = source.split("\n")
        for statement in ast.parse(source).body:
            if len(piece := "\n".join(lines[start : statement.end_lineno]) + "\n") >= PIECE // 2:
                start = statement.end_lineno
                yield from [piece] * (len(piece) <= 4 * PIECE)


def project(files):
    filler = islice(cycle(pieces()), files - len(SHOP))
    return SHOP | {f"lib/part{n // 25}/code{n}.py": text for n, text in enumerate(filler)}


def usage(pid):
    """Seconds of CPU, with those of ended children, and the most megabytes so far."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK"), int(peak) / 1000


def measure(files, home):
    texts, seen = project(files), []
    longest = sorted(texts.keys() - SHOP.keys(), key=lambda path: (-len(texts[path]), path))
    chosen = [("src/shop/cart.py", "Cart.total"), *((path,) for path in longest[: MOST_PICKED - 1])]

    def look(prompt):
        seen.extend(usage(asking.pid))
        return picks(show=[{"path": path} for path, *_ in chosen], search=["self", "return"])

    model = fixer(find=[look, picks(*chosen)])
    with tempfile.TemporaryDirectory() as scratch, ModelServer(model) as server:
        folder = committed(Path(scratch, "shop"), texts)
        command = [Path(sys.executable).with_name("agentcoder"), "ask", "--project", folder, REQUEST]
        environment = os.environ | server.env | {"AGENTCODER_HOME": home}
        with Popen(command, env=environment, stdout=PIPE, stderr=PIPE, text=True) as asking:
            out, errors = asking.communicate()
    if not seen:
        sys.exit(errors)
    tokens = max(len(text_of(prompt)) for prompt in model.prompts) // CHARACTERS_PER_TOKEN
    return sum(map(len, texts.values())) / 1e6, *seen, tokens, out.partition(" ·")[0][2:]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--files", type=int, nargs="+", default=[5000, 50_000])
    sizes = (len(SHOP), *parser.parse_args().files)
    for package in ("agents", "bot", "sandbox"):
        compileall.compile_dir(import_module(f"agentcoder.{package}").__path__[0], quiet=2)
    print("| Files | Text | CPU to the first call | Memory | Longest prompt | Verdict |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as home:
        measure(len(SHOP), home)
        for files in sizes:
            megabytes, seconds, memory, tokens, verdict = measure(files, home)
            costs = f"{seconds:.1f} s | {memory:.0f} MB | {tokens:,} tokens"
            print(f"| {files:,} | {megabytes:.0f} MB | {costs} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
