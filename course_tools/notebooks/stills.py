"""Figures as a stored notebook keeps them."""

import copy

from nbformat import NotebookNode

from course_lib.figures.display import FIGURE_TYPE, WIDGET_TYPE
from course_lib.figures.stand_in import STAND_IN


def still(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A cell's outputs, with just the still picture left of each figure that has controls."""
    kept = [each for each in outputs if STAND_IN not in each.get("data", {}).get("text/html", "")]
    kept = copy.deepcopy(kept)
    for output in kept:
        for kind in (FIGURE_TYPE, WIDGET_TYPE):
            output.get("data", {}).pop(kind, None)
    return kept
