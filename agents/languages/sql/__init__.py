"""SQL. A query is a script whose contract is its tables, and whose tests are written in Python."""

import re

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import file_stem
from agentcoder.agents.languages.python import Python
from agentcoder.agents.languages.sql import faults, layout
from agentcoder.agents.languages.sql.dialects import LINE, dialect_of
from agentcoder.agents.languages.sql.query_runner import parts, statements
from agentcoder.agents.languages.syntax import Description, text
from agentcoder.agents.languages.text import one_line
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_PYTHON = Python()
_INDEX = re.compile(r"create (?:unique )?index ")
_PREPARES = re.compile(r"(?:create|drop|set|pragma|declare|analyze)\b")
_QUERY = re.compile(r"(?i)(?<!')\bselect\s|(?<!\bon )\b(?:update|delete|merge)\s")
_COMMENTED_CODE = re.compile(r"(?i)\b(?:select|where|join)\b|[=<>]")


class Sql(Language):
    name = "sql"
    title = "SQL"
    aliases = (
        "sqlite",
        "postgres",
        "postgresql",
        "psql",
        "pgsql",
        "mysql",
        "tsql",
        "t-sql",
        "mssql",
        "plsql",
    )
    extensions = (".sql",)
    comment = "--"
    grammar = "tree_sitter_sql:language"
    trusts_grammar = False
    functions = frozenset[str]()
    starts = re.compile(
        r"(?:SELECT|FROM|WHERE|HAVING|(?:GROUP|ORDER) BY|(?:\w+ )?JOIN|UPDATE \w+ SET)\b(?!.*\?$)"
        r"|(?i:select (?:distinct )?(?:\*|\w+[.(_]|\w+,.* from \w+;?$)|with \w+ as \("
        r"|create table [\w.`\"\[\]]+ ?\("
        r"|insert into [\w.]+ ?(?:\(|values)|(?:delete from|update) \w+ (?:where|set) .*[=<>])"
    )
    reads_input = typed = re.compile("(?!)")
    test_files = _PYTHON.test_files
    slips = re.compile(rf"BadRows|NotImplementedError: its tables and dialect|{_PYTHON.slips.pattern}")
    effects: dict[str, str] = {}  # noqa: RUF012
    script_runner = "run_query"
    script_call = "run_query.show()"
    no_statement = ""
    bundle = layout.bundle
    hollows = staticmethod(faults.hollows)
    mutants = staticmethod(faults.mutants)
    imports, bodies_for, literals = _PYTHON.imports, _PYTHON.bodies_for, _PYTHON.literals
    assertion, test = _PYTHON.assertion, _PYTHON.test

    @property
    def tester(self) -> Language:
        return _PYTHON

    def describe(self, node: Node) -> Description:
        first = next(iter(statements(text(node))), None)
        return "type" if first and first.sets_up else "other", "", set()

    def file_name(self, entry_point: str) -> str:
        return f"{file_stem('query' if entry_point == 'script' else entry_point)}.sql"

    def test_command(self, bundle: Bundle) -> str:
        needs = "pip install duckdb sqlglot && " * ("stand_in.py" in bundle.files)
        return needs + _PYTHON.test_command(bundle)

    def outline(self, code: str) -> str:
        """The comments at the top, the tables and their rows."""
        top = code[: next((one.start for one in statements(code)), len(code))].splitlines()
        said = [line for line in top if line.startswith("--") and not _COMMENTED_CODE.search(line)]
        # After a missing semicolon or quote, a statement runs on into the query.
        return "\n".join([*said, *(f"{_QUERY.split(one.text)[0]};" for one in parts(code)[0])])

    def described(self, usage: str) -> str:
        """As the reader wrote it, but for any query."""
        if usage.strip() and not LINE.search(usage):
            raise Unusable("Start the `interface` with the line `-- dialect: NAME`.")
        set_up, others = parts(usage)
        cut = [one for one in others if not _INDEX.match(one.words)]
        cut += [one for one in set_up if one.words.startswith("drop")]
        for one in sorted(cut, reverse=True):
            usage = usage[: one.start] + usage[one.end :].lstrip().removeprefix(";").lstrip("\n")
        return f"{usage.strip()}\n".lstrip()

    def merged(self, old: str, new: str) -> str:
        """A reply may leave out the tables, the rows and the comments that stand around the query."""
        (set_up, was), (own_set_up, now) = parts(old), parts(new)
        if own_set_up and len(own_set_up) < len(set_up):
            raise Unusable("Your block lacks some of the file's tables or rows: give all of them, or none.")
        is_whole = len(own_set_up) >= len(set_up) and (own_set_up or (now and now[0].start))
        between = was and any(was[0].start < one.start < was[-1].start for one in set_up)
        if not now or len(now) < len(was) or (not is_whole and (between or not was)):
            raise Unusable(
                "Your block lacks some statements. Give the whole file, or use SEARCH and REPLACE."
            )
        new = new.replace("\n", "\r\n") if "\r\n" in old else new
        if is_whole:
            return new.rstrip() + old[len(old.rstrip()) :]
        now = parts(new)[1]
        return old[: was[0].start] + new[now[0].start : now[-1].end] + old[was[-1].end :]

    def obstacle(self, failure: str) -> str | None:
        found = re.match(r"NotImplementedError: (.*)", failure)
        return (
            found
            and f"The sandbox has only SQLite and DuckDB, and cannot run this query: {found[1].rstrip('.')}."
        )

    def disclosures(self, interface: Interface) -> tuple[str, ...]:
        dialect, created = dialect_of(interface.declaration), statements(interface.declaration)
        engine = dialect.title if dialect.is_native else f"DuckDB, translated from {dialect.title} by sqlglot"
        tables = "; ".join(_short(one.text) for one in created if one.creates)
        return f"The tests use {engine}.", *[f"Tables: {one_line(tables, 400)}"] * bool(tables)

    def not_run(self, interface: Interface, code: str = "") -> tuple[str, ...]:
        dialect, work = dialect_of(interface.declaration), parts(code)[1]
        unseen = any(not _PREPARES.match(one.words) for one in work[:-1]) and work[-1].gives_rows
        return (
            *[f"{dialect.title} itself"] * (not dialect.is_native),
            *["a check of the statements before the last"] * unseen,
        )


def _short(table: str) -> str:
    words = " ".join(re.sub(r"--.*", "", table).split()[2:])
    return re.sub(r"(?<=\() | (?=\))", "", words)
