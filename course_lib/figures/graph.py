"""Drawing a computational graph, with its values in green and its gradients in red."""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from course_lib.autodiff import Node, topological_order
from course_lib.figures.graph_layout import Layout, Size, lay_out
from course_lib.figures.graph_passes import Moment, present_moment, replay, title
from course_lib.figures.style import GREEN, GREY, INK, RED, WIDTH

MAX_NODES, MAX_HEIGHT = 40, 12.0
FONT_SIZE = 11
# In inches.
LINE_HEIGHT, PADDING, MARGIN = 0.21, 0.08, 0.08
KEY_HEIGHT, STORY_HEIGHT = 0.3, 0.55  # the colour key below the graph, and the words above
ADVICE = "Draw a part of it, by passing an earlier node, or use arrays in place of a loop."


def draw_graph(output: Node, step: int | None = None) -> Figure:
    """Draw the graph that computes `output` (chapter 6).

    Each node shows its value in green and, after `output.backward()`, its gradient in red. An
    array shows its shape. The graph runs from left to right, or downwards if it is too long.

    With a `step` from `graph_steps(output)`, the drawing shows that moment of the forward and
    backward passes. The nodes themselves are never changed.
    """
    nodes = _nodes_of(output)
    moments = [present_moment(nodes)] if step is None else replay(nodes)
    if step is not None and step not in range(len(moments)):
        raise ValueError(f"step must be a whole number from 0 to {len(moments) - 1}, not {step!r}.")
    moment = moments[int(step or 0)]
    layout, boxes, downwards = _fit(nodes, moments)

    width, height = layout.size[::-1] if downwards else layout.size
    top, bottom = -MARGIN - (STORY_HEIGHT if moment.story else 0), height + MARGIN + KEY_HEIGHT
    fig = Figure(figsize=(WIDTH, bottom - top))
    ax = fig.add_axes((0, 0, 1, 1))  # one unit is one inch, and y runs down the page
    ax.set(xlim=((width - WIDTH) / 2, (width + WIDTH) / 2), ylim=(bottom, top))
    ax.set_axis_off()

    order = slice(None, None, -1 if downwards else 1)
    for wire in layout.wires:
        at_work = wire.gate is moment.gate
        backwards = at_work and bool(moment.gradients) and wire.source.op != "constant"
        colour = RED if backwards else GREEN if at_work and not moment.gradients else GREY
        _draw_wire(ax, np.array(wire.points), order, colour, backwards)
    for node, centre in layout.centres.items():
        x, y = centre[::-1] if downwards else centre
        _draw_node(ax, node, x, y, boxes[node], moment, downwards)

    _write(ax, width / 2, top + STORY_HEIGHT / 2, moment.story)
    _write(ax, width / 2 - 0.15, bottom - KEY_HEIGHT / 2, "value", GREEN, "right")
    _write(ax, width / 2 + 0.15, bottom - KEY_HEIGHT / 2, "gradient", RED, "left")
    return fig


def graph_steps(output: Node) -> range:
    """The steps that `draw_graph` can show: the inputs, each gate forward, then each backward."""
    return range(len(replay(_nodes_of(output))))


def _nodes_of(output: Node) -> list[Node]:
    if not isinstance(output, Node):
        raise TypeError(
            f"Expected a Node, got {type(output).__name__}. Wrap the inputs, as in "
            'x = Node(3, "x"), and pass the result of the formula itself.'
        )
    nodes = topological_order(output)
    if len(nodes) > MAX_NODES:
        raise ValueError(
            f"This graph has {len(nodes):,} nodes, and more than {MAX_NODES} are too many to "
            f"read. {ADVICE}"
        )
    return nodes


def _fit(nodes: list[Node], moments: list[Moment]) -> tuple[Layout, dict[Node, Size], bool]:
    """Lay the graph out across the page, or else down it, with room for every moment's text."""
    usable = WIDTH - 2 * MARGIN
    for downwards in (False, True):
        boxes = {node: _box(node, moments, downwards) for node in nodes}
        if downwards:
            layout = lay_out({node: (high, wide) for node, (wide, high) in boxes.items()})
        else:
            layout = lay_out(boxes, usable)
        width, height = layout.size[::-1] if downwards else layout.size
        if width <= usable + 1e-9 and height <= MAX_HEIGHT:
            return layout, boxes, downwards
    raise ValueError(
        f"This graph, with its names, is too long or too wide to read on one page. {ADVICE}"
    )


def _box(node: Node, moments: list[Moment], downwards: bool) -> Size:
    """The width and height of a node. Going downwards, value and gradient share a line."""
    value = _text_width(moments[-1].values[node])
    if _is_bare(node):
        return value + 2 * PADDING, LINE_HEIGHT + PADDING
    number = max(value, *(_text_width(moment.gradients.get(node, "")) for moment in moments))
    width = max(_text_width(title(node)), 2 * number + 2 * PADDING if downwards else number, 0.3)
    return width + 2 * PADDING, (2 if downwards else 3) * LINE_HEIGHT + PADDING


def _is_bare(node: Node) -> bool:
    return node.op == "constant" and not node.name


@lru_cache(1024)
def _text_width(text: str) -> float:
    font = FontProperties(size=FONT_SIZE, weight="bold")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def _draw_node(
    ax: Axes, node: Node, x: float, y: float, box: Size, moment: Moment, downwards: bool
) -> None:
    at_work = node is moment.gate
    ax.add_artist(
        FancyBboxPatch(
            (x - box[0] / 2, y - box[1] / 2),
            *box,
            boxstyle=f"round,pad=0,rounding_size={0.12 if node.inputs else 0.02}",
            facecolor="#f3f5f8" if node.inputs else "white",
            edgecolor=INK if at_work else GREY,
            linewidth=2.2 if at_work else 1,
            zorder=2,
        )
    )
    value, gradient = moment.values.get(node, ""), moment.gradients.get(node, "")
    if _is_bare(node):
        _write(ax, x, y, value, GREEN)
    elif downwards:
        _write(ax, x, y - LINE_HEIGHT / 2, title(node))
        _write(ax, x - PADDING, y + LINE_HEIGHT / 2, value, GREEN, "right")
        _write(ax, x + PADDING, y + LINE_HEIGHT / 2, gradient, RED, "left")
    else:
        _write(ax, x, y - LINE_HEIGHT, title(node))
        _write(ax, x, y, value, GREEN)
        _write(ax, x, y + LINE_HEIGHT, gradient, RED)


def _draw_wire(ax: Axes, points: np.ndarray, order: slice, colour: str, backwards: bool) -> None:
    """Join (along, across) points by curves that leave and arrive along the flow."""
    vertices = [points[0]]
    for start, end in zip(points[:-1], points[1:], strict=True):
        bend = (0.4 * (end[0] - start[0]), 0)
        vertices += [start + bend, end - 1.5 * np.array(bend), end]
    codes = [Path.MOVETO] + [Path.CURVE4] * (len(vertices) - 1)
    curve = Path(np.array(vertices)[:, order], codes)
    ax.add_artist(PathPatch(curve, fill=False, color=colour, lw=1.2 if colour == GREY else 2.2))
    barbs = np.array([(0, 0), (-0.08, 0.035), (-0.08, -0.035), (0, 0)])
    head = points[0] - 1.3 * barbs if backwards else points[-1] + barbs
    ax.add_artist(PathPatch(Path(head[:, order], closed=True), color=colour))


def _write(
    ax: Axes, x: float, y: float, text: str, colour: str = INK, align: str = "center"
) -> None:
    if text:
        weight = "normal" if colour == INK else "bold"
        style = {"color": colour, "weight": weight, "size": FONT_SIZE, "parse_math": False}
        ax.text(x, y, text, style, ha=align, va="center_baseline" if "\n" not in text else "center")
