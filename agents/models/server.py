"""The embedded model's process: fetches the weights, then runs llama.cpp's server on loopback.

It reads one order from stdin and reports in lines of JSON. When stdin closes it exits, so it never
outlives its parent, however that one ends.
"""

import json
import os
import sys
import threading
from pathlib import Path

import xllamacpp

from agentcoder.agents.models import weights
from agentcoder.agents.models.config import FEW_CORES, Preparing
from agentcoder.agents.models.protocol import ModelError
from agentcoder.sandbox.cores import usable_cores

SLOT_TOKENS = 4096


def serve(path: Path, key: str, slots: int) -> xllamacpp.Server:
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.api_keys = [key]
    params.n_parallel = slots
    params.n_ctx = slots * SLOT_TOKENS
    params.cache_ram_mib = 1024
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = 1
    # llama.cpp counts the host's physical cores, which is too few on a small VM and too many in a cpuset.
    cores = usable_cores()
    threads = cores if cores <= FEW_CORES else max(FEW_CORES, cores // 2)
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    try:
        return xllamacpp.Server(params)
    except RuntimeError:
        raise ModelError(
            f"llama.cpp cannot load {path}: free some memory, delete the file if it is damaged, "
            "or set AGENTCODER_LOCAL_MODEL to another."
        ) from None


def _exit_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main() -> None:
    order = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_exit_with_parent, daemon=True)
    watcher.start()
    # Libraries print too, so the reports get the real stdout to themselves.
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def report(**news: object) -> None:
        print(json.dumps(news), file=reports, flush=True)

    def progress(step: Preparing) -> None:
        report(**step.model_dump())

    try:
        path = weights.fetch(order["name"], progress)
        progress(Preparing(message=f"Starting the embedded model, {path.stem}"))
        server = serve(path, order["key"], order["slots"])
    except ModelError as error:
        report(error=str(error))
    else:
        report(address=server.listening_address)
        watcher.join()


if __name__ == "__main__":
    main()
