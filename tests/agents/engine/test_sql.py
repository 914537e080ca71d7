"""SQL from a request to a verdict, on the real engines."""

import pytest

from agentcoder.agents.request import Attachment, Request
from tests.agents.engine.stories import generator, purposes
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading, rulings


@pytest.fixture(autouse=True)
async def image(sandbox):
    await require(sandbox, "sql")


def sql(code):
    return fenced(code, "sql")


TABLES = """\
CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER REFERENCES customers (id),
  total DECIMAL(8, 2)
);
"""
ROWS = "INSERT INTO customers VALUES (1, 'Ann'), (2, 'Bo');\nINSERT INTO orders VALUES (1, 1, 9.5);\n"
RESULT = "-- name, orders: each customer and their number of orders, the most first, then by id"
ASKED = "List every customer with their number of orders, the most first, then by id."
JOINED = """\
SELECT c.name, COUNT(o.id) AS orders
FROM customers c
LEFT JOIN orders o ON o.customer_id = c.id
GROUP BY c.id
ORDER BY orders DESC, c.id;
"""
NESTED = """\
SELECT name, (SELECT COUNT(*) FROM orders WHERE customer_id = customers.id) AS orders
FROM customers
ORDER BY 2 DESC, id;
"""
INNER = JOINED.replace("LEFT JOIN", "JOIN")
EVERYBODY_ORDERS = """
def test_the_most_orders_come_first():
    rows = run_query(customers=[(1, "Ann"), (2, "Bo")], orders=[(1, 2, 5), (2, 2, 1), (3, 1, 2.5)])
    assert rows == [("Bo", 2), ("Ann", 1)]

def test_columns():
    assert run_query().columns == ["name", "orders"]
"""
TESTS = f"""{EVERYBODY_ORDERS}
def test_a_customer_without_orders_has_zero():
    assert run_query(customers=[(1, "Ann")], orders=[{{"id": 1}}]) == [("Ann", 0)]
"""
ANY_ROWS = generator(
    "people = [(n, rng.choice(['Ann', 'Bo'])) for n in range(size // 2)]",
    "ids = [None, *range(len(people))]",
    "orders = [(n, rng.choice(ids), rng.choice([None, 1.5])) for n in range(rng.randint(0, size))]",
    "return f'run_query(customers={people}, orders={orders})'",
)
FEW_ROWS = generator(
    "return f'run_query(customers={[(n, str(n)) for n in range(size)]})'"
)  # DuckDB is slower


def model_for(goal, *queries, dialect="sqlite", examples=(), **script):
    contract = f"-- dialect: {dialect}\n{TABLES}{RESULT}"
    keys = {"examples": examples, "show": "run_query.show()" if examples else ""}
    read = reading(goal, language="sql", name="order_counts", interface=contract, **keys)
    usual = {
        "read": [read],
        "design": [fenced(TESTS)],
        "inputs": [ANY_ROWS if dialect == "sqlite" else FEW_ROWS],
    }
    return ScriptedModel(**usual | {"write": [*map(sql, queries)] or [""]} | script)


def never_saw_the_query(model):
    return not any("JOIN" in prompt or "COUNT(" in prompt for prompt in model.asked("design", "review"))


async def test_a_new_query_is_verified_and_the_card_shows_its_engine_and_tables(run):
    model = model_for("write", JOINED, NESTED)
    result = await run(ASKED, model, measure=True)
    assert result.work.spec.brief.interface.signature == "order_counts"
    assert (result.verdict, result.code, result.rounds) == ("verified", JOINED, 1)
    assert result.evidence.agreement.inputs > 50
    assert result.evidence.mutants.caught >= 3
    assert "SQLite" in result.assumptions[0]
    assert "customers (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL)" in result.assumptions[1]
    assert [*result.files] == ["order_counts.sql", "tables.sql", "query_runner.py", "test_order_counts.py"]


async def test_the_witness_finds_the_rows_that_the_tests_miss(run):
    ruling = rulings(finding="settled", test=TESTS.split("\n\n")[-1], grounds="every customer")
    model = model_for("write", INNER, NESTED, JOINED, design=[fenced(EVERYBODY_ORDERS)], review=[ruling])
    result = await run(ASKED, model)
    assert result.verdict == "verified"
    assert result.code in (JOINED, NESTED)


async def test_an_order_that_holds_by_chance_does_not_pass(run):
    by_id = "SELECT id FROM customers"
    test = "assert run_query(customers=[(n, 'A') for n in (3, 1, 2, 4)]) == [(1,), (2,), (3,), (4,)]"
    model = model_for("write", by_id, design=[fenced(test)], review=[rulings(finding="settled")])
    assert (await run("The customers' ids, ascending", model, max_rounds=1)).verdict == "unverified"


@pytest.mark.parametrize(
    "test", ["assert run_query() == []", "assert len(run_query(customers=[(1, 'Ann')])) < 5"]
)
async def test_tests_that_a_wrong_query_passes_too_verify_nothing(run, test):
    model = model_for("write", INNER, INNER.replace("c.name", "name"), design=[fenced(test)])
    assert (await run(ASKED, model, max_rounds=2)).verdict == "unverified"


async def test_rows_that_break_the_schema_are_the_tests_fault(run):
    orphan = "def test_orphan():\n    assert run_query(orders=[(1, 7, 1)]) == []"
    result = await run(ASKED, model_for("write", JOINED, NESTED, design=[fenced(f"{TESTS}\n{orphan}")]))
    assert (result.verdict, result.rounds) == ("verified", 1)
    assert "FOREIGN KEY" in result.set_aside[0].reason


async def test_a_fix_shows_the_wrong_rows_and_keeps_the_rest_of_the_paste(run):
    test = "assert run_query.on_sample() == [('Ann', 1), ('Bo', 0)]"
    model = model_for("fix", JOINED, examples=[{"quote": "Bo should have 0", "test": test}])
    paste = f"{TABLES}{ROWS}\n-- my report\n"
    result = await run(f"Bo should have 0, but is missing.\n{sql(paste + INNER)}", model)
    assert (result.verdict, result.code) == ("verified", paste + JOINED)
    assert result.evidence.reproduced.kind == "example"
    assert result.showing.table.rows == (("Ann", "1"), ("Bo", "0"))
    assert never_saw_the_query(model)


async def test_a_fix_reproduces_the_databases_error(run):
    model = model_for("fix", JOINED)
    result = await run(f"It says ambiguous column name\n{sql(JOINED.replace('BY c.id', 'BY id'))}", model)
    assert result.verdict == "verified"
    assert "ambiguous column name: id" in result.evidence.reproduced.message


@pytest.mark.parametrize(("new", "verdict"), [(JOINED, "verified"), (INNER, "unverified")])
async def test_a_refactoring_must_agree_with_the_original(run, new, verdict):
    model = model_for("refactor", new, design=[fenced(EVERYBODY_ORDERS)])
    assert (await run(f"Use a join\n{sql(NESTED)}", model, max_rounds=2)).verdict == verdict


async def test_a_speed_up_is_measured_on_the_real_engine_alone(run):
    many = "[(n, 'A') for n in range({size})]", "[(n, n, 1) for n in range({size})]"
    inputs = generator(f'return f"run_query(customers={many[0]}, orders={many[1]})"')
    results = [
        await run(f"Too slow\n{sql(NESTED)}", model_for("optimise", JOINED, dialect=dialect, inputs=[inputs]))
        for dialect in ("sqlite", "postgres")
    ]
    assert results[0].evidence.speedup is not None
    assert (results[1].verdict, results[1].evidence.speedup) == ("partial", None)


async def test_a_follow_up_keeps_the_tables_and_the_earlier_tests(run):
    first = await run(ASKED, model_for("write", JOINED, NESTED))
    limited = JOINED.replace(";", "\nLIMIT 2;")
    test = "assert run_query(customers=[(1, 'A'), (2, 'B'), (3, 'C')]) == [('A', 0), ('B', 0)]"
    model = ScriptedModel(read=[reading("change")], write=[sql(limited)], design=[fenced(test)])
    result = await run("Only the first two", model, parent=first)
    assert (result.verdict, result.code) == ("verified", limited)
    assert "test_columns" in result.tests


async def test_tests_are_written_for_an_attached_query_beside_its_schema(run):
    texts = {"schema.sql": TABLES, "seed.sql": ROWS, "report.sql": JOINED}
    files = tuple(Attachment(name=name, text=text) for name, text in texts.items())
    test = "assert run_query.on_sample() == [('Ann', 1), ('Bo', 0)]"
    model = model_for("test", examples=[{"quote": "Bo has none", "test": test}])
    result = await run(Request(text="Write tests. Bo has none.", attachments=files), model)
    assert (result.verdict, result.code) == ("verified", JOINED)
    assert texts.items() <= result.files.items()
    assert never_saw_the_query(model)


async def test_only_the_last_of_several_results_is_checked(run):
    result = await run(ASKED, model_for("write", f"SELECT 1;\n{JOINED}", f"SELECT 1;\n{NESTED}"))
    assert (result.verdict, result.not_run) == ("partial", ("a check of the statements before the last",))


async def test_an_answers_query_is_run_only_with_its_own_tables(run):
    blocks = (JOINED, "SELECT now()::date", TABLES + ROWS + JOINED)
    model = ScriptedModel(read=[reading("answer")], answer=["\n".join(map(sql, blocks))])
    result = await run("How does a left join work?", model)
    assert [sample.status for sample in result.samples] == ["parsed", "parsed", "ran"]
    assert "Bo | 0" in result.samples[-1].output


async def test_a_review_accuses_only_with_grounds_and_changes_nothing(run):
    model = model_for("review", NESTED, review=[rulings(finding="settled", grounds="every customer")])
    result = await run(f"{ASKED} Is this right?\n{sql(INNER)}", model)
    assert (result.verdict, result.code) == ("unverified", INNER)
    assert "got [], expected [('Ann', 0)]" in result.failures[0].message
    assert never_saw_the_query(model)


async def test_a_delete_is_judged_by_the_tables_afterwards(run):
    tests = """
def test_only_customers_without_orders_go():
    tables = run_query(customers=[(1, "Ann"), (2, "Bo")], orders=[(1, 1, 2), (2, None, 3)])
    assert tables["customers"] == [(1, "Ann")]

def test_the_orders_stay():
    assert run_query(orders=[(1, None, 3)])["orders"] == [(1, None, 3)]
"""
    null_trap = "DELETE FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)"
    right = "DELETE FROM customers WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer_id = customers.id)"
    witness = null_trap.replace("orders)", "orders WHERE customer_id IS NOT NULL)")
    model = model_for("write", null_trap, witness, right, design=[fenced(tests)])
    result = await run("Delete the customers without orders", model)
    assert result.verdict == "verified"
    assert result.code.strip() != null_trap
    assert sum(result.evidence.passed.values()) == 1  # doing nothing passes the other


async def test_a_query_is_run_on_an_attached_table(run):
    csv = Attachment(name="Customers.csv", text="ID;Name\r\n1;Ann\r\n2;Bo\r\n")
    request = Request(text=f"What does this give?\n{sql(JOINED)}", attachments=(csv,))
    result = await run(request, model_for("run", answer=["Nobody has ordered."]))
    assert result.output == "name | orders\nAnn | 0\nBo | 0\n(2 rows)"


async def test_another_dialect_is_delivered_as_it_is_and_at_most_partial(run):
    query = JOINED.replace("COUNT(o.id)", "COUNT(*) FILTER (WHERE o.id::text ILIKE '%')")
    result = await run(f"PostgreSQL: {ASKED}", model_for("write", query, NESTED, dialect="PostgreSQL 16"))
    assert (result.verdict, result.code, result.not_run) == ("partial", query, ("PostgreSQL itself",))
    assert "DuckDB" in result.assumptions[0]
    assert result.evidence.agreement.inputs == 12


@pytest.mark.parametrize("goal", ["write", "review"])
async def test_what_does_not_translate_is_not_run_and_costs_no_round(run, goal):
    query = "SELECT name, COUNT(o.id) FROM customers c, orders o WHERE c.id = customer_id(+) GROUP BY name\n"
    model = model_for(goal, query, dialect="oracle")
    result = await run(ASKED + f"\n{sql(query)}" * (goal == "review"), model)
    assert (result.was_not_run, result.code, result.failures, result.rounds) == (True, query, (), 1)
    assert not {"repair", "review"} & {*purposes(model)}
