import pytest

from benchmarks.faults import BURDENS, CRASHES, fault_run, holds
from tests.servers.postgres import Postgres

pytestmark = pytest.mark.usefixtures("docker_image", "postgres")
QUICKLY = {"workers": 1, "seed": 0, "spread": 1.0, "beat": 0.4, "patience": 120}


async def test_every_request_gets_one_result_whatever_breaks(postgres):
    report = await fault_run(postgres, None, requests=6, questions=0, kinds=CRASHES, **QUICKLY)
    assert holds(report) and report["with_both_files"] == report["bystanders"]["verified"] == 6, str(report)


async def test_no_bystander_suffers_from_a_full_disk_a_stall_a_busy_worker_or_slow_users(disk):
    with Postgres(within=disk.folder) as server:
        report = await fault_run(
            server, disk, requests=16, questions=16, kinds=BURDENS, task_seconds=5, **QUICKLY
        )
    assert holds(report) and report["stalls_noticed"] and sum(report["slow_users"].values()) == 5, str(report)
