"""The forward and backward passes over a graph, one gate at a time, told in words."""

import copy
from dataclasses import dataclass

import numpy as np

from course_lib._support.validation import Array
from course_lib.autodiff import Node

SYMBOLS = {"*": "×", "-": "−", "/": "÷", "neg": "−", "T": "transpose", "**2": "square"}
INFIX = ("+", "-", "*", "/", "@")
SUPERSCRIPTS = str.maketrans("-.0123456789", "⁻˙⁰¹²³⁴⁵⁶⁷⁸⁹", "*")


@dataclass(frozen=True)
class Moment:
    """What is known at one step, as text, and the gate at work."""

    values: dict[Node, str]
    gradients: dict[Node, str]
    gate: Node | None = None
    story: str = ""


def present_moment(nodes: list[Node]) -> Moment:
    """The values and gradients that the nodes hold now."""
    values = {node: describe(node.value) for node in nodes}
    return Moment(values, {node: describe(node.grad) for node in nodes if node.grad is not None})


def replay(nodes: list[Node]) -> list[Moment]:
    """Every step of both passes over `nodes`, which are in topological order and stay unchanged."""
    gates, output = [node for node in nodes if node.inputs], nodes[-1]
    values = {node: describe(node.value) for node in nodes if not node.inputs}
    moments = [Moment(values, {}, None, "Only the inputs are known.")]
    for gate in gates:
        values = values | {gate: describe(gate.value)}
        moments.append(Moment(values, {}, gate, f"Forward: {title(gate)} gives {values[gate]}"))
    if output.value.size != 1:
        return moments  # only a single number has a gradient

    twins = {node: copy.copy(node) for node in nodes}
    for twin in twins.values():
        twin.inputs, twin.grad = tuple(twins[source] for source in twin.inputs), None
    twins[output].grad = np.ones_like(output.value)
    story = "Backward: the output's gradient with respect to itself is 1"
    for at_work in [None, *reversed(gates)]:
        if at_work is not None:
            twins[at_work].pass_back()
            story = f"Backward through {title(at_work)}{_shares(twins[at_work])}"
        gradients = {n: describe(twin.grad) for n, twin in twins.items() if twin.grad is not None}
        moments.append(Moment(values, gradients, at_work, story))
    return moments


def describe(array: Array) -> str:
    """A number to three digits, or the shape of an array."""
    if array.ndim:
        return str(array.shape)
    return f"{float(array) + 0:.3g}".replace("-", "−")  # adding 0 turns -0.0 into 0.0


def title(node: Node) -> str:
    """A named node's formula, such as "q = x + y", or an unnamed node's operation."""
    if not node.inputs:
        return node.name or node.op
    op = SYMBOLS.get(node.op, node.op)
    if not node.name:
        return op
    operands = [_operand(source) for source in node.inputs]
    if node.op in INFIX:
        formula = f" {op} ".join(operands)
    elif node.op.startswith("**"):
        formula = operands[0] + node.op.translate(SUPERSCRIPTS)
    else:
        pattern = {"neg": "−{1}", "T": "{1}ᵀ"}.get(node.op, "{0}({1})")
        formula = pattern.format(op, ", ".join(operands))
    return f"{node.name} = {formula}"


def _operand(node: Node) -> str:
    plain_number = node.op == "constant" and not node.shape
    return node.name or (describe(node.value) if plain_number else "…")


def _shares(gate: Node) -> str:
    """What a gate sends to each input: the chain rule's two factors, or an array's shape."""
    has_arrays = any(node.shape for node in (gate, *gate.inputs))
    shares = []
    for source, rule in zip(gate.inputs, gate.rules, strict=True):
        if source.op == "constant" or gate.grad is None:
            continue
        if has_arrays:
            share = f"shape {source.shape}"
        else:
            factors = (describe(np.asarray(f)) for f in (gate.grad, rule(np.ones_like(gate.grad))))
            share = " × ".join(f"({f})" if f.startswith("−") else f for f in factors)
        shares.append(f"{source.name or f'the {title(source)} gate'} gets {share}")
    return ("\n" if has_arrays else ", upstream × local:\n") + ",   ".join(shares)
