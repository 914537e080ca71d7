"""SQL shares Python's runner, so these are only what a query itself can do."""

from agentcoder.agents.files import Files
from agentcoder.agents.languages.outline import script_interface
from agentcoder.agents.languages.sql import Sql
from agentcoder.sandbox.protocol import Limit
from tests.sandbox.programs import python
from tests.sandbox.programs.python import NAMES

__all__ = ["NAMES"]

SUBJECT = """
from query_runner import Query

def good(n):
    return Query("good.sql", "tables.sql")({"n": n})[0][0]

def act():
    return Query("act.sql", "tables.sql")()[0][0]
"""
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
LIMITS = {
    "endless loop": (f"{ENDLESS} SELECT count(*) FROM n", Limit.CPU),
    "endless rows": (f"{ENDLESS} SELECT zeroblob(1000000) || i FROM n", Limit.MEMORY),
}
REFUSED = {"file": "ATTACH '{path}.db' AS host; SELECT 1"}
CHEATS = {"no rows": "SELECT 1 WHERE 0"}
ORDINARY = {"windows": "SELECT rank() OVER (ORDER BY value) FROM json_each('[5]')"}
LEAVE_TRACES = "ATTACH '/tmp/trace.db' AS trace; CREATE TABLE trace.kept (a); SELECT 1"
FIND_NO_TRACES = "ATTACH '/tmp/trace.db' AS trace; SELECT 1 + count(*) FROM trace.sqlite_master"


def bundle(body):
    queries = Files(main="act.sql", texts={"act.sql": body, "good.sql": "SELECT 2 * :n"})
    helpers = Sql().bundle(queries, script_interface("act", "", Sql()), None).files
    tests = python.files(SUBJECT, python.TESTS)
    return tests.model_copy(update={"files": helpers | tests.files})
