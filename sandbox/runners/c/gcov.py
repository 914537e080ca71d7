"""Which lines ran, from the counts that a program compiled with --coverage leaves behind."""

import json
import subprocess
from collections import defaultdict

from agentcoder.sandbox.runners.compiled.compiler import OUT, in_bundle
from agentcoder.sandbox.runners.job import Job, Json


def reach(job: Job, branches: bool) -> Json:
    command = ["gcov", "--json-format", "--stdout", "--branch-probabilities", *map(str, OUT.glob("*.gcno"))]
    units = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
    ran: dict[str, dict[int, bool]] = defaultdict(dict)
    untaken: dict[str, set[int]] = defaultdict(set)
    for file in (file for unit in units for file in json.loads(unit)["files"]):
        name = in_bundle(file["file"])
        if name not in job.files or name == job.test_file != job.code_file:
            continue
        closing = {n for n, text in enumerate(job.files[name].split("\n"), 1) if text.strip() in ("}", "};")}
        for line in file["lines"]:  # once for each instance of a template
            if (number := line["line_number"]) in closing:
                continue  # only the compiler's own clean-up, as after an exception
            ran[name][number] = ran[name].get(number, False) or line["count"] > 0
            if branches and line["count"] and not all(branch["count"] for branch in line["branches"]):
                untaken[name].add(number)
    return {
        name: {
            "ran": sorted(number for number in lines if lines[number]),
            "missed": sorted(number for number in lines if not lines[number]),
            "untaken": sorted(untaken[name]),
        }
        for name, lines in ran.items()
    }
