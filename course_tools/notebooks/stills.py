"""Figures as a stored notebook keeps them."""

import copy

from nbformat import NotebookNode

from course_lib._support.site_outputs import FIGURE_TYPE, QUESTIONS_TYPE, STAND_IN, WIDGET_TYPE


def still(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A cell's outputs, with just the still picture left of each figure that has controls."""
    kept = [each for each in outputs if STAND_IN not in each.get("data", {}).get("text/html", "")]
    kept = copy.deepcopy(kept)
    for output in kept:
        for kind in (FIGURE_TYPE, QUESTIONS_TYPE, WIDGET_TYPE):
            output.get("data", {}).pop(kind, None)
    return kept
