"""DuckDB in the place of another database, with sqlglot to translate: `pip install duckdb sqlglot`.

What cannot be run this way raises NotImplementedError, and says nothing against the query.
"""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any

import duckdb  # type: ignore[import-not-found, unused-ignore]
import sqlglot
from sqlglot import exp

# Any database refuses these. Another error may be only DuckDB's, or the translation's.
_REAL = "Ambiguous reference|(?:WHERE|BY) clause cannot contain|More than one row|constraint (?:failed|viol)"
_STRICT = "must appear in the GROUP BY|Division by zero"  # which MySQL may allow
_TYPES = {"SERIAL": "INT", "SMALLSERIAL": "INT", "BIGSERIAL": "BIGINT", "BIT": "INT", "FLOAT": "DOUBLE"}
_TYPES |= dict.fromkeys(("MONEY", "SMALLMONEY", "DECIMAL"), "DECIMAL(28, 10)")  # where no size is given
_COUNTS = (exp.AutoIncrementColumnConstraint, exp.GeneratedAsIdentityColumnConstraint)
_WITHOUT_EFFECT = (
    exp.Properties, exp.IndexColumnConstraint, exp.CommentColumnConstraint, exp.CharacterSetColumnConstraint,
    exp.CollateColumnConstraint, exp.OnUpdateColumnConstraint,
)  # fmt: skip
logging.getLogger("sqlglot").setLevel(logging.ERROR)


class DuckDB:
    def __init__(self, dialect: str) -> None:
        self._dialect = sqlglot.Dialect.get_or_raise(dialect)
        self._name = dialect
        self._keys: dict[str, tuple[set[str], list[str]]] = {}  # each table's primary key, and its columns
        self._counters: dict[str, str] = {}  # each table's column that numbers its rows
        self._made: dict[str, None] = {}  # tables and views, in order
        self._trees: set[str] = set()  # tables whose rows refer to each other, and must come one by one
        self._cascades = False
        # A start takes longer than a test, so the database stays open, and nothing is ever committed to it.
        shared = duckdb.connect(":memory:stand_in", config={"threads": 1, "enable_external_access": False})
        duckdb.set_default_connection(shared)
        self._connection = shared.cursor()
        self.execute, self.close = self._connection.execute, self._connection.close
        self.execute(f"SET integer_division = {self._dialect.TYPED_DIVISION}")
        self.execute(f"SET default_collation = '{'nocase' if dialect in ('mysql', 'tsql') else ''}'")
        self.execute("BEGIN")

    def run(self, sql: str, parameters: Any = ()) -> Any:
        try:
            return self.execute(self._translated(sql, parameters))
        except (sqlglot.errors.SqlglotError, duckdb.Error, RecursionError) as error:
            reason = str(error).partition("\n")[0].strip()
            is_real = re.search(_REAL, reason) or (re.search(_STRICT, reason) and self._name != "mysql")
            if is_real or (self._name == "duckdb" and isinstance(error, duckdb.Error)):
                raise
            raise NotImplementedError(reason) from None

    def insert(self, into: str, marks: str, rows: Sequence[Sequence[Any]]) -> None:
        table = into.split('"')[1].lower()
        for some in ([row] for row in rows) if table in self._trees else [rows]:
            values = [value for row in some for value in row]
            self.execute(f"INSERT INTO {into} VALUES {', '.join([marks] * len(some))}", values)
        if column := self._counters.get(table):
            used = f'SELECT least(max({column}), 100000) FROM "{table}"'
            self.execute(f"SELECT max(nextval('\"{table}_id\"')) FROM range(({used})::BIGINT)")

    def tables(self) -> list[str]:
        return list(self._made)

    def _translated(self, sql: str, parameters: Any) -> str:
        tree = sqlglot.parse_one(sql, self._dialect)
        if tree.find(exp.Command):
            raise NotImplementedError(f"sqlglot does not know this statement: {sql[:40]!r}")
        if self._cascades and isinstance(tree, exp.Delete):
            raise NotImplementedError("DuckDB has no ON DELETE")
        for name in tree.find_all(exp.Table, exp.Column):  # all tables stand in one schema
            if name.text("db").lower() not in ("information_schema", "pg_catalog", "sys"):
                name.set("db", None)
                name.set("catalog", None)
        for number, mark in enumerate([*tree.find_all(exp.Placeholder, exp.Parameter, bfs=False)]):
            if parameters:
                index = int(mark.name) - 1 if mark.name.isdigit() else number
                mark.replace(exp.convert(parameters[mark.name if isinstance(parameters, Mapping) else index]))
        if isinstance(tree, exp.Create | exp.Drop) and tree.kind in ("TABLE", "VIEW"):
            self._note(tree)
        for kind in [*tree.find_all(exp.DataType)]:
            if kind.this in exp.DataType.INTEGER_TYPES:
                kind.set("expressions", None)  # the width in which to print it
            if kind.this.name in _TYPES and not kind.expressions:
                kind.replace(exp.DataType.build(_TYPES[kind.this.name]))
        for part in [*tree.find_all(exp.Extract)] if self._name == "postgres" else ():
            if part.find_ancestor(exp.Div):  # where it matters that PostgreSQL gives no integer
                part.replace(exp.cast(part, "DOUBLE"))
        for select in tree.find_all(exp.Select) if self._name in ("postgres", "mysql") else ():
            self._group_by_whole_rows(select)
        return tree.sql("duckdb", unsupported_level=sqlglot.ErrorLevel.RAISE)

    def _note(self, tree: exp.Create | exp.Drop) -> None:
        name = next(tree.find_all(exp.Table, bfs=False)).name
        if isinstance(tree, exp.Drop):
            self._made.pop(name, None)
        elif not tree.find(exp.TemporaryProperty):
            self._made[name] = None
        if isinstance(tree, exp.Create) and isinstance(tree.this, exp.Schema):
            self._adapt_table(tree)

    def _adapt_table(self, create: exp.Create) -> None:
        table = create.this.this.name.lower()
        for node in [*create.find_all(*_WITHOUT_EFFECT)]:
            (node.parent if isinstance(node.parent, exp.ColumnConstraint) else node).pop()
        for unique in create.find_all(exp.UniqueColumnConstraint):
            if unique.this:
                unique.this.set("this", None)  # its name
        for reference in create.find_all(exp.Reference):
            self._cascades |= bool(re.search("(?i)delete (cascade|set)", str(reference.args.get("options"))))
            reference.set("options", None)
            self._trees |= {table} & {one.name.lower() for one in reference.find_all(exp.Table)}
        columns = [*create.find_all(exp.ColumnDef)]
        for column in columns:
            if (counter := column.find(*_COUNTS)) or "SERIAL" in str(column.kind):
                self._counters[table] = column.this.sql("duckdb")
                self.execute(f'CREATE OR REPLACE SEQUENCE "{table}_id"')
                default = exp.DefaultColumnConstraint(this=exp.func("nextval", exp.convert(f'"{table}_id"')))
                counter.replace(default) if counter else column.append("constraints", default)
        key = [column for column in columns if column.find(exp.PrimaryKeyColumnConstraint)]
        key += [part for whole in create.find_all(exp.PrimaryKey) for part in whole.expressions]
        self._keys[table] = {part.name.lower() for part in key}, [column.name for column in columns]

    def _group_by_whole_rows(self, select: exp.Select) -> None:
        """Where rows are grouped by a table's key, these databases allow its other columns too."""
        grouped = [*group.expressions] if (group := select.args.get("group")) else []
        for table in [one for one in select.find_all(exp.Table) if one.parent_select is select]:
            key, columns = self._keys.get(table.name.lower(), (set(), []))
            owners = ("", table.alias_or_name.lower())
            named = (one for one in grouped if isinstance(one, exp.Column))
            if key and key <= {one.name.lower() for one in named if one.table.lower() in owners}:
                select.group_by(*(exp.column(one, owners[1], quoted=True) for one in columns), copy=False)
