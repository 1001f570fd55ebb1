"""Backpropagation for any formula built from a few array operations (chapter 6).

Arithmetic on `Node`s computes values and remembers the graph. Each gate states its value and,
for each input, a rule that turns the upstream gradient `g` into that input's gradient.

    x, y, z = Node(3, "x"), Node(5, "y"), Node(-2, "z")
    f = (x + y).named("q") * z
    f.backward()  # x.grad is -2, z.grad is 8
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.arguments import check_product
from course_lib._support.validation import Array, as_floats

Rule: TypeAlias = Callable[[Array], Array]
Operand: TypeAlias = "Node | ArrayLike"


class Node:
    """A number or array in a computational graph (chapter 6).

    `value` is its value and `grad`, after `backward`, its gradient, of the same shape. `op` names
    the gate that made it from the nodes `inputs`; it is "input" for a node you made, and
    "constant" for a plain number or array in a formula, which gets no gradient. `name` labels it.
    Use a node's own methods, `x.exp()` and `x.sum()`: NumPy's functions do not take nodes.
    """

    __array_ufunc__ = None  # makes NumPy leave `array * node` to the node

    def __init__(self, value: ArrayLike, name: str = "") -> None:
        self.value = as_floats(value, name or "A node's value").copy()
        self.name, self.op = name, "input"
        self.inputs: tuple[Node, ...] = ()
        self.rules: tuple[Rule, ...] = ()
        self.grad: Array | None = None

    def __repr__(self) -> str:
        return f"Node({self.name or self.op}, value={self.value}, grad={self.grad})"

    def named(self, name: str) -> Node:
        """Give this node a name, and return it."""
        self.name = name
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of `value`, and of `grad`."""
        return self.value.shape

    def backward(self) -> None:
        """Set `grad`, in every node this one depends on, to this one's derivative by it."""
        if self.value.size != 1:
            raise ValueError(f"backward needs one number, not {self.shape}. Use .sum() or .mean().")
        nodes = topological_order(self)
        for node in nodes:
            node.grad = None  # forget any earlier pass
        self.grad = np.ones_like(self.value)
        for node in reversed(nodes):  # so a gradient is complete before it is passed on
            node.pass_back()

    def pass_back(self) -> None:
        """Apply the chain rule at this gate: add its contribution to each input's gradient."""
        for node, rule in zip(self.inputs, self.rules, strict=True):
            if node.op != "constant" and self.grad is not None:
                share = unbroadcast(rule(self.grad), node.shape)
                total = share if node.grad is None else node.grad + share  # fan-out sums
                node.grad = np.array(total, dtype=node.value.dtype)

    def __add__(self, other: Operand) -> Node:
        a, b = _nodes(self, other)
        return gate("+", a.value + b.value, (a, lambda g: g), (b, lambda g: g))

    def __sub__(self, other: Operand) -> Node:
        a, b = _nodes(self, other)
        return gate("-", a.value - b.value, (a, lambda g: g), (b, lambda g: -g))

    def __mul__(self, other: Operand) -> Node:
        a, b = _nodes(self, other)
        return gate("*", a.value * b.value, (a, lambda g: g * b.value), (b, lambda g: g * a.value))

    def __truediv__(self, other: Operand) -> Node:
        a, b = _nodes(self, other)
        value = a.value / b.value
        return gate("/", value, (a, lambda g: g / b.value), (b, lambda g: -g * value / b.value))

    def __matmul__(self, other: Operand) -> Node:
        a, b = _nodes(self, other)
        check_product(a.shape, b.shape)
        # For matrices the rules are g @ B.T and A.T @ g. The reshaping lets them serve vectors too.
        A, B = np.atleast_2d(a.value), b.value.reshape(len(b.value), -1)
        return gate(
            "@",
            a.value @ b.value,
            (a, lambda g: (g.reshape(len(A), -1) @ B.T).reshape(a.shape)),
            (b, lambda g: (A.T @ g.reshape(len(A), -1)).reshape(b.shape)),
        )

    def __pow__(self, power: float) -> Node:
        if isinstance(power, Node):
            raise TypeError("The power must be a plain number. For a ** b use (a.log() * b).exp().")
        x, p = self.value, float(power)
        return gate(f"**{p:g}", x**p, (self, lambda g: g * p * x ** (p - 1) if p else 0 * g))

    def __neg__(self) -> Node:
        return gate("neg", -self.value, (self, lambda g: -g))

    # Python calls these when the node is on the right, as in `2 * node`.

    def __radd__(self, other: ArrayLike) -> Node:
        return _constant(other, self) + self

    def __rsub__(self, other: ArrayLike) -> Node:
        return _constant(other, self) - self

    def __rmul__(self, other: ArrayLike) -> Node:
        return _constant(other, self) * self

    def __rtruediv__(self, other: ArrayLike) -> Node:
        return _constant(other, self) / self

    def __rmatmul__(self, other: ArrayLike) -> Node:
        return _constant(other, self) @ self

    def __lt__(self, other: Operand) -> NoReturn:
        raise TypeError("Nodes have no order. Use maximum(a, b) for max, or compare their .value.")

    __gt__ = __le__ = __ge__ = __lt__

    def __getitem__(self, index: Any) -> Node:
        def scatter(g: Array) -> Array:
            grad = np.zeros_like(self.value)
            np.add.at(grad, index, g)  # an entry picked twice collects both gradients
            return grad

        return gate("index", self.value[index], (self, scatter))

    def exp(self) -> Node:
        """The exponential of each entry."""
        value = np.exp(self.value)
        return gate("exp", value, (self, lambda g: g * value))

    def log(self) -> Node:
        """The natural logarithm of each entry."""
        return gate("log", np.log(self.value), (self, lambda g: g / self.value))

    def relu(self) -> Node:
        """`max(0, x)` for each entry. Its slope at 0 is taken as 0."""
        return gate("relu", np.maximum(0, self.value), (self, lambda g: g * (self.value > 0)))

    def tanh(self) -> Node:
        """The hyperbolic tangent of each entry."""
        value = np.tanh(self.value)
        return gate("tanh", value, (self, lambda g: g * (1 - value**2)))

    @property
    def T(self) -> Node:
        """The transpose."""
        return gate("T", self.value.T, (self, lambda g: g.T))

    def reshape(self, *shape: Any) -> Node:
        """The same entries in another shape."""
        return gate("reshape", self.value.reshape(*shape), (self, lambda g: g.reshape(self.shape)))

    def sum(self, axis: int | None = None, keepdims: bool = False) -> Node:
        """The sum of all entries, or along `axis`."""
        return self._weighted_sum("sum", 1, axis, keepdims)

    def mean(self, axis: int | None = None, keepdims: bool = False) -> Node:
        """The mean of all entries, or along `axis`."""
        return self._weighted_sum("mean", 1 / np.size(self.value, axis), axis, keepdims)

    def max(self, axis: int | None = None, keepdims: bool = False) -> Node:
        """The largest entry, overall or along `axis`. The first of equals gets the gradient."""
        winners = np.zeros(self.shape, dtype=bool)
        if axis is None:
            winners.flat[self.value.argmax()] = True
        else:
            np.put_along_axis(winners, self.value.argmax(axis, keepdims=True), True, axis)
        value = np.max(self.value, axis, keepdims=keepdims)
        return gate("max", value, (self, lambda g: self._spread(g, axis, keepdims) * winners))

    def _weighted_sum(self, op: str, weight: float, axis: int | None, keepdims: bool) -> Node:
        value = weight * np.sum(self.value, axis, keepdims=keepdims)
        return gate(op, value, (self, lambda g: self._spread(weight * g, axis, keepdims)))

    def _spread(self, g: Array, axis: int | None, keepdims: bool) -> Array:
        """Copy the gradient of a reduction back along the axis that it removed."""
        kept = g if keepdims or axis is None else np.expand_dims(g, axis)
        return np.broadcast_to(kept, self.shape)


def maximum(a: Operand, b: Operand) -> Node:
    """The larger of `a` and `b`, entry by entry. In a tie `a` gets the gradient (chapter 6)."""
    a, b = _nodes(a, b)
    a_wins = a.value >= b.value
    value = np.maximum(a.value, b.value)
    return gate("max", value, (a, lambda g: g * a_wins), (b, lambda g: g * ~a_wins))


def gate(op: str, value: ArrayLike, *edges: tuple[Node, Rule]) -> Node:
    """Make the output node of a gate, given its value and its (input, rule) pairs (chapter 6).

    A new gate takes one line: `gate("sin", np.sin(x.value), (x, lambda g: g * np.cos(x.value)))`.
    """
    node = Node(value, f"The result of {op}").named("")
    node.op = op
    node.inputs = tuple(source for source, _ in edges)
    node.rules = tuple(rule for _, rule in edges)
    return node


def topological_order(output: Node) -> list[Node]:
    """List `output` and all it depends on, each node once and after its inputs (chapter 6)."""
    order, seen = [], set()
    stack = [(output, False)]  # a list in place of recursion, so depth is no limit
    while stack:
        node, inputs_done = stack.pop()
        if inputs_done:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))  # comes off the stack again once its inputs are listed
            stack.extend((source, False) for source in reversed(node.inputs))
    return order


def unbroadcast(grad: Array, shape: tuple[int, ...]) -> Array:
    """Sum `grad` down to `shape`: broadcasting is fan-out, and fan-out sums (chapter 6)."""
    grad = np.sum(grad, axis=tuple(range(np.ndim(grad) - len(shape))))  # axes that were added
    stretched = tuple(axis for axis, size in enumerate(shape) if size == 1)
    return np.sum(grad, axis=stretched, keepdims=True)


def _nodes(a: Operand, b: Operand) -> tuple[Node, Node]:
    a = a if isinstance(a, Node) else _constant(a, b)
    return a, b if isinstance(b, Node) else _constant(b, a)


def _constant(value: ArrayLike, beside: Operand) -> Node:
    """Wrap a plain value, in the dtype of the node it meets so that float32 stays float32."""
    node = Node(value)
    node.op = "constant"
    if isinstance(beside, Node):
        node.value = node.value.astype(beside.value.dtype, copy=False)
    return node
