"""Reading SQL, editing it, breaking it on purpose, and the helper that runs it."""

import sqlite3
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcoder.agents.files import Files
from agentcoder.agents.languages import suites
from agentcoder.agents.languages.outline import script_interface
from agentcoder.agents.languages.sql import Sql
from agentcoder.agents.languages.sql.dialects import dialect_of
from agentcoder.agents.languages.sql.query_runner import masked, statements, unordered
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.reading.pastes import pastes_in
from tests.sandbox.backends import require

SQL = Sql()
TABLE = "CREATE TABLE t (id INT PRIMARY KEY, n INT, s VARCHAR(9));\n"
SET_UP = f"{TABLE}INSERT INTO t VALUES\n  (1, 2, 'a;b');\n"
SCRAPS = [
    *("SELECT ", "CREATE TABLE t (", "CREATE TRIGGER ", "INSERT INTO t ", "WITH ", " END", " AND ", "GO"),
    *("--", "/*", "*/", "$$", "\r\n", "\n", "\ufeff", "-- dialect: x\n", " BETWEEN ", "COUNT(", "İ"),
    *"()[];'\"`#=<>, a1",
]
scraps = st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join)
inner = st.text(" ;'\"`-/*()\nab", max_size=8)
tokens = st.one_of(
    st.sampled_from(["a", "1", "(b)", "-- it's; over\nd", "/* '; */ c"]),
    *(inner.map(lambda text, q=q: q + text.replace(q, q * 2) + q) for q in "'\"`"),
)


@given(st.lists(st.lists(tokens, min_size=1, max_size=4).map(" ".join), max_size=4), st.data())
def test_statements_end_where_sqlite_ends_them(bodies, data):
    written = [f"SELECT {body}" for body in bodies]
    gaps = st.sampled_from([";", " ;\r\n", "; -- it's; over\n", ";;/* ' */"])
    found = statements("\ufeff" + "".join(one + data.draw(gaps) for one in written))
    assert [one.text for one in found] == written
    assert all(sqlite3.complete_statement(f"{one.text};") for one in found)


@given(scraps, scraps)
def test_any_text_is_read_without_an_error(text, other):
    assert len(masked(text)) == len(text)
    assert all(text[one.start : one.end] == one.text for one in statements(text))
    assert text not in [mutant for _, mutant in SQL.mutants(text)]
    with suppress(Unusable):
        SQL.merged(text, other)
    with suppress(Unusable):
        SQL.disclosures(script_interface("q", text, SQL))
    SQL.outline(text), SQL.hollows(text), SQL.units(text)


@given(st.lists(st.tuples(*[st.none() | st.integers(-2, 2) | st.text("a1", max_size=2)] * 2)), st.randoms())
def test_unordered_rows_are_equal_in_any_order_and_keep_duplicates(rows, rng):
    assert unordered(rng.sample(rows, len(rows))) == unordered(rows)
    assert len(unordered(rows)) == len(rows)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT secret FROM t",
        "-- SELECT secret FROM t\nSELECT 1",
        "CREATE TABLE u AS SELECT secret FROM t",
        "CREATE TABLE u (a) AS SELECT secret FROM t",
        "CREATE VIEW v AS SELECT secret FROM t",
        "INSERT INTO t SELECT secret FROM t",
        "INSERT INTO other VALUES (secret)",
        "SELECT TOP 1 [secret FROM (((",
    ],
)
def test_neither_an_outline_nor_a_contract_holds_a_query(query):
    assert SQL.outline(f"-- Totals\n{SET_UP}{query}") == f"-- Totals\n{SET_UP.strip()}"
    contract = f"-- dialect: sqlite\n{SET_UP}-- one column\n"
    assert SQL.described(f"{contract}{query.rpartition(chr(10))[2]};") == contract


@pytest.mark.parametrize("row", ["(1, 2, 'a')", "(1, 2, 'a);", "(1, 2, 'O\\'Neil');"])
@pytest.mark.parametrize("query", ["SELECT secret FROM t", "UPDATE t SET n = secret"])
def test_a_query_stays_hidden_after_rows_that_do_not_end(row, query):
    assert "secret" not in SQL.outline(f"{TABLE}INSERT INTO t VALUES {row}\n{query}")


def test_a_contract_must_name_its_dialect():
    with pytest.raises(Unusable, match="dialect"):
        SQL.described(TABLE)


@pytest.mark.parametrize(
    ("said", "title"),
    [
        ("SQLite 3", "SQLite"),
        ("T-SQL", "SQL Server"),
        ("MS SQL", "SQL Server"),
        ("MariaDB", "MySQL"),
        ("Db2", "Db2"),
    ],
)
def test_a_dialect_is_known_by_its_usual_names(said, title):
    assert dialect_of(f"-- Dialect: {said}\n").title == title


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "reply", ["SELECT n\nFROM t;", "SELECT n\nFROM t", f"{SET_UP}-- mine\nSELECT n\nFROM t; -- too"]
)
def test_an_edit_changes_the_query_alone(reply, end):
    old = f"{SET_UP}-- mine\nSELECT s\nFROM t; -- too\n".replace("\n", end)
    assert SQL.merged(old, reply) == old.replace("SELECT s", "SELECT n")


@pytest.mark.parametrize("reply", ["SELECT 1;", f"{TABLE}DELETE FROM t; SELECT 1;", "-- unchanged"])
def test_an_edit_that_would_lose_statements_goes_back(reply):
    with pytest.raises(Unusable, match="lacks"):
        SQL.merged(f"{SET_UP}DELETE FROM t;\nSELECT s FROM t;", reply)


@pytest.mark.parametrize(
    ("message", "found"),
    [
        ("Why is it empty?\nSELECT name\nFROM users\nWHERE age > 3", ["sql"]),
        ("```\nselect u.name from users u\n```", ["sql"]),
        ("Select the rows, then sort them.\nupdate me when it is done\nWHERE is my code?", []),
    ],
)
def test_sql_is_told_from_english(message, found):
    assert [paste.language.name for paste in pastes_in(message)] == found


@pytest.fixture
async def call(sandbox):
    await require(sandbox, "sql")

    async def call(query, source, *, tables=TABLE, dialect="sqlite"):
        interface = script_interface("q", f"-- dialect: {dialect}\n{tables}", SQL)
        bundle = SQL.bundle(Files(main="q.sql", texts={"q.sql": query}), interface, None)
        async with sandbox.session("sql") as session:
            [seen] = await session.call(bundle, [source])
        return seen.shown if seen.status == "returned" else f"{seen.raised}: {seen.shown}"

    return call


@pytest.mark.parametrize(
    ("query", "least"),
    [
        (
            "SELECT DISTINCT a.n + 1, COUNT(b.n), ROUND(AVG(b.n), 2), "
            "RANK() OVER (ORDER BY a.n DESC) -- a < b\n"
            "FROM t a LEFT  OUTER\nJOIN t b ON a.id >= b.id AND b.s <> 'x - y' CROSS JOIN t c JOIN t d ON 1\n"
            "WHERE a.n BETWEEN 1 AND 5 OR a.s IS NOT NULL AND CAST(a.n AS DECIMAL(5, 2)) IS DISTINCT FROM 3\n"
            "GROUP BY 1 UNION ALL SELECT 1, 2, 3, '{}' ->> 'a' ORDER BY 4 LIMIT 3",
            20,
        ),
        ("UPDATE OR IGNORE t SET n = -n / 2, s = lower(s) WHERE id IN (SELECT max(id) FROM t)", 5),
        ("SELECT * FROM t", 1),
    ],
)
async def test_every_mutant_is_valid_sql(call, query, least):
    mutants = [mutant for _, mutant in SQL.mutants(query)]
    assert len(set(mutants)) >= least
    assert all("'x - y'" in mutant for mutant in mutants if "x - y" in query)
    assert (await call(";\n".join([query, *mutants]), "bool(run_query()) or True")) == "True"


ROWS = "t=[(1, 7, 'a'), (2, None, 'A')]"
MYSQL = """CREATE TABLE `t` (
  `id` int(11) unsigned NOT NULL AUTO_INCREMENT COMMENT 'key', `n` float, `s` varchar(9) COLLATE utf8_bin,
  `at` datetime DEFAULT '2024-01-31 09:30:00' ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`), KEY `k` (`s`), UNIQUE KEY `u` (`n`)) ENGINE=InnoDB DEFAULT CHARSET=utf8;"""
POSTGRES = """CREATE TABLE public.t (id serial PRIMARY KEY, n numeric,
  boss int REFERENCES public.t (id) ON DELETE CASCADE);"""
TSQL = "CREATE TABLE dbo.[t] (id int IDENTITY(1, 1) PRIMARY KEY, n money, s nvarchar(max))\nGO\n"
NOT_RUN = "NotImplementedError"


@pytest.mark.parametrize(
    ("dialect", "tables", "query", "rows", "expected"),
    [
        ("sqlite", TABLE, "SELECT s FROM t WHERE n > :least", f"{{'least': 3}}, {ROWS}", "[('a',)]"),
        ("sqlite", TABLE, f"USE shop;\nDROP TABLE t;\n{SET_UP}SELECT s FROM t", "t=[{'s': 'z'}]", "[('z',)]"),
        ("sqlite", TABLE, "BEGIN;\nCREATE VIEW v AS SELECT 1;\nCOMMIT;", "", "{'t': [], 'v': [(1,)]}"),
        ("sqlite", TABLE, "WITH a AS (SELECT 1)\nDELETE FROM t RETURNING id", ROWS, "{'t': []}"),
        ("sqlite", TABLE, f"{SET_UP.replace('2,', '')}SELECT 1", "", "QueryError: q.sql:2: OperationalError"),
        ("sqlite", TABLE, "INSERT INTO t VALUES (1, 2, 'a');\nSELECT count(*) FROM t", "", "[(0,)]"),
        ("sqlite", TABLE, "CREATE TABLE t (id);\nSELECT n FROM t", "", "QueryError: q.sql:2"),
        ("sqlite", TABLE, "SELECT 1", "t=[(1, 1, 'a'), (1, 2, 'b')]", "BadRows: t: UNIQUE"),
        ("postgres", TABLE, "SELECT n / 2, n / 2.0 FROM t ORDER BY n DESC", ROWS, "[(None, None), (3, 3.5)]"),
        ("postgres", TABLE, "SELECT s FROM t WHERE n > $1", f"[3], {ROWS}", "[('a',)]"),
        (
            "postgres",
            TABLE,
            "SELECT s, count(*) FROM t GROUP BY n",
            "",
            "QueryError: q.sql:1: BinderException",
        ),
        ("postgres", TABLE, "SELECT 1 / (n - 7) FROM t", ROWS, "QueryError"),
        ("postgres", "", "SELECT extract(day FROM date '2024-01-03') / 2", "", "[(1.5,)]"),
        (
            "mysql",
            "",
            "SELECT DATE_ADD(DATE '2024-01-31', INTERVAL 1 DAY), 1 / 0",
            "",
            "[('2024-02-01', None)]",
        ),
        ("postgres", TABLE, "SELECT no_such_function(n) FROM t", "", NOT_RUN),
        ("postgres", TABLE, "DO $$ BEGIN NULL; END $$", "", NOT_RUN),
        (
            "postgres",
            POSTGRES,
            "INSERT INTO t (n) VALUES (0.12345)",
            "t=[(4, 1, None)]",
            "{'t': [(4, 1.0, None), (5, 0.12345, None)]}",
        ),
        ("postgres", POSTGRES, "SELECT count(boss) FROM t", "t=[(1, 1, None), (2, 1, 1)]", "[(1,)]"),
        ("postgres", POSTGRES, "DELETE FROM t", "", NOT_RUN),
        ("mysql", TABLE, 'SELECT COUNT(*), SUM(n) / 2 FROM t WHERE s = "a"', ROWS, "[(2, 3.5)]"),
        (
            "mysql",
            MYSQL,
            "SELECT id, n, DATE_FORMAT(`at`, '%Y-%m'), `at` FROM t",
            "t=[{'n': 0.1}]",
            "[(1, 0.1, '2024-01', '2024-01-31 09:30:00')]",
        ),
        ("tsql", TSQL, "SELECT TOP 1 ISNULL(n, 0) FROM dbo.t ORDER BY n", ROWS, "[(0.0,)]"),
        ("oracle", TABLE, "SELECT s FROM t WHERE ROWNUM < 2", "", NOT_RUN),
        (
            "bigquery",
            "CREATE TABLE `p.d.t` (n INT64);",
            "SELECT COUNTIF(n > 1) FROM `p.d.t`",
            "t=[(2,)]",
            "[(1,)]",
        ),
        ("Db2", TABLE, "SELECT id FROM t ORDER BY id FETCH FIRST 1 ROWS ONLY", ROWS, "[(1,)]"),
    ],
    ids=lambda value: value[:30],
)
async def test_a_query_runs_as_its_own_database_would_or_not_at_all(
    call, dialect, tables, query, rows, expected
):
    assert (await call(query, f"run_query({rows})", tables=tables, dialect=dialect)).startswith(expected)


@pytest.mark.parametrize("dialect", ["sqlite", "postgres"])
async def test_the_delivered_files_pass_under_plain_pytest(sandbox, dialect):
    await require(sandbox, "sql")
    interface = script_interface("q", f"-- dialect: {dialect}\n{SET_UP}", SQL)
    files = Files(main="reports/my 'query'.sql", texts={"reports/my 'query'.sql": "SELECT n / 4.0 FROM t"})
    cases = suites.cases_in("assert run_query.on_sample() == [(pytest.approx(0.5),)]", interface, SQL)
    bundle, _ = suites.bundle(files, interface, cases, SQL)
    assert SQL.test_command(bundle).endswith(f"pytest {bundle.test_file}")
    command = ["python", "-m", "pytest", "-p", "no:cacheprovider", bundle.test_file]
    source = f"import subprocess\nsubprocess.run({command}, capture_output=True, text=True).stdout[-200:]"
    async with sandbox.session("sql") as session:
        [seen] = await session.call(
            bundle.model_copy(update={"code_file": "query_runner.py"}), [source], cpu_seconds=30
        )
    assert " 1 passed" in seen.value
