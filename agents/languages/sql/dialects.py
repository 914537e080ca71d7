"""Which database a contract is for, and which engine runs it."""

import re
from typing import NamedTuple

LINE = re.compile(r"(?im)^[ \t]*-- *dialect: *(\w[\w /+.-]{0,29})")
# sqlglot's name for each, its title, and the other ways in which its name starts.
_KNOWN = {
    "sqlite": ("SQLite", "standard|ansi|none|generic|sql$"),
    "duckdb": ("DuckDB", "duck"),
    "postgres": ("PostgreSQL", "pg|psql|supabase"),
    "mysql": ("MySQL", "maria"),
    "tsql": ("SQL Server", "sqlserver|mssql|microsoftsql|azure|transact"),
    "bigquery": ("BigQuery", "google"),
    "oracle": ("Oracle", "plsql"),
    "snowflake": ("Snowflake", "snow"),
    "redshift": ("Redshift", "amazonredshift"),
    "clickhouse": ("ClickHouse", "click"),
    **{name: (name.title(), name) for name in ("athena", "databricks", "hive", "presto", "spark", "trino")},
}


class Dialect(NamedTuple):
    name: str  # empty for one that sqlglot does not know, which is read as standard SQL
    title: str

    @property
    def is_native(self) -> bool:
        return self.name in ("sqlite", "duckdb")


def dialect_of(contract: str) -> Dialect:
    said = found[1].strip(" .") if (found := LINE.search(contract)) else "sqlite"
    key = re.sub(r"[\W_]", "", said.lower())
    known = (
        Dialect(name, title) for name, (title, others) in _KNOWN.items() if re.match(f"{name}|{others}", key)
    )
    return next(known, Dialect("", said))
