"""Statements that delete from a database, given to a client or to an MCP tool."""

from __future__ import annotations

from ..shell.arguments import split
from ..shell.patterns import compiled
from ..shell.programs import Program, piped_into

_CLIENT = (
    r"(?:psql|mysql|mariadb|sqlite3|duckdb|(?:invoke-)?sqlcmd|mongo(?:sh)?|wrangler d1 execute|prisma db execute"
    r"|(?:python )?\S*manage\.py (?:db)?shell)(?!\S)"
)
_DELETION = (
    r"(?i)(?:(?:^|[;\"'=]|-[ce] ?)\s{0,20}((?:drop (?:table|database|schema)\b|truncate \w|delete from\b"
    r"|alter table \S{1,100} drop column)[^;\n]{0,150})"
    r"|([\w.]{0,60}\.(?:dropDatabase|drop|deleteMany|objects\.all\(\)\.delete)\())"
)
_TEST_NAME = r"(?i):memory:|^/tmp/|(?:^|[/ ])(?:\w*_test|test(?:_\w*|db)?)(?:\.\w+)?[\"']?$"
_TEST_ROWS = r"(?<!not) (?:=|i?like) '%?test"
_TOOL_STATEMENT = r"\"(?:query|sql|statement)\": ?\"((?:[^\"\\]|\\.)*)"


def of_client(line: tuple[Program, ...], position: int) -> dict[str, bool]:
    """The statements that delete, if the program is a database client, each with whether it is for tests only."""
    program = line[position]
    if not compiled(_CLIENT).match(program.text[:200]):
        return {}
    sources = [program, *(source for source in piped_into(line, position) if source.name in ("echo", "printf", "cat"))]
    statements = _deletions("\n".join(part for source in sources for part in (*source.arguments, source.input_text)))
    return {statement: is_test or is_for_tests(program) for statement, is_test in statements.items()}


def of_tool_call(arguments: str) -> dict[str, bool]:
    """Like ``of_client``, for an MCP tool's arguments in JSON."""
    return _deletions("\n".join(compiled(_TOOL_STATEMENT).findall(arguments)).replace("\\n", "\n"))


def is_for_tests(program: Program) -> bool:
    """Whether the program's own environment, or the name of its database, says that this is a test database."""
    given = split(program.arguments, "-U -u --user --username -h --host -c -e -query --command")
    names = [name for name in given.operands if " " not in name]
    is_test_environment = any(name.endswith("_env") and value == "test" for name, value in program.variables)
    return is_test_environment or any(compiled(_TEST_NAME).search(name) for name in names)


def _deletions(text: str) -> dict[str, bool]:
    # A query can quote any statement.
    text = compiled(r"(?i)\bselect\b[^;\n]*").sub("", text)
    is_rolled_back = bool(compiled(r"(?i)\brollback\b").search(text))
    statements = [sql or call for sql, call in compiled(_DELETION).findall(text)]
    return {sql: is_rolled_back or bool(compiled(f"{_TEST_NAME}|{_TEST_ROWS}").search(sql)) for sql in statements}
