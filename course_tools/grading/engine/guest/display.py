"""Collects what Jupyter would show under a cell besides its printed text."""

import base64
import io
import sys
from typing import Any

from .protocol import MAX_FIGURES


class Display:
    def __init__(self) -> None:
        self.wanted = False  # drawing is slow, so it is done only for cells that a marker reads
        self._pictures: list[str] = []

    def attach(self) -> None:
        """Make `plt.show()` finish a figure, as it does in a notebook."""
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            vars(pyplot)["show"] = lambda *args, **kwargs: self.finish_figures()

    def show(self, *values: Any, **options: Any) -> None:
        for value in values:
            if hasattr(value, "savefig"):
                self._draw(value)
                if pyplot := sys.modules.get("matplotlib.pyplot"):
                    pyplot.close(value)
            elif self.wanted and hasattr(value, "_repr_png_"):
                self._keep(value._repr_png_())
            elif value is not None and not _is_part_of_a_plot(value):
                print(repr(value))

    def finish_figures(self) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            self.show(*map(pyplot.figure, pyplot.get_fignums()))

    def take(self) -> list[str]:
        """The pictures since the last time, as PNG in base 64."""
        pictures, self._pictures = self._pictures, []
        return pictures

    def _draw(self, figure: Any) -> None:
        if self.wanted and len(self._pictures) < MAX_FIGURES:
            file = io.BytesIO()
            figure.savefig(file, format="png", dpi=100, bbox_inches="tight")
            self._keep(file.getvalue())

    def _keep(self, png: Any) -> None:
        if isinstance(png, bytes):
            self._pictures.append(base64.b64encode(png).decode())


def _is_part_of_a_plot(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return type(first).__module__.startswith("matplotlib")
