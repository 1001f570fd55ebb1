"""Where each node of a computational graph goes, so that no wire runs behind a node."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from course_lib.autodiff import Node

Size = tuple[float, float]  # inches along the flow of the computation, and across it
Point = tuple[float, float]  # likewise
Slot = tuple[Node, int]  # a node in its own layer, or its wire passing through a later one
LAYER_GAP, SLOT_GAP = 0.26, 0.18


@dataclass(frozen=True)
class Wire:
    """A path from `source` to `gate`, through `points`."""

    source: Node
    gate: Node
    points: list[Point]


@dataclass(frozen=True)
class Layout:
    """The centre of each node, the wires between them, and the room that all of it takes."""

    centres: dict[Node, Point]
    wires: list[Wire]
    size: Size


def lay_out(sizes: dict[Node, Size], length: float = 0.0) -> Layout:
    """Arrange nodes, given in topological order, in layers that spread to fill `length`."""
    depth = _depths(list(sizes))
    across = _positions_across(sizes, depth)
    thickness = np.zeros(max(depth.values()) + 1)
    for node, layer in depth.items():
        thickness[layer] = max(thickness[layer], sizes[node][0])
    room = (length - thickness.sum()) / max(len(thickness) - 1, 1)
    gap = float(np.clip(room, LAYER_GAP, 4 * LAYER_GAP))
    ends = np.cumsum((thickness + gap)[::-1])[::-1] - gap  # layer 0, the output, comes last
    along = ends - thickness / 2

    wires = []
    for gate, layer in depth.items():
        arrivals = [across[source, layer + 1] for source in gate.inputs]
        # The first operand arrives first, unless their order makes no difference.
        ports = np.argsort(np.argsort(arrivals if gate.op in ("+", "*") else range(len(arrivals))))
        for source, port in zip(gate.inputs, ports, strict=True):
            start = depth[source]
            points = [(along[start] + sizes[source][0] / 2, across[source, start])]
            points.append((ends[start], across[source, start]))
            for passed in range(start - 1, layer, -1):
                level = across[source, passed]
                points += [(ends[passed] - thickness[passed], level), (ends[passed], level)]
            level = across[gate, layer] + sizes[gate][1] * ((port + 1) / (len(ports) + 1) - 0.5)
            points.append((ends[layer] - thickness[layer], level))
            points.append((along[layer] - sizes[gate][0] / 2, level))
            wires.append(Wire(source, gate, points))

    centres = {node: (along[layer], across[node, layer]) for node, layer in depth.items()}
    breadth = max(at + _breadth(slot, sizes, depth) / 2 for slot, at in across.items())
    return Layout(centres, wires, (ends[0], breadth))


def _depths(nodes: list[Node]) -> dict[Node, int]:
    """The number of gates on the longest path from each node to the output."""
    depth = dict.fromkeys(nodes, 0)
    for gate in reversed(nodes):
        for source in gate.inputs:
            depth[source] = max(depth[source], depth[gate] + 1)
    return depth


def _positions_across(sizes: dict[Node, Size], depth: dict[Node, int]) -> dict[Slot, float]:
    """Working back from the output, put each slot as near as it fits to those that it feeds."""
    slots = [(list(sizes)[-1], 0)]
    across = {slots[0]: 0.0}
    for layer in range(1, max(depth.values()) + 1):
        wishes: dict[Slot, list[float]] = defaultdict(list)
        for node, later in slots:
            for index, source in enumerate(node.inputs if depth[node] == later else [node]):
                wishes[source, layer].append(across[node, later] + 1e-3 * index)
        slots = sorted(wishes, key=lambda slot: np.mean(wishes[slot]))
        room = np.array([_breadth(slot, sizes, depth) + SLOT_GAP for slot in slots])
        packed = np.cumsum(room) - room / 2
        shift = np.array([np.mean(wishes[slot]) for slot in slots]) - packed
        # Slots overlap if one is shifted less than the one before it. Mend that once by pushing
        # later slots on, once by pushing earlier ones back, and take the average.
        shift = (np.maximum.accumulate(shift) + np.minimum.accumulate(shift[::-1])[::-1]) / 2
        across.update(zip(slots, packed + shift, strict=True))
    edge = min(at - _breadth(slot, sizes, depth) / 2 for slot, at in across.items())
    return {slot: at - edge for slot, at in across.items()}


def _breadth(slot: Slot, sizes: dict[Node, Size], depth: dict[Node, int]) -> float:
    node, layer = slot
    return sizes[node][1] if depth[node] == layer else 0.0
