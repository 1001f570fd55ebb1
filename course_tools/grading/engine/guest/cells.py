"""A notebook cell as plain Python, in which `%magic` and `!shell` lines are calls to a stand-in."""

import ast
import re
import sys
from typing import Any

from .magics import Shell

_WRAPPING_MAGIC = re.compile(r"\A(\s*)%%(time|capture|prun)\b.*")  # the rest is ordinary code
# IPython takes these without their %.
_BARE_MAGIC = re.compile(
    r"^(?=(pip|conda) install\b)|\A(?=(run|cd|ls|cat|cp|mv|mkdir) [^=\n]*\s*\Z)", re.MULTILINE
)


def parse(source: str) -> ast.Module:
    """Parse a cell, keeping its line numbers."""
    try:
        return ast.parse(source)
    except SyntaxError:
        return ast.parse(as_python(source))


def as_python(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    source = _BARE_MAGIC.sub("%", _WRAPPING_MAGIC.sub(r"\1", source))
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them
    return "\n" * blank_lines + TransformerManager().transform_cell(source)


def kind(statement: ast.stmt) -> str:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
        return "definition"
    calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return "constant" if isinstance(statement, ast.Assign | ast.AnnAssign) and not calls else "work"


def displayed(source: str, statements: list[ast.stmt]) -> ast.expr | None:
    """The expression whose value Jupyter would show under the cell."""
    if not statements or not isinstance(last := statements[-1], ast.Expr):
        return None
    line = "".join(source.split("\n")[(last.end_lineno or 0) - 1 : last.end_lineno]).encode()
    return None if line[last.end_col_offset :].lstrip().startswith(b";") else last.value


def notebook_names(shell: Shell) -> dict[str, Any]:
    """What a kernel defines before the first cell runs."""
    return {
        "__name__": "__main__",
        "get_ipython": lambda: shell,
        "display": print,
        "exit": sys.exit,
        "quit": sys.exit,
    }
