"""The asker sees what the code makes of their data."""

import pytest

from agentcoder.agents.engine import solve
from agentcoder.agents.request import Options
from agentcoder.sandbox.policy import Limits
from tests.agents.engine.stories import asserts, function
from tests.agents.reading.helpers import request
from tests.sandbox.backends import opened
from tests.scripted import ScriptedModel, fenced, reading

SALES = {"sales.csv": "zeta,3\nacme,1200.50\n"}


def totals(lines, test, **keys):
    body = f"return {{row.split(',')[0]: float(row.split(',')[1]) for row in {lines} if ',' in row}}"
    return ScriptedModel(
        read=[reading("write", interface="def totals(source): ...", **keys)],
        write=[function("totals(source)", body)],
        design=[asserts(test)],
    )


async def test_the_result_on_an_attached_file_is_a_table_in_its_own_order(run):
    result = await run(request("Total it", SALES), totals("open(source)", "len(totals('sales.csv')) == 2"))
    assert (result.showing.source, result.showing.table.rows) == (
        "sales.csv",
        (("zeta", "3"), ("acme", "1200.5")),
    )


@pytest.mark.parametrize("show", ["", "totals(open('sales.csv').read())"])
async def test_a_call_that_never_read_the_file_is_not_shown(run, show):
    model = totals("source.split()", "totals('a,1') == {'a': 1}", show=show)
    result = await run(request("Total it", SALES), model)
    assert (result.showing.table.total if result.showing else None) == (2 if show else None)


async def test_a_plot_and_a_data_frame_come_out_of_the_data_set(quick_backend):
    async def emit(event):
        pass

    read = "import pandas, scipy\nsales = pandas.read_csv('sales.csv', names=['firm', 'sum'])\n"
    code = read + "import matplotlib.pyplot as plt\nsales.plot.bar(x='firm')\nplt.show()\n"
    async with opened(quick_backend, packages=("data",), limits=Limits()) as sandbox:

        async def shown(model):
            asked = request("Show me", SALES)
            return (await solve(asked, Options(), model=model, sandbox=sandbox, emit=emit)).showing

        [picture] = (await shown(ScriptedModel(read=[reading("answer")], answer=[fenced(code)]))).pictures
        frame = await shown(
            ScriptedModel(
                read=[reading("write", interface="def sums(): ...", show="sums()")],
                write=[fenced(read + "def sums():\n    return sales.groupby('firm')['sum'].sum()")],
                design=[asserts("sums()['zeta'] == 3")],
            )
        )
    assert (picture.media_type, picture.data[1:4]) == ("image/png", b"PNG")
    assert (frame.table.columns, frame.table.rows) == (("firm", "sum"), (("acme", "1200.5"), ("zeta", "3")))
