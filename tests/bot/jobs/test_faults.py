import pytest

from benchmarks.faults import KINDS, fault_run


@pytest.mark.usefixtures("docker_image")
async def test_every_request_gets_one_result_whatever_breaks(postgres):
    report = await fault_run(
        postgres, requests=6, faults=len(KINDS), workers=1, seed=0, spread=1.0, beat=0.4, patience=120
    )
    assert report["acknowledged"] == report["exactly_one_final"] == report["with_both_files"] == 6, report
    assert report["left_running"] == report["second_progress_message"] == 0, report
    assert report["verdicts"] == {"verified": 6}
