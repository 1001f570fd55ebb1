"""Put a figure in front of the reader, in Jupyter or on the site."""

import base64
import inspect
import os
import textwrap
from collections.abc import Callable
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure

from course_lib._support.site_outputs import BUILDING_SITE, FIGURE_TYPE, WIDGET_TYPE
from course_lib.figures.controls import settings_for
from course_lib.figures.frames import Draw, all_frames, draw_frame, encode, screen_width
from course_lib.figures.stand_in import stand_in


def explore(draw: Draw, /, *, caption: str = "", alt: str = "", **controls: Any) -> None:
    """Show the figure that `draw` returns, with a control for each of its arguments.

    `explore(draw, k=range(1, 26), metric=["l1", "l2"])` gives a slider and a pair of buttons.
    A control starts at the argument's default in `draw`, or else at its first value. Use
    `log_range` for values that span powers of ten, and `Control` for a label or a play button.
    `caption` is Markdown; `alt` describes the picture to someone who cannot see it.
    """
    settings = settings_for(draw, controls)
    alt = alt or caption or "Figure"
    first = draw_frame(draw, settings, [setting.start for setting in settings])
    png, width = base64.b64encode(encode(first, "png")).decode(), screen_width(first)
    # Viewers that cannot run widgets show this still picture.
    output: dict[str, Any] = {"text/plain": alt, "image/png": png}
    if os.environ.get(BUILDING_SITE):
        output[FIGURE_TYPE] = all_frames(draw, settings, first) | {"caption": caption, "alt": alt}
    elif settings:
        from course_lib.figures.widgets import live_figure

        model_id = live_figure(draw, settings, first).model_id
        output[WIDGET_TYPE] = {"version_major": 2, "version_minor": 0, "model_id": model_id}
    display(output, metadata={"image/png": {"width": width, "alt": alt}}, raw=True)
    if WIDGET_TYPE in output:
        display({"text/html": stand_in(png, width, alt)}, raw=True)
    if caption:
        show_markdown(caption)


def show(fig: Figure, *, caption: str = "", alt: str = "") -> None:
    """Show a figure that has no controls. `caption` and `alt` are as in `explore`."""
    explore(lambda: fig, caption=caption, alt=alt)


def show_source(*functions: Callable[..., Any]) -> None:
    """Show the code of library functions or classes, exactly as it runs."""
    sources = [textwrap.dedent(inspect.getsource(function)) for function in functions]
    show_markdown("```python\n" + "\n\n".join(sources) + "```")


def show_markdown(text: str) -> None:
    display({"text/markdown": text}, raw=True)
