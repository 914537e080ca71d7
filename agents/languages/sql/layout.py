"""The files around a query: its tables, the helper that runs it, and the tests."""

import json
from importlib.resources import files as resources
from pathlib import PurePosixPath

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path, snake_case
from agentcoder.agents.languages.python.modules import usual_imports
from agentcoder.agents.languages.sql.dialects import dialect_of
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_HELPERS = {
    name: resources(__package__).joinpath(name).read_text("utf-8")
    for name in ("query_runner.py", "stand_in.py")
}
_GIVEN = ("unordered", "Query")


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    stem = snake_case(PurePosixPath(files.main).stem) or "query"
    path = free_path(f"test_{stem}" if suite else "calls", ".py", files.texts)
    schema = free_path("tables", ".sql", files.texts)
    texts = files.texts | {schema: interface.declaration, "query_runner.py": _HELPERS["query_runner.py"]}
    own = ["from query_runner import Query, unordered"]
    arguments = [_quoted(files.main), _quoted(schema)]
    if data := [
        one for one in files.texts if one.lower().endswith((".sql", ".csv", ".tsv")) and one != files.main
    ]:
        arguments.append(f"data={_quoted(data)}")
    if (dialect := dialect_of(interface.declaration).name) != "sqlite":
        texts["stand_in.py"] = _HELPERS["stand_in.py"]
        own.append("from stand_in import DuckDB")
        arguments.append(f"connect=lambda: DuckDB({_quoted(dialect)})")
    imports = {line for name, line in (suite.imports if suite else ()) if name not in _GIVEN}
    imports |= {*usual_imports(suite.free if suite else ()).values()}
    made = f"run_query = Query({', '.join(arguments)})"
    top = "\n\n".join(filter(None, ["\n".join(sorted(imports)), "\n".join(own), made]))
    texts[path] = "\n\n\n".join([top, *([*suite.helpers, *suite.tests] if suite else ())]) + "\n"
    return Bundle(files=texts, code_file=files.main if suite else path, test_file=path)


def _quoted(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)
