"""Follows the instructor's code from a test into the functions that it uses."""

import ast
from collections.abc import Iterator

Functions = dict[str, ast.FunctionDef]


def functions_in(tree: ast.AST) -> Functions:
    return {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}


def reached(tree: ast.AST, helpers: Functions) -> Iterator[ast.AST]:
    """Every node of the tree, and of the helpers that it names, and so on."""
    unseen, waiting = dict(helpers), [tree]
    while waiting:
        for node in ast.walk(waiting.pop()):
            yield node
            if isinstance(node, ast.Name) and node.id in unseen:
                waiting.append(unseen.pop(node.id))
